"""The unit that a question gives its answer, as "RAM (GB)" and "How many days …?" do."""

import re
import unicodedata

from intake_audit.values.tokens import unit_named

_WORD = r"(?P<unit>[A-Za-z]{2,12}|[가-힣]{1,6})"
_FORMS = (
    rf"[(\[] ?(?:in |unit: ?|단위 ?: ?)?{_WORD}(?: 단위)? ?[)\]]",  # RAM (GB)
    rf"\bin {_WORD}\W*$",  # RAM in GB
    rf"\bhow many {_WORD}\b(?! (?:a|per|each) )",  # How many days are logs kept?
    r"^(?P<unit>[KMGT]i?B)s? (?:of )?(?=\w)",  # GB of RAM
    r"몇 ?(?P<unit>일|시간|분|주|개월|년|[KMGT]B)",
    r"[ _,/](?P<unit>[KMGT]i?B|days|hours|minutes|seconds)\W*$",  # Memory MB
)


def unit_in_question(question: str) -> str | None:
    text = unicodedata.normalize("NFKC", question[:500])  # Korean keyboards give wide brackets.
    text = text.replace("며칠", "몇 일")
    words = {found["unit"] for form in _FORMS for found in re.finditer(form, text, re.IGNORECASE)}
    # "Connections (min)" asks for a minimum.
    units = {unit_named(word): word for word in words if word.lower() != "min" and unit_named(word)}
    return next(iter(units.values())) if len(units) == 1 else None
