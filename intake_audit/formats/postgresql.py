"""postgresql.conf: includes, then postgresql.auto.conf, and the last setting wins."""

import posixpath
import re
from collections.abc import Iterator

from intake_audit.formats.document import ConfigText, Convention, Key, Lookup, Malformed, Placed, placed, unset
from intake_audit.formats.includes import Includes, beside, literal
from intake_audit.formats.settings import in_own_unit, last_wins
from intake_audit.model.errors import Unclear
from intake_audit.model.places import Place
from intake_audit.values.units import UNITS, Unit

_LINE = re.compile(r"([^\W\d][\w.]*+)\s*+=?\s*+(?:'((?:[^'\\]|\\.|'')*+)'|([^\s#'=]+))\s*(?:#.*)?")
_ESCAPES = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_BLOCKS = Unit(UNITS["KB"].dimension, 8192)
# As in pg_settings.unit.
_PARAMETERS = {
    _BLOCKS: "backend_flush_after bgwriter_flush_after checkpoint_flush_after commit_timestamp_buffers "
    "effective_cache_size io_combine_limit min_parallel_index_scan_size min_parallel_table_scan_size "
    "multixact_member_buffers multixact_offset_buffers notify_buffers serializable_buffers shared_buffers "
    "subtransaction_buffers temp_buffers transaction_buffers wal_buffers wal_writer_flush_after",
    UNITS["bytes"]: "log_parameter_max_length log_parameter_max_length_on_error track_activity_query_size "
    "wal_decode_buffer_size",
    UNITS["KB"]: "autovacuum_work_mem gin_pending_list_limit huge_page_size log_rotation_size log_temp_files "
    "logical_decoding_work_mem maintenance_work_mem max_stack_depth temp_file_limit vacuum_buffer_usage_limit "
    "wal_skip_threshold work_mem",
    UNITS["MB"]: "max_slot_wal_keep_size max_wal_size min_dynamic_shared_memory min_wal_size wal_keep_size",
    UNITS["ms"]: "autovacuum_vacuum_cost_delay bgwriter_delay client_connection_check_interval deadlock_timeout "
    "idle_in_transaction_session_timeout idle_session_timeout lock_timeout log_autovacuum_min_duration "
    "log_min_duration_sample log_min_duration_statement log_startup_progress_interval max_standby_archive_delay "
    "max_standby_streaming_delay recovery_min_apply_delay statement_timeout tcp_user_timeout transaction_timeout "
    "vacuum_cost_delay wal_receiver_timeout wal_retrieve_retry_interval wal_sender_timeout wal_writer_delay",
    UNITS["seconds"]: "archive_timeout authentication_timeout autovacuum_naptime checkpoint_timeout checkpoint_warning "
    "post_auth_delay pre_auth_delay tcp_keepalives_idle tcp_keepalives_interval wal_receiver_status_interval",
    UNITS["minutes"]: "log_rotation_age old_snapshot_threshold wal_summary_keep_time",
}
PARAMETER_UNITS = {name: unit for unit, names in _PARAMETERS.items() for name in names.split()}


_OLD_NAMES = {"sort_mem": "work_mem", "vacuum_mem": "maintenance_work_mem"}
_SWITCH = dict.fromkeys(("true", "yes", "1"), "on") | dict.fromkeys(("false", "no", "0"), "off")
# Spellings that the server takes, each with the one that it then shows.
_SYNONYMS = {
    "wal_level": {"archive": "replica", "hot_standby": "replica"},
    "password_encryption": dict.fromkeys(("on", "true", "yes", "1"), "md5"),
    **{name: {"debug": "debug2"} for name in ("log_min_messages", "client_min_messages", "log_min_error_statement")},
    **dict.fromkeys(("synchronous_commit", "archive_mode", "huge_pages", "constraint_exclusion"), _SWITCH),
}
_SHORT_SWITCHES = {"t": "on", "tr": "on", "y": "on", "ye": "on", "f": "off", "n": "off", "of": "off"}


def convention_of(name: str) -> Convention:
    def unknown_unit(text: str, dimension: str | None) -> None:
        if dimension and re.fullmatch(r"-?[0-9.]+", text):
            raise Unclear(f'{name} has no {dimension} unit that we know of; give the probe a "unit"')

    return in_own_unit(PARAMETER_UNITS.get(name), unknown_unit)


def _unescape(match: re.Match[str]) -> str:
    escape = match[0][1:]
    return chr(int(escape, 8)) if escape[0] in "01234567" else _ESCAPES.get(escape, escape)


def companions(path: str) -> list[str]:
    """Debian keeps the data of etc/postgresql/15/main in var/lib/postgresql/15/main."""
    folder = literal(posixpath.dirname(path))
    data = re.sub("etc/(?=postgresql/)", "var/lib/", folder)
    return [posixpath.join(folder, "conf.d/*.conf"), posixpath.join(data, "postgresql.auto.conf")]


class PostgresqlConfig:
    def __init__(self, source: ConfigText) -> None:
        self._path = source.path
        self._includes = Includes(source)
        self._settings: dict[str, list[Placed]] = {}
        self._read(source)
        folder = posixpath.dirname(source.path)
        if "data_directory" in self._settings:
            folder = beside(source, self._settings["data_directory"][-1])
        place = self._settings.get("data_directory", [placed("", Place(source.path))])[-1].place
        if posixpath.basename(source.path) != "postgresql.auto.conf":
            self._follow(literal(posixpath.join(folder, "postgresql.auto.conf")), place, optional=True)

    def _follow(self, pattern: str, place: Place, *, optional: bool) -> None:
        for included in self._includes.follow(pattern, place, optional=optional):
            self._read(included)

    def _read(self, source: ConfigText) -> None:
        for place, text in self._includes.lines(source):
            line = _LINE.fullmatch(text)
            if not line:
                raise Malformed(place, "PostgreSQL would not accept this line")
            name = line[1].lower()
            value = line[3] or re.sub(r"''|\\[0-7]{1,3}|\\.", _unescape, line[2])
            if name == "include_dir":
                self._follow(posixpath.join(literal(beside(source, value)), "*.conf"), place, optional=True)
            elif name in ("include", "include_if_exists"):
                self._follow(literal(beside(source, value)), place, optional=name != "include")
            else:
                name = _OLD_NAMES.get(name, name)
                setting = placed(value, place, convention_of(name))
                setting.meaning = _SYNONYMS.get(name, _SHORT_SWITCHES).get(value.lower())
                self._settings.setdefault(name, []).append(setting)

    def lookup(self, key: Key) -> Lookup:
        name = str(key).lower()
        if name in self._settings:
            return last_wins(self._settings[name])
        return unset(key, self._path, self.keys(), convention_of(name))

    def keys(self) -> Iterator[tuple[str, ...]]:
        return ((name,) for name in self._settings)


parse = PostgresqlConfig
