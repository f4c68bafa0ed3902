"""XML, straight from expat, which gives lines and lets us count what entities expand to."""

from typing import NoReturn
from xml.parsers import expat

from intake_audit.formats.document import MAX_BYTES, ConfigText, Malformed, check_limits, without_stray_bytes
from intake_audit.formats.tree import Node, Tree
from intake_audit.model.places import Place


def parse(source: ConfigText) -> Tree:
    parser = expat.ParserCreate("utf-8")
    top = Node("mapping", 1)
    open_elements: list[tuple[Node, list[str]]] = [(top, [])]
    nodes = characters = 0

    def place() -> Place:
        return Place(source.path, parser.CurrentLineNumber)

    def count(more_nodes: int, more_characters: int) -> None:
        nonlocal nodes, characters
        nodes = nodes + more_nodes
        characters = characters + more_characters
        check_limits(place(), len(open_elements) - 1, nodes)
        if characters > MAX_BYTES:
            raise Malformed(place(), f"more than {MAX_BYTES // 2**20} MiB once its entities are expanded")

    def start(name: str, attributes: dict[str, str]) -> None:
        element = Node("text", parser.CurrentLineNumber)
        open_elements[-1][0].kind = "mapping"
        open_elements[-1][0].add(name.rpartition(":")[2], element)
        open_elements.append((element, []))
        for attribute, value in attributes.items():
            if attribute.partition(":")[0] != "xmlns":
                element.add("@" + attribute.rpartition(":")[2], Node("text", element.line, value))
        count(1 + len(attributes), sum(map(len, attributes.values())))

    def text(data: str) -> None:
        open_elements[-1][1].append(data)
        count(0 if data.isspace() or len(open_elements[-1][1]) == 1 else 1, len(data))

    def end(_name: str) -> None:
        element, pieces = open_elements.pop()
        element.text = "".join(pieces).strip()
        if element.kind == "text" and not element.text:
            element.kind = "null"

    def refuse_entity(*_details: object) -> NoReturn:
        raise Malformed(place(), "it uses an external entity, and those are never read")

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = text
    parser.ExternalEntityRefHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(without_stray_bytes(source.text).encode(), True)
    except expat.ExpatError as error:
        raise Malformed(Place(source.path, error.lineno), f"not valid XML ({expat.ErrorString(error.code)})") from None
    return Tree(source.path, [top], repeats="add up")
