"""The installed packages, from the database of dpkg, apk or rpm."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from intake_audit.formats.document import Placed, placed
from intake_audit.model.errors import Reason, Unmeasured
from intake_audit.model.places import At, Place
from intake_audit.model.requests import IfNeeded, Query, ReadFiles, Request
from intake_audit.packs import rpmdb
from intake_audit.packs.ready import Need
from intake_audit.packs.view import View, absent, names, program, unreadable

_DPKG = "var/lib/dpkg/status"
_APK = "lib/apk/db/installed"
_RPM_FOLDERS = ("var/lib/rpm", "usr/lib/sysimage/rpm")
_RPM_FILES = {"Packages.db": rpmdb.ndb_headers, "Packages": rpmdb.berkeley_headers}
_RPM_QUERIES = {
    path: Query(path, f"select hex(substr(blob, 1, {rpmdb.HEADER_START})) from Packages", about="its packages")
    for path in (f"{folder}/rpmdb.sqlite" for folder in _RPM_FOLDERS)
}
_RPM = program("rpm", "-qa", "--nodigest", "--nosignature", recorded_as=("installed-rpms",))
_DPKG_LIST = program("dpkg", "-l")
_IF_NEEDED: list[Request[Any]] = [
    _RPM,
    _DPKG_LIST,
    *_RPM_QUERIES.values(),
    *(ReadFiles(f"{at}/{name}") for at in _RPM_FOLDERS for name in _RPM_FILES),
]
PACKAGES: tuple[str, Need, Need, Need] = (
    _DPKG,
    _APK,
    names(*(f"{folder}/*" for folder in _RPM_FOLDERS)),
    [IfNeeded(request) for request in _IF_NEEDED],
)

Packages = dict[str, list[Placed]]


def _upstream(version: str) -> str:
    """1:2.34.1+dfsg-1ubuntu1 is 2.34.1. The rest is the distribution's own."""
    own = re.sub(r"^\d+:|-[^-]*$", "", version)
    own = re.sub(r".*[+~.]really\.?(?=\d)", "", own)  # 4.8+really4.7.5 went back to 4.7.5.
    return re.sub(r"[+~.](?:dfsg|ds|repack|maria|deb|ubuntu|really).*|_p\d+$", "", own)


def _from_dpkg(view: View) -> Iterator[tuple[str, str]]:
    """One that was removed, and left its config, is listed too."""
    entries = re.findall(r"(?m)^(Package|Status|Version): (.*)", view.text(_DPKG))
    name = ""
    is_installed = False
    for key, value in entries:
        if key == "Package":
            name = value
            is_installed = False
        elif key == "Status":
            is_installed = value.endswith((" installed", "triggers-awaited", "triggers-pending"))
        elif is_installed:
            yield name, _upstream(value)


def _from_rpm(view: View) -> Iterator[tuple[str, str]]:
    for path, query in _RPM_QUERIES.items():
        if view.exists(path):
            return (rpmdb.package_in(bytes.fromhex(header)) for header in view.column(query))
    for folder in _RPM_FOLDERS:
        for name, headers in _RPM_FILES.items():
            if view.exists(path := f"{folder}/{name}"):
                view.places.append(Place(path))
                with view.replies.paths.open(view.replies.paths.file(path)) as file:
                    return iter(list(map(rpmdb.package_in, headers(file))))
    raise absent("There is no database of dpkg, rpm or apk on this site. Copy it there.")


def _from_files(view: View) -> Iterator[tuple[str, str]]:
    if view.exists(_DPKG) and (listed_there := list(_from_dpkg(view))):
        return iter(listed_there)
    if view.exists(_APK):
        found = re.findall(r"(?m)^P:(.*)\nV:(.*)", view.text(_APK))
        return ((name, _upstream(version)) for name, version in found)
    return _from_rpm(view)


def _from_programs(view: View, failure: Unmeasured) -> list[tuple[str, str]]:
    if failure.reason in (Reason.UNREACHABLE, Reason.TIMEOUT):
        raise failure
    with suppress(Unmeasured):
        if found := re.findall(r"(?m)^.i +([^\s:]+)\S* +(\S+)", view.output(_DPKG_LIST)):
            return [(name, _upstream(version)) for name, version in found]
    with suppress(Unmeasured):
        if found := re.findall(r"(?m)^(\S+)-([^\s-]+)-[^\s-]+(?: |$)", view.output(_RPM)):
            return found
    raise failure


def installed(view: View) -> Packages:
    try:
        found = list(_from_files(view))
    except Unmeasured as failure:
        found = _from_programs(view, failure)
    except (ValueError, IndexError, struct.error):
        raise unreadable(view.places[-1], "its packages") from None
    if not found:
        raise unreadable(view.places[-1], "its packages")
    packages: Packages = defaultdict(list)
    for name, version in found:
        packages[name].append(placed(version, view.places[-1]._replace(kind=At.PART, part=name)))
    return dict(packages)
