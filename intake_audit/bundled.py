"""Where the suite, the templates and the sample's rules are: inside the package when installed, else in the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
SUITE = _PACKAGE / "suite" if (_PACKAGE / "suite").is_dir() else _PACKAGE.parent
