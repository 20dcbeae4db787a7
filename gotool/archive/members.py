"""Reads a member's data, and holds it to what the directory declares."""

from __future__ import annotations

from bisect import bisect_left

from zlib_ng.zlib_ng import crc32

from gotool.archive.codecs import CHUNK, CodecError, decompress
from gotool.archive.errors import ZipError, about_member
from gotool.archive.headers import LONGEST_DESCRIPTOR, descriptor_problem, header_problem
from gotool.archive.records import HAS_DESCRIPTOR, LOCAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gotool.archive.entry import Entry
    from gotool.archive.locate import Location
    from gotool.archive.storage import Storage

_read_lengths = LOCAL.pick("name_length", "extra_length").unpack_from


class Members:
    """The part of an archive before its directory. Each member must end before the next one starts."""

    __slots__ = ("_base", "_bounds", "_storage")

    def __init__(self, storage: Storage, location: Location, offsets: list[int]) -> None:
        self._storage = storage
        self._base = location.base
        self._bounds = sorted([*offsets, location.start - location.base])

    def chunks(self, entry: Entry, *, strict: bool = False) -> Iterator[bytes]:
        """The contents, in pieces that are not empty. The last comes only after the size and CRC are proved.

        `strict` also refuses what other readers stumble on, though the contents can be read.
        """
        try:
            if entry.encrypted:
                raise CodecError("it is encrypted, and gotool does not decrypt")
            left, checksum, last = entry.size, 0, b""
            for chunk in decompress(entry, self._compressed(entry, strict)):
                left -= len(chunk)
                if left < 0:
                    raise CodecError(f"it expands beyond its declared size of {entry.size} bytes")
                checksum = crc32(chunk, checksum)
                if not left:
                    last = last or chunk
                elif chunk:
                    yield chunk
            if left:
                raise CodecError(f"it has {entry.size - left} bytes, not the {entry.size} declared")
            if checksum != entry.crc32:
                raise CodecError(f"its CRC-32 is {checksum:08x}, not the {entry.crc32:08x} declared")
        except CodecError as error:
            raise ZipError(about_member(self._storage.name, entry.name, error)) from None
        if last:
            yield last

    def _compressed(self, entry: Entry, strict: bool) -> Iterator[bytes]:
        bounds, offset = self._bounds, entry.offset
        following = bisect_left(bounds, offset) + 1
        room = bounds[following] - offset if following < len(bounds) else -1
        if room == 0:
            raise CodecError("it overlaps another member")
        start = self._base + offset
        head = self._storage.read(start, min(max(room, 0), CHUNK))  # for most members, the data too
        if len(head) < LOCAL.size or not head.startswith(LOCAL.signature):
            raise CodecError("its local header is missing or damaged")
        name_length, extra_length = _read_lengths(head)
        first = LOCAL.size + name_length + extra_length
        end = first + entry.compressed_size
        if end > room:
            raise CodecError("it overlaps another member or the directory")
        if strict and (problem := self._record_problem(entry, head, end, room)):
            raise CodecError(problem)
        if end > first:
            yield head[first:end]
        for at in range(len(head), end, CHUNK):
            yield self._storage.read(start + at, min(CHUNK, end - at))

    def _record_problem(self, entry: Entry, head: bytes, end: int, room: int) -> str | None:
        """`head` starts with the local header. From there, the data ends at `end` and the next record is at `room`."""
        if entry.size and entry.raw_name.endswith(b"/"):
            return "it is a directory entry, and has data"
        if entry.method and not entry.compressed_size and not entry.raw_name.endswith(b"/"):
            return f"it is marked as compressed by {entry.method_name}, and has no compressed data"
        problem = header_problem(entry, head)
        if problem or not entry.flags & HAS_DESCRIPTOR:
            return problem
        length = min(room - end, LONGEST_DESCRIPTOR)
        following = head[end : end + length]
        if len(following) < length:
            following = self._storage.read(self._base + entry.offset + end, length)
        return descriptor_problem(entry, following)


def digest(chunks: Iterable[bytes]) -> str:
    """The SHA-256 of some contents."""
    from hashlib import sha256

    state = sha256()
    for chunk in chunks:
        state.update(chunk)
    return state.hexdigest()
