"""The table of probes, and the keys that all of them take."""

from collections.abc import Iterator
from importlib import import_module

from intake_audit.errors import did_you_mean
from intake_audit.measure.deadline import DEFAULT_SECONDS
from intake_audit.measure.probes.kind import ProbeKind
from intake_audit.measure.steps import step_mistakes
from intake_audit.reconcile import is_number
from intake_audit.records import Json, Probe
from intake_audit.shapes import BOOLEAN, Shape, key_mistakes, one_of, shape
from intake_audit.values.units import UNITS

# Each is a module with a PROBE. Config files come first, so that a file probe on one finds it already read.
_MODULES = ("config", "file", "names", "link", "sql", "command", "http", "observed")
PROBES: dict[str, ProbeKind] = {name: import_module(f"{__name__}.{name}").PROBE for name in _MODULES}
MAX_TIMEOUT = 86_400

COMMON_KEYS = {
    "then": shape(
        {"type": "array", "items": {"$ref": "#/definitions/step"}},
        lambda steps: isinstance(steps, list),
        "a list of steps",
    ).about("The steps that transform the probe's values, in order"),
    "timeout": shape(
        {"type": "number", "exclusiveMinimum": 0, "maximum": MAX_TIMEOUT},
        lambda seconds: is_number(seconds) and 0 < seconds <= MAX_TIMEOUT,
        f"a number of seconds above 0, up to {MAX_TIMEOUT}",
    ).about(f"Seconds; {DEFAULT_SECONDS} unless given"),
    "unit": one_of(UNITS).about("The unit of bare numbers, where it is not the rule's"),
    "empty_ok": BOOLEAN.about("A pattern or glob that matches nothing is a true result"),
    "fallback": Shape({"$ref": "#/definitions/probe"}, lambda _probe: None).about(
        "A probe to use when this one is not_found"
    ),
}
_ALL_KEYS = {name: {**kind.keys, **COMMON_KEYS} for name, kind in PROBES.items()}


def kind_of(probe: Probe) -> str:
    return next(name for name in PROBES if name in probe)


def with_fallbacks(probe: Probe | None) -> Iterator[Probe]:
    while probe:
        yield probe
        probe = probe.get("fallback")


def probe_mistakes(probe: Json) -> Iterator[str]:
    if not isinstance(probe, dict):
        yield 'a probe is an object, such as {"file": "VERSION"}'
        return
    kinds = [name for name in PROBES if name in probe]
    if len(kinds) == 1:
        mistakes = list(key_mistakes(probe, _ALL_KEYS[kinds[0]]))
        yield from (f"probe: {mistake}" for mistake in mistakes or PROBES[kinds[0]].mistakes(probe))
    elif kinds:
        yield f"a probe is of one kind, but this has {' and '.join(kinds)}"
    else:
        unknown = next((key for key in probe if not any(key in keys for keys in _ALL_KEYS.values())), None)
        yield (
            f'unknown probe "{unknown}"{did_you_mean(unknown, PROBES)}'
            if unknown
            else f"a probe needs one of {', '.join(PROBES)}"
        )
    if isinstance(probe.get("then"), list):
        yield from step_mistakes(probe["then"])
    if "fallback" in probe:
        yield from probe_mistakes(probe["fallback"])
