"""The words of the reports and workbooks, from one file a language."""

import re
import tomllib
from functools import cache
from typing import Any

from intake_audit.bundled import SUITE

Words = dict[str, Any]
_WIDE = re.compile("[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60]")


@cache
def words_for(lang: str) -> Words:
    return tomllib.loads((SUITE / "templates" / f"words.{lang}.toml").read_text(encoding="utf-8"))


def columns_of(text: str) -> int:
    """How wide it is on a screen, where a Korean syllable takes two columns."""
    return len(text) if text.isascii() else len(text) + len(_WIDE.findall(text))
