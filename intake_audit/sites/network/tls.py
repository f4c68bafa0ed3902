"""A TLS handshake, to see what a server offers. Nothing is verified, and nothing is sent after it."""

import socket
import ssl
import warnings
from contextlib import suppress

from intake_audit.model.errors import Reason, Unmeasured
from intake_audit.model.requests import Handshake, Shaken
from intake_audit.sites import deadline
from intake_audit.sites.site import Address, Site

_VERSIONS = {"1.0": "TLSv1", "1.1": "TLSv1_1", "1.2": "TLSv1_2", "1.3": "TLSv1_3"}
_HANDSHAKE_RECORD = 22
_SERVER_HELLO = 2


def _context(version: str | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    context.set_ciphers("ALL:@SECLEVEL=0")
    context.options |= getattr(ssl, "OP_LEGACY_SERVER_CONNECT", 4)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # The old versions are the question.
        context.minimum_version = ssl.TLSVersion[_VERSIONS[version or "1.0"]]
        context.maximum_version = ssl.TLSVersion[_VERSIONS[version or "1.3"]]
    return context


def chose(reply: bytes, version: str) -> bool:
    """Whether the ServerHello in this record picks the version. TLS 1.3 names it in an extension, not the header."""
    if len(reply) < 11 or (reply[0], reply[5]) != (_HANDSHAKE_RECORD, _SERVER_HELLO):
        return False
    hello = reply[5 : 5 + int.from_bytes(reply[3:5])]
    return b"\x00\x2b\x00\x02\x03\x04" in hello if version == "1.3" else hello[4:6] == bytes([3, int(version[2]) + 1])


def shake_hands(request: Handshake, site: Site) -> Shaken:
    incoming = ssl.MemoryBIO()
    outgoing = ssl.MemoryBIO()
    try:
        tls = _context(request.version).wrap_bio(incoming, outgoing, server_hostname=request.host)
        with suppress(ssl.SSLWantReadError):
            tls.do_handshake()
    except (ssl.SSLError, ValueError):
        detail = f"This machine's OpenSSL cannot offer TLS {request.version or ''}, so it is not known. Use another."
        raise Unmeasured(Reason.UNREADABLE, detail) from None
    reply = b""
    try:
        line = socket.create_connection(site.reach(Address(request.host, request.port)), deadline.remaining())
        # An alert, a reset or a hang-up is how a server says no.
        with line, suppress(ssl.SSLError, ConnectionError):
            while True:
                line.sendall(outgoing.read())
                deadline.check()
                chunk = line.recv(2**16)
                if not chunk:
                    break
                reply += chunk
                incoming.write(chunk)
                with suppress(ssl.SSLWantReadError):
                    tls.do_handshake()
                    line.sendall(outgoing.read())
                    return Shaken(True, tls.getpeercert(binary_form=True))
    except TimeoutError:
        raise deadline.timed_out() from None
    except (OSError, OverflowError) as error:
        detail = f"There is no connection to {request.address} ({error}). Check that the server is up, and its port."
        raise Unmeasured(Reason.UNREACHABLE, detail) from None
    return Shaken(bool(request.version) and chose(reply, request.version or ""), None)
