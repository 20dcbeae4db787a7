"""capstone's text for an instruction.

The library is the one in the `capstone` package. That package's Python wrapper takes longer to import than a function
takes to list, so we call the C functions ourselves.
"""

from __future__ import annotations

import ctypes
import functools
import sys
from _thread import allocate_lock
from ctypes import byref, c_bool, c_char, c_char_p, c_int, c_size_t, c_uint, c_uint16, c_uint64, c_void_p

from gotool.errors import Error
from gotool.libraries import library_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.base import Backend

#: These are the values in capstone.h.
CONSTANTS = {
    "CS_ARCH_AARCH64": 1,
    "CS_ARCH_PPC": 5,
    "CS_ARCH_LOONGARCH": 20,
    "CS_MODE_ARM": 0,
    "CS_MODE_LITTLE_ENDIAN": 0,
    "CS_MODE_BIG_ENDIAN": 1 << 31,
    "CS_MODE_64": 8,
    "CS_MODE_PWR10": 1 << 12,
    "CS_MODE_LOONGARCH64": 2,
}
_LIBRARY_NAMES = {"darwin": "libcapstone.dylib", "win32": "capstone.dll"}
_DECLARATIONS = {
    "cs_open": (c_int, c_int, c_uint, c_void_p),
    "cs_malloc": (c_void_p, c_size_t),
    "cs_disasm_iter": (c_bool, c_size_t, c_void_p, c_void_p, c_void_p, c_void_p),
}


class Decoded(ctypes.Structure):
    """The start of capstone's `cs_insn`."""

    _fields_ = (
        ("id", c_uint),
        ("alias_id", c_uint64),
        ("address", c_uint64),
        ("size", c_uint16),
        ("bytes", c_char * 24),
        ("mnemonic", c_char * 32),
        ("op_str", c_char * 160),
    )


@functools.cache
def library_path() -> str:
    if path := library_in("capstone", _LIBRARY_NAMES.get(sys.platform, "libcapstone.so")):
        return path
    raise Error("the capstone package is not installed")


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(library_path())
    for name, (result, *parameters) in _DECLARATIONS.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


class Disassembler:
    """One target's. `disassembler` makes each once, and it lasts as long as the process."""

    def __init__(self, backend: Backend) -> None:
        library, handle = _library(), c_size_t()
        architecture, modes = backend.capstone_mode()
        if library.cs_open(CONSTANTS[architecture], sum(map(CONSTANTS.__getitem__, modes)), byref(handle)):
            raise Error(f"the installed capstone cannot disassemble {backend.arch}")
        self._decoded = Decoded.from_address(library.cs_malloc(handle))
        self._code, self._size, self._address = c_char_p(), c_size_t(), c_uint64()
        pointers = map(byref, (self._code, self._size, self._address, self._decoded))
        self._decode = functools.partial(library.cs_disasm_iter, handle, *pointers)
        self._lock = allocate_lock()

    def text(self, data: bytes, address: int = 0) -> str:
        """The first instruction of some bytes; nothing if capstone does not know it."""
        with self._lock:
            self._code.value, self._size.value, self._address.value = data, len(data), address
            if not self._decode():
                return ""
            text: bytes = self._decoded.mnemonic + b" " + self._decoded.op_str
        # Where two aliases fit, capstone gives both, with a tab between them.
        return text.partition(b"\t")[0].decode().strip()


disassembler = functools.cache(Disassembler)
