import os
import pty
import re
import signal
import subprocess
import time
from contextlib import suppress
from xml.etree import ElementTree

import pytest

from intake_audit import __version__
from tests.driving import COMMAND, cli, contents, load, rule, sh, write

RULES = {"fields": [rule("a", probe={"file": "a"}), rule("칸", probe={"file": "b"}), rule("c")]}
JOB = {"rules.json": RULES, "answers.json": {"a": 1, "칸": 1}, "site": None}


@pytest.mark.parametrize(("site", "arguments", "status"), [
    ({"a": "1", "b": "1"}, [], 0), ({"a": "2"}, [], 1), ({}, [], 1), ({}, ["--fail-on=none"], 0),
    ({"a": "1"}, [], 1), ({"a": "1"}, ["--fail-on=mismatch"], 0),
    ({"a": "2", "b": "1"}, ["--waivers=w.json"], 0), ({"a": "2"}, ["--", "-k", "칸", "--json-report"], 1),
    ({}, ["--fail-on=mismach"], 2),
    ({}, ["--", "--no-such-flag"], 2), ({}, ["--site=site", "--facts=x"], 2), ({}, ["--site=gone"], 3),
    ({}, ["--", "-n2"], 2),
    ({}, ["--since=gone"], 3),
    ({}, ["--out-dir=rules.json/out"], 3), ({}, ["--junit-xml=answers.json"], 3), ({}, ["--site=."], 3),
])  # fmt: skip
def test_exit_status(tmp_path, site, arguments, status):
    write(tmp_path, JOB | {"w.json": {"waivers": [{"field": "a", "reason": "known", "until": "2999-01-01"}]}})
    write(tmp_path / "site", site)
    assert cli("run", *arguments, cwd=tmp_path).returncode == status
    assert (tmp_path / "report.json").exists() == (status < 2)


def test_the_users_pytest_set_up_and_locale_do_not_matter(tmp_path):
    trap = "raise SystemExit(9)"
    write(
        tmp_path,
        JOB
        | {
            "site/a": "1",
            "site/b": "\x1b[2J",
            "conftest.py": trap,
            "site/conftest.py": trap,
            "pytest.ini": "[pytest]\naddopts = -Z",
        },
    )
    ascii_only = {"LC_ALL": "POSIX", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = cli(
        "run",
        "--site",
        "site",
        "--junit-xml=j.xml",
        "--lang=ko",
        cwd=tmp_path,
        env={"PYTEST_ADDOPTS": "-Z"} | ascii_only,
    )
    assert (done.returncode, "\x1b" in done.said) == (1, False)
    cases = ElementTree.parse(tmp_path / "j.xml").iter("testcase")
    assert [[child.tag for child in case] for case in cases] == [[], ["skipped"], ["failure"]]
    assert not list(tmp_path.rglob("*cache*"))


def test_plan_touches_nothing_and_spells_commands_as_a_shell_would(tmp_path):
    probes = [
        {"command": ["touch", "a b"]},
        {"http": "http://h/", "headers": {"X": "s3cret"}},
        {"database": "d.db", "sql": "select 1"},
    ]
    before = contents(
        write(tmp_path, {"rules.json": {"fields": [rule(str(n), probe=p) for n, p in enumerate(probes)]}})
    )
    said = cli("measure", "--plan", "--allow-commands", cwd=tmp_path).stdout
    assert all(line in said for line in ("run touch 'a b'", "GET http://h/, with X: ***", "query d.db: select 1"))
    assert contents(tmp_path) == before


def test_demo_and_version(tmp_path):
    assert [cli("demo", cwd=tmp_path).returncode for _ in range(2)] == [0, 0]
    assert load(tmp_path / "intake-demo/report.json")["summary"]["fields"] == 9
    assert cli("demo", ".", cwd=write(tmp_path, JOB)).returncode == 3
    assert cli("--version", cwd=tmp_path).stdout == f"intake-audit {__version__}\n"


def test_progress_shows_on_a_terminal_and_not_in_a_pipe(tmp_path):
    write(tmp_path, {"rules.json": {"fields": [rule(probe={"command": ["sleep", "2"]})]}, "site": None})
    assert cli("measure", "--allow-commands", cwd=tmp_path).stderr == ""
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [COMMAND, "measure", "--allow-commands"], cwd=tmp_path, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(terminal)
        shown = b""
        with suppress(OSError), open(screen, "rb", buffering=0) as reader:
            while chunk := reader.read(4096):
                shown += chunk
    assert b"Measuring" in shown


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_ends_its_commands_and_writes_nothing(tmp_path, stop):
    command = ["sh", "-c", "echo $$ > ../p; mv ../p ../pid; exec sleep 100"]
    write(tmp_path, JOB | {"rules.json": {"fields": [rule(probe={"command": command})]}})
    with subprocess.Popen(
        [COMMAND, "run", "--allow-commands"],
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509 - a background job ignores it
    ) as process:
        while not (tmp_path / "pid").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(stop)
    assert (process.returncode, (tmp_path / "report.json").exists()) == (130, False)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


@pytest.mark.parametrize("command", [["run", "--facts=given.json"], ["fleet", "sites.json", "-n0"]])
def test_junit_without_room_is_bad_input_and_the_earlier_file_stays(tmp_path, command):
    write(tmp_path, {
        "rules.json": {"fields": [rule("v")]}, "answers.json": {"v": 1}, "given.json": {"v": 1}, "j.xml": "earlier",
        "sites.json": {"sites": [{"name": "a", "site": "site", "answers": "answers.json"}]}, "site": None,
    })  # fmt: skip
    done = sh("prlimit", "--fsize=0", COMMAND, *command, "--junit-xml=j.xml", "--out-dir=out", cwd=tmp_path)
    assert (done.returncode, "j.xml: cannot be written" in done.said) == (3, True), done.said
    assert [path.read_text() for path in tmp_path.glob("*j.xml*")] == ["earlier"]


def test_init_warns_only_when_it_writes_inside_the_site(tmp_path):
    write(tmp_path, {"a.json": {"port": 5}, "site/a.ini": "port = 5"})
    assert "--out" in cli("init", "--answers=../a.json", "--site=.", cwd=tmp_path / "site").stderr
    assert cli("init", "--answers=a.json", "--site=site", cwd=tmp_path).stderr == ""


def test_korean_names_in_an_ascii_locale(tmp_path):
    sites = {"sites": [{"name": "서울", "site": "현장", "answers": "답.json"}]}
    rules = {"fields": [rule("v", probe={"file": "버전"})]}
    write(tmp_path, {"sites.json": sites, "rules.json": rules, "답.json": {"v": "1"}, "현장/버전": "1"})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert cli("fleet", "sites.json", "--out-dir=out", cwd=tmp_path, env=ascii_only).returncode == 0
    assert load(tmp_path / "out/서울/facts.json") == {"v": "1"}


@pytest.mark.parametrize("more", [[], ["--estate"]])
def test_the_korean_sample_is_korean(tmp_path, more):
    assert cli("demo", ".", "--lang=ko", *more, cwd=tmp_path).returncode == 0
    letter = (tmp_path / "questions.txt").read_text()
    assert re.findall(r"(?m)^(?:\d\. )?[A-Za-z]+ [A-Za-z]+.*", letter) == []
    assert load(tmp_path / "report.json")["summary"]["mismatch"] >= 3
