"""A member as a binary file."""

from __future__ import annotations

import errno
import io
import os

from gotool.archive.codecs import CHUNK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import IO

    from _typeshed import WriteableBuffer

_COPY_IN_MEMORY = 32 << 20


class MemberStream(io.RawIOBase):
    """Reads through a member's chunks. Once a read has failed, all later ones do, so that none looks like the end.

    Compressed data can only be read from its start. So a stream that goes back starts again, and the second time that
    it does so it keeps a copy of what it passes. No order of seeks then costs more than three passes.
    """

    def __init__(self, name: str, size: int, new_chunks: Callable[[], Iterator[bytes]]) -> None:
        self.name = name
        self._size = size
        self._new_chunks = new_chunks
        self._position = 0
        self._failure: Exception | None = None
        self._has_gone_back = False
        self._copy: IO[bytes] | None = None  #: holds all that comes before the current chunk
        self._start()  # so that a member which cannot be read fails to open

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """Nothing is decompressed until the next read."""
        origin = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}.get(whence)
        if origin is None or origin + offset < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        self._position = origin + offset
        return self._position

    def readinto(self, buffer: WriteableBuffer) -> int:
        if self._failure:
            raise self._failure
        target = memoryview(buffer).cast("B")
        try:
            data = self._fetch(len(target)) if self._position < self._size else b""
        except Exception as failure:
            self._failure = failure
            raise
        target[: len(data)] = data
        self._position += len(data)
        return len(data)

    def readall(self) -> bytes:
        """The inherited method would ask for 8 KB at a time."""
        return b"".join(iter(lambda: self.read(CHUNK), b""))

    def close(self) -> None:
        if self._copy:
            self._copy.close()
        super().close()

    def _start(self) -> None:
        self._chunks = self._new_chunks()
        self._chunk, self._chunk_start = next(self._chunks, b""), 0

    def _fetch(self, most: int) -> bytes | memoryview:
        """Some bytes from the current position, which is inside the member."""
        if self._position < self._chunk_start:
            if self._copy:
                self._copy.seek(self._position)
                return self._copy.read(most)
            self._go_back()
        while (inside := self._position - self._chunk_start) >= len(self._chunk):
            if self._copy:
                self._copy.seek(self._chunk_start)
                self._copy.write(self._chunk)
            self._chunk_start, self._chunk = self._chunk_start + len(self._chunk), next(self._chunks)
        return memoryview(self._chunk)[inside : inside + most]

    def _go_back(self) -> None:
        if self._has_gone_back:
            from tempfile import SpooledTemporaryFile

            self._copy = SpooledTemporaryFile(_COPY_IN_MEMORY)  # noqa: SIM115
        self._has_gone_back = True
        self._start()
