"""ppc64 and ppc64le in the differential test."""

import re

from emu.differential.target import RECORD, Target

_INTEGERS = {f"R{n}": "g" if n == 30 else f"R{n}" for n in range(32) if n != 20}
_VECTORS = {(f"VS{n}" if n < 32 else f"V{n - 32}"): f"VS{n}" for n in range(64)}
_INSERTED_BYTES = {"vinserth": 2, "vinsertw": 4, "vinsertd": 8}
_NON_JAVA, _LEAST_NORMAL = 0x1_0000, 0x80_0000
_MFVSCR_V0, _MTVSCR_V0 = "WORD $0x10000604", "WORD $0x10000644"
_MTFSF_WHOLE_F0 = "WORD $0xfffe058e"  # the upper word too, or the decimal rounding mode would outlast a case


class Ppc64(Target):
    arch = "ppc64"
    qemu_cpu = "power10"
    elf_machine = 21
    elf_flags = 2  # the ABI without function descriptors
    base = "R20"
    registers = dict.fromkeys((*_INTEGERS, "LR", "CTR", "CR", "XER", "FPSCR", "VSCR"), 8) | dict.fromkeys(_VECTORS, 16)
    always_shown = ("CR", "XER", "FPSCR", "VSCR")
    system_calls = {"read": 3, "write": 4, "exit": 1, "sigaltstack": 185, "sigaction": 173}
    not_comparable = {
        "darn": "the result is random",
        "copy paste.": "qemu lacks it",
        "vrldmi": "qemu does not insert",
    }
    # Besides some of POWER10, only instructions that Go has no mnemonic for.
    refusable = ("power10", "addg6s cdtbcd cbcdtd vexptefp vlogefp xststdcsp xs*m[as]??qp* xscvqp*")

    def point_base(self):
        return f"MOVD ${RECORD}, R20"

    def system_call(self, number, *arguments):
        # Go assembles a constant zero as a move from R0.
        lines = ["XOR R0, R0", *[f"MOVD ${value}, R{3 + n}" for n, value in enumerate(arguments)]]
        return "\n".join([*lines, f"SYSCALL ${number}"])

    def skip_unless_zero_result(self):
        return "CMP R3, $0; BNE more"

    def load_and_enter(self):
        lines = [f"MOVD {self.place('VSCR')}, R3; MTVSRDD R0, R3, VS32; {_MTVSCR_V0}"]
        lines += [f"FMOVD {self.place('FPSCR')}, F0; {_MTFSF_WHOLE_F0}"]
        lines += [f"MOVD {self.place(name)}, R3; MOVD R3, {name}" for name in ("LR", "XER")]
        lines += [f"MOVD {self.place('CR')}, R3; MOVFL R3, $255", "MOVD (R20), R3; MOVD R3, CTR"]
        lines += [f"LXV {self.place(name)}, {written}" for name, written in _VECTORS.items()]
        lines += [f"MOVD {self.place(name)}, {written}" for name, written in _INTEGERS.items()]
        return "\n".join([*lines, "JMP (CTR)"])

    def slot_entry(self):
        return f"MOVD {self.place('CTR')}, R20; MOVD R20, CTR"

    def store_registers(self):
        lines = [f"MOVD {written}, {self.place(name)}" for name, written in _INTEGERS.items()]
        lines += [f"STXV {written}, {self.place(name)}" for name, written in _VECTORS.items()]
        lines += [f"MOVD {name}, R3; MOVD R3, {self.place(name)}" for name in ("LR", "CTR", "XER")]
        lines += [f"MOVW CR, R3; MOVD R3, {self.place('CR')}", f"MOVFL FPSCR, F0; FMOVD F0, {self.place('FPSCR')}"]
        return "\n".join([*lines, f"{_MFVSCR_V0}; MFVSRLD VS32, R3; MOVD R3, {self.place('VSCR')}"])

    def store_ending(self, ending):
        return (f"MOVD ${ending}, R3; " if ending else "") + "MOVD R3, (R20)"

    def accepts(self, instruction, effects):
        name = instruction.row.name
        if name in ("mfspr", "mtspr"):
            return instruction["spr"].reg.name in ("LR", "CTR", "XER")
        if name in ("mtfsf", "mtfsfi"):  # the forms that set FPSCR's upper word are refused
            return not instruction.word & (0x201_0000 if name == "mtfsf" else 0x1_0000)
        if name == "vgnb":
            return instruction.operands[1].offset > 1
        if name in _INSERTED_BYTES:
            return instruction.operands[1].offset + _INSERTED_BYTES[name] <= 16
        # These are misaligned in little-endian mode, where qemu aborts.
        return self.arch == "ppc64" or name not in ("lmw", "stmw", "lswi", "lswx", "stswi", "stswx")

    def control_registers(self, rng):
        return {
            "CR": rng.getrandbits(32),
            "XER": rng.getrandbits(32) & 0xE00C_0000,  # the overflows and the carries
            "FPSCR": rng.choice((0, 0, 0, 1, 2, 3)),  # the rounding mode
            "VSCR": rng.choice((0, 1, 0x1_0000, 0x1_0001)),
        }

    def prepare(self, case, rng):
        name, operands, registers = case.name, case.instruction.operands, case.start.registers
        if re.match("(f|x.)nm", name):
            registers["FPSCR"] &= 1  # qemu negates before rounding, which shows when rounding up or down
        elif name == "mtfsf":
            source = case.instruction["frb"].units()[0]
            registers[source] &= ~(0xFFFF_FFFF_0000_00F8 << 64)  # qemu traps on an enabled exception; Linux does not
        elif name in ("fres", "fres."):
            # The manual defines it only for a single's precision. qemu gives a half for zero.
            registers[operands[0].units()[0]] = registers[operands[0].units()[0]] >> 93 << 93 | 1 << 116
        elif re.match("xs(max|min)[cj]dp", name):
            # qemu orders the zeros in the C forms, and misses a signalling NaN after a quiet one.
            registers[operands[0].units()[0]] = registers[operands[0].units()[0]] & ~(1 << 125) | 1 << 116
        elif re.match("vdive.[dq]", name):
            # The quotient is undefined unless it fits, so the dividend is made small and the divisor large.
            width = 64 if name[-1] == "d" else 128
            for lane in range(0, 128, width):
                registers[operands[0].units()[0]] &= ~(15 << lane + width - 4)
                registers[operands[1].units()[0]] &= ~(1 << lane + width - 1)
                registers[operands[1].units()[0]] |= 1 << lane + width - 2

    def forget_unspecified(self, case, state):
        name, registers = case.name, state.registers
        registers["FPSCR"] &= 0xFFF9_F7FF  # a reserved bit, and FR and FI, which qemu keeps only at times
        if re.fullmatch("lxs.*x|mtvsr(d|wa|wz)", name):
            registers[case.instruction["xt"].units()[0]] >>= 64  # qemu keeps the low half, which hardware clears
        elif name in ("vmaddfp", "vnmsubfp") and case.start.registers["VSCR"] & _NON_JAVA:
            # The manual flushes a result that is tiny before rounding; qemu keeps one that rounds to the least normal.
            result = case.instruction.operands[-1].units()[0]
            for lane in range(0, 128, 32):
                if registers[result] >> lane & 0x7FFF_FFFF == _LEAST_NORMAL:
                    registers[result] ^= _LEAST_NORMAL << lane
        elif name.startswith("mtfsb1"):
            registers["FPSCR"] &= 0x7FFF_FFFF  # qemu leaves FX alone
            registers["CR"] &= 0xF7FF_FFFF
        elif name.startswith("divdeo"):
            registers["XER"] &= 0x2004_0000  # qemu misses the overflow of a quotient that would fit unsigned
            registers["CR"] &= 0xEFFF_FFFF
        elif re.match("x.(r?sqrt|n?m(add|sub))", name):
            # A known gap, in instructions that Go has no mnemonic for: the kind of invalid operation, and FPRF.
            registers["FPSCR"] &= 0xFE06_08FF


class Ppc64le(Ppc64):
    arch = "ppc64le"
