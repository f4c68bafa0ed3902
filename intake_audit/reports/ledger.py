"""A ledger's review, as JSON and as Markdown."""

from intake_audit.check_ledger import CODES
from intake_audit.language.words import words_for
from intake_audit.ledger.review import Review
from intake_audit.model.records import Json
from intake_audit.reconcile import to_json
from intake_audit.reports.rendering import render


def render_review(review: Review, name: str, context: dict[str, Json], *, large: bool) -> dict[str, bytes]:
    issues = [
        {"code": f.code, "at": f.at, "ask": f.ask}
        | ({} if f.chain is None else {"chain": [f"pairs/{i}" for i in f.chain]})
        for f in review.findings
    ]
    document = {"ok": not issues, "context": context, "sha256": review.checked.sha256, "issues": issues}
    markdown = render(
        "review.md.j2",
        name=name,
        context=context,
        checked=review.checked,
        large=large,
        titles=words_for("en")["ledger"],
        by_code={code: found for code in CODES if (found := [f for f in review.findings if f.code == code])},
        tangles=review.tangles(),
        unresolved=[(index, pair) for index, pair in enumerate(review.pairs) if pair["decision"] == "unresolved"],
        values_of=review.values_of,
    )
    return {
        "ledger_review.json": to_json(document | ({"limits": "large"} if large else {})),
        "ledger_review.md": markdown,
    }
