"""An open zip archive."""

from __future__ import annotations

import io
import sys
from itertools import chain

from gotool.archive.directory import Directory
from gotool.archive.entry import Entry
from gotool.archive.errors import MissingMemberError, ZipError, about_member, one_line
from gotool.archive.locate import locate
from gotool.archive.records import CENTRAL
from gotool.archive.storage import Storage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from os import PathLike
    from typing import TypeVar

    from gotool.archive.members import Members
    from gotool.archive.storage import Source

    Result = TypeVar("Result")
    Progress = Callable[[int], None]  # told of each run of bytes that has been dealt with

#: An archive may expand to this, or as far as deflate can expand it, whichever is more.
MAX_EXPANSION, MAX_RATIO = 16 << 30, 1100
MAX_READ = 2 << 30
# The directory sizes, in bytes, from which numpy pays: once it is loaded, and if it has to be.
_ARRAYS_WHEN_LOADED, _ARRAYS = 64 << 10, 5 << 20


def open_zip(source: Source, *, max_size: int | None = None) -> Archive:
    """Open an archive from a path, bytes or a binary file. `max_size` replaces the limits on its expansion."""
    storage = Storage(source)
    try:
        return Archive(storage, max_size)
    except BaseException:
        storage.close()
        raise


class Archive:
    """A member is given by its name or its Entry. Reading one checks its size and CRC, and raises ZipError."""

    def __init__(self, storage: Storage, max_size: int | None) -> None:
        self.name = storage.name
        self.size = storage.size  #: of the archive itself
        self._storage = storage
        self._max_size = max_size
        self._location = location = locate(storage)
        self.comment = location.comment
        self.trailing_bytes = location.trailing_bytes  #: after the end record: the comment, and any junk
        self._directory = _read_directory(storage.read(location.start, location.end - location.start))
        self._members: Members | None = None
        found = len(self._directory.starts)
        if location.count not in (found, found & 0xFFFF, min(found, 0xFFFF)):
            raise ZipError(f"{self.name}: the directory is damaged: it has {found} of {location.count} entries")

    def names(self) -> list[str]:
        """In the directory's order."""
        return self._directory.names()

    def iter_names(self) -> Iterator[str]:
        """Like `names`, but faster for a large archive, since the names are not all kept in memory."""
        return chain.from_iterable(self._directory.name_batches())

    def entries(self) -> list[Entry]:
        return list(self)

    def entry(self, name: str) -> Entry:
        if not isinstance(name, str):
            raise TypeError(f"a member's name is a str, not {type(name).__name__}")
        entries = [self._directory.entry(index) for index in self._directory.find(name)]
        if not entries:
            raise MissingMemberError(one_line(f"{self.name}: no member is named {name}"))
        if not self._are_alike(entries):
            raise ZipError(about_member(self.name, name, f"{len(entries)} different members have this name"))
        return entries[-1]

    def total_size(self) -> int:
        """The sum of the members' declared sizes."""
        return sum(self._directory.column("size"))

    def read(self, member: str | Entry) -> bytes:
        entry = self._entry_for(member)
        if self._max_size is None and entry.size > MAX_READ:
            problem = f"it is larger than the limit of {MAX_READ >> 30} GB for reading into memory; open it as a stream"
            raise ZipError(about_member(self.name, entry.name, problem))
        return b"".join(self.chunks(entry))

    def open(self, member: str | Entry) -> io.BufferedReader:
        """A stream that can seek, in bounded memory. Damage may show only when it is read to its end."""
        from gotool.archive.stream import MemberStream

        entry = self._entry_for(member)
        return io.BufferedReader(MemberStream(entry.name, entry.size, lambda: self.chunks(entry)), 1 << 16)

    def chunks(self, member: str | Entry, progress: Progress | None = None) -> Iterator[bytes]:
        """The contents, a piece at a time."""
        return self._chunks(self._entry_for(member), progress, strict=False)

    def verify(self, progress: Progress | None = None) -> list[str]:
        """Read every member, and say what is wrong with each that is damaged or whose records disagree."""

        def problem(entry: Entry) -> str | None:
            try:
                for _ in self._chunks(entry, progress, strict=True):
                    pass
            except ZipError as error:
                return str(error)
            return None

        flaw = self._location.flaw or ("the directory ends in stray bytes" if self._directory.has_leftover() else "")
        return ([f"{self.name}: {flaw}"] if flaw else []) + [found for found in self.map(problem) if found]

    def map(self, work: Callable[[Entry], Result]) -> list[Result]:
        """Call a function that reads a member on every entry, on several threads. The results are in order."""
        from gotool.archive.parallel import map_by_size

        sizes = self._directory.column("size")
        self.check_expansion(sum(sizes))
        return map_by_size(lambda index: work(self._directory.entry(index)), sizes)

    def extract(
        self,
        target: str | PathLike[str] = ".",
        members: Iterable[str | Entry] | None = None,
        *,
        overwrite: bool = False,
        outside_links: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """Write members under `target`, and never outside it.

        If a name is unsafe, or a file exists and `overwrite` is not set, nothing is written. The same holds for a
        symbolic link that leads out of `target`, unless `outside_links` is set.
        """
        from gotool.archive.extract import Contents, Extraction

        chosen = [members] if isinstance(members, (str, Entry)) else members
        entries = self.entries() if chosen is None else [self._entry_for(member) for member in chosen]
        self.check_expansion(sum(entry.size for entry in entries))
        contents = Contents(lambda entry: self.chunks(entry, progress), self.read, self._are_alike)
        Extraction(self._storage, contents, target, overwrite=overwrite, outside_links=outside_links).run(entries)

    def check_expansion(self, size: int) -> None:
        """Refuse to produce this many bytes, if that is past the limit."""
        if size <= MAX_EXPANSION and self._max_size is None:
            return
        limit = max(MAX_EXPANSION, MAX_RATIO * self.size) if self._max_size is None else self._max_size
        if size > limit:
            raise ZipError(f"{self.name}: expands to {size} bytes, past the limit of {limit}; --max-size sets another")

    def close(self) -> None:
        """A file that was passed in stays open."""
        self._storage.close()

    def _chunks(self, entry: Entry, progress: Progress | None, *, strict: bool) -> Iterator[bytes]:
        self.check_expansion(entry.size)
        if self._members is None:
            from gotool.archive.members import Members  # listing does not pay for the codecs

            self._members = Members(self._storage, self._location, self._directory.column("offset"))
        chunks = self._members.chunks(entry, strict=strict)
        return _reported(chunks, progress) if progress else chunks

    def _are_alike(self, entries: list[Entry]) -> bool:
        """Whether members have the same contents, as when one file was added twice. Equal CRCs do not prove it."""
        if len(entries) == 1:
            return True
        if not all(entry.looks_like(entries[0]) for entry in entries):
            return False
        from gotool.archive.members import digest

        self.check_expansion(sum(entry.size for entry in entries))
        return len({digest(self.chunks(entry)) for entry in entries}) == 1

    def _entry_for(self, member: str | Entry) -> Entry:
        return member if isinstance(member, Entry) else self.entry(member)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and bool(self._directory.find(name))

    def __getitem__(self, key: int | str) -> Entry:
        """An entry, by its place in the directory or by its name."""
        return self._directory.entry(key) if isinstance(key, int) else self.entry(key)

    def __iter__(self) -> Iterator[Entry]:
        data = self._directory.data
        return (Entry(data, start) for start in self._directory.starts)

    def __len__(self) -> int:
        return len(self._directory.starts)

    def __enter__(self) -> Archive:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Archive {self.name!r}, {len(self)} entries>"


def _read_directory(data: bytes) -> Directory:
    if len(data) < max(CENTRAL.size, _ARRAYS_WHEN_LOADED if "numpy" in sys.modules else _ARRAYS):
        return Directory(data)
    from gotool.archive.columns import ArrayDirectory

    return ArrayDirectory(data)


def _reported(chunks: Iterator[bytes], progress: Progress) -> Iterator[bytes]:
    for chunk in chunks:
        progress(len(chunk))
        yield chunk
