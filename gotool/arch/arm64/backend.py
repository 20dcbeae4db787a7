"""The arm64 back end."""

from __future__ import annotations

import re

from gotool.arch.arm64 import frames, pool
from gotool.arch.arm64.branches import CONDITIONAL
from gotool.arch.arm64.cpus import CPUS, promised_features
from gotool.arch.arm64.expansions import EXPANSIONS, FRAME_USERS
from gotool.arch.arm64.fields import SVE_REGISTERS, keywords
from gotool.arch.arm64.misreadings import HARMLESS, as_go_reads
from gotool.arch.arm64.registers import BY_NAME, GOROUTINE, LINK, RSP, TEMPORARY, F, R, V, go_name
from gotool.arch.arm64.table import TABLE
from gotool.arch.base import Backend, numbered
from gotool.isa.instruction import Instruction
from gotool.obj.addr import NAME, Addr, format_instruction
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Effects
    from gotool.obj.prog import Code
    from gotool.obj.symbol import Function

_OTHER_SVE_MNEMONICS = ("ADDPL", "ADDVL", "CTERMEQ", "CTERMEQW", "CTERMNE", "CTERMNEW", "RDVL", "SETFFR")
_GROUP_MASK, _SVE_GROUP = 0x1E000000, 0x04000000


def _misnamed_register(operands: tuple[Addr, ...]) -> AsmError | None:
    for operand in operands:
        if operand.kind == NAME and (name := go_name(operand.suffix)):
            return AsmError(f"arm64 has no register {operand} in Go: write {name}")
    return None


class Arm64(Backend):
    registers = BY_NAME
    register_prefixes = {bank[0].bank: numbered(bank) for bank in (R, F, V)}
    aliases = {"B": "JMP", "BL": "CALL"}
    branches = frozenset({*CONDITIONAL, "JMP", "CALL"})
    label_loads = ("ADR", "ADRP")

    table = TABLE
    expansions = EXPANSIONS
    return_word = 0xD65F03C0
    size_multiple = 16

    stack_pointer = RSP
    link_register = LINK
    goroutine = GOROUTINE
    temporary = TEMPORARY
    reserved = {"R18": "the platform's own state", "R28": "the current goroutine", "R29": "the frame pointer"}
    callers_slots = {-8: "the caller's saved frame pointer", **Backend.callers_slots}
    stack_alignment = 16
    cpus = CPUS
    vector_lengths = {"sve": ("sve128", "sve512")}

    def __init__(self, arch: str, goos: str, level: str) -> None:
        super().__init__(arch, goos, level)
        self._has_atomics = "lse" in promised_features(level)

    def predefined_macros(self) -> list[str]:
        return super().predefined_macros() + (["GOARM64_LSE"] if self._has_atomics else [])

    def promised_features(self) -> frozenset[str]:
        return promised_features(self.level, self.goos)

    def minimum_cpu(self, features: set[str]) -> str:
        """A version of the architecture, with the features that no version promises: `v8.1+aes`."""
        versions = {name: has for name, has in self.cpus.items() if name.startswith("v8")}
        optional = features.difference(*versions.values())
        return "+".join([next(name for name, has in versions.items() if features - optional <= has), *sorted(optional)])

    def is_keyword(self, name: str) -> bool:
        return name in keywords()

    def experimental(self, mnemonic: str, operands: str) -> AsmError | None:
        takes_sve_registers = mnemonic[0] in "PZ" and not SVE_REGISTERS.isdisjoint(re.findall(r"\w+", operands))
        if not takes_sve_registers and mnemonic not in _OTHER_SVE_MNEMONICS:
            return None
        message = f"{mnemonic} is an SVE instruction, which Go assembles only with GOEXPERIMENT=simd"
        return AsmError(message, ["gotool does not follow that experiment: write the instruction as a WORD"])

    def encode(self, mnemonic: str, operands: tuple[Addr, ...]) -> Code:
        for operand in operands:
            if operand.space in ("FP", "SP") and mnemonic not in FRAME_USERS:
                raise AsmError(f"{mnemonic} cannot take {operand}: want a hardware register as the base")
        try:
            return super().encode(mnemonic, operands)
        except AsmError as refusal:
            misread = as_go_reads(mnemonic, operands)
            try:
                code = super().encode(mnemonic, misread)
            except AsmError:
                raise _misnamed_register(operands) or refusal from None
            if mnemonic not in HARMLESS:
                code.surprise = f"Go assembles this as {format_instruction(mnemonic, misread)}"
            return code

    def build_frame(self, function: Function) -> None:
        frames.build_frame(function, self.goos)

    def arrange(self, function: Function) -> None:
        if pool.add_pools(function):
            self.encode_new_progs(function)

    def outline(self, word: int) -> Instruction | None:
        if word & _GROUP_MASK != _SVE_GROUP:
            return None
        from gotool.arch.arm64 import sve

        return sve.decode(word)

    def find_effects(self, instruction: Instruction) -> Effects:
        from gotool.arch.arm64.effects import effects_of

        return effects_of(instruction)

    def capstone_mode(self) -> tuple[str, tuple[str, ...]]:
        return "CS_ARCH_AARCH64", ("CS_MODE_ARM",)


BACKEND = Arm64
