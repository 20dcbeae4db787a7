"""Rules for loads, stores and atomic operations. Nothing runs beside the guest, so barriers do nothing."""

from __future__ import annotations

from gotool.emu.loong64 import host
from gotool.emu.loong64.causes import MISALIGNED, RESERVED
from gotool.emu.loong64.host import FLOAT_MOVES, RSP, STORES, UNSIGNED_LOADS, ZR, F, at, constant, whole
from gotool.emu.loong64.integer import check_bound
from gotool.emu.loong64.registers import LANE, RESERVATION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.loong64.emitter import Emitter, Rule
    from gotool.emu.loong64.instruction import Instruction
    from gotool.obj.addr import Addr

_INDEXED = ("ldx", "stx", "fldx", "fstx", "vldx", "vstx")
_COMBINATIONS = {"amadd": "ADD", "amand": "AND", "amor": "ORR", "amxor": "EOR"}
#: When the operand replaces what memory holds: if they are signed, and if not.
_CHOICES = {"ammax": ("GT", "HI"), "ammin": ("LT", "LO")}


def _address(out: Emitter, instruction: Instruction) -> Addr:
    """The address, in a register other than ZR."""
    base, offset = out.source(instruction.j), instruction.imm
    if instruction.stem in _INDEXED:
        return out.compute("ADD", out.source(instruction.k), base)
    if offset or base is ZR:
        address = out.temporary()
        out.emit_constant("ADD" if offset >= 0 else "SUB", abs(offset), base, address)
        return address
    return base


def _place(out: Emitter, instruction: Instruction, size: int) -> Addr:
    """The operand for an access. The host's offsets are small, or else positive multiples of the size."""
    if instruction.stem.endswith(("gt", "le")):
        check_bound(out, instruction)
        return at(_aligned_address(out, instruction))
    offset = instruction.imm
    fits = -256 <= offset < 256 - LANE or (0 <= offset < 2048 * size and not offset % size)
    if fits and instruction.j and instruction.stem not in _INDEXED:
        return at(out.source(instruction.j), offset)
    return at(_address(out, instruction))


def _aligned_address(out: Emitter, instruction: Instruction) -> Addr:
    address = _address(out, instruction)
    if instruction.size > 1:
        out.emit("TST", constant(instruction.size - 1), address)
        out.trap_unless("EQ", MISALIGNED)
    return address


def _load(out: Emitter, instruction: Instruction) -> None:
    mnemonic = (STORES if instruction.is_signed(0) else UNSIGNED_LOADS)[instruction.size]
    out.emit(mnemonic, _place(out, instruction, instruction.size), out.target(instruction.d))


def _store(out: Emitter, instruction: Instruction) -> None:
    place = _place(out, instruction, instruction.size)
    out.emit(STORES[instruction.size], out.source(instruction.d), place)


def _load_float(out: Emitter, instruction: Instruction) -> None:
    size = instruction.size
    out.set_element(instruction.d, size, 0, out.compute(UNSIGNED_LOADS[size], _place(out, instruction, size)))


def _store_element(out: Emitter, instruction: Instruction) -> None:
    """A float is the first element of its vector."""
    size = instruction.size
    place = _place(out, instruction, size)
    out.emit(STORES[size], out.get_element(instruction.d, size, instruction.operands.get("idx", 0)), place)


def _lane_places(out: Emitter, instruction: Instruction) -> list[Addr]:
    first = _place(out, instruction, LANE)
    assert first.reg
    return [at(first.reg.operand, first.offset + LANE * lane) for lane in range(instruction.lanes)]


def _load_vector(out: Emitter, instruction: Instruction) -> None:
    vectors = []
    for place in _lane_places(out, instruction):
        vectors.append(out.vector_temporary())
        out.emit(FLOAT_MOVES[LANE], place, F[vectors[-1]])
    out.set_lanes(instruction.d, vectors)


def _store_vector(out: Emitter, instruction: Instruction) -> None:
    for lane, place in enumerate(_lane_places(out, instruction)):
        out.emit(FLOAT_MOVES[LANE], F[out.lane(instruction.d, lane)], place)


def _load_and_replicate(out: Emitter, instruction: Instruction) -> None:
    size, vector = instruction.size, out.vector_temporary()
    out.emit("VDUP", out.compute(UNSIGNED_LOADS[size], _place(out, instruction, size)), whole(vector, size))
    out.set_lanes(instruction.d, [vector] * instruction.lanes)


def _load_linked(out: Emitter, instruction: Instruction) -> None:
    address = _aligned_address(out, instruction)
    reservation = out.compute("ADD", constant(1), address)
    out.emit(STORES[instruction.size], at(address), out.target(instruction.d))
    out.emit("MOVD", reservation, at(RSP, RESERVATION))


def _store_conditional(out: Emitter, instruction: Instruction) -> None:
    address = _aligned_address(out, instruction)
    mark = out.mark()
    reserved = out.compute("MOVD", at(RSP, RESERVATION))
    out.emit("SUB", constant(1), reserved, reserved)
    out.emit("CMP", reserved, address)
    out.release(mark)
    values = [out.updated(instruction.d)] + ([out.source(instruction.k)] if instruction.size == 16 else [])
    out.emit("BNE", host.branch(4 + 4 * len(values)))
    for index, value in enumerate(values):
        out.emit(STORES[min(instruction.size, 8)], value, at(address, 8 * index))
    out.emit("MOVD", ZR, at(RSP, RESERVATION))
    out.emit("CSET", host.condition("EQ"), values[0])


def _atomic(out: Emitter, instruction: Instruction) -> None:
    operation, size = instruction.stem.removesuffix("_db"), instruction.size
    if instruction.d and instruction.d in (instruction.j, instruction.k):
        out.trap(RESERVED)
        return
    place = at(_aligned_address(out, instruction))
    new, old = out.source(instruction.k), out.target(instruction.d)
    out.emit(STORES[size], place, old)
    if operation in _CHOICES:
        out.emit("CMP" if size == 8 else "CMPW", old, new)
        new = out.compute("CSEL", host.condition(_CHOICES[operation][not instruction.is_signed(0)]), new, old)
    elif operation in _COMBINATIONS:
        new = out.compute(_COMBINATIONS[operation], new, old)
    out.emit(STORES[size], new, place)


def _compare_and_swap(out: Emitter, instruction: Instruction) -> None:
    if instruction.d and instruction.d == instruction.j:
        out.trap(RESERVED)
        return
    size, place = instruction.size, at(_aligned_address(out, instruction))
    old = out.compute(STORES[size], place)
    mark = out.mark()
    out.emit("CMP", old, out.compute(STORES[size], out.source(instruction.d)))
    out.release(mark)
    # Writing the old value back makes read-only memory fault whether or not the values match.
    out.emit(STORES[size], out.compute("CSEL", host.condition("EQ"), out.source(instruction.k), old), place)
    out.release(mark)
    out.emit("MOVD", old, out.target(instruction.d))


def _nothing(out: Emitter, instruction: Instruction) -> None:
    """A prefetch never faults, and a barrier has nothing to order."""


RULES: dict[str, Rule] = {
    **dict.fromkeys(("ld", "ldx", "ldptr", "ldgt", "ldle"), _load),
    **dict.fromkeys(("st", "stx", "stptr", "stgt", "stle"), _store),
    **dict.fromkeys(("fld", "fldx", "fldgt", "fldle"), _load_float),
    **dict.fromkeys(("fst", "fstx", "fstgt", "fstle", "vstelm"), _store_element),
    **dict.fromkeys(("vld", "vldx"), _load_vector),
    **dict.fromkeys(("vst", "vstx"), _store_vector),
    "vldrepl": _load_and_replicate,
    **dict.fromkeys(("ll", "llacq"), _load_linked),
    **dict.fromkeys(("sc", "screl"), _store_conditional),
    **{stem + barrier: _atomic for stem in ("amswap", *_COMBINATIONS, *_CHOICES) for barrier in ("", "_db")},
    **dict.fromkeys(("amcas", "amcas_db"), _compare_and_swap),
    **dict.fromkeys(("preld", "preldx", "dbar", "ibar"), _nothing),
}
