"""A member as a binary file."""

from __future__ import annotations

import io

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from _typeshed import WriteableBuffer


class MemberStream(io.RawIOBase):
    """Reads forward through chunks. Once a read has failed, all later ones do, so that none looks like the end."""

    def __init__(self, name: str, chunks: Iterator[bytes]) -> None:
        self.name = name
        self._chunks = chunks
        self._position = 0
        self._failure: Exception | None = None
        self._rest = memoryview(next(chunks, b""))  # so that a member which cannot be read fails to open

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: WriteableBuffer) -> int:
        if self._failure:
            raise self._failure
        if not self._rest:
            try:
                self._rest = memoryview(next(self._chunks, b""))
            except Exception as failure:
                self._failure = failure
                raise
        target = memoryview(buffer).cast("B")
        count = min(len(target), len(self._rest))
        target[:count], self._rest = self._rest[:count], self._rest[count:]
        self._position += count
        return count
