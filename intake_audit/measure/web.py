"""HTTP GET, as the site sees it: TLS verified, no proxy, and no redirect to another host."""

import base64
import socket
import ssl
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from http.client import HTTPConnection, HTTPException, HTTPMessage, HTTPResponse
from typing import NamedTuple
from urllib.parse import quote, urljoin

from intake_audit import __version__
from intake_audit.errors import Reason, Unmeasured
from intake_audit.measure import deadline, text
from intake_audit.measure.sites.site import Address, Site
from intake_audit.measure.urls import Url, split_url

MAX_REDIRECTS = 5
_PORTS = {"http": 80, "https": 443}
_STATUSES = {
    **dict.fromkeys((401, 403), (Reason.DENIED, 'Give the probe the "headers" that let it in.')),
    **dict.fromkeys((404, 410), (Reason.NOT_FOUND, "Check the URL's path.")),
}


class Response(NamedTuple):
    status: int
    headers: HTTPMessage
    body: bytes


def _address(url: Url) -> Address:
    if url.scheme not in _PORTS or not url.host or "/" in url.host:
        raise Unmeasured(Reason.UNREADABLE, "The URL must start with http:// or https://, and name a host. Correct it.")
    return Address(url.host, url.port or _PORTS[url.scheme])


def _body(response: HTTPResponse) -> bytes:
    body = text.read_whole(response, "The answer")
    if response.length:
        raise ConnectionError(0, "the answer was cut off")
    if response.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise Unmeasured(Reason.UNREADABLE, "The answer is compressed. Do not send Accept-Encoding.")
    return body


def _request(url: Url, headers: Mapping[str, str], site: Site, *, want_body: bool) -> Response:
    address = _address(url)
    with ExitStack() as stack:
        raw = stack.enter_context(socket.create_connection(site.reach(address), max(deadline.remaining(), 0.01)))
        handle = stack.enter_context(raw.dup())  # TLS takes the first one over.

        def hang_up() -> None:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        stack.enter_context(deadline.watching(hang_up))
        connection = HTTPConnection(*address)
        connection.default_port, connection.sock = _PORTS[url.scheme], raw
        if url.scheme == "https":
            connection.sock = stack.enter_context(
                ssl.create_default_context().wrap_socket(raw, server_hostname=url.host)
            )
        target = quote((url.path or "/") + (f"?{url.query}" if url.query else ""), safe="%/?&=:;@+,$!*'()[]~")
        connection.request("GET", target, headers=dict(headers))
        response = stack.enter_context(connection.getresponse())
        return Response(
            response.status, response.headers, _body(response) if want_body and response.status < 300 else b""
        )


def get(url: Url, headers: Mapping[str, str], site: Site, *, want_body: bool) -> Response:
    sent = {"User-Agent": f"intake-audit/{__version__}"}
    if url.user:
        sent["Authorization"] = "Basic " + base64.b64encode(f"{url.user}:{url.password or ''}".encode()).decode()
    sent |= {name.title(): value for name, value in headers.items()}
    for _ in range(MAX_REDIRECTS + 1):
        try:
            response = _request(url, sent, site, want_body=want_body)
        except TimeoutError:
            raise deadline.timed_out() from None
        except ssl.SSLCertVerificationError as error:
            detail = f"The certificate is not trusted ({error.verify_message}). Name its authority in SSL_CERT_FILE."
            raise Unmeasured(Reason.UNREACHABLE, detail) from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
            detail = f"There is no whole answer from {url.host} ({cause}). Check that the server is up, and the URL."
            raise Unmeasured(Reason.UNREACHABLE, detail) from None
        except ValueError:
            raise Unmeasured(
                Reason.UNREADABLE, "A header holds a character that HTTP does not allow. Remove it."
            ) from None
        if response.status not in (301, 302, 303, 307, 308) or "Location" not in response.headers:
            break
        url = _redirected(url, response.headers["Location"])
    if not 200 <= response.status < 300:
        reason, advice = _STATUSES.get(response.status, (Reason.UNREADABLE, "Open the URL to see why."))
        raise Unmeasured(reason, f"The server answered HTTP {response.status}. {advice}")
    return response


def _redirected(url: Url, location: str) -> Url:
    here = _address(url)
    try:
        target = split_url(
            urljoin(
                f"{url.scheme}://{f'[{url.host}]' if ':' in url.host else url.host}:{here.port}{url.path}", location
            )
        )
    except ValueError:
        raise Unmeasured(
            Reason.UNREADABLE, "The server redirects to something that is no URL. Open it to see."
        ) from None
    there = _address(target)
    to_tls = (url.scheme, here.port, target.scheme, there) == ("http", 80, "https", (here.host, 443))
    if (target.scheme, there) != (url.scheme, here) and not to_tls:
        detail = f"The server redirects to {there.host}:{there.port}, which is not followed. If that is right, name it."
        raise Unmeasured(Reason.NOT_ALLOWED, detail)
    return target
