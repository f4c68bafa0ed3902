"""The kinds of site. Each is a module with an `open_site` function."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from intake_audit.errors import BadInput
from intake_audit.masking import mask
from intake_audit.measure.sites.site import Site

ARCHIVE_ENDINGS = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2", ".zip")
SITES: dict[str, Callable[[str], bool]] = {
    "ssh": lambda name: name.startswith("ssh://"),
    "folder": os.path.isdir,
    "archive": lambda name: name.lower().endswith(ARCHIVE_ENDINGS) and os.path.isfile(name),
}


@dataclass(frozen=True)
class Access:
    """Which site, and what the user allows on it."""

    site: str
    allow_commands: bool = False
    ssh_config: Path | None = None
    sudo: bool = False


def open_site(access: Access, paths: list[str]) -> Site:
    """`paths` are the ones that the rules name."""
    kind = next((kind for kind, fits in SITES.items() if fits(access.site)), None)
    if kind is None:
        cause = "is no folder or archive" if os.path.exists(access.site) else "there is no such site"
        raise BadInput(
            f"{mask(access.site)}: {cause}; --site takes a folder (/ is this machine), "
            f"an archive ({', '.join(ARCHIVE_ENDINGS)}) or ssh://[user@]host[:port][/folder]"
        )
    if access.sudo and kind != "ssh":
        raise BadInput(f"{access.site}: --sudo is for ssh:// sites; on this machine, run the whole command under sudo")
    site: Site = import_module(f"{__name__}.{kind}").open_site(access, paths)
    return site
