"""The command collector: the script that a customer runs where nobody else may."""

import sys
from argparse import Namespace

from intake_audit.check.options import Options
from intake_audit.collector import script_for
from intake_audit.files.writing import write_new
from intake_audit.model.errors import BadInput
from intake_audit.model.messages import printable
from intake_audit.rules import load_rules
from intake_audit.rules.fields import for_addresses
from intake_audit.sites.variables import VARIABLE


def collector(arguments: Namespace) -> int:
    options = Options.of(arguments)
    rules = load_rules(options.rules_file)
    inquiries = [*rules.inquiries, *rules.finders]
    script = script_for(
        [*inquiries, *([for_addresses()] if rules.name_sites or rules.discovers else [])],
        allow_commands=options.allow_commands,
    )
    for warning in script.warnings:
        print(printable(f"warning: {warning}"), file=sys.stderr)
    if not any(inquiry.probes for inquiry in inquiries):
        raise BadInput(f"{options.rules_file}: no rule has a probe, so there is nothing to collect")
    write_new(arguments.out, script.text.encode())
    print(printable(f"Wrote {arguments.out}, with {script.items:,} items. The customer runs: sh {arguments.out.name}"))
    if variables := sorted(set(VARIABLE.findall(script.text.rpartition("\nitems() {")[2]))):
        print(f"To include a running server, they first set: {', '.join(variables)}.")
    print("When the bundle is back, name it as --site. For several servers, name a folder that holds their bundles.")
    return 0
