"""Where a symlink points."""

from intake_audit.errors import Reason, Unmeasured
from intake_audit.measure.job import Job
from intake_audit.measure.probes.kind import ProbeKind, Visit, one_by_one
from intake_audit.measure.sites.site import missing
from intake_audit.shapes import TEXT


def _measure(job: Job, visit: Visit) -> None:
    job.place = path = job.probe["link"]
    found = visit.root.find(path.rstrip("/"), follow=False)
    if found is None:
        raise missing(path)
    if found.entry.kind != "link":
        raise Unmeasured(
            Reason.UNREADABLE, f"{path} is not a symlink. If this is a copy, copy it again with its links."
        )
    job.finish([found.entry.target])


PROBE = ProbeKind(
    keys={"link": TEXT.about("Where this symlink points, as written")},
    measure=one_by_one(_measure),
    plan=lambda probe: f"read the symlink {probe['link']}",
    paths=lambda probe: [probe["link"]],
)
