"""The machine's TCP sockets."""

import ipaddress
import re
from functools import lru_cache
from typing import NamedTuple

from intake_audit.model.places import Place
from intake_audit.ready.needs import shared
from intake_audit.ready.view import View

IpAddress = ipaddress.IPv4Address | ipaddress.IPv6Address
_TABLES = ("proc/net/tcp", "proc/net/tcp6")
_LISTENING = "0A"
_ESTABLISHED = "01"
_ROW = re.compile(
    rf"(?m)^\s*\d+: (\w+):(\w+) (\w+):(\w+) ({_LISTENING}|{_ESTABLISHED}) (?:\S+ \S+ \S+ +\d+ +\d+ (\d+))?"
)


class Endpoint(NamedTuple):
    address: IpAddress
    port: int


class Socket(NamedTuple):
    local: Endpoint
    remote: Endpoint | None  # None while it listens.
    inode: str  # A process that holds it has a link to socket:[INODE].
    place: Place


@lru_cache(maxsize=4096)
def address_in(digits: str) -> IpAddress:
    """As /proc/net writes it on a little-endian machine: 0100007F is 127.0.0.1."""
    raw = bytes.fromhex(digits)
    address = ipaddress.ip_address(b"".join(raw[start : start + 4][::-1] for start in range(0, len(raw), 4)))
    return getattr(address, "ipv4_mapped", None) or address


@shared(_TABLES)
def sockets(view: View) -> list[Socket]:
    """Those that listen or are connected, from rows such as this one:

    0: 00000000:0016 00000000:0000 0A 00000000:00000000 00:00000000 00000000     0        0 18342 1
    """
    has_no_ipv6 = view.whole_machine and not view.exists(_TABLES[1])  # A copy may only have left that table out.
    found = []
    for table in _TABLES[:1] if has_no_ipv6 else _TABLES:
        place = Place(table)
        for address, port, other, other_port, state, inode in _ROW.findall(view.text(table)):
            remote = None if state == _LISTENING else Endpoint(address_in(other), int(other_port, 16))
            found.append(Socket(Endpoint(address_in(address), int(port, 16)), remote, inode, place))
    return found
