"""The answer to an HTTP GET. Rules that make the same request share one."""

import re
from collections.abc import Iterator, Sequence

from intake_audit import formats
from intake_audit.errors import Reason, Unmeasured
from intake_audit.formats.document import Source
from intake_audit.masking import mask
from intake_audit.measure import text
from intake_audit.measure.job import Job, together
from intake_audit.measure.probes.config import KEY, look_up
from intake_audit.measure.probes.kind import ENCODING, ProbeKind, Visit
from intake_audit.measure.steps.stream import Block
from intake_audit.measure.urls import split_url
from intake_audit.measure.variables import VARIABLE, expand, variable_mistake
from intake_audit.records import Probe
from intake_audit.shapes import BOOLEAN, TEXT, TEXT_MAP

# A server may rightly answer with what these asked for. Any other header that comes back is a secret on its way out.
_PUBLIC_HEADERS = re.compile("accept.*|content-type|host|user-agent", re.IGNORECASE)
_SHORTEST_SECRET = 6


def _measure(jobs: Sequence[Job], visit: Visit) -> None:
    from intake_audit.measure.web import get

    probe, response = jobs[0].probe, None
    place = mask(probe["http"])
    for job in jobs:
        job.place = place
    with together(jobs):
        url = split_url(expand(probe["http"], visit.variables, url=True))
        headers = {name: expand(value, visit.variables) for name, value in probe.get("headers", {}).items()}
        private = [value for name, value in headers.items() if not _PUBLIC_HEADERS.fullmatch(name)]
        secrets = [url.password or "", *private, *(value.rpartition(" ")[2] for value in private)]
        for job in jobs:
            job.secrets = [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]
        response = get(url, headers, visit.root.site, want_body=any("header" not in job.probe for job in jobs))
    documents = {}
    for job in jobs:
        if response is None or job.result:
            continue
        with job.attempt():
            if "header" in job.probe:
                values = response.headers.get_all(job.probe["header"])
                if not values:
                    raise Unmeasured(
                        Reason.NOT_FOUND, f"The answer has no header {job.probe['header']}. Check its name."
                    )
                job.place = f"{place}, header {job.probe['header']}"
                job.finish([str(value).strip() for value in values])
                continue
            encoding = job.probe.get("encoding")
            body = text.decode(response.body, place, encoding)
            if "key" not in job.probe:
                job.finish(Block(body))
                continue
            if encoding not in documents:
                documents[encoding] = formats.parse("json", Source(f"{place} body", body))
            look_up(documents[encoding], job)
    for job in jobs:
        job.withhold_secrets()


def _mistakes(probe: Probe) -> Iterator[str]:
    if not re.match(r"https?://", probe["http"], re.IGNORECASE) and not VARIABLE.match(probe["http"]):
        yield '"http" must be a URL that starts with http:// or https://'
    if "key" in probe and "header" in probe:
        yield 'give "key" or "header", not both'
    for name, value in probe.get("headers", {}).items():
        if mistake := variable_mistake(value):
            yield f"the header {name} {mistake}"


PROBE = ProbeKind(
    keys={
        "http": TEXT.also(variable_mistake).about("A URL to GET: the body's lines"),
        "key": KEY.about("A value of the body's JSON"),
        "enabled_only": BOOLEAN.about("Of a mapping's keys, only those whose value is on, yes, true or 1"),
        "header": TEXT.about("A header of the answer"),
        "headers": TEXT_MAP.about("Headers to send; ${INTAKE_NAME} works in their values"),
        "encoding": ENCODING,
    },
    measure=_measure,
    plan=lambda probe: f"GET {probe['http']}" + "".join(f", with {name}: ***" for name in probe.get("headers", ())),
    mistakes=_mistakes,
    shared=lambda probe: (probe["http"], tuple(probe.get("headers", {}).items())),
)
