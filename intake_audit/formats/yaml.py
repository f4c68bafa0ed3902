"""YAML, built from a parser's events: scalars keep their spelling, and the limits apply before anything is expanded."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from intake_audit.formats.document import ConfigText, Malformed, check_limits, without_stray_bytes
from intake_audit.formats.tree import Kind, Node, Tree
from intake_audit.model.places import Place

_MERGE = "<<"


class _Built(NamedTuple):
    node: Node
    size: int  # In nodes, with aliases expanded.
    height: int


def _scalar_kind(event: Any) -> Kind:
    if event.tag and not event.tag.startswith("tag:yaml.org") and event.tag != "!":
        return "unknown"  # !env, !include, !vault: the program fills it in.
    if event.style or event.tag == "tag:yaml.org,2002:str":
        return "text"
    if event.value in ("", "~", "null", "Null", "NULL"):
        return "null"
    if event.value in ("true", "false"):
        return "boolean"
    return "number" if re.fullmatch(r"0|-?[1-9][0-9]*|-?(0|[1-9][0-9]*)\.[0-9]*[1-9]", event.value) else "text"


class _Builder:
    def __init__(self, path: str, library: Any, events: Iterator[Any]) -> None:
        self.path = path
        self.library = library
        self.events = events
        self.total = 0
        self.anchors: dict[str, _Built] = {}

    def documents(self) -> list[Node]:
        return [self.build(event, 0).node for event in self.events if isinstance(event, self.library.NodeEvent)]

    def build(self, event: Any, depth: int) -> _Built:
        line = event.start_mark.line + 1
        before = self.total
        place = Place(self.path, line)
        if isinstance(event, self.library.AliasEvent):
            if event.anchor not in self.anchors:
                raise Malformed(place, "an alias names no finished anchor")
            built = self.anchors[event.anchor]
            self.total += built.size
            check_limits(place, depth + built.height, self.total)
            return built
        self.total += 1
        scalar = isinstance(event, self.library.ScalarEvent)
        check_limits(place, depth + (not scalar), self.total)
        if scalar:
            node = Node(_scalar_kind(event), line, event.value)
            height = 0
        else:
            parts = []
            while not isinstance(inner := next(self.events), self.library.CollectionEndEvent):
                parts.append(self.build(inner, depth + 1))
            nodes = [part.node for part in parts]
            height = 1 + max((part.height for part in parts), default=0)
            node = Node("list" if isinstance(event, self.library.SequenceStartEvent) else "mapping", line)
            if event.tag and not event.tag.startswith("tag:yaml.org") and event.tag != "!override":
                node.kind = "unknown"
            elif node.kind == "list":
                node.items = nodes
            else:
                _fill_mapping(node, nodes)
        built = _Built(node, self.total - before, height)
        if event.anchor:
            self.anchors[event.anchor] = built
        return built


def _fill_mapping(mapping: Node, nodes: list[Node]) -> None:
    merged = []
    for name, value in zip(nodes[::2], nodes[1::2], strict=True):
        if name.kind in ("mapping", "list"):
            mapping.kind = "unknown"  # An unquoted {{ template }}.
        elif name.text == _MERGE:
            merged += value.items or [value]
        else:
            mapping.add(name.text, value)
    for other in merged:  # A mapping's own keys win, and then the earlier merge.
        for inherited, group in other.children.items():
            mapping.children.setdefault(inherited, group)


def parse(source: ConfigText) -> Tree:
    """ruamel.yaml reads YAML 1.2, such as [::1]. It is twenty times slower and refuses tabs, so libyaml goes first."""
    text = without_stray_bytes(source.text)
    with suppress(yaml.YAMLError):
        events = yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        return Tree(source.path, _Builder(source.path, yaml, events).documents())
    from ruamel import yaml as yaml_1_2
    from ruamel.yaml.error import YAMLError

    try:
        return Tree(source.path, _Builder(source.path, yaml_1_2, yaml_1_2.YAML(pure=True).parse(text)).documents())
    except (YAMLError, AssertionError, ValueError) as error:  # It asserts on a %YAML that it does not know.
        mark = getattr(error, "problem_mark", None)
        raise Malformed(Place(source.path, mark and mark.line + 1), "not valid YAML") from None
