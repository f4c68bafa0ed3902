"""Which services are set to start, under systemd, SysV init or OpenRC, and with which options."""

import posixpath
import re
from collections.abc import Iterator

from intake_audit.formats.document import Placed
from intake_audit.formats.includes import literal
from intake_audit.formats.systemd import UNIT_FOLDERS, unit_files
from intake_audit.model.places import Place
from intake_audit.model.requests import Keep, Part, ReadConfig, ReadFiles
from intake_audit.packs.ready import Need
from intake_audit.packs.view import View, names, unknown

_OWN = "etc/systemd/system"
_PACKAGED = ("lib/systemd/system", "usr/lib/systemd/system")
WANTED: Need = names(
    f"{_OWN}/*",
    f"{_OWN}/*.wants/*",
    f"{_OWN}/*.requires/*",
    "etc/rc[235].d/S*",
    "etc/rc.d/rc[235].d/S*",
    "etc/runlevels/*/*",
    *(f"{folder}/*.service" for folder in _PACKAGED),
)
_PULLS_IN = Part(Keep.LINES, ("wants", "requires", "bindsto", "upholds", "unit"))
_ENABLED_UNITS = ReadFiles(f"{_OWN}/*.wants/*", part=_PULLS_IN)
_DROP_INS = ReadFiles(f"{_OWN}/*.d/*.conf", part=_PULLS_IN)
DEPENDENCIES: Need = (_ENABLED_UNITS, _DROP_INS)


def whole_name(unit: str) -> str:
    return unit if re.search(r"\.(?:service|socket|timer|mount|target|path|slice)$", unit) else f"{unit}.service"


def unit_config(unit: str, *, with_environment: bool = False) -> ReadConfig:
    return ReadConfig(f"{_OWN}/{whole_name(unit)}", "systemd", part=None if with_environment else Part(Keep.UNIT))


def is_masked(view: View, unit: str) -> bool:
    return view.link(f"{_OWN}/{whole_name(unit)}") == "/dev/null"


def real_name(view: View, unit: str) -> str:
    """A link gives a unit a second name. On Debian, sshd.service is ssh.service, and mysql.service is MariaDB's."""
    name = whole_name(unit)
    target = view.link(f"{_OWN}/{name}")
    if not view.exists(f"{_OWN}/{name}"):
        with view.if_collected():
            target = next(filter(None, (view.link(f"{folder}/{name}") for folder in _PACKAGED)), None)
    return posixpath.basename(target) if target and target != "/dev/null" else name


def main_file(view: View, unit: str) -> str | None:
    files = unit_files(f"{_OWN}/{whole_name(unit)}", view.replies.configs.files())
    return next((path for path in files[:1] if not path.endswith(".conf")), None)


def is_packaged(view: View, unit: str) -> bool:
    return any(view.shows(f"{folder}/{whole_name(unit)}") for folder in _PACKAGED)


def shows_what_starts(view: View) -> bool:
    """False for a copy that was made without the links, in which nothing would seem to start."""
    return view.whole_machine or bool(view.glob(f"{_OWN}/*.wants", "etc/runlevels/*", "etc/rc[235].d/S*"))


def _is_left_behind(view: View, link: str) -> bool:
    """Whether the link leads to no unit, in a folder that the site has. A removed package leaves such a link."""
    folder = posixpath.dirname(view.link(link) or "").strip("/")
    name = re.sub(r"@.*(\.\w+)$", r"@\1", posixpath.basename(link))
    with view.if_collected():
        if folder in _PACKAGED and view.is_folder(folder):
            return not any(view.exists(f"{other}/{name}") for other in (_OWN, *_PACKAGED))
    return False


def _starts(view: View, link: str, depth: int) -> bool:
    """A link in shop.target.wants counts only if shop.target starts. The distribution's own targets are taken to."""
    wanting = posixpath.basename(posixpath.dirname(link)).rpartition(".")[0]
    is_customers = view.exists(f"{_OWN}/{wanting}") and not view.link(f"{_OWN}/{wanting}")
    is_default = posixpath.basename(view.link(f"{_OWN}/default.target") or "") == wanting
    if is_customers and not is_default and (depth > 10 or not is_wanted(view.aside(), wanting, depth + 1)):
        return False
    return not _is_left_behind(view, link)


def is_wanted(view: View, unit: str, depth: int = 0) -> bool:
    """Whether a link starts it at boot. One of SysV init counts only where there is no unit of that name."""
    name = real_name(view, unit)
    links = view.glob(f"{_OWN}/*.wants/{literal(name)}", f"{_OWN}/*.requires/{literal(name)}")
    links = [link for link in links if _starts(view, link, depth)]
    if not links and name.endswith(".service"):
        stem = literal(name.removesuffix(".service"))
        links = view.glob(f"etc/runlevels/*/{stem}")
        older = view.glob(f"etc/rc[235].d/S??{stem}", f"etc/rc.d/rc[235].d/S??{stem}")
        if older and not any(view.shows(f"{folder}/{name}") for folder in UNIT_FOLDERS):
            links += older
    if not links or is_masked(view, unit):
        return False
    view.places.append(Place(links[0]))
    return True


def lines_that_start(view: View, unit: str) -> Iterator[Placed]:
    """Lines such as `Wants=redis-server.service` in the enabled units, and in any unit's drop-ins."""
    for line in view.aside().lines(_ENABLED_UNITS, _DROP_INS):
        key, _, value = line.partition("=")
        if key.strip() in ("Wants", "Requires", "BindsTo", "Upholds", "Unit") and unit in value.split():
            yield line


def overrides_of(*services: str) -> list[str]:
    """Where an administrator gives these services options: their units in /etc, and their environment files."""
    places = (f"{_OWN}/{{}}*.service", f"{_OWN}/{{}}*.service.d/*.conf", "etc/default/{}", "etc/sysconfig/{}")
    return [place.format(service) for service in services for place in places]


def require_no_option(view: View, overrides: list[str], option: str, setting: str) -> None:
    """Raises if a service may be started with an option that wins over its config file, such as `sshd -p 2222`."""
    with view.if_collected():
        own = [literal(path) for path in view.glob(*overrides) if not view.link(path)]
        for line in view.aside().lines(*own):
            if re.search(option, line):
                raise unknown(f"{line.place} may set {setting} when the service starts. Ask the running server.")
