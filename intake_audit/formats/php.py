"""php.ini, and the folder that PHP scans after it. A section does not scope a key, and the last setting wins."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from intake_audit.formats.document import ConfigText, Key, Lookup, Placed, conflict, is_on, placed, unset
from intake_audit.formats.includes import Includes, literal
from intake_audit.formats.settings import in_own_unit, last_wins, sizes, units_by_name
from intake_audit.model.places import Place

_VALUE = re.compile(r"""(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'|([^;"']++))""")
_POOL_SETTING = re.compile(r"php_(?:admin_)?(?:value|flag)\[([\w.]+)\]\s*=(.*)")
_SIZES = sizes({"k": 2**10, "m": 2**20, "g": 2**30})
_UNITS = units_by_name(
    seconds="max_execution_time max_input_time default_socket_timeout realpath_cache_ttl session.gc_maxlifetime "
    "session.cookie_lifetime opcache.revalidate_freq soap.wsdl_cache_ttl user_ini.cache_ttl mysqlnd.net_read_timeout",
    minutes="session.cache_expire",
    MB="opcache.memory_consumption opcache.interned_strings_buffer",
)
_ADDS_UP = ("extension", "zend_extension")


class _IniLine(NamedTuple):
    section: str
    value: Placed


def _scanned(path: str) -> list[str]:
    """Debian, Alpine and the official image have conf.d, RHEL has php.d, and SUSE has conf.d one folder up."""
    folder = literal(posixpath.dirname(path))
    up = [posixpath.dirname(folder)] if re.search(r"etc/php\d+/\w+$", folder) else []
    return [posixpath.join(at, "conf.d/*.ini") for at in (folder, *up)] + [posixpath.join(folder, "php.d/*.ini")]


def _pools(path: str) -> list[str]:
    folder = literal(posixpath.dirname(path))
    return [posixpath.join(folder, name, "*.conf") for name in ("pool.d", "php-fpm.d", "../php-fpm.d")]


def companions(path: str) -> list[str]:
    return _scanned(path) + _pools(path)


def _value(name: str, raw: str, place: Place) -> Placed:
    text = ""
    position = 0
    while part := _VALUE.match(raw, position):
        text += (part[1] or "").replace('\\"', '"') + (part[2] or "") + (part[3] or "").strip()
        position = part.end()
    return placed(text, place, in_own_unit(_UNITS.get(name), _SIZES))


class Php:
    def __init__(self, source: ConfigText) -> None:
        self._path = source.path
        self._includes = Includes(source)
        self._settings: dict[str, list[_IniLine]] = {}
        self._partial: dict[str, list[Placed]] = {}  # Those that hold for one pool, host or folder only.
        for one in [source, *self._includes.existing(_scanned(source.path))]:
            self._read(one)
        for pool in self._includes.existing(_pools(source.path)):
            for place, text in self._includes.lines(pool):
                if setting := _POOL_SETTING.fullmatch(text):
                    self._partial.setdefault(setting[1], []).append(_value(setting[1], setting[2], place))

    def _read(self, source: ConfigText) -> None:
        section = ""
        for place, text in self._includes.lines(source):
            if header := re.match(r"\[(.*?)\]", text):
                section = header[1].strip().lower()
            elif line := re.fullmatch(r"([^;=\s]+)\s*=(.*)", text):
                name = line[1]
                value = _value(line[1], line[2], place)
                if section.startswith(("path=", "host=")):
                    self._partial.setdefault(name, []).append(value)
                else:
                    self._settings.setdefault(name, []).append(_IniLine(section, value))

    def _name(self, key: Key) -> str:
        """A key may start with its section, as under the format ini: PHP.memory_limit, Date.date.timezone."""
        spelled = {name.lower(): name for name in (*self._partial, *self._settings)}
        whole = str(key).lower()
        first = key.parts[0].lower()
        rest = ".".join(key.parts[1:]).lower()
        sections = [setting.section for setting in self._settings.get(spelled.get(rest, ""), [])]
        has_section = rest and whole not in spelled and (first in ("php", "*", *sections) or "." in rest)
        name = rest if has_section else whole
        return spelled.get(name, name)

    def lookup(self, key: Key) -> Lookup:
        name = self._name(key)
        settings = [setting.value for setting in self._settings.get(name, [])]
        convention = in_own_unit(_UNITS.get(name), _SIZES)
        for other in self._partial.get(name, []):
            usual = settings[-1:] or key.default or ()
            if [text.lower() for text in usual] != [other.lower()]:
                place = settings[-1].place if settings else "the default"
                raise conflict(key, place, other.place, "the second holds for one pool, host or folder only")
        if settings:
            return Lookup(settings) if name in _ADDS_UP else last_wins(settings)
        in_section = {n: own[-1].value for n, own in self._settings.items() if any(s.section == name for s in own)}
        if not in_section:
            return unset(key, self._path, self.keys(), convention)
        return Lookup(
            [placed(n, value.place) for n, value in in_section.items() if is_on(value) or not key.enabled_only]
        )

    def keys(self) -> Iterator[tuple[str, ...]]:
        return ((name,) for name in self._settings)


parse = Php
