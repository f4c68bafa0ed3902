import sys
from xml.etree import ElementTree

import pytest

from tests.driving import cli, load, rule, write

COUNTED = {"command": ["sh", "-c", 'echo "$INTAKE_WHO$SSH_CONNECTION" >> ../$(basename "$PWD").log; . ./script']}
NAMES = ["a", "b", "서울 1", "d"]


def job(where, scripts=None, more=()):
    sites = [{"name": name, "site": name, "answers": "a.json"} for name in NAMES]
    sites[0]["env"] = {"INTAKE_WHO": "INTAKE_A"}
    files = {f"job/{name}/script": (scripts or {}).get(name, "echo 1") for name in NAMES}
    return write(
        where,
        files
        | {
            "rules.json": {"fields": [rule("v", probe=COUNTED)]},
            "job/a.json": {"v": 1},
            "job/sites.json": {"sites": [*sites, *more]},
        },
    )


def fleet(where, *arguments):
    variables = {"INTAKE_WHO": "shared", "INTAKE_A": "own", "SSH_CONNECTION": ""}
    done = cli("fleet", "job/sites.json", "--out-dir=out", "--allow-commands", *arguments, cwd=where, env=variables)
    sites = load(where / "out/fleet.json")["sites"]
    return done.returncode, {name: site["error"] or site["summary"]["mismatch"] for name, site in sites.items()}


def logs(where):
    return [(where / f"job/{name}.log").read_text() for name in NAMES]


@pytest.mark.parametrize("workers", ["0", "2"])
def test_each_site_is_measured_once_with_its_own_variables(tmp_path, workers):
    assert fleet(job(tmp_path), "-n", workers) == (0, dict.fromkeys(NAMES, 0))
    assert logs(tmp_path) == ["own\n", "\n", "\n", "\n"]
    assert load(tmp_path / "out/서울 1/evidence.json")["site"] == "job/서울 1"


def test_a_bad_site_costs_only_itself_and_the_page_shows_the_odd_one(tmp_path, open_page):
    more = [
        {"name": "gone", "site": "gone", "answers": "a.json"},
        {"name": "mute", "site": "a", "answers": "<none>.json"},
    ]
    status, sites = fleet(job(tmp_path, {"서울 1": "echo 2"}, more), "-n2", "--junit-xml=j.xml")
    assert (status, [sites[name] for name in NAMES]) == (1, [0, 0, 1, 0])
    assert ("no such site" in sites["gone"], "<none>.json" in sites["mute"]) == (True, True)
    assert len(list(ElementTree.parse(tmp_path / "j.xml").iter("failure"))) == 3
    page = open_page(tmp_path / "out/fleet.html")
    assert page.locator("h1").text_content() == "Answers differ from the system at 1 of 6 sites. 2 could not be read."
    assert page.locator("a[href*='gone']").count() == 0
    page.locator("td.odd a").click()
    assert "2" in page.locator("tr:target.mismatch").text_content()


def test_a_worker_that_dies_costs_only_its_site(tmp_path):
    # The command's parent is the worker that this test started.
    status, sites = fleet(job(tmp_path, {"b": "kill -9 $PPID"}), "-n2")
    assert (status, "its worker stopped" in sites.pop("b"), set(sites.values())) == (1, True, {0})
    assert [log.count("\n") for log in logs(tmp_path)] == [1] * 4


def test_a_worker_over_ssh_sends_its_results_back(tmp_path, ssh):
    worker = f"ssh=-F {ssh.config} app1//python={sys.executable}//chdir={tmp_path}/remote"
    assert fleet(job(tmp_path, {"d": "echo 2"}), "--", "--tx", worker) == (1, dict.fromkeys(NAMES, 0) | {"d": 1})
    assert all(f"127.0.0.1 {ssh.port}" in log for log in logs(tmp_path))
    assert not list(tmp_path.glob("remote/**/report.json"))


def test_a_worker_that_cannot_be_reached_is_reported(tmp_path, ssh):
    status, sites = fleet(job(tmp_path), "--", "--tx", f"ssh=-F {ssh.config} down")
    assert (status, all("no worker measured it" in error for error in sites.values())) == (1, True)


@pytest.mark.parametrize(
    "site",
    [
        {"name": "../up"},
        {"site": ".."},
        {"name": "A"},
        {"name": "fleet.json"},
        {"env": {"INTAKE_X": "mysql://u:s3cret@h"}},
        {"env": {"HOME": "X"}},
    ],
)
def test_a_bad_sites_file_measures_nothing(tmp_path, site):
    job(tmp_path, more=[{"name": "e", "site": "a", "answers": "a.json"} | site])
    done = cli("fleet", "job/sites.json", "--allow-commands", cwd=tmp_path)
    assert (done.returncode, "sites/4" in done.stderr, "s3cret" in done.stderr, list(tmp_path.rglob("*.log"))) == (
        3,
        True,
        False,
        [],
    )
