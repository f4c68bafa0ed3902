"""Environment files, by python-dotenv's parser. Nothing is substituted."""

import io

from dotenv.parser import parse_stream

from intake_audit.formats.document import ConfigText, Malformed, check_limits
from intake_audit.formats.tree import Node, Tree
from intake_audit.model.places import Place


def parse(source: ConfigText) -> Tree:
    root = Node("mapping", 1)
    for count, binding in enumerate(parse_stream(io.StringIO(source.text)), 1):
        text = binding.original.string
        blank_lines_before = text[: len(text) - len(text.lstrip())].count("\n")
        line = binding.original.line + blank_lines_before
        check_limits(Place(source.path), 0, count)
        if text.lstrip().startswith(";"):  # A comment, to systemd.
            continue
        if binding.error:
            raise Malformed(Place(source.path, line), "this is no NAME=value")
        if binding.key is not None:
            root.add(binding.key, Node("null" if binding.value is None else "text", line, binding.value or ""))
    return Tree(source.path, [root], repeats="last wins")
