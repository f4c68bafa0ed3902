"""The workbook of questions, as it comes back."""

import openpyxl
import pytest

from intake_audit.language.words import words_for
from tests.driving import audit, rule, verdicts, write

USE, CHANGE = "use_measured", "will_change"


def replied(where, the_rule, first, fact, *, lang="en", later_fact=None, later_rule=None, **cells):
    """The field's check in the second run."""
    audit(where, [the_rule], {"f": first}, facts={"f": fact}, lang=lang)
    words, book = words_for(lang), openpyxl.load_workbook(where / "out/questions.xlsx")
    header, row = list(book.active)[2:]
    for column, text in cells.items():
        index = [cell.value for cell in header].index(words["workbook"]["columns"][column])
        row[index].value = words["replies"].get(text, text)
    book.save(where / "back.xlsx")
    facts = {"f": fact if later_fact is None else later_fact}
    both = [where / "answers.json", where / "back.xlsx"]
    [check] = audit(where, [later_rule or the_rule], {"f": first}, facts=facts, lang=lang, files=both).audit.checks
    return check


@pytest.mark.parametrize("lang", ["en", "ko"])
@pytest.mark.parametrize(("more", "first", "fact", "moved"), [
    ({"unit": "hours"}, "20 minutes", "100 minutes", "101 minutes"), ({"kind": "range"}, "1-2", 7, 8),
    ({"kind": "set"}, "a", ["b, c", "_x0041_"], ["b"]), ({"kind": "set"}, "a", [], ["b"]),
    ({"kind": "version"}, "3", "4.10", "4.11"), ({}, None, "unknown", "other"),
    ({"type": "boolean", "negated": True}, "yes", True, False), ({"unit": "days", "unlimited": 0}, 3, 0, 5),
])  # fmt: skip
def test_the_measured_value_holds_until_the_system_moves(tmp_path, lang, more, first, fact, moved):
    given = (rule("f") | more, first, fact)
    assert replied(tmp_path / "still", *given, lang=lang, reply=USE).verdict.startswith("match")
    assert replied(tmp_path / "moved", *given, lang=lang, reply=USE, later_fact=moved).verdict == "mismatch"


def test_the_measured_value_survives_a_new_unit(tmp_path):
    check = replied(tmp_path, rule("f", unit="days"), 9, "2 days", later_rule=rule("f", unit="hours"), reply=USE)
    assert (check.verdict, check.finding["answer"]) == ("match_exact", 48)


def test_a_choice_and_another_answer_in_one_row_settle_nothing(tmp_path):
    check = replied(tmp_path, rule("f", unit="days"), 90, 30, reply=USE, answer="60 days")
    assert (check.verdict, check.finding["answer"], check.comments[-1]) == ("mismatch", 90, "60 days")


def test_a_choice_in_the_answer_column_counts(tmp_path):
    assert replied(tmp_path, rule("f", unit="days"), 90, 30, answer=USE).verdict == "match_exact"


def test_a_promise_is_shown_and_not_asked_again(tmp_path):
    check = replied(tmp_path, rule("f", question="How long?"), 90, 30, reply=CHANGE, comment="ticket <7>")
    page = (tmp_path / "out/intake_report.html").read_text(encoding="utf-8")
    assert (check.verdict, "will change the system" in page, "ticket &lt;7&gt;" in page) == ("mismatch", True, True)
    assert "How long?" not in (tmp_path / "out/questions.txt").read_text()


TALK = [
    "ok", "OK, thanks", "correct", "agreed", "ask the DBA", "not sure", "?", "will fix", "should be 90, we will fix",
    "30, we will fix", "30 (will change to 90)", "you are right", "use the measured value", "keep our answer",
    "yes, that is right", "see attached", "맞습니다", "수정 예정", "확인했습니다", "30일인데 바꾸겠습니다",
]  # fmt: skip


@pytest.mark.parametrize(("more", "first", "fact"), [
    ({"unit": "days"}, 90, 30), ({"type": "boolean"}, False, True), ({}, "alpha", "omega"),
    ({"kind": "set", "type": "name"}, ["alpha"], ["omega"]), ({"kind": "version"}, "90", "30"),
])  # fmt: skip
def test_what_is_no_value_leaves_the_answer_standing(tmp_path, more, first, fact):
    later = {f"f{index}": text for index, text in enumerate(TALK)}
    both = [tmp_path / "answers.json", write(tmp_path, {"later.json": later}) / "later.json"]
    rules = [rule(name) | more for name in later]
    run = audit(tmp_path, rules, dict.fromkeys(later, first), facts=dict.fromkeys(later, fact), files=both)
    assert set(verdicts(run).values()) == {"mismatch"}
    kept = {check.rule.name: (check.finding["answer"], check.comments) for check in run.audit.checks}
    assert kept == {name: (first, (text,)) for name, text in later.items()}


def test_a_bare_number_in_the_unit_that_we_showed_is_no_mismatch(tmp_path):
    check = replied(tmp_path, rule("f", "tolerance", tolerance_pct=5, unit="GB"), "50 MB", "72 MB", answer="72")
    assert check.comments == ("72",)


def test_another_unclear_answer_is_a_change(tmp_path):
    for typed in ("1 or 2", "3 or 4"):
        run = audit(tmp_path, [rule("f", unit="days")], {"f": typed}, facts={"f": 1})
    assert [change.causes for change in run.changes] == [["answer"]]
    assert "1 or 2 → 3 or 4" in (tmp_path / "out/intake_report.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_the_answer_is_right(tmp_path, lang):
    confirmed = replied(tmp_path / "no probe", rule(), "Rack 4", None, lang=lang, reply="answer_is_right")
    assert (confirmed.verdict, confirmed.is_noted) == ("unverifiable", True)
    assert "Rack 4" not in (tmp_path / "no probe/out/questions.txt").read_text()
    insisted = replied(tmp_path / "differs", rule(), 4, 5, lang=lang, reply="answer_is_right")
    page = (tmp_path / "differs/out/intake_report.html").read_text()
    assert insisted.verdict == "mismatch"
    assert page.index(words_for(lang)["replies"]["insists"]) < page.index('id="questions"')
