"""Sends the sites out through pytest-xdist, and judges and writes each one as its facts come back."""

import re
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pytest

from intake_audit import sitecheck
from intake_audit.errors import BadInput, install_hint
from intake_audit.fleet.orders import measurement_in, order_for
from intake_audit.fleet.sites import Member
from intake_audit.fleet.worker import ORDERS, RESULT
from intake_audit.outputs import write_run
from intake_audit.progress import progress
from intake_audit.reports.fleet import SiteResult, result_of
from intake_audit.reports.terminal import explain
from intake_audit.runner import run_pytest

DEFAULT_WORKERS = 8
_NOT_MEASURED = "It was not measured, since the run ended before its turn."


class _Controller:
    def __init__(self, members: Sequence[Member], advance: Callable[[int], None]) -> None:
        self._members, self._advance = members, advance
        self._inputs: dict[str, sitecheck.Inputs] = {}
        self.results: dict[str, SiteResult] = {}
        for name, options, _ in members:
            try:
                self._inputs[name] = sitecheck.read_inputs(options)
            except BadInput as error:
                self.results[name] = SiteResult(name, error=str(error))
        self._orders = [order_for(m, self._inputs[m.name].rules if m.name in self._inputs else None) for m in members]

    def pytest_collection(self, session: pytest.Session) -> None:
        """With no workers, this process measures."""
        vars(session.config.option)[ORDERS] = self._orders

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[ORDERS] = self._orders

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        return (report.outcome, "", "") if report.when not in ("setup", "teardown", "collect") else None  # No dots.

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        measured: Any = dict(report.user_properties).get(RESULT)
        report.user_properties = []  # JUnit would repeat them.
        number = re.search(r"test_site\[(\d+)-", report.nodeid)
        if not number or (report.when in ("setup", "teardown") and report.passed):
            return
        member = self._members[int(number[1]) - 1]
        explanations: list[str] = []
        if member.name not in self.results:
            try:
                if measured is None:
                    last_line = str(report.longrepr).strip().rpartition("\n")[2]
                    raise BadInput(f"its worker stopped while it measured this site ({last_line})")
                audit = sitecheck.judge(member.options, self._inputs.pop(member.name), measurement_in(measured, member))
                self.results[member.name] = result_of(member.name, write_run(audit, member.options))
                explanations = [explain(check, audit) for check in audit.checks if check.rule.name in audit.failing]
            except BadInput as error:
                self.results[member.name] = SiteResult(member.name, error=str(error))
        result = self.results[member.name]
        if result.error or result.failure:
            report.outcome, report.longrepr = "failed", "\n".join([result.error or result.failure or "", *explanations])
        self._advance(1)


def _spreading(workers: int | None, sites: int, extra: Sequence[str]) -> list[str]:
    elsewhere = any(argument.startswith("--tx") for argument in extra)
    if not elsewhere and (workers == 0 or (workers is None and not find_spec("xdist"))):
        return []
    if not find_spec("xdist"):
        raise BadInput(f"{install_hint(ImportError(name='pytest-xdist'), 'fleet')} Or use -n 0.")
    count = [] if elsewhere else [f"--numprocesses={min(workers or DEFAULT_WORKERS, sites)}"]
    # A worker that dies takes one site with it, so none of them may use up the restarts.
    return ["-p", "xdist.plugin", "--dist=load", "--maxschedchunk=1", f"--max-worker-restart={sites + 8}", *count]


def run_fleet(
    members: Sequence[Member], workers: int | None, junit: Path | None, extra: Sequence[str]
) -> list[SiteResult]:
    arguments = ["--pyargs", "intake_audit.fleet.worker", "-qq", "--tb=no", "-rN", "-o", "console_output_style=classic"]
    arguments += [*_spreading(workers, len(members), extra), *([f"--junit-xml={junit}"] if junit else []), *extra]
    with progress("Sites", len(members)) as advance:
        controller = _Controller(members, advance)
        status = run_pytest(Path(__file__).parent, arguments, controller, lean=False)
    if status == pytest.ExitCode.USAGE_ERROR:
        raise BadInput("pytest refused the options after --")
    if status == pytest.ExitCode.INTERRUPTED and not any(
        argument.startswith(("-x", "--maxfail")) for argument in extra
    ):
        raise KeyboardInterrupt
    return [controller.results.get(member.name) or SiteResult(member.name, error=_NOT_MEASURED) for member in members]
