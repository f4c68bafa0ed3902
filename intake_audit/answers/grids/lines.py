"""`Label: value` lines, as in a mail or between a document's tables."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from intake_audit.answers.grids.grid import Cell, Row, Sheet

_BULLET = re.compile(r"[-*•·▪◦○□■]\s+|\d{1,3}[.)]\s+")
_LABELLED = re.compile(
    r"""(?P<label>(?:\([^()]*\)|\[[^\[\]]*\]|[^:：?？(\[])++[?？]?(?:\s?\([^()]*\))?)  # RAM (e.g.: 8 GB)
        (?:(?<!\d)[:：](?!//)|[:：](?![\d/])|(?<=[?？])(?=\s|$))                        # Not that of 02:00 or https://
        \s*(?P<value>.*)
    """,
    re.VERBOSE,
)
_QUESTION_MARKER = re.compile(r"(?:Q|Question|질문)\s?\d*[:.]\s*")
_ANSWER_MARKER = re.compile(r"(?:A|Answer|답변?)\s?\d*[:.]\s*|(?:->|=>|→)\s*")
_MAIL_HEADER = re.compile(r"(?:From|To|Cc|Bcc|Subject|Sent|Date|보낸 ?사람|받는 ?사람|제목|참조)\s?:|On .* wrote:$")
_LONGEST_LABEL = 300


class TextLine(NamedTuple):
    number: int
    text: str
    is_heading: bool = False
    depth: int = 0  # Of its indent, or of the list that it is in.
    is_item: bool = False


def plain_lines(text: str) -> list[TextLine]:
    """A heading is underlined, or is in brackets, or has # before it."""
    texts = [re.sub(r"^(?:> ?)+", "", line).rstrip() for line in text.splitlines()]
    lines = []
    for number, (line, following) in enumerate(zip(texts, [*texts[1:], ""], strict=False), 1):
        if re.fullmatch(r"\s*[-=]{3,}", line):
            continue
        marked = re.fullmatch(r"#+ (.+)|\[(.+)\]|=+ ([^=]+) =+", line)
        underlined = re.fullmatch(r"[-=]{3,}", following) and ":" not in line
        heading = "".join(marked.groups("")) if marked else None
        indent = len(line) - len(line.lstrip())
        lines.append(TextLine(number, heading or line.strip(), bool(marked or underlined), indent))
    return lines


class _Open(NamedTuple):
    """The last label, whose value may go on."""

    row: Row
    line: TextLine

    def add(self, text: str) -> None:
        earlier = self.row.cells.get(2)
        self.row.cells[2] = Cell(f"{earlier.text}\n{text}" if earlier else text)

    def goes_on_in(self, line: TextLine, *, after_gap: bool) -> bool:
        value = self.row.cells.get(2)
        is_item = line.is_item or bool(_BULLET.match(line.text))
        is_below = line.depth > self.line.depth or (
            is_item and not (self.line.is_item or _BULLET.match(self.line.text))
        )
        if value is None:
            return is_below or not after_gap
        return not after_gap and (is_below or value.text.endswith((",", ";", " and", " or", "(")))


def _heading(line: TextLine, text: str) -> Row:
    return Row(line.number, {1: Cell(text, bold=True)})


def lines_sheet(lines: Iterable[TextLine], place: Callable[[int, int], str], title: str = "") -> Sheet:
    rows: list[Row] = []
    last: _Open | None = None
    after_gap = True
    for line in lines:
        bullet = _BULLET.match(line.text)
        text = line.text[bullet.end() :] if bullet else line.text
        asked = _QUESTION_MARKER.match(text)
        answered = _ANSWER_MARKER.match(text)
        text = text[asked.end() :] if asked else text
        labelled = _LABELLED.fullmatch(text) if len(text) < 100_000 else None
        if not text or _MAIL_HEADER.match(text):
            after_gap = True
            continue
        if line.is_heading and not (labelled and (labelled["value"] or text.endswith("?"))):
            rows.append(_heading(line, text.rstrip(":")))
            last = None
        elif last and answered:
            last.add(text[answered.end() :])
        elif asked or (labelled and len(labelled["label"]) <= _LONGEST_LABEL):
            if last and 2 not in last.row.cells and line.depth > last.line.depth:
                rows[-1] = _heading(last.line, last.row.cells[1].text)  # "Database:", with labels of its own below it.
            label, value = (labelled["label"], labelled["value"]) if labelled else (text, "")
            last = _Open(Row(line.number, {1: Cell(label.strip())} | ({2: Cell(value)} if value else {})), line)
            rows.append(last.row)
        elif last and (
            last.goes_on_in(line, after_gap=after_gap) or (last.line.is_heading and 2 not in last.row.cells)
        ):
            last.add(text)
        else:
            last = None
        after_gap = False
    return Sheet(rows, place, title, is_lines=True, is_in_text=True)
