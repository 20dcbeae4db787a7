"""Random access to an archive's bytes, wherever they are."""

from __future__ import annotations

import io
import os
from _thread import allocate_lock

from gotool.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

    Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]


class Storage:
    """Safe to share between threads. It reads rather than maps: a mapped file that shrinks kills the process."""

    __slots__ = ("_file", "_lock", "_owned", "name", "size")

    def __init__(self, source: Source) -> None:
        self._lock = allocate_lock()
        self._owned = True
        self._file: IO[bytes]
        if isinstance(source, (bytes, bytearray, memoryview)):
            self.name, self._file = "<bytes>", io.BytesIO(source)
        elif isinstance(source, (str, os.PathLike)):
            self.name = os.fspath(source)
            try:
                self._file = open(source, "rb", buffering=0)  # noqa: SIM115
            except OSError as error:
                raise UsageError(f"{self.name}: {error.strerror}") from error
        elif isinstance(source, io.TextIOBase):
            raise UsageError("an archive must be opened in binary mode")
        elif hasattr(source, "read"):
            self.name, self._file, self._owned = str(getattr(source, "name", "<file>")), source, False
        else:
            raise TypeError(f"an archive is a path, bytes or a binary file, not {type(source).__name__}")
        if not _can_seek(self._file):
            self._spool()
        self._file.seek(0, os.SEEK_END)
        self.size = self._file.tell()

    def _spool(self) -> None:
        """The directory is at the end, so a pipe has to be saved first."""
        import shutil
        import tempfile

        copy = tempfile.SpooledTemporaryFile(64 << 20)  # noqa: SIM115
        shutil.copyfileobj(self._file, copy)
        self.close()
        self._file, self._owned = copy, True

    def read(self, offset: int, length: int) -> bytes:
        """Short only at the end of the file, and empty outside it."""
        if not 0 <= offset < self.size:
            return b""
        length = min(length, self.size - offset)
        with self._lock:
            self._file.seek(offset)
            data = self._file.read(length)
            while len(data) < length and (more := self._file.read(length - len(data))):
                data += more
        return data

    def is_file(self, status: os.stat_result) -> bool:
        """Whether the status is that of the archive's own file."""
        try:
            return os.path.samestat(status, os.fstat(self._file.fileno()))
        except (AttributeError, OSError):  # it is in memory
            return False

    def close(self) -> None:
        if self._owned:
            self._file.close()


def _can_seek(file: IO[bytes]) -> bool:
    """Not all that can be read is a whole file object: a memory map cannot be asked, and a download cannot seek."""
    return file.seekable() if hasattr(file, "seekable") else hasattr(file, "seek")
