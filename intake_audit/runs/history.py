"""Each field's recent verdicts. Every run hands them on, so no run reads more than the one before it."""

from contextlib import suppress
from typing import NamedTuple

from intake_audit.files.listings import FORMAT, load_json
from intake_audit.model.errors import BadInput
from intake_audit.model.records import Audit, Json
from intake_audit.reconcile import VERDICTS
from intake_audit.runs.kept import KeptRun

FILE_NAME = "history.json"
LENGTH = 12
LETTERS = dict(zip(VERDICTS, "ERMAV", strict=True))
ABSENT = "-"


class History(NamedTuple):
    times: list[str]
    verdicts: dict[str, str]  # A letter a run, the oldest first.

    def document(self) -> dict[str, Json]:
        return {"format": FORMAT, "times": self.times, "verdicts": self.verdicts}


def _stored(run: KeptRun) -> History:
    with suppress(BadInput, KeyError, TypeError, AttributeError):
        document = load_json(run.folder / FILE_NAME)
        times = document["times"]
        verdicts = document["verdicts"]
        letters = "".join(LETTERS.values()) + ABSENT
        sound = all(len(row) == len(times) and not row.strip(letters) for row in verdicts.values())
        if sound and isinstance(times, list) and all(isinstance(time, str) for time in times):
            return History(times, verdicts)
    return History([run.origin.measured_at], {name: LETTERS[f.finding["verdict"]] for name, f in run.fields.items()})


def extended(previous: KeptRun | None, audit: Audit) -> History:
    times, verdicts = _stored(previous) if previous else History([], {})
    absent = ABSENT * len(times)
    return History(
        [*times, audit.origin.measured_at][-LENGTH:],
        {c.rule.name: (verdicts.get(c.rule.name, absent) + LETTERS[c.verdict])[-LENGTH:] for c in audit.checks},
    )
