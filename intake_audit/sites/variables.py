"""${INTAKE_NAME} in a URL or a header. Rules travel between people, so they can read no other variable."""

import os
import re
from collections.abc import Mapping
from urllib.parse import quote

from intake_audit.model.errors import Lacking

PREFIX = "INTAKE_"
VARIABLE = re.compile(r"\$\{([^}]*)\}")


def variable_mistake(text: str) -> str | None:
    foreign = [name for name in VARIABLE.findall(text) if not re.fullmatch(PREFIX + r"\w+", name)]
    return f"reads the variable {foreign[0]}, but rules may read only ${{{PREFIX}NAME}}" if foreign else None


def own_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.startswith(PREFIX)}


def expand(text: str, variables: Mapping[str, str], *, url: bool = False) -> str:
    def value(match: re.Match[str]) -> str:
        if not variables.get(match[1]):
            raise Lacking(f"The variable {match[1]} is not set. Set it, and run again.")
        before = text[: match.start()]
        after = text[match.end() :]
        in_login = url and re.search("://[^/?#]*$", before) and re.match("[^/?#]*@", after)
        in_query = url and before.endswith("=")
        return (
            quote(variables[match[1]], safe="", errors="surrogateescape")
            if in_login or in_query
            else variables[match[1]]
        )

    return VARIABLE.sub(value, text)
