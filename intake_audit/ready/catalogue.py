"""Finds the packs: our own, and those that other packages offer through the entry point `intake_audit.packs`."""

import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module
from typing import Any

from intake_audit.model.errors import BadInput
from intake_audit.model.messages import did_you_mean, printable
from intake_audit.model.records import Json, Names
from intake_audit.ready.declaration import Pack, Ready
from intake_audit.ready.outside import BrokenPack, cause_of, load_pack, offered_packs, stand_in

OWN_PACKS = (
    *("linux", "service", "software", "logs", "backup", "tls"),
    *("sshd", "nginx", "apache", "web", "php", "java", "tomcat", "redis", "postgresql", "mysql", "database"),
    *("load", "app"),
)


@cache
def _pack(name: str) -> Pack | BrokenPack:
    """A pack is loaded only when it is asked for."""
    if name in OWN_PACKS:
        own: Pack = import_module(f"intake_audit.packs.{name}").PACK
        return own
    try:
        return load_pack(name)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - another package's code may raise anything
        broken = BrokenPack(f'The pack "{name}" cannot be loaded ({cause_of(error)}).')
        print(printable(f"warning: {broken.detail} Its fields are left out."), file=sys.stderr)
        return broken


@cache
def _outside_names() -> list[str]:
    for name in offered_packs().keys() & OWN_PACKS:
        print(
            f'warning: Another package offers a pack "{name}". That name is taken, so it is left out.', file=sys.stderr
        )
    return [name for name in offered_packs() if name not in OWN_PACKS]


def packs() -> list[Pack]:
    return [pack for pack in map(_pack, (*OWN_PACKS, *_outside_names())) if isinstance(pack, Pack)]


def pack_named(name: str) -> Pack:
    if name not in OWN_PACKS and name not in _outside_names():
        known = [pack.name for pack in packs()]
        hint = did_you_mean(name, known, or_list=False) or "."
        raise BadInput(f'there is no pack "{name}"{hint} The packs are {", ".join(known)}')
    pack = _pack(name)
    if isinstance(pack, BrokenPack):
        raise BadInput(pack.detail)
    return pack


@cache
def fields_of(pack: str) -> dict[str, Ready]:
    """By their whole names."""
    return {f"{pack}_{ready.name}": ready for ready in pack_named(pack).fields}


@cache
def all_fields() -> dict[str, Ready]:
    return {name: ready for pack in packs() for name, ready in fields_of(pack.name).items()}


def find(name: str) -> Ready | None:
    prefix = name.partition("_")[0]
    if prefix not in OWN_PACKS and prefix not in _outside_names():
        return None
    pack = _pack(prefix)
    return stand_in(name, pack) if isinstance(pack, BrokenPack) else fields_of(prefix).get(name)


def words_of_field(name: str) -> dict[str, Any]:
    """The English question stands in for a Korean one, or a description, that a pack leaves out."""
    prefix, _, field = name.partition("_")
    pack = _pack(prefix)
    words = pack.words[field] if isinstance(pack, Pack) else {"en": name}
    return {"ko": words["en"], "about": words["en"], **words}


def _table(words: dict[str, Any], key: str) -> dict[str, list[str]]:
    """Both its keys and its values may list several, with | between them."""
    return {word: values.split("|") for listed, values in words.get(key, {}).items() for word in listed.split("|")}


def _with_shared(name: str) -> dict[str, Any]:
    words = words_of_field(name)
    return (words_of_field(words["names_of"]) if "names_of" in words else {}) | words


def _known(words: dict[str, Any]) -> dict[str, str]:
    return {one: own for own, others in _table(words, "names").items() for one in (own, *others) if one}


def names_of(name: str, given: Mapping[str, str]) -> Names:
    words = _with_shared(name)
    neighbours = [_with_shared(other) for other in words.get("beside", "").split()]
    product = given.get("name", "").lower()
    spellings = words.get("products", {}).get(product, "").replace("|", " ")
    optional = words.get("optional", "")
    ready = find(name)
    # "Unattended upgrades are enabled" says yes in the words that ask for it.
    is_switch = ready and ready.compared.get("type") == "boolean"
    ways_to_ask = re.sub(r"\$\w+|[|+]", " ", " ".join([*words.get("asked", ()), words.get("also", "")]))
    return Names(
        known=_known(words),
        broader=_table(words, "broader"),
        unclear=_table(words, "unclear"),
        optional=optional.split() if isinstance(optional, str) else optional,
        subject=" ".join([words.get("subject", ""), product, spellings, ways_to_ask if is_switch else ""]),
        asked=re.sub(r"\(.*?\)", "", " ".join([name, words["en"], words["ko"], *given.values()])),
        beside=[one for other in neighbours for one in (*_known(other), *_table(other, "broader"))],
        form=words.get("form"),
        if_any_named=words.get("if_any_named"),
        releases=words.get("releases", {}),
        in_version=words.get("in_version"),
        called=words.get("called", "").split(),
        others_called=[word for other in neighbours for word in other.get("called", "").split()],
        like=words.get("like"),
        at_least=words.get("at_least", False),
        is_peak=words.get("is_peak", False),
    )


def rule_for(name: str, lang: str) -> dict[str, Json]:
    ready = find(name)
    assert ready
    question = words_of_field(name)[lang]
    return {"name": name, **ready.compared, "question": question, "source": None, "probe": {"ready": name}}


def rules_of(packs: Iterable[str], lang: str) -> list[dict[str, Json]]:
    """Of the fields that need no parameter."""
    return [
        rule_for(name, lang)
        for pack in dict.fromkeys(packs)
        for name, ready in fields_of(pack).items()
        if not any(parameter.required for parameter in ready.parameters.values())
    ]
