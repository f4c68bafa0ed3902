"""What someone saw, where no probe can look."""

from intake_audit.measure.job import Job
from intake_audit.measure.probes.kind import ProbeKind, Visit, one_by_one
from intake_audit.shapes import DATE, TEXT, VALUE


def _measure(job: Job, _visit: Visit) -> None:
    seen = job.probe["observed"]
    job.place = f"observed by {job.probe['by']} on {job.probe['on']}"
    job.finish(seen if isinstance(seen, list) else [seen])


PROBE = ProbeKind(
    keys={
        "observed": VALUE.about("What someone saw"),
        "by": TEXT.about("Who saw it", required=True),
        "on": DATE.about("When", required=True),
    },
    measure=one_by_one(_measure),
    plan=lambda probe: f"touch nothing: observed by {probe['by']} on {probe['on']}",
)
