"""The MOV and FMOV mnemonics, beyond their rows: constants, symbols, large offsets and special registers."""

from __future__ import annotations

import struct

from gotool.arch.ppc64 import constants
from gotool.arch.ppc64.builder import R31, SHORT_OFFSETS, Builder, Operands, is_general, is_register, is_zero
from gotool.arch.ppc64.constants import SIGNED_32
from gotool.arch.ppc64.fields import ANY_32, SIGNED_16, high_adjusted
from gotool.arch.ppc64.registers import (
    GENERAL,
    R0,
    TEMPORARY,
    THREAD,
    TOC,
    VECTOR_SCALARS,
    special_purpose,
)
from gotool.obj.addr import ADDRESS, CONSTANT, FLOAT, MEMORY, Addr, constant, external, memory, signed
from gotool.obj.origin import AsmError
from gotool.obj.symbol import TLSBSS

_R0, _ZERO, _ABSOLUTE, _RELATIVE = R0.operand, constant(0), constant(0), constant(1)
_WORD_MOVES = ("MOVD", "MOVW", "MOVWZ")
#: The moves that reach any address, each with its load and its store. A `p` before a name gives the prefixed form.
_FAR_MOVES = {
    "MOVBZ": ("lbz", "stb"),
    "MOVH": ("lha", "sth"),
    "MOVHZ": ("lhz", "sth"),
    "MOVW": ("lwa", "stw"),
    "MOVWZ": ("lwz", "stw"),
    "MOVD": ("ld", "std"),
    "FMOVS": ("lfs", "stfs"),
    "FMOVD": ("lfd", "stfd"),
    "FMOVSU": ("lfsu", "stfsu"),
    "FMOVDU": ("lfdu", "stfdu"),
}
#: These keep part of their opcode in the offset's two low bits.
_WORD_ALIGNED = ("ld", "lwa", "std")
_SMALLEST_NORMAL_SINGLE = 2.0**-126


def move(code: Builder, mnemonic: str, operands: Operands) -> None:
    if len(operands) != 2:
        raise code.mismatch(mnemonic, *operands)
    source, destination = operands
    if source.kind == MEMORY:
        _load(code, mnemonic, source, destination)
    elif destination.kind == MEMORY:
        _store(code, mnemonic, source, destination)
    elif source.kind == CONSTANT:
        _move_integer(code, mnemonic, source, destination)
    elif source.kind == FLOAT and mnemonic in ("FMOVD", "FMOVS") and is_register(destination, "F"):
        _move_float(code, mnemonic, source.real, destination)
    elif source.kind == ADDRESS and mnemonic in _WORD_MOVES and is_general(destination):
        _move_address(code, mnemonic, source, destination)
    else:
        code.select(mnemonic, source, destination)


def _is_far(mnemonic: str, place: Addr, register: Addr) -> bool:
    """Whether this is a valid access that needs more than one word."""
    if mnemonic not in _FAR_MOVES or not is_register(register, "F" if mnemonic[0] == "F" else "R"):
        return False
    if place.space == "SB":
        return True
    return not place.index and place.offset not in SHORT_OFFSETS


def _load(code: Builder, mnemonic: str, place: Addr, destination: Addr) -> None:
    if mnemonic in ("MOVB", "MOVBU") and is_general(destination):
        _load(code, mnemonic.replace("B", "BZ"), place, destination)
        code.emit("extsb", destination, destination)
    elif mnemonic == "MOVD" and is_register(destination, "SPR") and not place.index:
        code.select("MOVD", place, R31)
        code.emit("mtspr", R31, destination)
    elif mnemonic == "MOVWU" and not place.index:
        raise AsmError(f"MOVWU cannot load from {place}: it has only the form (Rn)(Rn)")
    elif not _is_far(mnemonic, place, destination):
        code.select(mnemonic, place, destination)
    elif mnemonic == "MOVD" and _is_thread_local(place):
        _thread_local_address(code, place, destination)
    else:
        scratch = destination if is_general(destination) else R31
        _far_access(code, mnemonic, _FAR_MOVES[mnemonic][0], place, destination, scratch)


def _store(code: Builder, mnemonic: str, source: Addr, place: Addr) -> None:
    source = _R0 if is_zero(source) and mnemonic[0] != "F" else source
    unsigned = "MOVBZ" if mnemonic == "MOVB" else mnemonic
    if mnemonic == "MOVD" and is_register(source, "SPR") and not place.index:
        if place.reg is TEMPORARY:
            raise AsmError(f"MOVD: {source} has to pass through R31, so R31 cannot be the base too")
        code.emit("mfspr", source, R31)
        code.select("MOVD", R31, place)
    elif _is_far(unsigned, place, source):
        _far_access(code, mnemonic, _FAR_MOVES[unsigned][1], place, source, R31)
        if source is R31 and not code.prefixes:
            code.surprise = "Go builds the address in R31, and so stores that instead of R31's value"
    else:
        code.select(mnemonic, source, place)


def _far_access(code: Builder, mnemonic: str, name: str, place: Addr, register: Addr, scratch: Addr) -> None:
    """Load or store with the instruction `name`, building the address in `scratch` if need be."""
    stores, updates = name.startswith("st"), name.endswith("u")
    if _is_thread_local(place):
        raise AsmError(f"{mnemonic}: {place} is thread-local, so only a MOVD to a register can name it")
    base, offset = (R0, 0) if place.space == "SB" else (place.reg or R0, signed(place.offset, 32))
    if place.space != "SB" and offset != place.offset:
        code.surprise = f"Go truncates the offset in {place} to {offset}"
    if code.prefixes:
        if updates:
            raise AsmError(f"{mnemonic} has no prefixed form to reach {place}")
        if place.space == "SB":
            code.relocate("R_ADDRPOWER_PCREL34", 8, place)
        ends = (register, memory(base, offset)) if stores else (memory(base, offset), register)
        code.emit(f"p{name}", ends[0], _RELATIVE if place.space == "SB" else _ABSOLUTE, ends[1])
        return

    stray = place.offset & 3 if name in _WORD_ALIGNED else 0
    if stray and (stores or place.space == "SB"):
        raise code.out_of_range(mnemonic, place, "an offset that is a multiple of 4")
    if place.space == "SB":
        code.relocate("R_ADDRPOWER_DS" if name in _WORD_ALIGNED else "R_ADDRPOWER", 8, place)
    assert scratch.reg
    near = memory(scratch.reg, signed(offset, 16) - stray)
    code.emit("addis", high_adjusted(offset), base.operand, scratch)
    code.emit(name, *((register, near) if stores else (near, register)))
    if stray:
        code.words[-1] |= stray
        result = code.table.decode(code.words[-1]) or "an illegal instruction"
        code.surprise = f"the offset is not a multiple of 4, so Go ends this with {result}"
    elif scratch is _R0:
        code.surprise = "Go builds the address in R0, which the load then reads as zero"
    elif updates:
        code.surprise = "Go builds the address in R31, and updates that instead of the base"
    elif place.space != "SB" and offset >= 0x7FFF8000:
        code.surprise = f"Go reads the offset in {place} as {offset - (1 << 32)}"


def _is_thread_local(place: Addr) -> bool:
    return place.space == "SB" and place.symbol is not None and bool(place.symbol.flags & TLSBSS)


def _thread_local_address(code: Builder, place: Addr, destination: Addr) -> None:
    """A load from a thread-local symbol gives its address."""
    code.relocate("R_POWER_TLS_LE_TPREL34" if code.prefixes else "R_POWER_TLS_LE", 8, place.based(None, 0))
    if code.prefixes:
        code.emit("paddi", THREAD.operand, _ZERO, _ABSOLUTE, destination)
    else:
        constants.add_in_halves(code, 0, THREAD.operand, destination)


def _move_address(code: Builder, mnemonic: str, address: Addr, destination: Addr) -> None:
    base, offset = (R0, 0) if address.space == "SB" else (address.reg or R0, address.offset)
    offset = signed(offset, 34 if code.prefixes else 32)
    if address.space == "SB":
        code.relocate("R_ADDRPOWER_PCREL34" if code.prefixes else "R_ADDRPOWER", 8, address)
    elif address.offset not in SIGNED_32 and not address.space:
        raise code.out_of_range(mnemonic, address, "an offset that fits in 32 bits")
    elif address.index:
        code.surprise = f"Go ignores the index in {address}"
    elif offset != address.offset or (offset >= 0x7FFF8000 and not code.prefixes):
        code.surprise = f"Go does not keep all of the offset in {address}"

    if address.space != "SB" and address.offset in SHORT_OFFSETS:
        code.emit("addi", constant(offset), base.operand, destination)
    elif code.prefixes:
        mode = _RELATIVE if address.space == "SB" else _ABSOLUTE
        code.emit("paddi", base.operand, constant(offset), mode, destination)
    else:
        constants.add_in_halves(code, offset, base.operand, destination)


def _move_integer(code: Builder, mnemonic: str, source: Addr, destination: Addr) -> None:
    value, register = source.offset, destination.reg
    if mnemonic in _WORD_MOVES and is_general(destination):
        if mnemonic != "MOVD" and value not in ANY_32:
            raise code.out_of_range(mnemonic, source, ANY_32)
        if not constants.try_load(code, value, destination):
            data = value.to_bytes(8, code.byte_order, signed=True)
            _load_constant(code, "MOVD", code.constant(f"$i64.{value % (1 << 64):016x}", data), destination)
    elif mnemonic in ("MOVB", "MOVBZ", "MOVH", "MOVHZ") and not value and is_general(destination):
        constants.load_in_full(code, 0, destination)
    elif mnemonic[0] == "F" and value in SIGNED_16 and is_register(destination, "F"):
        _float_zero(code, bool(value), destination)
        if value:
            code.surprise = f"Go loads -0.0 for any integer but zero: write ${value}.0"
    elif mnemonic in _WORD_MOVES and not value and register and is_register(destination, "SPR"):
        victim, first = GENERAL[register.number & 31], special_purpose(0)
        assert first
        code.emit("mfspr", first.operand, victim.operand)
        code.surprise = f"Go assembles this as MOVD SPR(0), {victim}: write R0 for $0"
    else:
        code.select(mnemonic, source, destination)


def _float_zero(code: Builder, negative: bool, destination: Addr) -> None:
    code.emit("XXLXOR", destination, destination, destination)
    if negative:
        code.emit("fneg", destination, destination)


def _move_float(code: Builder, mnemonic: str, value: float, destination: Addr) -> None:
    double = struct.pack(">d", value)
    try:
        single = struct.pack(">f", value)
    except OverflowError:
        single = struct.pack(">f", value * float("inf"))
    exact = struct.unpack(">f", single)[0] == value and not 0 < abs(value) < _SMALLEST_NORMAL_SINGLE
    if mnemonic == "FMOVD" and not value:
        _float_zero(code, any(double), destination)
    elif code.prefixes and exact and destination.reg:
        code.emit("xxspltidp", constant(int.from_bytes(single)), VECTOR_SCALARS[destination.reg.number].operand)
    else:
        data = double if mnemonic == "FMOVD" else single
        symbol = code.float_constant(int.from_bytes(data), len(data), code.byte_order)
        _load_constant(code, mnemonic, symbol, destination)


def _load_constant(code: Builder, mnemonic: str, symbol: Addr, destination: Addr) -> None:
    _load(code, mnemonic, through_toc(code, symbol) if code.uses_toc else symbol, destination)


def _load_toc_entry(code: Builder, place: Addr, destination: Addr) -> None:
    assert place.symbol and destination.reg
    code.relocate("R_ADDRPOWER_TOCREL_DS", 8, external(f"TOC.{place.symbol.name}"))
    code.emit("addis", _ZERO, TOC.operand, destination)
    code.emit("ld", memory(destination.reg), destination)


def through_toc(code: Builder, operand: Addr) -> Addr:
    """On AIX, fetch the address of a symbol that is loaded or stored, and return the operand to use instead."""
    if operand.kind != MEMORY or operand.space != "SB" or _is_thread_local(operand):
        return operand
    _load_toc_entry(code, operand, R31)
    return memory(TEMPORARY, operand.offset)


def address_from_toc(code: Builder, mnemonic: str, address: Addr, destination: Addr) -> None:
    """On AIX, `MOVD $symbol(SB), Rn`."""
    if mnemonic != "MOVD" or not is_general(destination):
        raise AsmError(f"{mnemonic}: on AIX, only a MOVD to a register can take {address}")
    _load_toc_entry(code, address, destination)
    if address.offset:
        constants.arithmetic(code, "ADD", (constant(address.offset), destination))
