"""The framework for packs of ready probes. A pack from another package imports these names, and no others."""

from intake_audit.ready.declaration import (
    CONFIGURED,
    DATE,
    NAME,
    NAMES,
    NUMBER,
    NUMBERS,
    RUNNING,
    VERSION,
    YES_OR_NO,
    Pack,
    Parameter,
    Ready,
    about,
    source,
)
from intake_audit.ready.needs import names, program
from intake_audit.ready.view import View, absent, unknown

__all__ = ["CONFIGURED", "DATE", "NAME", "NAMES", "NUMBER", "NUMBERS", "RUNNING", "VERSION", "YES_OR_NO"]
__all__ += ["Pack", "Parameter", "Ready", "View", "about", "absent", "names", "program", "source", "unknown"]
