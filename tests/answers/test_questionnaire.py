import csv
import re

import openpyxl
import pytest

from intake_audit.cli import main
from intake_audit.ready.catalogue import OWN_PACKS, rules_of
from tests.driving import PROJECT, audit, fill_in, judged, load, rule, verdicts, write

RULES = [rule("=A1", question="@risk", owner="+ops"), rule("<r>x</r>", type="boolean"), rule("days", unit="days")]
FACTS = {"=A1": "x", "<r>x</r>": True, "days": 30}


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_the_round_trip(here, lang):
    write(here, {"rules.json": {"fields": RULES}})
    assert [main(["questionnaire", "--out=q.xlsx", f"--lang={lang}"]) for _ in range(2)] == [0, 3]
    sheet = openpyxl.load_workbook("q.xlsx").active
    assert (sheet.freeze_panes, sheet["C4"].number_format, sheet["A4"].data_type) == ("A4", "@", "s")
    assert [str(validation.sqref) for validation in sheet.data_validations.dataValidation] == ["C5"]
    assert fill_in("q.xlsx", {"=A1": "x", "days": "30 or 90"}) == list(FACTS)
    for _ in range(2):
        audit(here, RULES, None, facts=FACTS, files=["q.xlsx"], lang=lang)
    again = here / "out/questions.xlsx"
    assert "30 or 90" in openpyxl.load_workbook(again).active["C4"].value
    assert fill_in(again, {"days": "30일", "<r>x</r>": "yes"}) == ["days", "<r>x</r>"]
    filled = again.read_bytes()
    assert "questions-2.xlsx" in audit(here, RULES, None, facts=FACTS, files=["q.xlsx"]).notes[0]
    assert verdicts(audit(here, RULES, None, facts=FACTS, files=["q.xlsx", again])) == dict.fromkeys(
        FACTS, "match_exact"
    )
    assert (again.read_bytes(), len(list(here.glob("out/questions*.xlsx")))) == (filled, 2)


def test_a_csv_holds_no_formula_and_reads_back(here):
    write(here, {"rules.json": {"fields": RULES}})
    assert main(["questionnaire", "--out=q.csv"]) == 0
    text = (here / "q.csv").read_text(encoding="utf-8-sig")
    assert not [cell for row in csv.reader(text.splitlines()) for cell in row if cell.startswith(("=", "+", "-", "@"))]
    write(here, {"q.csv": text.replace("'@risk,", "'@risk,x")})
    assert verdicts(audit(here, RULES, None, facts=FACTS, files=["q.csv"]))["=A1"] == "match_exact"


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_each_example_in_a_hint_is_understood(here, lang):
    rules = load(PROJECT / "rules.json")["fields"] + rules_of(OWN_PACKS, lang)
    write(here, {"rules.json": {"fields": rules}})
    main(["questionnaire", "--out=q.csv", f"--lang={lang}"])
    rows = list(csv.reader((here / "q.csv").read_text(encoding="utf-8-sig").splitlines()))[1:]
    examples = [(entry, text) for entry, row in zip(rules, rows, strict=True) for text in re.findall("“(.*?)”", row[3])]
    assert len(examples) > 30
    assert [
        text for entry, text in examples if judged(text, None, **entry | {"name": "f"}).verdict == "unanswered"
    ] == []
