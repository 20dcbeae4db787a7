"""arm64 in the differential test."""

import re

from emu.differential.target import RECORD, WINDOW, Target

from gotool.isa.instruction import Instruction
from gotool.obj.addr import branch

_INTEGERS = {f"R{n}": {18: "R18_PLATFORM", 28: "g"}.get(n, f"R{n}") for n in range(31) if n != 20}
_ORDERED = re.compile(r"(ld|st)(?!u?r|n?p|\d|tr)|cas|swp")
_POINTER_AUTHENTICATION = (*range(7, 16), *range(24, 32))  # among the hints
_SYSTEM = ("NZCV", "FPCR", "FPSR")


class Arm64(Target):
    arch = "arm64"
    qemu_cpu = "max"
    elf_machine = 183
    base = "R20"
    registers = dict.fromkeys((*_INTEGERS, "RSP", *_SYSTEM), 8) | {f"V{n}": 16 for n in range(32)}
    always_shown = ("FPCR",)
    system_calls = {"read": 63, "write": 64, "exit": 93, "sigaltstack": 132, "sigaction": 134}
    not_comparable = {
        "pac* aut*": "the keys are random",
        "sys sysl wfi": "only the kernel has a use for it",
    }
    refusable = ("bf16", "i8mm")

    def point_base(self):
        return f"MOVD ${RECORD}, R20"

    def system_call(self, number, *arguments):
        return "".join(f"MOVD ${value}, R{n}; " for n, value in enumerate(arguments)) + f"MOVD ${number}, R8; SVC"

    def skip_unless_zero_result(self):
        return "CBNZ R0, more"

    def load_and_enter(self):
        lines = [f"MOVD {self.place(name)}, R0; MOVD R0, {name}" for name in ("RSP", *_SYSTEM)]
        lines += [f"FMOVQ {self.place(f'V{n}')}, F{n}" for n in range(32)]
        lines += [f"MOVD {self.place(name)}, {written}" for name, written in _INTEGERS.items()]
        return "\n".join([*lines, "CLREX; MSR ZR, DIT; MOVD (R20), R20; JMP (R20)"])

    def store_registers(self):
        lines = [f"MOVD {written}, {self.place(name)}" for name, written in _INTEGERS.items()]
        lines += [f"FMOVQ F{n}, {self.place(f'V{n}')}" for n in range(32)]
        return "\n".join(lines + [f"MOVD {name}, R0; MOVD R0, {self.place(name)}" for name in ("RSP", *_SYSTEM)])

    def store_ending(self, ending):
        return (f"MOVD ${ending}, R0; " if ending else "") + "MOVD R0, (R20)"

    def accepts(self, instruction, effects):
        name, operands = instruction.row.name, [str(operand) for operand in instruction.operands]
        if name in ("mrs", "msr"):
            return bool({"NZCV", "FPCR", "FPSR", "DIT"}.intersection(operands))  # the others describe the machine
        if name == "hint":
            return instruction.word >> 5 & 127 not in _POINTER_AUTHENTICATION
        if name == "dc":
            return operands[0] in ("CVAC", "CVAU", "CIVAC", "CVAP")  # the block that ZVA clears differs between CPUs
        if not effects.access:
            return True
        # The manual lets a CPU choose what happens when a register has two parts to play.
        places = [instruction.word >> low & 31 for low in (0, 10)]
        if effects.access.loads and "pair" in instruction.row.field_names[-1] and places[0] == places[1]:
            return False
        if _ORDERED.match(name) and effects.access.operand.reg.name == "RSP" and effects.access.operand.offset:
            return False  # SP and the address cannot both be aligned
        if "xr" in name or "xp" in name:
            return not effects.access.stores or not effects.writes & effects.all_reads
        return not effects.access.update or effects.access.operand.reg.units[0] not in effects.reads | effects.writes

    def prepare(self, case, rng):
        """Aims what the table does not call an access, and aligns where hardware insists and qemu may not."""
        access, registers = case.effects.access, case.start.registers
        if case.name.startswith("ldr") and not access:
            row, operands = case.instruction.row, (branch(WINDOW - case.address), case.instruction.operands[1])
            case.instruction = Instruction(row, row.encode(operands), operands)
        if case.name == "dc" and (address := self.register_name(case.instruction.operands[1].reg)):
            registers[address] = RECORD
        if access and (_ORDERED.match(case.name) or access.operand.reg.name == "RSP"):
            base = self.register_name(access.operand.reg)
            registers[base] -= (registers[base] + (0 if base == "RSP" else access.operand.offset)) % 16

    def forget_unspecified(self, case, state):
        state.registers["FPCR"] &= ~0x2007  # these belong to a later architecture than gotool's

    def control_registers(self, rng):
        # The rounding mode, both kinds of flushing to zero, the default NaN and the other half precision.
        modes = rng.getrandbits(32) & 0x07C8_0000 if rng.random() < 0.4 else 0
        return {"NZCV": rng.getrandbits(4) << 28, "FPCR": modes, "FPSR": rng.choice((0, 0, 0x10, 0x0800_009F))}
