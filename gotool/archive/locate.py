"""Finds the central directory, from the records at the end of an archive."""

from __future__ import annotations

from gotool.archive.errors import ZipError
from gotool.archive.records import CENTRAL, END, END64, LOCAL, LOCATOR64, SEE_ZIP64, SPLIT_MARKER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.archive.storage import Storage

MAX_TRAILER = 16 << 20
MAX_DIRECTORY = 2 << 30
_MAX_CANDIDATES = 20_000
_LONGEST_FIELD = 0xFFFF
_SPLIT = "this is one part of a split archive; join the parts first"


class Location:
    """Where the directory lies in the file."""

    __slots__ = ("base", "comment", "count", "end", "flaw", "start", "trailing_bytes")

    def __init__(self, start: int, end: int, base: int, count: int, comment: bytes) -> None:
        self.start = start
        self.end = end
        self.base = base  #: added to the archive's own offsets, which do not count data put in front of it
        self.count = count  #: as declared, which without zip64 may have wrapped round
        self.comment = comment
        self.trailing_bytes = 0  #: after the end record, its comment included
        self.flaw = ""  #: what other readers would object to in the end record


def locate(storage: Storage) -> Location:
    """Take the last end record that leads to a directory, as Go does. A comment or junk may look like one too."""
    empty = None
    for position, end in _end_records(storage):
        location = _follow(storage, position, end)
        if location is None or _is_member(storage, location.base):
            continue
        if location.start < location.end:
            return location
        empty = empty or location  # a signature and zeros make one, so it must not hide an archive before it
    if empty:
        return empty
    if _has_local_header(storage, 0):
        raise ZipError(f"{storage.name}: the archive is cut off or damaged: its central directory is missing")
    if storage.read(0, len(SPLIT_MARKER)) == SPLIT_MARKER:
        raise ZipError(f"{storage.name}: {_SPLIT}")
    raise ZipError(f"{storage.name}: not a zip archive" + ("" if storage.size else ": the file is empty"))


def _end_records(storage: Storage) -> Iterator[tuple[int, dict[str, int]]]:
    """What looks like an end record, and where, from the back. Most archives need only the first, short read."""
    before = storage.size
    for reach in (1024, END.size + _LONGEST_FIELD, MAX_TRAILER):
        tail_start = max(storage.size - reach, 0)
        tail = storage.read(tail_start, reach)
        for _ in range(_MAX_CANDIDATES):
            at = tail.rfind(END.signature, 0, before - tail_start)
            if at < 0:
                break
            before = tail_start + at
            if end := END.read(tail, at):
                yield before, end


def _follow(storage: Storage, position: int, end: dict[str, int]) -> Location | None:
    """The directory that an end record describes, if it is there."""
    comment_start, comment_length = position + END.size, end["comment_length"]
    wide = _zip64_end(storage, position)
    is_consistent = wide is None or _zip64_agrees(storage, position, end, *wide)
    position, end = wide or (position, end)
    placing = _place_directory(storage, position, end)
    last_part = end["disk"] and comment_start + comment_length == storage.size  # its directory may be in another
    if placing is None and not last_part:
        return None
    if placing is None or end["disk"] not in (0, _LONGEST_FIELD):
        raise ZipError(f"{storage.name}: {_SPLIT}")
    start, base = placing
    if comment_start + comment_length > storage.size:
        raise ZipError(f"{storage.name}: the archive is cut off in its comment")
    if position - start > MAX_DIRECTORY:
        raise ZipError(f"{storage.name}: the directory is larger than the limit of {MAX_DIRECTORY >> 30} GB")
    location = Location(start, position, base, end["count"], storage.read(comment_start, comment_length))
    location.trailing_bytes, location.flaw = storage.size - comment_start, _flaw(location, end, is_consistent)
    return location


def _flaw(location: Location, end: dict[str, int], is_consistent: bool) -> str:
    if location.base:
        return f"{location.base} bytes come before the archive, and its offsets do not count them; `zip -A` mends that"
    if location.end - location.start != end["size"]:
        return "the end record has the wrong size for the directory"
    if end["first_disk"] not in (0, _LONGEST_FIELD) or end["count_here"] != end["count"]:
        return "the end record contradicts itself"
    return "" if is_consistent else "the zip64 records at the end of the archive disagree"


def _zip64_agrees(storage: Storage, at: int, end: dict[str, int], wide_at: int, wide: dict[str, int]) -> bool:
    """Whether the locator leads to the zip64 end record, and each field of the old one repeats it or defers to it."""
    locator = LOCATOR64.read(storage.read(at - LOCATOR64.size, LOCATOR64.size))
    deferring = {name: SEE_ZIP64 if END.codes[name] == "I" else _LONGEST_FIELD for name in end if name in wide}
    is_repeated = all(end[name] in (wide[name], mark) for name, mark in deferring.items())
    return is_repeated and locator == {"disk": 0, "offset": wide_at, "disks": 1}


def _place_directory(storage: Storage, position: int, end: dict[str, int]) -> tuple[int, int] | None:
    """Its start and the base. The size tells both whatever was put in front, but a few writers get the size wrong."""
    by_size = position - end["size"], position - end["size"] - end["offset"]
    if not end["count"] and not end["size"]:
        return by_size if by_size[1] >= 0 else None
    possible = [
        (start, base)
        for start, base in (by_size, (end["offset"], 0))
        if base >= 0 and start <= position and _first_entry(storage, start)
    ]
    return max(possible, key=lambda placing: _leads_to_member(storage, *placing), default=None)


def _first_entry(storage: Storage, start: int) -> dict[str, int] | None:
    return CENTRAL.read(storage.read(start, CENTRAL.size))


def _leads_to_member(storage: Storage, start: int, base: int) -> bool:
    entry = _first_entry(storage, start)
    return entry is not None and (entry["offset"] == SEE_ZIP64 or _has_local_header(storage, base + entry["offset"]))


def _zip64_end(storage: Storage, end_position: int) -> tuple[int, dict[str, int]] | None:
    """The zip64 end record and its position. The locator's pointer is not used: a prefix would throw it off."""
    locator = end_position - LOCATOR64.size
    if storage.read(locator, len(LOCATOR64.signature)) != LOCATOR64.signature:
        return None
    start = max(locator - END64.size - _LONGEST_FIELD, 0)
    data = storage.read(start, locator - start)
    at = len(data)
    while (at := data.rfind(END64.signature, 0, at)) >= 0:
        end = END64.read(data, at)
        if end and at + END64.offsets["made_by"] + end["length"] == len(data):
            return start + at, end
    return None


def _is_member(storage: Storage, base: int) -> bool:
    """Whether the archive at `base` is just a member of another, whose own directory was cut off."""
    start = max(base - LOCAL.size - 2 * _LONGEST_FIELD, 0)
    before = storage.read(start, base - start)
    if before and END.signature not in before and _has_local_header(storage, 0):
        return True
    at = before.rfind(LOCAL.signature)
    header = LOCAL.read(before, at)
    return header is not None and at + LOCAL.size + header["name_length"] + header["extra_length"] == len(before)


def _has_local_header(storage: Storage, offset: int) -> bool:
    return storage.read(offset, len(LOCAL.signature)) == LOCAL.signature
