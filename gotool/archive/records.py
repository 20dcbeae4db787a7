"""The fixed parts of the zip format's records, from PKWARE's APPNOTE. All are little-endian."""

from __future__ import annotations

from struct import Struct, calcsize


class Record:
    """A signature, then named fields, each given by its `struct` code."""

    __slots__ = ("codes", "offsets", "signature", "size", "unpack")

    def __init__(self, signature: bytes, **codes: str) -> None:
        self.signature = signature
        self.codes = codes
        self.offsets: dict[str, int] = {}
        self.size = len(signature)
        for name, code in codes.items():
            self.offsets[name] = self.size
            self.size += calcsize("<" + code)
        self.unpack = self.pick(*codes).unpack_from

    def pick(self, *names: str) -> Struct:
        """A reader of only these fields. They come out in the record's order."""
        fields = (code if name in names else f"{calcsize('<' + code)}x" for name, code in self.codes.items())
        return Struct(f"<{len(self.signature)}x{''.join(fields)}")

    def read(self, data: bytes, offset: int = 0) -> dict[str, int] | None:
        """The fields, if such a record is there in full."""
        if offset < 0 or offset + self.size > len(data) or not data.startswith(self.signature, offset):
            return None
        return dict(zip(self.codes, self.unpack(data, offset), strict=True))


_MEMBER = {"flags": "H", "method": "H", "dos_time": "I", "crc32": "I", "compressed_size": "I", "size": "I"}
_LENGTHS = {"name_length": "H", "extra_length": "H"}

#: Stands before a member's data. The name and the extra field follow it.
LOCAL = Record(b"PK\3\4", needs="H", **_MEMBER, **_LENGTHS)
#: A member's entry in the directory. The name, the extra field and the comment follow it.
CENTRAL = Record(
    b"PK\1\2", made_by="H", needs="H", **_MEMBER, **_LENGTHS,
    comment_length="H", disk="H", internal="H", attributes="I", offset="I",
)  # fmt: skip
#: Ends the archive, but for the comment.
END = Record(b"PK\5\6", disk="H", first_disk="H", count_here="H", count="H", size="I", offset="I", comment_length="H")
END64 = Record(
    b"PK\6\6", length="Q", made_by="H", needs="H",
    disk="I", first_disk="I", count_here="Q", count="Q", size="Q", offset="Q",
)  # fmt: skip
#: Stands just before END, and points at END64.
LOCATOR64 = Record(b"PK\6\7", disk="I", offset="Q", disks="I")

#: The same bytes start the first part of a split archive, and may start a data descriptor.
SPLIT_MARKER = DESCRIPTOR_SIGNATURE = b"PK\7\x08"
#: Starts a record that may follow the last entry of the directory.
DIGITAL_SIGNATURE = b"PK\5\5"
#: Stands in a 32-bit field whose value is in the zip64 extra field.
SEE_ZIP64 = 0xFFFFFFFF
# Bits of `flags`.
ENCRYPTED, LZMA_END_MARKER, HAS_DESCRIPTOR, UTF8_NAME = 0x1, 0x2, 0x8, 0x800
# Tags of the blocks in an extra field. Each is followed by its length, also of 16 bits.
ZIP64, NTFS_TIMES, UNIX, UNIX_TIMES, OLD_UNIX, UNICODE_PATH = 0x1, 0xA, 0xD, 0x5455, 0x5855, 0x7075
