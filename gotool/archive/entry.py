"""One member, as the central directory describes it."""

from __future__ import annotations

import stat
from binascii import crc32

from gotool.archive import records
from gotool.archive.records import CENTRAL, SEE_ZIP64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime

METHOD_NAMES = {
    0: "stored", 1: "shrink", 6: "implode", 8: "deflate", 9: "deflate64", 12: "bzip2", 14: "lzma", 20: "zstd",
    93: "zstd", 95: "xz", 96: "jpeg", 97: "wavpack", 98: "ppmd", 99: "aes",
}  # fmt: skip
_UNIX_HOSTS = (3, 19)
_NTFS_EPOCH = 11_644_473_600  # seconds from 1601 to 1970
_LAST_SECOND = 253_402_300_799  # of the year 9999


class Entry:
    """A member's name and attributes. Its contents come from the archive."""

    __slots__ = (
        "_attributes", "_made_by", "compressed_size", "crc32", "dos_time", "extra", "flags", "method", "name",
        "needs", "offset", "raw_name", "size",
    )  # fmt: skip
    size: int
    compressed_size: int
    crc32: int
    method: int
    flags: int
    offset: int  #: of its local header, from the start of the archive proper
    _attributes: int
    dos_time: int  #: the date is in the upper 16 bits
    _made_by: int

    def __init__(self, directory: bytes, start: int) -> None:
        (
            self._made_by, needs, self.flags, self.method, self.dos_time, self.crc32, self.compressed_size, self.size,
            name_length, extra_length, _, _, _, self._attributes, self.offset,
        ) = CENTRAL.unpack(directory, start)  # fmt: skip
        self.needs: int = needs & 0xFF  #: the version of the format, times ten
        name_end = start + CENTRAL.size + name_length
        self.raw_name = directory[start + CENTRAL.size : name_end]
        self.extra = directory[name_end : name_end + extra_length]
        self.name = decode_name(self.raw_name, self.flags, self.extra)
        if SEE_ZIP64 in (self.size, self.compressed_size, self.offset):
            wide = extra_block(self.extra, records.ZIP64)
            for field in ("size", "compressed_size", "offset"):
                if getattr(self, field) == SEE_ZIP64 and len(wide) >= 8:
                    setattr(self, field, int.from_bytes(wide[:8], "little"))
                    wide = wide[8:]

    @property
    def method_name(self) -> str:
        return METHOD_NAMES.get(self.method) or f"method {self.method}"

    @property
    def encrypted(self) -> bool:
        return self.flags & records.ENCRYPTED != 0

    @property
    def from_unix(self) -> bool:
        return self._made_by >> 8 in _UNIX_HOSTS

    @property
    def mode(self) -> int | None:
        """The file's type and permissions, as in `os.stat`, if it came from Unix."""
        return (self._attributes >> 16 or None) if self.from_unix else None

    @property
    def is_dir(self) -> bool:
        """Most writers end a folder's name in a slash. Some mark it only in its attributes."""
        if self.name.endswith("/"):
            return True
        if self.size:
            return False
        if self.from_unix:
            return stat.S_ISDIR(self._attributes >> 16)
        return self.name.endswith("\\") or self._attributes & stat.FILE_ATTRIBUTE_DIRECTORY != 0

    @property
    def is_symlink(self) -> bool:
        """A link's contents are its target."""
        return stat.S_ISLNK(self.mode or 0) and not self.is_dir

    @property
    def modified(self) -> datetime | None:
        """In UTC if the archive has a Unix or NTFS time. A DOS time has no zone, and is None if it is no date."""
        from datetime import UTC, datetime, timedelta

        microseconds = self._microseconds() if self.extra else None
        if microseconds is not None:
            return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=microseconds)
        date, time = divmod(self.dos_time, 1 << 16)
        try:
            return datetime(1980 + (date >> 9), date >> 5 & 15, date & 31, time >> 11, time >> 5 & 63, (time & 31) * 2)
        except ValueError:
            return None

    def looks_like(self, other: Entry) -> bool:
        """Whether the directory shows no difference between the contents of the two."""
        return (self.size, self.crc32, self.is_symlink) == (other.size, other.crc32, other.is_symlink)

    def _microseconds(self) -> int | None:
        ntfs = extra_block(extra_block(self.extra, records.NTFS_TIMES)[4:], 1)
        ticks = int.from_bytes(ntfs[:8], "little")
        if 0 < ticks < (_NTFS_EPOCH + _LAST_SECOND) * 10**7:
            return ticks // 10 - _NTFS_EPOCH * 10**6
        unix = extra_block(self.extra, records.UNIX_TIMES)
        if len(unix) >= 5 and unix[0] & 1:
            seconds = unix[1:5]
        else:
            seconds = (extra_block(self.extra, records.OLD_UNIX) or extra_block(self.extra, records.UNIX))[4:8]
        # The top bit means before 1970 or after 2038; the DOS date, which stops at 1980, says which.
        signed = self.dos_time >> 25 == 0
        return int.from_bytes(seconds, "little", signed=signed) * 10**6 if len(seconds) == 4 else None

    def __repr__(self) -> str:
        return f"<Entry {self.name!r}, {self.size} bytes>"


def extra_block(extra: bytes, tag: int) -> bytes:
    """The block with this tag in an extra field; empty if there is none."""
    at = 0
    while at + 4 <= len(extra):
        end = at + 4 + (extra[at + 2] | extra[at + 3] << 8)
        if extra[at] | extra[at + 1] << 8 == tag:
            return extra[at + 4 : end]
        at = end
    return b""


def decode_name(raw: bytes, flags: int, extra: bytes) -> str:
    """By the Unicode path block, else as UTF-8, which macOS writes without the flag, else as CP437."""
    if b"up" in extra and not flags & records.UTF8_NAME:  # the tag's own bytes: quicker to find than the block
        block = extra_block(extra, records.UNICODE_PATH)
        # The checksum tells whether a tool that does not know the block has renamed the member since.
        if block[5:] and block[:5] == b"\1" + crc32(raw).to_bytes(4, "little"):
            raw = block[5:]
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp437")
