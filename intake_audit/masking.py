"""Keeps passwords and header values out of everything that is written or shown."""

import re
from collections.abc import Iterable

from intake_audit.records import Json

MASK = "***"
# People write "@" and "/" in passwords unescaped, so this reaches to the last "@". A port before a path is no password.
URL_PASSWORD = re.compile(r"(://[^:/?#\s\[]*:)(?!\d{1,5}/[^@]*/[^@]*@)(.*)(@)", re.DOTALL)
QUERY_PASSWORD = re.compile(r"([?&](?:ssl)?pass(?:word|wd)?=)([^&\s]*)()", re.IGNORECASE)


def mask(value: Json) -> Json:
    """The same JSON, with *** for each URL's password and each header's value."""
    if isinstance(value, str):
        if "://" not in value:
            return value
        return URL_PASSWORD.sub(rf"\1{MASK}\3", QUERY_PASSWORD.sub(rf"\1{MASK}", value))
    if isinstance(value, list):
        return list(map(mask, value))
    if isinstance(value, dict):
        return {
            key: dict.fromkeys(item, MASK) if key == "headers" and isinstance(item, dict) else mask(item)
            for key, item in value.items()
        }
    return value


def scrub(message: str, secrets: Iterable[str]) -> str:
    """For messages from servers and drivers, which may repeat what they were sent."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = message.replace(secret, MASK)
    return message
