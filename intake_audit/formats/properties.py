"""Java properties."""

import javaproperties

from intake_audit.formats.document import ConfigText, Malformed, check_limits
from intake_audit.formats.tree import Node, Tree
from intake_audit.model.places import Place


def parse(source: ConfigText) -> Tree:
    root = Node("mapping", 1)
    line = 1
    try:
        for count, element in enumerate(javaproperties.parse(source.text), 1):
            check_limits(Place(source.path), 0, count)
            if isinstance(element, javaproperties.KeyValue):
                root.add(element.key, Node("text", line, element.value))
            line += element.source.count("\n")
    except ValueError:
        raise Malformed(Place(source.path, line), "a \\u escape is not valid") from None
    return Tree(source.path, [root], repeats="last wins")
