"""redis.conf: includes, and the last setting wins."""

import posixpath
import re
from collections.abc import Iterator

from intake_audit.formats.document import ConfigText, Convention, Key, Lookup, Malformed, Placed, of_arguments, unset
from intake_audit.formats.includes import Includes, literal
from intake_audit.formats.settings import in_own_unit, last_wins, sizes, units_by_name
from intake_audit.model.errors import Reason, Unmeasured
from intake_audit.model.places import Place

_ARGUMENT = re.compile(r"""([^\s"']*+)(?:"((?:[^"\\]|\\.)*+)"|'((?:\\'|[^'])*+)')?(?:\s+|$)""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "a": "\a"}
_ADDS_UP = {"save", "loadmodule", "rename-command", "user", "client-output-buffer-limit"}
_SIZES = sizes({"b": 1, "k": 10**3, "kb": 2**10, "m": 10**6, "mb": 2**20, "g": 10**9, "gb": 2**30})


_UNITS = units_by_name(
    seconds="timeout tcp-keepalive repl-timeout repl-ping-replica-period repl-backlog-ttl repl-diskless-sync-delay "
    "min-replicas-max-lag shutdown-timeout tls-session-cache-timeout",
    ms="lua-time-limit busy-reply-threshold cluster-node-timeout latency-monitor-threshold",
    microseconds="slowlog-log-slower-than",
    minutes="lfu-decay-time",
)


def _convention(name: str) -> Convention:
    return in_own_unit(_UNITS.get(name), _SIZES)


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[1][1:], 16)) if len(match[1]) == 3 else _ESCAPES.get(match[1], match[1])


def _arguments(text: str, place: Place) -> list[str]:
    arguments = []
    position = 0
    while position < len(text):
        match = _ARGUMENT.match(text, position)
        if not match:
            raise Malformed(place, "a quote is not closed, or has text after it")
        double = re.sub(r"\\(x[0-9a-fA-F]{2}|.)", _unescape, match[2] or "")
        single = (match[3] or "").replace("\\'", "'")
        arguments.append(match[1] + double + single)
        position = match.end()
    return arguments


def _current_name(name: str) -> str:
    return name.lower().replace("slave", "replica").replace("ziplist", "listpack")


class RedisConfig:
    def __init__(self, source: ConfigText) -> None:
        self._main = source
        self._includes = Includes(source)
        self._settings: dict[str, list[Placed]] = {}
        self._read(source)

    def _read(self, source: ConfigText) -> None:
        for place, text in self._includes.lines(source):
            keyword, *arguments = _arguments(text, place)
            name = _current_name(keyword)
            value = " ".join(arguments)
            if name == "include":
                optional = bool(re.search(r"[*?[]", value))
                for included in self._includes.follow(self._from_dir(value, place), place, optional=optional):
                    self._read(included)
            else:
                setting = of_arguments([value] if name in _ADDS_UP else arguments, place, _convention(name))
                self._settings.setdefault(name, []).append(setting)

    def _from_dir(self, path: str, place: Place) -> str:
        """Redis changes its working directory as soon as it reads `dir`."""
        whole = posixpath.join("", *map(literal, self._settings.get("dir", [])), path)
        if not whole.startswith("/"):
            detail = f"{place} includes {path} from wherever Redis was started. Measure the running server."
            raise Unmeasured(Reason.AMBIGUOUS, detail)
        return whole

    def lookup(self, key: Key) -> Lookup:
        name = _current_name(str(key))
        settings = self._settings.get(name)
        if not settings:
            return unset(key, self._main.path, self.keys(), _convention(name))
        if name not in _ADDS_UP:
            return last_wins(settings)
        # An empty value, as in `save ""`, takes back those before it.
        start = max((index + 1 for index, value in enumerate(settings) if not value), default=0)
        start = min(start, len(settings) - 1)
        return Lookup(settings[start:], settings[:start])

    def keys(self) -> Iterator[tuple[str, ...]]:
        return ((name,) for name in self._settings)


parse = RedisConfig
