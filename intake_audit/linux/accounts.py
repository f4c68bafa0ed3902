"""The local accounts and groups, from lines such as `ops:x:1000:1000::/home/ops:/bin/bash` and `sudo:x:27:ops,dba`."""

from typing import NamedTuple

from intake_audit.formats.document import Placed, placed
from intake_audit.ready.needs import shared
from intake_audit.ready.view import View, unreadable


class Account(NamedTuple):
    name: Placed
    uid: str
    gid: str
    shell: str


@shared("etc/passwd")
def accounts(view: View) -> list[Account]:
    view.text("etc/passwd")
    rows = [(line, line.split(":")) for line in view.aside().lines("etc/passwd") if line[0] not in "+-"]
    if not rows or any(len(row) != 7 for _, row in rows):
        raise unreadable("etc/passwd", "its accounts")
    return [Account(placed(row[0], line.place), row[2], row[3], row[6]) for line, row in rows]


@shared("etc/group", accounts)
def groups(view: View) -> dict[str, set[str]]:
    """Each group's members, with the accounts whose primary group it is. A group is there as "sudo" and as "#27"."""
    view.text("etc/group")
    members = {}
    for name, _, gid, listed_members in (row for line in view.lines("etc/group") if len(row := line.split(":")) == 4):
        own = {str(account.name) for account in accounts(view.aside()) if account.gid == gid}
        members[name] = members[f"#{gid}"] = own | set(filter(None, listed_members.split(",")))
    return members
