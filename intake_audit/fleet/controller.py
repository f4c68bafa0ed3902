"""Sends the sites out through pytest-xdist, and judges and writes each one as its facts come back."""

import io
import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pytest

from intake_audit.check import sitecheck
from intake_audit.check.junit import FAILURE
from intake_audit.check.outputs import write_run
from intake_audit.check.progress import progress
from intake_audit.check.runner import run_pytest
from intake_audit.fleet.orders import measurement_in, order_for
from intake_audit.fleet.sites import FleetSite
from intake_audit.fleet.worker import ORDERS, RESULT
from intake_audit.model.errors import BadInput
from intake_audit.model.messages import install_hint
from intake_audit.reports.fleet import SiteResult, result_of
from intake_audit.reports.terminal import explain
from intake_audit.sites.scratch import sweep

DEFAULT_WORKERS = 8


def _last_line(message: object) -> str:
    return str(message).strip().rpartition("\n")[2][:300]


def _unread(name: str, error: BadInput) -> SiteResult:
    """What is an option for one site is a key of the sites file here."""
    keys = r"--(answers|site|rules|waivers|column|row)\b(?: NAME)?"
    return SiteResult(name, error=re.sub(keys, r'"\1" in the sites file', str(error)))


class _Controller:
    def __init__(self, members: Sequence[FleetSite], advance: Callable[[int], None]) -> None:
        self._members = members
        self._advance = advance
        self._inputs: dict[str, sitecheck.Inputs] = {}
        self.results: dict[str, SiteResult] = {}
        self.trouble = "the run ended before its turn"
        self.interrupted = False
        self.unwritten: BadInput | None = None
        shared = sitecheck.SharedInputs()
        for name, options, _ in members:
            try:
                self._inputs[name] = sitecheck.read_inputs(options, shared)
            except BadInput as error:
                self.results[name] = _unread(name, error)
        self._orders = [order_for(m, self._inputs[m.name].rules if m.name in self._inputs else None) for m in members]

    def pytest_collection(self, session: pytest.Session) -> None:
        """With no workers, this process measures."""
        vars(session.config.option)[ORDERS] = self._orders

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[ORDERS] = self._orders

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.interrupted = excinfo.type is KeyboardInterrupt  # xdist raises a subclass of its own for -x.

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        self.unwritten = config.stash.get(FAILURE, None)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.trouble = _last_line(excinfo.exconly())

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, error: object) -> None:
        self.trouble = _last_line(error) if error else self.trouble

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
                    raise BadInput(f"its worker stopped while it measured this site ({_last_line(report.longrepr)})")
                audit = sitecheck.judge(member.options, self._inputs.pop(member.name), measurement_in(measured, member))
                self.results[member.name] = result_of(member.name, write_run(audit, member.options))
                explanations = [explain(check, audit) for check in audit.checks if check.rule.name in audit.failing]
            except BadInput as error:
                self.results[member.name] = _unread(member.name, error)
        result = self.results[member.name]
        if result.error or result.failure:
            report.outcome = "failed"
            report.longrepr = "\n".join([result.error or result.failure or "", *explanations])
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
    members: Sequence[FleetSite], workers: int | None, junit: Path | None, extra: Sequence[str]
) -> list[SiteResult]:
    arguments = ["--pyargs", "intake_audit.fleet.worker", "--capture=no", "-p", "intake_audit.check.junit"]
    arguments += [*_spreading(workers, len(members), extra), *([f"--junit-xml={junit}"] if junit else []), *extra]
    # Our own table says what pytest would, unless it is asked to speak.
    quiet = nullcontext() if "-v" in extra else redirect_stdout(io.StringIO())
    with progress("Sites", len(members)) as advance, quiet:
        controller = _Controller(members, advance)
        status = run_pytest(Path(__file__).parent, arguments, [controller], lean=False)
    sweep()  # A worker that was ended had no time to.
    if status == pytest.ExitCode.USAGE_ERROR:
        raise controller.unwritten or BadInput("pytest refused the options after --")
    if controller.interrupted:
        raise KeyboardInterrupt
    unmeasured = f"no worker measured it: {controller.trouble}"
    return [controller.results.get(member.name) or SiteResult(member.name, error=unmeasured) for member in members]
