"""Memory instructions whose rows fit more, or less, than Go accepts.

The architecture leaves the result unpredictable when two parts of one access write the same register.
"""

from __future__ import annotations

from gotool.arch.arm64.addressing import transfer
from gotool.arch.arm64.moves import zero_as_register
from gotool.obj.addr import LIST, MEMORY, PAIR, VECTOR, Addr
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.emitter import Emitter
    from gotool.obj.addr import Register

_TABLE_SHAPES = [{(VECTOR, shape)} for shape in ("B8", "H4", "H8", "S2", "S4", "D1", "D2")]


def _registers(operand: Addr) -> list[Register | None]:
    return [item.reg for item in operand.items] if operand.kind == PAIR else [operand.reg]


def _unpredictable(mnemonic: str, register: Register | None, roles: str) -> AsmError:
    return AsmError(f"{mnemonic}: constrained unpredictable behavior: {register} is both {roles}")


def _check_loaded_pair(mnemonic: str, operands: tuple[Addr, ...]) -> None:
    if operands[-1].kind == PAIR and operands[-1].items[0].reg is operands[-1].items[1].reg:
        raise _unpredictable(mnemonic, operands[-1].items[0].reg, "halves of the pair")


def pair(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    transfer(code, mnemonic, operands)
    _check_loaded_pair(mnemonic, operands)


def with_update(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """A load or a store with the suffix .P or .W."""
    operands = zero_as_register(operands)
    for operand in operands:
        if operand.kind == MEMORY and operand.space:
            raise AsmError(f"{mnemonic} cannot update {operand.space}: want a hardware register as the base")
    code.emit(mnemonic, *operands)
    _check_loaded_pair(mnemonic, operands)
    place, data = operands if operands[0].kind == MEMORY else operands[::-1]
    if place.reg in _registers(data):
        raise _unpredictable(mnemonic, place.reg, "the base and the data")


def load_exclusive_pair(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    code.emit(mnemonic, *operands)
    _check_loaded_pair(mnemonic, operands)


def store_exclusive(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    code.emit(mnemonic, *operands)
    data, place, status = operands
    if status.reg in _registers(data) or status.reg is place.reg:
        raise _unpredictable(mnemonic, status.reg, "the status and an input")


def prefetch(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    place = operands[0] if operands else None
    if place and place.kind == MEMORY and 0 < place.offset < 256 and place.offset % 8:
        operands = (place.based(place.reg, place.offset & -8), *operands[1:])
        code.surprise = "Go rounds the offset of PRFM down to a multiple of 8"
    code.emit(mnemonic, *operands)


def list_with_update(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """VLD1.P and its kin. The step can only be the size of the list, and Go lets it be left out."""
    if len(operands) == 2 and LIST in (operands[0].kind, operands[1].kind):
        at = operands[0].kind == LIST
        place = operands[at]
        if place.kind == MEMORY and not place.offset and not place.index:
            for row in code.table.rows(mnemonic.removesuffix(".P")):
                if row.encode(operands) is not None:
                    stepped = place.based(place.reg, int(row.traits["store" if at else "load"]))
                    operands = (operands[0], stepped) if at else (stepped, operands[1])
                    break
    code.emit(mnemonic, *operands)


def look_up(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """VTBL and VTBX. The table is always of whole registers, however Go lets it be written."""
    if len(operands) == 3 and {(item.kind, item.suffix) for item in operands[1].items} in _TABLE_SHAPES:
        table = Addr(LIST, items=tuple([Addr(VECTOR, item.reg, 0, "B16") for item in operands[1].items]))
        operands = operands[0], table, operands[2]
    code.emit(mnemonic, *operands)
