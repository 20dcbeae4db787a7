"""Holds the records around a member's data to its entry in the directory.

Reading needs only the directory. But `unzip` and streaming readers trust the local header, and Go checks the data
descriptor, so an archive in which they disagree is not the same archive to everyone.
"""

from __future__ import annotations

from struct import Struct

from gotool.archive import records
from gotool.archive.entry import decode_name, extra_block
from gotool.archive.records import DESCRIPTOR_SIGNATURE, HAS_DESCRIPTOR, LOCAL, SEE_ZIP64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.archive.entry import Entry

#: A data descriptor has the CRC-32 and the two sizes, which have 32 or 64 bits. A signature may come first.
_DESCRIPTORS = Struct("<III"), Struct("<IQQ")
LONGEST_DESCRIPTOR = len(DESCRIPTOR_SIGNATURE) + _DESCRIPTORS[1].size
_FLAGS_THAT_MATTER = records.ENCRYPTED | HAS_DESCRIPTOR | records.UTF8_NAME
_LATEST_VERSION = 63  # 6.3
_FIELD_NAMES = ("method", "CRC-32", "compressed size", "size")


def header_problem(entry: Entry, header: bytes) -> str | None:
    """How the local header, given with its name and extra field, contradicts the entry."""
    _, flags, method, _, crc32, compressed_size, size, name_length, extra_length = LOCAL.unpack(header)
    name_end = LOCAL.size + name_length
    name, extra = header[LOCAL.size : name_end], header[name_end : name_end + extra_length]
    if name != entry.raw_name:
        return f"its local header has another name, {decode_name(name, flags, b'')}"
    if (flags ^ entry.flags) & _FLAGS_THAT_MATTER:
        return f"its local header has the flags {flags:#06x}, and the directory {entry.flags:#06x}"
    if (extra and _overruns(extra)) or (entry.extra != extra and _overruns(entry.extra)):
        return "its extra field is damaged"
    if entry.needs > _LATEST_VERSION:
        return f"it asks for version {entry.needs / 10} of the zip format, which does not exist"
    declared = entry.method, entry.crc32, entry.compressed_size, entry.size
    local = (method, *declared[1:]) if flags & HAS_DESCRIPTOR else (method, crc32, compressed_size, size)
    if local == declared:
        return None
    if SEE_ZIP64 in local[2:]:
        local = (method, crc32, *_wide_sizes(compressed_size, size, extra))
    differing = [what for what, one, other in zip(_FIELD_NAMES, local, declared, strict=True) if one != other]
    return f"its local header and the directory disagree on its {' and '.join(differing)}" if differing else None


def descriptor_problem(entry: Entry, following: bytes) -> str | None:
    """What is wrong with the data descriptor, given the bytes between the member's data and the next record."""
    declared = entry.crc32, entry.compressed_size, entry.size
    fields = following.removeprefix(DESCRIPTOR_SIGNATURE)
    if len(fields) < _DESCRIPTORS[0].size:
        return "its data descriptor is missing"
    for layout in _DESCRIPTORS:
        if len(fields) >= layout.size and layout.unpack_from(fields) == declared:
            return None
    return "its data descriptor and the directory disagree"


def _overruns(extra: bytes) -> bool:
    """Whether a block is longer than the field that holds it. A few bytes of padding at the end are common."""
    at = 0
    while at + 4 <= len(extra):
        at += 4 + (extra[at + 2] | extra[at + 3] << 8)
    return at > len(extra)


def _wide_sizes(compressed_size: int, size: int, extra: bytes) -> tuple[int, int]:
    """The zip64 block of a local header should have both sizes, but some writers give only the one that is needed."""
    wide = extra_block(extra, records.ZIP64)
    if size == SEE_ZIP64 and len(wide) >= 8:
        size = int.from_bytes(wide[:8], "little")
    if compressed_size == SEE_ZIP64 and len(wide) >= 8:
        compressed_size = int.from_bytes(wide[:16][-8:], "little")
    return compressed_size, size
