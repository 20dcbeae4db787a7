"""Memory instructions whose rows fit more, or less, than Go accepts.

The architecture leaves the result unpredictable when two parts of one access write the same register.
"""

from __future__ import annotations

from gotool.arch.arm64.addressing import transfer
from gotool.arch.arm64.moves import zero_as_register
from gotool.obj.addr import LIST, MEMORY, PAIR, Addr
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.emitter import Emitter
    from gotool.obj.addr import Register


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
