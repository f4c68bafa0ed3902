"""The visible sheets of an .xlsx file."""

import posixpath
import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple
from xml.etree.ElementTree import Element

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.escape import unescape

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
    limited,
    require_few_cells,
    too_many_rows,
)
from intake_audit.answers.grids.office import OfficeFile, is_on
from intake_audit.answers.grids.shown import number_cell, shown_time
from intake_audit.values.scalars import Dated

# Korean, Chinese and Japanese editions have date formats of their own, which the file does not spell out.
BUILT_IN = dict.fromkeys((*range(27, 37), *range(50, 59)), "yyyy-mm-dd") | BUILTIN_FORMATS
_END_OF_A_FILLED_ROW = re.compile(rb"</(?:v|is)></c>(?:<c [^>]*/>)*+</row>")
_YES = ("1", "true")


class _Style(NamedTuple):
    number_format: str = ""
    bold: bool = False
    struck: bool = False


_PLAIN = _Style()


class _Run(NamedTuple):
    text: str
    struck: bool | None  # None where it has the cell's own font.


def _runs(text: Element) -> list[_Run]:
    plain = [_Run(part.text or "", None) for part in text.findall("t")]
    return plain + [
        _Run(run.findtext("t", ""), None if run.find("rPr") is None else is_on(run.find("rPr"), "strike"))
        for run in text.findall("r")
    ]


def _styles(sheet: Element) -> list[_Style]:
    own = {int(one.get("numFmtId", 0)): one.get("formatCode", "") for one in sheet.iterfind("numFmts/numFmt")}
    formats = BUILT_IN | own
    fonts = dict(enumerate(sheet.iterfind("fonts/font")))
    styles = []
    for style in sheet.iterfind("cellXfs/xf"):
        font = fonts.get(int(style.get("fontId", 0)))
        styles.append(_Style(formats.get(int(style.get("numFmtId", 0)), ""), is_on(font, "b"), is_on(font, "strike")))
    return styles


def _related(package: OfficeFile, part: str) -> Iterator[tuple[str, str, str]]:
    """The id, kind and path of each part that this one points to."""
    folder, name = posixpath.split(part)
    for link in package.root(posixpath.join(folder, "_rels", f"{name}.rels")):
        path = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        yield link.get("Id", ""), posixpath.basename(link.get("Type", "")), path


class _Workbook:
    def __init__(self, package: OfficeFile) -> None:
        self._package = package
        main = {kind: path for _, kind, path in _related(package, "")}["officeDocument"]
        links = list(_related(package, main))
        parts = {kind: path for _, kind, path in links}
        worksheets = {link: path for link, kind, path in links if kind == "worksheet"}
        book = package.root(main)
        self.visible = {
            sheet.attrib["name"]: worksheets[sheet.attrib["id"]]
            for sheet in book.iterfind("sheets/sheet")
            if sheet.get("state", "visible") == "visible" and sheet.get("id") in worksheets
        }
        self._from_1904 = any(one.get("date1904") in _YES for one in book.iterfind("workbookPr"))
        # A program that writes formulas without calculating them saves 0 for each, and asks for this.
        self._is_calculated = not any(one.get("fullCalcOnLoad") in _YES for one in book.iterfind("calcPr"))
        self._styles = dict(enumerate(_styles(package.root(parts.get("styles", "")))))
        self._strings: list[list[_Run]] = []
        for element in package.elements(parts["sharedStrings"]) if package.has(parts.get("sharedStrings", "")) else ():
            if element.tag == "si":
                self._strings.append(_runs(element))
                element.clear()

    def _text(self, cell: Element, style: _Style) -> Cell:
        inline = cell.find("is")
        runs = self._strings[int(cell.findtext("v", ""))] if inline is None else _runs(inline)
        kept = [run.text for run in runs if not (style.struck if run.struck is None else run.struck)]
        return Cell(unescape("".join(kept)))

    def _cell(self, cell: Element, style: _Style) -> Cell:
        kind = cell.get("t", "n")
        saved = cell.findtext("v")
        formula = cell.findtext("f")
        if cell.find("is") is not None or (kind == "s" and saved):
            return self._text(cell, style)
        if style.struck:
            return BLANK
        if formula is not None and not (self._is_calculated and (saved or kind == "str")):
            return Cell(f"={formula}", NOT_CALCULATED)
        if not saved:
            return BLANK
        if kind == "n":
            number = int(saved) if saved.lstrip("-").isdigit() else float(saved)
            return number_cell(number, style.number_format, from_1904=self._from_1904)
        if kind == "d":
            return Cell(shown_time(datetime.fromisoformat(saved)) if "-" in saved else Dated(saved))
        if kind == "b":
            return Cell(saved in _YES)
        return Cell(unescape(saved), SHOWS_AN_ERROR if kind == "e" else None)

    def rows(self, part: str, merges: list[tuple[Position, Position]]) -> Iterator[Row]:
        """`merges` is filled on the way, since they follow the rows in the file."""
        number = 0
        for element in self._package.elements(part):
            if element.tag == "mergeCell":
                first, _, last = element.attrib["ref"].partition(":")
                merges.append((coordinate_to_tuple(first), coordinate_to_tuple(last or first)))
            elif element.tag == "row":
                number = int(element.get("r", number + 1))
                cells = {}
                column = 0
                for saved in element.iterfind("c"):
                    column = coordinate_to_tuple(saved.attrib["r"])[1] if "r" in saved.attrib else column + 1
                    style = self._styles.get(int(saved.get("s", 0)), _PLAIN)
                    cell = self._cell(saved, style)
                    if cell.text:
                        cells[column] = cell._replace(bold=True) if style.bold else cell
                element.clear()
                if cells:
                    yield Row(number, cells)


def read_xlsx(package: OfficeFile) -> Iterator[Sheet]:
    book = _Workbook(package)
    room = MAX_ROWS
    if not book.visible:
        raise ValueError("no sheet")
    # Counted before they are parsed, so that a refusal is quick.
    rows_in_all = cells_in_all = 0
    for content in map(package.read, book.visible.values()):
        rows_in_all += len(_END_OF_A_FILLED_ROW.findall(content))
        cells_in_all += content.count(b"</c>")
    if rows_in_all > MAX_ROWS:
        raise too_many_rows(package.name)
    require_few_cells(cells_in_all, package.name)
    for title, part in book.visible.items():
        merges: list[tuple[Position, Position]] = []
        rows = limited(book.rows(part, merges), package.name, room)
        room -= len(rows)
        yield Sheet(rows, in_workbook(package.name, title), title, covered_by(merges))
