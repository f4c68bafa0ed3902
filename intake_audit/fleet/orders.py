"""What passes between the controller and a worker, as plain values that execnet can carry."""

import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import TypedDict

from intake_audit import sitecheck
from intake_audit.errors import BadInput, Reason
from intake_audit.fleet.sites import Member
from intake_audit.masking import mask
from intake_audit.measure.sites import Access
from intake_audit.measure.survey import survey
from intake_audit.reconcile import parse_json, to_json
from intake_audit.records import Measured, Measurement, Origin
from intake_audit.rules import Rules, parse_rules


class Order(TypedDict):
    name: str
    site: str
    rules: str
    variables: dict[str, str]
    allow_commands: bool
    ssh_config: str | None
    sudo: bool


def order_for(member: Member, rules: Rules | None) -> Order:
    """Paths are absolute, since a worker may have another working directory. With no rules, nothing is measured."""
    options, site = member.options, member.options.site_name
    probed = [{**rule.written, "probe": rule.probe} for rule in rules.fields] if rules else None
    return Order(
        name=member.name,
        site=site if site.startswith("ssh://") else os.path.abspath(site),
        rules="" if probed is None else to_json({"fields": probed}).decode(),
        variables=member.variables,
        allow_commands=options.allow_commands,
        ssh_config=os.path.abspath(options.ssh_config) if options.ssh_config else None,
        sudo=options.sudo,
    )


def carry_out(order: Order) -> bytes:
    if not order["rules"]:
        return b""
    config = Path(order["ssh_config"]) if order["ssh_config"] else None
    try:
        rules = parse_rules(parse_json(order["rules"], "rules"), "rules").fields
        access = Access(order["site"], order["allow_commands"], config, order["sudo"])
        return to_json(asdict(survey(rules, access, order["variables"], ())))
    except BadInput as error:
        return to_json({"error": str(error)})


def measurement_in(result: bytes, member: Member) -> Measurement:
    document = parse_json(result.decode(), "the worker's result")
    if "error" in document:
        raise BadInput(document["error"])
    origin = replace(
        Origin(**document["origin"]), site=mask(member.options.site_name), site_keys=sitecheck.site_keys(member.options)
    )
    return Measurement(
        origin,
        {
            name: Measured(
                **found
                | {"overridden": tuple(found["overridden"]), "reason": found["reason"] and Reason(found["reason"])}
            )
            for name, found in document["fields"].items()
        },
    )
