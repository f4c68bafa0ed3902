"""Whether two host names are those of one machine."""

from collections import defaultdict
from collections.abc import Iterable

_OF_EVERY_MACHINE = ("", "localhost", "localhost.localdomain", "(none)")


def telling_names(names: Iterable[str]) -> tuple[str, ...]:
    """In lower case, each once, and without the names that any machine may have."""
    plain = (name.strip().rstrip(".").casefold() for name in names)
    return tuple(dict.fromkeys(name for name in plain if name not in _OF_EVERY_MACHINE and len(name.split()) == 1))


def short_name(name: str) -> str:
    return name.partition(".")[0].casefold()


def is_same_host(one: str, other: str) -> bool:
    """app1 is app1.example.com, but app1.example.com is not app1.example.org."""
    short, long = sorted((one.casefold(), other.casefold()), key=len)
    is_bare = "." not in short and not short.isdigit()
    return short == long or (is_bare and long.startswith(f"{short}."))


def the_one_named(name: str, names: Iterable[str]) -> str | None:
    """Of these names, the one that is spelt so, or else the only one of that host."""
    fitting = [other for other in names if is_same_host(name, other)]
    fitting = [other for other in fitting if other.casefold() == name.casefold()] or fitting
    return fitting[0] if len(fitting) == 1 else None


def share_a_host(some: Iterable[str], others: Iterable[str]) -> bool:
    by_start = defaultdict(list)
    for other in others:
        by_start[short_name(other)].append(other)
    return any(is_same_host(one, other) for one in some for other in by_start.get(short_name(one), ()))
