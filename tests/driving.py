"""Sets up files and drives the product: in this process where that is enough, and as a user does where it is not."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import openpyxl

from intake_audit.answers.entries import Choice, Reader
from intake_audit.answers.layouts import Tables, read_sheets
from intake_audit.answers.tables import sheets_in
from intake_audit.check import judging, outputs, sitecheck
from intake_audit.check.options import Options
from intake_audit.measure.survey import survey
from intake_audit.model.readings import Measured
from intake_audit.model.records import Typed
from intake_audit.reconcile import parse_json, to_json
from intake_audit.rules import parse_rules
from intake_audit.runs.evidence import given_fact
from intake_audit.sites.site import Access

PROJECT = Path(__file__).resolve().parent.parent
COMMAND = Path(sys.executable).with_name("intake-audit")
# Root ignores file modes unless it gives up these two capabilities.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


@dataclass
class Link:
    target: str


def write(root: Path, files: dict[str, object]) -> Path:
    """Each is text, bytes, a Link, None for a folder, or else JSON."""
    root.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.mkdir(exist_ok=True)
        elif isinstance(content, Link):
            path.symlink_to(content.target)
        elif isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            path.write_bytes(to_json(content))
    return root


def load(path):
    return json.loads(Path(path).read_bytes())


def contents(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def exact(value):
    """With its floats as the exact numbers that a JSON file gives."""
    return parse_json(to_json(value).decode(), "test")


def rule(name="f", kind="exact", **more):
    return {"name": name, "kind": kind, **more}


def rules_of(*rules):
    return parse_rules(exact({"fields": list(rules)}), "rules.json")


def measure_all(site, rules, variables=None, **access):
    return survey(rules_of(*rules).inquiries, Access(str(site), **access), variables or {}, ()).fields


def measure(site, probe, *, variables=None, access=None, **more):
    return measure_all(site, [rule(probe=probe, **more)], variables, **(access or {}))["f"]


def outcome(measured):
    """The fact, or else the reason with a ! before it."""
    assert (measured.fact is None) == bool(measured.reason and measured.detail)
    return f"!{measured.reason}" if measured.reason else json.loads(to_json(measured.fact))


def judged(typed, fact, **more):
    [only] = rules_of(rule(**more)).fields
    measured = given_fact(exact(fact), only, Measured(), Path("facts.json"))
    value = typed if isinstance(typed, str) else exact(typed)
    return judging.judge_fields([only], {only.name: [[Typed(value, "cell")]]}, {only.name: measured}, "en").checks[0]


def audit(where, rules, answers, *, facts=None, site=None, **options):
    """A whole run but for pytest, into where/out."""
    write(where, {"rules.json": {"fields": rules}} | ({} if answers is None else {"answers.json": answers}))
    if facts is not None:
        options["facts"] = facts if isinstance(facts, Path) else write(where, {"given.json": facts}) / "given.json"
    elif isinstance(site, list):
        options["site"] = list(map(str, site))
    else:
        options["site"] = [str(site if isinstance(site, Path) else write(where / "site", site or {}))]
    files = [where / name for name in options.pop("files", ["answers.json"])]
    chosen = Options(files, rules=where / "rules.json", **{"out_dir": where / "out", **options})
    return outputs.write_run(sitecheck.check_site(chosen), chosen)


def verdicts(run):
    return {check.rule.name: check.verdict for check in run.audit.checks}


def sh(*argv, cwd, env=None, **options):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "INTAKE_"))}
    done = subprocess.run(
        list(map(str, argv)),
        cwd=cwd,
        env=inherited | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=False,
        **options,
    )
    done.said = done.stdout + done.stderr
    assert "Traceback" not in done.said, done.said
    return done


def cli(*arguments, cwd, **options):
    return sh(COMMAND, *arguments, cwd=cwd, **options)


def fill_in(path, answers):
    """Types into one of our workbooks, and gives the fields that it asks about."""
    book = openpyxl.load_workbook(path)
    header, *rows = book.active.iter_rows(min_row=3)
    columns = {cell.value: index for index, cell in enumerate(header)}
    field, answer = (
        columns.get(english, columns.get(korean)) for english, korean in (("field", "항목"), ("answer", "답변"))
    )
    cells = {row[field].value.strip(): row[answer] for row in rows}
    for name, typed in answers.items():
        cells[name].value = typed
    book.save(path)
    return list(cells)


def entries_in(data, ending, is_field=None):
    reader = Reader("a", Choice(), is_field) if is_field else Reader.for_drafting("a", Choice())
    return read_sheets(Tables.of(sheets_in(data, ending, reader)), reader).entries
