"""Moves that take more than one instruction: far offsets, symbols, addresses and constants."""

from __future__ import annotations

from gotool.arch.loong64.constants import INT32, claim_temporary, load_32_bits, load_64_bits, load_constant, require
from gotool.arch.loong64.registers import GENERAL, TEMPORARY, ZERO
from gotool.obj.addr import ADDRESS, CONSTANT, FLOAT, MEMORY, REGISTER, VECTOR, constant, float_bits, memory, signed
from gotool.obj.origin import AsmError
from gotool.obj.symbol import TLSBSS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.emitter import Emitter
    from gotool.obj.addr import Addr

# Go stops two bytes short of each end of what the hardware can reach.
OFFSET_12, OFFSET_16, OFFSET_32 = (range(2 - (1 << bits - 1), (1 << bits - 1) - 2) for bits in (12, 16, 32))

_THREAD_POINTER = GENERAL[2].operand


class Transfer:
    """A load or a store: a mnemonic, the place in memory and the other operand."""

    __slots__ = ("code", "is_store", "mnemonic", "place", "value")

    def __init__(self, code: Emitter, mnemonic: str, source: Addr, destination: Addr) -> None:
        self.code, self.mnemonic = code, mnemonic
        self.is_store = source.kind != MEMORY
        self.value, self.place = (source, destination) if self.is_store else (destination, source)
        trial = self.operands(memory(ZERO))
        if code.table.encode(mnemonic, trial) is None:
            raise code.mismatch(mnemonic, source, destination)

    @property
    def base(self) -> Addr:
        return (self.place.reg or ZERO).operand

    def operands(self, place: Addr) -> tuple[Addr, Addr]:
        return (self.value, place) if self.is_store else (place, self.value)

    def claim_temporary(self) -> Addr:
        return claim_temporary(self.code, self.place, *([self.value] if self.is_store else []))

    def emit_at(self, place: Addr) -> None:
        self.code.emit(self.mnemonic, *self.operands(place))


def _transfer(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> Transfer | None:
    """The load or store that these operands make, if they have an offset that may need help."""
    if len(operands) == 2 and any(operand.kind == MEMORY and not operand.index for operand in operands):
        return Transfer(code, mnemonic, *operands)
    return None


def _is_near_access(operands: tuple[Addr, ...]) -> bool:
    for operand in operands:
        if operand.kind == MEMORY:
            return operand.reg is not None and operand.offset in OFFSET_12
    return False


def require_register_base(mnemonic: str, place: Addr) -> None:
    if place.space:
        raise AsmError(f"{mnemonic} cannot take an operand based on {place.space}: load its address into a register")


def move(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """MOVB to MOVV, MOVF and MOVD."""
    if _is_near_access(operands) and code.try_emit(mnemonic, *operands):
        return
    if len(operands) == 2 and operands[0].kind == FLOAT and mnemonic in ("MOVF", "MOVD"):
        _move_float(code, mnemonic, *operands)
    elif mnemonic == "MOVD" and any(operand.kind == REGISTER and operand.reg in GENERAL for operand in operands):
        raise AsmError("MOVD moves a double, and cannot take a general register", ["a 64-bit integer move is MOVV"])
    elif transfer := _transfer(code, mnemonic, operands):
        (_access_symbol if transfer.place.space == "SB" else _access_offset)(transfer)
    elif len(operands) != 2 or mnemonic not in ("MOVV", "MOVW"):
        code.emit(mnemonic, *operands)
    elif operands[0].kind == ADDRESS and operands[1].kind == REGISTER and operands[1].reg in GENERAL:
        _move_address(code, mnemonic, *operands)
    elif not code.try_emit(mnemonic, *operands):
        _move_constant(code, mnemonic, *operands)


def _access_offset(transfer: Transfer) -> None:
    code, place = transfer.code, transfer.place
    if place.offset in OFFSET_12:
        transfer.emit_at(place)
        return
    require(transfer.mnemonic, place, OFFSET_32)
    low = signed(place.offset, 12)
    high = place.offset - low
    temporary = transfer.claim_temporary()
    code.emit("lu12i.w", constant(signed(high, 32)), temporary)
    code.emit("ADDV", transfer.base, temporary)
    transfer.emit_at(memory(TEMPORARY, low))
    if high not in INT32:
        code.surprise = f"Go assembles the offset {place.offset} as {signed(high, 32) + low}"


def _is_thread_local(place: Addr) -> bool:
    return place.space == "SB" and place.symbol is not None and bool(place.symbol.flags & TLSBSS)


def _access_symbol(transfer: Transfer) -> None:
    code, place = transfer.code, transfer.place
    temporary = transfer.claim_temporary()
    if _is_thread_local(place):
        code.relocate("R_LOONG64_TLS_LE_HI", 4, place)
        code.emit("lu12i.w", constant(0), temporary)
        code.relocate("R_LOONG64_TLS_LE_LO", 4, place)
        code.emit("ori", constant(0), temporary, temporary)
        code.emit("ADDV", _THREAD_POINTER, temporary)
    else:
        _load_page(code, place, temporary)
    transfer.emit_at(memory(TEMPORARY))


def _load_page(code: Emitter, symbol: Addr, to: Addr) -> None:
    """Load a symbol's page. The linker puts the rest of its address into the next instruction."""
    code.relocate("R_LOONG64_ADDR_HI", 4, symbol)
    code.emit("pcalau12i", constant(0), to)
    code.relocate("R_LOONG64_ADDR_LO", 4, symbol)


def _move_address(code: Emitter, mnemonic: str, address: Addr, to: Addr) -> None:
    if _is_thread_local(address):
        raise AsmError(f"{mnemonic}: cannot take the address of the thread-local variable {address.symbol}")
    if address.space == "SB":
        _load_page(code, address, to)
        code.emit("addi.d", constant(0), to, to)
    elif address.index or address.offset in OFFSET_12 or (address.offset == OFFSET_12.stop and not address.space):
        code.emit(mnemonic, address, to)
    else:
        require(mnemonic, address, INT32)
        temporary = claim_temporary(code, address)
        load_32_bits(code, address.offset, temporary)
        code.emit("ADDV", temporary, (address.reg or ZERO).operand, to)


def _move_constant(code: Emitter, mnemonic: str, value: Addr, to: Addr) -> None:
    bank = to.reg.bank if value.kind == CONSTANT and to.kind == REGISTER and to.reg else ""
    if bank == "R":
        if mnemonic == "MOVW":
            require(mnemonic, value, INT32)
        load_constant(code, value.offset, to)
    elif bank == "F" and mnemonic == "MOVW" and value.offset:
        require(mnemonic, value, range(-2048, 4096))
        load_constant(code, value.offset, TEMPORARY.operand)
        code.emit(mnemonic, TEMPORARY.operand, to)
    else:
        raise code.mismatch(mnemonic, value, to)


def _move_float(code: Emitter, mnemonic: str, value: Addr, to: Addr) -> None:
    size, integer_move = (4, "MOVW") if mnemonic == "MOVF" else (8, "MOVV")
    if bits := float_bits(value.real, size):
        move(code, mnemonic, (code.float_constant(bits, size), to))
    else:
        move(code, integer_move, (ZERO.operand, to))


def move_short(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """VMOVQ, XVMOVQ and PRELD, which Go gives no far form."""
    place = next((operand for operand in operands if operand.kind == MEMORY), None)
    if place:
        if place.space == "SB" or mnemonic == "PRELD" or operands[-1].kind == VECTOR:
            require_register_base(mnemonic, place)
        require(mnemonic, place, OFFSET_12)
        if place.space:
            code.surprise = f"Go assembles an operand based on {place.space} as the absolute address {place.offset}"
            operands = tuple([memory(ZERO, place.offset) if operand is place else operand for operand in operands])
    code.emit(mnemonic, *operands)


def move_aligned(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """MOVWP, MOVVP, LL and SC, whose offsets are multiples of four. Go gets most of their far forms wrong."""
    transfer = _transfer(code, mnemonic, operands)
    if transfer is None:
        raise code.mismatch(mnemonic, *operands)
    place = transfer.place
    require_register_base(mnemonic, place)
    if place.offset % 4:
        raise AsmError(f"{mnemonic}: the offset of {place} must be a multiple of 4")
    if place.offset in OFFSET_16:
        transfer.emit_at(place)
    elif place.offset in OFFSET_32 or mnemonic in ("LL", "LLW", "LLV"):
        _access_aligned_32(transfer)
    else:
        _access_aligned_64(transfer)


def _access_aligned_32(transfer: Transfer) -> None:
    code, offset = transfer.code, transfer.place.offset
    require(transfer.mnemonic, transfer.place, OFFSET_32)
    temporary = transfer.claim_temporary()
    code.emit("addu16i.d", constant(offset & ~0xFFFF), ZERO.operand, temporary)
    code.emit("ADDV", transfer.base, temporary)
    transfer.emit_at(memory(TEMPORARY, signed(offset, 16)))
    if offset & 0x8000:
        code.surprise = f"Go assembles the offset {offset} as {offset - 0x10000}"


def _access_aligned_64(transfer: Transfer) -> None:
    code, base = transfer.code, transfer.base
    temporary = transfer.claim_temporary()
    load_64_bits(code, transfer.place.offset, temporary)
    code.emit("ADDV", temporary, base)
    code.emit(transfer.mnemonic, transfer.value, memory(base.reg or ZERO))
    changes_base = f"leaves the offset added to {base}"
    code.surprise = (
        f"Go {changes_base}" if transfer.is_store else f"Go assembles this load as a store, and {changes_base}"
    )
