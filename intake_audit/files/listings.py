"""Reads the JSON files that users save, and names their mistakes."""

from pathlib import Path

from intake_audit.files.text import decode
from intake_audit.model.errors import BadInput
from intake_audit.model.messages import did_you_mean, printable
from intake_audit.model.records import Json
from intake_audit.model.secrets import mask
from intake_audit.reconcile import parse_json, read_bytes

FORMAT = 1
_MOST_MISTAKES = 100


def load_json(path: Path) -> dict[str, Json]:
    document = parse_json(decode(read_bytes(str(path)), path), str(path))
    if not isinstance(document, dict):
        raise BadInput(f"{path}: top level: must be a JSON object")
    return document


def check_format(document: dict[str, Json], path: object) -> None:
    number = document.get("format", FORMAT)
    if type(number) is int and number > FORMAT:
        raise BadInput(f"{path}: format {number} is newer than this release reads ({FORMAT}); upgrade intake-audit")
    if isinstance(number, bool) or number != FORMAT:
        raise BadInput(f'{path}: top level: "format" must be {FORMAT}')


def load_listing(path: Path, key: str, *other_keys: str) -> dict[str, Json]:
    """A JSON file that users write for us: one list under `key`."""
    document = load_json(path)
    check_format(document, path)
    known = (key, *other_keys, "format", "$schema")
    for name in document:
        if name not in known and not name.startswith("x-"):
            raise BadInput(f'{path}: top level: unknown key "{name}"{did_you_mean(name, known)}')
    if not isinstance(document.get(key), list):
        raise BadInput(f'{path}: top level: needs "{key}", a list')
    return document


def report_mistakes(path: object, listing: str, entries: list[Json], mistakes: list[list[str]], label: str) -> None:
    """Raises if there are any. Each is named by its entry's place in the list, and by its `label` key."""

    def named(entry: Json) -> str:
        return printable(f" ({entry[label]})") if isinstance(entry, dict) and label in entry else ""

    lines = [
        f"{path}: {listing}/{index}{named(entry)}: {mistake}"
        for index, (entry, found) in enumerate(zip(entries, mistakes, strict=True))
        for mistake in found
    ]
    if lines:
        more = [f"… and {len(lines) - _MOST_MISTAKES:,} more"] if lines[_MOST_MISTAKES:] else []
        raise BadInput("\n".join(map(mask, lines[:_MOST_MISTAKES] + more)))
