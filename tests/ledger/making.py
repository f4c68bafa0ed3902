"""Ledgers for the tests and the benchmark."""

from collections.abc import Iterable

CONTEXT = {
    "owner": "Stewards",
    "revision": "r1",
    "snapshots": {"S": "March"},
    "entity": "shop",
    "grain": "a site",
    "matching_rules": "v2",
}


def ledger(records: int, pairs: Iterable[tuple[int, int, str]]) -> dict[str, object]:
    def pair(left: int, right: int, decision: str) -> dict[str, object]:
        evidence = [{"field": "name", "leftValue": f"shop {left}", "rightValue": f"shop {right}"}]
        return {
            "left": f"S:{left}",
            "right": f"S:{right}",
            "decision": decision,
            "reviewer": "clerk",
            "evidence": evidence,
        }

    return {
        "version": 1,
        "records": [{"id": f"S:{n}", "source": "S", "fields": {"name": f"shop {n}"}} for n in range(records)],
        "pairs": [pair(*one) for one in pairs],
    }
