"""What a descriptor can stand for. Pipes, event counters and epoll live here, and need nothing of the host."""

from __future__ import annotations

import os
import stat
import sys
from io import FileIO
from struct import pack, unpack_from

from gotool.process.numbers import Errno
from gotool.process.threads import Wait, has_input

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

READ_ONLY, WRITE_ONLY, READ_WRITE, ACCESS_MODE, APPEND, NONBLOCK = 0, 1, 2, 3, 0x400, 0x800  #: flags of an open file
READABLE, WRITABLE, FAILED, HUNG_UP = 1, 4, 8, 16  #: epoll's events

_EDGE_TRIGGERED = 1 << 31
_PIPE_BYTES, _ATOMIC_BYTES = 64 << 10, 4096


class Stream:
    """An open file. Several descriptors may share one."""

    path: str | None = None
    can_poll = False

    def __init__(self, flags: int) -> None:
        self.flags = flags
        self.changes = 0  #: counts what may have made it ready, which is how an edge is told

    def read(self, count: int) -> bytes:
        raise Errno("EINVAL")

    def write(self, data: bytes) -> int:
        raise Errno("EINVAL")

    def seek(self, offset: int, whence: int) -> int:
        raise Errno("ESPIPE")

    def status(self) -> os.stat_result:
        return os.stat_result((stat.S_IFIFO | 0o600, id(self), 0, 1, 0, 0, 0, 0, 0, 0))

    def events(self) -> int:
        return 0

    def close(self) -> None:
        """Its last descriptor has been closed."""

    def not_ready(self) -> Exception:
        return Errno("EAGAIN") if self.flags & NONBLOCK else Wait(polls=True)


class HostFile(Stream):
    """A file of the host. Its descriptor is closed when nothing refers to it any more, not even a snapshot."""

    def __init__(self, descriptor: int, flags: int, path: str | None = None) -> None:
        super().__init__(flags)
        self.file = FileIO(descriptor, "r+", closefd=path is not None)
        self.path = path
        self.is_regular = stat.S_ISREG(self.status().st_mode)

    def read(self, count: int) -> bytes:
        if not self.is_regular and not has_input(self.file.fileno()):
            raise Errno("EAGAIN") if self.flags & NONBLOCK else Wait(host=self.file.fileno())
        return os.read(self.file.fileno(), count)

    def write(self, data: bytes) -> int:
        return os.write(self.file.fileno(), data)

    def seek(self, offset: int, whence: int) -> int:
        return os.lseek(self.file.fileno(), offset, whence)

    def status(self) -> os.stat_result:
        return os.fstat(self.file.fileno())


class Directory(Stream):
    path: str

    def __init__(self, path: str) -> None:
        super().__init__(READ_ONLY)
        self.path = path
        self.entries: list[tuple[bytes, int, int]] | None = None  #: those yet to be read: name, inode and type

    def read(self, count: int) -> bytes:
        raise Errno("EISDIR")

    def seek(self, offset: int, whence: int) -> int:
        if offset or whence:
            raise Errno("EINVAL")
        self.entries = None
        return 0

    def status(self) -> os.stat_result:
        return os.stat(self.path)


class Contents(Stream):
    """Bytes to be read once."""

    def __init__(self, data: bytes) -> None:
        super().__init__(READ_ONLY)
        self._data = data

    def read(self, count: int) -> bytes:
        data, self._data = self._data[:count], self._data[count:]
        return data


class Capture(Stream):
    """Output that goes to a Python function."""

    def __init__(self, receive: Callable[[bytes], object]) -> None:
        super().__init__(WRITE_ONLY)
        self._receive = receive

    def write(self, data: bytes) -> int:
        self._receive(data)
        return len(data)


class PipeEnd(Stream):
    can_poll = True
    other: PipeEnd

    def __init__(self, flags: int, buffer: bytearray) -> None:
        super().__init__(flags)
        self._buffer = buffer
        self.is_closed = False

    @classmethod
    def pair(cls, flags: int) -> tuple[PipeEnd, PipeEnd]:
        buffer = bytearray()
        reader, writer = cls(flags | READ_ONLY, buffer), cls(flags | WRITE_ONLY, buffer)
        reader.other, writer.other = writer, reader
        return reader, writer

    def read(self, count: int) -> bytes:
        if count and not self.events():
            raise self.not_ready()
        data = bytes(self._buffer[:count])
        del self._buffer[:count]
        self.other.changes += 1
        return data

    def write(self, data: bytes) -> int:
        if self.other.is_closed:
            raise Errno("EPIPE")
        room = _PIPE_BYTES - len(self._buffer)
        if room < min(len(data), _ATOMIC_BYTES):
            raise self.not_ready()
        self._buffer += data[:room]
        self.other.changes += 1
        return min(len(data), room)

    def events(self) -> int:
        if self.flags & WRITE_ONLY:
            return WRITABLE * (len(self._buffer) <= _PIPE_BYTES - _ATOMIC_BYTES) | FAILED * self.other.is_closed
        return READABLE * bool(self._buffer) | HUNG_UP * self.other.is_closed

    def close(self) -> None:
        self.is_closed = True
        self.other.changes += 1


class EventCounter(Stream):
    can_poll = True

    def __init__(self, flags: int, count: int, order: str) -> None:
        super().__init__(flags | READ_WRITE)
        self._count = count
        self._format = f"{order}Q"

    def read(self, count: int) -> bytes:
        if count < 8:
            raise Errno("EINVAL")
        if not self._count:
            raise self.not_ready()
        value, self._count = self._count, 0
        return pack(self._format, value)

    def write(self, data: bytes) -> int:
        if len(data) < 8:
            raise Errno("EINVAL")
        self._count = min(self._count + unpack_from(self._format, data)[0], 2 * sys.maxsize)
        self.changes += 1
        return 8

    def events(self) -> int:
        return WRITABLE | READABLE * bool(self._count)


class Epoll(Stream):
    def __init__(self) -> None:
        super().__init__(READ_WRITE)
        #: By descriptor: the stream, the events that are wanted, the user's data, and the last change reported.
        self.watched: dict[int, tuple[Stream, int, bytes, int]] = {}

    def take_events(self, most: int) -> list[tuple[int, bytes]]:
        found: list[tuple[int, bytes]] = []
        for descriptor, (stream, wanted, data, reported) in self.watched.items():
            events = stream.events() & (wanted | FAILED | HUNG_UP)
            if events and len(found) < most and not (wanted & _EDGE_TRIGGERED and reported == stream.changes):
                self.watched[descriptor] = stream, wanted, data, stream.changes
                found.append((events, data))
        return found
