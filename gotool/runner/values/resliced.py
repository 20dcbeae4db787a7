"""A slice whose capacity is more than its length."""

from __future__ import annotations


class Resliced(bytearray):
    """The value of `buffer[:length]`. The bytes are all of the capacity, and the guard is at their end."""

    def __init__(self, data: bytes | bytearray, length: int) -> None:
        super().__init__(data)
        self.length = length  #: In elements.

    def __reduce_ex__(self, _protocol: object) -> tuple[object, ...]:
        return type(self), (bytes(self), self.length)
