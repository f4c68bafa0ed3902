import json
import os
import sys
from collections import deque

import pytest
from hypothesis import given
from hypothesis import strategies as st

from check_ledger import FILE_NAME, LARGE, LedgerError, find_issues, parse_ledger, read_ledger
from intake_audit.ledger import Checked
from intake_audit.ledger.review import Review
from intake_audit.reports.ledger import render_review
from tests.driving import PROJECT, Link, cli, load, rule, sh, write
from tests.ledger.making import CONTEXT, ledger

GOOD = ledger(2, [(0, 1, "match")])
PAIRS = st.lists(
    st.tuples(st.integers(0, 11), st.integers(0, 11), st.sampled_from(["match", "match", "different", "unresolved"])),
    min_size=1,
    max_size=25,
)


def distances(pairs, start):
    known, queue = {start: 0}, deque([start])
    while queue:
        record = queue.popleft()
        for left, right, decision in pairs:
            for one, other in ((left, right), (right, left)):
                if decision == "match" and one == record and other not in known:
                    known[other] = known[record] + 1
                    queue.append(other)
    return known


@given(PAIRS)
def test_groups_and_chains_agree_with_a_plain_graph_search(pairs):
    made = ledger(12, pairs)
    review = Review(Checked(made, find_issues(made), ""))
    chains = {int(finding.at[6:]): finding.chain for finding in review.findings if finding.chain is not None}
    assert {index: len(chain) for index, chain in chains.items()} == {
        index: reached[right]
        for index, (left, right, decision) in enumerate(pairs)
        if decision == "different" and right in (reached := distances(pairs, left))
    }
    for index, chain in chains.items():
        at = pairs[index][0]
        for left, right, decision in (pairs[step] for step in chain):
            assert (decision, at in (left, right)) == ("match", True)
            at = left + right - at
        assert at == pairs[index][1]
    assert render_review(review, "l.json", CONTEXT, large=False)["ledger_review.md"].count(b"different, pairs/") == len(
        chains
    )


def tangled():
    made = ledger(
        4,
        [(0, 2, "different"), (0, 1, "match"), (1, 0, "match"), (1, 9, "match"), (1, 2, "match"), (2, 3, "unresolved")],
    )
    made["records"].append(made["records"][3])
    made["records"][1]["fields"]["note"] = '"] --> x | <b>\n# y'
    made["pairs"][2]["reviewer"] = " "
    made["pairs"][5]["evidence"] += [{"field": name, "leftValue": "", "rightValue": ""} for name in ("name", "zip")]
    return made


def test_findings_come_in_the_contracts_order():
    assert [(issue["code"], issue["at"]) for issue in find_issues(tangled())] == [
        ("duplicate_record", "records/4"), ("self_or_duplicate_pair", "pairs/2"), ("unreviewed_decision", "pairs/2"),
        ("unknown_record", "pairs/3"), ("evidence_mismatch", "pairs/5"), ("evidence_mismatch", "pairs/5"),
        ("contradictory_match_group", "pairs/0"),
    ]  # fmt: skip


@pytest.mark.parametrize(("old", "new", "place"), [
    ('"version": 1', '"version": true', "version"), ('"version": 1', '"version": 1.0', "version"),
    ('"source": "S"', '"source": "S", "source": "S"', "twice"), ('"S:1", "source"', '" ", "source"', "records/1/id"),
    ('"match"', '"same"', "pairs/0/decision"), ('"clerk"', '"\\udc00"', "pairs/0/reviewer"),
    ('"clerk"', f'"{"x" * 10_001}"', "pairs/0/reviewer"), ('"field"', '"Field"', "pairs/0/evidence/0"),
], ids=lambda text: text[:20])  # fmt: skip
def test_a_wrong_shape_is_refused_by_its_place(old, new, place):
    with pytest.raises(LedgerError, match=place):
        parse_ledger(json.dumps(GOOD).replace(old, new))


def test_large_lifts_only_the_caps():
    text = json.dumps(ledger(501, [(0, 1, "match")]))
    assert (
        find_issues(parse_ledger(text, LARGE))
        == find_issues(parse_ledger(json.dumps(ledger(500, [(0, 1, "match")]))))
        == []
    )
    with pytest.raises(LedgerError, match="records"):
        parse_ledger(text)


def test_only_a_regular_file_within_the_limit_is_read(here):
    write(here, {"fits": " " * 2**20, "big": " " * (2**20 + 1), "link": Link("fits"), "folder": None})
    os.mkfifo("pipe")
    assert len(read_ledger("fits")) == 2**20
    for name in ("big", "link", "folder", "pipe", "absent"):
        with pytest.raises(LedgerError):
            read_ledger(name)


@pytest.mark.parametrize(
    ("content", "status"), [(GOOD, 0), (tangled(), 1), ("{", 2)], ids=["good", "tangled", "broken"]
)
def test_the_script_and_the_commands_agree(tmp_path, content, status):
    write(tmp_path, {FILE_NAME: content, "c.json": CONTEXT})
    script = sh(sys.executable, "-SI", PROJECT / "check_ledger.py", cwd=tmp_path)
    assert (script.returncode, script.stderr, json.loads(script.stdout)["ok"]) == (status, "", status == 0)
    for arguments in (["check"], ["review", "--context=c.json"]):
        done = cli("ledger", *arguments, cwd=tmp_path)
        assert (done.returncode, done.stdout) == (status, script.stdout)
        assert ("line 1" in done.stderr) == (status == 2)


def test_the_review_asks_about_each_finding_and_keeps_text_as_text(tmp_path):
    made = json.dumps(tangled()).replace('"S:2"', '"S:\\"2\\"]"')
    cli(
        "ledger", "review", "--context=c.json", "--out-dir=o", cwd=write(tmp_path, {FILE_NAME: made, "c.json": CONTEXT})
    )
    issues, markdown = load(tmp_path / "o/ledger_review.json")["issues"], (tmp_path / "o/ledger_review.md").read_text()
    assert len({issue["ask"] for issue in issues if issue["ask"].endswith("?") and "S:" in issue["ask"]}) == 7
    assert issues[-1]["chain"] == ["pairs/1", "pairs/4"]
    assert '["S:#34;2#34;#93;"]' in markdown
    assert r'"\] --\> x \| &lt;b\> \# y' in markdown


def test_the_review_needs_its_whole_context(tmp_path):
    write(tmp_path, {FILE_NAME: GOOD, "c.json": CONTEXT | {"grain": "", "snapshots": {}}})
    done = cli("ledger", "review", "--context=c.json", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, '{"status":"needs_input","missing":["snapshots.S","grain"]}\n')
    assert not list(tmp_path.glob("ledger_review*"))


@pytest.mark.parametrize(
    ("content", "status", "said"),
    [(GOOD, 0, "7 passed"), (tangled(), 1, "6 failed"), ("{", 3, "l.json: line 1")],
    ids=["good", "tangled", "broken"],
)
def test_a_ledger_in_the_site_check(tmp_path, content, status, said):
    write(tmp_path, {"l.json": content, "rules.json": {"fields": [rule()]}, "answers.json": {"f": 1}})
    done = cli("run", "--facts=answers.json", "--ledger=l.json", "--junit-xml=j.xml", cwd=tmp_path)
    assert (done.returncode, said in done.said) == (status, True)
