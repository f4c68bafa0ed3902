#!/usr/bin/env python3
"""Compare a customer's answers with measured facts, by rules fixed beforehand.

This file stands alone: standard library only, Python 3.9 and newer. It takes values as they are, and reads no units
or prose. The site check imports its comparisons from here, so every run can be replayed with this script.
"""

from __future__ import annotations

import argparse
import gc
import json
import os
import re
import sys
from decimal import MAX_PREC, Context, Decimal

TYPE_CHECKING = False  # Importing typing would add a tenth to a small run.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

    Version = tuple[tuple[int, ...], int, tuple[str, ...], bool]  # release, stage, suffix's words, whether Java's

VERDICTS = ("match_exact", "match_in_range", "mismatch", "unanswered", "unverifiable")
EXACT, IN_RANGE, MISMATCH, UNANSWERED, UNVERIFIABLE = VERDICTS
MAX_BYTES = 256 * 2**20
MAX_DEPTH = 100
MAX_DIGITS = 1000


class InputError(Exception):
    """A file that cannot be used. The message names the file, the place and the cause."""


class Number(Decimal):
    """A JSON number with a fraction or an exponent: exact, and written back as it was spelled."""

    __slots__ = ("spelling",)
    spelling: str

    def __str__(self) -> str:
        return self.spelling


# Comparisons

_UNROUNDED = Context(prec=MAX_PREC)


def is_blank(answer: object) -> bool:
    if isinstance(answer, str):
        return not answer.strip()
    return answer is None or (isinstance(answer, (list, dict)) and not answer)


def is_number(value: object) -> bool:
    return isinstance(value, (int, Decimal)) and not isinstance(value, bool)


def identity(value: object) -> object:
    """A hashable stand-in that is equal exactly when the JSON values are, so that true is not 1."""
    if isinstance(value, bool):
        return ("boolean", value)
    if isinstance(value, list):
        return ("list", tuple(map(identity, value)))
    if isinstance(value, dict):
        return ("object", frozenset((key, identity(item)) for key, item in value.items()))
    return value


def only_in(members: list[Any], others: list[Any]) -> list[Any]:
    """The members that the others lack, each once, in their given order."""
    known = set(map(identity, others))
    return list({key: member for member in members if (key := identity(member)) not in known}.values())


def range_ends(answer: object) -> tuple[Any, Any] | None:
    if not isinstance(answer, dict) or not answer.keys() <= {"min", "max"}:
        return None
    low = answer.get("min")
    high = answer.get("max")
    return None if low is None and high is None else (low, high)


def is_unlimited(value: object, rule: Mapping[str, Any]) -> bool:
    return is_number(value) and is_number(rule.get("unlimited")) and value == rule["unlimited"]


def _compare_exact(answer: Any, fact: Any, _rule: Mapping[str, Any]) -> str:
    return EXACT if identity(answer) == identity(fact) else MISMATCH


def _compare_set(answer: Any, fact: Any, _rule: Mapping[str, Any]) -> str:
    members = [] if answer == "none" else answer
    if not isinstance(members, list) or not isinstance(fact, list):
        return UNVERIFIABLE
    return EXACT if set(map(identity, members)) == set(map(identity, fact)) else MISMATCH


def _compare_range(answer: Any, fact: Any, rule: Mapping[str, Any]) -> str:
    ends = range_ends(answer)
    if not ends or not is_number(fact) or not all(end is None or is_number(end) for end in ends):
        return UNVERIFIABLE
    low, high, fact = (Decimal("Infinity") if is_unlimited(value, rule) else value for value in (*ends, fact))
    if low is not None and high is not None and low > high:
        return UNVERIFIABLE
    return IN_RANGE if (low is None or low <= fact) and (high is None or fact <= high) else MISMATCH


def _compare_tolerance(answer: Any, fact: Any, rule: Mapping[str, Any]) -> str:
    if not is_number(answer) or not is_number(fact):
        return UNVERIFIABLE
    if answer == fact:
        return EXACT
    if is_unlimited(answer, rule) or is_unlimited(fact, rule):
        return MISMATCH
    distance = _UNROUNDED.multiply(_UNROUNDED.subtract(fact, answer), 100).copy_abs()
    allowed = _UNROUNDED.multiply(answer, rule["tolerance_pct"]).copy_abs()
    return IN_RANGE if distance <= allowed else MISMATCH


_VERSION = r"v?(?:\d+:(?=\d+\.))?(\d{1,100}(?:\.\d{1,100})*)((?:[-+~_]|\.?(?=[a-z]))[a-z\d][a-z\d.+~_-]{0,200})?"
_STAGES = {
    **dict.fromkeys(("dev", "devel", "snapshot", "nightly", "canary", "next", "ea"), -5),
    "a": -4,
    "alpha": -4,
    "b": -3,
    "beta": -3,
    "m": -2,
    "milestone": -2,
    **dict.fromkeys(("pre", "preview", "rc", "cr"), -1),
}
# After a tilde, these mark a package of the release itself: 1.6.20~ds1, and Docker's 20.10.7~3-0.
_PACKAGING = r"dfsg|ds|repack|deb|bpo|ubuntu|debian|ce|ee|\d\d?"
# Java 8's update 292: 1.8.0_292-b10, 1.8.0.292.b10, 1.8.0.292-11.b10 and 8u292.
_JAVA = r"(?:1\.([5-8])\.0(?:_|\.(?=\d+(?:-\d+)?\.b\d))|([5-8])u)(\d+)(?:[-.+]b\d+)?"


def parse_version(text: object) -> Version | None:
    """The stage is 0 for a release and its packages, and below 0 for a pre-release."""
    if not isinstance(text, str):
        return None
    plain = text.strip().lower()
    if plain.startswith("5.5.5-"):  # MariaDB 10 greets clients as 5.5.5-10.2.25-MariaDB.
        plain = re.sub(r"^5\.5\.5-(?=1\d\.\d)", "", plain)
    java = re.match(_JAVA, plain) if plain[:2] in ("1.", "5u", "6u", "7u", "8u") else None
    if java:
        plain = f"{java[1] or java[2]}.0.{java[3]}{plain[java.end() :]}"
    match = re.fullmatch(_VERSION, plain, re.ASCII)
    if not match:
        return None
    release = tuple(map(int, match[1].split(".")))
    suffix = match[2] or ""
    words = tuple(re.findall(r"[a-z]+|[1-9]\d*|0(?!\d)", suffix)) if suffix else ()
    if not words or java:
        return release, 0, words, bool(java)
    if words[0] == "x" and suffix[0] == ".":  # A wildcard, not a package.
        return None
    patch_letter = len(words[0]) == 1 and not re.match(r"[-._]?[a-z]\.?\d", suffix)  # OpenSSL's 1.1.1b
    if words[0] in _STAGES and suffix[0] != "+" and not patch_letter:
        return release, _STAGES[words[0]], words[1:], False
    before_release = suffix[0] == "~" and not re.fullmatch(_PACKAGING, words[0])  # Debian sorts a tilde first.
    return release, -6 if before_release else 0, words, False


def _without_javas_one(version: Version, other: Version) -> Version:
    """Beside a Java version, 1.8 is 8."""
    release = version[0]
    return (release[1:], *version[1:]) if other[3] and (1, 5) <= release[:2] <= (1, 8) else version


def _is_vendors_name(named: Version, other: Version) -> bool:
    """SQL Server 2019 is 15.0, Windows 22H2 is 10.0, and Java 8 may be 1.8.0.292. No order holds between them."""
    (release, _, words, _), numbers = named, other[0]
    if len(release) > 1:
        return False
    is_year = 1995 <= release[0] <= 2099 and numbers[0] < 1995
    return is_year or words[:1] == ("h",) or (5 <= release[0] <= 8 and numbers[:3] == (1, release[0], 0))


def _order_of_words(words: tuple[str, ...], wanted: tuple[str, ...], stage: int) -> int | None:
    """In a package's release, a number is above a word, as rpm has it. In a pre-release, it is below."""
    for word, other in zip(words, wanted):
        if word.isdigit() != other.isdigit():
            return 1 if word.isdigit() == (stage == 0) else -1
        if word != other:
            return -1 if (int(word) < int(other) if word.isdigit() else word < other) else 1
    return 0 if len(words) >= len(wanted) else None


def _position(fact: Version, named: Version) -> int | None:
    """Whether the fact is below (-1), within (0) or above (1) the named version. None when that cannot be said."""
    fact, named = _without_javas_one(fact, named), _without_javas_one(named, fact)
    (release, stage, words, _), (wanted, wanted_stage, wanted_words, _) = fact, named
    shared = min(len(release), len(wanted))
    if release[:shared] != wanted[:shared]:
        if _is_vendors_name(named, fact) or _is_vendors_name(fact, named):
            return None
        return -1 if release < wanted else 1
    if any(wanted[shared:]):
        return -1 if stage else None
    if len(wanted) == 1 < len(release) and wanted_words and not wanted_stage:  # Oracle's 19c, SUSE's 15-SP4.
        return 0 if wanted_words in (("c",), ("g",), ("i",), ("ai",), ("sp", str(release[1]))) else None
    if any(release[shared:]):
        return 1 if wanted_stage or wanted_words else 0
    if stage != wanted_stage:
        return -1 if stage < wanted_stage else 1
    return _order_of_words(words, wanted_words, stage)


def _compare_version(answer: Any, fact: Any, _rule: Mapping[str, Any]) -> str:
    ends = range_ends(answer)
    found = parse_version(fact)
    if found and ends:
        return _compare_version_range(ends, found)
    named = parse_version(answer)
    if not found or not named:
        return UNVERIFIABLE
    position = _position(found, named)
    if position != 0:
        return UNVERIFIABLE if position is None else MISMATCH
    parts = len(_without_javas_one(named, found)[0])
    return EXACT if found[1:3] == named[1:3] and not any(_without_javas_one(found, named)[0][parts:]) else IN_RANGE


def _compare_version_range(ends: tuple[Any, Any], found: Version) -> str:
    low, high = map(parse_version, ends)
    if (ends[0] is not None and not low) or (ends[1] is not None and not high):
        return UNVERIFIABLE
    if low and high and _position(low, high) == 1:
        return UNVERIFIABLE
    from_low = _position(found, low) if low else 0
    from_high = _position(found, high) if high else 0
    if from_low == -1 or from_high == 1:
        return MISMATCH
    return UNVERIFIABLE if None in (from_low, from_high) else IN_RANGE


KINDS: dict[str, Callable[[Any, Any, Mapping[str, Any]], str]] = {
    "exact": _compare_exact,
    "set": _compare_set,
    "range": _compare_range,
    "tolerance": _compare_tolerance,
    "version": _compare_version,
}


def judge(rule: Mapping[str, Any], answer: object, fact: object) -> str:
    """The verdict for one field. Numbers are `int` or `Decimal`, as `parse_json` gives them."""
    if is_blank(answer):
        return UNANSWERED
    if fact is None:
        return UNVERIFIABLE
    return KINDS[rule["kind"]](answer, fact, rule)


def build_report(
    answers: Mapping[str, Any], facts: Mapping[str, Any], rules: Iterable[Mapping[str, Any]]
) -> dict[str, Any]:
    findings = []
    counts = dict.fromkeys(VERDICTS, 0)
    for rule in sorted(rules, key=lambda rule: rule["name"]):
        name = rule["name"]
        answer = answers.get(name)
        fact = facts.get(name)
        verdict = judge(rule, answer, fact)
        counts[verdict] += 1
        findings.append({"field": name, "rule": rule["kind"], "answer": answer, "fact": fact, "verdict": verdict})
    return {"summary": {"fields": len(findings), **counts}, "findings": findings}


# Questions

_WORDING = {
    "en": {
        MISMATCH: "For {0}, the questionnaire says {1} and we measured {2}. Which one should we go by?",
        "members": "For {0}, {1}. Which list should we go by?",
        "answer only": "the questionnaire lists {0}, which we did not find",
        "fact only": "we found {0}, which the questionnaire does not list",
        "both": "{0}, and {1}",
        UNVERIFIABLE: "For {0}, the questionnaire says {1}, and we have not been able to confirm it. "
        "Where could we look?",
        UNANSWERED: "We do not have an answer for {0} yet. Who decides this value?",
        "measured": "We do not have an answer for {0} yet, and we measured {2}. Who decides this value?",
        "between": "{0} to {1}",
        "min": "at least {0}",
        "max": "up to {0}",
        "rate": "{0} per {1}",
        "true": "yes",
        "false": "no",
        "nothing": "none",
        "unlimited": "no limit",
    },
    "ko": {
        MISMATCH: "{0} 항목은 설문 답변이 {1}, 측정값이 {2}입니다. 어느 쪽을 기준으로 하면 될까요?",
        "members": "{0} 항목에서 {1}입니다. 어느 목록을 기준으로 하면 될까요?",
        "answer only": "설문에만 있는 것은 {0}",
        "fact only": "시스템에만 있는 것은 {0}",
        "both": "{0}이고, {1}",
        UNVERIFIABLE: "{0} 항목의 설문 답변({1})을 아직 확인하지 못했습니다. 어디에서 확인할 수 있을까요?",
        UNANSWERED: "{0} 항목은 아직 답변을 받지 못했습니다. 이 값은 어느 분이 정하시나요?",
        "measured": "{0} 항목은 아직 답변을 받지 못했고, 측정값은 {2}입니다. 이 값은 어느 분이 정하시나요?",
        "between": "{0}~{1}",
        "min": "{0} 이상",
        "max": "{0} 이하",
        "rate": "{1} {0}",
        "true": "예",
        "false": "아니요",
        "nothing": "없음",
        "unlimited": "무제한",
    },
}
_KOREAN_UNITS = {"second": "초", "minute": "분", "hour": "시간", "day": "일", "week": "주"}
_KOREAN_RATES = {name: f"{word}당" for name, word in _KOREAN_UNITS.items()} | {
    "day": "하루",
    "month": "월",
    "year": "연",
}


def describe(value: Any, rule: Mapping[str, Any], lang: str = "en") -> str:
    """A value as people write it, with the rule's unit."""
    words = _WORDING[lang]
    per = rule.get("per")
    if all(is_unlimited(end, rule) for end in range_ends(value) or [value]):
        return words["unlimited"]
    if per and isinstance(per, str) and (is_number(value) or range_ends(value)):
        amount = describe(value, {**rule, "per": None}, lang)
        return words["rate"].format(amount, _KOREAN_RATES.get(per, per) if lang == "ko" else per)
    if isinstance(value, str):
        if rule.get("kind") == "set" and value == "none":
            return words["nothing"]
        return value if rule.get("kind") == "version" else f"“{value}”"
    if is_number(value):
        return _with_unit(value, rule, lang)
    if isinstance(value, bool):
        return words["true" if value else "false"]
    if not value:
        return words["nothing"]
    if isinstance(value, list):
        return ", ".join([describe(member, rule, lang) for member in value])
    ends = range_ends(value)
    if not ends:
        return ", ".join([f"{key}: {describe(item, {}, lang)}" for key, item in value.items()])
    low, high = ends
    if low is None or high is None:
        return words["max" if low is None else "min"].format(describe(high if low is None else low, rule, lang))
    if low == high:
        return describe(low, rule, lang)
    return words["between"].format(describe(low, {"kind": rule.get("kind")}, lang), describe(high, rule, lang))


def _with_unit(number: int | Decimal, rule: Mapping[str, Any], lang: str) -> str:
    text = f"{number:f}" if isinstance(number, Decimal) else str(number)
    unit = rule.get("unit")
    if unit and isinstance(unit, str):
        singular = unit[:-1] if unit[:-1] in _KOREAN_UNITS or unit == "bytes" else unit
        if lang == "ko" and singular in _KOREAN_UNITS:
            text += _KOREAN_UNITS[singular]
        else:
            text += " " + (singular if number == 1 else unit)
    return text


def _rounded(value: Any, digits: int, seen: dict[Any, Any]) -> Any:
    """Notes in `seen` what each number became. One that a person may have typed, such as 99.95, stays."""
    if isinstance(value, dict):
        return {key: _rounded(item, digits, seen) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item, digits, seen) for item in value]
    if not is_number(value):
        return value
    is_long = isinstance(value, Decimal) and int(value.as_tuple().exponent) < -3
    seen[value] = value.normalize(Context(prec=max(digits, value.adjusted() + 1))) if is_long else value
    return seen[value]


def _rounded_apart(values: list[Any]) -> list[Any]:
    """To three digits, or to as many as it takes to keep different numbers different."""
    digits = 3
    while True:
        seen: dict[Any, Any] = {}
        rounded: list[Any] = _rounded(values, digits, seen)
        if len(set(seen.values())) == len(seen):
            return rounded
        digits += max(1, digits // 10)


def _ask(finding: Mapping[str, Any], rule: Mapping[str, Any], lang: str) -> str:
    words = _WORDING[lang]
    verdict = finding["verdict"]
    answer, fact = _rounded_apart([finding["answer"], finding["fact"]])
    if verdict == MISMATCH and rule["kind"] == "set":
        members = [] if answer == "none" else answer
        sides = (("answer only", only_in(members, fact)), ("fact only", only_in(fact, members)))
        clauses = [words[side].format(describe(extra, rule, lang)) for side, extra in sides if extra]
        text = words["members"].format(rule["name"], words["both"].format(*clauses) if clauses[1:] else clauses[0])
    else:
        wording = words["measured" if verdict == UNANSWERED and fact is not None else verdict]
        text = wording.format(rule["name"], describe(answer, rule, lang), describe(fact, rule, lang))
    return text if text.isprintable() else " ".join(text.splitlines())


def build_questions(
    findings: Iterable[Mapping[str, Any]], rules: Iterable[Mapping[str, Any]], lang: str = "en"
) -> list[dict[str, Any]]:
    by_name = {rule["name"]: rule for rule in rules}
    return [
        {
            "field": finding["field"],
            "verdict": finding["verdict"],
            "answer": finding["answer"],
            "fact": finding["fact"],
            "ask": _ask(finding, by_name[finding["field"]], lang),
        }
        for finding in findings
        if finding["verdict"] not in (EXACT, IN_RANGE)
    ]


# Reading


def parse_number(spelling: str) -> int | Number:
    """Raises ValueError past the limit, before the digits cost anything."""
    if spelling.lstrip("-").isdigit():
        if len(spelling.lstrip("-")) <= MAX_DIGITS:
            return int(spelling)
    elif len(spelling.lower().partition("e")[2].lstrip("+-0")) < 10:
        number = Number(spelling)
        number.spelling = spelling
        if number.is_finite():
            decimals = max(-int(number.as_tuple().exponent), 0)
            if max(number.adjusted() + 1, 1) + decimals <= MAX_DIGITS:
                return number
        else:
            raise ValueError(f"{spelling} is not a JSON number")
    raise ValueError(f"a number has more than {MAX_DIGITS:,} digits")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) != len(pairs):
        raise ValueError("a key is there twice")
    return members


def _too_deep(document: object) -> bool:
    level: list[Any] = [document] if isinstance(document, (dict, list)) else []
    for _ in range(MAX_DEPTH):
        level = [
            item
            for container in level
            for item in (container.values() if type(container) is dict else container)
            if type(item) is dict or type(item) is list
        ]
    return bool(level)


def locate_fault(text: str) -> json.JSONDecodeError:
    """Finds what the decoder's hooks refused: they are not told where they are."""
    open_keys: list[set[str]] = []
    number = r"-?(?:Infinity|NaN|\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)"
    for token in re.finditer(r'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[][{}]|' + number, text, re.ASCII):
        try:
            if token[2]:
                key = json.loads(token[1])
                if key in open_keys[-1]:
                    raise ValueError(f"the key {token[1][:80]} is there twice")
                open_keys[-1].add(key)
            elif token[0] in ("[", "{"):
                open_keys.append(set())
                if len(open_keys) > MAX_DEPTH:
                    raise ValueError(f"nested more than {MAX_DEPTH} levels deep")
            elif token[0] in ("]", "}"):
                open_keys.pop()
            elif not token[1]:
                parse_number(token[0])
        except ValueError as fault:  # noqa: PERF203 - it needs the token, and runs once
            return json.JSONDecodeError(str(fault), text, token.start())
    return json.JSONDecodeError("not usable JSON", text, 0)


def parse_json(text: str, name: str) -> Any:
    """Strict JSON with exact numbers. `name` is the file's, for the message."""
    try:
        document = json.loads(
            text,
            object_pairs_hook=_without_repeats,
            parse_int=parse_number,
            parse_float=parse_number,
            parse_constant=parse_number,
        )
        if not _too_deep(document):
            return document
        fault = locate_fault(text)
    except json.JSONDecodeError as syntax:
        here = text[syntax.pos : syntax.pos + 1]
        before = text[: syntax.pos].rstrip()[-1:]
        cause = "it has no comments" if here in ("/", "#") else syntax.msg
        cause = "no comma may stand before a closing bracket" if before + here in (",}", ",]") else cause
        fault = json.JSONDecodeError(f"not JSON ({cause})", text, syntax.pos)
    except (ValueError, RecursionError):
        fault = locate_fault(text)
    raise InputError(f"{name}: line {fault.lineno}, column {fault.colno}: {fault.msg}")


def read_bytes(path: str, limit: int = MAX_BYTES) -> bytes:
    chunks = []
    size = 0
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            while size <= limit and (chunk := file.read(2**20)):
                chunks.append(chunk)
                size = max(size, len(chunks) * 2**20 - 2**20 + len(chunk))  # A pipe has no size to ask for.
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if size > limit:
        raise InputError(f"{path}: larger than the limit of {limit // 2**20} MiB")
    return b"".join(chunks)


def _load_object(path: str) -> dict[str, Any]:
    data = read_bytes(path)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start}: not UTF-8 or UTF-16 text; save it as UTF-8") from None
    document = parse_json(text, path)
    if not isinstance(document, dict):
        raise InputError(f"{path}: top level: must be a JSON object")
    return document


def rule_mistake(rule: object, names: set[str]) -> str | None:
    """What keeps a rule from being applied, if anything. Adds its name to the names seen."""
    if not isinstance(rule, dict):
        return "a rule must be an object"
    name = rule.get("name")
    kind = rule.get("kind")
    percent = rule.get("tolerance_pct")
    if not isinstance(name, str) or not name.strip():
        return 'a rule needs a "name", as text'
    if name in names:
        return "an earlier rule has the same name"
    names.add(name)
    if not isinstance(kind, str) or kind not in KINDS:
        return f'"kind" must be one of {", ".join(KINDS)}, not {kind!r}'
    if kind == "tolerance" and (percent is None or not is_number(percent) or percent < 0):
        return 'the kind tolerance needs "tolerance_pct", a number that is 0 or more'
    if not isinstance(rule.get("source"), (str, type(None))):
        return '"source" must be text or null'
    return None


def _rules_in(document: dict[str, Any], path: str) -> list[dict[str, Any]]:
    rules = document.get("fields")
    if not isinstance(rules, list):
        raise InputError(f'{path}: top level: needs "fields", a list of rules')
    names: set[str] = set()
    for index, rule in enumerate(rules):
        mistake = rule_mistake(rule, names)
        if mistake:
            named = f" ({rule['name']})" if isinstance(rule, dict) and rule.get("name") else ""
            raise InputError(f"{path}: fields/{index}{named}: {mistake}")
    return rules


# Writing

_quote = json.encoder.encode_basestring


def _encode(value: Any, margin: str) -> str:
    if isinstance(value, str):
        return _quote(value)
    if value is None or isinstance(value, bool):
        return "null" if value is None else "true" if value else "false"
    inner = margin + "  "
    if isinstance(value, dict):
        items = [f"{inner}{_quote(key)}: {_encode(item, inner)}" for key, item in value.items()]
        return f"{{{','.join(items)}{margin}}}" if items else "{}"
    if isinstance(value, (list, tuple)):
        return f"[{','.join([inner + _encode(item, inner) for item in value])}{margin}]" if value else "[]"
    return str(value)


def to_json(document: object) -> bytes:
    """Indented UTF-8 that keeps every digit. Half a surrogate pair goes back to being an escape."""
    return (_encode(document, "\n") + "\n").encode("utf-8", "backslashreplace")


def same_file(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def write_together(outputs: Mapping[str, bytes]) -> None:
    """Replaces no file until all are written out, so that a failure leaves the earlier ones."""
    staged: list[tuple[str, str]] = []
    path = ""
    try:
        for path, content in outputs.items():
            destination = path
            if os.path.isfile(path) or not os.path.exists(path):  # A device such as /dev/null is never replaced.
                target = os.path.realpath(path)
                os.makedirs(os.path.dirname(target), exist_ok=True)
                destination = os.path.join(os.path.dirname(target), f".{os.urandom(8).hex()}.tmp")
                staged.append((destination, target))
            with open(destination, "wb") as file:
                file.write(content)
        for temporary, path in staged:
            os.replace(temporary, path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    finally:
        for temporary, _ in staged:
            if os.path.exists(temporary):
                os.remove(temporary)


# The command line


def _reconcile_files(options: argparse.Namespace) -> dict[str, int]:
    taken = [options.answers, options.facts, options.rules]
    for output in [options.out, *filter(None, [options.questions])]:
        if any(same_file(output, path) for path in taken):
            raise InputError(f"{output}: is also an input or the other output; give this output a name of its own")
        taken.append(output)
    answers = _load_object(options.answers)
    facts = _load_object(options.facts)
    document = _load_object(options.rules)
    rules = _rules_in(document, options.rules)
    report = build_report(answers, facts, rules)
    outputs = {options.out: to_json(report)}
    if options.questions:
        # The rules that a run keeps name its language, so that it replays as it was.
        lang = options.lang or next((one for one in _WORDING if one == document.get("x-lang")), "en")
        outputs[options.questions] = to_json(build_questions(report["findings"], rules, lang))
    write_together(outputs)
    strays = sorted(answers.keys() - {rule["name"] for rule in rules})
    if strays:
        _say(f"{options.answers}: no rule for these answers: {', '.join(strays)}")
    summary: dict[str, int] = report["summary"]
    return summary


def _say(message: str) -> None:
    sys.stderr.buffer.write((" ".join(message.splitlines()) + "\n").encode("utf-8", "backslashreplace"))


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description="Give every field of a questionnaire one of five verdicts.",
        # Left to find the width itself, argparse imports shutil and three compression modules.
        formatter_class=lambda prog: argparse.HelpFormatter(prog, width=100),
    )
    parser.add_argument("--answers", required=True, help="JSON object: what the customer said")
    parser.add_argument("--facts", required=True, help="JSON object: what was measured")
    parser.add_argument("--rules", required=True, help="JSON: how each field is compared")
    parser.add_argument("--out", required=True, help="where the report goes")
    parser.add_argument("--questions", help="where the questions go")
    parser.add_argument("--lang", choices=list(_WORDING), help="the language of the questions (default: en)")
    try:
        print(json.dumps(_reconcile_files(parser.parse_args(argv))))
    except InputError as error:
        _say(str(error))
        return 3
    return 0


if __name__ == "__main__":
    gc.disable()  # Nothing here makes cycles, and looking for them is a third of a large run.
    sys.exit(main())
