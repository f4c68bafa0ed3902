"""Their own workbook, handed back."""

import shutil
import zipfile

import openpyxl
import pytest
import xlsxwriter

from intake_audit.reports.checked import copying
from tests.driving import audit, cli, rule, sh, write
from tests.servers import PASSWORD, program

RULES = [
    rule("days", unit="days", question="Days kept"), rule("name", question="Shop name"),
    rule("motto", question="Motto"), rule("who", question="Owner", ask=False), rule("pw", question="Admin password"),
    rule("url", question="Where is the database?"),
]  # fmt: skip
FACTS = {"days": 30, "name": "Corner", "motto": '=HYPERLINK("https://example.org")'}


def their_workbook(tmp_path):
    """As Excel saves it, with a dropdown whose list is on another sheet."""
    with xlsxwriter.Workbook(tmp_path / "plain.xlsx") as book:
        sheet = book.add_worksheet("It's ours!")
        sheet.merge_range("A1:C1", "Intake", book.add_format({"bold": True, "bg_color": "#112233"}))
        answers = [90, "Corner", None, "Sales", PASSWORD, f"postgresql://app:{PASSWORD}@db/shop"]
        sheet.write_row("A2", ["Question", "Answer", "Comments"])
        for number, (one, answer) in enumerate(zip(RULES, answers, strict=True), 2):
            sheet.write_row(number, 0, [one["question"], answer])
        sheet.write_comment("B3", "From memory")
        sheet.write_formula("E1", "=B3*2", None, 180)
        sheet.data_validation("B4", {"validate": "list", "source": ["Corner", "Mall"]})
        sheet.insert_textbox("G2", "Please fill in")
        sheet.set_column("A:A", 41)
        vault = book.add_worksheet("Vault")
        vault.write_row("A1", ["Host", "Root password", "Rack"])
        vault.write_row("A2", ["db1", PASSWORD, "R7"])
        vault.hide()
    extension = (
        '<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}" xmlns:x14="urn:x14" xmlns:xm="urn:xm">'
        '<x14:dataValidations><x14:dataValidation type="list"><x14:formula1><xm:f>Vault!$A$2:$A$3</xm:f>'
        "</x14:formula1><xm:sqref>B6</xm:sqref></x14:dataValidation></x14:dataValidations></ext></extLst></worksheet>"
    )
    with zipfile.ZipFile(tmp_path / "plain.xlsx") as plain, zipfile.ZipFile(tmp_path / "theirs.xlsx", "w") as saved:
        for name in plain.namelist():
            part = plain.read(name)
            saved.writestr(name, part.replace(b"</worksheet>", extension.encode()) if "sheet1.xml" in name else part)
    return tmp_path / "theirs.xlsx"


@pytest.fixture
def theirs(tmp_path):
    return their_workbook(tmp_path)


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_it_is_marked_and_otherwise_as_it_was(tmp_path, theirs, lang):
    audit(tmp_path, RULES, None, facts=FACTS, files=[theirs], lang=lang)
    book = openpyxl.load_workbook(tmp_path / "out/answers_checked.xlsx")
    sheet, vault, legend = book.worksheets
    assert [cell.value for cell in sheet["B"][2:7]] == [90, "Corner", FACTS["motto"], "Sales", "***"]
    assert (sheet["B5"].data_type, sheet["B5"].font.italic, sheet["E1"].value) == ("s", True, "=B3*2")
    assert len({sheet[place].fill.fgColor.rgb for place in ("B3", "B4", "B5", "B6", "A3")}) == 5
    assert sheet["B3"].comment.text.startswith("From memory\n")
    assert "30" in sheet["B3"].comment.text
    assert {str(one.sqref) for one in sheet.data_validations.dataValidation} == {"B4", "B6"}
    assert (str(sheet.merged_cells), round(sheet.column_dimensions["A"].width)) == ("A1:C1", 42)
    assert (vault.sheet_state, [cell.value for cell in vault[2]]) == ("hidden", ["db1", "***", "R7"])
    assert any(word in str(list(legend.values)) for word in ("text boxes", "텍스트 상자"))
    with zipfile.ZipFile(tmp_path / "out/answers_checked.xlsx") as saved:
        assert not any(PASSWORD.encode() in saved.read(name) for name in saved.namelist())


def test_a_later_answer_decides_the_colour(tmp_path, theirs):
    audit(tmp_path, RULES, None, facts=FACTS, files=[theirs, write(tmp_path, {"r.json": {"days": 30}}) / "r.json"])
    sheet = openpyxl.load_workbook(tmp_path / "out/answers_checked.xlsx").worksheets[0]
    assert (sheet["B3"].value, sheet["B3"].fill.fgColor.rgb) == (90, sheet["B4"].fill.fgColor.rgb)
    assert "Your later answer: 30 days" in sheet["B3"].comment.text


@pytest.mark.parametrize("ending", ["xlsx", "ods", "xls"])
def test_it_is_no_answer_file_even_when_saved_anew(tmp_path, theirs, ending):
    audit(tmp_path, RULES, None, facts=FACTS, files=[theirs])
    shutil.copy(tmp_path / "out/answers_checked.xlsx", tmp_path / "final.xlsx")
    office = program("soffice", "libreoffice-calc"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    sh(*office, "--headless", "--convert-to", ending, "--outdir", "saved", "final.xlsx", cwd=tmp_path)
    done = cli("run", f"--answers=saved/final.{ending}", "--facts=given.json", cwd=tmp_path)
    assert (done.returncode, "would match themselves" in done.stderr) == (3, True)


def test_a_workbook_past_the_limit_costs_only_its_copy(tmp_path, theirs, monkeypatch):
    monkeypatch.setattr(copying, "MOST_CELLS", 5)
    run = audit(tmp_path, RULES, None, facts=FACTS, files=[theirs])
    assert any("answers_checked.xlsx is left out" in note for note in run.notes)
    assert [path.name for path in sorted(tmp_path.glob("out/*.xlsx"))] == ["intake_report.xlsx", "questions.xlsx"]
