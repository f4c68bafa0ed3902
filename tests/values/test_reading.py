from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from intake_audit.values.phrases import LANGUAGES
from intake_audit.values.units import UNITS
from intake_audit.values.vocabulary import spellings
from tests.driving import judged

DAYS, NUMBER, NAMES = {"unit": "days"}, {"type": "number"}, {"kind": "set", "type": "name"}
SPELLED = [
    (word, size, unit)
    for language in LANGUAGES
    for table, unit in ((language.durations, "seconds"), (language.sizes, "bytes"))
    for words, size in table.items()
    for word in spellings(words)
]
DIGITS = [
    str,
    "{:,}".format,
    lambda n: f"{n:,}".replace(",", " "),
    lambda n: str(n).translate({48 + d: 0xFF10 + d for d in range(10)}),
]


@given(
    st.integers(1, 10**7),
    st.sampled_from(DIGITS),
    st.sampled_from(SPELLED),
    st.sampled_from(["{} {}", "about {} {}", "약 {}{} 정도"]),
)
def test_any_quantity_in_any_spelling_reads_back_the_same(number, digits, spelled, phrase):
    word, size, unit = spelled
    year = word in ("개월", "달") or word.startswith(("mo", "mth"))
    expected = Fraction(number * 365 * 86_400, 12) if year and number % 12 == 0 else number * size
    if word == "년" and number > 1000:
        return  # It may be a calendar year.
    assert Fraction(judged(phrase.format(digits(number), word), 0, unit=unit).finding["answer"]) == expected


@given(st.integers(0, 9999), st.integers(0, 9999),
 st.sampled_from(["{} or {}", "was {}, now {}", "{} (soon {})", "{}, not {}", "{} 또는 {}"]),
       st.sampled_from([DAYS, NUMBER, {"kind": "range"}, {"kind": "version"}, {}]))  # fmt: skip
def test_half_an_answer_is_never_taken(one, other, phrase, more):
    assert judged(phrase.format(one, other), str(one), **more).reason == "unclear_answer"


@given(st.integers(1, 10**6), st.sampled_from(list(UNITS)), st.sampled_from(list(UNITS)))
def test_a_conversion_is_exact_or_has_fifteen_digits(number, source, target):
    answer = judged(f"{number} {source}", 0, unit=target).finding["answer"]
    if UNITS[source].dimension != UNITS[target].dimension:
        assert answer is None
    else:
        true = Fraction(number * UNITS[source].size, UNITS[target].size)
        assert abs(Fraction(answer) - true) <= true * Fraction(1, 10**14)
        assert isinstance(answer, int) == (true.denominator == 1)


@pytest.mark.parametrize(("typed", "more"), [
    *[(text, DAYS) for text in ("not 30", "30?", "less than 30", "30 business days", "30 GB", "10-20", "3m",
     "30 days ago", "1.200", "30 미만")],
    *[(text, NUMBER) for text in ("30 days", "30 per day", "1,2,3", "1,20,000x", "2026-01-02", "a few hundred",
     "30 more", True)],
    *[(text, NAMES) for text in ("a, b, etc.", "a, b 등", "a or b", "a, TBD", "none, a", "all", "a (not b)")],
    *[(text, NAMES) for text in ("a/b", "a only", "no", "r and d")],
    ("20-10", {"kind": "range"}), ("4.9-4.12", {"kind": "version"}), ("MySQL 8", {"kind": "version"}),
    ("4.10, I think not", {}),
    ("mostly", {"type": "boolean"}), ("UTC+9", {"type": "timezone"}), ("IST", {"type": "timezone"}),
])  # fmt: skip
def test_unclear(typed, more):
    check = judged(typed, ["a", "r and d"] if more is NAMES else "1", **more)
    assert (check.verdict, check.reason, check.typed.value) == ("unanswered", "unclear_answer", typed)


@pytest.mark.parametrize(("typed", "fact", "verdict"), [
    ("Red Hat 9", "rhel", "unanswered"), ("Ubuntu 22.04", "rhel", "mismatch"), ("db1.shop.test", "db1", "unanswered"),
    ("db1", "db1.shop.test", "unanswered"), ("db1", "db10.shop.test", "mismatch"), ("tls1", "tls1.2", "mismatch"),
])  # fmt: skip
def test_a_name_at_another_length_is_neither_a_match_nor_a_mismatch(typed, fact, verdict):
    assert judged(typed, fact, type="name", aliases={"red hat": "rhel"}).verdict == verdict


@pytest.mark.parametrize(("typed", "fact", "answer", "verdict"), [
    ("\u200bRoom\u00a0B", "Room B", "Room B", "match_exact"),
    ("30", 30, 30, "match_exact"), (30, "30", 30, "match_exact"), ("4.10", Decimal("4.1"), "4.10", "mismatch"),
    ("007", 7, "007", "mismatch"), ("on", True, True, "match_exact"), (False, "disabled", False, "match_exact"),
    (True, "sometimes", True, "unverifiable"), ("\u1112\u1161\u11ab", "한", "한", "match_exact"),
])  # fmt: skip
def test_with_no_type_a_value_takes_the_other_sides(typed, fact, answer, verdict):
    check = judged(typed, fact)
    assert (check.finding["answer"], check.verdict) == (answer, verdict)
