"""MySQL's and MariaDB's option files."""

import json
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from intake_audit.formats.document import (
    ConfigText,
    Convention,
    Key,
    Lookup,
    Malformed,
    Placed,
    conflict,
    is_on,
    may_override,
    placed,
    unset,
)
from intake_audit.formats.includes import Includes, beside, literal
from intake_audit.formats.settings import in_own_unit, last_wins, sizes, units_by_name
from intake_audit.model.places import Place

_SERVER_GROUPS = {"mysqld", "server", "mariadb", "mariadbd", "client-server", "galera"}
_VERSIONED_GROUP = re.compile(r"(mysqld|mariadbd?)-\d[\d.]*")
_ADDS_UP = re.compile(r"(binlog|replicate)_(wild_)?(do|ignore|rewrite)_(db|table)|plugin_load_add|ignore_db_dirs?")
_BEFORE_COMMENT = re.compile(r"""(?:[^#'"]|"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?)*+""")
_ESCAPES = {"b": "\b", "t": "\t", "n": "\n", "r": "\r", "s": " ", "\\": "\\", '"': '"', "'": "'"}
_SIZES = sizes({letter: 1024**power for power, letter in enumerate("kmgtpe", 1)})
_UNITS = units_by_name(
    seconds="wait_timeout interactive_timeout connect_timeout net_read_timeout net_write_timeout lock_wait_timeout "
    "innodb_lock_wait_timeout long_query_time binlog_expire_logs_seconds replica_net_timeout max_statement_time "
    "idle_transaction_timeout thread_pool_idle_timeout innodb_flush_log_at_timeout slow_launch_time flush_time",
    ms="max_execution_time innodb_old_blocks_time rpl_semi_sync_source_timeout",
    days="expire_logs_days default_password_lifetime",
)
_OLD_NAMES = {
    "table_cache": "table_open_cache",
    "tx_isolation": "transaction_isolation",
    "time_zone": "default_time_zone",
    "log_slow_query": "slow_query_log",
    "log_slow_query_time": "long_query_time",
}
# Each of a pair sets the other.
_RIVALS = {"expire_logs_days": "binlog_expire_logs_seconds", "binlog_expire_logs_seconds": "expire_logs_days"}
# MariaDB and MySQL 5.6 take the start of an option for the whole. These start others, and are whole themselves.
WHOLE_OPTIONS = re.compile(
    r"(admin_|mysqlx_)?ssl(_ca|_crl)?|aria_group_commit|binlog_transaction_compression|debug|feedback|flush|general_log"
    r"|innodb(_adaptive_(flushing|hash_index)|_buffer_pool_size|_defragment(_fill_factor)?|_doublewrite|_io_capacity"
    r"|_max_(dirty_pages_pct|purge_lag)|_monitor_reset|_read_only|_stats_persistent|_status_output)?|lc_messages"
    r"|log_(bin(_compress)?|error|tc)|mysqlx(_port)?|old|optimizer_trace|performance_schema|plugin_load|port|relay_log"
    r"|server_id|slow_query_log|sync_relay_log|table_open_cache|user|version|wsrep_(provider|sst_donor)"
)
_USUAL_DATA = "/var/lib/mysql"


class _Option(NamedTuple):
    group: str
    value: Placed


def _option_name(text: str) -> str:
    name = text.strip().lower().replace("-", "_").removeprefix("loose_")
    return _OLD_NAMES.get(name, name).replace("slave", "replica").replace("master", "source")


def convention_of(name: str) -> Convention:
    return in_own_unit(_UNITS.get(name), _SIZES)


def _main_files(path: str) -> list[str]:
    """The file that includes a fragment such as etc/mysql/conf.d/a.cnf, and decides what wins over it."""
    fragment = re.fullmatch(r"(.*etc)/(?:(mysql/)[^/]+|my\.cnf)\.d/[^/]+", path)
    return [literal(f"{fragment[1]}/{fragment[2] or ''}my.cnf")] if fragment else []


def companions(path: str) -> list[str]:
    fragments = posixpath.join(literal(posixpath.dirname(path)), "*.d/*.cnf" if "mysql/" in path else "my.cnf.d/*.cnf")
    return [*_main_files(path), fragments, f"{_USUAL_DATA}/mysqld-auto.cnf"]


def _persisted_in(node: object, place: Place) -> Iterator[tuple[str, Placed]]:
    """Each release nests the variables of mysqld-auto.cnf in another way."""
    for name, inner in node.items() if isinstance(node, dict) else ():
        if isinstance(inner, dict) and "Value" in inner:
            yield _option_name(name), placed(str(inner["Value"]), place, convention_of(_option_name(name)))
        else:
            yield from _persisted_in(inner, place)


class MysqlConfig:
    def __init__(self, source: ConfigText) -> None:
        self._path = source.path
        self._includes = Includes(source)
        self._options: dict[str, list[_Option]] = {}
        self._paths_read: list[str] = []
        for main in self._includes.existing(_main_files(source.path)):
            self._read(main)
        if source.path.lstrip("/") not in self._paths_read:
            self._options = {}
            self._read(source)

    @property
    def has_server_group(self) -> bool:
        groups = {option.group for options in self._options.values() for option in options}
        return bool(groups & _SERVER_GROUPS - {"client-server"}) or any("server" in path for path in self._paths_read)

    def only_for_mariadb(self, name: str) -> list[Placed]:
        """The option's settings in groups that MySQL does not read, such as [mariadb]."""
        groups = _SERVER_GROUPS - {"mysqld", "server"}
        return [option.value for option in self._options.get(_option_name(name), []) if option.group in groups]

    @cached_property
    def _persisted(self) -> dict[str, Placed]:
        """What SET PERSIST wrote, which wins over every option file. MariaDB has no such thing."""
        groups = [option.group for options in self._options.values() for option in options]
        if "mariadb" in " ".join([*groups, *self._paths_read]) or not all(
            map(is_on, self._last("persisted_globals_load"))
        ):
            return {}
        if given := self._last("datadir"):
            path = literal(posixpath.join(given[0], "mysqld-auto.cnf"))
            sources = list(self._includes.follow(path, given[0].place, optional=True))
        else:
            sources = list(self._includes.existing(companions(self._path)[-1:])) if "etc/" in self._path else []
        try:
            return {n: v for one in sources for n, v in _persisted_in(json.loads(one.text), Place(one.path))}
        except (ValueError, RecursionError):
            raise Malformed(Place(sources[0].path), "not JSON") from None

    def _last(self, name: str) -> list[Placed]:
        return [option.value for option in self._options.get(name, []) if option.group in _SERVER_GROUPS][-1:]

    def _require_one_spelling(self, name: str, key: Key) -> None:
        for other in [*self._options, *self._persisted]:
            short, long = sorted((name, other), key=len)
            shortened = short != long and long.startswith(short) and not WHOLE_OPTIONS.fullmatch(short)
            if shortened or other == _RIVALS.get(name):
                for value in [self._persisted[other]] if other in self._persisted else self._last(other):
                    raise may_override(key, value.place)

    def _read(self, source: ConfigText) -> None:
        group = None
        self._paths_read.append(source.path.lstrip("/"))
        for place, text in self._includes.lines(source):
            if directive := re.fullmatch(r"!\s*include(dir)?\s+(.+)", text):
                target = literal(beside(source, directive[2]))
                pattern = posixpath.join(target, "*.cnf") if directive[1] else target
                for included in self._includes.follow(pattern, place, optional=True):
                    self._read(included)
            elif header := re.match(r"\[([^]]*)\]", text):
                group = header[1].strip().lower()
            elif text[0] not in ";!":
                if group is None or text[0] == "[":
                    raise Malformed(place, "an option needs a [group] above it")
                self._add(group, text, place)

    def _add(self, group: str, text: str, place: Place) -> None:
        before_comment = _BEFORE_COMMENT.match(text)
        spelled, equals, value = (before_comment[0] if before_comment else text).partition("=")
        name = _option_name(spelled)
        value = value.strip() if equals else "ON"
        if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
            value = value[1:-1]
        value = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), value)
        setting = placed(value, place, convention_of(name))
        if name == "log_bin":  # Its value is only the name of the log's files.
            setting.meaning = "ON"
        self._options.setdefault(name, []).append(_Option(group, setting))
        # skip-name-resolve is an option of its own, and skip-log-bin turns another off, so both are kept.
        if prefixed := re.fullmatch("(skip|disable|enable)_(.+)", name):
            switch = "ON" if is_on(value) == (prefixed[1] == "enable") else "OFF"
            self._options.setdefault(prefixed[2], []).append(_Option(group, placed(switch, place)))

    def _setting(self, group: str, name: str, key: Key) -> Lookup | None:
        groups = _SERVER_GROUPS if group == "mysqld" else {group}
        options = self._options.get(name, [])
        settings = [option.value for option in options if group == "*" or option.group in groups]
        if group == "mysqld" and name in self._persisted:
            return last_wins([*settings, self._persisted[name]])
        if group == "mysqld":
            self._require_one_spelling(name, key)
        found = Lookup(settings) if group == "*" or _ADDS_UP.fullmatch(name) else last_wins(settings)
        for option in options:
            if group == "mysqld" and _VERSIONED_GROUP.fullmatch(option.group) and option.value not in found.values:
                usual = settings[-1].place if settings else "the default"
                raise conflict(key, usual, option.value.place, f"[{option.group}] holds for one version only")
        return found if settings else None

    def lookup(self, key: Key) -> Lookup:
        # A group's name may hold a dot, as in mariadb-10.11.
        splits = range(1, 2 if key.exact else len(key.parts))
        for group, name in ((".".join(key.parts[:n]).lower(), ".".join(key.parts[n:])) for n in splits):
            if found := self._setting(group, _option_name(name), key):
                return found
        group = str(key).lower()
        groups = _SERVER_GROUPS if group == "mysqld" else {group}
        names = [name for name, options in self._options.items() if any(option.group in groups for option in options)]
        if not names:
            return unset(key, self._path, self.keys(), convention_of(_option_name(key.parts[-1])))
        settings = {name: [o.value for o in self._options[name] if o.group in groups][-1] for name in names}
        return Lookup(
            [placed(name, v.place) for name, v in settings.items() if is_on(v.meaning or v) or not key.enabled_only]
        )

    def keys(self) -> Iterator[tuple[str, ...]]:
        for name, options in self._options.items():
            yield from {("mysqld" if option.group in _SERVER_GROUPS else option.group, name) for option in options}


parse = MysqlConfig
