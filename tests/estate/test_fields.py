"""Which sites a rule is about, and how their facts make a field."""

import shutil
import sys

import pytest

from intake_audit.model.errors import BadInput
from tests.collector.collecting import collect, everything_in, script
from tests.driving import PROJECT, audit, cli, load, rule, rules_of, sh, write
from tests.estate.shop import build, each, short
from tests.packs.asking import ready_rule

CPUS = each("linux_cpu_count", "cpus")


def facts_of(where, rules, sites):
    run = audit(where, rules, dict.fromkeys((one["name"] for one in rules), "1"), site=sites)
    return {check.rule.name: check.measured.reason or check.measured.fact for check in run.audit.checks}


def test_the_four_forms_of_site_and_the_replay(tmp_path):
    rules = [CPUS, each("linux_cpu_count", "one", "STORE1"), each("linux_cpu_count", "two", ["front1", "stor1"])]
    assert facts_of(tmp_path, [*rules, ready_rule("linux_timezone")], build(tmp_path)) == {
        "cpus@front1": 2, "cpus@front2": 2, "cpus@store1": 8, "one": 8, "two@front1": 2, "two@stor1": "not_collected",
        "linux_timezone": "Europe/Oslo",
    }  # fmt: skip
    fields = load(tmp_path / "out/evidence.json")["fields"]
    assert ('did you mean "store1"' in fields["two@stor1"]["detail"], fields["one"]["site"]) == (True, "store1")
    [kept] = (tmp_path / "out/runs").iterdir()
    files = [f"--{name}={kept}/{name}.json" for name in ("answers", "facts", "rules")]
    sh(sys.executable, PROJECT / "reconcile.py", *files, "--out=again.json", cwd=tmp_path)
    assert (tmp_path / "again.json").read_bytes() == (kept / "report.json").read_bytes()


@pytest.mark.parametrize("site", ["", [], ["a", "A"], ["a", "*"], 7, "a@b"])
def test_a_site_that_is_no_name(site):
    with pytest.raises(BadInput, match='"site" must be'):
        rules_of(rule(site=site))


SECOND_DATABASE = {"front2": {"etc/postgresql/15/main/postgresql.conf": "port = 5433\n"}}


@pytest.mark.parametrize(("label", "changed", "expected"), [
    ("postgresql_max_connections", {}, 70), ("postgresql_max_connections", SECOND_DATABASE, "ambiguous"),
    ("linux_cpu_count", {}, "ambiguous"), ("redis_port", {}, "not_found"),
    # A server that has the subject, and does not say, might differ from the rest.
    ("postgresql_setting name=max_connections", SECOND_DATABASE, "not_found"),
    ("linux_locale", {"front1": {"etc/default/locale": "LANG=C"}}, "not_found"),
    ("linux_ip_addresses", {}, ["192.0.2.1", "192.0.2.99", "192.0.2.2", "192.0.2.3"]),
    ("linux_ip_addresses", {"front2": {"proc/net/fib_trie": ""}}, "unreadable"),
])  # fmt: skip
def test_a_field_about_the_whole(tmp_path, label, changed, expected):
    assert facts_of(tmp_path, [ready_rule(label, name="f")], build(tmp_path, **changed)) == {"f": expected}


@pytest.mark.parametrize(
    ("typed", "expected"), [("Debian", "match"), ("Debian 12", "unclear_answer"), ("Debian 9", "mismatch")]
)
def test_one_system_in_two_releases(tmp_path, typed, expected):
    sites = build(tmp_path, store1={"etc/os-release": 'ID=debian\nVERSION_ID="11"\n'})
    assert short(audit(tmp_path, [ready_rule("linux_os")], {"linux_os": typed}, site=sites)) == {"linux_os": expected}


def test_a_site_that_cannot_be_read_costs_what_depends_on_it(tmp_path):
    sites = [*build(tmp_path)[:2], write(tmp_path, {"store1.tar": "cut off"}) / "store1.tar"]
    seen = rule("seen", probe={"observed": "1", "by": "operations", "on": "2026-01-01"})
    assert facts_of(tmp_path, [CPUS, ready_rule("linux_timezone"), seen], sites) == {
        "cpus@front1": 2, "cpus@front2": 2, "cpus@store1": "unreadable", "linux_timezone": "unreadable", "seen": "1",
    }  # fmt: skip


def test_a_blank_cell_of_a_server_without_the_subject_fails_nothing(tmp_path):
    rules = [each("postgresql_max_connections", "most")]
    run = audit(tmp_path, rules, {"most@store1": 70}, site=build(tmp_path))
    assert (run.audit.failure, "no questions" in (tmp_path / "out/questions.txt").read_text()) == (None, True)
    assert audit(tmp_path, rules, {"most": 70}, site=build(tmp_path)).audit.failing == {"most@front1", "most@front2"}


def test_changes_and_history_go_by_site(tmp_path):
    rules = [CPUS, ready_rule("linux_ip_addresses", name="all"), ready_rule("linux_memory", name="ram")]
    audit(tmp_path, rules, {"cpus": 2}, site=build(tmp_path)[:2])
    grown = {"proc/cpuinfo": "processor : 0", "proc/meminfo": "MemTotal: 16777216 kB"}
    run = audit(tmp_path, rules, {"cpus": 2}, site=build(tmp_path, front2=grown))
    assert {change.field: change.causes for change in run.changes} == {
        "cpus@front2": ["system"], "cpus@store1": ["added"], "all": ["visibility"], "ram": ["system"],
    }  # fmt: skip
    run = audit(tmp_path, rules, {"cpus": 2}, site=[f"front1={tmp_path}/servers/front1"])
    assert run.history.verdicts["cpus@front1"] == "EEE"


def test_measuring_here_and_judging_elsewhere(tmp_path):
    write(tmp_path, {"rules.json": {"fields": [CPUS, ready_rule("linux_memory")]}, "answers.json": {"cpus": 2}})
    write(tmp_path, {"w.json": {"waivers": [
        {"field": name, "reason": "known", "until": "2999-01-01"} for name in ("cpus@store1", "cpus@retired")
    ]}})  # fmt: skip
    cli("measure", *(f"--site={site}" for site in build(tmp_path)), "--out-dir=m", cwd=tmp_path)
    for facts in ("m", "m/facts.json"):
        done = cli("run", f"--facts={facts}", "--waivers=w.json", "--fail-on=mismatch", "--out-dir=out", cwd=tmp_path)
        assert (done.returncode, load(tmp_path / "out/report.json")["summary"]["mismatch"]) == (0, 1), done.said
        assert facts != "m" or "8 GB (front2)" in (tmp_path / "out/questions.txt").read_text()


@pytest.mark.parametrize(("arguments", "status", "said"), [
    (["--site=a=servers/front1", "--site=A=servers/front2"], 2, 'both named "A"'),
    (["--sites=twins.json"], 3, "same name"),
    (["--sites=twins.json", "--site=servers/front1"], 3, "do not go together"),
    (["--site=servers/front1", "--site=servers/store1"], 3, '"env"'), (["--site=servers/store1"], 0, "Measured"),
])  # fmt: skip
def test_what_is_refused(tmp_path, arguments, status, said):
    build(tmp_path)
    twins = {"sites": [{"name": "a", "site": "servers/front1"}] * 2}
    write(tmp_path, {"rules.json": {"fields": [ready_rule("redis_port")]}, "twins.json": twins})
    done = cli("measure", *arguments, cwd=tmp_path, env={"INTAKE_REDIS_URL": f"unix://{tmp_path}/none.sock"})
    assert (done.returncode, said in done.said) == (status, True), done.said


def test_one_script_and_a_folder_of_bundles(tmp_path):
    own = {"etc/own": "only for the store"}
    rules = [CPUS, rule("own", site="store1", probe={"file": "etc/own"})]
    front1, front2, store1 = build(tmp_path, front1=own, front2=own, store1=own | {"etc/hostname": "srv-17"})
    (front2 / "etc/hostname").unlink()
    sent = write(tmp_path / "sent", {"Thumbs.db": "", "cut.tar.gz": "damaged"})
    for site, named in ((front1, []), (front2, []), (store1, ["--site", "store1"])):
        shutil.move(collect(tmp_path / "work", rules, "--root", site, *named), sent / f"{site.name[::-1]}.tar.gz")
    assert [b"only for" in everything_in(sent / f"{name}.tar.gz") for name in ("1tnorf", "2tnorf")] == [False, True]
    assert facts_of(tmp_path, rules, [sent]) == {
        "cpus@front1.shop.example": 2, "cpus@2tnorf": 2, "cpus@store1": 8, "cpus@cut": "unreadable",
        "own": own["etc/own"],
    }  # fmt: skip
    assert (
        "--site NAME" in sh("dash", script(tmp_path / "work", rules), "--root", store1, "--list", cwd=tmp_path).stderr
    )
