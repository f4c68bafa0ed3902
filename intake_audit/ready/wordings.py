"""The ways in which people ask for each ready probe, from the words of its pack.

A question fits a wording only when every word of it is accounted for. An unknown word may change what is asked.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from intake_audit.ready.catalogue import all_fields, words_of_field
from intake_audit.ready.terms import Phrases, phrases, terms


class Wording(NamedTuple):
    field: str
    slots: tuple[Phrases, ...]  # The first is the subject, which a heading may supply.
    others: Phrases
    not_with: Phrases
    given: Mapping[str, str]


def _values(table: str) -> Iterator[tuple[str, str]]:
    for values, spellings in terms()["values"][table].items():
        yield from ((value, spellings or value) for value in values.split("|"))


def _filled_in(asked: str) -> Iterator[tuple[str, dict[str, str]]]:
    """A wording with a <parameter:table> is one wording for each value of that table."""
    if parameter := re.search(r"<(\w+):(\w+)>", asked):
        for value, spellings in _values(parameter[2]):
            yield asked.replace(parameter[0], spellings), {parameter[1]: value}
    else:
        yield asked, {}


@cache
def wordings() -> list[Wording]:
    found = []
    for field, ready in all_fields().items():
        words = words_of_field(field)
        is_switch = ready.compared.get("type") == "boolean" or words.get("yes_or_no")
        others = phrases(f"$filler|{words.get('also', '')}{'|$on|$off|$status|$yes_or_no' if is_switch else ''}")
        for listed in words.get("asked", ()):
            for asked, given in _filled_in(listed):
                slots = tuple(map(phrases, asked.split(" + ")))
                found.append(Wording(field, slots, others, phrases(words.get("not_with", "")), given))
        if "alone" in words:
            found.append(Wording(field, (phrases(words["alone"]),), frozenset(), frozenset(), {}))
    return found


@cache
def vocabulary() -> frozenset[str]:
    groups = {group for wording in wordings() for group in (*wording.slots, wording.others)}
    return frozenset(word for group in groups for phrase in group for word in phrase)
