"""With --ledger, one check for each kind of finding in an entity-match ledger."""

import pytest

from intake_audit.check.session import AUDIT
from intake_audit.model.records import Audit


def test_ledger(code: str, request: pytest.FixtureRequest) -> None:
    audit = request.config.stash[AUDIT]
    assert isinstance(audit, Audit)
    assert audit.ledger is not None
    if places := [finding.at for finding in audit.ledger if finding.code == code]:
        advice = "`intake-audit ledger review` writes the questions for the ledger's owner."
        pytest.fail(f"{code} at {', '.join(places)}\n{advice}", pytrace=False)
