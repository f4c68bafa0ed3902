"""The tables and lines of a Word file, as it reads with all tracked changes accepted."""

import re
from collections.abc import Iterator
from itertools import count
from xml.etree.ElementTree import Element

from intake_audit.answers.grids.grid import MAX_ROWS, Cell, Position, Row, Sheet, too_many_rows
from intake_audit.answers.grids.lines import TextLine
from intake_audit.answers.grids.office import OfficeFile, is_on
from intake_audit.answers.grids.prose import sheets_of

DOCUMENT = "word/document.xml"
_SPACING = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_BOLD_LINE = 10  # The level of a line in bold, which is below that of any heading.


def _shown(element: Element, *tags: str) -> Iterator[Element]:
    """The nearest with those tags. A form control's prompt, such as "Click here", is nobody's answer."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in ("del", "moveFrom", "Fallback"):
            is_prompt = child.find("sdtPr/showingPlcHdr") is not None
            if not is_prompt or ("r" not in tags and child.find("sdtContent/p") is None):
                yield from _shown(child, *tags)


def _runs(paragraph: Element) -> list[Element]:
    return [run for run in _shown(paragraph, "r") if not is_on(run.find("rPr"), "strike", "dstrike", "vanish")]


def _piece(part: Element) -> str:
    box = part.find("ffData/checkBox")
    if box is not None:
        return "☒" if is_on(box, "checked" if box.find("checked") is not None else "default") else "☐"
    return part.text or "" if part.tag == "t" else _SPACING.get(part.tag, "")


def _text(paragraph: Element) -> str:
    return "".join(_piece(part) for run in _runs(paragraph) for part in run).strip()


def _is_bold(paragraph: Element) -> bool:
    return all(is_on(run.find("rPr"), "b") for run in _runs(paragraph) if run.findtext("t", "").strip())


def _value(element: Element, path: str, otherwise: str = "") -> str:
    found = element.find(path)
    return otherwise if found is None else found.get("val", "continue")


def _table(table: Element, name: str) -> Sheet:
    rows = []
    merged = dict[Position, Position]()
    for number, row in enumerate(_shown(table, "tr"), 1):
        cells = {}
        column = 1 + int(_value(row, "trPr/gridBefore", "0"))
        for cell in _shown(row, "tc"):
            paragraphs = list(_shown(cell, "p"))
            if text := "\n".join(map(_text, paragraphs)).strip():
                cells[column] = Cell(text, bold=all(map(_is_bold, paragraphs)))
            if _value(cell, "tcPr/vMerge") == "continue":
                merged[number, column] = merged.get((number - 1, column), (number - 1, column))
            width = min(int(_value(cell, "tcPr/gridSpan", "1")), 64)
            merged |= {(number, column + offset): (number, column) for offset in range(1, width)}
            column += width
        if cells and row.find("trPr/del") is None:
            rows.append(Row(number, cells))
    return Sheet(rows, lambda row, _column: f"{name}, row {row}", merged=merged)


def _blocks(package: OfficeFile) -> Iterator[TextLine | Sheet]:
    # A style's id is in the user's language, and its name is always in English.
    styles = {
        style.get("styleId"): _value(style, "name") for style in package.root("word/styles.xml").iterfind("style")
    }
    tables = count(1)
    paragraphs = count(1)
    for block in _shown(package.root(DOCUMENT), "p", "tbl"):
        if block.tag == "tbl":
            yield _table(block, f"{package.name}: table {next(tables)}")
            continue
        number = next(paragraphs)
        text = _text(block)
        style = styles.get(_value(block, "pPr/pStyle"), "").lower()
        is_item = block.find("pPr/numPr") is not None or style.startswith("list")
        if heading := re.fullmatch(r"heading (\d)", style):
            yield TextLine(number, text, is_heading=True, depth=int(heading[1]))
        elif text and _is_bold(block) and not text.endswith(":"):
            yield TextLine(number, text, is_heading=True, depth=_BOLD_LINE)
        elif style != "title":
            depth = int(_value(block, "pPr/numPr/ilvl", "0")) + is_item
            yield from (TextLine(number, line.strip(), depth=depth, is_item=is_item) for line in text.split("\n"))


def read_docx(package: OfficeFile) -> Iterator[Sheet]:
    if package.read(DOCUMENT).count(b"</w:p>") > MAX_ROWS:
        raise too_many_rows(package.name)
    return sheets_of(_blocks(package), lambda number, _column: f"{package.name}: paragraph {number}", package.name)
