"""The visible sheets of an .ods file, as LibreOffice saves them."""

import re
from collections.abc import Iterator
from datetime import datetime
from xml.etree.ElementTree import Element

from intake_audit.answers.grids.grid import (
    BLANK,
    MAX_ROWS,
    NOT_CALCULATED,
    SHOWS_AN_ERROR,
    Cell,
    Position,
    Row,
    Sheet,
    covered_by,
    in_workbook,
    require_few_cells,
    text_cell,
    too_many_rows,
)
from intake_audit.answers.grids.office import OfficeFile
from intake_audit.answers.grids.shown import shown_number, shown_time
from intake_audit.values.scalars import Dated

_MOST_COLUMNS = 16_384
_STRIKES = ("text-line-through-style", "text-line-through-type")
_SPACING = {"s": " ", "tab": "\t", "line-break": "\n"}
_SHOWN_NUMBER = re.compile(r"\W*(?P<whole>\d+?)(?:[., ]\d{3})*?(?:[.,](?P<decimals>\d+))?\s*(?P<unit>[^\W\d]*)%?")


def _number(cell: Element, shown: str) -> Cell:
    """The file has the value, and the text that is shown for it. The text gives only zeros and a unit."""
    value = float(cell.attrib["value"])
    if cell.get("value-type") == "percentage":
        return Cell(shown_number(value, "0%"), is_number=True)
    parts = _SHOWN_NUMBER.fullmatch(shown)
    if not parts:
        return Cell(shown_number(value, ""), is_number=True)
    is_grouped = abs(value) >= 1000 and len(parts["decimals"] or "") == 3
    decimals = "" if is_grouped else "0" * len(parts["decimals"] or "")
    return Cell(shown_number(value, f'{"0" * len(parts["whole"])}.{decimals}"{parts["unit"]}"'), is_number=True)


class _Reader:
    """Takes the file's elements in the order in which they end, which puts the styles before the sheets."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._styles: dict[str, dict[str, str]] = {}
        self._room = MAX_ROWS
        self._cells = 0
        self._start_sheet()

    def _start_sheet(self) -> None:
        self._rows: list[Row] = []
        self._merges: list[tuple[Position, Position]] = []
        self._column_styles: list[str] = []
        self._next_row = 1

    def _is_struck(self, style: str, otherwise: bool) -> bool:
        lines = [value for key, value in self._styles.get(style, {}).items() if key in _STRIKES]
        return "none" not in lines if lines else otherwise

    def _text(self, element: Element, struck: bool) -> str:
        struck = self._is_struck(element.get("style-name", ""), struck)
        parts = ["" if struck else _SPACING.get(element.tag, element.text or "")]
        for child in element:
            parts += [self._text(child, struck), "" if struck else child.tail or ""]
        return "".join(parts)

    def _cell(self, cell: Element, style: str) -> Cell:
        shown = "\n".join(self._text(paragraph, self._is_struck(style, False)) for paragraph in cell.iterfind("p"))
        kind = cell.get("value-type")
        if "formula" in cell.attrib and kind is None:
            return Cell(cell.attrib["formula"].partition(":")[2], NOT_CALCULATED)
        if self._is_struck(style, False) and not shown.strip():
            return BLANK
        if kind in ("float", "percentage", "currency"):
            return _number(cell, shown)
        if kind == "date":
            return Cell(shown_time(datetime.fromisoformat(cell.attrib["date-value"])))
        if kind == "time":
            return Cell(Dated(shown))
        if kind == "boolean":
            return Cell(cell.get("boolean-value") == "true")
        if kind == "error":
            return Cell(shown, SHOWS_AN_ERROR)
        return text_cell(shown, bold=self._styles.get(style, {}).get("font-weight") == "bold")

    def _add_row(self, row: Element) -> None:
        cells: dict[int, Cell] = {}
        column = 1
        for saved in row:
            repeats = min(int(saved.get("number-columns-repeated", 1)), _MOST_COLUMNS - column + 1)
            style = saved.get("style-name") or "".join(self._column_styles[column - 1 : column])
            cell = self._cell(saved, style) if saved.tag == "table-cell" else BLANK
            if cell.text:
                cells |= dict.fromkeys(range(column, column + repeats), cell)
                height, width = (int(saved.get(f"number-{way}-spanned", 1)) for way in ("rows", "columns"))
                self._merges.append(((self._next_row, column), (self._next_row + height - 1, column + width - 1)))
            column += repeats
        repeats = int(row.get("number-rows-repeated", 1))
        if cells:
            self._room -= repeats
            if self._room < 0:
                raise too_many_rows(self._name)
            self._cells += repeats * len(cells)
            require_few_cells(self._cells, self._name)
            self._rows += [Row(self._next_row + offset, cells) for offset in range(repeats)]
        self._next_row += repeats

    def take(self, element: Element) -> Iterator[Sheet]:
        if element.tag == "style":
            inherited = self._styles.get(element.get("parent-style-name", ""), {})
            own = {key: value for properties in element for key, value in properties.attrib.items()}
            self._styles[element.get("name", "")] = inherited | own
        elif element.tag == "table-column":
            repeats = min(int(element.get("number-columns-repeated", 1)), _MOST_COLUMNS - len(self._column_styles))
            self._column_styles += [element.get("default-cell-style-name", "")] * repeats
        elif element.tag == "table-row":
            self._add_row(element)
            element.clear()
        elif element.tag == "table":
            title = element.get("name", "")
            if self._styles.get(element.get("style-name", ""), {}).get("display") != "false":
                yield Sheet(self._rows, in_workbook(self._name, title), title, covered_by(self._merges))
            self._start_sheet()


def read_ods(package: OfficeFile) -> Iterator[Sheet]:
    # Counted before they are parsed, so that a refusal is quick.
    content = package.read("content.xml")
    if len(re.findall(rb"</table:table-cell>(?:<table:[^>]*/>)*+</table:table-row>", content)) > MAX_ROWS:
        raise too_many_rows(package.name)
    require_few_cells(content.count(b"</table:table-cell>"), package.name)
    reader = _Reader(package.name)
    for part in filter(package.has, ("styles.xml", "content.xml")):
        for element in package.elements(part):
            yield from reader.take(element)
