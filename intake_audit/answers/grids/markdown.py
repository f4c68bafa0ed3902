"""The tables and lines of a Markdown file."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from intake_audit.answers.grids.grid import Cell, Row, Sheet, in_lines
from intake_audit.answers.grids.lines import TextLine
from intake_audit.answers.grids.prose import sheets_of
from intake_audit.model.errors import BadInput

MAX_CHARACTERS = 2**21  # The parser takes some seconds for as many.
_BOLD_LINE = 7  # The level of a line in bold, which is below that of any heading.


def _text(inline: Token) -> str:
    parts = []
    struck = 0
    for token in inline.children or ():
        if token.tag == "s":
            struck += token.nesting
        elif token.tag == "br" or re.fullmatch(r"(?i)<br ?/?>", token.content):
            parts.append("\n")
        elif not struck and not token.content.startswith("<!--"):
            # The underscores of __init__ and the stars of *.a.example, *.b.example are no emphasis.
            parts.append(token.markup if token.tag == "em" and token.markup == "*" else token.content)
    return "".join(parts).strip()


def _is_bold(inline: Token) -> bool:
    return bool(re.fullmatch(r"(\*\*|__)[^*_]+\1", inline.content))


def _blocks(tokens: list[Token], name: str) -> Iterator[TextLine | Sheet]:
    rows: list[Row] = []
    column = depth = 0
    for index, token in enumerate(tokens):
        first = token.map[0] + 1 if token.map else 0
        parent = tokens[index - 1].tag
        if token.tag in ("ul", "ol"):
            depth += token.nesting
        elif token.type == "tr_open":
            rows.append(Row(first, {}))
            column = 0
        elif token.type == "table_close":
            yield Sheet([row for row in rows if row.cells], in_lines(name))
            rows = []
        elif token.type == "inline" and parent in ("th", "td"):
            column += 1
            if text := _text(token):
                rows[-1].cells[column] = Cell(text, bold=_is_bold(token))
        elif token.type == "inline" and parent != "p":
            yield TextLine(first, _text(token), is_heading=True, depth=int(parent[1]))
        elif token.type == "inline" and _is_bold(token) and not depth and not _text(token).endswith(":"):
            yield TextLine(first, _text(token), is_heading=True, depth=_BOLD_LINE)
        elif token.type == "inline":
            if not depth:
                yield TextLine(first, "")
            for offset, text in enumerate(_text(token).split("\n")):
                yield TextLine(first + offset, text.strip(), depth=depth, is_item=depth > 0 and not offset)


def read_markdown(text: str, name: str) -> Iterator[Sheet]:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"{name}: longer than the limit of 2 MiB for Markdown; keep only the answers in it")
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code").parse(text)
    return sheets_of(_blocks(tokens, name), in_lines(name), name)
