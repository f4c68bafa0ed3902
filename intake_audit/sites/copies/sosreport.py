"""A sosreport.

It leaves things out without saying which, so a file is absent only where sos is known to have looked. Its
manifest.json has entries such as {"specification": "/etc/ssh/*"} and {"exec": "uname -a", "return_code": 0}.
"""

import io
import json
import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from typing import IO, Any
from zoneinfo import ZoneInfo

from intake_audit.model.errors import BadInput, Unmeasured
from intake_audit.model.records import Json
from intake_audit.model.requests import Output, Request, Run, Status
from intake_audit.sites import deadline
from intake_audit.sites.databases.printed import KILLED, NO_PROGRAM
from intake_audit.sites.paths import Paths
from intake_audit.sites.site import Collection, PathEntry, Site, not_collected

MANIFEST = "sos_reports/manifest.json"
MAX_MANIFEST = 64 * 2**20
_NEVER_COPIED = re.compile("key|secret|pass|shadow|private|\\.pem$|\\.crt$")  # Plugins forbid these, with no trace.
_OBFUSCATED_HOST = re.compile(rb"host\d+(?:\.obfuscateddomain\d+\S*)?\s*")


class Sosreport(Site):
    whole_machine = is_partial = True

    def __init__(self, packed: Site, top: str, name: str) -> None:
        self._packed = packed
        self._top = top
        self._paths = Paths(packed)
        try:
            manifest = json.loads(self._read(MANIFEST))
            plugins = list(manifest["components"]["report"]["plugins"].values())
            self._commands = {one["exec"]: one for plugin in plugins for one in plugin.get("commands", ())}
            whole = [plugin for plugin in plugins if not plugin.get("timeout_hit")]
            specifications = [one["specification"].strip("/") for plugin in whole for one in plugin.get("files", ())]
            started = datetime.fromisoformat(manifest["start_time"])
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError, Unmeasured):
            raise BadInput(f"{name}: its {MANIFEST} is damaged, or over 64 MiB; ask for the report again") from None
        # Elsewhere, and above all in var/log, sos stops at a size limit.
        self._looked_for = [one.split("/") for one in specifications if one.startswith("etc/")]
        host = b""
        with suppress(Unmeasured):
            host = self._read("hostname")
        is_renamed = "-obfuscated" in name or "-obfuscated" in top or bool(_OBFUSCATED_HOST.fullmatch(host))
        self.is_obfuscated = is_renamed or "cleaner" in manifest["components"]
        moment = started if started.tzinfo else started.replace(tzinfo=self._zone())
        self.collected = Collection(
            moment.astimezone(UTC), "" if self.is_obfuscated else host.decode(errors="replace").strip(), "root"
        )

    def _read(self, path: str) -> bytes:
        with self._paths.open(self._paths.file(self._top + path)) as file:
            return file.read(MAX_MANIFEST)

    def _zone(self) -> Any:
        """Older releases give their times on the machine's clock."""
        with suppress(Unmeasured, KeyError, ValueError, OSError):
            return ZoneInfo(self._paths.link(f"{self._top}etc/localtime").rpartition("zoneinfo/")[2])
        return UTC

    def _was_looked_for(self, path: str) -> bool:
        parts = path.split("/")
        return not _NEVER_COPIED.search(parts[-1]) and any(
            len(wanted) <= len(parts) and all(map(fnmatchcase, parts, wanted)) for wanted in self._looked_for
        )

    def _as_on_the_machine(self, path: str, entry: PathEntry) -> PathEntry:
        """sos makes every symlink relative, and puts one to sos_strings in the place of a file that it cut short."""
        if entry.kind != "link":
            return entry
        return PathEntry("link", posixpath.normpath(posixpath.join("/", posixpath.dirname(path), entry.target)))

    def entry(self, path: str) -> PathEntry | None:
        entry = self._packed.entry(self._top + path)
        if path.startswith("sos_strings"):
            raise not_collected("the whole of this file", "sos kept only its end")
        if entry is None and not self._was_looked_for(path):
            raise not_collected(path, "sos did not collect it")
        return entry and self._as_on_the_machine(path, entry)

    def listing(self, path: str) -> dict[str, PathEntry]:
        if not self._was_looked_for(f"{path}/\0"):
            raise not_collected(f"all the names in {path or '/'}", "sos did not collect that folder whole")
        entries = self._packed.listing((self._top + path).rstrip("/")).items()
        return {name: self._as_on_the_machine(f"{path}/{name}", entry) for name, entry in entries}

    def open(self, path: str) -> AbstractContextManager[IO[bytes]]:
        return self._packed.open(self._top + path)

    def statuses(self, paths: Sequence[str]) -> list[Status | None]:
        return self._packed.statuses([self._top + path for path in paths])

    def folder_size(self, path: str) -> int:
        raise not_collected(f"the size of {path}", "sos did not collect it")

    def variables(self, _own: Mapping[str, str]) -> Mapping[str, str]:
        return {}

    def _command(self, request: Run) -> Json:
        lines = [shlex.join(request.argv), " ".join(request.argv), *request.recorded_as]
        plain = not any(" " in word for word in request.argv)
        found = next(
            (self._commands[line] for line in lines if line in self._commands and (plain or line != lines[1])), None
        )
        for name in request.recorded_as if found is None else ():  # Or a name at the top, which leads to an output.
            with suppress(Unmeasured):
                real = self._paths.file(self._top + name).removeprefix(self._top)
                return next((one for one in self._commands.values() if one.get("filepath") == real), None)
        return found

    def recorded(self, request: Request[Any]) -> Output:
        command = (self._command(request) if isinstance(request, Run) else None) or {}
        status = command.get("return_code")
        if not isinstance(status, int) or status == NO_PROGRAM or command.get("truncated"):
            raise not_collected(f"the output of {request.place()}", "sos did not collect it whole")
        if status in KILLED:
            raise deadline.timed_out()
        try:
            output = self._read(str(command.get("filepath")))
        except Unmeasured:
            raise not_collected(f"the output of {request.place()}", "it was taken out of the report") from None
        # sos keeps a program's errors and its output in one file.
        return Output(status, io.BytesIO(output), io.BytesIO(output if status else b""))

    def close(self) -> None:
        self._packed.close()
