"""Where a value was found, as data. Each language puts it into words last."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

_MOST_NAMED = 3


class At(StrEnum):
    FILE = "file"  # Also a URL, a command, or anything else that its name alone describes.
    PART = "part"  # A key of a file, or a query of a database.
    FILES = "files"
    HEADER = "header"
    THIS_MACHINE = "this_machine"
    DEFAULT = "default"
    OBSERVED = "observed"
    MORE = "more"
    # Notes that follow the places.
    COUNTED_IN = "counted_in"
    AMONG_THEM = "among_them"
    DAYS_LEFT = "days_left"
    EXPIRED = "expired"
    OVER_DAYS = "over_days"


# The evidence and the details are kept in English. Other languages have a table of their own, under [places].
ENGLISH = {
    At.FILE: "{name}",
    At.PART: "{name}: {part}",
    At.FILES: "{name} ({number:,} files)",
    At.HEADER: "{name}, header {part}",
    At.THIS_MACHINE: "{name} (run on this machine, not on the site)",
    At.DEFAULT: "the default, since {name} does not set {part}",
    At.OBSERVED: "observed by {name} on {part}",
    At.MORE: "and {number:,} more",
    At.COUNTED_IN: "(counted in the databases {name})",
    At.AMONG_THEM: "(namely {name})",
    At.DAYS_LEFT: "(days left: {number:,})",
    At.EXPIRED: "(days since it expired: {number:,})",
    At.OVER_DAYS: "(days covered: {number:,}, {name})",
}
_AFTERWORDS = (At.MORE, At.COUNTED_IN, At.AMONG_THEM, At.DAYS_LEFT, At.EXPIRED, At.OVER_DAYS)


class Place(NamedTuple):
    name: str
    number: int | None = None  # A line, or a count.
    kind: At = At.FILE
    part: str = ""

    def worded(self, wordings: Mapping[str, str]) -> str:
        if self.kind == At.FILE and self.number:
            return f"{self.name}:{self.number}"
        return wordings.get(self.kind, ENGLISH[self.kind]).format(name=self.name, number=self.number, part=self.part)

    def __str__(self) -> str:
        return self.worded({})


def first_few(places: Iterable[Place]) -> tuple[Place, ...]:
    distinct = tuple(dict.fromkeys(places))
    rest = len(distinct) - _MOST_NAMED
    return (*distinct[:_MOST_NAMED], Place("", rest, At.MORE)) if rest > 0 else distinct


def in_words(places: Iterable[Place], wordings: Mapping[str, str]) -> str:
    return "".join((" " if p.kind in _AFTERWORDS else ", ") + p.worded(wordings) for p in places).removeprefix(", ")
