"""The output of a command. Rules that name the same one share one run of it."""

import shlex
import tempfile
from collections.abc import Sequence

from intake_audit.errors import Reason, Unmeasured, excerpt
from intake_audit.masking import scrub
from intake_audit.measure import text
from intake_audit.measure.job import Job, feed_all, finish_all, together
from intake_audit.measure.probes.kind import ENCODING, ProbeKind, Visit
from intake_audit.shapes import INTEGER, STRING, list_of


def _measure(jobs: Sequence[Job], visit: Visit) -> None:
    argv = jobs[0].probe["command"]
    for job in jobs:
        job.place = shlex.join(argv)
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        status = None
        with together(jobs):
            if not visit.allow_commands:
                detail = "Commands run only with --allow-commands. Read them first, with `intake-audit measure --plan`."
                raise Unmeasured(Reason.NOT_ALLOWED, detail)
            status = visit.root.site.run(argv, visit.variables, stdout, stderr)
        stderr.seek(0)
        complaint = scrub(stderr.readline(1000).decode(errors="replace"), visit.variables.values()).strip()
        for job in jobs:
            if status not in (None, 0, *job.probe.get("exits", ())):
                said = f" and said {excerpt(complaint, 200)}" if complaint else ""
                detail = (
                    f'{argv[0]} exited with status {status}{said}. If that is normal, list it in the probe\'s "exits".'
                )
                job.fail(Unmeasured(Reason.UNREADABLE, detail))
        output = stdout if stdout.seek(0, 2) else stderr
        output.seek(0)
        feed_all(jobs, text.read_blocks(output, "The output", jobs[0].probe.get("encoding")))
    finish_all(jobs)


def _argv_mistake(argv: list[str]) -> str | None:
    return None if argv[0].strip() and "\0" not in "".join(argv) else "must start with a program, and hold no NUL"


PROBE = ProbeKind(
    keys={
        "command": list_of(STRING, "arguments, the program first; there is no shell")
        .also(_argv_mistake)
        .about("The lines of stdout, or of stderr when stdout is empty"),
        "exits": list_of(INTEGER, "exit statuses").about("Exit statuses, beside 0, that are no failure"),
        "encoding": ENCODING,
    },
    measure=_measure,
    plan=lambda probe: f"run {shlex.join(probe['command'])}",
    shared=lambda probe: (tuple(probe["command"]), probe.get("encoding")),
)
