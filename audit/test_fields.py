"""One check for each field of the questionnaire."""

import pytest

from intake_audit.errors import printable
from intake_audit.plugin import AUDIT
from intake_audit.reconcile import MISMATCH, UNANSWERED, UNVERIFIABLE
from intake_audit.records import Audit, Check
from intake_audit.reports.terminal import explain


def test_field(check: Check, request: pytest.FixtureRequest) -> None:
    audit = request.config.stash[AUDIT]
    assert isinstance(audit, Audit)
    if check.rule.name in audit.failing:
        pytest.fail(explain(check, audit), pytrace=False)
    if check.verdict == MISMATCH:
        pytest.xfail(explain(check, audit))
    if check.verdict in (UNANSWERED, UNVERIFIABLE):
        pytest.skip(printable(f"{check.verdict}, {check.reason}: {check.detail}"))
