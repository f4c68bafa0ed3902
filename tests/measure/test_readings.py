"""Each fact says which source gave it, and a site is asked no more than it must be."""

from dataclasses import replace

from intake_audit.measure.inquiry import ALWAYS_ASKED, plan
from intake_audit.runs.evidence import fact_entry, measured_in
from intake_audit.sites.shells.shell import Shell
from tests.driving import Link, audit, exact, load, measure, measure_all, outcome, rule, rules_of, write

SEEN = {"observed": 5, "by": "the engineer", "on": "2026-12-01"}
SITE = {"a.ini": "v = 5", "proc/v": "5", "redis.conf": "port 1\nport 5", "many": "1\n5\n9"}
PROBES = {
    "configured": {"file": "gone", "fallback": {"config": "redis.conf", "key": "port"}},
    "default": {"config": "a.ini", "key": "w", "default": 5},
    "observed": {"config": "gone.ini", "key": "v", "fallback": SEEN},
    "running": {"file": "/proc/v"},
}


def test_the_mark_is_that_of_the_source_that_answered(tmp_path):
    rules = [rule(basis, probe=probe) for basis, probe in PROBES.items()]
    audit(tmp_path, rules, dict.fromkeys(PROBES, 5), site=SITE)
    fields, page = load(tmp_path / "out/evidence.json")["fields"], (tmp_path / "out/intake_report.html").read_text()
    assert {name: field["basis"] for name, field in fields.items()} == {basis: basis for basis in PROBES}
    assert [(one["basis"], one["reason"]) for one in fields["observed"]["readings"]] == [
        ("configured", "not_found"),
        ("observed", None),
    ]
    assert [page.count(f'<span class="tag">{basis}</span>') for basis in PROBES] == [1] * 4


def test_the_evidence_gives_back_what_went_into_it(tmp_path):
    for probe in [*PROBES.values(), {"file": "many", "then": ["median"]}, {"file": "gone"}]:
        measured = measure(write(tmp_path, SITE), probe)
        again = measured_in(exact(fact_entry(measured, None)), measured.fact)
        assert replace(again, readings=()) == replace(measured, readings=())
        assert [(one.basis, one.fact, one.places) for one in again.readings] == [
            (one.basis, one.fact, one.places) for one in measured.readings
        ]


def test_a_command_on_a_copy_is_warned_of_once_and_marked(tmp_path):
    rules = [rule(name, probe={"command": ["echo", name]}) for name in "ab"]
    run = audit(tmp_path, rules, {"a": "a"}, allow_commands=True)
    assert ["this machine" in note for note in run.notes] == [True]
    assert "run on the engineer's machine" in (tmp_path / "out/intake_report.md").read_text()
    assert audit(tmp_path, rules, {"a": "a"}, site=tmp_path.parents[-1], allow_commands=True).notes == []


def test_the_plan_has_each_request_once():
    rules = rules_of(rule("a", probe=PROBES["configured"]), rule("b", probe={"file": "gone", "then": ["count"]}))
    assert plan(rules.inquiries) == {
        **{str(request): ["telling which site this is"] for request in ALWAYS_ASKED},
        "read the files gone": ["a", "b"],
        "read the config file redis.conf, and any that it includes": ["a"],
    }


def test_round_trips_do_not_grow_with_the_rules(ssh, tmp_path, monkeypatch):
    trips, send = [], Shell.send
    monkeypatch.setattr(Shell, "send", lambda shell, scripts: trips.append(scripts) or send(shell, scripts))
    for n in range(40):
        write(tmp_path, {f"real/{n}/a.ini": f"v = {n}", f"etc/{n}": Link(f"/real/{n}")})
    rules = [rule(f"c{n}", probe={"config": f"etc/{n}/a.ini", "key": "v"}) for n in range(40)]
    rules.append(rule("all", probe={"names": "etc/*/*.ini", "then": ["count"]}))
    measured = measure_all(f"ssh://app1{tmp_path}", rules, ssh_config=ssh.config)
    assert list(map(outcome, measured.values())) == [*map(str, range(40)), 40]
    assert len(trips) <= 8
