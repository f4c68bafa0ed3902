"""sshd_config: the first setting wins, some add up, and a Match block overrides them for some connections."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from intake_audit.formats.document import (
    ConfigText,
    Key,
    Lookup,
    Malformed,
    Placed,
    conflict,
    may_override,
    placed,
    unset,
)
from intake_audit.formats.includes import Includes, literal
from intake_audit.formats.settings import durations
from intake_audit.model.errors import Reason, Unmeasured
from intake_audit.model.places import Place
from intake_audit.values.units import DURATION, PERIODS

LISTENING_PORTS = "listeningports"  # Ours, not OpenSSH's: what Port and ListenAddress come to together.
_LISTS = {"allowusers", "denyusers", "allowgroups", "denygroups", "acceptenv"}
_ADDS_UP = _LISTS | {"port", "listenaddress", "hostkey", "hostcertificate", "subsystem"}
_OLD_NAMES = {
    "challengeresponseauthentication": "kbdinteractiveauthentication",
    "skeyauthentication": "kbdinteractiveauthentication",
    "dsaauthentication": "pubkeyauthentication",
    "keepalive": "tcpkeepalive",
    "pubkeyacceptedkeytypes": "pubkeyacceptedalgorithms",
}
_TIMES = durations(
    {
        letter: PERIODS[name]
        for name in ("second", "minute", "hour", "day", "week")
        for letter in (name[0], name[0].upper())
    }
)
_ALGORITHMS = re.compile(r"ciphers|macs|\w+algorithms")
_GLOBAL = ""
_MATCH_ALL = "all"


class _Setting(NamedTuple):
    scope: str  # _GLOBAL, _MATCH_ALL, or the place of the Match line.
    value: Placed


def _arguments(text: str, place: Place) -> list[str]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = ""
    arguments = []
    try:
        # A comment starts only where an argument would, so its own quotes are never looked at.
        while not text[lexer.instream.tell() :].lstrip().startswith("#") and (word := lexer.get_token()) is not None:  # type: ignore[attr-defined]
            arguments.append(word)
    except ValueError:
        raise Malformed(place, "a quote is not closed") from None
    if not arguments:
        raise Malformed(place, "a keyword has no argument")
    return arguments


def companions(path: str) -> list[str]:
    etc = re.fullmatch("(.*etc)/ssh/sshd_config", path)
    names = ("ssh/sshd_config.d/*.conf", "default/ssh", "sysconfig/ssh*", "crypto-policies/config")
    return [f"{literal(etc[1])}/{name}" for name in names] if etc else []


class Sshd:
    def __init__(self, source: ConfigText) -> None:
        self._path = source.path
        self._includes = Includes(source)
        self._settings: dict[str, list[_Setting]] = {}
        self.as_spelled: dict[str, Placed] = {}  # The first global setting of each keyword, old names kept apart.
        self._includes_policy = False  # RHEL 9 includes it, and RHEL 8 puts it on the command line.
        self._read(source, _GLOBAL)

    def _read(self, source: ConfigText, outer: str) -> None:
        scope = outer  # A Match ends with the file that it is in.
        for place, text in self._includes.lines(source):
            keyword, *rest = re.split(r"\s*+=\s*|\s+", text[:65_536], maxsplit=1)
            name = _OLD_NAMES.get(keyword.lower(), keyword.lower())
            arguments = _arguments("".join(rest), place)
            if name == "match":
                for_all = [argument.lower() for argument in arguments] == ["all"]
                scope = (outer or _MATCH_ALL) if for_all else str(place)
            elif name == "include":
                for pattern in arguments:
                    self._includes_policy |= "crypto-policies" in pattern
                    for included in self._includes.follow(posixpath.join("/etc/ssh", pattern), place, optional=True):
                        self._read(included, scope)
            else:
                if scope == _GLOBAL:
                    self.as_spelled.setdefault(keyword.lower(), placed(" ".join(arguments), place))
                values = arguments if name in _LISTS else [" ".join(arguments)]
                self._settings.setdefault(name, []).extend(_Setting(scope, placed(v, place, _TIMES)) for v in values)

    def lookup(self, key: Key) -> Lookup:
        name = _OLD_NAMES.get(str(key).lower(), str(key).lower())
        if name == LISTENING_PORTS:
            return self._listening_ports(key)
        by_scope: dict[str, list[Placed]] = {}
        for scope, value in self._settings.get(name, []):
            by_scope.setdefault(scope, []).append(value)
        usual = by_scope.pop(_GLOBAL, [])
        for_all = by_scope.pop(_MATCH_ALL, [])
        count = None if name in _ADDS_UP else 1
        if name in _ADDS_UP and name not in _LISTS:  # These have no meaning for one connection.
            usual = usual + for_all
            for_all = []
        winners = (for_all or usual)[:count]
        self._require_no_outside_word(name, winners, key)
        for match, values in by_scope.items():
            if _comparable(values[:count]) != _comparable(winners or key.default or ()):
                place = winners[0].place if winners else "the default"
                raise conflict(key, place, values[0].place, f"the Match at {match} holds for some connections only")
        if not winners:
            return unset(key, self._path, ((other,) for other in self._settings if other != name), _TIMES)
        return Lookup(winners, (for_all + usual)[len(winners) :])

    def _require_no_outside_word(self, name: str, winners: list[Placed], key: Key) -> None:
        """The service's command line wins over the file, and a list of algorithms may start from the build's own."""
        for source in self._includes.existing(companions(self._path)[1:3]):
            for place, text in self._includes.lines(source):
                flags = r"\s-f|-o\s*[\"']?" + re.escape(name) + (r"|\s-p\s*\d" if name == "port" else "")
                if re.match("(SSHD_OPTS|OPTIONS)=", text) and re.search(
                    flags, re.sub("=[\"']?", "= ", text, count=1), re.IGNORECASE
                ):
                    raise may_override(key, place)
        if not _ALGORITHMS.fullmatch(name):
            return
        if winners and winners[0].startswith(("+", "-", "^")):
            detail = f"{winners[0].place} changes a list that is built into sshd. Measure `sshd -T`."
            raise Unmeasured(Reason.AMBIGUOUS, detail)
        before_policy = self._includes_policy and winners and "crypto-policies" not in winners[0].place.name
        for policy in companions(self._path)[3:]:
            if not before_policy and self._includes.is_folder(posixpath.dirname(policy)):
                raise may_override(key, Place(posixpath.dirname(policy)))

    def _listening_ports(self, key: Key) -> Lookup:
        addresses = [setting.value for setting in self._settings.get("listenaddress", [])]
        own = [re.fullmatch(r"(?:\[.*\]|[^:]*):(\d+)", address.partition(" ")[0]) for address in addresses]
        ports = [placed(port[1], address.place) for port, address in zip(own, addresses, strict=True) if port]
        if addresses and all(own):
            return Lookup(ports, [setting.value for setting in self._settings.get("port", [])])
        return Lookup([*ports, *self.lookup(Key(("Port",), default=key.default)).values])

    def keys(self) -> Iterator[tuple[str, ...]]:
        return ((name,) for name in self._settings)


def _comparable(values: Iterable[str]) -> set[object]:
    words = {"yes": "yes", "no": "no", "without-password": "prohibit-password"}
    return {words.get(value.lower()) or _TIMES(value, DURATION) or str(value) for value in values}


parse = Sshd
