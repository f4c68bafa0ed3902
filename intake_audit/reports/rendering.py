"""Fills the templates. Whatever a template prints is escaped for its kind of file."""

import re
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup

from intake_audit.files.bundled import SUITE

if TYPE_CHECKING:
    from jinja2 import Environment

_TEMPLATES = SUITE / "templates"
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# An underscore inside a word is never emphasis, so field names stay readable in the source.
_MARKDOWN = re.compile(r"[\\`*\[\]|~#$&>]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|:(?=//)|(?<=www)\.")
_NUMBERED = re.compile(r"^(\d+)([.)])(?=\s|$)")
_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9]*+(?:[_ ][A-Za-z0-9]++)*+|[0-9]*+")


def markdown_text(value: object) -> str:
    text = str(value)
    if isinstance(value, Markup) or _PLAIN.fullmatch(text):
        return text
    escaped = _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split())).replace("<", "&lt;")
    return _NUMBERED.sub(r"\1\\\2", escaped)


@cache
def _environment(*, html: bool) -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=html,
        finalize=None if html else markdown_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        optimized=False,  # Each template is compiled once and used once.
    )
    environment.globals["asset"] = lambda name: Markup((_TEMPLATES / name).read_text(encoding="utf-8"))
    return environment


def render(template: str, **values: object) -> bytes:
    text = _environment(html=".html" in template).get_template(template).render(**values)
    return _CONTROLS.sub("\ufffd", text).encode()
