"""The table of descriptors, and the system calls on a file that is open."""

from __future__ import annotations

import os
from struct import pack

from gotool.emu.engine import READ, WRITE
from gotool.obj.addr import signed
from gotool.process import streams
from gotool.process.numbers import Errno
from gotool.process.streams import ACCESS_MODE, NONBLOCK, READ_ONLY, WRITE_ONLY, Epoll, HostFile, PipeEnd, Stream
from gotool.process.threads import Wait

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.process.address_space import AddressSpace
    from gotool.process.threads import Threads

MAX_DESCRIPTORS = 1024

_MOST_BYTES = 64 << 20  # that one call reads or writes
_DUPLICATE, _GET_DESCRIPTOR_FLAGS, _SET_DESCRIPTOR_FLAGS, _GET_FLAGS, _SET_FLAGS = range(5)
_DUPLICATE_CLOSING = 1030
_EPOLL_ADD, _EPOLL_DELETE, _EPOLL_MODIFY = 1, 2, 3
_MAP_SHARED, _MAP_FIXED, _MAP_ANONYMOUS = 1, 0x10, 0x20
_SEMAPHORE = 1


class Descriptors:
    def __init__(self, space: AddressSpace, threads: Threads, standard: list[Stream]) -> None:
        self._space, self._threads = space, threads
        self.open = dict(enumerate(standard))

    def __getitem__(self, descriptor: int) -> Stream:
        if stream := self.open.get(signed(descriptor, 32)):
            return stream
        raise Errno("EBADF")

    def add(self, stream: Stream, lowest: int = 0) -> int:
        descriptor = next((each for each in range(lowest, MAX_DESCRIPTORS) if each not in self.open), None)
        if descriptor is None:
            raise Errno("EMFILE")
        self.open[descriptor] = stream
        return descriptor

    def _for_use(self, descriptor: int, wrong_mode: int) -> Stream:
        stream = self[descriptor]
        if stream.flags & ACCESS_MODE == wrong_mode:
            raise Errno("EBADF")
        return stream

    def _on_host(self, descriptor: int) -> int:
        stream = self[descriptor]
        if not isinstance(stream, HostFile):
            raise Errno("EINVAL")
        return stream.file.fileno()

    def sys_read(self, descriptor: int, buffer: int, count: int) -> int:
        stream = self._for_use(descriptor, WRITE_ONLY)
        data = stream.read(min(count, _MOST_BYTES))
        self._space.write(buffer, data)
        if stream.can_poll:
            self._threads.wake_pollers()
        return len(data)

    def sys_write(self, descriptor: int, buffer: int, count: int) -> int:
        return self._write(descriptor, self._space.read(buffer, min(count, _MOST_BYTES)))

    def sys_writev(self, descriptor: int, vector: int, count: int) -> int:
        if count > 1024:
            raise Errno("EINVAL")
        parts = [self._space.load("QQ", vector + 16 * index) for index in range(count)]
        return self._write(descriptor, b"".join([self._space.read(*part) for part in parts]))

    def _write(self, descriptor: int, data: bytes) -> int:
        stream = self._for_use(descriptor, READ_ONLY)
        written = stream.write(data)
        if stream.can_poll:
            self._threads.wake_pollers()
        return written

    def sys_pread64(self, descriptor: int, buffer: int, count: int, offset: int) -> int:
        with _At(self[descriptor], offset):
            return self.sys_read(descriptor, buffer, count)

    def sys_pwrite64(self, descriptor: int, buffer: int, count: int, offset: int) -> int:
        with _At(self[descriptor], offset):
            return self.sys_write(descriptor, buffer, count)

    def sys_lseek(self, descriptor: int, offset: int, whence: int) -> int:
        if whence > 2:
            raise Errno("EINVAL")
        return self[descriptor].seek(signed(offset), whence)

    def sys_close(self, descriptor: int) -> None:
        stream = self[descriptor]
        del self.open[signed(descriptor, 32)]
        if stream.can_poll and stream not in self.open.values():
            stream.close()
            for each in self.open.values():
                if isinstance(each, Epoll):
                    each.watched = {number: entry for number, entry in each.watched.items() if entry[0] is not stream}
            self._threads.wake_pollers()

    def sys_dup(self, descriptor: int) -> int:
        return self.add(self[descriptor])

    def sys_dup2(self, old: int, new: int) -> int:
        stream = self[old]
        if new >= MAX_DESCRIPTORS:
            raise Errno("EBADF")
        if new in self.open and new != old:
            self.sys_close(new)
        self.open[new] = stream
        return new

    def sys_dup3(self, old: int, new: int) -> int:
        if old == new:
            raise Errno("EINVAL")
        return self.sys_dup2(old, new)

    def sys_fcntl(self, descriptor: int, command: int, argument: int) -> int:
        """Duplicate a descriptor, or get or set its flags.

        No program is ever started, so every descriptor may as well be one that closes then.
        """
        stream = self[descriptor]
        if command in (_DUPLICATE, _DUPLICATE_CLOSING):
            return self.add(stream, argument)
        if command == _SET_FLAGS:
            stream.flags = stream.flags & ~NONBLOCK | argument & NONBLOCK
        elif command not in (_GET_DESCRIPTOR_FLAGS, _SET_DESCRIPTOR_FLAGS, _GET_FLAGS):
            raise Errno("EINVAL")
        return stream.flags if command == _GET_FLAGS else int(command == _GET_DESCRIPTOR_FLAGS)

    def sys_ioctl(self, descriptor: int) -> None:
        raise Errno("ENOTTY" if self[descriptor] else "EBADF")

    def sys_fsync(self, descriptor: int) -> None:
        if not isinstance(self[descriptor], streams.Directory):
            os.fsync(self._on_host(descriptor))

    sys_fdatasync = sys_fsync

    def sys_ftruncate(self, descriptor: int, size: int) -> None:
        os.ftruncate(self._on_host(descriptor), signed(size))

    def sys_pipe2(self, pair: int, flags: int) -> None:
        self._space.store("ii", pair, *map(self.add, PipeEnd.pair(flags & NONBLOCK)))

    def sys_eventfd2(self, count: int, flags: int) -> int:
        if flags & _SEMAPHORE:
            raise Errno("EINVAL")
        return self.add(streams.EventCounter(flags & NONBLOCK, count & 0xFFFF_FFFF, self._space.order))

    def sys_epoll_create1(self) -> int:
        return self.add(Epoll())

    def _epoll(self, descriptor: int) -> Epoll:
        if isinstance(stream := self[descriptor], Epoll):
            return stream
        raise Errno("EINVAL")

    def sys_epoll_ctl(self, epoll: int, operation: int, descriptor: int, event: int) -> None:
        watched, stream = self._epoll(epoll).watched, self[descriptor]
        if not stream.can_poll:
            raise Errno("EPERM")
        if (descriptor in watched) == (operation == _EPOLL_ADD):
            raise Errno("EEXIST" if operation == _EPOLL_ADD else "ENOENT")
        if operation == _EPOLL_DELETE:
            del watched[descriptor]
        elif operation in (_EPOLL_ADD, _EPOLL_MODIFY):
            wanted, data = self._space.load("I4x8s", event)
            watched[descriptor] = stream, wanted, data, -1
            self._threads.wake_pollers()
        else:
            raise Errno("EINVAL")

    def sys_epoll_pwait(self, epoll: int, events: int, most: int, milliseconds: int) -> int:
        found, milliseconds = self._epoll(epoll).take_events(most), signed(milliseconds, 32)
        if not found and milliseconds:
            raise Wait(self._threads.deadline_after(milliseconds * 10**6) if milliseconds > 0 else None, polls=True)
        self._space.write(events, b"".join([pack(self._space.order + "I4x8s", *each) for each in found]))
        return len(found)

    def sys_mmap(self, hint: int, size: int, permissions: int, flags: int, descriptor: int, offset: int) -> int:
        """Map zeros or a file. A file's mapping is a copy, so one that would be written back is refused."""
        if flags & _MAP_ANONYMOUS:
            return self._space.map(hint, size, permissions, bool(flags & _MAP_FIXED))
        stream = self[descriptor]
        if not isinstance(stream, HostFile) or not stream.is_regular or (flags & _MAP_SHARED and permissions & WRITE):
            raise Errno("ENODEV")
        start = self._space.map(hint, size, READ | WRITE, bool(flags & _MAP_FIXED))
        for done in range(0, size, _MOST_BYTES):
            self.sys_pread64(descriptor, start + done, size - done, offset + done)
        self._space.sys_mprotect(start, size, permissions)
        return start


class _At:
    """A context manager in which a file is at an offset."""

    def __init__(self, stream: Stream, offset: int) -> None:
        self._stream, self._offset = stream, signed(offset)

    def __enter__(self) -> None:
        self._before = self._stream.seek(0, os.SEEK_CUR)
        self._stream.seek(self._offset, os.SEEK_SET)

    def __exit__(self, *_: object) -> None:
        self._stream.seek(self._before, os.SEEK_SET)
