"""Writes small routines once for all targets, in the part of Go's assembly language that they nearly share."""

from __future__ import annotations

from gotool.arch import backend
from gotool.arch.abi import abi_of
from gotool.asm.api import assemble

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

#: The registers that a routine may use on any target, on its way into or out of a function with ABI0.
FREE = tuple(f"R{n}" for n in (4, 5, 6, 7, 8, 9, 10, 12, 14, 15, 16, 17, 19, 24, 25))
TARGET = "R20"  #: `junk` goes on to the address in this register, which carries no argument on any target.
SEED = "R23"

_SPELLINGS = {
    "arm64": {"move": "MOVD", "add": "ADD", "subtract": "SUB", "multiply": "MUL", "or": "ORR"},
    "ppc64": {"move": "MOVD", "add": "ADD", "subtract": "SUB", "multiply": "MULLD", "or": "OR"},
    "loong64": {"move": "MOVV", "add": "ADDV", "subtract": "SUBV", "multiply": "MULV", "or": "OR"},
}
#: A branch on a relation between two unsigned numbers.
_BRANCHES = {
    "arm64": ("CMP {b}, {a}; B{condition} {label}", {"==": "EQ", "!=": "NE", "<": "LO", ">=": "HS"}),
    "ppc64": ("CMPU {a}, {b}; B{condition} {label}", {"==": "EQ", "!=": "NE", "<": "LT", ">=": "GE"}),
    "loong64": ("B{condition} {a}, {b}, {label}", {"==": "EQ", "!=": "NE", "<": "LTU", ">=": "GEU"}),
}
_BYTE_LOADS = {"arm64": "MOVBU", "ppc64": "MOVBZ", "loong64": "MOVBU"}
_VECTOR_JUNK = {
    "arm64": ("VDUP {seed}, V{n}.D2", 32),
    "ppc64": ("MTVSRDD {seed}, {seed}, VS{n}", 64),
    "loong64": ("XVMOVQ {seed}, X{n}.V4", 32),
}
_FLAG_JUNK = {"arm64": "MSR {seed}, NZCV", "ppc64": "MOVFL {seed}, $255; ADDC {seed}, {seed}, R24", "loong64": ""}
_SEED = 0xF6C3_5A91_7D2B_E847  # It sets the carry on each target that has one.


class Routine:
    """Sources come first, as in Go's assembly. A number stands for a constant, which must fit in 32 bits."""

    def __init__(self, arch: str) -> None:
        self._arch, self._family, self._abi = arch, arch.removesuffix("le"), abi_of(arch)
        self._lines: list[str] = []
        self._labels = 0
        self.stack_pointer, self.link, self.g = self._abi.stack_pointer, self._abi.link, "g"
        self.zero = "ZR" if arch == "arm64" else "R0"

    def do(self, operation: str, *operands: str | int) -> None:
        """`subtract a, b, c` sets c to b - a."""
        texts = (f"${each}" if isinstance(each, int) else each for each in operands)
        self._lines.append(f"{_SPELLINGS[self._family][operation]} {', '.join(texts)}")

    def load(self, base: str, offset: int, register: str, size: int = 8) -> None:
        mnemonic = _SPELLINGS[self._family]["move"] if size == 8 else _BYTE_LOADS[self._family]
        self._lines.append(f"{mnemonic} {offset}({base}), {register}")

    def store(self, register: str, base: str, offset: int, size: int = 8) -> None:
        self._lines.append(f"{_SPELLINGS[self._family]['move'] if size == 8 else 'MOVB'} {register}, {offset}({base})")

    def mask(self, bits: int, register: str, scratch: str) -> None:
        self.do("move", (1 << bits) - 1, scratch)
        self._lines.append(f"AND {scratch}, {register}, {register}")

    def new_label(self) -> str:
        self._labels += 1
        return f"label{self._labels}"

    def place(self, label: str) -> None:
        self._lines.append(f"{label}:")

    def branch(self, a: str, relation: str, b: str, label: str) -> None:
        form, conditions = _BRANCHES[self._family]
        self._lines.append(form.format(a=a, b=b, condition=conditions[relation], label=label))

    def jump(self, label: str) -> None:
        self._lines.append(f"JMP {label}")

    def jump_to(self, address: str | int) -> None:
        """To an address, or to the one in a register."""
        if isinstance(address, int):
            self.do("move", address, TARGET)
        register = TARGET if isinstance(address, int) else address
        self._lines.append(f"MOVD {register}, CTR; JMP (CTR)" if self._family == "ppc64" else f"JMP ({register})")

    def junk(self, kept: Collection[str]) -> None:
        """Fill every register but these and those that the ABI sets, and then go to `TARGET`."""
        kept = {*kept, *self._abi.set_on_entry, TARGET, SEED}
        self.do("move", 0, SEED)
        for shift in 48, 32, 16, 0:  # A larger constant would need a symbol.
            self.do("move", 1 << 16, "R24")
            self.do("multiply", "R24", SEED, SEED)
            self.do("add", _SEED >> shift & 0xFFFF, SEED, SEED)
        self._lines.append(_FLAG_JUNK[self._family].format(seed=SEED))
        form, count = _VECTOR_JUNK[self._family]
        self._lines += [form.format(seed=SEED, n=n) for n in range(count) if f"F{n}" not in kept]
        for register in (f"R{n}" for n in range(32)):
            if register not in kept and register in backend(self._arch).registers:
                self.do("add", SEED, SEED, register)
                self.do("add", register, SEED, SEED)
        self.jump_to(TARGET)

    def code(self) -> bytes:
        (function,) = assemble("\n".join(["TEXT routine(SB), 516, $0", *self._lines, ""]), arch=self._arch).functions
        assert not any(each.size for each in function.relocations)
        return bytes(function.data)
