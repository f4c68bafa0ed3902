import sqlite3
from contextlib import closing

import pytest

from intake_audit.cli import main
from tests.driving import audit, judged, load, verdicts, write


def drafted(here, answers, *arguments):
    write(here, {"answers.json": answers})
    assert main(["init", "--answers=answers.json", *arguments]) == 0
    return {entry["name"]: entry for entry in load("rules.json")["fields"]}


@pytest.mark.parametrize(("answer", "kind"), [
    ("10-20", "range"), ({"min": 1}, "range"), ("at least 2 weeks", "range"), ("about 1,200 a day", "tolerance"),
    ("약 3만 건", "tolerance"),
    ("~2 GB", "tolerance"), (["a"], "set"), ("erp, crm and sms", "set"), ("80, 443", "set"), ("1,200", "exact"),
    (30, "exact"),
    ("yes", "exact"), ("3 months", "exact"), ("4.10", "exact"), ("db-1", "exact"), ("2026-12-01", "exact"),
    ("010-1234-5678", "exact"),
])  # fmt: skip
def test_the_form_picks_the_kind_and_the_rule_reads_the_answer(here, answer, kind):
    [entry] = drafted(here, {"f": answer}).values()
    assert (entry["kind"], entry.get("tolerance_pct"), entry["source"]) == (
        kind,
        20 if kind == "tolerance" else None,
        None,
    )
    assert judged(answer, None, **entry).verdict == "unverifiable"


def test_probes_are_suggested_by_name_and_never_by_value(here, capsys):
    write(here / "site", {
        "app/VERSION": "4.2",
        "conf/app.yaml": "data: {keepDays: 30, cacheDays: 90}\nqueue: {host: mail1}\nworkers: 4\ndb_password: s3cret\n",
        "conf/jobs.toml": "workers = 8", "conf/app.example.yaml": "keep_days: 90",
        "node_modules/x/a.json": {"keep_days": 90},
        **{f"data/{n}.json": {"keep_days": 90} for n in range(201)},
    })  # fmt: skip
    with closing(sqlite3.connect("site/app.db")) as database:
        database.executescript(
            "create table `my settings`(name, value); insert into `my settings` values ('shop''zone', 'ROK')"
        )
    answers = {
        "app_version": "4.2",
        "keep_days": 90,
        "queue_host": "mail1",
        "shop_zone": "Seoul",
        "workers": 4,
        "db_password": "x",
    }
    rules = drafted(here, answers, "--site=site")
    said = capsys.readouterr().out
    assert all(text in said for text in ("perhaps: workers in conf/jobs.toml", "in one folder: 201", "libraries"))
    assert "s3cret" not in said
    assert {name for name, entry in rules.items() if (entry["source"] or "").startswith("suggested:")} == set(
        list(answers)[:4]
    )
    run = audit(here, list(rules.values()), answers)
    assert [verdicts(run)[name] for name in answers] == [
        "match_exact",
        "mismatch",
        "match_exact",
        "match_exact",
        "unverifiable",
        "unanswered",  # A password is not kept.
    ]
