"""Steps on text."""

import re
from datetime import date, time
from itertools import filterfalse
from operator import itemgetter

from intake_audit.formats.document import Placed, placed
from intake_audit.measure.steps.stream import Batch, Block, Context, InUnit, Stream
from intake_audit.model.errors import Reason, Unmeasured
from intake_audit.model.messages import excerpt
from intake_audit.values.units import UNLIMITED, plain_number

_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_WITHIN_WORDS = re.compile(
    r"""(?:
        \\[dw]                  # \d and \w
      | \\[!-/:-@[-`{-~]        # Escaped punctuation, such as \[
      | \(\?: | \((?!\?)        # A group, but no lookaround and no flags
      | (?![\\.^$(])[!-~]       # Any other ASCII, but no space, dot, anchor or [^…]
    )*+""",
    re.VERBOSE,
)


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, InUnit):
        return "unlimited" if value.amount >= UNLIMITED else str(plain_number(value.amount))
    return str(value)


def _texts(batch: Batch) -> list[str]:
    return list(map(as_text, batch))


def _from_same_place(text: str, source: str) -> str:
    return placed(text, source.place, source.convention) if isinstance(source, Placed) else text


def _first_matches(batch: Batch, compiled: re.Pattern[str]) -> list[str]:
    group = min(compiled.groups, 1)
    try:
        hits = list(filter(None, map(compiled.search, batch)))
    except TypeError:
        hits = list(filter(None, map(compiled.search, _texts(batch))))
    kept = list(map(itemgetter(group), hits))
    if group and None in kept:  # The group took no part in the match, as in `(a)|b`.
        hits = [hit for hit in hits if hit[group] is not None]
        kept = [hit[group] for hit in hits]
    if hits and isinstance(hits[0].string, Placed):
        kept = [_from_same_place(text, hit.string) for text, hit in zip(kept, hits, strict=True)]
    return kept


def _for_whole_blocks(compiled: re.Pattern[str], flags: int) -> re.Pattern[str] | None:
    """A pattern that can see neither white space nor a line's ends finds the same in uncut text, and much faster."""
    if compiled.groups > 1 or compiled.match("") or not _WITHIN_WORDS.fullmatch(compiled.pattern):
        return None
    return re.compile(rf"{'(?:' if compiled.groups else '('}{compiled.pattern})[^\n]*+", flags)


def word_in_every_match(pattern: str) -> str | None:
    """The longest plain word that the pattern needs, in lower case: db_name for `define\\('DB_NAME', '(.*)'`."""
    plain = re.sub(r"\\(?:[xuUN\d]\w*|.)|\[\^?\]?(?:\\.|[^]])*\]|\{[^}]*\}", _blanked, pattern)
    while (outside_groups := re.sub(r"\([^()]*\)", " ", plain)) != plain:
        plain = outside_groups
    if "|" in plain or re.compile(pattern).flags & re.VERBOSE:
        return None
    words = re.findall(r"\w{3,}(?![?*])", plain, re.ASCII)
    word = max(words, key=len, default="").lower()
    return word if word not in "redacted" else None


def _blanked(piece: re.Match[str]) -> str:
    """A count such as {0,2} may leave out the letter before it, as a ? does."""
    return "?" if piece[0].startswith("{") else " "


def _searchable(stream: Stream, pattern: str) -> Stream:
    """Korean text in an unexpected encoding matches no Korean pattern, which would pass for a count of 0."""
    for batch in stream:
        if not pattern.isascii() and _STRAY_BYTE.search(
            batch.text if isinstance(batch, Block) else "".join(_texts(batch))
        ):
            detail = f'Some text is not UTF-8, so {excerpt(pattern)} may miss it. Give the probe an "encoding".'
            raise Unmeasured(Reason.UNREADABLE, detail)
        yield batch


def match(stream: Stream, pattern: str, context: Context) -> Stream:
    compiled = re.compile(pattern)
    had_values = False
    matched = False
    by_ascii = {False: _for_whole_blocks(compiled, 0), True: _for_whole_blocks(compiled, re.ASCII)}
    for batch in _searchable(stream, pattern):
        kept = None
        if isinstance(batch, Block) and (whole := by_ascii[batch.text.isascii()]):
            kept = whole.findall(batch.text)
        if kept is None or not all(kept):  # `findall` gives "" for a group that took no part.
            kept = _first_matches(batch, compiled)
        matched = matched or bool(kept)
        had_values = had_values or bool(batch)
        yield kept
    if had_values and not matched and not context.empty_ok:
        raise Unmeasured(
            Reason.NOT_FOUND,
            f"The pattern {excerpt(pattern, 200)} matches none of the values. "
            'Correct it, or say "empty_ok": true if none is a true result.',
        )


def reject(stream: Stream, pattern: str, _context: Context) -> Stream:
    search = re.compile(pattern).search
    for batch in _searchable(stream, pattern):
        try:
            kept = list(filterfalse(search, batch))
        except TypeError:
            kept = [value for value in batch if not search(as_text(value))]
        yield kept


def replace(stream: Stream, argument: list[str], _context: Context) -> Stream:
    compiled = re.compile(argument[0])
    replacement = argument[1]
    for batch in stream:
        yield [_from_same_place(compiled.sub(replacement, text), text) for text in _texts(batch)]


def replacement_mistake(argument: list[str]) -> str | None:
    if len(argument) != 2:
        return "must be a pattern and its replacement"
    try:
        re.sub(argument[0], argument[1], "")
    except (re.error, IndexError, OverflowError, RecursionError) as error:
        return f"does not compile: {error}"
    return None


def split(stream: Stream, separator: str, _context: Context) -> Stream:
    for batch in stream:
        yield [
            _from_same_place(part, text)
            for text in _texts(batch)
            for part in map(str.strip, text.split(separator))
            if part
        ]
