"""JSON with comments and trailing commas. The libraries that allow those keep neither lines nor spellings."""

import json
import re
from collections.abc import Iterator

from intake_audit.formats.document import ConfigText, Malformed, check_limits
from intake_audit.formats.tree import Kind, Node, Tree
from intake_audit.model.places import Place

_TOKEN = re.compile(
    r"(?P<gap>(?:\s++|//[^\n]*+|/\*.*?\*/)*+)(?:(?P<text>\"(?:[^\"\\\n]++|\\.)*+\")|(?P<boolean>true|false)|(?P<null>null)"
    r"|(?P<number>-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)|(?P<mark>[][{}:,])|(?P<end>\Z)|(?P<other>.))",
    re.DOTALL,
)
_SCALARS: dict[str, Kind] = {"text": "text", "number": "number", "boolean": "boolean", "null": "null"}


class _Parser:
    def __init__(self, source: ConfigText) -> None:
        self.path = source.path
        self.line = 1
        self.nodes = 0
        self.tokens: Iterator[re.Match[str]] = _TOKEN.finditer(source.text)
        self.kind = self.text = ""
        self.advance()

    def advance(self) -> None:
        token = next(self.tokens)
        self.line += token["gap"].count("\n")
        self.kind = token.lastgroup or ""
        self.text = token[self.kind]

    def expected(self, what: str) -> Malformed:
        return Malformed(Place(self.path, self.line), f"not JSON (expected {what})")

    def take(self, mark: str) -> bool:
        if self.kind != "mark" or self.text != mark:
            return False
        self.advance()
        return True

    def scalar(self) -> Node:
        node = Node(_SCALARS[self.kind], self.line, self.text)
        if self.kind == "text":
            try:
                node.text = json.loads(self.text, strict=False) if "\\" in self.text else self.text[1:-1]
            except ValueError:
                raise self.expected("a valid escape after each backslash") from None
        self.advance()
        return node

    def value(self, depth: int) -> Node:
        self.nodes += 1
        if self.kind in _SCALARS:
            return self.scalar()
        line = self.line
        check_limits(Place(self.path, line), depth, self.nodes)
        if self.take("["):
            node = Node("list", line)
            closing = "]"
        elif self.take("{"):
            node = Node("mapping", line)
            closing = "}"
        else:
            raise self.expected("a value")
        while not self.take(closing):
            self.member(node, depth + 1)
            if not self.take(",") and (self.kind, self.text) != ("mark", closing):
                raise self.expected(f"a comma or {closing}")
        return node

    def member(self, parent: Node, depth: int) -> None:
        if parent.kind == "list":
            parent.items.append(self.value(depth))
        else:
            if self.kind != "text":
                raise self.expected("a key in double quotes")
            name = self.scalar().text
            if not self.take(":"):
                raise self.expected("a colon")
            parent.add(name, self.value(depth))
        check_limits(Place(self.path), 0, self.nodes)


def parse(source: ConfigText) -> Tree:
    parser = _Parser(source)
    root = parser.value(1)
    if parser.kind != "end":
        raise parser.expected("the end of the file")
    return Tree(source.path, [root])
