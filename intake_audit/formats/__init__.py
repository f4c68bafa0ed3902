"""Config formats. Each is a module whose `parse` turns text into a document; none does I/O of its own."""

from fnmatch import fnmatchcase
from functools import cache
from importlib import import_module
from typing import Any

from intake_audit.formats.document import ConfigText, Document
from intake_audit.model.errors import Reason, Unmeasured
from intake_audit.model.messages import install_hint

# A format's module, and the file names that mean it. The first format that fits a name wins.
FORMATS = {
    "postgresql": ("postgresql.conf", "postgresql.auto.conf"),
    "mysql": (
        *("my.cnf", ".my.cnf", "my.ini", "mysqld.cnf", "mysql.cnf", "mariadb.cnf"),
        *("*/mysql/*.cnf", "*/my.cnf.d/*.cnf"),
    ),
    "nginx": ("nginx.conf",),
    "apache": ("apache2.conf", "httpd.conf"),
    "sshd": ("sshd_config",),
    "redis": ("redis.conf", "valkey.conf"),
    "systemd": ("*.service", "*.socket", "*.timer", "*.mount", "*.target", "*.slice", "*.path", "*/systemd/*.conf"),
    "php": ("php.ini",),
    "logrotate": ("logrotate.conf", "*/logrotate.d/*"),
    "compose": ("compose.y*ml", "docker-compose.y*ml"),
    "spring": ("application*.yml", "application*.yaml", "application*.properties"),
    "ini": ("*.ini", "*.cfg"),
    "json": ("*.json", "*.jsonc"),
    "yaml": ("*.yaml", "*.yml"),
    "toml": ("*.toml",),
    "xml": ("*.xml",),
    "properties": ("*.properties",),
    "env": (".env", "*.env", ".env.*", "os-release"),
}
_HIDE = str.maketrans("*?[", "\1\2\3")
_SHOW = str.maketrans("\1\2\3", "*?[")


@cache
def format_of(path: str) -> str | None:
    whole = f"/{path.lower()}"
    name = whole.rpartition("/")[2]
    for format_name, patterns in FORMATS.items():
        if any(fnmatchcase(whole if "/" in pattern else name, pattern) for pattern in patterns):
            return format_name
    return None


def _module(format_name: str) -> Any:
    try:
        return import_module(f"{__name__}.{format_name}")
    except ImportError as error:
        raise Unmeasured(Reason.NOT_FOUND, install_hint(error)) from None


def parse(format_name: str, source: ConfigText) -> Document:
    document: Document = _module(format_name).parse(source)
    return document


def companions(format_name: str, pattern: str) -> list[str]:
    """Globs for the files that a format reads unasked beside this one, or usually includes."""
    named = getattr(_module(format_name), "companions", None)
    # A format takes a path, whose wildcards it would escape. So those of a glob are hidden from it.
    return [one.translate(_SHOW) for one in named(pattern.translate(_HIDE))] if named else []
