"""A URL in its parts. No message here repeats it, because it may hold a password."""

import base64
import re
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from intake_audit.model.errors import Reason, Unmeasured

# A database password with a bare "/", "?" or "#". What stands before that mark is no port, so it has no other reading.
_UNESCAPED_PASSWORD = re.compile(r"(?!http)(\w+://[^:/?#\[]*:)(?!\d*[/?#])([^@/?#]*[/?#](?![^@]*=)[^@]*)(@.*)")


class Url(NamedTuple):
    scheme: str
    user: str | None
    password: str | None
    host: str
    port: int | None
    path: str
    parameters: dict[str, str]

    @property
    def basic_login(self) -> str:
        login = f"{self.user or ''}:{self.password or ''}"
        return "" if login == ":" else base64.b64encode(login.encode()).decode()


def split_url(text: str) -> Url:
    if unescaped := _UNESCAPED_PASSWORD.fullmatch(text.strip()):
        text = unescaped[1] + quote(unescaped[2], safe="%") + unescaped[3]
    try:
        parts = urlsplit(text.strip())
        port = parts.port
    except ValueError:
        detail = (
            "The URL's host or port is not valid. Write scheme://host:port/, and a password's / ? # as %2F %3F %23."
        )
        raise Unmeasured(Reason.UNREADABLE, detail) from None
    host = parts.hostname or ""
    if host.startswith("%"):  # The folder of a socket, whose letter case counts.
        host = unquote(parts.netloc.rpartition("@")[2].partition(":")[0])
    # Not `parse_qsl`, which reads a web form: a database's own client keeps the plus in ?password=a+b.
    pairs = (pair.partition("=") for pair in parts.query.split("&") if pair)
    return Url(
        scheme=parts.scheme,
        user=unquote(parts.username) if parts.username else None,
        password=unquote(parts.password) if parts.password else None,
        host=host,
        port=port,
        path=unquote(parts.path),
        parameters={unquote(name): unquote(value) for name, _, value in pairs},
    )
