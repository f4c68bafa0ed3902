"""A site's replies, as a ready probe reads them. It notes each place that it is asked for, for the evidence."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

from intake_audit.formats.document import Key, Placed, Unset, placed
from intake_audit.measure import text
from intake_audit.measure.probes.config import checked_lookup
from intake_audit.measure.replies import Replies
from intake_audit.measure.steps.texts import as_text
from intake_audit.model.errors import NotAsked, Reason, Unmeasured
from intake_audit.model.messages import excerpt, listed
from intake_audit.model.places import At, Place
from intake_audit.model.requests import ListNames, Part, Query, ReadConfig, ReadFiles, Run, Stat, Status
from intake_audit.model.secrets import is_secret_name
from intake_audit.sites.variables import VARIABLE

Given = Mapping[str, str]


def unknown(detail: str) -> Unmeasured:
    """The site shows something, and it does not settle the fact."""
    return Unmeasured(Reason.AMBIGUOUS, detail)


def absent(detail: str) -> Unmeasured:
    return Unmeasured(Reason.NOT_FOUND, detail)


def unreadable(where: object, what: str) -> Unmeasured:
    return Unmeasured(Reason.UNREADABLE, f"{where} does not say {what} in a form that is known. Look at it.")


@contextmanager
def unless_absent() -> Iterator[None]:
    """Goes on where something is not on the site. A lost connection or a refusal is no absence."""
    try:
        yield
    except Unmeasured as error:
        if error.reason != Reason.NOT_FOUND:
            raise


def names(*patterns: str) -> list[ListNames]:
    """For a source that needs to know only what is there, and where a symlink points."""
    return list(map(ListNames, patterns))


def program(*argv: str, recorded_as: tuple[str, ...] = (), exits: tuple[int, ...] = ()) -> Run:
    return Run(argv, ready=True, recorded_as=recorded_as, exits=exits)


class View:
    def __init__(self, replies: Replies, given: Given) -> None:
        self.replies = replies
        self.given = given
        self.whole_machine = replies.site.whole_machine
        self.places: list[Place] = []
        self.notes: list[Place] = []
        self.overridden: list[Placed] = []
        self.release: str | None = None  # The version of the product that the fact names.

    @property
    def now(self) -> datetime:
        return self.replies.now

    def aside(self) -> "View":
        """For what is looked at on the way, and is not where the fact is from."""
        return View(self.replies, self.given)

    # Files

    def exists(self, path: str) -> bool:
        return self.replies.paths.find(path, follow=False) is not None

    def shows(self, path: str) -> bool:
        """Like `exists`, but False where the path is denied, or a sosreport lacks it. For marks such as /.dockerenv."""
        try:
            return self.exists(path)
        except Unmeasured as error:
            if error.reason == Reason.DENIED or (error.reason == Reason.NOT_COLLECTED and self.replies.site.is_partial):
                return False
            raise

    @contextmanager
    def if_collected(self) -> Iterator[None]:
        """For a check of a rare exception. It is skipped where a sosreport or a bundle of format 1 lacks its files."""
        try:
            yield
        except Unmeasured as error:
            site = self.replies.site
            if error.reason != Reason.NOT_COLLECTED or not (site.is_partial or site.is_of_format_1):
                raise

    def is_folder(self, path: str) -> bool:
        return self.replies.paths.is_folder(path)

    def link(self, path: str) -> str | None:
        found = self.replies.paths.find(path, follow=False)
        return found.entry.target if found and found.entry.kind == "link" else None

    def glob(self, *patterns: str) -> list[str]:
        """Nothing, where a folder is not there."""
        paths = []
        for pattern in patterns:
            with unless_absent():
                paths += self.replies.paths.names(pattern)
        return paths

    def files(self, *patterns: str) -> list[str]:
        """Each once, also where a symlink leads to it again."""
        found = ((path, self.replies.paths.find(path)) for path in self.glob(*patterns))
        return list({one.real: path for path, one in found if one and one.entry.kind == "file"}.values())

    def content(self, path: str, part: Part | None = None) -> bytes:
        content = self.replies.configs.content(path, part)
        self.places.append(Place(path.lstrip("/")))
        return content

    def text(self, path: str) -> str:
        content = self.content(path)
        if not content and path.lstrip("/").startswith(("proc/", "sys/")):
            raise Unmeasured(Reason.UNREADABLE, f"{path} is empty, as tar leaves such files. Copy it with cat.")
        return text.decode(content, path, None).strip()

    def optional(self, *paths: str) -> str:
        """The first of these that is there, or else nothing."""
        return next((self.text(path) for path in paths if self.replies.paths.find(path)), "")

    def lines(self, *wanted: str | ReadFiles, part: Part | None = None) -> Iterator[Placed]:
        """Those of all the files that match, without blank ones and comments."""
        part = next((one.part for one in wanted if isinstance(one, ReadFiles)), part)
        for path in self.files(*(one if isinstance(one, str) else one.path for one in wanted)):
            for number, line in enumerate(text.decode(self.content(path, part), path, None).split("\n"), 1):
                if line.strip() and not line.lstrip().startswith("#"):
                    yield placed(line.strip(), Place(path.lstrip("/"), number))

    def log(self, path: str) -> Iterator[str]:
        """The lines of a file of any size, packed or not."""
        with self.replies.paths.open(self.replies.paths.file(path)) as file:
            for block in text.read_blocks(file, path, None):
                yield from block

    def statuses(self, pattern: str) -> dict[str, Status]:
        statuses = self.replies.to(Stat(pattern))
        self.places.append(Place(pattern, len(statuses), At.FILES))
        return statuses

    def document(self, path: str, format_name: str) -> Any:
        self.places.append(Place(path.lstrip("/")))
        return self.replies.to(ReadConfig(path, format_name))

    def setting(self, path: str, format_name: str, key: str, default: str | None = None) -> list[Placed]:
        defaults = None if default is None else (default,)
        try:
            found = checked_lookup(self.document(path, format_name), Key(tuple(key.split(".")), default=defaults))
        except Unset as error:
            raise absent(f"{error.finding} Its default depends on the release, so ask.") from None
        self.overridden += found.overridden
        return list(found.values)

    # Programs and servers

    def output(self, request: Run) -> str:
        status, stdout, stderr = self.replies.to(request)
        self.places.append(request.place())
        stdout.seek(0)
        stderr.seek(0)
        if status not in (0, *request.exits):
            said = stderr.read(2**12).decode(errors="replace")
            reason = Reason.DENIED if "ermission denied" in said or "not permitted" in said else Reason.UNREADABLE
            raise Unmeasured(reason, f"{request.argv[0]} exited with status {status}, and said {excerpt(said, 200)}.")
        return text.decode(text.read_whole(stdout, request.argv[0]), request.argv[0], None).strip()

    def is_named(self, url: str) -> bool:
        return all(map(self.replies.site.variables(self.replies.variables).get, VARIABLE.findall(url)))

    def rows(self, request: Query) -> list[list[str]]:
        """As text, which is all that a server's own client would give."""
        if not self.is_named(request.database):
            variable = VARIABLE.findall(request.database)[0]
            raise NotAsked(Reason.NOT_FOUND, f"The variable {variable} is not set, so no running server was asked.")
        table = self.replies.to(request)
        self.places.append(Place(table.database, kind=At.PART, part=request.about or request.sql))
        return [[_cell(cell) for cell in row] for rows in table.batches() for row in rows]

    def column(self, request: Query) -> list[str]:
        return [row[0] for row in self.rows(request)]

    def note_release(self, read: "Callable[[View], Sequence[str] | str]") -> None:
        """The name stands also where its version cannot be told."""
        with suppress(Unmeasured):
            found = read(self.aside())
            versions = {found} if isinstance(found, str) else set(found)
            self.release = str(versions.pop()) if len(versions) == 1 else None

    def note(self, kind: At, texts: Iterable[str]) -> None:
        if named := listed(texts, 8):
            self.notes.append(Place(named, kind=kind))


def _cell(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="surrogateescape")
    return "" if cell is None else as_text(cell)


def require_no_secret(name: str) -> None:
    if is_secret_name(name):
        raise Unmeasured(Reason.NOT_ALLOWED, f"{name} holds a password or a token, which is never kept.")
