"""The ledger's commands. `check` and `review` keep the exit codes of check_ledger.py."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from intake_audit.check_ledger import INPUT_ISSUE, LARGE, STANDARD, PastLimitError, result_line
from intake_audit.ledger import check_file
from intake_audit.model.errors import BadInput
from intake_audit.model.messages import printable

INPUT_ERROR = 2


def _report(issues: list[dict[str, str]], arguments: Namespace) -> int:
    print(result_line(issues, **({"limits": "large"} if arguments.large else {})))
    return int(bool(issues))


def _refuse(error: BadInput, arguments: Namespace) -> int:
    print(error, file=sys.stderr)
    if not arguments.large and isinstance(error.__cause__, PastLimitError):
        print("For a whole data set, --large has higher limits.", file=sys.stderr)
    _report([INPUT_ISSUE], arguments)
    return INPUT_ERROR


def check(arguments: Namespace) -> int:
    try:
        return _report(check_file(arguments.file, LARGE if arguments.large else STANDARD).issues, arguments)
    except BadInput as error:
        return _refuse(error, arguments)


def review(arguments: Namespace) -> int:
    from intake_audit.files.writing import refuse_input
    from intake_audit.ledger.review import Review, load_context, missing_context
    from intake_audit.reconcile import write_together
    from intake_audit.reports.ledger import render_review

    try:
        checked = check_file(arguments.file, LARGE if arguments.large else STANDARD, hashed=True)
        context = load_context(arguments.context) if arguments.context else {}
        if missing := missing_context(context, checked.ledger):
            print(json.dumps({"status": "needs_input", "missing": missing}, separators=(",", ":")))
            return INPUT_ERROR
        made = render_review(Review(checked), arguments.file.name, context, large=arguments.large)
        files = {str((arguments.out_dir or Path()) / name): content for name, content in made.items()}
        for path in files:
            refuse_input(Path(path), (arguments.file, arguments.context))
        write_together(files)
    except BadInput as error:
        return _refuse(error, arguments)
    print(f"Wrote {' and '.join(files)}.", file=sys.stderr)
    return _report(checked.issues, arguments)


def import_labels(arguments: Namespace) -> int:
    from intake_audit.files.writing import refuse_existing, write_new
    from intake_audit.ledger.importing import build_ledger, read_labels

    refuse_existing(arguments.out)
    notes: set[str] = set()
    records, labels = read_labels(arguments.layout, arguments.records, arguments.pairs, arguments.threshold, notes)
    for note in sorted(notes):
        print(printable(f"warning: {note}"), file=sys.stderr)
    imported = build_ledger(records, labels, arguments.reviewer, arguments.evidence, arguments.out)
    write_new(arguments.out, imported.content)
    print(f"Wrote {imported.records:,} records and {imported.pairs:,} pairs to {arguments.out}.")
    if not arguments.reviewer.strip() or not arguments.evidence:
        print("Without both --reviewer and --evidence, the check finds every decision unreviewed.")
    if imported.needs_large:
        print("It is past the standard limits, so checking it needs --large.")
    return 0
