"""The operand fields that arm64's rows name.

A register field is a bank and a place. The places are `d` (bits 0 to 4), `n` (5), `a` (10) and `m` (16).

    rd fn vm       R0 to R30 or ZR; an F register; a plain V register
    rd.sp  rd.30   R0 to R30 or RSP; only R0 to R30
    rd.only        only RSP
    vd.T           an arranged register: `vector_fields` has the sets
    vn.S@index     an element, with its index where `_element_index` says
    3*vd.full      a list of three
    rn&rm          one operand, stored in both places
    'DAIFSet       that very word

Other fields are in `_SIZED`, whose names end in a number, and in `_PLAIN`.
"""

from __future__ import annotations

import functools

from gotool.arch.arm64 import system
from gotool.arch.arm64.registers import RSP, ZR, F, R, V
from gotool.arch.arm64.scalar_fields import (
    EXTENSIONS,
    SHIFTS,
    Addend,
    Bitmask,
    Halfword,
    Index,
    LeftShift,
    Modified,
    Pair,
    SmallFloat,
)
from gotool.arch.arm64.vector_fields import Arranged, Element, RegisterList
from gotool.isa.fields import Bits, Both, Field, Immediate, Keyword, Literal, Memory, RegisterField, displacement
from gotool.obj.addr import ADDRESS, FLOAT, NAME, Addr, constant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.obj.addr import Register

_PLACES = {"d": 0, "n": 5, "a": 10, "m": 16}
_BANKS: dict[str, Sequence[Register | None]] = {
    "r": [*R, ZR],
    "r.sp": [*R, RSP],
    "r.30": R,
    "r.only": [*[None] * 31, RSP],
    "f": F,
    "v": V,
}
_CONDITION_NAMES = ("EQ", "NE", "HS", "LO", "MI", "PL", "VS", "VC", "HI", "LS", "GE", "LT", "GT", "LE", "AL", "NV")
_CONDITIONS = {name: number for number, name in enumerate(_CONDITION_NAMES)} | {"CS": 2, "CC": 3}
_OPPOSITES = {name: number ^ 1 for name, number in _CONDITIONS.items() if name not in ("AL", "NV")}
SVE_REGISTERS = frozenset(f"{bank}{n}" for bank, count in (("Z", 32), ("P", 16), ("PN", 16)) for n in range(count))
_RANGE_PREFETCHES = {"PLDKEEP": 0, "PSTKEEP": 1, "PLDSTRM": 4, "PSTSTRM": 5}
_RANGE_OPERATION = Bits((15, 1), (12, 2), (0, 3))


@functools.cache
def _register(name: str) -> RegisterField:
    return RegisterField(_BANKS[name[0] + name[2:]], Bits((_PLACES[name[1]], 5)))


def _unsigned(low: int, width: int, scale: int = 1) -> Immediate:
    return Immediate(Bits((low, width)), scale=scale)


def _below(limit: int, low: int) -> Immediate:
    """0 to a power of two less one, in as few bits as that takes."""
    return _unsigned(low, limit.bit_length() - 1)


def _right_shift(limit: int, low: int) -> Immediate:
    """1 to a power of two, stored as the distance below that."""
    return Immediate(Bits((low, limit.bit_length() - 1)), scale=-1, bias=limit)


def _memory(offset: Immediate | None = None, index: Field | None = None) -> Memory:
    return Memory(_register("rn.sp"), offset, index)


def _shifted(kinds: int, width: int) -> Modified:
    return Modified(_register("rm"), SHIFTS[:kinds], Bits((22, 2)), Bits((10, 6)), width - 1)


def _even_pair(low: int) -> Pair:
    bank, bits = _BANKS["r"], Bits((low + 1, 4))
    return Pair(RegisterField(bank[0::2], bits), RegisterField(bank[1::2], bits))


def _name(text: str) -> Literal:
    return Literal(Addr(NAME, suffix=text))


#: The number is the operation's width in bits, an element's size in bits, or an access's size in bytes.
_SIZED: dict[str, Callable[[int], Field]] = {
    "mask": Bitmask,
    "halfword": Halfword,
    "inverse": lambda width: Halfword(width, inverted=True),
    "position": lambda width: _unsigned(21, width // 32, 16),
    "shifted": lambda width: _shifted(3, width),
    "rotated": lambda width: _shifted(4, width),
    "lsl": LeftShift,
    "immr": lambda width: _below(width, 16),
    "imms": lambda width: _below(width, 10),
    "fraction": lambda width: _right_shift(width, 10),
    "scaled": lambda size: _memory(_unsigned(10, 12, size)),
    "indexed": lambda size: _memory(index=Index(_register("rm"), size)),
    "paired": lambda size: _memory(Immediate(Bits((15, 7)), signed=True, scale=size)),
    "step": lambda size: _memory(Immediate(Bits(), bias=size)),
    "left": lambda size: _below(size, 16),
    "right": lambda size: _right_shift(size, 16),
    "start": lambda size: _below(size, 11),
    "bytes": lambda size: _unsigned(13, size // 16, 8),
    "is": lambda value: Literal(constant(value)),
}

_PLAIN: dict[str, Callable[[], Field]] = {
    # Registers.
    "extended": lambda: Modified(_register("rm"), EXTENSIONS, Bits((13, 3)), Bits((10, 3)), 4),
    "nudged": lambda: Modified(_register("rm"), SHIFTS[:1], Bits(), Bits((10, 3)), 4),
    "rpair": lambda: Pair(_register("rd"), _register("ra")),
    "fpair": lambda: Pair(_register("fd"), _register("fa")),
    "dpair": lambda: _even_pair(0),
    "mpair": lambda: _even_pair(16),
    "ZR": lambda: Literal(ZR.operand),
    # Constants.
    "addend": Addend,
    "imm16": lambda: _unsigned(5, 16),
    "imm16low": lambda: _unsigned(0, 16),
    "imm5": lambda: _unsigned(16, 5),
    "nzcv": lambda: _unsigned(0, 4),
    "bit": lambda: Immediate(Bits((31, 1), (19, 5))),
    "byte": lambda: Immediate(Bits((16, 3), (5, 5))),
    "ones": lambda: Immediate(Bits((12, 1)), scale=8, bias=8),
    "angle": lambda: _unsigned(11, 2, 90),
    "quarter": lambda: Immediate(Bits((12, 1)), scale=180, bias=90),
    "float": lambda: SmallFloat(Bits((13, 8))),
    "vfloat": lambda: SmallFloat(Bits((16, 3), (5, 5))),
    "fzero": lambda: Literal(Addr(FLOAT)),
    "cond": lambda: Keyword("condition", _CONDITIONS, Bits((12, 4))),
    "opposite": lambda: Keyword("condition (not AL or NV)", _OPPOSITES, Bits((12, 4))),
    # Addresses.
    "base": _memory,
    "unscaled": lambda: _memory(Immediate(Bits((12, 9)), signed=True)),
    "stride": lambda: _memory(index=_register("rm.30")),
    "address": lambda: Memory(_register("rn.sp"), _unsigned(10, 12), kind=ADDRESS),
    "target": lambda: Memory(_register("rn")),
    "far": lambda: displacement(Bits((0, 26))),
    "near": lambda: displacement(Bits((5, 19))),
    "close": lambda: displacement(Bits((5, 14))),
    "relative": lambda: displacement(Bits((5, 19), (29, 2)), 1),
    "page": lambda: displacement(Bits((5, 19), (29, 2)), 4096),
    # System instructions.
    "option": lambda: _unsigned(8, 4),
    "state": lambda: Immediate(Bits((8, 4)), low=1),
    "hint": lambda: _unsigned(5, 7),
    "operation": lambda: _unsigned(5, 14, 32),
    "sysnumber": lambda: _unsigned(5, 15),
    "fetchnumber": lambda: _unsigned(0, 5),
    "fetch": lambda: Keyword("PLDL1KEEP|PSTL2STRM|...", system.prefetch_operations(), Bits((0, 5))),
    "range": lambda: Keyword("PLDKEEP|PSTKEEP|PLDSTRM|PSTSTRM", _RANGE_PREFETCHES, _RANGE_OPERATION),
    "rangenumber": lambda: Immediate(_RANGE_OPERATION),
    "landing": lambda: Keyword("C|J|JC", {"C": 1, "J": 2, "JC": 3}, Bits((6, 2))),
    "readable": lambda: Keyword("readable system register", lambda: system.registers("r"), Bits((5, 16))),
    "writable": lambda: Keyword("writable system register", lambda: system.registers("w"), Bits((5, 16))),
    "usercache": lambda: Keyword("ZVA|CIVAC|...", system.parse(system.USER_CACHE), Bits((5, 14))),
    "cache": lambda: Keyword("IVAC|CISW|...", system.parse(system.KERNEL_CACHE), Bits((5, 14))),
    "tlball": lambda: Keyword("VMALLE1|ALLE2|...", system.parse(system.TLB_WHOLE), Bits((5, 14))),
    "tlbpart": lambda: Keyword("VAE1|ASIDE1|...", system.parse(system.TLB_PART), Bits((5, 14))),
}


@functools.cache
def keywords() -> frozenset[str]:
    """The names that Go reads as conditions, system registers and the like, wherever they stand."""
    listed = ("cond", "fetch", "range", "landing", "readable", "writable", "usercache", "cache", "tlball", "tlbpart")
    names = (name for field in map(field_named, listed) if isinstance(field, Keyword) for name in field.values)
    return SVE_REGISTERS.union(names, ("DAIFSet", "DAIFClr", "VLx2", "VLx4"))


def _element_index(where: str, size: str) -> Bits:
    """An index has four bits for bytes, and loses its lowest bit with each doubling of the element."""
    places = {
        "index": (20, 19, 18, 17),
        "source": (14, 13, 12, 11),
        "lane": (30, 12, 11, 10),
        "factor": (11, 21, 20, 0),
        "word": (13, 12, 0, 0),
    }[where]
    return Bits(*[(place, 1) for place in places[: 4 - "BHSD".index(size)]])


def _vector(name: str) -> Field:
    register, _, shape = name.partition(".")
    size, _, where = shape.partition("@")
    if not where:
        return Arranged(_register(register), shape)
    index = _element_index(where, size)
    # The index of a halfword factor takes the top bit of the register's number.
    narrowed = index.mask & _register(register).mask
    return Element(RegisterField(V[:16], Bits((16, 4))) if narrowed else _register(register), size, index)


@functools.cache
def field_named(name: str) -> Field:
    stem = name.rstrip("0123456789")
    if name in _PLAIN:
        return _PLAIN[name]()
    if stem in _SIZED:
        return _SIZED[stem](int(name[len(stem) :]))
    if name[0] == "'":
        return _name(name[1:])
    if "&" in name:
        return Both(*map(field_named, name.split("&")))
    if name[1] == "*":
        return RegisterList(field_named(name[2:]), int(name[0]))
    return _vector(name) if name[0] == "v" and "." in name else _register(name)
