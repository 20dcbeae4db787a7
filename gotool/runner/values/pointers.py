"""Pointers that the guest hands to Python.

Each call reuses the addresses of the stack and of the buffers, so a pointer to one of those cannot simply keep its
number. One into an argument follows the caller's own object. Any other is lent until its call is over.
"""

from __future__ import annotations

from gotool.errors import UsageError
from gotool.runner.guards.buffers import BUFFER_ADDRESSES
from gotool.runner.stack import STACK_ADDRESSES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.memory import Memory
    from gotool.runner.guards.buffers import Original


def is_temporary(address: int) -> bool:
    """Whether an address means something else in each call."""
    return address in BUFFER_ADDRESSES or address in STACK_ADDRESSES


class Loan:
    """Python's access to the stack and the buffers of a call in progress."""

    __slots__ = ("memory", "written")

    def __init__(self, memory: Memory | None) -> None:
        self.memory = memory  #: None once the call is over
        self.written: list[range] = []  #: the addresses that Python may have changed

    def read(self, address: int, size: int) -> bytes:
        return self.lent(address).read(address, size)

    def write(self, address: int, data: bytes) -> None:
        self.lent(address).write(address, data)
        self.written.append(range(address, address + len(data)))

    def view(self, memory: Memory, address: int, size: int) -> memoryview:
        """Guest memory itself, for a stand-in to use in place."""
        view = memory.view(address, size)
        if not view.readonly:
            self.written.append(range(address, address + size))
        return view

    def lent(self, address: int) -> Memory:
        if not self.memory:
            raise UsageError(f"{address:#x} points into the stack or a buffer of a call that is over")
        return self.memory


class Address(int):
    """A pointer into guest memory, or into the object that a call was given."""

    memory: Memory | Loan | Original

    def __new__(cls, value: int, memory: Memory | Loan | Original) -> Address:
        address = super().__new__(cls, value)
        address.memory = memory
        return address

    def read(self, size: int, offset: int = 0) -> bytes:
        return self.memory.read(self + offset, size)

    def write(self, data: bytes, offset: int = 0) -> None:
        self.memory.write(self + offset, bytes(data))

    def __repr__(self) -> str:
        return hex(self)
