"""The commands that start a new site: packs, questionnaire and schema."""

import sys
from argparse import Namespace

from intake_audit.check.options import Options
from intake_audit.files.writing import write_new
from intake_audit.model.errors import BadInput
from intake_audit.model.messages import install_hint
from intake_audit.ready import listing
from intake_audit.reconcile import to_json
from intake_audit.reports import workbooks
from intake_audit.reports.sheets import to_workbook
from intake_audit.rules import load_rules
from intake_audit.rules.schema import rules_schema


def packs(arguments: Namespace) -> int:
    if arguments.markdown:
        sys.stdout.buffer.write(listing.reference_page().encode())
    elif arguments.name:
        print(*listing.details(arguments.name), sep="\n")
        print('\n* must be given. In a rule: "probe": {"ready": NAME, "with": {PARAMETER: VALUE}}')
    else:
        print(*listing.overview(), sep="\n")
        print("\nOne pack's fields: intake-audit packs NAME\nStart from them: intake-audit init --pack NAME [--pack …]")
    return 0


def questionnaire(arguments: Namespace) -> int:
    options = Options.of(arguments)
    ending = arguments.out.suffix.lower()
    if ending not in (".xlsx", ".csv"):
        raise BadInput(f"{arguments.out}: a questionnaire is an .xlsx or a .csv file")
    table = workbooks.questionnaire(load_rules(options.rules_file).fields, options.lang, options.title)
    try:
        content = workbooks.to_csv(table) if ending == ".csv" else to_workbook(table)
    except ImportError as error:
        raise BadInput(f"{arguments.out}: {install_hint(error)}") from None
    write_new(arguments.out, content)
    print(
        f"Wrote {len(table.rows):,} questions to {arguments.out}.",
        f"When it comes back: intake-audit run --answers {arguments.out}",
    )
    return 0


def schema(_arguments: Namespace) -> int:
    sys.stdout.buffer.write(to_json(rules_schema()))
    return 0
