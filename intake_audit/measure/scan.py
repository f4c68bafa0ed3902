"""Reads each file once, for all the probes that take its lines."""

import io
import re
from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from typing import NamedTuple

from intake_audit.formats.document import placed
from intake_audit.formats.unknowns import masked_out
from intake_audit.measure import text
from intake_audit.measure.pipeline import Pipeline
from intake_audit.measure.probes.probe import Lines
from intake_audit.measure.replies import Replies
from intake_audit.measure.steps.stream import Batch, NumberedLines
from intake_audit.model.errors import Reason, Unmeasured
from intake_audit.model.places import Place
from intake_audit.model.requests import Status
from intake_audit.model.secret_forms import PARTS
from intake_audit.sites import deadline
from intake_audit.sites.paths import WILDCARD, Paths
from intake_audit.sites.site import Site

_NUMBERED_LINES, _NUMBERED_FILES = 2000, 20  # Beyond these, numbering each line would slow a scan several times.
_COMPARED_BYTES = 4096
# A step that looks for one of these may count otherwise once their values are masked.
_SECRET_WORD = re.compile(f"{PARTS['NAMED']}|bearer", re.IGNORECASE)


def _unfinished(pipelines: Sequence[Pipeline]) -> list[Pipeline]:
    return [pipeline for pipeline in pipelines if pipeline.reading is None]


@contextmanager
def _together(pipelines: Sequence[Pipeline]) -> Iterator[None]:
    """Work that several probes wait for. All are charged its time, and its failure is theirs."""
    started = deadline.working_time()
    try:
        with deadline.within(max(pipeline.seconds_left for pipeline in pipelines), pipelines[0].abandoned):
            yield
    except Unmeasured as error:
        for pipeline in pipelines:
            pipeline.fail(error)
    for pipeline in pipelines:
        pipeline.charge(deadline.working_time() - started)


def _batches(name: str, real: str, encoding: str, replies: Replies, *, numbered: bool) -> Generator[Batch, None, None]:
    content = replies.configs.already_read(real)
    with replies.paths.open(real) if content is None else nullcontext(io.BytesIO(content)) as file:
        before = 0
        for block in text.read_blocks(file, name, encoding or None):
            lines = block.text.split("\n") if numbered else []
            numbered = numbered and before + len(lines) <= _NUMBERED_LINES
            trimmed = enumerate(map(str.strip, lines if numbered else ()), before + 1)
            batch = NumberedLines(placed(line, Place(name, number)) for number, line in trimmed if line)
            batch.text = block.text
            yield batch if numbered else block
            before += len(lines) - 1


def _feed(pipelines: Sequence[Pipeline], batches: Iterator[Batch]) -> None:
    """One that fails drops out, and the others go on."""
    while waiting := _unfinished(pipelines):
        batch = None
        with _together(waiting):
            batch = next(batches, None)
        if batch is None:
            return
        for pipeline in _unfinished(waiting):
            with pipeline.working():
                pipeline.feed(batch)


class _State(NamedTuple):
    """What shows whether a file was rotated or cut."""

    status: Status | None
    start: object = None  # A log that is cut and grows past its old size shows only in this.

    def only_grew_to(self, after: "_State") -> bool:
        if not self.status or not after.status:
            return self.status == after.status
        is_same_file = self.status.inode == after.status.inode and self.start == after.start
        return is_same_file and self.status.bytes <= after.status.bytes


def _states(
    pipelines: Sequence[Pipeline], reals: list[str], site: Site, earlier: Mapping[str, _State] | None = None
) -> dict[str, _State]:
    states = dict.fromkeys(reals, _State(None))
    with _together(pipelines):
        for real, status in zip(reals, site.statuses(reals), strict=True):
            first = earlier[real].status if earlier else status
            states[real] = _State(status)
            if first and first.bytes > text.CHUNK:  # A smaller one is read in one piece.
                with suppress(Unmeasured):  # Reading it meets the same fault.
                    states[real] = _State(status, site.stamp(real, head=_COMPARED_BYTES))
    return states


def _require_unmasked(pipeline: Pipeline, name: str, real: str, lines: Lines, site: Site) -> None:
    site.require_part(real, lines.request.part)
    if site.is_masked(real) and _SECRET_WORD.search(str([step.argument for step in pipeline.probe.then])):
        raise masked_out(name)


def scan(wanted: Mapping[Pipeline, Lines], replies: Replies) -> None:
    site = replies.site
    files = {pipeline: replies.to(lines.request) for pipeline, lines in wanted.items()}
    readers: dict[tuple[str, str, str], list[Pipeline]] = defaultdict(list)
    for pipeline, lines in wanted.items():
        for real, name in files[pipeline].items():
            readers[name, real, lines.encoding or ""].append(pipeline)
            try:
                _require_unmasked(pipeline, name, real, lines, site)
            except Unmeasured as error:
                pipeline.fail(error)
    # The sizes under /proc mean nothing, and nothing is rotated in a bundle.
    reals = [real for _, real, _ in readers if not real.startswith(("proc/", "sys/")) and not site.collected]
    before = _states(list(wanted), reals, site)
    for (name, real, encoding), pipelines in sorted(readers.items()):
        numbered = any(len(files[pipeline]) <= _NUMBERED_FILES for pipeline in pipelines)
        with closing(_batches(name, real, encoding, replies, numbered=numbered)) as batches:
            _feed(pipelines, batches)
    after = _states(list(wanted), reals, site, before)
    moved = {real for real in reals if not before[real].only_grew_to(after[real])}
    afresh = Paths(site)
    for pipeline in _unfinished(list(wanted)):
        with pipeline.working():
            pattern = wanted[pipeline].request.path
            same_names = not WILDCARD.search(pattern) or afresh.files(pattern) == files[pipeline]
            if not same_names or not moved.isdisjoint(files[pipeline]):
                detail = f"{pattern} was rotated or cut while it was read, so lines may be missed. Run again."
                raise Unmeasured(Reason.UNREADABLE, detail)
            pipeline.finish()
