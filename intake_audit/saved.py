"""Reads the files that users save, and writes new ones without overwriting any."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from intake_audit.errors import BadInput, did_you_mean
from intake_audit.masking import mask
from intake_audit.reconcile import parse_json, read_bytes, same_file
from intake_audit.records import Json

FORMAT = 1
_MOST_MISTAKES = 100


def decode(data: bytes, name: object) -> str:
    """UTF-8, UTF-16, or what Excel and Notepad save in Korea (CP949) and in the West (Windows-1252)."""
    unicode = json.detect_encoding(data)
    try:
        return data.decode(unicode).encode().decode()
    except UnicodeError as error:
        where = getattr(error, "start", 0)
    if unicode == "utf-8":
        for legacy in ("cp949", "cp1252"):
            try:
                text = data.decode(legacy)
            except UnicodeDecodeError:
                continue
            if "\0" not in text and (legacy == "cp1252" or _reads_as_korean(text)):
                return text
    raise BadInput(f"{name}: byte {where}: not text in UTF-8, UTF-16, CP949 or Windows-1252; save it as UTF-8")


def _reads_as_korean(text: str) -> bool:
    """Western accents can form valid CP949 too, but then give rare syllables and Chinese characters."""
    letters = set(re.findall("[가-힣\u4e00-\u9fff\uf900-\ufaff]", text))
    common = sum("가" <= letter <= "힣" and len(letter.encode("euc_kr")) == 2 for letter in letters)
    return 2 * common > len(letters)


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


def load_listing(path: Path, key: str) -> dict[str, Json]:
    """A JSON file that users write for us: one list under `key`."""
    document = load_json(path)
    check_format(document, path)
    known = (key, "format", "$schema")
    for name in document:
        if name not in known and not name.startswith("x-"):
            raise BadInput(f'{path}: top level: unknown key "{name}"{did_you_mean(name, known)}')
    if not isinstance(document.get(key), list):
        raise BadInput(f'{path}: top level: needs "{key}", a list')
    return document


def report_mistakes(path: object, listing: str, entries: list[Json], mistakes: list[list[str]], label: str) -> None:
    """Raises if there are any. Each is named by its entry's place in the list, and by its `label` key."""

    def named(entry: Json) -> str:
        return f" ({entry[label]})" if isinstance(entry, dict) and label in entry else ""

    lines = [
        f"{path}: {listing}/{index}{named(entry)}: {mistake}"
        for index, (entry, found) in enumerate(zip(entries, mistakes, strict=True))
        for mistake in found
    ]
    if lines:
        more = [f"… and {len(lines) - _MOST_MISTAKES:,} more"] if lines[_MOST_MISTAKES:] else []
        raise BadInput("\n".join(map(mask, lines[:_MOST_MISTAKES] + more)))


def is_among(path: Path, inputs: Iterable[Path]) -> bool:
    return any(same_file(str(path), str(given)) for given in inputs)


def refuse_input(path: Path, inputs: Iterable[Path]) -> None:
    if is_among(path, inputs):
        raise BadInput(f"{path}: is an input, and is never written to; name another --out-dir")


def refuse_existing(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise BadInput(f"{path}: is already there, and is never overwritten; move it away, or name another file")


def write_new(path: Path, content: bytes) -> None:
    refuse_existing(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("xb")
        try:
            with file:
                file.write(content)
        except BaseException:
            path.unlink()
            raise
    except OSError as error:
        raise BadInput(f"{path}: cannot be written: {error.strerror}") from None
