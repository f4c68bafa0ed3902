"""pytest's options for the site check.

They are here, and not in conftest.py, because pytest takes the value of an option that it does not know yet for a test
path, and runs the conftest.py that it finds there: the customer's.
"""

import pytest

from intake_audit.check import options

pytest_plugins = ["intake_audit.workers.junit"]


def pytest_addoption(parser: pytest.Parser) -> None:
    options.declare(parser.getgroup("intake-audit", "the site check").addoption)
