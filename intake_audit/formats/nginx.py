"""nginx.conf. crossplane, the one library for it, opens included files itself, which would be the auditor's own."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple, cast

from intake_audit.formats.document import (
    ConfigText,
    Files,
    Key,
    Lookup,
    Malformed,
    Placed,
    check_limits,
    conflict,
    is_on,
    of_arguments,
    placed,
    unset,
)
from intake_audit.formats.includes import Includes, beside, glob_matches, literal
from intake_audit.formats.settings import durations, sizes
from intake_audit.model.errors import Reason, Unmeasured
from intake_audit.model.places import At, Place
from intake_audit.values.units import DAY, DURATION, Amount

_TOKEN = re.compile(
    r"""(?P<gap>(?:\s++|\#[^\n]*+)*+)(?:"(?P<double>(?:[^"\\]|\\.)*+)"|'(?P<single>(?:[^'\\]|\\.)*+)'|(?P<mark>[{};])"""
    r"""|(?P<word>(?!["'])(?:\$\{|\\.|[^\s{;])++)|(?P<end>\Z)|(?P<unclosed>.))""",
    re.DOTALL,
)
_LUA = re.compile(
    r"""(?:--)?\[(?P<level>=*)\[.*?\](?P=level)\]|--[^\n]*|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[{}]""", re.DOTALL
)
_DUMPED_FILE = re.compile(r"^# configuration file (.+):\n", re.MULTILINE)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "'": "'", "\\": "\\"}
_SIZES = sizes({"k": 2**10, "m": 2**20, "g": 2**30})
_TIMES = durations(
    {"ms": Fraction(1, 1000), "s": 1, "m": 60, "h": 3600, "d": DAY, "w": 7 * DAY, "M": 30 * DAY, "y": 365 * DAY}
)
# The blocks that take settings from the one around them. The entries of a map, or of types, are not settings.
_INHERITING = {"server", "location", "if", "limit_except"}


def _convention(text: str, dimension: str | None) -> Amount | None:
    time = _TIMES(text, dimension)
    return _SIZES(text, dimension) if time is None else time


class Directive(NamedTuple):
    name: str
    value: Placed
    block: "list[Directive] | None"


def _end_of_lua(text: str, start: int) -> int:
    depth = 1
    for token in _LUA.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if not depth:
            return token.start()
    return len(text)


def _tokens(source: ConfigText) -> Iterator[tuple[str, str, int]]:
    position = 0
    line = 1
    first_word = None
    while match := _TOKEN.match(source.text, position):
        kind = match.lastgroup or ""
        line += match["gap"].count("\n")
        if kind == "end":
            return
        if kind == "unclosed":
            raise Malformed(Place(source.path, line), "a quote is not closed")
        yield kind, re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), match[kind]), line
        lua = kind == "mark" and match[kind] == "{" and (first_word or "").endswith("_by_lua_block")
        position = _end_of_lua(source.text, match.end()) if lua else match.end()
        line += source.text.count("\n", match.end("gap"), position)
        first_word = None if kind == "mark" else first_word or match[kind]


def set_in(block: list[Directive], name: str) -> list[Placed]:
    return [directive.value for directive in block if directive.name == name and directive.block is None]


def _inner_settings(block: list[Directive], name: str) -> Iterator[list[Placed]]:
    for directive in block:
        if directive.block is not None and directive.name in _INHERITING:
            if settings := set_in(directive.block, name):
                yield settings
            yield from _inner_settings(directive.block, name)


def default_of(text: str, path: str, name: str) -> Placed:
    return placed(text, Place(path, kind=At.DEFAULT, part=name), _convention)


def meaning_of(name: str, values: Iterable[str]) -> list[object]:
    """Equal where only the spelling differs, as in 1024k and 1m."""

    def one(text: str) -> object:
        if text.lower() in ("on", "off") or text.startswith("TLSv"):
            return sorted(text.lower().split())
        amount = _TIMES(text, DURATION) if re.search("timeout|time$|valid|expires", name) else _SIZES(text, None)
        return str(text) if amount is None or " " in text else amount

    return list(map(one, values))


class _Dump:
    """The output of `nginx -T`, which holds each file that was included. It stands in for the site's files."""

    whole_machine = True

    def __init__(self, parts: list[str]) -> None:
        self.texts = dict(zip(parts[::2], parts[1::2], strict=True))
        self.text = self.texts.__getitem__

    def matches(self, pattern: str) -> list[str]:
        return sorted(path for path in self.texts if glob_matches(pattern, path))

    def has_folder(self, _path: str) -> bool:
        return True


def _undumped(source: ConfigText) -> ConfigText:
    before, *parts = _DUMPED_FILE.split(source.text)
    if not parts or not all(line.startswith("nginx: ") for line in before.splitlines() if line.strip()):
        return source
    parts[-1] = re.sub(r"(?m)^nginx: .*", "", parts[-1])  # What it says on stderr may come last.
    return ConfigText(parts[0], parts[1], cast(Files, _Dump(parts)))


def companions(path: str) -> list[str]:
    names = ("mime.types", "conf.d/*.conf", "http.d/*.conf", "sites-enabled/*", "modules-enabled/*.conf")
    return [posixpath.join(literal(posixpath.dirname(path)), name) for name in names]


class Nginx:
    def __init__(self, source: ConfigText) -> None:
        source = _undumped(source)
        self._main = source
        self._includes = Includes(source)
        self.top: list[Directive] = []
        self._read(source, self.top, 0)

    def _read(self, source: ConfigText, into: list[Directive], depth: int) -> None:
        blocks = [into]
        place = Place(source.path)
        words: list[str] = []
        for kind, text, line in _tokens(source):
            if not words:
                place = Place(source.path, line)
            if kind != "mark":
                words.append(text)
                check_limits(place, 0, len(words))
                continue
            if bool(words) == (text == "}") or (text == "}" and len(blocks) == 1):
                raise Malformed(Place(source.path, line), f'nginx would not accept the "{text}" here')
            self._includes.count(place, depth + len(blocks) - (text != "{"))
            if text == "}":
                blocks.pop()
            elif words[0] == "include" and text == ";":
                pattern = beside(self._main, " ".join(words[1:]))
                for included in self._includes.follow(pattern, place, optional=bool(re.search(r"[*?[]", pattern))):
                    self._read(included, blocks[-1], depth + len(blocks) - 1)
            else:
                inner: list[Directive] | None = [] if text == "{" else None
                blocks[-1].append(Directive(words[0], of_arguments(words[1:], place, _convention), inner))
                blocks += [] if inner is None else [inner]
            words = []
        if words or len(blocks) > 1:
            raise Malformed(place, 'the file ends before its ";" or "}"')

    def _blocks(self, path: tuple[str, ...], name: str) -> list[tuple[list[Directive], list[Placed]]]:
        """Each block at that path, with the setting that it would inherit."""
        blocks: list[tuple[list[Directive], list[Placed]]] = [(self.top, [])]
        for part in path:
            blocks = [
                (directive.block, (set_in(block, name) or outer) if directive.name in _INHERITING else [])
                for block, outer in blocks
                for directive in block
                if directive.block is not None and part in ("*", directive.name)
            ]
        return blocks

    def lookup(self, key: Key) -> Lookup:
        name = key.parts[-1]
        blocks = self._blocks(key.parts[:-1], key.parts[-1])
        values: list[Placed] = []
        lost: list[Placed] = []
        for block, outer in blocks:
            own = [d.value for d in block if d.block is None] if name == "*" else set_in(block, name)
            settings = own or outer
            lost += [value for value in outer if own and not any(value is known for known in lost)]
            for inner in _inner_settings(block, name):
                if meaning_of(name, inner) != meaning_of(name, settings or key.default or ()) and (
                    settings or key.default is not None
                ):
                    place = settings[0].place if settings else "the default"
                    raise conflict(key, place, inner[0].place, "an inner block overrides it")
            if not settings and key.default is not None:
                settings = list(unset(key, self._main.path, iter(()), _convention).values)
            values += settings
        named_blocks = self._blocks(key.parts, name)
        if not values and named_blocks:
            directives = [d for block, _ in named_blocks for d in block if is_on(d.value) or not key.enabled_only]
            return Lookup([placed(directive.name, directive.value.place) for directive in directives])
        if not values:
            elsewhere = ", ".join(sorted({".".join(path) for path in self.keys() if path[-1] == name})[:3])
            if elsewhere or not blocks:
                advice = f"It is set as {elsewhere}; use that key." if elsewhere else "Check the key's blocks."
                raise Unmeasured(Reason.NOT_FOUND, f"{self._main.path} does not set {key}. {advice}")
            return unset(key, self._main.path, self.keys())
        return Lookup(values, lost)

    def keys(self) -> Iterator[tuple[str, ...]]:
        pending: list[tuple[tuple[str, ...], list[Directive]]] = [((), self.top)]
        while pending:
            path, block = pending.pop()
            yield from {(*path, directive.name) for directive in block if directive.block is None}
            pending += [((*path, d.name), d.block) for d in block if d.block is not None]


parse = Nginx
