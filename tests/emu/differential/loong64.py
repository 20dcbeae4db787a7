"""loong64 in the differential test. It runs twice, since floating point has one path with FCSR and one without."""

from emu.differential.target import RECORD, Target

from gotool.emu.loong64.instruction import decode

_INTEGERS = {f"R{n}": "g" if n == 22 else f"R{n}" for n in range(1, 32) if n != 20}
_FLAGS = [f"FCC{n}" for n in range(8)]


class Loong64(Target):
    arch = "loong64"
    qemu_cpu = "max"
    elf_machine = 258
    elf_flags = 0x43
    base = "R20"
    registers = dict.fromkeys((*_INTEGERS, *_FLAGS, "FCSR0"), 8) | {f"X{n}": 32 for n in range(32)}
    unwatched = ("FCSR0",)
    system_calls = {"read": 63, "write": 64, "exit": 93, "sigaltstack": 132, "sigaction": 134}
    not_comparable = {
        "rdtime* cpucfg": "the result describes the machine",
        "amcas* amswap*.[bh] amadd*.[bh] sc.q llacq.* screl.*": "qemu lacks it",
        "fldgt.* fldle.* fstgt.* fstle.*": "qemu adds the bound to the address",
    }
    refusable = ("frecipe",)

    def point_base(self):
        return f"MOVV ${RECORD}, R20"

    def system_call(self, number, *arguments):
        moves = "".join(f"MOVV ${value}, R{4 + n}; " for n, value in enumerate(arguments))
        return f"{moves}MOVV ${number}, R11; SYSCALL"

    def skip_unless_zero_result(self):
        return "BNE R4, more"

    def load_and_enter(self):
        lines = ["LLV (R20), R4"]  # which leaves nothing in the window reserved
        lines += [f"MOVV {self.place(name)}, R4; MOVV R4, {name}" for name in (*_FLAGS, "FCSR0")]
        lines += [f"XVMOVQ {self.place(f'X{n}')}, X{n}" for n in range(32)]
        lines += [f"MOVV {self.place(name)}, {written}" for name, written in _INTEGERS.items()]
        return "\n".join([*lines, "MOVV (R20), R20; JMP (R20)"])

    def store_registers(self):
        lines = [f"MOVV {written}, {self.place(name)}" for name, written in _INTEGERS.items()]
        lines += [f"XVMOVQ X{n}, {self.place(f'X{n}')}" for n in range(32)]
        return "\n".join(lines + [f"MOVV {name}, R4; MOVV R4, {self.place(name)}" for name in (*_FLAGS, "FCSR0")])

    def store_ending(self, ending):
        return (f"MOVV ${ending}, R4; " if ending else "") + "MOVV R4, (R20)"

    def wants(self, row):
        return super().wants(row) and "fcsr" not in row.name

    def accepts(self, instruction, effects):
        if instruction.row.name.endswith("vldi"):
            return decode(instruction.word).imm >> 8 not in (-3, -2, -1)  # qemu aborts on these undefined modes
        return instruction.row.name != "jirl" or bool(effects.reads)

    def control_registers(self, rng):
        return {name: rng.getrandbits(1) for name in _FLAGS} | {"FCSR0": 0}

    def prepare(self, case, rng):
        decoded, registers = decode(case.instruction.word), case.start.registers
        is_checked = case.effects.access and decoded.stem.endswith(("gt", "le"))
        if is_checked or decoded.stem.startswith(("am", "ll", "sc")):
            # Hardware insists on alignment, and qemu does not.
            registers[f"R{decoded.j}"] -= (registers[f"R{decoded.j}"] + decoded.imm) % decoded.size
        if is_checked and decoded.k not in (0, decoded.j):
            registers[f"R{decoded.k}"] = registers[f"R{decoded.j}"] + rng.randint(-1, 1)
        if "fnm" in decoded.stem:
            registers["FCSR0"] &= ~0x200  # qemu negates before rounding, which shows when rounding up or down

    def forget_unspecified(self, case, state):
        """What a result leaves of its vector register is unspecified, and qemu keeps FCSR's reserved bits."""
        if "FCSR0" in state.registers:
            state.registers["FCSR0"] &= 0x1F1F_031F
        decoded = decode(case.instruction.word)
        if not case.effects.writes:
            return
        if "fd" in decoded.operands:
            size = 8 if decoded.stem == "movgr2frh" else decoded.size
            state.registers[f"X{decoded.d}"] %= 1 << 8 * size
        elif "vd" in decoded.operands:
            state.registers[f"X{decoded.d}"] %= 1 << 128 * decoded.lanes

    def inputs(self, case):
        operands = decode(case.instruction.word).operands.items()
        banks = {"r": "R", "f": "X", "v": "X", "c": "FCC"}
        names = [f"{banks[field[0]]}{number}" for field, number in operands if len(field) == 2]
        return [name for name in dict.fromkeys([*names, "FCSR0"]) if name in self.registers]


class Loong64WithFcsr(Loong64):
    unwatched = ()

    def wants(self, row):
        return Target.wants(self, row) and (row.name.lstrip("xv").startswith("f") or "fcsr" in row.name)

    def control_registers(self, rng):
        enables = rng.getrandbits(5) if rng.random() < 0.1 else 0
        exceptions = rng.getrandbits(32) & 0x1F1F_0000 if rng.random() < 0.3 else 0
        return super().control_registers(rng) | {"FCSR0": exceptions | rng.randrange(4) << 8 | enables}
