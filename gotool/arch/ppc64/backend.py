"""The back end for ppc64 and ppc64le, which differ only in byte order."""

from __future__ import annotations

from gotool.arch.base import Backend, numbered
from gotool.arch.ppc64 import moves
from gotool.arch.ppc64.branches import CONDITIONAL_BRANCHES
from gotool.arch.ppc64.builder import Builder, Prefixed
from gotool.arch.ppc64.expansions import EXPANSIONS
from gotool.arch.ppc64.frames import FrameBuilder
from gotool.arch.ppc64.registers import FLOATS, GENERAL, LR, REGISTERS, SP, TEMPORARY, G, special_purpose
from gotool.arch.ppc64.table import TABLE, is_prefix
from gotool.errors import UsageError
from gotool.obj.addr import ADDRESS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Effects, Instruction
    from gotool.obj.addr import Addr
    from gotool.obj.prog import Code
    from gotool.obj.symbol import Function

_CPUS = {"power8": frozenset[str](), "power9": frozenset({"power9"}), "power10": frozenset({"power9", "power10"})}


class Ppc64(Backend):
    registers = REGISTERS
    register_prefixes = {"R": numbered(GENERAL), "F": numbered(FLOATS), "SPR": special_purpose}
    aliases = {"BR": "JMP", "BL": "CALL"}
    branches = frozenset({*CONDITIONAL_BRANCHES, "JMP", "CALL"})
    sums_registers = True

    table = TABLE
    expansions = EXPANSIONS
    return_word = 0x4E800020

    stack_pointer = SP
    link_register = LR
    goroutine = G
    temporary = TEMPORARY
    reserved = {
        "R0": "zero",
        "R2": "the table of contents",
        "R13": "the thread pointer",
        "R30": "the current goroutine",
    }
    kept_zero = ("R0",)
    records_pushes = True
    cpus = _CPUS

    def __init__(self, arch: str, goos: str, level: str) -> None:
        if level and level not in _CPUS:
            raise UsageError(f"invalid GOPPC64 {level!r}: must be one of {', '.join(_CPUS)}")
        super().__init__(arch, goos, level or "power8")
        self.byte_order = "little" if arch == "ppc64le" else "big"
        self._prefixes = self.level == "power10" and goos == "linux"

    def predefined_macros(self) -> list[str]:
        levels = list(_CPUS)
        return super().predefined_macros() + [f"GOPPC64_{each}" for each in levels[: levels.index(self.level) + 1]]

    def assemble(self, function: Function) -> None:
        super().assemble(function)
        for prog in function.text:
            if isinstance(prog.code.fixup, Prefixed):
                function.align = max(function.align, Prefixed.alignment_needed(prog))

    def build_frame(self, function: Function) -> None:
        FrameBuilder(function, self._new_code).build()

    def _new_code(self) -> Builder:
        return Builder(self.byte_order, self._prefixes, self.goos == "aix")

    def _encode_on_stack(self, function: Function, mnemonic: str, operands: tuple[Addr, ...]) -> Code:
        """In POWER10's own mnemonics, Go forgets to add the frame to an FP or SP offset."""
        if not any(row.cpu == "power10" for row in self.table.rows(mnemonic)):
            return super()._encode_on_stack(function, mnemonic, operands)
        place = next(operand for operand in operands if operand.space in ("FP", "SP"))
        code = self.encode(mnemonic, tuple([place.based(SP, place.offset) if it is place else it for it in operands]))
        if self.on_stack(function, place).offset != place.offset:
            code.surprise = f"Go reads {place} as {place.offset}(R1) here"
        return code

    def encode(self, mnemonic: str, operands: tuple[Addr, ...]) -> Code:
        code = self._new_code()
        is_branch = mnemonic in self.branches
        if not is_branch:
            operands = code.with_general_bases(operands)
        if code.uses_toc and not is_branch and mnemonic != "DWORD":
            if len(operands) == 2 and operands[0].kind == ADDRESS and operands[0].space == "SB":
                moves.address_from_toc(code, mnemonic, *operands)
                return code
            operands = tuple([moves.through_toc(code, operand) for operand in operands])
        if expansion := self.expansions.get(mnemonic):
            expansion(code, mnemonic, operands)
        else:
            code.select(mnemonic, *operands)
        if mnemonic not in ("WORD", "DWORD"):
            code.finish()
        return code

    def fetch(self, data: bytes | bytearray, offset: int) -> int:
        word = super().fetch(data, offset)
        return word << 32 | super().fetch(data, offset + 4) if is_prefix(word) and offset + 8 <= len(data) else word

    def find_effects(self, instruction: Instruction) -> Effects:
        from gotool.arch.ppc64.effects import effects_of

        return effects_of(instruction)

    def capstone_mode(self) -> tuple[str, tuple[str, ...]]:
        order = "CS_MODE_BIG_ENDIAN" if self.byte_order == "big" else "CS_MODE_LITTLE_ENDIAN"
        return "CS_ARCH_PPC", ("CS_MODE_64", "CS_MODE_PWR10", order)


BACKEND = Ppc64
