"""A URL in its parts. No message here repeats it, because it may hold a password."""

from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from intake_audit.errors import Reason, Unmeasured
from intake_audit.masking import URL_PASSWORD


class Url(NamedTuple):
    scheme: str
    user: str | None
    password: str | None
    host: str
    port: int | None
    path: str
    query: str

    @property
    def parameters(self) -> dict[str, str]:
        return dict(parse_qsl(self.query))


def split_url(text: str) -> Url:
    # The password is taken out first, since an unescaped "/" or "#" in it would pass for the end of the host.
    login = URL_PASSWORD.search(text)
    if login and not text[login.start() - 1 :].startswith(("p:", "s:")) and "?" in login[2] and "=" in login[2]:
        login = URL_PASSWORD.search(text.partition("?")[0])
    try:
        parts = urlsplit((text[: login.end(1)] + text[login.start(3) :] if login else text).strip())
        port = parts.port
    except ValueError:
        raise Unmeasured(Reason.UNREADABLE, "The URL's host or port is not valid. Write scheme://host:port/.") from None
    user, password = unquote(parts.username) if parts.username else None, unquote(login[2]) if login else None
    host = (
        unquote(parts.netloc.rpartition("@")[2].partition(":")[0])
        if "%2" in parts.netloc.rpartition("@")[2]
        else parts.hostname
    )
    return Url(parts.scheme, user, password, host or "", port, parts.path, parts.query)
