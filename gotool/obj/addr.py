"""Operands. An `Addr` is never changed once made: equal texts share one, and encodings are remembered by it."""

from __future__ import annotations

import struct

# The kinds of Addr, and the attributes that each uses.
REGISTER = "register"  # R1                  reg
VECTOR = "vector"  # V1.B16                  reg, suffix
ELEMENT = "element"  # V1.S[2]               reg, suffix, offset
SHIFT = "shifted register"  # R1<<3          reg, suffix (<<, >>, -> or @>), offset
EXTEND = "extended register"  # R1.UXTW<<2   reg, suffix, offset
PAIR = "register pair"  # (R1, R2)           items
LIST = "register list"  # [V1.B16, V2.B16]   items
CONSTANT = "constant"  # $5                  offset, as a signed 64-bit number
FLOAT = "float"  # $1.5                      real
STRING = "string"  # $"text"                 data
MEMORY = "memory"  # 8(R1)  (R1)(R2<<3)      reg, offset, index; a bare number has no reg
#                    x+8(FP)  x(SB)          space, symbol, offset; the frame pass adds reg for FP and SP
ADDRESS = "address"  # $8(R1)  $x(SB)        as MEMORY
BRANCH = "branch"  # loop  2(PC)             suffix (the label) or offset (Progs; in machine code, bytes)
NAME = "name"  # EQ  PLDL1KEEP               suffix


class Register:
    """A register as Go names it. There is one object for each, so compare them with `is`."""

    __slots__ = ("bank", "name", "number", "operand", "size", "units")

    def __init__(self, name: str, bank: str, number: int, units: tuple[str, ...] | None = None, size: int = 8) -> None:
        self.name = name
        self.bank = bank  #: "R", "F", "V" and so on
        self.number = number
        self.size = size  #: its width in bytes. A register of a few bits, such as a condition, counts as one byte.
        #: The storage behind it, for data flow. Overlapping registers share a unit, and a zero register has none.
        self.units = (name,) if units is None else units
        self.operand = Addr(REGISTER, self)

    def __repr__(self) -> str:
        return self.name


class SymbolRef:
    """The name in `name+8(SB)`, `name+8(FP)` or `name-8(SP)`."""

    __slots__ = ("abi", "flags", "name", "static")

    def __init__(self, name: str, static: bool = False, abi: str = "ABI0") -> None:
        self.name = name  #: as the linker spells it: `·f` in crypto/md5 is "crypto/md5.f"
        self.static = static  #: written `name<>`, and seen only by its own file
        self.abi = abi
        self.flags = 0  #: those of its GLOBL, if that is in the same file

    def __str__(self) -> str:
        return self.name + ("<>" if self.static else "" if self.abi == "ABI0" else f"<{self.abi}>")


class Addr:
    """One operand of an instruction."""

    __slots__ = ("data", "index", "items", "kind", "offset", "real", "reg", "space", "suffix", "symbol")

    def __init__(
        self,
        kind: str,
        reg: Register | None = None,
        offset: int = 0,
        suffix: str = "",
        index: Addr | None = None,
        space: str = "",
        symbol: SymbolRef | None = None,
        items: tuple[Addr, ...] = (),
        real: float = 0.0,
        data: bytes = b"",
    ) -> None:
        self.kind = kind
        self.reg = reg
        self.offset = offset
        self.suffix = suffix
        self.index = index  #: a REGISTER, SHIFT or EXTEND
        self.space = space  #: "SB", "FP", "SP" or ""
        self.symbol = symbol
        self.items = items
        self.real = real
        self.data = data

    def based(self, reg: Register | None, offset: int) -> Addr:
        """This MEMORY or ADDRESS operand, from another base register and offset."""
        return Addr(self.kind, reg, offset, index=self.index, space=self.space, symbol=self.symbol)

    def units(self) -> tuple[str, ...]:
        """The storage of every register that the operand names."""
        units = self.reg.units if self.reg else ()
        for part in (self.index,) if self.index else self.items:
            units += part.units()
        return units

    def __str__(self) -> str:
        kind = self.kind
        if kind == REGISTER and self.reg:
            return self.reg.name
        if kind == MEMORY:
            return self._place()
        if kind == ADDRESS:
            return f"${self._place()}"
        if kind in (PAIR, LIST):
            return ("({})" if kind == PAIR else "[{}]").format(", ".join(map(str, self.items)))
        if kind == STRING:
            return (
                '$"' + "".join(chr(b) if 31 < b < 127 and b not in b'"\\' else f"\\x{b:02x}" for b in self.data) + '"'
            )
        if kind == BRANCH:
            return self.suffix or f"{self.offset}(PC)"
        if kind == EXTEND:
            return f"{self.reg}.{self.suffix}" + (f"<<{self.offset}" if self.offset else "")
        return _FORMATS[kind].format(self)

    def _place(self) -> str:
        if self.space:
            offset = f"{self.offset:+}" if self.offset or self.space != "SB" else ""
            return f"{self.symbol}{offset}({self.space})"
        if self.reg is None:
            return str(self.offset)
        return f"{self.offset or ''}({self.reg})" + (f"({self.index})" if self.index else "")

    def __repr__(self) -> str:
        return f"<Addr {self}>"


_FORMATS = {
    REGISTER: "{0.reg}",
    VECTOR: "{0.reg}.{0.suffix}",
    ELEMENT: "{0.reg}.{0.suffix}[{0.offset}]",
    SHIFT: "{0.reg}{0.suffix}{0.offset}",
    CONSTANT: "${0.offset}",
    FLOAT: "$({0.real!r})",
    NAME: "{0.suffix}",
}


def signed(value: int, bits: int = 64) -> int:
    """The low bits of a number, read as two's complement."""
    sign = 1 << bits - 1
    return (value & (sign << 1) - 1 ^ sign) - sign


def float_bits(value: float, size: int) -> int:
    """A number's IEEE 754 encoding in four or eight bytes."""
    # Unlike a standard size, the native one rounds a float32 that overflows to infinity, as Go does.
    real, whole = ("f", "I") if size == 4 else ("d", "Q")
    return int(struct.unpack(whole, struct.pack(real, value))[0])


def constant(value: int) -> Addr:
    return Addr(CONSTANT, None, value)


def memory(base: Register, offset: int = 0, index: Addr | None = None) -> Addr:
    return Addr(MEMORY, base, offset, "", index)


def external(name: str) -> Addr:
    """`name(SB)`."""
    return Addr(MEMORY, space="SB", symbol=SymbolRef(name))


def branch(displacement: int = 0) -> Addr:
    return Addr(BRANCH, None, displacement)


def format_instruction(mnemonic: str, operands: tuple[Addr, ...], separator: str = " ") -> str:
    return mnemonic + separator + ", ".join(map(str, operands)) if operands else mnemonic
