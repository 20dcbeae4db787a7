"""The part of unicorn's C API that the runner uses.

The library is the one in the `unicorn` package. That package's Python wrapper takes 20 ms to import and adds
microseconds to each operation, which is most of what a short call costs, so we call the C functions ourselves.
"""

from __future__ import annotations

import ctypes
import os
import sys
from ctypes import CFUNCTYPE, byref, c_bool, c_int, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from functools import cache

from gotool.errors import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from mmap import mmap
    from typing import Any

# These are the values in unicorn.h.
ARCH_ARM64, ARCH_PPC = 2, 5
MODE_PPC64, MODE_BIG_ENDIAN = 8, 1 << 30
READ, WRITE, EXECUTE = 1, 2, 4
ACCESS_READ, ACCESS_WRITE, ACCESS_FETCH = 16, 17, 18
HOOK_INTERRUPT, HOOK_CODE, HOOK_UNMAPPED = 1, 4, 48
HOOK_WRITE, HOOK_NEW_BLOCK, HOOK_TLB_FILL = 1 << 11, 1 << 15, 1 << 17
SET_PAGE_SIZE, SET_CPU_MODEL = 1, 7
_USE_EXITS, _REMOVE_CODE, _FLUSH_TLB, _SET_TLB_TYPE, _SET_CODE_BUFFER_SIZE = 4, 9, 11, 12, 13
_TLB_VIRTUAL = 1

_CODE_BUFFER_BYTES = 64 << 20  # the default reserves 1 GB an engine
_LIBRARY_NAMES = {"darwin": "libunicorn.2.dylib", "win32": "unicorn.dll"}

# What a hook is called with, between the engine and a user pointer that we have no use for.
_HOOK_SIGNATURES: dict[int, tuple[Any, ...]] = {
    HOOK_INTERRUPT: (None, c_uint32),  # number
    HOOK_CODE: (None, c_uint64, c_uint32),  # address, size
    HOOK_NEW_BLOCK: (None, ctypes.POINTER(c_uint64), c_void_p),  # [its address], the block before
    HOOK_UNMAPPED: (c_bool, c_int, c_uint64, c_int, c_int64),  # access, address, size, value
    HOOK_WRITE: (None, c_int, c_uint64, c_int, c_int64),  # access, address, size, value
    HOOK_TLB_FILL: (c_bool, c_uint64, c_int, ctypes.POINTER(c_uint64)),  # page, access, [physical page, permissions]
}


@cache
def _libraries() -> tuple[ctypes.PyDLL, ctypes.CDLL]:
    """The library twice: for short calls, which keep Python's lock, and for running, which releases it."""
    for finder in sys.meta_path:
        if (spec := finder.find_spec("unicorn", None)) and spec.origin:
            name = _LIBRARY_NAMES.get(sys.platform, "libunicorn.so.2")
            path = os.path.join(os.path.dirname(spec.origin), "lib", name)
            return ctypes.PyDLL(path), ctypes.CDLL(path)
    raise Error("running code needs the unicorn package, which is not installed")


class Engine:
    """One unicorn CPU. Every access goes through a TLB that a `HOOK_TLB_FILL` fills."""

    def __init__(self, arch: int, mode: int, settings: dict[int, int] | None = None) -> None:
        self._handle = c_void_p()
        self._library, unlocked = _libraries()
        self._start = unlocked.uc_emu_start
        self._callbacks: dict[int, object] = {}  # ctypes frees a callback that nothing refers to
        self._begin, self._zero = c_uint64(), c_uint64()
        self._word = c_uint64()
        self._word_pointer = byref(self._word)
        self._check(self._library.uc_open(arch, mode, byref(self._handle)))
        for setting, value in {**(settings or {}), _SET_CODE_BUFFER_SIZE: _CODE_BUFFER_BYTES}.items():
            self._control(setting, c_int(value))
        self._control(_SET_TLB_TYPE, c_int(_TLB_VIRTUAL))
        # With an empty list of exits there is no end address, which unicorn would compile anew on every start.
        self._control(_USE_EXITS, c_int(1))

    def __del__(self) -> None:
        if self._handle:
            self._library.uc_close(self._handle)

    def _check(self, status: int) -> None:
        if status:
            describe = self._library.uc_strerror
            describe.restype = ctypes.c_char_p
            raise Error(f"the emulator failed: {describe(status).decode()}")

    def _control(self, operation: int, *arguments: object) -> None:
        self._check(self._library.uc_ctl(self._handle, operation | len(arguments) << 26 | 1 << 30, *arguments))

    def start(self, begin: int) -> None:
        """Run until `stop` is called or an access is refused. The hooks know which."""
        self._begin.value = begin
        self._start(self._handle, self._begin, self._zero, self._zero, self._zero)

    def stop(self) -> None:
        self._library.uc_emu_stop(self._handle)

    def read(self, register: int) -> int:
        """A register of up to 64 bits, by unicorn's number for it."""
        self._word.value = 0
        self._library.uc_reg_read(self._handle, register, self._word_pointer)
        return self._word.value

    def write(self, register: int, value: int) -> None:
        self._word.value = value
        self._library.uc_reg_write(self._handle, register, self._word_pointer)

    def read_wide(self, register: int) -> int:
        """A register of 128 bits."""
        halves = (c_uint64 * 2)()
        self._check(self._library.uc_reg_read(self._handle, register, halves))
        return int(halves[1] << 64 | halves[0])

    def write_wide(self, register: int, value: int) -> None:
        self.write_record(register, (c_uint64 * 2)(value, value >> 64))

    def write_record(self, register: int, record: ctypes.Array[Any] | bytes) -> None:
        """A register whose value unicorn takes as a C structure."""
        self._check(self._library.uc_reg_write(self._handle, register, record))

    def save(self) -> Context:
        context = Context(self._library)
        self._check(self._library.uc_context_alloc(self._handle, byref(context.handle)))
        self._check(self._library.uc_context_save(self._handle, context.handle))
        return context

    def restore(self, context: Context) -> None:
        self._library.uc_context_restore(self._handle, context.handle)

    def map(self, address: int, backing: mmap) -> None:
        """Put host memory at a physical address. The TLB alone decides what the guest may do with it."""
        pointer = c_void_p(ctypes.addressof(ctypes.c_char.from_buffer(backing)))
        size, anything = c_uint64(len(backing)), READ | WRITE | EXECUTE
        self._check(self._library.uc_mem_map_ptr(self._handle, c_uint64(address), size, anything, pointer))

    def unmap(self, address: int, size: int) -> None:
        self._check(self._library.uc_mem_unmap(self._handle, c_uint64(address), c_uint64(size)))

    def flush_tlb(self) -> None:
        self._control(_FLUSH_TLB)

    def forget_code(self, start: int, end: int) -> None:
        """Drop what unicorn compiled from these addresses, after the code or its hooks have changed."""
        self._control(_REMOVE_CODE, c_uint64(start), c_uint64(end))

    def hook(self, kind: int, callback: Callable[..., object], first: int = 1, last: int = 0) -> int:
        """Call back for addresses from `first` to `last`, or for all. Returns a handle for `unhook`."""
        result, *arguments = _HOOK_SIGNATURES[kind]
        function = CFUNCTYPE(result, c_void_p, *arguments, c_void_p)(callback)
        handle = c_size_t()
        bounds = c_uint64(first), c_uint64(last)
        self._check(self._library.uc_hook_add(self._handle, byref(handle), kind, function, None, *bounds))
        self._callbacks[handle.value] = function
        return handle.value

    def unhook(self, handle: int) -> None:
        self._check(self._library.uc_hook_del(self._handle, c_size_t(handle)))
        del self._callbacks[handle]


class Context:
    """A copy of all of an engine's registers."""

    __slots__ = ("_library", "handle")

    def __init__(self, library: ctypes.PyDLL) -> None:
        self._library = library
        self.handle = c_void_p()

    def __del__(self) -> None:
        if self.handle:
            self._library.uc_context_free(self.handle)
