"""Which well-known product a process, a package or a unit is, by the table beside this file."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from intake_audit.linux.processes import Process
from intake_audit.linux.software import KNOWN, Known
from intake_audit.ready.declaration import words_beside

AGENT_ROLES = ("monitoring", "logs", "antivirus", "backup", "management")
_NOTHING = "(?!)"
# Only these have another product's name among their arguments. An editor that has jenkins.war open is no Jenkins.
_RUNS_OTHERS = re.compile(r"java|jsvc(?:\.exec)?|(?:platform-)?python[\d.]*|ruby[\d.]*|perl|beam\.smp")


class Product(NamedTuple):
    key: str
    role: str
    name: str
    program: str = _NOTHING
    main: str = _NOTHING
    package: str = ""
    unit: str = ""
    called: str = ""

    @property
    def known(self) -> Known | None:
        return Known(self.package) if self.package else KNOWN.get(self.key)

    @property
    def units(self) -> list[str]:
        return self.unit.split() or [self.key.replace(" ", "-")]

    @property
    def spellings(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.key, self.name.lower(), *self.called.split("|")])))


@cache
def products() -> dict[str, Product]:
    table = words_beside(__file__)
    return {key: Product(key, role, **row) for role, rows in table.items() for key, row in rows.items()}


@lru_cache(maxsize=4096)
def _products_in(program: str, words: tuple[str, ...]) -> tuple[Product, ...]:
    return tuple(
        one
        for one in products().values()
        if re.fullmatch(one.program, program)
        or (one.main != _NOTHING and any(map(re.compile(one.main).fullmatch, words)))
    )


def products_of(process: Process) -> tuple[Product, ...]:
    """Tomcat's process is both Tomcat and Java."""
    words = process.arguments if _RUNS_OTHERS.fullmatch(process.program) else process.arguments[:1]
    return _products_in(process.program, tuple(words))


def with_role(*roles: str) -> Iterator[Product]:
    return (product for product in products().values() if product.role in roles)


def names_table(*roles: str) -> dict[str, str]:
    """For the `names` in a field's words."""
    return {product.key: "|".join(product.spellings) for product in with_role(*roles)}
