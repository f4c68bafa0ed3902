"""Runs pytest on a suite of ours, untouched by the user's own pytest set-up."""

import os
from collections.abc import Sequence
from pathlib import Path

import pytest

_NEVER = ("cacheprovider", "stepwise", "doctest", "pastebin", "unittest")
# These cost a third of each check, and matter only to someone who passes options of their own to pytest.
_COSTLY = (
    *("capture", "logging", "warnings", "faulthandler", "unraisableexception", "threadexception"),
    *("tmpdir", "debugging", "setuponly", "setupplan", "subtests", "assertion", "legacypath"),
)


def run_pytest(root: Path, arguments: Sequence[str], plugins: Sequence[object], *, lean: bool) -> int:
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    os.environ["PYTHONSAFEPATH"] = "1"  # Or a worker would import modules from the working directory.
    return pytest.main(
        [
            *(f"--config-file={os.devnull}", f"--rootdir={root}", "--noconftest", "--import-mode=importlib"),
            *(f"-pno:{name}" for name in _NEVER + (_COSTLY if lean else ())),
            "--disable-plugin-autoload",  # As an argument, it also reaches workers on other machines.
            *([] if lean else ["--assert=plain"]),
            *arguments,
        ],
        list(plugins),
    )
