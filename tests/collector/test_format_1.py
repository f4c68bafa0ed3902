"""format-1/ holds a bundle of the copy `debian`, as that format's script made it, with its facts."""

from tests.collector.collecting import outcomes
from tests.driving import PROJECT, load
from tests.packs.asking import ready_rule

STORED = PROJECT / "tests/collector/format-1"


def test_a_bundle_of_format_1_keeps_its_facts():
    facts = load(STORED / "facts.json")
    assert len(facts) > 20
    assert outcomes(STORED / "bundle.tar.gz", list(map(ready_rule, facts))) == facts
