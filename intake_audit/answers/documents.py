"""Answers in JSON and YAML: one object, from field name to answer."""

from intake_audit import formats
from intake_audit.answers.entries import Entry
from intake_audit.formats.document import ConfigText, Malformed
from intake_audit.formats.tree import Node, Tree
from intake_audit.model.errors import BadInput, Unclear, Unmeasured
from intake_audit.model.records import Json, Typed
from intake_audit.reconcile import parse_number


def _value(node: Node) -> Json:
    if node.kind == "number":
        return parse_number(node.text)
    if node.kind == "boolean":
        return node.text == "true"
    if node.kind == "list":
        return list(map(_value, node.items))
    if node.kind == "mapping":
        if any(len(group) > 1 for group in node.children.values()):
            raise Unclear("a key inside it is there twice")
        return {name: _value(child) for name, [child] in node.children.items()}
    if node.kind == "unknown":
        raise Unclear("it is a tag or a template, not a value")
    return None if node.kind == "null" else node.text


def _typed(node: Node, name: str) -> Typed:
    at = f"{name}:{node.line}"
    try:
        return Typed(_value(node), at)
    except Unclear as why:
        return Typed(node.text or "…", at, str(why))
    except ValueError as error:
        raise BadInput(f"{name}: line {node.line}: {error}") from None


def read_document(text: str, name: str, format_name: str) -> list[Entry]:
    try:
        tree = formats.parse(format_name, ConfigText(name, text.replace("\r\n", "\n").replace("\r", "\n")))
    except Malformed as error:
        line = error.place.number
        raise BadInput(f"{name}: {f'line {line}: ' if line else ''}{error.cause}") from None
    except Unmeasured as error:
        raise BadInput(f"{name}: {error.detail}") from None
    assert isinstance(tree, Tree)
    roots = [root for root in tree.roots if root.kind != "null"]
    if not roots or any(root.kind != "mapping" for root in roots):
        raise BadInput(f"{name}: top level: must be an object, from each field's name to its answer")
    return [
        Entry((label,), _typed(node, name), label if " " in label.strip() or not label.isascii() else None)
        for root in roots
        for label, nodes in root.children.items()
        for node in nodes
        if label != "$schema"
    ]
