"""Whether two host names are those of one machine."""

from collections.abc import Iterable

_OF_EVERY_MACHINE = ("", "localhost", "localhost.localdomain", "(none)")


def telling_names(names: Iterable[str]) -> tuple[str, ...]:
    """In lower case, each once, and without the names that any machine may have."""
    plain = (name.strip().rstrip(".").casefold() for name in names)
    return tuple(dict.fromkeys(name for name in plain if name not in _OF_EVERY_MACHINE and len(name.split()) == 1))


def is_same_host(one: str, other: str) -> bool:
    """app1 is app1.example.com, but app1.example.com is not app1.example.org."""
    short, long = sorted((one.casefold(), other.casefold()), key=len)
    is_bare = "." not in short and not short.isdigit()
    return short == long or (is_bare and long.startswith(f"{short}."))
