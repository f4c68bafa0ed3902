"""A site check from its options to its verdicts. All inputs are read before anything is measured."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from intake_audit.answers import AnswerFile, Answers, read_answers
from intake_audit.answers.entries import Choice
from intake_audit.check import judging
from intake_audit.check.options import Options
from intake_audit.check.progress import progress
from intake_audit.check.waivers import apply_waivers, load_waivers
from intake_audit.files.writing import is_among
from intake_audit.measure import survey
from intake_audit.model.errors import BadInput
from intake_audit.model.hosts import is_same_host
from intake_audit.model.messages import excerpt
from intake_audit.model.records import Audit, Measurement, Origin, Waiver
from intake_audit.rules import Rules, load_rules
from intake_audit.runs import evidence
from intake_audit.runs.folder import require_writable, written_by_us
from intake_audit.sites import lands_inside, site_keys
from intake_audit.sites.site import Access
from intake_audit.sites.variables import own_variables


class Inputs(NamedTuple):
    rules: Rules
    answers: Answers
    waivers: list[Waiver]
    ledger: Mapping[str, list[str]] | None


class SharedInputs:
    """Reads each file once, however many sites name it."""

    def __init__(self) -> None:
        self.rules = cache(load_rules)
        self.answers = cache(AnswerFile)


def access_of(options: Options) -> Access:
    return Access(options.site_name, options.allow_commands, options.ssh_config, options.sudo)


def require_safe_folder(options: Options) -> None:
    folder = options.folder
    require_writable(folder)
    if not options.out_dir and not options.facts and lands_inside(options.site_name, folder):
        raise BadInput(f"{options.site_name}: the outputs would land inside this site; name an --out-dir outside it")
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


def read_inputs(options: Options, shared: SharedInputs | None = None) -> Inputs:
    if options.facts and options.site:
        raise BadInput("--facts and --site do not go together: the first takes the place of measuring the second")
    shared = shared or SharedInputs()
    rules = shared.rules(options.rules_file)
    files = map(shared.answers, options.answer_files)
    answers = read_answers(files, rules.fields, Choice(options.column, options.row))
    waivers = load_waivers(options.waivers, rules.fields) if options.waivers else []
    ledger = None
    if options.ledger:
        from intake_audit.ledger import findings_by_code

        ledger = findings_by_code(options.ledger)
    if options.since and not options.since.is_dir():
        raise BadInput(f"{options.since}: there is no such folder; --since takes a run folder or an output folder")
    require_safe_folder(options)
    return Inputs(rules, answers, waivers, ledger)


def measure(options: Options, rules: Rules) -> Measurement:
    if options.facts and options.facts.is_dir():
        return evidence.read_measured_folder(options.facts, rules.fields)
    if options.facts:
        origin = survey.origin_at(datetime.now(UTC), str(options.facts), (evidence.FACTS_FILE_KEY,))
        return evidence.read_facts_file(options.facts, rules.fields, origin)
    with progress("Measuring", sum(len(inquiry.next_probes(())) for inquiry in rules.inquiries)) as advance:
        keys = site_keys(options.site_name, options.folder)
        return survey.survey(rules.inquiries, access_of(options), own_variables(), keys, advance)


def _require_own_replies(answers: Answers, origin: Origin) -> None:
    """Raises for a reply workbook whose questions were about another host. A site without a name could be any."""
    for typed in (typed for files in answers.typed.values() for rows in files for typed in rows):
        is_own = any(is_same_host(one, other) for one in typed.made_for for other in origin.host_names)
        if typed.made_for and origin.host_names and not is_own:
            raise BadInput(
                f"{typed.at}: these questions were about the host {excerpt(typed.made_for[0])}, but {origin.site} is "
                f"{excerpt(origin.host_names[0])}. Give this site its own reply. If the host was renamed, "
                "delete the workbook's hidden column “made for”."
            )


def judge(options: Options, inputs: Inputs, measurement: Measurement) -> Audit:
    _require_own_replies(inputs.answers, measurement.origin)
    judged = judging.judge_fields(inputs.rules.fields, inputs.answers.typed, measurement.fields, options.lang)
    waivers = apply_waivers(inputs.waivers, judged.checks, datetime.now(UTC).date())
    waived = {waiver.field: waiver for waiver in waivers if waiver.state == "active"}
    failing = judging.failing_fields(judged.checks, options.fail_on, waived)
    return Audit(
        checks=judged.checks,
        summary=judged.summary,
        questions=judged.questions,
        rules_file=inputs.rules.kept,
        origin=measurement.origin,
        lang=options.lang,
        waivers=waivers,
        waived=waived,
        failing=failing,
        failure=judging.why_it_fails(judged, failing, options.fail_on, inputs.ledger),
        ledger=inputs.ledger,
        warnings=(*inputs.answers.warnings, *measurement.warnings),
        title=options.title,
        name_in_fleet=options.name_in_fleet,
        input_files=tuple(map(str, options.input_files)),
    )


def check_site(options: Options) -> Audit:
    inputs = read_inputs(options)
    return judge(options, inputs, measure(options, inputs.rules))
