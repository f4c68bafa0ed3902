"""What passes between the controller and a worker, as plain values that execnet can carry."""

import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import TypedDict

from intake_audit.fleet.sites import FleetSite
from intake_audit.measure.survey import survey
from intake_audit.model.errors import BadInput
from intake_audit.model.records import Measurement, Origin
from intake_audit.model.secrets import mask
from intake_audit.reconcile import parse_json, to_json
from intake_audit.rules import Rules, parse_rules
from intake_audit.runs.evidence import fact_entry, measured_in
from intake_audit.sites import from_folder, site_keys
from intake_audit.sites.site import Access


class Order(TypedDict):
    name: str
    site: str
    rules: str
    variables: dict[str, str]
    allow_commands: bool
    ssh_config: str | None
    sudo: bool


def order_for(member: FleetSite, rules: Rules | None) -> Order:
    """Paths are absolute, since a worker may have another working directory. With no rules, nothing is measured."""
    options = member.options
    site = member.options.site_name
    return Order(
        name=member.name,
        site=from_folder(site, Path.cwd()),
        rules=to_json(rules.document).decode() if rules else "",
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
        rules = parse_rules(parse_json(order["rules"], "rules"), "rules")
        access = Access(order["site"], order["allow_commands"], config, order["sudo"])
        measurement = survey(rules.inquiries, access, order["variables"], ())
    except BadInput as error:
        return to_json({"error": str(error)})
    fields = {name: [fact_entry(found, None), found.fact] for name, found in measurement.fields.items()}
    return to_json({"origin": asdict(measurement.origin), "fields": fields, "warnings": measurement.warnings})


def measurement_in(result: bytes, member: FleetSite) -> Measurement:
    document = parse_json(result.decode(), "the worker's result")
    if "error" in document:
        raise BadInput(document["error"])
    site = member.options.site_name
    origin = Origin(**document["origin"])
    origin = replace(
        origin,
        site=mask(site),
        site_keys=tuple(origin.site_keys) or site_keys(site, member.options.folder),
        host_names=tuple(origin.host_names),
    )
    fields = {name: measured_in(entry, fact) for name, (entry, fact) in document["fields"].items()}
    return Measurement(origin, fields, tuple(document["warnings"]))
