"""A pytest plugin that has the JUnit file written whole or not at all. pytest itself writes over the earlier one."""

import os
from collections.abc import Generator
from contextlib import suppress

import pytest

from intake_audit.model.errors import BadInput

FAILURE = pytest.StashKey[BadInput]()
_CUT_SHORT = (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.INTERNAL_ERROR)


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_sessionfinish(session: pytest.Session) -> Generator[None, None, None]:
    plugins = session.config.pluginmanager.get_plugins()
    writer = next((plugin for plugin in plugins if type(plugin).__name__ == "LogXML"), None)
    target = getattr(writer, "logfile", None)
    if target is None or (os.path.exists(target) and not os.path.isfile(target)):  # A device is never replaced.
        return (yield)
    folder, name = os.path.split(os.path.realpath(target))
    staged = vars(writer)["logfile"] = os.path.join(folder, f".{name}.{os.getpid()}.tmp")
    try:
        yield
        if session.exitstatus not in _CUT_SHORT:
            os.replace(staged, os.path.join(folder, name))
    except OSError as error:
        session.exitstatus = pytest.ExitCode.USAGE_ERROR
        session.config.stash[FAILURE] = BadInput(
            f"{target}: cannot be written: {error.strerror}. The earlier one is left alone."
        )
    finally:
        vars(writer)["logfile"] = target
        with suppress(OSError):
            os.remove(staged)
    return None


def pytest_unconfigure(config: pytest.Config) -> None:
    if FAILURE in config.stash:
        config.get_terminal_writer().line(str(config.stash[FAILURE]), red=True)
