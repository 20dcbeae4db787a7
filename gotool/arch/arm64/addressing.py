"""Loads and stores whose address no instruction holds: symbols, and large offsets."""

from __future__ import annotations

from gotool.arch.arm64.immediates import fits_addition
from gotool.arch.arm64.pool import load_from_pool
from gotool.arch.arm64.registers import RSP, TEMPORARY, ZR, R
from gotool.arch.arm64.temporary import R27, note_temporary, refuse_temporary
from gotool.isa.mismatch import out_of_range
from gotool.obj.addr import EXTEND, MEMORY, PAIR, Addr, branch, constant, memory, signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.emitter import Emitter

_MOST_ADDED = 0xFFF000  # by one ADD
_WHOLE_R27 = Addr(EXTEND, TEMPORARY, 0, "UXTX")
_BASES = (*R, RSP)
# Go keeps no literal pool for these.
_WITHOUT_POOL = ("LDPSW", "FLDPS", "FLDPD", "FSTPS", "FSTPD")
_AT_R27 = memory(TEMPORARY)


def load_symbol_address(code: Emitter, symbol: Addr, destination: Addr) -> None:
    code.relocate("R_ADDRARM64", 8, symbol)
    code.emit("ADRP", branch(), destination)
    if destination.reg is ZR:
        code.surprise = "Go's expansion of this instruction adds part of the address to RSP"
        destination = RSP.operand
    code.emit("ADD", constant(0), destination)


def load_address(code: Emitter, source: Addr, destination: Addr) -> None:
    """`MOVD $offset(Rn), Rd`."""
    if not source.reg or source.index or code.table.encode("MOVD", (source.based(source.reg, 0), destination)) is None:
        raise code.mismatch("MOVD", source, destination)
    base, offset = source.reg.operand, source.offset
    if fits_addition(abs(offset)):
        _add_offset(code, offset, base, destination)
    elif 0 < offset <= 0xFFFFFF:
        code.emit("ADD", constant(offset & _MOST_ADDED), base, destination)
        code.emit("ADD", constant(offset & 0xFFF), destination)
    else:
        note_temporary(code, base)
        load_from_pool(code, offset, wide=True)
        code.emit("ADD", _WHOLE_R27, base, destination)


def _add_offset(code: Emitter, offset: int, base: Addr, destination: Addr) -> None:
    code.emit("SUB" if offset < 0 else "ADD", constant(abs(offset)), base, destination)


class _Transfer:
    """A load or a store, which can be emitted with any address in place of its own."""

    __slots__ = ("code", "data", "loads", "mnemonic", "place", "size", "stored")

    def __init__(self, code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
        self.code, self.mnemonic = code, mnemonic
        self.loads = operands[0].kind == MEMORY
        self.place, self.data = operands if self.loads else operands[::-1]
        self.stored = () if self.loads else (self.data,)
        rows = [row for row in code.table.rows(mnemonic) if row.encode(self._with(_AT_R27)) is not None]
        if not rows or self.place.index or not (self.place.space or self.place.reg in _BASES):
            raise code.mismatch(mnemonic, *operands)
        self.size = int(rows[0].traits["load" if self.loads else "store"])

    def _with(self, place: Addr) -> tuple[Addr, Addr]:
        return (place, self.data) if self.loads else (self.data, place)

    def emit(self, place: Addr) -> None:
        self.code.emit(self.mnemonic, *self._with(place))

    def at_symbol(self, *, folded: bool) -> None:
        """With `folded`, the address's low bits go into the transfer itself."""
        refuse_temporary(self.mnemonic, *self.stored)
        if folded:
            self.code.relocate(f"R_ARM64_PCREL_LDST{8 * self.size}", 8, self.place)
            self.code.emit("ADRP", branch(), R27)
        else:
            load_symbol_address(self.code, self.place, R27)
        self.emit(_AT_R27)

    def at_offset(self, base: Addr, offset: int) -> None:
        if self.data.kind == PAIR:
            refuse_temporary(self.mnemonic, *self.stored)
        if abs(offset) <= 0xFFF:
            note_temporary(self.code, *self.stored)
            _add_offset(self.code, offset, base, R27)
            self.emit(_AT_R27)
        elif offset != signed(offset, 32) and not self._needs_pool(signed(offset, 32)):
            raise out_of_range(self.mnemonic, self.place, "an offset that fits in 32 bits")
        elif self.data.kind == PAIR:
            self._pair_far(base, offset)
        else:
            self._single_far(base, offset)

    def _needs_pool(self, offset: int) -> bool:
        if abs(offset) <= 0xFFF or self._is_within_two_steps(offset):
            return False
        if self.data.kind == PAIR:
            return not 0 < offset <= 0xFFFFFF
        return bool(offset % self.size) or not 0 < offset <= _MOST_ADDED + 0xFFF * self.size

    def _is_within_two_steps(self, offset: int) -> bool:
        """Whether an ADD of 12 bits and a second step reach. That step is another such ADD, for a pair."""
        return 0 < offset <= 0xFFF + 0xFFF * (1 if self.data.kind == PAIR else self.size)

    def _single_far(self, base: Addr, offset: int) -> None:
        assert base.reg
        if self._needs_pool(offset):
            refuse_temporary(self.mnemonic, base, self.data)
            load_from_pool(self.code, offset)
            # Go emits the indexed form of FMOVQ here, but has no way to write it.
            name = self.mnemonic if self.size < 16 else "ldr.q" if self.loads else "str.q"
            self.code.emit(name, *self._with(memory(base.reg, 0, R27)))
        else:
            note_temporary(self.code, *self.stored)
            high = min(offset - offset % (0x1000 * self.size), _MOST_ADDED)
            if self._is_within_two_steps(offset):
                high = max(offset % self.size, offset - 0xFFF * self.size)
            self.code.emit("ADD", constant(high), base, R27)
            self.emit(memory(TEMPORARY, offset - high))

    def _pair_far(self, base: Addr, offset: int) -> None:
        refuse_temporary(self.mnemonic, base)
        if self._needs_pool(offset):
            if self.mnemonic in _WITHOUT_POOL:
                raise out_of_range(self.mnemonic, self.place, "an offset of -4095 to 16777215")
            load_from_pool(self.code, offset)
            self.code.emit("ADD", _WHOLE_R27, base, R27)
        else:
            first = 0xFFF if self._is_within_two_steps(offset) else offset & 0xFFF
            self.code.emit("ADD", constant(first), base, R27)
            self.code.emit("ADD", constant(offset - first), R27)
        self.emit(_AT_R27)


def transfer(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """A load or a store of a register or a pair, to any address."""
    if code.try_emit(mnemonic, *operands):
        return
    if len(operands) != 2 or MEMORY not in (operands[0].kind, operands[1].kind):
        raise code.mismatch(mnemonic, *operands)
    access = _Transfer(code, mnemonic, operands)
    place, is_pair = access.place, access.data.kind == PAIR
    if place.reg:
        access.at_offset(place.reg.operand, place.offset)
    else:
        access.at_symbol(folded=not is_pair and mnemonic != "FMOVQ" and not place.offset % access.size)


def load_vector(code: Emitter, mnemonic: str, symbol: Addr, destination: Addr) -> None:
    """A symbol's contents into an F register, with an address that need not be aligned."""
    _Transfer(code, mnemonic, (symbol, destination)).at_symbol(folded=False)
