"""How a ready probe is declared, and which of its sources gives the fact."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from intake_audit.formats.document import Placed
from intake_audit.measure.probes.probe import Found, Probe
from intake_audit.measure.replies import Replies
from intake_audit.measure.steps.stream import InUnit
from intake_audit.model.messages import did_you_mean
from intake_audit.model.places import At, Place
from intake_audit.model.readings import Basis
from intake_audit.model.records import Json
from intake_audit.model.requests import Handshake, Query, ReadFiles, Request
from intake_audit.packs.view import Given, View, unreadable
from intake_audit.values.units import UNLIMITED

NO_LIMIT = InUnit(UNLIMITED)
RUNNING = Basis.RUNNING
CONFIGURED = Basis.CONFIGURED
_IDENTIFYING = re.compile(r"hostname|ip_addresses|\w+_(?:servers|users)|proxy|network_mounts|(?:server_)?names")

# How a field is compared, as `init` writes it.
NAME = {"kind": "exact", "type": "name"}
NAMES = {"kind": "set", "type": "name"}
NUMBER = {"kind": "exact", "type": "number"}
NUMBERS = {"kind": "set", "type": "number"}
YES_OR_NO = {"kind": "exact", "type": "boolean"}
ZONE = {"kind": "exact", "type": "timezone"}
DATE = {"kind": "exact", "type": "date"}
VERSION = {"kind": "version"}
ANY = {"kind": "exact"}


def about(percent: int, unit: str | None = None, **more: Json) -> dict[str, Json]:
    return {"kind": "tolerance", "tolerance_pct": percent, **({"unit": unit} if unit else {}), **more}


class Parameter(NamedTuple):
    """Its pattern admits nothing that a shell, a query or a program's options could take for more than data."""

    pattern: str
    example: str
    required: bool = False

    def needed(self) -> "Parameter":
        return self._replace(required=True)


PATH = Parameter(r"[^\0\n]+", "/var/lib/app")
GLOB = Parameter(r"[^\0\n]+", "/var/backups/*.dump")
WORD = Parameter(r"\w[\w.@:+$-]*", "name")

# A request; a glob, for the request to read those files; several of these; or a function from the parameters to them.
Need = Request[Any] | str | Sequence["Need"] | Callable[[Given], "Need"]


def _requests_in(need: Need, given: Given) -> Iterator[Request[Any]]:
    if isinstance(need, Request):
        yield need
    elif isinstance(need, str):
        yield ReadFiles(need)
    elif callable(need):
        yield from _requests_in(need(given), given)
    else:
        for one in need:
            yield from _requests_in(one, given)


@dataclass(frozen=True)
class Source:
    """One way to the fact, complete in itself. `read` gives a value or a list of them, from what `needs` names."""

    basis: Basis | None
    needs: Need
    read: Callable[[View], Any]

    def requests(self, given: Given) -> list[Request[Any]]:
        return list(dict.fromkeys(_requests_in(self.needs, given)))


def source(basis: Basis | None, *needs: Need) -> Callable[[Callable[[View], Any]], Source]:
    return lambda read: Source(basis, needs, read)


@dataclass(frozen=True)
class Ready:
    name: str
    compared: Mapping[str, Json]
    sources: Sequence[Source]  # What runs comes before what is configured.
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    moves: bool = False  # The fact changes by itself, as an age does.


@dataclass(frozen=True, kw_only=True)
class SourceProbe(Probe):
    ready: Ready
    source: Source
    given: Given

    def requests(self) -> list[Request[Any]]:
        return self.source.requests(self.given)

    def place(self) -> Place:
        return next((request.place() for request in self.requests()), Place(self.ready.name))

    def basis(self) -> Basis | None:
        return self.source.basis

    def interpret(self, replies: Replies) -> Found:
        view = View(replies, self.given)
        try:
            result = self.source.read(view)
        except (ValueError, IndexError, ZeroDivisionError):  # A file of the kernel's, or a reply, in an unknown form.
            raise unreadable((view.places or [self.place()])[-1], "this") from None
        values = result if isinstance(result, list) else [result]
        by_default = values and all(isinstance(value, Placed) and value.place.kind == At.DEFAULT for value in values)
        if self.ready.compared.get("unlimited") == 0:  # The rule may have another number for it.
            values = [NO_LIMIT if re.fullmatch("0+[A-Za-z]*", str(value)) else value for value in values]
        basis = Basis.DEFAULT if by_default else None
        return Found([values], view.places, view.overridden, basis, view.notes, view.release)

    def identifies(self) -> bool:
        return bool(_IDENTIFYING.fullmatch(self.ready.name))

    def moves(self) -> bool:
        return self.ready.moves or super().moves()

    def binds(self) -> bool:
        """A server that was named, and cannot be asked."""
        return self.source.basis == RUNNING and any(isinstance(one, Query | Handshake) for one in self.requests())


def parameter_mistakes(ready: Ready, given: Mapping[str, Json]) -> Iterator[str]:
    for name, value in given.items():
        parameter = ready.parameters.get(name)
        if parameter is None:
            hint = did_you_mean(name, ready.parameters) if ready.parameters else "; it takes none"
            yield f'unknown parameter "{name}"{hint}'
        elif not re.fullmatch(parameter.pattern, value):
            yield f'the parameter "{name}" must be like "{parameter.example}"'
    for name, parameter in ready.parameters.items():
        if parameter.required and name not in given:
            yield f'needs the parameter "{name}": add "with": {{"{name}": "{parameter.example}"}}'
