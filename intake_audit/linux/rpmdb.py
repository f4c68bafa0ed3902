"""The names and versions in rpm's database, in each of the three forms that it has had."""

import struct
from collections.abc import Iterator
from typing import IO

# A package's header starts with a list of its tags, and these strings come early in the data after it.
_NAME = 1000
_VERSION = 1001
_RELEASE = 1002
HEADER_START = 3072
_OVERFLOW_PAGE = 7
_PAGE_HEADER = 26
_LARGEST_PART = 256 * 2**20  # rpm's own limit for a header.


def _part(file: IO[bytes], size: int) -> bytes:
    """The size comes from the file itself, which may be damaged."""
    if not 0 <= size <= _LARGEST_PART:
        raise ValueError("no part has this size")
    return file.read(size)


def package_in(header: bytes) -> tuple[str, str]:
    """Gives ("nginx", "1.20.1-14.el9"). Raises ValueError or struct.error for bytes that are no package's header."""
    [count] = struct.unpack_from(">I", header)
    data = header[8 + 16 * count :]
    offsets = {tag: offset for tag, _, offset, _ in struct.iter_unpack(">4I", header[8 : 8 + 16 * count])}
    if not {_NAME, _VERSION} <= offsets.keys():
        raise ValueError("no package's header")
    name, version, release = (
        data[offsets[tag] : data.index(0, offsets[tag])].decode() if tag in offsets else ""
        for tag in (_NAME, _VERSION, _RELEASE)
    )
    return name, f"{version}-{release}"


def berkeley_headers(file: IO[bytes]) -> Iterator[bytes]:
    """RHEL 7 and 8, and Amazon Linux 2. A header is a chain of overflow pages, and its first has none before it."""
    start = file.read(512)
    magic, _, page_size = struct.unpack_from("<3I", start, 12)
    if magic != 0x061561:
        raise ValueError("no hash database")
    _part(file, page_size - len(start))
    while page := file.read(page_size):
        if page[_PAGE_HEADER - 1] == _OVERFLOW_PAGE and page[12:16] == bytes(4):
            yield page[_PAGE_HEADER:]


def ndb_headers(file: IO[bytes]) -> Iterator[bytes]:
    """SUSE. Slots at the start say where each header is, in blocks of 16 bytes."""
    start = file.read(32)
    if not start.startswith(b"RpmP"):
        raise ValueError("no ndb database")
    position = struct.unpack_from("<I", start, 12)[0] * 4096
    slots = struct.iter_unpack("<4s3I", _part(file, position - len(start)))
    for offset, blocks in sorted((offset, blocks) for _, package, offset, blocks in slots if package):
        _part(file, offset * 16 - position)
        yield _part(file, blocks * 16)[16:]
        position = (offset + blocks) * 16
