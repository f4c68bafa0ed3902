"""A site check from its options to its verdicts. All inputs are read before anything is measured."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from intake_audit.answers import AnswerFile, Answers, read_answers
from intake_audit.answers.entries import Choice, NeedsChoice
from intake_audit.answers.whose import KnownSites
from intake_audit.check import judging
from intake_audit.check.estate import Estate, estate_of, measure_sites
from intake_audit.check.options import Options
from intake_audit.check.waivers import apply_waivers, load_waivers
from intake_audit.files.writing import is_among
from intake_audit.measure import survey
from intake_audit.model.errors import BadInput
from intake_audit.model.hosts import share_a_host
from intake_audit.model.messages import excerpt, listed
from intake_audit.model.records import Audit, Measurement, Origin, Waiver
from intake_audit.rules import load_rules
from intake_audit.runs import evidence
from intake_audit.runs.folder import require_writable, written_by_us
from intake_audit.sites import lands_inside
from intake_audit.sites.naming import NamedSite


class Inputs(NamedTuple):
    estate: Estate
    files: list[AnswerFile]
    answers: Answers | None  # None where an inventory's rows must wait for the sites' names and addresses.
    waivers: list[Waiver]
    ledger: Mapping[str, list[str]] | None


class SharedInputs:
    """Reads each file once, however many sites name it."""

    def __init__(self) -> None:
        self.rules = cache(load_rules)
        self.answers = cache(AnswerFile)


def require_safe_folder(options: Options, sites: Sequence[NamedSite] = ()) -> None:
    folder = options.folder
    require_writable(folder)
    for site in () if options.out_dir else sites:
        if lands_inside(site.site, folder):
            raise BadInput(f"{site.site}: the outputs would land inside this site; name an --out-dir outside it")
    facts = folder / "facts.json"
    if os.path.lexists(facts) and not is_among(facts, options.input_files) and not written_by_us(folder, facts.name):
        raise BadInput(
            f"{facts}: intake-audit did not write this, so it is not overwritten; "
            f"judge by it with --facts={facts}, or move it away"
        )


def write_sample(folder: Path) -> None:
    from intake_audit import gen_site

    try:
        gen_site.write_sample(folder)
    except gen_site.RefusedError as refusal:
        raise BadInput(str(refusal)) from None


def _answers_before_measuring(options: Options, estate: Estate, files: list[AnswerFile]) -> Answers | None:
    """Whatever is wrong with a file is said now. Which site a row is about may be known only later."""
    choice = Choice(options.column, options.row)
    if options.name_in_fleet and not estate.is_by_site:
        return read_answers(files, estate.rules.fields, estate.fields, choice)
    try:
        answers = read_answers(files, estate.rules.fields, estate.fields, choice)
    except NeedsChoice:
        return None
    return None if estate.is_by_site or answers.left_a_choice else answers


def read_inputs(options: Options, shared: SharedInputs | None = None, only: NamedSite | None = None) -> Inputs:
    shared = shared or SharedInputs()
    estate = estate_of(options, shared.rules(options.rules_file), only)
    files = list(map(shared.answers, options.answer_files))
    answers = _answers_before_measuring(options, estate, files)
    waivers = load_waivers(options.waivers, estate.fields) if options.waivers else []
    ledger = None
    if options.ledger:
        from intake_audit.ledger import findings_by_code

        ledger = findings_by_code(options.ledger)
    if options.since and not options.since.is_dir():
        raise BadInput(f"{options.since}: there is no such folder; --since takes a run folder or an output folder")
    require_safe_folder(options, estate.sites)
    return Inputs(estate, files, answers, waivers, ledger)


def measure(options: Options, estate: Estate) -> Measurement:
    if options.facts and options.facts.is_dir():
        return evidence.read_measured_folder(options.facts, estate.fields)
    if options.facts:
        origin = survey.origin_at(datetime.now(UTC), str(options.facts), (evidence.FACTS_FILE_KEY,))
        names = dict.fromkeys(field.site for field in estate.fields if field.site)
        origin = replace(origin, sites=tuple(replace(origin, name=name) for name in names))
        return evidence.read_facts_file(options.facts, estate.fields, origin)
    return measure_sites(estate, options)


def _require_own_replies(answers: Answers, origin: Origin) -> None:
    """Raises for a reply workbook whose questions were about other hosts. A site without a name could be any."""
    for path, hosts in answers.made_for.items():
        if hosts and origin.host_names and not share_a_host(hosts, origin.host_names):
            raise BadInput(
                f"{path}: these questions were about {listed(map(excerpt, hosts), 5)}, but this run is about "
                f"{listed(map(excerpt, origin.host_names), 5)}. Give each engagement its own reply. "
                "If a host was renamed, delete the workbook's hidden column “made for”."
            )


def judge(options: Options, inputs: Inputs, measurement: Measurement) -> Audit:
    estate = inputs.estate
    origin = measurement.origin
    sites = KnownSites(origin.sites or [origin], is_by_site=bool(origin.sites))
    choice = Choice(options.column, options.row)
    answers = inputs.answers or read_answers(inputs.files, estate.rules.fields, estate.fields, choice, sites)
    _require_own_replies(answers, origin)
    judged = judging.judge_fields(estate.fields, answers.typed, measurement.fields, options.lang)
    waivers = apply_waivers(inputs.waivers, judged.checks, datetime.now(UTC).date())
    waived = {waiver.field: waiver for waiver in waivers if waiver.state == "active"}
    failing = judging.failing_fields(judged.checks, options.fail_on, waived)
    return Audit(
        checks=judged.checks,
        summary=judged.summary,
        questions=judged.questions,
        rules_file=estate.rules.kept | {"fields": [field.written for field in estate.fields]},
        origin=origin,
        lang=options.lang,
        waivers=waivers,
        waived=waived,
        failing=failing,
        failure=judging.why_it_fails(judged, failing, options.fail_on, inputs.ledger),
        ledger=inputs.ledger,
        warnings=(*answers.warnings, *measurement.warnings),
        title=options.title,
        name_in_fleet=options.name_in_fleet,
        input_files=tuple(map(str, options.input_files)),
        roster=answers.roster,
    )


def check_site(options: Options) -> Audit:
    inputs = read_inputs(options)
    return judge(options, inputs, measure(options, inputs.estate))
