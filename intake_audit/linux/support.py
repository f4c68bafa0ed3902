"""How long a release gets security fixes, by the table beside this file."""

import re
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from intake_audit.linux.release import os_release
from intake_audit.ready.declaration import words_beside
from intake_audit.ready.view import View, absent


class Support(NamedTuple):
    release: str
    free_until: date = date.max
    paid_until: date = date.min


@cache
def support_table() -> dict[str, Any]:
    return words_beside(__file__)


def support_of(product: str, version: str) -> Support | None:
    """None for a version that the table lacks. 10.6.12 belongs to the release 10.6, and 8u392 to 8."""
    numbers = re.findall(r"\d+", version)
    releases = support_table()["products"].get(product, {})
    spellings = [".".join(numbers[:2]), *numbers[:1], *([f"{version}.0"] if version.isdigit() else [])]
    release = next((one for one in spellings if one in releases), None)
    return Support(release, *releases[release]) if release else None


def system_release(view: View) -> tuple[str, str]:
    """As the table names it, such as ("centos-stream", "9")."""
    release = os_release(view)
    if "ID" not in release or "VERSION_ID" not in release:
        raise absent("No etc/os-release on this site states the distribution and its version.")
    is_stream = "Stream" in release.get("NAME", "")
    return "centos-stream" if is_stream else release["ID"], release["VERSION_ID"]
