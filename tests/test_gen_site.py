import pytest

from gen_site import RefusedError, write_sample
from reconcile import VERDICTS
from tests.driving import PROJECT, audit, contents, load, write


def test_the_sample_is_the_same_every_time_and_reaches_every_verdict(tmp_path):
    for name in ("one", "two", "two"):
        write_sample(tmp_path / name)
    assert contents(tmp_path / "one") == contents(tmp_path / "two")
    run = audit(tmp_path / "one", load(PROJECT / "rules.json")["fields"], None)
    assert [run.audit.summary[verdict] for verdict in VERDICTS] == [2, 2, 3, 1, 1]
    assert run.audit.origin.sample


@pytest.mark.parametrize("files", [{"answers.json": {"mine": 1}}, {"site/real.conf": "x"}])
def test_nobodys_files_are_overwritten(tmp_path, files):
    before = contents(write(tmp_path, files))
    with pytest.raises(RefusedError):
        write_sample(tmp_path)
    assert contents(tmp_path) == before
