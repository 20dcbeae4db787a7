"""The part of unicorn's C API that the CPUs use.

The library is the one in the `unicorn` package. That package's Python wrapper takes 20 ms to import and adds
microseconds to each operation, which is most of what a short call costs, so we call the C functions ourselves.
"""

from __future__ import annotations

import ctypes
import mmap
import sys
from ctypes import CFUNCTYPE, byref, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from functools import cache

from gotool.errors import Error
from gotool.libraries import library_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# These are the values in unicorn.h.
ARCH_ARM64, ARCH_PPC = 2, 5
MODE_PPC64, MODE_BIG_ENDIAN = 8, 1 << 30
READ, WRITE, EXECUTE = 1, 2, 4
ACCESS_READ, ACCESS_WRITE, ACCESS_FETCH = 16, 17, 18
HOOK_INTERRUPT, HOOK_CODE, _HOOK_BLOCK, HOOK_UNMAPPED = 1, 4, 8, 48
_HOOK_PROTECTED_FETCH, HOOK_WRITE, HOOK_NEW_BLOCK, HOOK_TLB_FILL = 1 << 9, 1 << 11, 1 << 15, 1 << 17
SET_PAGE_SIZE, SET_CPU_MODEL = 1, 7
_USE_EXITS, _REMOVE_CODE, _FLUSH_TLB, _SET_TLB_TYPE, _SET_CODE_BUFFER_SIZE = 4, 9, 11, 12, 13
_TLB_VIRTUAL = 1

_CODE_BUFFER_BYTES = 64 << 20  # the default reserves 1 GB an engine
_OTHER_BYTES = 32 << 20  # more than all else that a new engine allocates
_LIBRARY_NAMES = {"darwin": "libunicorn.2.dylib", "win32": "unicorn.dll"}

#: The result and the parameters of each function that we call. Of a variadic one, only the fixed parameters are listed:
#: that is how ctypes tells the others, which Apple silicon passes on the stack.
DECLARATIONS: dict[str, tuple[Any, ...]] = {
    "uc_open": (c_int, c_int, c_int, c_void_p),
    "uc_close": (c_int, c_void_p),
    "uc_ctl": (c_int, c_void_p, c_int),
    "uc_strerror": (c_char_p, c_int),
    "uc_emu_start": (c_int, c_void_p, c_uint64, c_uint64, c_uint64, c_size_t),
    "uc_emu_stop": (c_int, c_void_p),
    "uc_reg_read": (c_int, c_void_p, c_int, c_void_p),
    "uc_reg_write": (c_int, c_void_p, c_int, c_void_p),
    "uc_context_alloc": (c_int, c_void_p, c_void_p),
    "uc_context_save": (c_int, c_void_p, c_void_p),
    "uc_context_restore": (c_int, c_void_p, c_void_p),
    "uc_context_free": (c_int, c_void_p),
    "uc_mem_map_ptr": (c_int, c_void_p, c_uint64, c_uint64, c_uint32, c_void_p),
    "uc_mem_unmap": (c_int, c_void_p, c_uint64, c_uint64),
    "uc_hook_add": (c_int, c_void_p, c_void_p, c_int, c_void_p, c_void_p, c_uint64, c_uint64),
    "uc_hook_del": (c_int, c_void_p, c_size_t),
}

_MARK = 0x5EED_C0DE_0B10_C5  # an instruction count that nothing else in an engine's structure equals
_SEARCHED_BYTES = 4096  # of that structure, which is several times as large
#: In that structure: the size of a page and its mask, and 50 bytes on the flags `no_exit_request` and `init_done`.
_PAGE_FIELDS, _FLAGS_OFFSET, _FLAGS = (4096 | 4095 << 32).to_bytes(8, "little"), 50, b"\0\1"


class Block(ctypes.Structure):
    """unicorn's `uc_tb`: a straight run of instructions that it has compiled."""

    _fields_ = (("start", c_uint64), ("count", ctypes.c_uint16), ("size", ctypes.c_uint16))


class _Hook(ctypes.Structure):
    """The start of what a hook's handle points to."""

    _fields_ = (("kind", c_int), ("other", c_int * 5), ("first", c_uint64), ("last", c_uint64), ("callback", c_void_p))


# What a hook is called with, between the engine and a user pointer that we have no use for.
_HOOK_SIGNATURES: dict[int, tuple[Any, ...]] = {
    HOOK_INTERRUPT: (None, c_uint32),  # number
    HOOK_CODE: (None, c_uint64, c_uint32),  # address, size
    HOOK_NEW_BLOCK: (None, ctypes.POINTER(Block), ctypes.POINTER(Block)),  # [the block], [the one before]
    HOOK_UNMAPPED: (c_bool, c_int, c_uint64, c_int, c_int64),  # access, address, size, value
    HOOK_WRITE: (None, c_int, c_uint64, c_int, c_int64),  # access, address, size, value
    HOOK_TLB_FILL: (c_bool, c_uint64, c_int, ctypes.POINTER(c_uint64)),  # page, access, [physical page, permissions]
}


class _Library:
    """The functions of `DECLARATIONS`, and no others. Only running releases Python's lock; the rest are too short."""

    def __init__(self, path: str) -> None:
        locked, unlocked = ctypes.PyDLL(path), ctypes.CDLL(path)
        for name, (result, *parameters) in DECLARATIONS.items():
            function = (unlocked if name == "uc_emu_start" else locked)[name]
            function.restype, function.argtypes = result, parameters
            setattr(self, name, function)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


@cache
def library_path() -> str:
    if path := library_in("unicorn", _LIBRARY_NAMES.get(sys.platform, "libunicorn.so.2")):
        return path
    raise Error("running code needs the unicorn package, which is not installed")


@cache
def library() -> _Library:
    return _Library(library_path())


def allocate(size: int) -> mmap.mmap:
    """Zeros that cost nothing until they are touched, and of which a forked child gets its own."""
    try:
        return mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    except (OSError, OverflowError):
        raise MemoryError(f"the emulator cannot reserve {size >> 20} MB more") from None


class Engine:
    """One unicorn CPU. Every access goes through a TLB that a `HOOK_TLB_FILL` fills."""

    def __init__(self, arch: int, mode: int, settings: dict[int, int] | None = None) -> None:
        self._handle = c_void_p()
        self._library = library()
        self._callbacks: dict[int, object] = {}  # ctypes frees a callback that nothing refers to
        self._word = c_uint64()
        self._word_pointer = c_void_p(ctypes.addressof(self._word))
        allocate(_CODE_BUFFER_BYTES + _OTHER_BYTES).close()  # unicorn would end the process for lack of memory
        self._check(self._library.uc_open(arch, mode, byref(self._handle)))
        for setting, value in {**(settings or {}), _SET_CODE_BUFFER_SIZE: _CODE_BUFFER_BYTES}.items():
            self._control(setting, c_int(value))
        self._control(_SET_TLB_TYPE, c_int(_TLB_VIRTUAL))
        # With an empty list of exits there is no end address, which unicorn would compile anew on every start.
        self._control(_USE_EXITS, c_int(1))
        self._counter = self._count_blocks()
        self._skips_checks = self._find_flag()

    def __del__(self) -> None:
        if self._handle:
            self._library.uc_close(self._handle)

    def _check(self, status: int) -> None:
        if status:
            raise Error(f"the emulator failed: {self._library.uc_strerror(status).decode()}")

    def _control(self, operation: int, *arguments: object) -> None:
        self._check(self._library.uc_ctl(self._handle, operation | len(arguments) << 26 | 1 << 30, *arguments))

    def _count_blocks(self) -> c_size_t:
        """Make unicorn count blocks where it would count instructions, and return its counter.

        A stop from another thread can fall inside an instruction, and counting instructions is several times as slow
        as running them. A count of blocks is cheap, stops between two instructions, and is the same on every run.
        The API has none, so we find the C function that counts instructions, and hook it to blocks instead. Its hook,
        the counter and the limit are neighbours in the engine's structure, which we only read.
        """
        self._library.uc_emu_start(self._handle, 0, 0, 0, _MARK)  # nothing is mapped, so this only adds the hook
        found = ctypes.string_at(self._handle, _SEARCHED_BYTES).find(_MARK.to_bytes(8, sys.byteorder))
        limit = (self._handle.value or 0) + found
        handle = c_size_t.from_address(limit - 16).value if found >= 16 else 0
        hook = _Hook.from_address(handle) if handle else _Hook()
        if (hook.kind, hook.first, hook.last) != (HOOK_CODE, 1, 0):
            raise Error("this build of unicorn is not the one that gotool requires; install gotool again")
        self._check(self._library.uc_hook_add(self._handle, byref(c_size_t()), _HOOK_BLOCK, hook.callback, None, 1, 0))
        self._check(self._library.uc_hook_del(self._handle, handle))
        self._library.uc_emu_start(self._handle, 0, 0, 0, _MARK)  # a hook is dropped only as a run ends
        return c_size_t.from_address(limit - 8)

    def _find_flag(self) -> c_bool:
        """The flag with which unicorn compiles no look for a stop inside a block. The API does not offer it."""
        structure = ctypes.string_at(self._handle, _SEARCHED_BYTES)
        found = structure.find(_PAGE_FIELDS, ctypes.addressof(self._counter) - (self._handle.value or 0))
        if found < 0 or not structure.startswith(_FLAGS, found + _FLAGS_OFFSET):
            return c_bool()  # This build has another layout, and is only slower.
        return c_bool.from_address((self._handle.value or 0) + found + _FLAGS_OFFSET)

    def stop_within_blocks(self, wanted: bool) -> None:
        """Choose whether the code that is compiled from now on obeys `stop` at once, or only at the end of its block.

        The former calls a function after each load and store, which doubles the time of most code.
        """
        self._skips_checks.value = not wanted

    def start(self, begin: int, most_blocks: int = _MARK) -> int:
        """Run until `stop` is called, an access is refused, or one block too many is next. The hooks know which.

        Returns how many blocks it came to, that one included. `most_blocks` must be positive.
        """
        self._library.uc_emu_start(self._handle, begin, 0, 0, most_blocks)
        return self._counter.value

    @property
    def entered(self) -> int:
        """In a hook: what `start` would return now."""
        return self._counter.value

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
        self.read_record(register, halves)
        return int(halves[1] << 64 | halves[0])

    def write_wide(self, register: int, value: int) -> None:
        self.write_record(register, (c_uint64 * 2)(value, value >> 64))

    def read_record(self, register: int, record: ctypes.Array[Any]) -> None:
        """Fill in the C structure that unicorn has for a register."""
        self._check(self._library.uc_reg_read(self._handle, register, record))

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

    def map(self, address: int, backing: mmap.mmap) -> None:
        """Put host memory at a physical address. The TLB alone decides what the guest may do with it."""
        pointer = c_void_p(ctypes.addressof(ctypes.c_char.from_buffer(backing)))
        self._check(self._library.uc_mem_map_ptr(self._handle, address, len(backing), READ | WRITE | EXECUTE, pointer))

    def unmap(self, address: int, size: int) -> None:
        self._check(self._library.uc_mem_unmap(self._handle, address, size))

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
        self._check(self._library.uc_hook_add(self._handle, byref(handle), kind, function, None, first, last))
        self._callbacks[handle.value] = function
        return handle.value

    def keep_pc_exact(self, first: int, last: int) -> None:
        """Have the program counter stored before each instruction in a range, as a hook has, but at the speed of C."""
        self._hook_nothing(HOOK_CODE, first, last)

    def promise_no_stores(self, code: range) -> None:
        """Spare unicorn a search of all its TLBs for each block that it compiles, as any hook on memory does."""
        self._hook_nothing(_HOOK_PROTECTED_FETCH, code.start, code.stop - 1)

    def _hook_nothing(self, kind: int, first: int, last: int) -> None:
        nothing = ctypes.cast(self._library.uc_strerror, c_void_p)  # Any harmless function will do as the callback.
        self._check(self._library.uc_hook_add(self._handle, byref(c_size_t()), kind, nothing, None, first, last))

    def unhook(self, handle: int) -> None:
        self._check(self._library.uc_hook_del(self._handle, handle))
        del self._callbacks[handle]


class Context:
    """A copy of all of an engine's registers."""

    __slots__ = ("_library", "handle")

    def __init__(self, library: _Library) -> None:
        self._library = library
        self.handle = c_void_p()

    def __del__(self) -> None:
        if self.handle:
            self._library.uc_context_free(self.handle)
