"""The command init: a first rules file, from packs and from the customer's questions."""

import sys
from argparse import Namespace
from contextlib import closing

from intake_audit.answers import AnswerFile
from intake_audit.answers.entries import Choice
from intake_audit.check.options import Options
from intake_audit.check.progress import progress
from intake_audit.check.sitecheck import access_of
from intake_audit.files.listings import FORMAT
from intake_audit.files.writing import refuse_existing, write_new
from intake_audit.measure.inquiry import plan
from intake_audit.model.errors import BadInput
from intake_audit.model.messages import printable
from intake_audit.model.records import Json
from intake_audit.ready.catalogue import OWN_PACKS, fields_of, rules_of
from intake_audit.reconcile import to_json
from intake_audit.rules import parse_rules
from intake_audit.rules.drafting import Draft, draft_rules, with_probe
from intake_audit.rules.schema import FILE_NAME, write_schema_beside
from intake_audit.rules.searching import Search
from intake_audit.sites import lands_inside, open_site
from intake_audit.sites.paths import Paths
from intake_audit.sites.variables import VARIABLE

_RUNNERS_UP = 3


def _warn(text: str) -> None:
    print(printable(f"warning: {text}"), file=sys.stderr)


def _searched(drafts: list[Draft], options: Options) -> list[Draft]:
    with closing(open_site(access_of(options), [])) as site:
        search = Search(Paths(site), [draft.rule["name"] for draft in drafts if draft.is_open])
        files = search.files()
        with progress("Reading config files", len(files)) as advance:
            search.look_in(files, advance)
    for what, count in (+search.skipped).items():
        print(f"Skipped {what}: {count:,}")
    return [with_probe(draft.rule, search.fits[draft.rule["name"]]) if draft.is_open else draft for draft in drafts]


def _show(title: str, drafts: list[Draft]) -> None:
    if drafts:
        print(f"{title} ({len(drafts):,}):")
    for rule, advice, others in drafts:
        source = (rule["source"] or "").removeprefix("suggested: ")
        notes = [
            source,
            *rule.get("probe", {}).get("with", {}).values(),
            "asked the other way round" * ("negated" in rule),
        ]
        outcome = ", ".join(filter(None, notes)) if source else advice
        print(printable(f"  {rule.get('question', rule['name'])}{f'  ->  {outcome}' if outcome else ''}"))
        for label in others[:_RUNNERS_UP]:
            print(printable(f"      {'runner-up' if source else 'perhaps'}: {label}"))
        if others[_RUNNERS_UP:]:
            print(f"      and {len(others) - _RUNNERS_UP:,} more")


def _drafted(options: Options, packed: set[str]) -> list[dict[str, Json]]:
    entries = []
    for path in options.answer_files:
        found, warnings = AnswerFile(path).entries(Choice(options.column, options.row))
        entries += found
        for warning in warnings:
            _warn(warning)
    drafts = draft_rules(entries)
    if not drafts:
        raise BadInput(f"{options.answer_files[0]}: holds no question to draft a rule from")
    drafts = [draft for draft in drafts if draft.rule["name"] not in packed or "question" in draft.rule]
    drafts = _searched(drafts, options) if options.site else drafts
    _show("Given a probe", [draft for draft in drafts if "probe" in draft.rule])
    _show("Left without one", [draft for draft in drafts if "probe" not in draft.rule])
    return [draft.rule for draft in drafts]


def init(arguments: Namespace) -> int:
    options = Options.of(arguments)
    if not arguments.answers and (options.site or not arguments.pack):
        raise BadInput(
            f"init needs --answers FILE{'' if options.site else ', or --pack with one of ' + ', '.join(OWN_PACKS)}"
        )
    by_name = {rule["name"]: rule for rule in rules_of(arguments.pack, options.lang)}
    refuse_existing(arguments.out)
    if options.site and lands_inside(options.site, arguments.out.parent):
        _warn(f"{arguments.out} is written inside the site {options.site}; name another place with --out")
    if arguments.answers:  # Where the customer asks what a pack does, their wording is kept.
        by_name |= {rule["name"]: rule for rule in _drafted(options, set(by_name))}
    rules = list(by_name.values())
    write_new(arguments.out, to_json({"$schema": FILE_NAME, "format": FORMAT, "fields": rules}))
    write_schema_beside(arguments.out)
    advice = "Check each suggested probe." if arguments.answers else "Remove those that you do not need."
    print(f"Wrote {len(rules):,} rules to {arguments.out}. {advice}")
    if left := [name for pack in dict.fromkeys(arguments.pack) for name in fields_of(pack) if name not in by_name]:
        print(f"These need a parameter, so add them by hand (see `intake-audit packs NAME`): {', '.join(left)}.")
    requests = plan(parse_rules({"fields": rules}, arguments.out).inquiries)
    if variables := sorted(set(VARIABLE.findall(" ".join(requests)))):
        print(f"To ask a running server, set its URL, as scheme://user:password@host/database: {', '.join(variables)}.")
    return 0
