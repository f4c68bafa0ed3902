"""The file systems of proc/mounts or etc/fstab, from lines such as `nas:/export/a\\040b /mnt/a nfs4 rw 0 0`."""

import re
from typing import NamedTuple

from intake_audit.formats.document import Placed, placed
from intake_audit.ready.view import View, unreadable

MOUNTS = "proc/mounts"
NETWORK_KINDS = ("nfs", "nfs4", "cifs", "smb3", "smbfs")


class Mount(NamedTuple):
    device: str
    point: str
    kind: Placed
    is_read_only: bool


def mounts_in(view: View, path: str = MOUNTS) -> list[Mount]:
    view.text(path)
    mounts = []
    for line in view.aside().lines(path):
        words = [re.sub(r"\\(\d{3})", lambda code: chr(int(code[1], 8)), word) for word in line.split()]
        if len(words) < 3:
            raise unreadable(line.place, "a mount")
        is_read_only = "ro" in "".join(words[3:4]).split(",")
        mounts.append(Mount(words[0], words[1].rstrip("/") or "/", placed(words[2], line.place), is_read_only))
    return mounts
