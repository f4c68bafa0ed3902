"""The names in a folder."""

from intake_audit.errors import Reason, Unmeasured
from intake_audit.measure.job import Job
from intake_audit.measure.probes.kind import ProbeKind, Visit, one_by_one
from intake_audit.shapes import TEXT


def _measure(job: Job, visit: Visit) -> None:
    job.place = pattern = job.probe["names"]
    matches = visit.root.glob(pattern)
    if not matches.paths and matches.passed_over and not job.probe.get("empty_ok"):
        raise Unmeasured(
            Reason.NOT_FOUND,
            f"The folder holds names, but none matches {pattern}. "
            'Correct it, or say "empty_ok": true if none is a true result.',
        )
    job.finish([path.rpartition("/")[2] for path in matches.paths])


PROBE = ProbeKind(
    keys={"names": TEXT.about("The last part of each path that matches this glob")},
    measure=one_by_one(_measure),
    plan=lambda probe: f"list the names {probe['names']}",
    paths=lambda probe: [probe["names"]],
)
