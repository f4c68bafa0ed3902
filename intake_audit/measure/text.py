"""A site's bytes as text: a whole config file, or a log's lines in blocks."""

import codecs
import io
import re
import zlib
from collections.abc import Iterator
from importlib import import_module
from typing import IO

from intake_audit.errors import Reason, Unmeasured
from intake_audit.formats.document import MAX_BYTES
from intake_audit.measure.steps.stream import Block

CHUNK, MAX_LINE = 2**17, 16 * 2**20
_COMPRESSED = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)", "lzma": rb"\xfd7zXZ\x00"}
_OTHER_PACKING = re.compile(rb"\x28\xb5\x2f\xfd|\x04\x22\x4d\x18|PK\x03\x04|7z\xbc\xaf|\x1f\x9d|LPKSHHRH")


def _decoder(start: bytes, encoding: str | None) -> codecs.IncrementalDecoder:
    """A stray byte becomes half a surrogate pair, which spoils only a value that holds it."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif start.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"
    return codecs.getincrementaldecoder(encoding or "utf-8")("surrogateescape")


def _not_text(name: str) -> Unmeasured:
    return Unmeasured(Reason.UNREADABLE, f'{name} is not text in the expected encoding. Give the probe an "encoding".')


def read_whole(file: IO[bytes], name: str) -> bytes:
    data = bytearray()
    while chunk := file.read(CHUNK):
        data += chunk
        if len(data) > MAX_BYTES:
            detail = f"{name} is larger than the limit of {MAX_BYTES // 2**20} MiB. Read it with a file probe."
            raise Unmeasured(Reason.UNREADABLE, detail)
    return bytes(data)


def decode(data: bytes, name: str, encoding: str | None) -> str:
    declared = re.match(rb"""<\?xml[^>]{0,100}encoding=["']([\w.-]+)""", data)
    try:
        "".encode(chosen := encoding or (declared[1].decode() if declared else "utf-8"))
        text = _decoder(data, chosen).decode(data, final=True)
    except (UnicodeError, LookupError):
        raise _not_text(name) from None
    if "\0" in text:
        raise _not_text(name)
    return text.replace("\r\n", "\n").replace("\r", "\n")


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since not every site can seek."""

    def __init__(self, start: bytes, rest: IO[bytes]) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def read(self, size: int = -1) -> bytes:
        return self._start.read(size) or self._rest.read(size)


def _chunks(file: IO[bytes], name: str) -> Iterator[bytes]:
    chunk = file.read(CHUNK)
    packing = next((module for module, magic in _COMPRESSED.items() if re.match(magic, chunk)), None)
    if _OTHER_PACKING.match(chunk) or (not packing and name.endswith((".gz", ".bz2", ".xz"))):
        raise Unmeasured(
            Reason.UNREADABLE, f"{name} is neither text nor whole gzip, bzip2 or xz. Leave it out, or unpack it."
        )
    if not packing:
        while chunk:
            yield chunk
            chunk = file.read(CHUNK)
        return
    module = import_module(packing)
    try:
        with module.open(_Rewound(chunk, file)) as unpacked:
            while chunk := unpacked.read(CHUNK):
                yield chunk
    except (EOFError, OSError, zlib.error, getattr(module, "LZMAError", EOFError)):
        detail = f"{name} is cut off or damaged, so a count would be partial. Get a whole copy, or leave it out."
        raise Unmeasured(Reason.UNREADABLE, detail) from None


def read_blocks(file: IO[bytes], name: str, encoding: str | None) -> Iterator[Block]:
    decoder, unfinished = None, ""
    try:
        for chunk in _chunks(file, name):
            decoder = decoder or _decoder(chunk, encoding)
            text = decoder.decode(chunk)
            if not encoding and text[1:8:2] == "\0\0\0\0" and "\0" not in text[0:8:2]:
                raise _not_text(name)  # UTF-16 without its mark: no pattern would match, and no count be right.
            if "\n" not in text and "\r" in text[:-1]:
                text = text.replace("\r", "\n")
            whole, newline, rest = text.rpartition("\n")
            if len(unfinished) + (text.index("\n") if newline else len(text)) > MAX_LINE:
                detail = f"{name} has a line of more than {MAX_LINE // 2**20} MiB. Check that it is a text file."
                raise Unmeasured(Reason.UNREADABLE, detail)
            yield Block(unfinished + whole + newline if newline else "")
            unfinished = rest if newline else unfinished + rest
        yield Block(unfinished + (decoder.decode(b"", final=True) if decoder else ""))
    except UnicodeError:
        raise _not_text(name) from None
