"""Dates as people type them, and as programs print them."""

import re
from datetime import date

from intake_audit.model.errors import Unclear
from intake_audit.values.phrases import fold

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905 - reads as a calendar
_YEAR = r"(?P<year>\d{4})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = r"(?P<month>\d\d?)"
_MONTH_NAME = r"(?P<month>[a-z]{3,9})\.?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = rf"(?:(?:t|,? ){_CLOCK}(?: ?[ap]m)?)?(?: ?(?:z|utc|gmt|kst|[-+]\d\d:?\d\d|(?<=:\d\d)[-+]\d\d))?"
_FORMS = (
    rf"{_YEAR}[-/.] ?{_MONTH}[-/.] ?{_DAY}",  # 2027-01-13, 2027. 1. 13
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",  # 20270113
    rf"{_YEAR} ?년 ?{_MONTH} ?월 ?{_DAY} ?일",  # 2027년 1월 13일
    rf"{_DAY}\.?(?: of)?[-/ ]?{_MONTH_NAME}(?:,? |[-/]){_YEAR}",  # 13 Jan 2027, 13-Jan-2027
    rf"{_MONTH_NAME} {_DAY},? (?:{_CLOCK} (?:utc |gmt )?)?{_YEAR}",  # Jan 13, 2027, and OpenSSL's Jan 13 12:00:00 2027
    rf"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{_YEAR}",  # 13/01/2027, 01/13/2027
)
_MONTH_FORMS = (
    rf"{_MONTH_NAME}(?:,| of)? {_YEAR}",  # Oct 2027
    rf"{_YEAR}(?:[-/]| ?년 ?){_MONTH}(?: ?월)?",  # 2027-10, 2027년 10월
    rf"{_MONTH}/{_YEAR}",  # 10/2027
)


def _month(text: str) -> int:
    return int(text) if text.isdigit() else next((n for n, name in enumerate(_MONTHS, 1) if name.startswith(text)), 0)


def dates_in(text: str) -> list[str]:
    """The parts of a sentence that have the form of a date, or of a month with its year."""
    forms = "|".join(re.sub(r"\(\?P<\w+>", "(?:", form) for form in (*_FORMS, *_MONTH_FORMS))
    months = "|".join(name[:3] for name in _MONTHS)
    found = re.findall(rf"(?<![a-z\d])(?:{forms})(?![a-z\d])".replace("[a-z]{3,9}", f"(?:{months})[a-z]*"), fold(text))
    return list(dict.fromkeys(found))


def read_month(text: str) -> str | None:
    """2027-10, for "Oct 2027"."""
    found = next(filter(None, (re.fullmatch(form, fold(text[:100]), re.ASCII) for form in _MONTH_FORMS)), None)
    return f"{found['year']}-{_month(found['month']):02}" if found and 1 <= _month(found["month"]) <= 12 else None


def read_date(text: str) -> str:
    folded = fold(text[:100])
    found = next(filter(None, (re.fullmatch(f"{_WEEKDAY}{form}{_TIME}", folded, re.ASCII) for form in _FORMS)), None)
    if not found:
        raise Unclear("it is not one whole date, such as 2027-01-13")
    parts = found.groupdict()
    if "first" in parts:
        month, day = sorted([int(parts["first"]), int(parts["second"])])
        if day <= 12 and day != month:
            raise Unclear("its day and month can be read in both orders")
    else:
        month = _month(parts["month"])
        day = int(parts["day"])
    try:
        return date(int(parts["year"]), month, day).isoformat()
    except ValueError:
        raise Unclear("there is no such day") from None
