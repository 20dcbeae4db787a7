"""What the differential test needs to know of a target, and the addresses that both sides share."""

import struct
from functools import cached_property

from gotool import arch
from gotool.obj.addr import branch

# The addresses are far from round numbers, which registers often hold.
DRIVER = 0x1235_0000  #: the code that qemu runs between cases
RECORD = 0x1236_0000  #: a case as the driver reads and writes it: a header, the registers, and at WINDOW the memory
WINDOW, WINDOW_SIZE = RECORD + 2048, 512
RECORD_SIZE = WINDOW + WINDOW_SIZE - RECORD
SIGNAL_STACK, SIGNAL_STACK_SIZE = 0x1237_0000, 0x2_0000
SLOTS = 0x1239_0000  #: each case's instruction, between the places where it can end

HEADER = 32  #: the address of the slot, which the driver replaces with how the case ended
FELL_THROUGH, BRANCHED = 100, 101  #: any other ending is the number of a signal


class Target:
    """A subclass gives the attributes and the driver's pieces, which are Go assembly.

    Each piece may rely on `base` holding RECORD, so no case uses that register.
    """

    arch: str
    qemu_cpu: str
    elf_machine: int
    elf_flags = 0
    base: str
    registers: dict[str, int]  #: sizes in bytes, by the names that gotool's CPU has for them
    unwatched: tuple[str, ...] = ()  #: registers that gotool is not told or asked about
    always_shown: tuple[str, ...] = ()
    system_calls: dict[str, int]
    #: Names of instructions that qemu cannot judge, as shell patterns, each with the reason.
    not_comparable: dict[str, str]
    #: Those that qemu runs and gotool may refuse: features of the table, or patterns of names.
    refusable: tuple[str, ...] = ()

    def point_base(self):
        raise NotImplementedError

    def system_call(self, number, *arguments):
        raise NotImplementedError

    def skip_unless_zero_result(self):
        """Skips to the label `more` unless a system call returned 0."""
        raise NotImplementedError

    def load_and_enter(self):
        """Loads the registers, and jumps to the slot."""
        raise NotImplementedError

    def slot_entry(self):
        """What remains to be loaded on arriving at the slot."""
        return ""

    def store_registers(self):
        raise NotImplementedError

    def store_ending(self, ending):
        """Stores a number in the header. For None, that is the first argument of a signal handler."""
        raise NotImplementedError

    def wants(self, row):
        return not {"alias", "privileged"} & row.traits.keys() and row.traits.get("flow") != "syscall"

    def accepts(self, instruction, effects):
        """Whether the manual defines what these operands do."""
        return True

    def control_registers(self, rng):
        """Values for the registers in which not every bit may be set."""
        raise NotImplementedError

    def prepare(self, case, rng):
        """Adjusts a case's registers to those for which the manual defines the result."""

    def forget_unspecified(self, case, state):
        """Clears the parts of a final state that the manual leaves open, or that qemu gets wrong."""

    @cached_property
    def backend(self):
        return arch.backend(self.arch, level="")

    @cached_property
    def offsets(self):
        """Where each register is in the record, aligned to its size."""
        offsets, end = {}, HEADER
        for name, size in sorted(self.registers.items(), key=lambda item: -item[1]):
            offsets[name] = end
            end += size
        assert end <= WINDOW - RECORD
        return offsets

    def place(self, register):
        return f"{self.offsets[register]}({self.base})"

    def pack(self, layout, *values):
        return struct.pack((">" if self.backend.byte_order == "big" else "<") + layout, *values)

    def instruction_bytes(self, word):
        return self.pack("2I", word >> 32, word & 0xFFFF_FFFF) if word >> 32 else self.pack("I", word)

    def jump(self, source, destination):
        return self.instruction_bytes(self.backend.table.encode("b", (branch(destination - source),)))

    def register_name(self, register):
        """The CPU's name for an operand's register, or None for one that reads as zero."""
        if register is None or not register.units:
            return None
        return register.name if register.name in self.registers else f"R{register.number}"

    def inputs(self, case):
        """The registers to show with a case that fails."""
        return [name for name in self.registers if name in case.effects.all_reads or name in self.always_shown]
