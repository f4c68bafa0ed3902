"""The visible sheets of an .xls file, Excel's format until 2007."""

import io
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd

from intake_audit.answers.grids.grid import (
    BLANK,
    MAX_ROWS,
    SHOWS_AN_ERROR,
    Cell,
    Row,
    Sheet,
    covered_by,
    in_workbook,
    limited,
)
from intake_audit.answers.grids.shown import number_cell
from intake_audit.answers.grids.xlsx import BUILT_IN

_unpack_strings = xlrd.book.unpack_SST_table


def _unpack_those_there(records: list[bytes], claimed: int) -> Any:
    """Some programs claim more strings than they write. Excel opens such a file, and xlrd gives up."""

    def is_too_many(count: int) -> bool:
        try:
            _unpack_strings(records, count)
        except AssertionError:
            return True
        return False

    try:
        return _unpack_strings(records, claimed)
    except AssertionError:
        return _unpack_strings(records, bisect_left(range(claimed), True, key=is_too_many) - 1)


xlrd.book.unpack_SST_table = _unpack_those_there


def _cell(book: Any, sheet: Any, row: int, column: int) -> Cell:
    saved = sheet.cell(row, column)
    style = book.xf_list[saved.xf_index]
    font = book.font_list[style.font_index]
    if saved.ctype == xlrd.XL_CELL_TEXT:
        runs = [(0, style.font_index), *sheet.rich_text_runlist_map.get((row, column), ()), (None, 0)]
        kept = [
            saved.value[start:end] for (start, own), (end, _) in pairwise(runs) if not book.font_list[own].struck_out
        ]
        return Cell("".join(kept), bold=font.weight >= 700)
    if font.struck_out or saved.ctype in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
        return BLANK
    if saved.ctype == xlrd.XL_CELL_BOOLEAN:
        return Cell(bool(saved.value))
    if saved.ctype == xlrd.XL_CELL_ERROR:
        return Cell(xlrd.error_text_from_code[saved.value], SHOWS_AN_ERROR)
    number_format = book.format_map[style.format_key].format_str or BUILT_IN.get(style.format_key, "")
    return number_cell(saved.value, number_format, from_1904=bool(book.datemode))


def _rows(book: Any, sheet: Any) -> Iterator[Row]:
    for row in range(sheet.nrows):
        cells = {column + 1: _cell(book, sheet, row, column) for column in range(sheet.row_len(row))}
        if filled := {column: cell for column, cell in cells.items() if cell.text}:
            yield Row(row + 1, filled)


def read_xls(data: bytes, name: str) -> Iterator[Sheet]:
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    room = MAX_ROWS
    for sheet in book.sheets():
        if not sheet.visibility:
            rows = limited(_rows(book, sheet), name, room)
            room -= len(rows)
            merges = [((top + 1, left + 1), (bottom, right)) for top, bottom, left, right in sheet.merged_cells]
            yield Sheet(rows, in_workbook(name, sheet.name), sheet.name, covered_by(merges))
