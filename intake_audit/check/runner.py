"""Runs the checks of audit/ on an audit that is already made, for JUnit XML and for pytest's own options."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

import pytest

from intake_audit.check.options import Options
from intake_audit.check.session import AUDIT
from intake_audit.check.statuses import BAD_INPUT, INTERRUPTED, WRONG_COMMAND_LINE
from intake_audit.files.bundled import SUITE
from intake_audit.model.records import Audit
from intake_audit.workers.running import run_pytest


class _Prepared:
    """Hands conftest.py an audit that is already made."""

    def __init__(self, audit: Audit, options: Options) -> None:
        self._audit = audit
        self._options = options
        self.started = False

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.started = True
        session.config.stash[AUDIT] = self._audit
        vars(session.config.option).update(vars(self._options))


def _own_conftest() -> ModuleType:
    """pytest is told to load no conftest.py, so that none of the user's or the customer's can run. This is ours."""
    spec = spec_from_file_location("intake_audit_conftest", SUITE / "conftest.py")
    assert spec
    assert spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def run_site_check(audit: Audit, options: Options, junit: Path | None, extra: Sequence[str]) -> int:
    prepared = _Prepared(audit, options)
    arguments = [str(SUITE / "audit"), "-q", "--tb=no", *([f"--junit-xml={junit}"] if junit else [])]
    if any(argument.startswith("--json-report") for argument in extra):
        arguments += ["-p", "pytest_jsonreport.plugin"]
    status = run_pytest(
        SUITE, [*arguments, *extra], [import_module("intake_audit.plugin"), _own_conftest(), prepared], lean=not extra
    )
    if status == pytest.ExitCode.USAGE_ERROR:
        return BAD_INPUT if prepared.started else WRONG_COMMAND_LINE
    return INTERRUPTED if status == pytest.ExitCode.INTERRUPTED else int(status)
