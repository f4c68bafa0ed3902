"""fleet.json and fleet.html: all the sites side by side."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import quote

from intake_audit import __version__
from intake_audit.files.listings import FORMAT
from intake_audit.language.words import words_for
from intake_audit.model.records import Json
from intake_audit.reconcile import EXACT, IN_RANGE, MISMATCH, VERDICTS, to_json
from intake_audit.reports import PAGE
from intake_audit.reports.amounts import Amounts
from intake_audit.reports.outcome import Outcome
from intake_audit.reports.rendering import render
from intake_audit.reports.rows import anchor
from intake_audit.runs.changes import comparable


class GridCell(NamedTuple):
    verdict: str
    fact: Json
    rule: Mapping[str, Json]
    meaning: object  # Equal where two sites have the same fact; None where there is none.
    reading: object  # Facts in other units or types are not compared.


class SiteResult(NamedTuple):
    name: str
    summary: Mapping[str, int] | None = None
    error: str | None = None
    failure: str | None = None
    cells: Mapping[str, GridCell] = {}
    changes: int = 0
    notes: Sequence[str] = ()

    @property
    def link(self) -> str:
        return f"./{quote(self.name)}/{PAGE}"


class Difference(NamedTuple):
    usual: str | None
    sites: int
    odd: dict[str, str]  # Each site that differs, with its fact.


def result_of(name: str, outcome: Outcome) -> SiteResult:
    audit = outcome.audit
    cells = {}
    for check in audit.checks:
        rule = check.rule
        fact = check.finding["fact"]
        meaning = None if fact is None else comparable(fact, as_set=rule.kind == "set")
        cells[rule.name] = GridCell(check.verdict, fact, rule.written, meaning, (rule.unit, rule.per))
    return SiteResult(name, audit.summary, None, audit.failure, cells, len(outcome.changes), outcome.notes)


def _negated_question(field: str, sites: Sequence[SiteResult]) -> str | None:
    """Such as "Is root login disabled?", where every site asks that. Its yes is the fact's no."""
    rules = [site.cells[field].rule for site in sites if field in site.cells]
    questions = {rule.get("question") or field if rule.get("negated") else None for rule in rules}
    return questions.pop() if len(questions) == 1 else None


def _worded(field: str, sites: Sequence[SiteResult], lang: str) -> dict[str, str]:
    """Each site's fact, rounded so that two which differ do not look the same."""
    cells = {site.name: site.cells[field] for site in sites if field in site.cells}
    facts = [cell.fact for cell in cells.values()]
    negated = {"negated": bool(_negated_question(field, sites))}
    rules = {cell.reading: {**cell.rule, **negated} for cell in cells.values()}
    amounts = {reading: Amounts(rule, lang, facts) for reading, rule in rules.items()}
    return {name: amounts[cell.reading].say(cell.fact) for name, cell in cells.items()}


def _difference(field: str, sites: Sequence[SiteResult], texts: Mapping[str, str]) -> Difference | None:
    """A site that could not be measured differs from none. With no majority, no site is the odd one."""
    cells = {site.name: cell for site in sites if (cell := site.cells.get(field)) and cell.meaning is not None}
    readings = Counter(cell.reading for cell in cells.values()).most_common(1)
    cells = {name: cell for name, cell in cells.items() if cell.reading == readings[0][0]}
    ranked = Counter(cell.meaning for cell in cells.values()).most_common(2)
    if len(ranked) < 2:
        return None
    (usual, count), (_, second) = ranked
    if count == second:
        return Difference(None, 0, {name: texts[name] for name in cells})
    text = next(texts[name] for name, cell in cells.items() if cell.meaning == usual)
    return Difference(text, count, {name: texts[name] for name, cell in cells.items() if cell.meaning != usual})


def render_fleet(sites: Sequence[SiteResult], lang: str, title: str | None) -> dict[str, bytes]:
    fields = sorted({field for site in sites for field in site.cells})
    summaries = [site.summary for site in sites if site.summary]
    judged = [summary for summary in summaries if summary[EXACT] + summary[IN_RANGE] + summary[MISMATCH]]
    facts = {field: _worded(field, sites, lang) for field in fields}
    differences = {field: found for field in fields if (found := _difference(field, sites, facts[field]))}
    page = render(
        "fleet.html.j2",
        w=words_for(lang),
        lang=lang,
        version=__version__,
        made_at=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        sites=sites,
        title=title,
        fields=fields,
        labels={field: _negated_question(field, sites) or field for field in fields},
        facts=facts,
        verdicts=VERDICTS,
        totals={verdict: sum(summary[verdict] for summary in summaries) for verdict in VERDICTS},
        differing=sum(summary[MISMATCH] > 0 for summary in judged),
        unread=[site for site in sites if not site.summary],
        unjudged=len(summaries) - len(judged),
        differences=dict(sorted(differences.items(), key=lambda item: item[1].usual is None)),
        links={site.name: site.link for site in sites},
        anchor=anchor,
    )
    document = {
        "format": FORMAT,
        "sites": {site.name: {"summary": site.summary, "error": site.error} for site in sites},
    }
    return {"fleet.json": to_json(document), "fleet.html": page}
