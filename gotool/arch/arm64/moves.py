"""The MOV and FMOV families, and the vector moves that need more than a row."""

from __future__ import annotations

from gotool.arch.arm64.addressing import load_address, load_symbol_address, load_vector, transfer
from gotool.arch.arm64.constants import move_constant
from gotool.arch.arm64.immediates import encode_float
from gotool.arch.arm64.registers import RSP, ZR, F
from gotool.obj.addr import ADDRESS, CONSTANT, FLOAT, MEMORY, REGISTER, Addr, constant, float_bits
from gotool.obj.origin import AsmError
from gotool.obj.symbol import TLSBSS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.emitter import Emitter

_VECTOR_CONSTANTS = {"VMOVS": ("FMOVS", 4), "VMOVD": ("FMOVD", 8), "VMOVQ": ("FMOVQ", 16)}


def zero_as_register(operands: tuple[Addr, ...]) -> tuple[Addr, ...]:
    """A move's source `$0` is ZR."""
    if len(operands) == 2 and operands[0].kind == CONSTANT and not operands[0].offset:
        return ZR.operand, operands[1]
    return operands


def _is_thread_local(place: Addr) -> bool:
    return place.space == "SB" and place.symbol is not None and bool(place.symbol.flags & TLSBSS)


def _is_integer_register(operand: Addr) -> bool:
    return operand.kind == REGISTER and operand.reg is not None and operand.reg.bank == "R"


def move(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    if len(operands) != 2:
        raise code.mismatch(mnemonic, *operands)
    source, destination = operands = zero_as_register(operands)
    if source.kind == ADDRESS and source.reg is ZR and abs(source.offset) <= 0xFFF:
        source = constant(source.offset)
    if source.kind == CONSTANT and mnemonic in ("MOVD", "MOVW") and _is_integer_register(destination):
        move_constant(code, mnemonic, source, destination)
    elif _is_thread_local(source) or _is_thread_local(destination):
        _load_thread_offset(code, mnemonic, source, destination)
    elif source.kind == CONSTANT and destination.kind == MEMORY:
        raise AsmError(f"{mnemonic} cannot store {source}: want $0, or a register that holds the constant")
    elif source.kind != ADDRESS or mnemonic != "MOVD":
        transfer(code, mnemonic, operands)
    elif source.space != "SB":
        load_address(code, source, destination)
    elif not _is_integer_register(destination) or destination.reg is RSP:
        raise AsmError(f"MOVD cannot take {destination} here: want Rn")
    else:
        load_symbol_address(code, source, destination)


def _load_thread_offset(code: Emitter, mnemonic: str, source: Addr, destination: Addr) -> None:
    """Loading a thread-local variable gives its offset from the thread pointer, not its value."""
    if mnemonic != "MOVD" or source.kind == ADDRESS or source.offset or not _is_integer_register(destination):
        raise AsmError("a thread-local variable can only be used as in MOVD name(SB), Rn")
    code.relocate("R_ARM64_TLS_LE", 4, source)
    code.emit("movz.x", constant(0), constant(0), destination)


def _is_immediate(value: float) -> bool:
    # The encoding of 2.0 is zero, which Go takes to mean that there is none.
    return bool(encode_float(value))


def move_float(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    operands = zero_as_register(operands)
    if len(operands) == 2 and operands[0].kind == FLOAT and not _is_immediate(operands[0].real):
        size = 4 if mnemonic == "FMOVS" else 8
        bits = float_bits(operands[0].real, size)
        operands = code.float_constant(bits, size) if bits else ZR.operand, operands[1]
    transfer(code, mnemonic, operands)


def move_vector_constant(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """`VMOVS $n, Vd`, `VMOVD $n, Vd` and `VMOVQ $low, $high, Vd` load from a read-only symbol."""
    load, size = _VECTOR_CONSTANTS[mnemonic]
    wanted = [CONSTANT] * (2 if size == 16 else 1)
    sources, register = operands[:-1], operands[-1].reg if operands and operands[-1].kind == REGISTER else None
    from_symbol = len(sources) == 1 and sources[0].space == "SB" and sources[0].kind != ADDRESS
    if not register or register.bank != "V" or not (from_symbol or [source.kind for source in sources] == wanted):
        raise AsmError(f"{mnemonic} does not take these operands", [f"accepted: {mnemonic} {'$n, ' * len(wanted)}Vn"])
    symbol = sources[0]
    if not from_symbol:
        value = sum((source.offset & 0xFFFFFFFFFFFFFFFF) << 64 * at for at, source in enumerate(sources))
        symbol = code.constant(f"$i{8 * size}.{value:0{2 * size}x}", value.to_bytes(16, "little")[:size])
    load_vector(code, load, symbol, F[register.number].operand)
