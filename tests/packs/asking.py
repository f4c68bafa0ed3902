"""Ready probes by a short notation: the field's name, and then each parameter as name=value."""

from intake_audit.ready.catalogue import find, rule_for
from tests.driving import measure_all, outcome


def ready_rule(label, **more):
    name, *parameters = label.split(" ")
    probe = {"ready": name, "with": dict(parameter.split("=", 1) for parameter in parameters)}
    return rule_for(name, "en") | {"name": label, "probe": probe, **more}


def with_examples(name):
    needed = (f"{key}={parameter.example}" for key, parameter in find(name).parameters.items() if parameter.required)
    return " ".join([name, *needed])


def ask(site, labels, variables=None, **access):
    return measure_all(site, map(ready_rule, labels), variables, **access)


def facts(site, labels, variables=None, **access):
    found = {label: outcome(measured) for label, measured in ask(site, labels, variables, **access).items()}
    return {label: sorted(fact) if isinstance(fact, list) else fact for label, fact in found.items()}
