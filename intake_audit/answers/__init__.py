"""Reads the customer's answer files: file to grid, grid to entries, entries to rules.

What each answer means is for `values` to say.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from intake_audit.answers.documents import read_document
from intake_audit.answers.entries import Choice, Entry, Reader, fits_a_row
from intake_audit.answers.matching import Matcher
from intake_audit.files.text import decode
from intake_audit.model.errors import BadInput
from intake_audit.model.messages import did_you_mean, excerpt
from intake_audit.model.records import Rule, Typed
from intake_audit.model.secrets import MASK, could_be_secret, mask, mask_json
from intake_audit.reconcile import is_blank, read_bytes
from intake_audit.values.asked import unit_in_question
from intake_audit.values.phrases import BOOLEANS, fold, is_referral, means_no_answer
from intake_audit.values.scalars import as_typed

if TYPE_CHECKING:
    from intake_audit.answers.layouts import Tables

MAX_BYTES = 64 * 2**20
_DOCUMENTS = {".json": "json", ".jsonc": "json", ".yaml": "yaml", ".yml": "yaml"}
_MOST_NAMED = 20


class Answers(NamedTuple):
    typed: dict[str, list[list[Typed]]]  # For each field, what each file that has it says, in the files' order.
    warnings: list[str]


class AnswerFile:
    """A file is parsed once. Each site may then take its own row or column from it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.exists():
            raise BadInput(f"{path}: there is no such file; name the customer's answers with --answers")
        self._data = read_bytes(str(path), MAX_BYTES)
        if not self._data.strip():
            raise BadInput(f"{path}: is empty; ask for it again")
        self._tables: dict[frozenset[tuple[str, str | None]] | None, Tables] = {}

    def entries(self, choice: Choice, matcher: Matcher | None = None) -> tuple[list[Entry], list[str]]:
        """Also gives warnings about what was not read."""
        path = self.path
        data = self._data
        document = _DOCUMENTS.get(path.suffix.lower()) or (not path.suffix and data.lstrip()[:1] == b"{" and "json")
        if document:
            return read_document(decode(data, path), str(path), document), []
        from intake_audit.answers.layouts import Tables, read_sheets
        from intake_audit.answers.tables import sheets_in

        reader = Reader(str(path), choice, matcher.is_field) if matcher else Reader.for_drafting(str(path), choice)
        # The rules help to find a CSV's separator.
        labels = frozenset((name, rule.question) for name, rule in matcher.by_name.items()) if matcher else None
        if labels not in self._tables:
            self._tables[labels] = Tables.of(sheets_in(data, path.suffix.lower(), reader))
        entries, warnings = read_sheets(self._tables[labels], reader)
        if not entries:
            raise BadInput(f"{path}: has a header, and no row below it")
        if matcher and not any(matcher.rules_of(entries)):
            first = _stray(entries[0], matcher)
            raise BadInput(f"{first} No other row matches one either: are these the right files?")
        return entries, warnings


def _stray(entry: Entry, matcher: Matcher) -> str:
    if not entry.labels:
        return f"{entry.typed.at}: this answer's row names no field."
    label = entry.question or entry.labels[0]
    if matcher.is_field(label):
        return f'{entry.typed.at}: {excerpt(label)} is asked in several sections, and no rule has this "section".'
    hint = did_you_mean(entry.labels[0], matcher.by_name, or_list=False) or "."
    return f"{entry.typed.at}: {excerpt(entry.labels[0] if hint != '.' else label)} matches no rule{hint}"


def _is_secret(typed: Typed, rule: Rule) -> bool:
    if not rule.asks_for_secret or is_blank(typed.value):
        return False
    text = as_typed(typed.value)
    return could_be_secret(text) and fold(text) not in BOOLEANS and not (means_no_answer(text) or is_referral(text))


def _as_kept(entry: Entry, rule: Rule, *, is_shared: bool) -> Typed:
    typed = entry.typed
    value = MASK if _is_secret(typed, rule) else mask_json(typed.value)
    flaw = typed.flaw
    if value != typed.value:
        flaw = "it holds a password or a token, which is not kept"
    elif entry.row_of and not is_blank(value) and not fits_a_row(rule.written.get("probe")):
        flaw = f"its row is about one {entry.row_of}, and the probe measures the whole server"
    return replace(
        typed,
        value=value,
        flaw=flaw,
        unit=typed.unit or unit_in_question(entry.question or ""),
        comment=typed.comment and (MASK if rule.asks_for_secret else mask(typed.comment)),
        is_shared=is_shared,
    )


def _stray_warnings(path: Path, strays: list[Entry], matcher: Matcher) -> list[str]:
    warnings = [_stray(entry, matcher) for entry in strays[:_MOST_NAMED]]
    if more := [excerpt(entry.labels[0] if entry.labels else entry.typed.at) for entry in strays[_MOST_NAMED:]]:
        warnings.append(f"{path}: {len(more):,} more match no rule: {', '.join(more[:200])}")
    return warnings


def read_answers(files: Iterable[AnswerFile], rules: Sequence[Rule], choice: Choice) -> Answers:
    matcher = Matcher(rules)
    answers = Answers({}, [])
    for file in files:
        entries, warnings = file.entries(choice, matcher)
        in_file: dict[str, list[Typed]] = {}
        strays = []
        for entry, found in zip(entries, matcher.rules_of(entries), strict=True):
            for rule in found:
                in_file.setdefault(rule.name, []).append(_as_kept(entry, rule, is_shared=len(found) > 1))
            is_title = is_blank(entry.typed.value) and len(entry.labels) < 2
            if not found and not is_title:
                strays.append(entry)
        for name, given in in_file.items():
            answers.typed.setdefault(name, []).append(given)
        answers.warnings.extend([*warnings, *_stray_warnings(file.path, strays, matcher)])
    return answers
