"""Writes the table of secrets into masking.sh, as awk code."""

import re
from pathlib import Path

from intake_audit.model import secret_forms as forms

_NEW_LINE = "\n" + " " * 12
_ESCAPES = {"\\": "\\\\", '"': '\\"', "'": "\\047", "\t": "\\t", "\r": "\\r", "\x1c": "\\034", "\x1f": "\\037"}
_WHOLE_PATTERNS = ("NO_SECRET", "HARMLESS_NAME", "KEY_START", "KEY_END", "BLOCK_START")


def _in_awk(pattern: str) -> str:
    """An expression that fits inside the shell's single quotes. `x<NAME>=` becomes `"x" NAME "="`."""
    pieces = re.split(f"<({'|'.join(forms.PARTS)})>", pattern)
    texts = [
        piece if index % 2 else f'"{piece.translate(str.maketrans(_ESCAPES))}"' for index, piece in enumerate(pieces)
    ]
    return " ".join(text for text in texts if text != '""') or '""'


def _lines_of(form: forms.Form) -> list[str]:
    above = f" && above ~ ({_in_awk(form.above)})" if form.above else ""
    arguments = ", ".join([*map(_in_awk, (form.before, form.end, form.unless)), str(int(form.exact_case))])
    example = form.example.replace("'", '"')
    # gawk keeps a pattern compiled where it stands, but compiles those of `hide` anew for each call.
    occurs = f"{'$0' if form.exact_case else 'tolower($0)'} ~ ({_in_awk(form.before)})"
    return [f"# {example}", f"if (line ~ ({_in_awk(form.hint)}){above} && {occurs}) hide({arguments})"]


def masking_functions() -> str:
    patterns = forms.PARTS | {name: getattr(forms, name) for name in _WHOLE_PATTERNS}
    filled = {
        "@HINTS@": forms.any_hint(),
        "@PARTS@": _NEW_LINE.join(f"{name} = {_in_awk(pattern)}" for name, pattern in patterns.items()),
        "@FORMS@": _NEW_LINE.join(line for form in forms.FORMS for line in _lines_of(form)),
    }
    text = Path(__file__).with_name("masking.sh").read_text(encoding="utf-8")
    for mark, code in filled.items():
        text = text.replace(mark, code)
    return text
