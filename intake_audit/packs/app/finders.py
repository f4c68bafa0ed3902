"""What discovery looks at. Each finder gives items of one kind, from one place that may be denied by itself."""

import re
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address

from intake_audit.formats.document import Placed, placed
from intake_audit.linux import jobs
from intake_audit.linux.mounts import MOUNTS, NETWORK_KINDS, mounts_in
from intake_audit.linux.packages import packaged_jobs
from intake_audit.linux.products import products_of
from intake_audit.linux.sockets import Socket, connections, names_by_address, socket_owners, sockets
from intake_audit.linux.tomcats import TOMCATS, resources_of, tomcats
from intake_audit.model.hosts import short_name
from intake_audit.model.items import Item, ItemKind, endpoint, host_and_port
from intake_audit.model.places import Place
from intake_audit.model.readings import Basis
from intake_audit.model.requests import Keep, Part, ReadFiles
from intake_audit.packs.web import served_names
from intake_audit.packs.web.fronts import fronts
from intake_audit.ready.needs import Shared, names, shared
from intake_audit.ready.view import View, absent, unknown

Finder = Shared[list[Item]]
_ONLY_STARTS_OTHERS = re.compile(r"run-parts\b.*/etc/(?:cron\.|periodic/)|/run-crons|anacron")
_CRON_FOLDERS = ("etc/cron.d", "var/spool/cron")
_FSTAB = "etc/fstab"
_JDBC = re.compile(r"jdbc:(\w+):(?:[\w:]*@?//|thin:[^@]*@)([^/;?]+)")
_JDBC_PORTS = {"postgresql": 5432, "mysql": 3306, "mariadb": 3306, "sqlserver": 1433, "oracle": 1521, "db2": 50000}
_RELAYS = {
    ReadFiles(path, part=Part(Keep.LINES, (word,))): re.compile(pattern)
    for path, word, pattern in (
        ("etc/postfix/main.cf", "relayhost", r"relayhost\s*=\s*(\S*)"),
        ("etc/exim4/update-exim4.conf.conf", "dc_smarthost", r"dc_smarthost='?([^';]*)"),
        ("etc/mail/sendmail.cf", "ds", r"DS(\S*)$"),
        ("etc/ssmtp/ssmtp.conf", "mailhub", r"mailhub\s*=\s*(\S*)"),
    )
}


def _program_of(view: View, socket: Socket) -> str:
    owner = socket_owners(view.aside()).get(socket.inode)
    if owner is None:
        return ""
    known = sorted(products_of(owner), key=lambda product: product.role == "runtime")
    return known[0].name if known else owner.program


@shared(sockets, socket_owners)
def ports(view: View) -> list[Item]:
    """The kernel's own, such as those of NFS, change with each boot, and so do those of its helpers."""
    by_port = {one.local.port: one for one in sockets(view) if not one.remote and not one.local.address.is_loopback}
    found = [(port, _program_of(view, one), one) for port, one in sorted(by_port.items())]
    return [
        Item(ItemKind.PORT, str(port), program, Basis.RUNNING, str(one.place))
        for port, program, one in found
        if port < 32768 or not (one.inode == "0" or program.startswith(("rpc.", "NFS")))
    ]


def _job_finder(place: Shared[list[jobs.Job]]) -> Finder:
    def read(view: View) -> list[Item]:
        packaged = packaged_jobs(view)
        return [
            Item(ItemKind.JOB, job.name or _without_output(job.command), job.schedule, Basis.CONFIGURED, str(job.place))
            for job in place(view)
            if not job.is_packaged and job.place.name not in packaged and not _ONLY_STARTS_OTHERS.search(job.command)
        ]

    return Shared((place, packaged_jobs), read)


def _without_output(command: str) -> str:
    return re.sub(r"(?:\s*[12&]?>>?\s*\S+)+\s*$", "", command) or command


@shared(names(*_CRON_FOLDERS))
def _shows_jobs(view: View) -> list[Item]:
    if not view.whole_machine and not all(map(view.is_folder, _CRON_FOLDERS)):
        raise absent(f"This copy lacks {' or '.join(_CRON_FOLDERS)}, and so may lack jobs. Copy both into it.")
    return []


JOBS = (*map(_job_finder, jobs.JOB_PLACES), _shows_jobs)


@shared(fronts)
def web_names(view: View) -> list[Item]:
    served = [name for name in served_names(view) if name != "localhost"]
    return [Item(ItemKind.WEB_NAME, name.lower(), "", Basis.CONFIGURED, str(name.place)) for name in served]


@shared(MOUNTS, _FSTAB)
def shares(view: View) -> list[Item]:
    tables = list(filter(view.shows, (_FSTAB, MOUNTS)))
    if not tables:
        raise absent(f"Neither {MOUNTS} nor {_FSTAB} is on this site. Copy them there.")
    found = {}
    for table in tables:
        basis = Basis.RUNNING if table == MOUNTS else Basis.CONFIGURED
        for mount in (one for one in mounts_in(view, table) if one.kind in NETWORK_KINDS):
            about = {"port": 2049 if mount.kind.startswith("nfs") else 445}
            found[mount.point] = Item(ItemKind.SHARE, mount.point, mount.device, basis, str(mount.kind.place), about)
    return list(found.values())


def _is_this_machine(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return short_name(host) in ("localhost", "")


def _links(view: View, ends: list[tuple[Placed, str]], basis: Basis = Basis.CONFIGURED) -> list[Item]:
    """Each end is HOST:PORT, with what it is for. An address gets its name from etc/hosts."""
    known = names_by_address(view)
    found: dict[str, Item] = {}
    for end, purpose in ends:
        host, port = host_and_port(end)
        if not _is_this_machine(host):
            name = endpoint(known.get(host, host), port)
            addresses = [address for address, own in known.items() if host in (address, own, short_name(own))]
            about = {"addresses": addresses} if addresses else {}
            found.setdefault(name, Item(ItemKind.LINK, name, purpose, basis, str(end.place), about))
    return list(found.values())


@shared(connections, socket_owners, names_by_address)
def open_links(view: View) -> list[Item]:
    made = {one.remote: one for one in connections(view).made if one.remote}
    ends = [
        (placed(endpoint(str(far.address), far.port), one.place), _program_of(view, one)) for far, one in made.items()
    ]
    return _links(view, ends, Basis.OBSERVED)


@shared(fronts, names_by_address)
def proxy_links(view: View) -> list[Item]:
    return _links(view, [(backend, "proxy") for front in fronts(view) for backend in front.backends])


@shared(shares, names_by_address)
def share_links(view: View) -> list[Item]:
    """From devices such as nas01:/export/edi and //files/edi."""
    ends = []
    for share in shares(view):
        host = share.detail[2:].partition("/")[0] if share.detail.startswith("//") else share.detail.partition(":/")[0]
        ends.append((placed(endpoint(host, share.about["port"]), Place(share.found_at)), "mount"))
    return _links(view, ends)


def jdbc_ends(url: Placed) -> Iterator[tuple[Placed, str]]:
    """From jdbc:postgresql://db01:5432,db02/orders, or jdbc:oracle:thin:@db01:1521:ORCL."""
    for engine, hosts in _JDBC.findall(url):
        for written in hosts.rpartition("@")[2].split(","):
            host, port = host_and_port(re.sub(r"(:\d+):\w+$", r"\1", written))
            if re.fullmatch(r"[\w.:-]+", host):
                yield placed(endpoint(host, port or _JDBC_PORTS.get(engine)), url.place), "data source"


@shared(TOMCATS, names_by_address)
def tomcat_links(view: View) -> list[Item]:
    ends: list[tuple[Placed, str]] = []
    for resource in (one for tomcat in tomcats(view) for one in resources_of(view, tomcat)):
        ends += [end for name in ("url", "jdbcUrl") for end in jdbc_ends(resource.get(view, name))]
        if host := resource.get(view, "mail.smtp.host"):
            ends.append((placed(endpoint(host, resource.get(view, "mail.smtp.port", "25")), resource.place), "mail"))
    return _links(view, ends)


@shared(list(_RELAYS), names_by_address)
def mail_links(view: View) -> list[Item]:
    """From lines such as `relayhost = [smtp.example]:587`. Exim writes two colons before the port."""
    ends = []
    for request, pattern in _RELAYS.items():
        stated = [(found[1], line.place) for line in view.lines(request) if (found := pattern.match(line))]
        for relay, place in stated[-1:]:
            if "$" in relay:
                raise unknown(f"{place} names its relay by a variable. Look at `postconf -x relayhost`.")
            host, port = host_and_port(
                re.sub(r"(?<!:)::(\d+)$", r":\1", relay.rstrip(",")).replace(":submission", ":587")
            )
            ends.append((placed(endpoint(host, port or 25), place), "mail"))
    return _links(view, ends)


LINKS = (open_links, proxy_links, share_links, tomcat_links, mail_links)
