"""Compose files. What another file or service may supply is ambiguous, since the command line picks the files."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from intake_audit.formats import env, yaml
from intake_audit.formats.document import ConfigText, Key, Lookup, Placed, conflict, may_override
from intake_audit.formats.includes import Includes, beside, literal
from intake_audit.formats.tree import Node, Tree

_LISTS_OF_PAIRS = ("environment", "labels", "annotations", "sysctls", "args")
_READ_BY_DEFAULT = [f"{name}{kind}.y*ml" for name in ("compose", "docker-compose") for kind in ("", ".override")]


def companions(path: str) -> list[str]:
    return [posixpath.join(literal(posixpath.dirname(path)), name) for name in (*_READ_BY_DEFAULT, ".env")]


def _pairs(node: Node) -> Node:
    """NAME=value items, as the mapping that they stand for. A name alone takes its value from the shell."""
    mapping = Node("mapping", node.line)
    for item in node.items:
        name, equals, value = item.text.partition("=")
        mapping.children[name] = [Node("text" if equals else "unknown", item.line, value)]
    return mapping


@dataclass
class _File(Tree):
    def below(self, node: Node, parts: tuple[str, ...], key: Key, lost: list[Placed]) -> list[Node]:
        parent = key.parts[len(key.parts) - len(parts) - 1]
        if node.kind == "list" and parent in _LISTS_OF_PAIRS and parts and not re.fullmatch(r"\*|\d+", parts[0]):
            node = _pairs(node)
        return super().below(node, parts, key, lost)

    def nodes(self, *parts: str) -> list[Node]:
        return self.found(Key(parts, exact=True))


@dataclass
class Compose(_File):
    others: list[_File] = field(default_factory=list)

    def _suppliers(self, key: Key, *, is_set: bool) -> Iterator[Node]:
        """What may add to the key's value, or give it one."""
        if key.parts[0] in ("services", "volumes", "networks", "*") and (not is_set or "*" in key.parts[:2]):
            yield from self.nodes("include")
        if len(key.parts) == 1:
            yield from self.nodes("include") if key.parts[0] in ("services", "volumes", "networks") else ()
        elif key.parts[0] == "services":
            one_value = (
                is_set and "*" not in key.parts and all(n.kind not in ("list", "mapping") for n in self.found(key))
            )
            for tree in () if one_value else (self, *self.others):
                yield from tree.nodes("services", key.parts[1], "extends")
                yield from tree.nodes("services", key.parts[1], "env_file") if "environment" in key.parts else ()

    def lookup(self, key: Key) -> Lookup:
        own = self.find(key)
        for node in self._suppliers(key, is_set=own is not None):
            raise may_override(key, self.place_of(node))
        for other in self.others:
            theirs = other.find(key)
            if theirs and theirs.values and not set(theirs.values) <= set(own.values if own else key.default or ()):
                raise conflict(key, self.path, theirs.values[0].place, "Compose may merge the second over the first")
        return own or super().lookup(key)


def parse(source: ConfigText) -> Tree:
    includes = Includes(source)
    *patterns, env_file = companions(source.path)
    for variables in includes.existing([env_file]):
        if "COMPOSE_FILE" in variables.text and (named := env.parse(variables).find(Key(("COMPOSE_FILE",)))):
            patterns += [literal(beside(source, name)) for name in re.split("[:;]", named.values[0])]
    sources = {posixpath.normpath("/" + one.path.lstrip("/")): one for one in includes.existing(patterns)}
    sources.pop(posixpath.normpath("/" + source.path.lstrip("/")), None)
    others = [_File(one.path, yaml.parse(one).roots) for one in sources.values()]
    return Compose(source.path, yaml.parse(source).roots, others=others)
