"""INI. `configparser` keeps no lines, and refuses a whole file for one repeated key."""

import re
from dataclasses import dataclass, field

from intake_audit.formats.document import ConfigText, Malformed, check_limits
from intake_audit.formats.tree import Node, Tree
from intake_audit.model.places import Place

_SECTION = re.compile(r"\[(.+?)\]\s*(?:[;#].*)?")
_QUOTED = re.compile(r'''(?:"""(.*?)"""|"((?:[^"\\]|\\.)*+|[^"]*)"|'([^']*)'|`([^`]*)`)\s*(?:[;#].*)?''')
_COMMENT = re.compile(r"\s[;#]")


@dataclass
class Ini(Tree):
    _folded: dict[int, dict[str, list[list[Node]]]] = field(default_factory=dict)

    def named(self, node: Node, name: str) -> list[list[Node]]:
        if id(node) not in self._folded:
            index = self._folded[id(node)] = {}
            for spelled, group in node.children.items():
                index.setdefault(spelled.lower(), []).append(group)
        found = self._folded[id(node)].get(name.lower(), [])
        if len(found) > 1 and all(group[0].kind == "mapping" for group in found) and name in node.children:
            return [node.children[name]]
        defaults = self.roots[0].children.get("DEFAULT", [node])[-1]
        if not found and node.kind == "mapping" and node is not self.roots[0] and node is not defaults:
            return self.named(defaults, name)
        return found


def _value(raw: str) -> str:
    quoted = _QUOTED.fullmatch(raw.strip())
    if quoted:
        return next(group for group in quoted.groups() if group is not None).replace('\\"', '"')
    return _COMMENT.split(raw, maxsplit=1)[0].strip()


def parse(source: ConfigText) -> Tree:
    root = section = Node("mapping", 1)
    last = None
    last_indent = 0
    count = 0
    continued: dict[Node, list[str]] = {}
    for number, line in enumerate(source.text.split("\n"), 1):
        text = line.strip()
        if not text or text[0] in ";#":
            continue
        count = count + 1
        indent = len(line) - len(line.lstrip())
        check_limits(Place(source.path), 0, count)
        starts_entry = last and last.text and re.match(r"[\w. -]+=(?!=)|\[.*\]$", text)
        if last and indent > last_indent and not starts_entry:
            continued.setdefault(last, [last.text]).append(_value(text))
        elif text[0] == "[":
            header = _SECTION.fullmatch(text)
            if not header:
                raise Malformed(Place(source.path, number), "a section's name is not closed")
            section = _container(root, header[1].strip(), Node("mapping", number))
            last = None
        else:
            name, *raw = re.split("[=:]" if "=" not in text or re.match(r"[^=:]*:\s", text) else "=", text, maxsplit=1)
            name = name.strip() if raw else _value(name)
            if not name or "\0" in text:
                raise Malformed(Place(source.path, number), "this is no key and value")
            node = Node("text", number, _value(raw[0])) if raw else Node("null", number)
            if name.endswith("[]"):  # PHP's way of writing a list.
                _container(section, name[:-2], Node("list", number)).items.append(node)
            else:
                section.add(name, node)
            last = node if raw else None
            last_indent = indent
    for node, lines in continued.items():
        node.text = "\n".join(lines).strip()
    return Ini(source.path, [root])


def _container(parent: Node, name: str, new: Node) -> Node:
    """A section or list that is opened again goes on."""
    earlier = parent.children.get(name)
    if earlier and earlier[-1].kind == new.kind:
        return earlier[-1]
    parent.add(name, new)
    return new
