"""A document's lines and tables, gathered into sheets under their headings."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from intake_audit.answers.grids.grid import MAX_ROWS, Sheet, too_many_rows
from intake_audit.answers.grids.lines import TextLine, lines_sheet


def _with_parents(blocks: Iterable[TextLine | Sheet]) -> Iterator[tuple[str, TextLine | Sheet]]:
    """Each block with the headings above it, as "Target system / Hardware". A heading's depth is its level."""
    above: dict[int, str] = {}
    for block in blocks:
        if isinstance(block, TextLine) and block.is_heading and not block.text.endswith("?") and ": " not in block.text:
            above = {level: text for level, text in above.items() if level < block.depth}
            above[block.depth] = block.text.rstrip(":")
        else:
            yield " / ".join(above.values()), block


def sheets_of(blocks: Iterable[TextLine | Sheet], place: Callable[[int, int], str], name: str) -> Iterator[Sheet]:
    room = MAX_ROWS
    for (title, is_table), group in groupby(_with_parents(blocks), lambda pair: (pair[0], isinstance(pair[1], Sheet))):
        found = [block for _, block in group]
        tables = [block._replace(title=title, is_in_text=True) for block in found if isinstance(block, Sheet)]
        lines = [block for block in found if isinstance(block, TextLine)]
        for sheet in tables if is_table else [lines_sheet(lines, place, title)]:
            room -= len(sheet.rows)
            if room < 0:
                raise too_many_rows(name)
            yield sheet
