"""From a question to the ready probes that measure what it asks.

An uncertain question gets no probe, because a wrong probe gives a false verdict.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from intake_audit.language.wording import loosely
from intake_audit.ready.catalogue import all_fields, names_of, words_of_field
from intake_audit.ready.terms import Words, cover, holds, phrases, words_in
from intake_audit.ready.wordings import Wording, vocabulary, wordings
from intake_audit.values.asked import unit_in_question
from intake_audit.values.tokens import unit_named
from intake_audit.values.units import UNITS

_LONGEST_QUESTION = 300
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_EXAMPLE = r"(?:e\.?\s?g\b|ex\.|for\sexample|such\sas|예\s?[:)]|예시)"
_YES_NO = re.compile(r"[(\[]? ?\b(?:y|yes|예) ?(?:/|or) ?(?:n|no|아니[오요])\b ?[)\]]?", re.IGNORECASE)
_ASIDE = re.compile(
    rf"""\s*(?: {_EXAMPLE}.* | optional | required | mandatory | 필수 | 선택
        | (?:use\ .*)?if\ (?:applicable|available|known|any|relevant)
        | .*(?: `|\ --?[a-z]|/etc/|/proc/|lsb_release|uname|nproc|select\ version ).*   # How to look it up
    )\s*""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_JOINER = re.compile(
    r"[+&/,()\[\]]|\b(?:and|(?:with|including|include|incl)(?= (?:the |its )?version))\b|및", re.IGNORECASE
)
# Alone, each of these asks how many there are, and not how large they are.
_COUNTABLE = frozenset(map(words_in, ("disks", "drives", "hard disks", "hard drives", "hdds")))
_PATH = re.compile(r"(?<![^\s(])/[\w.-]+(?:/[\w.-]+)*")


class Binding(NamedTuple):
    field: str
    given: Mapping[str, str] = {}
    negated: bool = False

    @property
    def missing(self) -> list[str]:
        parameters = all_fields()[self.field].parameters
        return [name for name, parameter in parameters.items() if parameter.required and name not in self.given]


class _Asked(NamedTuple):
    """What holds for all the parts of one question."""

    headings: list[Words]
    is_yes_or_no: bool
    unit: str | None
    path: str | None


def is_elsewhere(section: str | None) -> bool:
    return holds(words_in(section or ""), phrases("$elsewhere"))


def _is_switch(field: str) -> bool:
    return all_fields()[field].compared.get("type") == "boolean"


def _suits(wording: Wording, words: Words, asked: _Asked) -> bool:
    """Whether the probe gives the kind of value that is asked for."""
    own = words_of_field(wording.field)
    unit = all_fields()[wording.field].compared.get("unit")
    if asked.is_yes_or_no and not (_is_switch(wording.field) or own.get("yes_or_no")):
        return False
    if _is_switch(wording.field) and holds(words, phrases("$asks_which")) and not holds(words, phrases("$status")):
        return False
    if (asked.path and not own.get("path")) or holds(words, wording.not_with):
        return False
    if _is_a_ratio(words) and not (own.get("is_a_ratio") or "per" in all_fields()[wording.field].compared):
        return False
    asked_unit = unit_named(asked.unit or "")
    if unit and not asked_unit and cover(words, [_COUNTABLE], phrases("$filler|$count")):
        return False
    if asked_unit and not (unit and UNITS[unit].dimension == asked_unit.dimension):
        return False
    of_a_program = any(
        holds(one, phrases("$program")) and not holds(one, phrases("$machine")) for one in asked.headings[-1:]
    )
    return not (own.get("general") and of_a_program and not holds(words, phrases("$machine|$os")))


def _weight(wording: Wording, words: Words, asked: _Asked) -> tuple[bool, int] | None:
    """One that takes its subject from the heading is the more exact: "Time zone" under "PostgreSQL"."""
    subject, *rest = wording.slots
    if (weight := cover(words, wording.slots, wording.others)) is not None:
        return False, weight
    weight = cover(words, rest, wording.others) if rest else None
    if weight is None:
        return None
    in_heading = phrases("$filler|$database|setting|policy|security|정책|보안")
    return (True, weight) if any(cover(one, [subject], in_heading) for one in asked.headings[-2:]) else None


def _is_a_ratio(words: Words) -> bool:
    """“Cores per CPU” is, and “cores per server” is not."""
    after = [words[index + 1 :] for index, word in enumerate(words) if word == "per"]
    before = [words[:index] for index, word in enumerate(words) if word == "당" and words[index - 1] not in "할해"]
    return any(not holds(other, phrases("$machine|$os")) for other in (*after, *before))


def _bind_part(text: str, asked: _Asked) -> Binding | None:
    words = words_in(text)
    if not vocabulary().issuperset(words):
        return None
    weighed = [
        (weight, wording)
        for wording in wordings()
        if holds(words, wording.slots[-1])
        and (weight := _weight(wording, words, asked))
        and _suits(wording, words, asked)
    ]
    best = [wording for weight, wording in weighed if weight == max(weight for weight, _ in weighed)]
    # "Size" under "PostgreSQL database" fits the engine's own probe, and the one for any database.
    best = [wording for wording in best if not wording.field.startswith("database_")] or best
    if len({(wording.field, *wording.given.values()) for wording in best}) != 1:
        return None
    field = best[0].field
    given = {**best[0].given, **({"path": asked.path} if asked.path else {})}
    says_off = holds(words, phrases("$off"))
    says_on = _says_on(words)
    if says_off and says_on and "or" not in words and "/" not in text:
        return None
    return Binding(field, given, negated=says_off and not says_on)


def _says_on(words: Words) -> bool:
    """The "on" of "on the server" does not, nor does the 활성화 in 비활성화."""
    return holds(words_in(" ".join(words).replace("비 활 성", "")), phrases("$on") - phrases("on"))


def _can_share_an_answer(binding: Binding) -> bool:
    """Each must find its own part of "Ubuntu 22.04" or "4 cores, 16 GB"."""
    names = names_of(binding.field, binding.given)
    compared = all_fields()[binding.field].compared
    return bool(names.called or compared["kind"] == "version" or (names.known and compared.get("type") == "name"))


def _bind_parts(text: str, asked: _Asked) -> list[Binding]:
    parts = [part for part in _JOINER.split(text) if cover(words_in(part), [], phrases("$filler")) is None]
    if len(parts) < 2:
        return []
    bindings = []
    for earlier, part in zip(["", *parts], parts, strict=False):
        is_version = cover(words_in(part), [phrases("$version")], phrases("$filler"))
        binding = _bind_part(f"{_without_kind(earlier)} {part}" if is_version else part, asked)
        if binding is None or not _can_share_an_answer(binding):
            return []
        bindings += [binding] if binding not in bindings else []
    return bindings


def _without_kind(text: str) -> str:
    return re.sub(r"(?i)\b(?:type|name|kind|vendor|product|software)s?\b|종류|유형|이름", "", text)


def _lists_choices(bracket: str, binding: Binding) -> bool:
    """As in "OS (RHEL/CentOS/other)"."""
    names = names_of(binding.field, binding.given)
    choices = re.split(r" ?(?:[/,|]|\bor\b) ?", bracket.casefold())
    known = {*names.known, *names.broader, *names.unclear, *(("yes", "no") if _is_switch(binding.field) else ())}
    return len(choices) > 1 and not known.isdisjoint(choice.strip() for choice in choices)


@cache
def _own_questions() -> dict[str, str]:
    own = {field: words_of_field(field) for field in all_fields()}
    return {loosely(text): field for field, words in own.items() for text in (field, words["en"], words["ko"])}


def _is_yes_or_no(question: str) -> bool:
    words = words_in(question)
    if holds(words, phrases("$asks_which")) or "or" in words:
        return bool(_YES_NO.search(question))
    return bool(
        words[:1] in phrases("$yes_or_no")
        or _YES_NO.search(question)
        or re.search(r"여부|유무|(?:나요|가요|니까)\W*$", question)
    )


def _without_asides(question: str, unit: str | None) -> str:
    text = _BRACKETS.sub(
        lambda bracket: " " if _ASIDE.fullmatch(bracket[1]) else bracket[0], _YES_NO.sub(" ", question)
    )
    text = re.sub(rf"(?is)\b{_EXAMPLE}.*", "", text)
    if unit:
        text = re.sub(rf"(?i)(?:단위 ?:? ?)?(?<![a-z]){re.escape(unit)}(?![a-z])", " ", text, count=1)
    return text


def _with_engine(binding: Binding, section: str | None) -> Binding:
    """“Database size” under “PostgreSQL” is not about a MySQL that is there too."""
    engines = [engine for engine in ("postgresql", "mysql") if holds(words_in(section or ""), phrases(f"${engine}"))]
    if binding.field.startswith("database_") and binding.field != "database_engine" and len(engines) == 1:
        return binding._replace(given={"engine": engines[0]})
    return binding


def bind(question: str, section: str | None) -> list[Binding]:
    bindings = _bind_question(unicodedata.normalize("NFKC", question), section)
    return [_with_engine(binding, section) for binding in bindings]


def _bind_question(question: str, section: str | None) -> list[Binding]:
    if len(question) > _LONGEST_QUESTION or is_elsewhere(section):
        return []
    if field := _own_questions().get(loosely(question)):
        return [Binding(field)]
    unit = unit_in_question(question)
    text = _without_asides(question, unit)
    paths = _PATH.findall(text)
    headings = [words_in(heading) for heading in (section or "").split(" / ")]
    asked = _Asked(headings, _is_yes_or_no(question), unit, paths[0].rstrip(".") if len(paths) == 1 else None)
    if asked.path:
        text = text.replace(
            asked.path, " " if re.search(r"(?i)disk|space|system|folder|directory|디스크", text) else "folder"
        )
    if several := _bind_parts(text, asked):
        return several
    if whole := _bind_part(text, asked):
        return [whole]
    outside = _BRACKETS.sub(" ", text)
    found = _bind_parts(outside, asked) or list(filter(None, [_bind_part(outside, asked)]))
    return found if found and all(_lists_choices(bracket, found[0]) for bracket in _BRACKETS.findall(text)) else []
