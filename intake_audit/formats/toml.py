"""TOML. tomlkit keeps each value's spelling but no lines, so the key is the place."""

from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Item

from intake_audit.formats.document import ConfigText, Key, Lookup, Malformed, check_limits, placed, without_stray_bytes
from intake_audit.formats.tree import Node, Tree
from intake_audit.model.places import At, Place


class Toml(Tree):
    def lookup(self, key: Key) -> Lookup:
        here = Place(self.path, kind=At.PART, part=str(key))
        values = super().lookup(key).values
        return Lookup([placed(v, here if v.place.kind == At.FILE else v.place, plain=v.plain) for v in values])


def parse(source: ConfigText) -> Tree:
    count = 0

    def build(item: Any, depth: int) -> Node:
        nonlocal count
        count += 1
        check_limits(Place(source.path), depth + isinstance(item, Mapping | list), count)
        if isinstance(item, Mapping):
            node = Node("mapping", None)
            node.children = {name: [build(child, depth + 1)] for name, child in item.items()}
            return node
        if isinstance(item, list):
            node = Node("list", None)
            node.items = [build(child, depth + 1) for child in item]
            return node
        if isinstance(item, str | bool):
            return Node("text", None, str(item).lower() if isinstance(item, bool) else str(item))
        node = Node("text", None, item.as_string().strip() if isinstance(item, Item) else str(item))
        if isinstance(item, int | float):
            node.plain = str(int(item)) if isinstance(item, int) else node.text.replace("_", "").removeprefix("+")
        return node

    try:
        return Toml(source.path, [build(tomlkit.parse(without_stray_bytes(source.text)), 0)])
    except (TOMLKitError, RecursionError, ValueError) as error:
        line = getattr(error, "line", None)
        raise Malformed(Place(source.path, line), "not valid TOML") from None
