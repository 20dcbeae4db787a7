"""The system calls on paths, which are the host's. The working directory is the process's own."""

from __future__ import annotations

import os
import stat
from struct import pack

from gotool.emu.memory import round_up
from gotool.obj.addr import signed
from gotool.process.clock import SECOND
from gotool.process.numbers import Errno
from gotool.process.streams import ACCESS_MODE, APPEND, NONBLOCK, Contents, Directory, HostFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.process.address_space import AddressSpace
    from gotool.process.descriptors import Descriptors
    from gotool.process.machine import Machine

_HERE = -100  # in place of a directory's descriptor
_NO_FOLLOW, _REMOVE_DIRECTORY, _FOLLOW, _EMPTY_PATH = 0x100, 0x200, 0x400, 0x1000
_CREATE, _EXCLUSIVE, _TRUNCATE, _PATH_ONLY = 0x40, 0x80, 0x200, 0x20_0000
_HOST_FLAGS = {_CREATE: os.O_CREAT, _EXCLUSIVE: os.O_EXCL, _TRUNCATE: os.O_TRUNC, APPEND: os.O_APPEND}
_HOST_MODES = (os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_RDWR)
_TIME_NOW, _TIME_OMITTED = (1 << 30) - 1, (1 << 30) - 2
_DIRECTORY_ENTRY, _FILE_ENTRY, _LINK_ENTRY = 4, 8, 10  # values of d_type
_BASIC_FIELDS = 0x7FF  # the mask of the fields of struct statx that are filled in
_FIELDS = ("dev", "ino", "mode", "nlink", "uid", "gid", "rdev", "size", "blksize", "blocks")
#: What the host has there describes the host, and not the emulated process or its CPU.
_HIDDEN = ("/proc/", "/sys/")


class Files:
    def __init__(self, machine: Machine, space: AddressSpace, descriptors: Descriptors, directory: str) -> None:
        self._machine, self._space, self._descriptors = machine, space, descriptors
        self._directory = os.path.realpath(directory)
        self._program = os.path.realpath(machine.executable.path)
        self._umask = 0o022
        self.auxiliary_vector = b""

    def _path(self, base: int, address: int, flags: int = 0) -> str:
        name = os.fsdecode(self._space.string(address))
        if not name and not flags & _EMPTY_PATH:
            raise Errno("ENOENT")
        if name == "/proc/self/exe":
            return self._program
        if name.startswith(_HIDDEN):
            raise Errno("ENOENT")
        if name.startswith("/") or signed(base, 32) == _HERE:
            return os.path.join(self._directory, name)
        stream = self._descriptors[base]
        if not isinstance(stream, Directory):
            raise Errno("ENOTDIR")
        return os.path.join(stream.path, name)

    def _path_of(self, descriptor: int) -> str:
        if path := self._descriptors[descriptor].path:
            return path
        raise Errno("EINVAL")

    def sys_openat(self, base: int, name: int, flags: int, mode: int) -> int:
        if self._space.string(name) == b"/proc/self/auxv":
            return self._descriptors.add(Contents(self.auxiliary_vector))
        path, linux = self._path(base, name), self._machine.linux
        if flags & linux.open_no_follow and os.path.islink(path) and not (flags & _CREATE and flags & _EXCLUSIVE):
            raise Errno("ENOTDIR" if flags & linux.open_directory else "ELOOP")
        if os.path.isdir(path) and not flags & (ACCESS_MODE | _CREATE):
            if not flags & _PATH_ONLY:
                os.scandir(path).close()
            return self._descriptors.add(Directory(os.path.realpath(path)))
        if flags & linux.open_directory:
            raise Errno("EISDIR" if stat.S_ISDIR(os.stat(path).st_mode) else "ENOTDIR")
        host_flags = sum(ours for theirs, ours in _HOST_FLAGS.items() if flags & theirs) | getattr(os, "O_BINARY", 0)
        descriptor = os.open(path, host_flags | _HOST_MODES[flags & ACCESS_MODE], mode & 0o7777 & ~self._umask)
        return self._descriptors.add(HostFile(descriptor, flags & (ACCESS_MODE | APPEND | NONBLOCK), path))

    def sys_open(self, name: int, flags: int, mode: int) -> int:
        return self.sys_openat(_HERE, name, flags, mode)

    def _status(self, base: int, name: int, flags: int) -> tuple[dict[str, int], list[int]]:
        """The fields of `struct stat` by name, and its three times."""
        if flags & _EMPTY_PATH and signed(base, 32) != _HERE and not (name and self._space.string(name)):
            found = self._descriptors[base].status()
        else:
            found = os.stat(self._path(base, name, flags), follow_symlinks=not flags & _NO_FOLLOW)
        fields = {field: (getattr(found, f"st_{field}", 0) or 0) % (1 << 64) for field in _FIELDS}
        times = (found.st_atime_ns, found.st_mtime_ns, found.st_ctime_ns)
        return fields, [part for time in times for part in divmod(time or 0, SECOND)]

    def sys_newfstatat(self, base: int, name: int, buffer: int, flags: int) -> None:
        (fields, times), linux = self._status(base, name, flags), self._machine.linux
        self._space.store(linux.stat_format, buffer, *[fields[field] for field in linux.stat_fields.split()], *times)

    def sys_fstat(self, descriptor: int, buffer: int) -> None:
        self.sys_newfstatat(descriptor, 0, buffer, _EMPTY_PATH)

    def sys_stat(self, name: int, buffer: int) -> None:
        self.sys_newfstatat(_HERE, name, buffer, 0)

    def sys_lstat(self, name: int, buffer: int) -> None:
        self.sys_newfstatat(_HERE, name, buffer, _NO_FOLLOW)

    def sys_statx(self, base: int, name: int, flags: int, _wanted: int, buffer: int) -> None:
        fields, times = self._status(base, name, flags)
        numbers = [fields[field] for field in ("blksize", "nlink", "uid", "gid", "mode", "ino", "size", "blocks")]
        devices = [part for field in ("rdev", "dev") for part in (fields[field] >> 8 & 0xFFF, fields[field] & 0xFF)]
        in_order = (*times[:2], *times[4:], *times[2:4])
        self._space.store("II8xIIIH2xQQQ8xqI4x16xqI4xqI4x4I112x", buffer, _BASIC_FIELDS, *numbers, *in_order, *devices)

    def sys_getdents64(self, descriptor: int, buffer: int, size: int) -> int:
        directory, records = self._descriptors[descriptor], b""
        if not isinstance(directory, Directory):
            raise Errno("ENOTDIR")
        if directory.entries is None:
            with os.scandir(directory.path) as entries:
                directory.entries = [(os.fsencode(each.name), each.inode(), _kind(each)) for each in entries]
        while directory.entries:
            name, inode, kind = directory.entries[-1]
            length = round_up(20 + len(name), 8)
            if len(records) + length > size:
                break
            records += pack(f"{self._space.order}Q8xHB{length - 19}s", inode, length, kind, name)
            directory.entries.pop()
        if directory.entries and not records:
            raise Errno("EINVAL")
        self._space.write(buffer, records)
        return len(records)

    def sys_mkdirat(self, base: int, name: int, mode: int) -> None:
        os.mkdir(self._path(base, name), mode & 0o7777 & ~self._umask)

    def sys_unlinkat(self, base: int, name: int, flags: int) -> None:
        path = self._path(base, name)
        if flags & _REMOVE_DIRECTORY:
            os.rmdir(path)
        elif stat.S_ISDIR(os.lstat(path).st_mode):  # which other systems answer with EPERM
            raise Errno("EISDIR")
        else:
            os.unlink(path)

    def sys_renameat(self, old_base: int, old_name: int, new_base: int, new_name: int) -> None:
        old, new = self._path(old_base, old_name), self._path(new_base, new_name)
        os.replace(old, new)
        old, new = os.path.normpath(old), os.path.normpath(new)
        for stream in self._descriptors.open.values():
            if stream.path and (stream.path + os.sep).startswith(old + os.sep):
                stream.path = new + stream.path[len(old) :]

    def sys_renameat2(self, old_base: int, old_name: int, new_base: int, new_name: int, flags: int) -> None:
        if flags:
            raise Errno("EINVAL")
        self.sys_renameat(old_base, old_name, new_base, new_name)

    def sys_symlinkat(self, target: int, base: int, name: int) -> None:
        os.symlink(os.fsdecode(self._space.string(target)), self._path(base, name))

    def sys_linkat(self, old_base: int, old_name: int, new_base: int, new_name: int, flags: int) -> None:
        old = self._path(old_base, old_name)
        os.link(os.path.realpath(old) if flags & _FOLLOW else old, self._path(new_base, new_name))

    def sys_readlinkat(self, base: int, name: int, buffer: int, size: int) -> int:
        is_program = self._space.string(name) == b"/proc/self/exe"
        target = os.fsencode(self._program if is_program else os.readlink(self._path(base, name)))[:size]
        self._space.write(buffer, target)
        return len(target)

    def sys_faccessat(self, base: int, name: int, mode: int) -> None:
        os.stat(path := self._path(base, name))
        if not os.access(path, mode & 7):
            raise Errno("EACCES")

    def sys_truncate(self, name: int, size: int) -> None:
        os.truncate(self._path(_HERE, name), signed(size))

    def sys_fchmodat(self, base: int, name: int, mode: int) -> None:
        os.chmod(self._path(base, name), mode & 0o7777)

    def sys_fchmod(self, descriptor: int, mode: int) -> None:
        os.chmod(self._path_of(descriptor), mode & 0o7777)

    def sys_fchownat(self, base: int, name: int, user: int, group: int, flags: int) -> None:
        os.chown(self._path(base, name), signed(user, 32), signed(group, 32), follow_symlinks=not flags & _NO_FOLLOW)

    def sys_fchown(self, descriptor: int, user: int, group: int) -> None:
        os.chown(self._path_of(descriptor), signed(user, 32), signed(group, 32))

    def sys_utimensat(self, base: int, name: int, address: int, flags: int) -> None:
        import time

        path, follows = self._path(base, name) if name else self._path_of(base), not flags & _NO_FOLLOW
        before = os.stat(path, follow_symlinks=follows)
        given = self._space.load("4q", address) if address else (0, _TIME_NOW) * 2
        accessed, modified = (
            {_TIME_NOW: time.time_ns(), _TIME_OMITTED: old}.get(nanoseconds, seconds * SECOND + nanoseconds)
            for old, seconds, nanoseconds in ((before.st_atime_ns, *given[:2]), (before.st_mtime_ns, *given[2:]))
        )
        os.utime(path, ns=(accessed, modified), follow_symlinks=follows)

    def sys_getcwd(self, buffer: int, size: int) -> int:
        os.stat(self._directory)
        path = os.fsencode(self._directory) + b"\0"
        if len(path) > size:
            raise Errno("ERANGE")
        self._space.write(buffer, path)
        return len(path)

    def sys_chdir(self, name: int) -> None:
        self._change_directory(self._path(_HERE, name))

    def sys_fchdir(self, descriptor: int) -> None:
        self._change_directory(self._path_of(descriptor))

    def _change_directory(self, path: str) -> None:
        if not stat.S_ISDIR(os.stat(path).st_mode):
            raise Errno("ENOTDIR")
        self._directory = os.path.realpath(path)

    def sys_umask(self, mask: int) -> int:
        before, self._umask = self._umask, mask & 0o777
        return before


def _kind(entry: os.DirEntry[str]) -> int:
    """A directory entry's type. With 0, a program asks `stat`."""
    if entry.is_symlink():
        return _LINK_ENTRY
    return _DIRECTORY_ENTRY if entry.is_dir() else _FILE_ENTRY if entry.is_file() else 0
