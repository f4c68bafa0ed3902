"""Names as their makers spell them."""

import re
import tomllib
from functools import cache
from pathlib import Path


@cache
def _spellings() -> dict[str, str]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name.lower(): name for name in table["names"]} | dict(table["written"])


def as_makers_spell(name: str) -> str:
    """debian is Debian, and en_us.utf-8 is en_US.UTF-8. A name that is not known stays as it is."""
    if locale := re.fullmatch(r"([a-z]{2,3}(?=_)|)(_[a-z]{2}\.[\w-]+|c\.utf-8)", name):
        return locale[1] + locale[2].upper()
    return _spellings().get(name, name)
