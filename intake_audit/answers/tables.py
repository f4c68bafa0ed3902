"""Gives each kind of file to its grid reader, and the grid to the layouts."""

import re

from intake_audit.answers import grids
from intake_audit.answers.entries import Reader
from intake_audit.answers.grids.delimited import ways_to_read
from intake_audit.answers.grids.grid import MAX_ROWS, Sheet, in_lines, too_many_rows
from intake_audit.answers.grids.lines import lines_sheet, plain_lines
from intake_audit.answers.layouts import best_way, down, has_header
from intake_audit.files.text import decode
from intake_audit.model.errors import BadInput

_MARKDOWN = (".md", ".markdown")
_RULE_UNDER_A_HEADER = re.compile(r"^[ |]*:?-{3,}:? *\| *:?-{3,}", re.MULTILINE)


def _plain_text(text: str, reader: Reader) -> Sheet:
    """A .txt file is a spreadsheet's export, or else someone's lines."""
    ways = list(ways_to_read(text, reader.name))
    if not any(has_header(way) or down.with_environments(way) for way in ways if isinstance(way, Sheet)):
        if text.count("\n") > MAX_ROWS:
            raise too_many_rows(reader.name)
        lines = lines_sheet(plain_lines(text), in_lines(reader.name))
        labels = [row.cells[1].text for row in lines.rows if "\t" not in row.cells[1].text]
        if any(map(reader.is_field, labels)):
            return lines
    return best_way(ways, reader)


def sheets_in(data: bytes, ending: str, reader: Reader) -> list[Sheet]:
    if grids.is_office_file(data, ending):
        return grids.read_office_file(data, reader.name)
    if ending not in (".csv", ".tsv", ".txt", *_MARKDOWN):
        raise BadInput(
            f"{reader.name}: answers are read from .xlsx, .xls, .ods, .csv, .tsv, .docx, .md, .txt, .json and .yaml; "
            "save it as one of those"
        )
    text = decode(data, reader.name)
    if ending in _MARKDOWN or (ending == ".txt" and _RULE_UNDER_A_HEADER.search(text)):
        from intake_audit.answers.grids.markdown import read_markdown

        return list(read_markdown(text, reader.name))
    return [_plain_text(text, reader) if ending == ".txt" else best_way(ways_to_read(text, reader.name), reader)]
