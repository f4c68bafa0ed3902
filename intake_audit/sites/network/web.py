"""HTTP GET, as the site sees it: TLS verified, no proxy, and no redirect to another host."""

import socket
import ssl
import zlib
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import Any

import httpx

from intake_audit import __version__
from intake_audit.formats.document import MAX_BYTES
from intake_audit.model.errors import Reason, Unmeasured
from intake_audit.model.requests import Page
from intake_audit.sites import deadline
from intake_audit.sites.network.urls import split_url
from intake_audit.sites.site import Address, Site, refused_page

MAX_REDIRECTS = 5
_PORTS = {"http": 80, "https": 443}
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


def _address(url: httpx.URL) -> Address:
    if url.scheme not in _PORTS or not url.host or "%" in url.host:
        raise Unmeasured(Reason.UNREADABLE, "The URL must start with http:// or https://, and name a host. Correct it.")
    return Address(url.raw_host.decode(), url.port or _PORTS[url.scheme])


def _body(response: httpx.Response) -> bytes:
    """httpx would unpack it too, but takes half a gzip stream for a whole one, and knows no limit."""
    body = bytearray()
    for chunk in response.iter_raw():
        body += chunk
        if len(body) > MAX_BYTES:
            break
    whole = True
    if body and response.headers.get("Content-Encoding", "identity").lower() != "identity":
        unpacker = zlib.decompressobj(_GZIP_OR_ZLIB)
        with suppress(zlib.error):
            body = bytearray(unpacker.decompress(body, MAX_BYTES + 1))
        whole = unpacker.eof and not unpacker.unused_data
    if len(body) > MAX_BYTES:
        raise Unmeasured(Reason.UNREADABLE, f"The answer is larger than the limit of {MAX_BYTES // 2**20} MiB.")
    if not whole:
        raise Unmeasured(Reason.UNREADABLE, "The answer is cut off, or packed by neither gzip nor deflate. Open it.")
    return bytes(body)


def _request(url: httpx.URL, headers: httpx.Headers, site: Site, *, want_body: bool) -> tuple[httpx.Response, bytes]:
    seen = _address(url)
    reached = site.reach(seen)
    with ExitStack() as stack:
        lines: list[socket.socket] = []

        def note_the_line(event: str, details: dict[str, Any]) -> None:
            if event == "connection.connect_tcp.complete":  # A second handle, since TLS takes the first one over.
                lines.append(stack.enter_context(details["return_value"].get_extra_info("socket").dup()))

        def hang_up() -> None:
            for line in lines:
                with suppress(OSError):
                    line.shutdown(socket.SHUT_RDWR)

        # The transport alone, not a client: it has no proxies, cookies, redirects or logging to switch off.
        verify = ssl.create_default_context() if url.scheme == "https" else False
        transport = stack.enter_context(httpx.HTTPTransport(verify=verify, trust_env=False))
        request = httpx.Request(
            "GET",
            url.copy_with(host=reached.host, port=reached.port, userinfo=b""),
            headers={"host": url.netloc.decode(), **headers},
            extensions={
                "sni_hostname": seen.host,
                "timeout": httpx.Timeout(max(deadline.remaining(), 0.01)).as_dict(),
                "trace": note_the_line,
            },
        )
        with deadline.watching(hang_up):
            response = transport.handle_request(request)
            return response, _body(response) if want_body and response.is_success else b""


def _redirected(url: httpx.URL, location: str) -> httpx.URL:
    target = url.join(location)
    here = _address(url)
    there = _address(target)
    to_tls = (url.scheme, here.port, target.scheme, there) == ("http", 80, "https", (here.host, 443))
    if (target.scheme, there) != (url.scheme, here) and not to_tls:
        detail = f"The server redirects to {there.host}:{there.port}, which is not followed. If that is right, name it."
        raise Unmeasured(Reason.NOT_ALLOWED, detail)
    return target


def _follow(url: httpx.URL, headers: httpx.Headers, site: Site, *, want_body: bool) -> Page:
    for _ in range(MAX_REDIRECTS + 1):
        response, body = _request(url, headers, site, want_body=want_body)
        if response.is_success:
            return Page(response.headers.multi_items(), body, response.charset_encoding)
        if not response.has_redirect_location:
            raise refused_page(response.status_code)
        url = _redirected(url, response.headers["Location"])
    detail = f"The server redirects more than the limit of {MAX_REDIRECTS} times. Name the last URL."
    raise Unmeasured(Reason.UNREADABLE, detail)


def _refused_certificate(error: BaseException | None) -> ssl.SSLCertVerificationError | None:
    if error is None or isinstance(error, ssl.SSLCertVerificationError):
        return error
    return _refused_certificate(error.__cause__ or error.__context__)


def get(url: str, headers: Mapping[str, str], site: Site, *, want_body: bool) -> Page:
    parts = split_url(url)
    sent = httpx.Headers({"User-Agent": f"intake-audit/{__version__}", "Accept-Encoding": "gzip"})
    if parts.basic_login:
        sent["Authorization"] = f"Basic {parts.basic_login}"
    try:
        sent.update(headers)
        return _follow(httpx.URL(url.strip()), sent, site, want_body=want_body)
    except httpx.TimeoutException:
        raise deadline.timed_out() from None
    except (httpx.InvalidURL, httpx.LocalProtocolError, ValueError):
        detail = "The URL, a header or a redirect holds a character that HTTP does not allow. Remove it."
        raise Unmeasured(Reason.UNREADABLE, detail) from None
    except (httpx.TransportError, OSError) as error:
        if refused := _refused_certificate(error):
            detail = f"The certificate is not trusted ({refused.verify_message}). Name its authority in SSL_CERT_FILE."
        else:
            # A protocol error quotes what the server sent, which may repeat a header.
            cause = error if isinstance(error, httpx.NetworkError | OSError) else "it is cut off, or is not HTTP"
            detail = f"There is no whole answer from {parts.host} ({cause}). Check that the server is up, and the URL."
        raise Unmeasured(Reason.UNREACHABLE, detail) from None
