"""The entity-match ledger. All checking is check_ledger.py's; this adds the review and the import."""

import gc
from pathlib import Path
from typing import NamedTuple

from intake_audit.check_ledger import STANDARD, LedgerError, Limits, find_issues, parse_ledger, read_ledger
from intake_audit.model.errors import BadInput
from intake_audit.model.records import Json


class Checked(NamedTuple):
    ledger: dict[str, Json]
    issues: list[dict[str, str]]
    sha256: str | None


def check_file(path: Path, limits: Limits = STANDARD, *, hashed: bool = False) -> Checked:
    collecting = gc.isenabled()
    gc.disable()  # A ledger has no cycles, and looking for them is half the time of a large one.
    try:
        text = read_ledger(str(path), limits)
        digest = None
        if hashed:
            import hashlib

            digest = hashlib.sha256(text.encode()).hexdigest()
        ledger = parse_ledger(text, limits)
        del text
        return Checked(ledger, find_issues(ledger), digest)
    except LedgerError as error:
        raise BadInput(f"{path}: {error}") from error
    finally:
        if collecting:
            gc.enable()
