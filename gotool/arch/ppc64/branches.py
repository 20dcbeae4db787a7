"""Calls, jumps and conditional branches of any length."""

from __future__ import annotations

from gotool.arch.emitter import Branch, emit_branch
from gotool.arch.ppc64.builder import Builder, Operands, Prefixed
from gotool.arch.ppc64.registers import CR_BITS, CTR, LR
from gotool.obj.addr import BRANCH, CONSTANT, MEMORY, NAME, Addr, branch, constant
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.table import Table
    from gotool.obj.prog import Prog

CONDITIONAL_BRANCHES = ("BEQ", "BNE", "BLT", "BGE", "BGT", "BLE", "BVS", "BVC", "BDNZ", "BDZ", "BC", "BCL")

# The bits of a conditional branch's BO field.
IGNORES_CONDITION, IF_SET, IGNORES_COUNT, IF_ZERO = 16, 8, 4, 2

_BO_SHIFT, _LINK_BIT = 21, 1
_SHORT_REACH = range(-32756, 32760)


class Jump(Branch):
    """A branch that lands after any no-op which pads its target."""

    __slots__ = ()

    @staticmethod
    def distance(prog: Prog) -> int:
        target = prog.target
        padding = Prefixed.padding(target) if target and isinstance(target.code.fixup, Prefixed) else 0
        return Branch.distance(prog) + padding


class ConditionalBranch(Jump):
    """Out of reach, it becomes the opposite branch over a jump or, having no opposite, a branch to a skipped jump."""

    __slots__ = ("far",)

    def __init__(self, table: Table, mnemonic: str, operands: tuple[Addr, ...]) -> None:
        super().__init__(table, mnemonic, operands)
        self.far = False

    @staticmethod
    def _opposite(word: int) -> int | None:
        ignored = word >> _BO_SHIFT & (IGNORES_CONDITION | IGNORES_COUNT)
        flip = {IGNORES_COUNT: IF_SET, IGNORES_CONDITION: IF_ZERO}.get(ignored)
        return word & ~_LINK_BIT ^ flip << _BO_SHIFT if flip else None

    def size(self, prog: Prog) -> int:
        return 4 if not self.far else 8 if self._opposite(prog.code.words[0]) else 12

    def relax(self, prog: Prog) -> bool:
        if self.far or self.distance(prog) in _SHORT_REACH:
            return False
        self.far = True
        if self.mnemonic == "BCL":
            prog.code.surprise = "the target is too far, and the longer form that Go uses does not return here"
        return True

    def words(self, prog: Prog) -> list[int]:
        if not self.far:
            return super().words(prog)
        word = prog.code.words[0]
        opposite = self._opposite(word)
        distances = [self.distance(prog) - 4] if opposite else [8, self.distance(prog) - 8]
        jumps = [self.table.encode("JMP", (branch(distance),)) for distance in distances]
        if None in jumps:
            raise AsmError(f"{self.mnemonic}: the target is out of range, {self.distance(prog)} bytes away")
        skip = 0 if opposite and not prog.link else 8  # with nothing after it, Go has it branch to itself
        return [(opposite or word) | skip, *filter(None, jumps)]


def _plain_target(target: Addr) -> Addr:
    """`(LR)` and `(CTR)` are LR and CTR."""
    register = target.reg
    is_indirect = target.kind == MEMORY and register in (LR, CTR) and not target.offset and not target.index
    return register.operand if register and is_indirect else target


def jump(code: Builder, mnemonic: str, operands: Operands) -> None:
    """JMP and CALL."""
    if len(operands) != 1:
        raise code.mismatch(mnemonic, *operands)
    target = operands[0]
    if target.kind == BRANCH:
        emit_branch(code, mnemonic, operands, Jump)
    elif target.kind == MEMORY and target.space == "SB":
        if target.offset % 4:
            raise code.out_of_range(mnemonic, target, "an offset that is a multiple of 4")
        code.relocate("R_CALLPOWER", 4, target)
        code.emit(mnemonic, branch())
    else:
        code.emit(mnemonic, _plain_target(target))


def _is_bare_number(operand: Addr) -> bool:
    return operand.kind == NAME or (operand.kind == MEMORY and not operand.reg and not operand.space)


def _numbered_condition(code: Builder, mnemonic: str, operands: Operands) -> Operands:
    """BC's first two operands may be bare numbers, in which an undefined name counts as 0."""
    options, bit, *rest = operands
    bit_matters = not options.offset & IGNORES_CONDITION and bit.suffix != "LT"  # which is bit 0 anyway
    for operand in (options, bit) if bit_matters else (options,):
        if operand.kind == NAME:
            code.surprise = f"{operand} is not defined, and Go reads it as {operand.offset}"
    if _is_bare_number(options):
        options = constant(options.offset)
    if _is_bare_number(bit):
        if bit.offset not in range(32):
            raise code.out_of_range(mnemonic, bit, range(32))
        bit = CR_BITS[bit.offset].operand
    return options, bit, *rest


def conditional_branch(code: Builder, mnemonic: str, operands: Operands) -> None:
    if mnemonic in ("BC", "BCL") and len(operands) == 3:
        operands = _numbered_condition(code, mnemonic, operands)
    if not operands:
        raise code.mismatch(mnemonic)
    *condition, target = operands
    if target.kind != BRANCH:
        code.select(mnemonic, *condition, _plain_target(target))
        return
    code.select(mnemonic, *condition, branch())
    if condition and condition[0].kind == CONSTANT:
        condition[0] = constant(condition[0].offset & 31)
    code.fixup = ConditionalBranch(code.table, mnemonic, (*condition, target))
