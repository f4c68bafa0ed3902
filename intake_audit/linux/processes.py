"""The machine's processes, without the kernel's threads. A process's environment is never read."""

import re
from typing import NamedTuple

from intake_audit.model.errors import Reason, Unmeasured
from intake_audit.model.places import Place
from intake_audit.model.secrets import mask_command
from intake_audit.ready.needs import shared
from intake_audit.ready.view import View, absent

_EACH = "proc/[0-9]*"


class Process(NamedTuple):
    pid: int
    parent: int
    name: str  # As the kernel has it, cut to 15 characters.
    arguments: list[str]  # With *** for secrets.
    unit: str | None  # The systemd service that it belongs to.

    @property
    def place(self) -> Place:
        return Place(f"proc/{self.pid}/cmdline")


def _process(view: View, folder: str) -> Process | None:
    """From a stat such as `812 (nginx) S 1 812 …`, and a cgroup such as `0::/system.slice/nginx.service`."""
    arguments, status, groups = (
        view.content(f"{folder}/{name}").decode(errors="replace") for name in ("cmdline", "stat", "cgroup")
    )
    stated = re.match(r"(\d+) \((.*)\) \S (\d+)", status, re.DOTALL)
    if not stated or not arguments:
        return None
    unit = re.search(r"(?m)/system\.slice/(?:.*/)?([^/\n]+\.service)(?:/|$)", groups)
    words = mask_command(arguments.rstrip("\0 ").split("\0"))
    return Process(int(stated[1]), int(stated[3]), stated[2], words, unit[1] if unit else None)


@shared([f"{_EACH}/{name}" for name in ("cmdline", "stat", "cgroup")])
def processes(view: View) -> list[Process]:
    folders = view.glob(_EACH)
    if not folders:
        raise absent("This copy has no processes under proc. Measure the machine itself, or use the collector.")
    if "proc/1" not in folders:
        raise Unmeasured(Reason.DENIED, "This account sees only its own processes (hidepid). Measure as root.")
    found = []
    for folder in folders:
        try:
            found.append(_process(view.aside(), folder))
        except Unmeasured as error:
            if error.reason not in (Reason.NOT_FOUND, Reason.UNREADABLE):  # It has ended meanwhile.
                raise
    return sorted(filter(None, found))
