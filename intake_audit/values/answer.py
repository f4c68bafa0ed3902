"""The first step with an answer: from the customer's text to the value that is compared. doubts.py has the second.

The fact never decides what an answer says. It only shows that two spellings are one,
as "hot_standby" and "replica" are.
"""

import math
import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

from intake_audit.model.errors import Unclear
from intake_audit.model.messages import excerpt
from intake_audit.model.readings import Measured
from intake_audit.model.records import Json, Rule, Typed
from intake_audit.reconcile import is_blank, is_number
from intake_audit.values import names as known
from intake_audit.values.asked import unit_in_question
from intake_audit.values.coarser import as_a_month, as_fine_as_the_fact, with_all_above
from intake_audit.values.differences import require_plain
from intake_audit.values.lists import split_members
from intake_audit.values.marks import without_marks
from intake_audit.values.phrases import (
    BOOLEANS,
    PLAIN_YES_OR_NO,
    fold,
    is_referral,
    means_no_answer,
    means_nothing,
    pattern_of,
)
from intake_audit.values.reading import OpenRange, align, read_answer
from intake_audit.values.remarks import without_remark
from intake_audit.values.scalars import Dated, Figure, lower_name
from intake_audit.values.tokens import is_multiplier, unit_named

ONLY_TALK = "it replies to our question, and gives no value"
_LONGEST_READ = 2000  # Past this, a text is a list or a value as it stands.
_DIGITS_OF_A_CUT_FRACTION = 12
_BARE_NUMBER = re.compile(r"[~\d.,\s]+")
_ASKS_YES_OR_NO = re.compile(r"(?i)^(?:is|are|do|does|any)\b|여부|유무|있(?:나요|습니까)")
_KOREAN_MARKS = {"o": "예", "○": "예", "x": "아니요", "×": "아니요"}  # On an English form, an X is a tick.


def _is_the_fact(text: str, measured: Measured, rule: Rule) -> bool:
    """A status may really be "pending". A file may say hot_standby, where the server calls that replica."""
    fact = measured.fact
    if not isinstance(fact, str) or rule.negated or rule.kind != "exact":
        return False
    if (lower_name(text) if rule.type == "name" else text.strip()) == fact:
        return not means_no_answer(text)
    same_switch = BOOLEANS.get(fold(text), "neither") == BOOLEANS.get(fold(fact))
    return measured.found not in (None, fact) and (same_switch or text == measured.found)


def _named(text: str, rule: Rule) -> str:
    names = rule.names
    assert names
    name = lower_name(text)
    if name in rule.aliases or name in names.broader or name in names.unclear:
        return name
    if names.like == "host":
        name = re.sub(r"^\w+://|/.*", "", name)
    if names.form and re.fullmatch(names.form, name):
        return name
    if names.form and not names.known:
        raise Unclear(f"{excerpt(text)} does not have the form of what is measured")
    return known.known_name(text, rule) if names.known else name


def _plain(value: Json, rule: Rule, fact: Json) -> Json:
    """Reads a value that has no remark."""
    if (
        (rule.type == "boolean" or rule.negated)
        and re.search("[가-힣]", rule.question or "")
        and isinstance(value, str)
    ):
        value = _KOREAN_MARKS.get(fold(value), value)
    if rule.negated:
        truth = value if isinstance(value, bool) else PLAIN_YES_OR_NO.get(fold(str(value)))
        if truth is None:
            raise Unclear("the question asks the other way round, and only a plain yes or no can be turned")
        value = "no" if truth else "yes"
    if isinstance(value, str) and rule.type == "date" and (month := as_a_month(value, fact)):
        return month
    if isinstance(value, str) and rule.kind == "set" and (versions := with_all_above(value, rule, fact)):
        return versions
    if not rule.names or not isinstance(value, str) or isinstance(value, Dated) or means_no_answer(value):
        return read_answer(value, rule)
    if rule.kind == "set" and ("yes" in rule.names.broader or _ASKS_YES_OR_NO.search(rule.question or "")):
        truth = None if value.strip().isdigit() else PLAIN_YES_OR_NO.get(fold(value))
        if truth is False:
            return "none"
        if truth and isinstance(fact, list) and fact and "yes" not in rule.names.broader:
            return fact
    if rule.kind == "set" and rule.type == "name" and not means_nothing(value):
        measured = set(fact) if isinstance(fact, list) else ()
        members = split_members(value, rule)
        return read_answer([one if lower_name(one) in measured else _named(one, rule) for one in members], rule)
    if rule.kind == "exact" and rule.type == "name":
        return read_answer(_named(value, rule), rule)
    if rule.kind == "version" and rule.names.known and known.mentions_in(value, rule).names:
        bounded = re.fullmatch(r"(.+?)(\+| (?:or|and) (?:newer|later|higher|above|up)| 이상)", value, re.DOTALL)
        named, bound = bounded.groups() if bounded else (value, "")
        return read_answer(known.known_version(named, rule, fact) + bound, rule)
    return read_answer(known.own_part(value, rule.names) if rule.names.called else value, rule)


def _plain_and_evident(value: Json, rule: Rule, fact: Json) -> Json:
    answer = _plain(value, rule, fact)
    if answer is not None:
        answer = known.by_known_names(align(answer, fact, rule), fact, rule)
        require_plain(answer, fact, rule, dated=isinstance(value, Dated))
    return answer


def _with_remark(text: str, rule: Rule, fact: Json) -> Json:
    try:
        return _plain_and_evident(text, rule, fact)
    except Unclear as why:
        value = (
            None if rule.kind == "set" and not means_nothing(re.split("[(,]", text)[0]) else without_remark(text, rule)
        )
        if value is None:
            raise
        remark = text[len(value) :]
        if rule.type == "timezone" and re.search(r"[-+] ?\d", remark):
            raise
        if rule.names and rule.names.called:
            known.own_part(text, rule.names)  # "100 GB SSD" is no amount of memory.
        if rule.names and rule.names.known and rule.type != "boolean" and known.mentions_in(remark, rule).names:
            raise
        if rule.type in (None, "name", "text") and isinstance(fact, str) and fold(fact) in fold(remark):
            raise
        try:
            return _plain_and_evident(value, rule, fact)
        except Unclear:
            raise why from None


def _read_text(text: str, rule: Rule, fact: Json) -> tuple[Json, str]:
    """Also gives the part of the text that was read."""
    try:
        return _with_remark(text, rule, fact), text
    except Unclear:
        from intake_audit.values.picking import picked

        with suppress(Unclear):
            part = picked(text, rule)
            if part and (answer := _plain_and_evident(part, rule, fact)) is not None:
                return answer, part
        raise


def is_bare_number(value: Json) -> bool:
    return is_number(value) or bool(_BARE_NUMBER.fullmatch(str(value)))


def with_bare_unit(typed: Typed, rule: Rule) -> Rule:
    """Under "Memory (GB)", a bare 16 is 16 GB."""
    word = typed.unit or unit_in_question(rule.question or "")
    if word is None or rule.kind == "version" or rule.type not in (None, "number"):
        return rule
    if rule.unit and unit_named(word):
        return replace(rule, bare_unit=word)
    is_the_rules = fold(word) in rule.subject.split() or word == unit_in_question(rule.question or "")
    if (
        is_bare_number(typed.value)
        and not is_the_rules
        and not means_no_answer(word)
        and (rule.unit or unit_named(word) or is_multiplier(word))
    ):
        raise Unclear(f"its unit is {excerpt(word)}, which the rule cannot convert")
    return rule


def _is_talk(text: str, rule: Rule, fact: Json) -> bool:
    """In a second round, "ok" and "we will fix it" are no names, and a yes may only agree with us."""
    folded = fold(text)
    asks_yes_or_no = rule.type == "boolean" or rule.negated or (not is_number(fact) and fold(str(fact)) in BOOLEANS)
    is_nod = PLAIN_YES_OR_NO.get(folded) is not None and not asks_yes_or_no
    return is_nod or bool(pattern_of("talk").search(folded))


def _rounded_alike(answer: Json, fact: Json) -> Json:
    """Ten minutes are 0.1666… hours, and the two sides may have cut that off after different numbers of digits."""
    if isinstance(answer, dict):
        return {end: _rounded_alike(value, fact) for end, value in answer.items()}
    if not isinstance(answer, Decimal) or not isinstance(fact, Decimal):
        return answer
    is_cut_off = min(len(number.as_tuple().digits) for number in (answer, fact)) >= _DIGITS_OF_A_CUT_FRACTION
    return fact if is_cut_off and math.isclose(answer, fact, rel_tol=1e-11) else answer


def understand(typed: Typed, rule: Rule, measured: Measured) -> Json:
    """None where it is no answer. Raises Unclear."""
    value = typed.value
    fact = measured.fact
    if typed.flaw:
        raise Unclear(typed.flaw)
    if is_blank(value):
        return None
    rule = with_bare_unit(typed, rule)
    if isinstance(value, str) and _is_the_fact(value, measured, rule):
        return fact
    if isinstance(value, str) and not isinstance(value, Figure | Dated) and len(value) <= _LONGEST_READ:
        text = without_marks(value)
        if _is_the_fact(text, measured, rule):
            return fact
        is_member = isinstance(fact, list) and lower_name(text) in fact
        if typed.is_later and not is_member and _is_talk(text, rule, fact):
            raise Unclear(ONLY_TALK)
        if is_referral(text) and not is_member:
            return None
        answer, value = _read_text(text, rule, fact)
        answer = as_fine_as_the_fact(answer, value, rule, fact)
    else:
        answer = _plain_and_evident(value, rule, fact)
    if isinstance(answer, OpenRange):
        if fact in answer.excluded:
            raise Unclear("what was measured is its very end, which it may or may not mean to include")
        answer = dict(answer)
    if answer == fact and measured.release and isinstance(value, str) and not typed.is_shared:
        answer = known.with_other_release(value, str(fact), measured.release, rule)
    return _rounded_alike(answer, fact)
