"""A spreadsheet's number, as its cell shows it."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, from_excel

from intake_audit.answers.grids.grid import SHOWS_AN_ERROR, Cell
from intake_audit.model.records import Json
from intake_audit.values.scalars import Dated, Figure
from intake_audit.values.units import plain_number

_FORMAT = re.compile(
    r"""[^0#%]*                                     # A currency sign
        (?P<whole>[0#,]+) (?:\.(?P<decimals>[0#]*))?  # 0.00
        (?P<percent>%?)
        (?P<unit>(?:"[^"]*"|\\.|[^0#,.%"\\])*)      # "GB"
    """,
    re.VERBOSE,
)


def shown_number(number: float, number_format: str) -> Json:
    """The format may add zeros, a percent sign or a unit. It never rounds."""
    exact = Decimal(number if isinstance(number, int) else f"{number:.15g}")
    section = re.sub(r"\[[^\]]*\]|[_*].", "", number_format.partition(";")[0])
    parts = _FORMAT.fullmatch(section)
    if not parts or parts["whole"].endswith(","):  # A comma at the end scales by a thousand, and its letter says so.
        return Figure(f"{plain_number(exact * 100)}%") if section.endswith("%") else plain_number(exact)
    whole, _, decimals = str(plain_number(abs(exact) * (100 if parts["percent"] else 1))).partition(".")
    whole = whole.zfill(parts["whole"].count("0"))
    decimals = decimals.ljust((parts["decimals"] or "").count("0"), "0")
    digits = f"{whole}.{decimals}".rstrip(".")
    unit = re.sub(r'["\\]', "", parts["unit"]).strip()
    sign = "-" if exact < 0 else ""
    text = f"{sign}{digits}{parts['percent']}"
    if unit.isalpha():
        text += f" {unit}"
    return plain_number(exact) if text == str(plain_number(exact)) else Figure(text)


def shown_time(value: date | time | timedelta) -> Dated:
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return Dated(f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}".removesuffix(":00"))
    if isinstance(value, datetime) and value.time() == time():
        return Dated(value.date())
    return Dated(str(value).removesuffix(":00"))


@lru_cache(maxsize=10_000, typed=True)
def number_cell(number: float, number_format: str, *, from_1904: bool) -> Cell:
    if not is_date_format(number_format):
        return Cell(shown_number(number, number_format), is_number=True)
    epoch = CALENDAR_MAC_1904 if from_1904 else CALENDAR_WINDOWS_1900
    try:
        return Cell(shown_time(from_excel(number, epoch, timedelta=is_timedelta_format(number_format))))
    except (OverflowError, ValueError):
        return Cell("####", SHOWS_AN_ERROR)
