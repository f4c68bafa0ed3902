"""Answers that say less than the fact does, and agree with it as far as they go."""

import re
from fractions import Fraction

from intake_audit.model.records import Json, Rule
from intake_audit.reconcile import is_number
from intake_audit.values.dates import read_month
from intake_audit.values.phrases import fold
from intake_audit.values.units import DAY, DURATION, UNITS

_AND_UP = re.compile(r"(?:at least |>= ?|최소 )(.+)|(.+?) ?(?:\+|(?:and|or|&) (?:up|above|higher|newer|later)|이상)")
_PACKAGING = re.compile(
    r"(?<=[\db])[-+~](?:[\d.:+~-]*)(?:ubuntu|deb\d|el\d|pgdg|maria~|amzn|fc\d|log$).*", re.IGNORECASE
)


def as_a_month(text: str, fact: Json) -> str | None:
    """ "Oct 2027" is the measured day, if that is in October 2027."""
    month = read_month(text)
    return fact if month and isinstance(fact, str) and fact.startswith(month) else month


def with_all_above(text: str, rule: Rule, fact: Json) -> list[str] | None:
    """ "TLS 1.2 and up" names 1.2, and whichever later versions were measured."""
    bound = _AND_UP.fullmatch(fold(text)) if rule.names and rule.names.like == "version" else None
    lowest = bound and rule.aliases.get(bound[1] or bound[2])
    if not lowest or not lowest[0].isdigit():
        return None
    return [lowest, *(one for one in (fact if isinstance(fact, list) else ()) if one[0].isdigit() and one > lowest)]


def _in_calendar_months(answer: Json, text: str, rule: Rule, fact: Json) -> bool:
    """We count 30 days to a month. Six of them may well be 183 days, and a year 366."""
    if not (is_number(answer) and is_number(fact) and rule.unit and UNITS[rule.unit].dimension == DURATION):
        return False
    said, measured = (Fraction(amount) * UNITS[rule.unit].size / DAY for amount in (answer, fact))
    if re.search(r"year|\byrs?\b|annual|년", text) or (said % 365 == 0 and re.search("month|개월", text)):
        return said <= measured <= said * 366 / 365
    return bool(re.search(r"month|\bmos?\b|개월|달", text)) and said <= measured <= said * 31 / 30


def as_fine_as_the_fact(answer: Json, text: str, rule: Rule, fact: Json) -> Json:
    if rule.kind == "exact" and _in_calendar_months(answer, fold(text), rule, fact):
        return fact
    # A package's own number, as in 7.0.30-0ubuntu0.16.04.1, says nothing against a fact that has none.
    if rule.kind == "version" and isinstance(answer, str) and not _PACKAGING.search(str(fact)):
        return _PACKAGING.sub("", answer) if fact else answer
    return answer
