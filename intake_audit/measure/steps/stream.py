"""What steps work on.

A stream comes in batches, so that the work on each value stays in C. A step gives exactly one batch, which may be
empty, for each that it takes, and whatever it has saved up once they end. That lets one scan of a log drive the steps
of many rules.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from functools import cached_property
from typing import Any

from intake_audit.formats.document import Placed
from intake_audit.model.errors import Reason, Unclear, Unmeasured
from intake_audit.model.messages import excerpt
from intake_audit.model.readings import Spread
from intake_audit.model.records import Rule
from intake_audit.model.secrets import holds_secret
from intake_audit.values.scalars import amount_of, is_no_limit
from intake_audit.values.units import UNITS, UNLIMITED, Amount, Unit, convert


class Block(Sequence[str]):
    """A batch of lines, trimmed and without blank ones. They are cut out of its text only if a step needs them so."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _lines(self) -> list[str]:
        return list(filter(None, map(str.strip, self.text.split("\n"))))

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines)

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, index: Any) -> Any:
        return self._lines[index]


class NumberedLines(list[Placed]):
    """A batch of lines that know their places, with the text that they were trimmed from."""

    text: str


Batch = Sequence[Any]
Stream = Iterator[Batch]
_BARE = re.compile(r"-?[0-9]{1,100}(\.[0-9]{1,100})?")
_MICROSECOND = Unit(UNITS["seconds"].dimension, Fraction(1, 10**6))


@dataclass(frozen=True)
class InUnit:
    """A number that is in the rule's unit already, so the probe's `unit` must not be applied to it again."""

    amount: Amount


class Bytes(int):
    """A size, which a rule with a unit must not take for a bare number."""


def _utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass
class Context:
    """What the steps of one probe share."""

    rule: Rule
    bare_unit: str | None = None
    empty_ok: bool = False
    now: Callable[[], datetime] = _utc_now
    clock: Callable[[], datetime] = _utc_now  # The same moment in the site's zone, which costs a request.
    spread: Spread | None = None
    next_year: datetime | None = None  # When a schedule first fires after its year.

    def amount(self, value: Any) -> Amount:
        """The value as a number in the rule's unit."""
        if isinstance(value, InUnit):
            return value.amount
        if isinstance(value, timedelta):
            return convert(value // timedelta(microseconds=1), _MICROSECOND, self.rule.unit)
        if isinstance(value, Bytes) and self.rule.unit:
            return convert(value, UNITS["bytes"], self.rule.unit)
        if isinstance(value, float):
            value = repr(value) if math.isfinite(value) else ""
        if is_no_limit(value, self.rule):
            return UNLIMITED
        amount = self._converted(value)
        return UNLIMITED if amount == 0 == self.rule.unlimited else amount  # 0m is 0 too.

    def _converted(self, value: Any) -> Amount:
        if isinstance(value, Placed):
            if value.arguments:
                raise Unclear("it is several arguments")
            unit = UNITS[self.rule.unit] if self.rule.unit else None
            if value.convention and not (self.bare_unit and _BARE.fullmatch(value)):
                amount = value.convention(value, unit and unit.dimension)
                if amount is not None:
                    return Fraction(amount, unit.size) if unit else amount
            value = value.plain or value
        if not self.bare_unit:
            return amount_of(value, self.rule, typed=False)
        return convert(
            amount_of(value, replace(self.rule, unit=self.bare_unit, unlimited=None), typed=False),
            UNITS[self.bare_unit],
            self.rule.unit,
        )


Transform = Callable[[Stream, Any, Context], Stream]


def cannot_read(step: str, value: object, why: object) -> Unmeasured:
    where = f" at {value.place}" if isinstance(value, Placed) else ""
    why = "it holds a password or a token" if holds_secret(str(value)) else why  # The cause may quote a part of it.
    detail = f'The step "{step}" cannot read {excerpt(value)}{where}: {why}. Put a "match" or "reject" step before it.'
    return Unmeasured(Reason.UNREADABLE, detail)


def read_each(step: str, batch: Batch, read: Callable[[Any], Any]) -> Batch:
    """What repeats is read once. Times go by identity, since equal ones may be on different clocks."""

    def one(value: Any) -> Any:
        try:
            return read(value)
        except Unclear as why:
            raise cannot_read(step, value, why) from None

    if batch and isinstance(batch[0], str):
        by_text = {value: one(value) for value in dict.fromkeys(batch)}
        return list(map(by_text.__getitem__, batch))
    identities = list(map(id, batch))
    by_identity = {key: one(value) for key, value in dict(zip(identities, batch, strict=True)).items()}
    return list(map(by_identity.__getitem__, identities))


def counted(stream: Stream) -> Generator[Batch, None, Counter[Any]]:
    """For `yield from`: takes in the whole stream, and returns how often each value came."""
    counts: Counter[Any] = Counter()
    for batch in stream:
        counts.update(batch)
        yield []
    return counts
