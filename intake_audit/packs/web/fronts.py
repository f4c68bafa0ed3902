"""What nginx, Apache and HAProxy have in common: names, certificates, the servers behind them, and logs."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from intake_audit.formats.apache import everywhere, in_effect
from intake_audit.formats.document import Placed, placed
from intake_audit.formats.nginx import Directive, set_in
from intake_audit.linux.processes import processes
from intake_audit.linux.products import products_of
from intake_audit.model.errors import Lacking, Reason, Unmeasured
from intake_audit.model.items import endpoint, host_and_port
from intake_audit.model.places import Place
from intake_audit.packs import apache, nginx
from intake_audit.ready.needs import shared
from intake_audit.ready.view import View, absent

_HAPROXY = ("etc/haproxy/haproxy.cfg", "etc/haproxy/conf.d/*.cfg")
_PORTS = {"http": "80", "ws": "80", "https": "443", "wss": "443", "ajp": "8009", "fcgi": "8000"}
_BEHIND_A_PROXY = re.compile(
    r"set_real_ip_from|remoteipheader|http_x_forwarded_proto|http:x-forwarded-proto|accept-proxy"
)


@dataclass
class Front:
    place: Place
    names: list[Placed] = field(default_factory=list)
    speaks_tls: Place | None = None
    certificates: list[Placed] = field(default_factory=list)
    pools: list[list[Placed]] = field(default_factory=list)  # Each has the servers that share one kind of request.
    logs: list[Placed] = field(default_factory=list)
    is_behind_a_proxy: bool = False
    is_complete: bool = True  # False where a variable stands for a server behind it.

    @property
    def backends(self) -> list[Placed]:
        return [backend for pool in self.pools for backend in pool]

    def add_pool(self, addresses: list[Placed]) -> None:
        """From addresses such as http://app01:8080/shop, app01:8080 or unix:/run/php.sock."""
        pool = []
        for address in addresses:
            scheme, _, rest = address.rpartition("://")
            host, port = host_and_port(rest.partition("/")[0].rpartition("@")[2])
            if re.search(r"[$%]", host):
                self.is_complete = False
            elif host and "unix" not in (scheme[:4], host[:4]):
                pool.append(placed(endpoint(host, port or _PORTS.get(scheme or "http")), address.place))
        self.pools += [pool] if pool else []


def _first_word(value: Placed) -> Placed:
    return placed(next(iter(value.arguments or [value])), value.place)


def _within(block: list[Directive]) -> Iterator[Directive]:
    for directive in block:
        yield directive
        yield from _within(directive.block or [])


def _nginx(view: View) -> Front:
    path = nginx.config_path(view)
    every = list(_within(view.document(path, "nginx").top))
    front = Front(Place(path))
    for server in nginx.server_blocks(view):
        front.names += nginx.names_of(server) if server.is_http else []
        secure = [one for one in set_in(server.own, "listen") if "ssl" in one.split()] + [
            one for one in set_in(server.own, "ssl") if one == "on"
        ]
        if secure:
            front.speaks_tls = secure[0].place
            own = set_in(server.own, "ssl_certificate") or set_in(server.around, "ssl_certificate")
            front.certificates += [placed(posixpath.join(posixpath.dirname(path), one), one.place) for one in own]
    upstreams = {str(one.value): set_in(one.block or [], "server") for one in every if one.name == "upstream"}
    for one in every:
        if re.fullmatch(r"(?:proxy|fastcgi|uwsgi|scgi|grpc)_pass", one.name):
            members = upstreams.get(one.value.rpartition("://")[2].partition("/")[0].partition("$")[0], [one.value])
            front.add_pool([_first_word(member) for member in members if "down" not in member.split()])
        elif one.name == "access_log" and one.value != "off":
            front.logs.append(_first_word(one.value))
        front.is_behind_a_proxy |= bool(_BEHIND_A_PROXY.search(f"{one.name} {one.value}"))
    return front


def _apache(view: View) -> Front:
    httpd = apache.httpd_of(view)
    hosts = apache.virtual_hosts(httpd)
    front = Front(Place(httpd.path))
    for host in (*hosts, httpd.top):
        # Beside named virtual hosts, the main server's name only keeps a warning away.
        front.names += [] if host is httpd.top and front.names else apache.names_of(host)
        for switch in (one.value for one in in_effect(host, "sslengine") if one.value.lower() == "on"):
            front.speaks_tls = switch.place
            own = in_effect(host, "sslcertificatefile") or in_effect(httpd.top, "sslcertificatefile")
            front.certificates += [placed(posixpath.join(httpd.root, one.value), one.value.place) for one in own]
    for line in everywhere(httpd.top):
        words = [placed(word, line.value.place) for word in line.words]
        if line.name == "proxy":
            front.add_pool([_first_word(one.value) for one in in_effect(line.block or [], "balancermember")])
        elif line.name in ("proxypass", "proxypassmatch") or (
            line.name == "rewriterule" and re.search(r"[\[,](?:P|proxy)[,\]]", line.value)
        ):
            front.add_pool(
                [word for word in words if "://" in word and not word.startswith(("balancer:", "unix:"))][:1]
            )
        elif line.name == "sethandler" and line.value.startswith("proxy:fcgi://"):
            front.add_pool([placed(line.value.removeprefix("proxy:"), line.value.place)])
        elif line.name in ("jkmount", "jkmountfile"):
            front.is_complete = False
        elif line.name in ("customlog", "transferlog") and words:
            front.logs.append(placed(posixpath.join(httpd.root, words[0]), line.value.place))
        front.is_behind_a_proxy |= bool(_BEHIND_A_PROXY.search(f"{line.name} {line.value}".lower()))
    return front


def _haproxy(view: View) -> Front:
    """From lines such as `bind :443 ssl crt /etc/ssl/shop.pem`, and `server one app01:8080 check` below `backend`."""
    view.text(_HAPROXY[0])
    front = Front(Place(_HAPROXY[0]))
    pools: list[list[Placed]] = [[]]
    base = "/etc/haproxy"
    for line in view.lines(*_HAPROXY):
        keyword, *words = (placed(word.strip("\"'"), line.place) for word in line.partition(" #")[0].split())
        if keyword in ("backend", "listen", "frontend", "peers", "ring"):
            pools.append([])
        elif keyword == "crt-base":
            base = words[0]
        elif keyword == "server" and words[1:] and "disabled" not in words:
            pools[-1].append(placed(re.sub(r"^ipv[46]@", "", words[1]), line.place))
        elif keyword == "server-template":
            front.is_complete = False
        elif keyword == "bind" and "ssl" in words:
            front.speaks_tls = line.place
            files = [after for word, after in pairwise(words) if word == "crt"]
            front.certificates += [placed(posixpath.join(base, file), line.place) for file in files]
        elif named := re.search(r"\bhdr\([Hh]ost\)(?: +-i)? +([\w. -]+)", line):
            front.names += [placed(name, line.place) for name in named[1].split() if "." in name]
        front.is_behind_a_proxy |= bool(_BEHIND_A_PROXY.search(line))
    for pool in pools:
        front.add_pool(pool)
    return front


@shared(nginx.configs, apache.configs, _HAPROXY, processes)
def fronts(view: View) -> list[Front]:
    """Those that run. Where none does, or the processes do not show, each whose config is there."""
    readers = {"nginx": _nginx, "apache": _apache, "haproxy": _haproxy}
    running: set[str] = set()
    with suppress(Unmeasured):
        own = [one for one in processes(view.aside()) if not one.is_contained]
        running = {product.key for one in own for product in products_of(one)} & readers.keys()
    found = []
    for key in sorted(running or readers):
        try:
            found.append(readers[key](view.aside()))
        except Lacking:
            if running:
                raise absent(f"{key} runs, and its config is not where the distributions keep it.") from None
        except Unmeasured as error:
            if running or error.reason != Reason.NOT_COLLECTED or not view.is_partial:
                raise
    if not found:
        raise Lacking("There is no config of nginx, Apache or HAProxy on this site.")
    return found
