"""Software by the name that people know it by: which packages hold it, and where it is unpacked by hand."""

import re
from collections.abc import Mapping
from operator import attrgetter
from typing import NamedTuple

from intake_audit.formats.document import Placed, placed
from intake_audit.formats.includes import literal
from intake_audit.linux.packages import Package, installed
from intake_audit.linux.release import OS_RELEASE, distribution
from intake_audit.model.errors import Lacking, Reason, Unmeasured
from intake_audit.model.places import Place
from intake_audit.ready.needs import Need, names
from intake_audit.ready.view import View, unknown, unless_absent


class Known(NamedTuple):
    packages: str  # A pattern. It leaves out Debian's metapackages: php 2:8.2+93 is no version of PHP.
    programs: str = ""  # What it is called where it was installed by hand.
    else_packages: str = ""  # Real packages on RHEL and Alpine, whose names are metapackages on Debian.
    stated_in: Mapping[str, str] = {}  # Files of an installation by hand, each with the pattern of its version.
    on_alpine: str = ""  # Those that are the server there, and only its client on RHEL.
    on_suse: str = ""


KNOWN = {
    "java": Known(
        r"openjdk-?\d+-j(?:re|dk)(?:-headless)?|java-[\d._]+-(?:openjdk|amazon-corretto|ibm)(?:-headless|-jdk)?"
        r"|(?:temurin|zulu|msopenjdk|jdk|jre)-?[\d.]+(?:-j(?:re|dk))?(?:-headless)?",
        "java jdk",
        "",
        dict.fromkeys(("usr/java/*/release", "opt/j[adr]*/release", "opt/java/*/release"), 'JAVA_VERSION="(.+)"'),
    ),
    "php": Known(
        r"php\d\.\d+-(?:cli|fpm|cgi|common)|libapache2-mod-php\d\.\d+|php\d+(?:-php)?-(?:cli|fpm|common)|php[78]\d?",
        "php",
        "php-(?:cli|fpm)",
        {"usr/local/include/php/main/php_version.h": '#define PHP_VERSION "(.+)"'},
    ),
    "python": Known(
        r"python[23]\.\d+(?:-minimal)?",
        "python3 python",
        r"(?:platform-)?python[23]?\d*",
        {"usr/local/include/python*/patchlevel.h": r'#define PY_VERSION\s+"(.+)"'},
    ),
    "node": Known(r"nodejs\d*|nodejs-current", "node"),
    "docker": Known(r"docker(?:-ce|-ee|-engine|\.io)|moby-engine", "dockerd docker", "docker"),
    "git": Known("git|git-core", "git"),
    "nginx": Known("nginx(?:-core|-light|-full|-extras|-plus)?", "nginx"),
    "apache": Known("apache2|httpd|httpd-core|httpd24(?:-httpd)?", "apache2 httpd apache"),
    "caddy": Known("caddy", "caddy"),
    "lighttpd": Known("lighttpd", "lighttpd"),
    "openresty": Known("openresty", "openresty"),
    "litespeed": Known("openlitespeed", "lsws"),
    "tomcat": Known(r"tomcat\d*", "tomcat apache-tomcat"),
    "mongodb": Known("mongodb(?:-org|-enterprise)?-server|percona-server-mongodb-server", "mongod", "mongodb"),
    "elasticsearch": Known("elasticsearch(?:-oss)?", "elasticsearch"),
    "postgresql": Known(r"postgresql-\d[\d.]*|postgresql\d*-server", "postgres pgsql", on_alpine=r"postgresql\d*"),
    "mariadb": Known(
        r"(?i:mariadb)[\d.]*-server(?:-core)?(?:-[\d.]+)?", "mariadbd", on_alpine="mariadb", on_suse="mariadb"
    ),
    "mysql": Known(
        r"mysql-(?:community-|commercial-)?server(?:-core|-core-[\d.]+|-[\d.]+)|percona-server-server",
        "mysqld mysql",
        r"mysql[\d.]*-(?:community-)?server",
    ),
    "sql server": Known("mssql-server", "mssql"),
    "redis": Known("redis-server|valkey-server", "redis-server", r"redis\d*|valkey"),
    "openssh": Known("openssh-server", "sshd"),
}
_OTHER_NAMES = {
    "nodejs": "node",
    "node.js": "node",
    "httpd": "apache",
    "apache2": "apache",
    "python3": "python",
    "jdk": "java",
    "jre": "java",
    "openjdk": "java",
    "postgres": "postgresql",
    "mongo": "mongodb",
}
RELEASE_NEEDS: Need = (installed, OS_RELEASE)
_COLLECTION = r"rh-[a-z]+\d+-"  # Red Hat's Software Collections: rh-postgresql12-postgresql-server.
_BY_HAND = ("usr/local/bin/{}", "usr/local/sbin/{}", "usr/local/{}*", "opt/{}*", "snap/{}")


def known_as(name: str) -> Known:
    return KNOWN.get(_OTHER_NAMES.get(name.lower(), name.lower())) or Known(re.escape(name), literal(name))


def places_by_hand(known: Known) -> list[str]:
    return [place.format(name) for name in known.programs.split() for place in _BY_HAND]


def needs_of(name: str) -> Need:
    return RELEASE_NEEDS, names(*places_by_hand(known_as(name))), list(known_as(name).stated_in)


def packages_of(view: View, known: Known) -> list[Package]:
    packages = installed(view)
    manager = packages[0].manager
    others = [] if manager == "dpkg" else [known.else_packages, known.on_alpine if manager == "apk" else ""]
    with view.if_collected():
        others += [known.on_suse] if known.on_suse and re.search("sles|suse", distribution(view)[0]) else []
    pattern = f"(?:{_COLLECTION})?(?:{'|'.join([known.packages, *others])})"
    fitting = set(filter(re.compile(pattern).fullmatch, map(attrgetter("name"), packages)))
    return [package for package in packages if package.name in fitting] if fitting else []


def packaged_versions(view: View, known: Known) -> list[Placed]:
    return [package.version for package in packages_of(view, known)]


def java_spelling(version: Placed) -> Placed:
    """Alpine and Corretto write Java 8's update 392 as 8.392.08."""
    return placed(re.sub(r"^8\.(\d{2,3})\.\d+.*", r"8u\1", version), version.place)


def versions_of(view: View, name: str) -> list[Placed]:
    known = known_as(name)
    stated = [
        placed(version, Place(path))
        for pattern, line in known.stated_in.items()
        for path in view.files(pattern)
        for version in re.findall(line, view.text(path))
    ]
    try:
        packaged = packaged_versions(view, known)
    except Unmeasured as error:
        if not stated or error.reason != Reason.NOT_FOUND:
            raise
        packaged = []
    by_hand = (
        [path for path in view.glob(*places_by_hand(known)) if view.is_folder(path) or not view.link(path)]
        if not view.is_partial
        else []
    )
    if by_hand and not stated and not (packaged and by_hand[0].startswith("opt/")):
        raise unknown(
            f"{by_hand[0]} was installed without a package, so its version is not known. Use a command probe."
        )
    if name.lower() == "python3":
        return [version for version in packaged + stated if version.startswith("3")]
    return list(map(java_spelling, packaged + stated)) if known is KNOWN["java"] else packaged + stated


def required_versions(view: View, name: str) -> list[Placed]:
    if versions := versions_of(view, name):
        return versions
    raise Lacking(f"No package of {name} is installed. It may run in a container, or from a home folder.")


def release_of(view: View, name: str) -> tuple[int, ...]:
    """For a default that depends on it: (10, 11) of MariaDB 10.11.6. It is empty unless just one is installed."""
    with view.if_collected(), unless_absent():
        found = {tuple(map(int, re.findall(r"\d+", one)[:2])) for one in packaged_versions(view.aside(), KNOWN[name])}
        return found.pop() if len(found) == 1 else ()
    return ()
