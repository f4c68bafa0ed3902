"""Runs the site check as pytest's session: one check a field, and one report for all of them at the end.

These hooks run only once a check in audit/ is collected, so `pytest tests` measures and writes nothing.
"""

import json
import os
import sys
from collections.abc import Generator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pytest

from intake_audit.check.options import NO_WORKERS, Options
from intake_audit.check.session import AUDIT, Case
from intake_audit.check_ledger import CODES
from intake_audit.model.errors import BadInput
from intake_audit.model.records import Audit
from intake_audit.reconcile import VERDICTS, to_json
from intake_audit.reports.terminal import Line, run_lines, terminal_width

HERE = Path(__file__).parent  # Not resolved, since pytest does not resolve the paths that this is compared with.
MOST_FAILURE_SECTIONS = 20  # pytest's time for them grows with the square of their number.
NOT_WRITTEN = "No report was written, since the checks did not run to their end. Earlier outputs are left alone."
MEANINGS = (
    "the answer and the fact are equal",
    "the fact is within what the answer allows",
    "the answer and the fact disagree",
    "there is no answer, or no clear one",
    "there is no fact to compare the answer with",
)
_counts: dict[str, int] = {}  # pytest-json-report's hook is not given the session.


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    if not pluginmanager.has_plugin("intake_audit.plugin"):
        raise pytest.UsageError(
            "pytest took its config from somewhere else, and might run code that it finds on the site. "
            "Write options with =, as in --site=DIR, or use `intake-audit run`."
        )


def pytest_configure(config: pytest.Config) -> None:
    for verdict, meaning in zip(VERDICTS, MEANINGS, strict=True):
        config.addinivalue_line("markers", f"{verdict}: {meaning}")
    if getattr(config.option, "numprocesses", None) or getattr(config.option, "tx", None):
        paths = [Path(os.path.abspath(arg.partition("::")[0])) for arg in config.args]
        if any(path == HERE or path.is_relative_to(HERE / "audit") for path in paths):
            raise pytest.UsageError(NO_WORKERS)


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    return (collection_path == HERE / "audit" / "test_ledger.py" and not config.option.ledger) or None


def _check_site(config: pytest.Config) -> Audit:
    from intake_audit.check import sitecheck

    options = Options.of(config.option)
    bare = not (options.answers or options.rules or options.site or options.sites or options.facts)
    if bare and HERE.samefile(".") and not (HERE / "answers.json").exists() and not (HERE / "site").exists():
        sitecheck.write_sample(HERE)
    capture: Any = config.pluginmanager.get_plugin("capturemanager")
    with capture.global_and_fixture_disabled() if capture else nullcontext():  # For the progress bar.
        return sitecheck.check_site(options)


def _audit(config: pytest.Config) -> Audit | None:
    """Bad input is kept for later: raised here, it would be a collection error with a traceback."""
    if AUDIT not in config.stash:
        try:
            config.stash[AUDIT] = _check_site(config)
        except BadInput as error:
            config.stash[AUDIT] = error
        except KeyboardInterrupt:
            pytest.exit(NOT_WRITTEN, pytest.ExitCode.INTERRUPTED)
    audit = config.stash[AUDIT]
    return audit if isinstance(audit, Audit) else None


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if metafunc.definition.path.parent != HERE / "audit":
        return
    audit = _audit(metafunc.config)
    if "case" in metafunc.fixturenames:
        marks = {verdict: [getattr(pytest.mark, verdict)] for verdict in VERDICTS}
        cases = [Case(check, audit) for check in audit.checks] if audit else []
        metafunc.parametrize("case", [pytest.param(case, marks=marks[case.check.verdict]) for case in cases])
    else:
        metafunc.parametrize("code", CODES if audit and audit.ledger is not None else ())


def pytest_make_parametrize_id(val: object) -> str | None:
    """pytest would escape a Korean name, and then -k and JUnit lose it. An ASCII locale needs it escaped."""
    if not isinstance(val, Case):
        return None
    name = val.check.rule.name
    return name if name.isprintable() and sys.getfilesystemencoding() == "utf-8" else ascii(name)[1:-1]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config) -> None:
    audit = config.stash.get(AUDIT, None)
    if isinstance(audit, BadInput):
        raise pytest.UsageError(str(audit))
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if audit and reporter:
        if config.option.reportchars == "fE":  # The default. The closing table says more.
            reporter.reportchars = "wE"
        if len(audit.failing) > MOST_FAILURE_SECTIONS and config.option.tbstyle == "auto":
            config.option.tbstyle = "no"


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """A verdict needs no traceback, and making one costs more than all the rest of a check."""
    raised = call.excinfo
    if not raised or not isinstance(raised.value, pytest.fail.Exception) or item.path.parent != HERE / "audit":
        return (yield)
    call.excinfo = None
    report = yield
    report.outcome = "failed"
    report.longrepr = raised.value.msg
    if isinstance(raised.value, pytest.xfail.Exception):
        report.outcome = "skipped"
        report.wasxfail = raised.value.msg or ""
    return report


@pytest.hookimpl(optionalhook=True)
def pytest_json_runtest_metadata(item: pytest.Item, call: pytest.CallInfo[None]) -> Any:
    case = getattr(item, "callspec", None) and item.callspec.params.get("case")  # type: ignore[attr-defined]
    return json.loads(to_json(case.check.finding)) if isinstance(case, Case) and call.when == "call" else {}


@pytest.hookimpl(optionalhook=True)
def pytest_json_modifyreport(json_report: dict[str, Any]) -> None:
    if _counts:
        json_report["verdicts"] = dict(_counts)


def _finish(session: pytest.Session, audit: Audit, width: int) -> list[Line]:
    """The report and the exit status are those of all the fields, also when only some checks were selected."""
    from intake_audit.check.outputs import write_run

    whole = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)
    if session.config.option.collectonly or session.exitstatus not in whole:
        return [Line(NOT_WRITTEN)]
    try:
        outcome = write_run(audit, Options.of(session.config.option))
    except BadInput as error:
        session.exitstatus = pytest.ExitCode.USAGE_ERROR
        return [Line(str(error), "red")]
    except KeyboardInterrupt:
        session.exitstatus = pytest.ExitCode.INTERRUPTED
        return [Line("Interrupted. The outputs are whole: this run's if it is under runs/, or else the earlier ones.")]
    session.exitstatus = pytest.ExitCode.TESTS_FAILED if audit.failure or session.testsfailed else pytest.ExitCode.OK
    return list(run_lines(outcome, width))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_sessionfinish(session: pytest.Session) -> Generator[None, None, None]:
    audit = session.config.stash.get(AUDIT, None)
    if not isinstance(audit, Audit):
        return (yield)
    _counts.update({verdict: audit.summary[verdict] for verdict in VERDICTS})
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    lines = _finish(session, audit, terminal_width())
    yield
    for line in [Line(), *lines] if reporter else ():
        session.config.get_terminal_writer().line(line.text, **({line.style: True} if line.style else {}))
    return None
