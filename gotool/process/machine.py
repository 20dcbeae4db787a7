"""A CPU with an executable loaded on it."""

from __future__ import annotations

import os

from gotool.arch import backend
from gotool.arch.abi import abi_of
from gotool.arch.linux import linux_of
from gotool.emu.code import Code
from gotool.emu.cpus import new_cpu
from gotool.emu.engine import READ, WRITE
from gotool.emu.memory import PAGE, PRIVATE_START, round_up
from gotool.errors import Error
from gotool.runner.models import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.cpu import Cpu
    from gotool.link.executable import Executable, Segment
    from gotool.link.function_table import LinkedFunction

#: The assembly of these packages is run as quickly as compiled code (see `Code.strict`).
_SYSTEM_PACKAGES = ("runtime.", "runtime/", "internal/", "syscall.", "reflect.", "sync/")
_MOST_SEGMENTS = 64  # Go makes three. unicorn slows down with each region, and aborts when it has too many.
_SECOND_ABI = 2  # in the flags of a ppc64 executable that has no function descriptors


def cpu_for(arch: str, program: str) -> Cpu:
    """A CPU for the program at a path. It can be made while that is being built."""
    cpu = new_cpu(arch)
    cpu.read_cache(os.path.basename(program))
    return cpu


class Machine:
    def __init__(
        self, executable: Executable, cpu: str | None = None, first_code: int | None = None, ready: Cpu | None = None
    ) -> None:
        """`cpu` names a model, whose lacks are then illegal instructions.

        With `first_code`, more code can be loaded later, between that address and the program's. `ready` is an unused
        result of `cpu_for`.
        """
        self.executable = executable
        self.chosen_cpu = cpu
        self.abi, self.linux = abi_of(executable.arch), linux_of(executable.arch)
        self.text = _check_layout(executable)
        self.model = Model(backend(executable.arch), cpu)
        self.cpu = ready or cpu_for(executable.arch, executable.path)
        self.cpu.set_features(self.model.usable, self.model.absent)
        #: The address of each instruction that the model lacks, with the feature that it needs.
        self.lacking = self._find_lacking() if cpu else {}
        self._load_code(first_code)
        self.cpu.use_cache()
        for segment in executable.segments:
            if segment is not self.text:
                start, permissions = segment.address & -PAGE, READ | WRITE * segment.is_writable
                region = self.cpu.memory.map("the program", start, segment.address - start + segment.size, permissions)
                region.data[segment.address - start : segment.address - start + len(segment.data)] = segment.data

    def _load_code(self, first: int | None) -> None:
        text = self.text
        if first:
            self.cpu.load(Code(first, b""), room=text.address + len(text.data) - first)
        self.cpu.load(Code(text.address, bytes(text.data[: len(text.data) & -4]), self.lacking, strict=False), room=0)
        for function in self.executable.functions.assembly() if self.executable.functions else ():
            if "." in function.name and not function.name.startswith(_SYSTEM_PACKAGES):
                self.load_strictly(function)

    def load_strictly(self, function: LinkedFunction) -> None:
        text_end = self.text.address + len(self.text.data)
        if function.entry % 4 or not self.text.address <= function.entry <= function.end <= text_end:
            raise Error(f"{self.executable.path}: the table of functions is damaged")
        data = self.executable.read(function.entry, (function.end - function.entry) & -4)
        self.cpu.load(Code(function.entry, data, self.cpu.code.stops_in(range(function.entry, function.end))))

    def _find_lacking(self) -> dict[int, str]:
        """The address of each instruction that the model lacks, with the feature that it needs.

        Decoding every word would take seconds, so only those with the fixed bits of a lacking row are decoded.
        """
        from struct import unpack_from

        table, text = backend(self.executable.arch).table, self.text
        words = unpack_from(f"{self.executable.order}{len(text.data) // 4}I", text.data)
        patterns: dict[int, set[int]] = {}
        for row in table:
            if row.cpu and row.cpu not in self.model.features:
                shift = 8 * (row.size - 4)
                patterns.setdefault(row.mask >> shift, set()).add((row.bits & row.mask) >> shift)
        distinct = set(words)
        suspects = {word for mask, bits in patterns.items() for word in distinct if word & mask in bits}
        found = {}
        for offset in [4 * index for index, word in enumerate(words) if word in suspects]:
            instruction = backend(self.executable.arch).decode(bytes(text.data[offset : offset + 8]))
            if instruction and instruction.row.cpu and instruction.row.cpu not in self.model.features:
                found[text.address + offset] = instruction.row.cpu
        return found

    def enter(self, function: int) -> int:
        """Set the registers with which the kernel enters a function of the program, and return its first address."""
        if self.executable.arch == "ppc64" and self.executable.flags & 3 != _SECOND_ABI:
            descriptor = self.executable.read(function, 16)
            function = int.from_bytes(descriptor[:8])
            self.cpu.write("R2", int.from_bytes(descriptor[8:]))
        if self.linux.entry_register:
            self.cpu.write(self.linux.entry_register, function)
        return function

    def describe(self, pc: int) -> str:
        """A place in the program, for a message."""
        function = self.executable.functions.at(pc) if self.executable.functions else None
        return "{}:{}: in {}".format(*function.line_at(pc), function.name) if function else f"at {pc:#x}"


def _check_layout(executable: Executable) -> Segment:
    """Refuse an executable whose segments cannot be loaded. Returns the segment that has the code."""
    if not executable.is_static:
        raise Error(f"{executable.path}: it is linked dynamically; build it with CGO_ENABLED=0 and without PIE")
    if len(executable.segments) > _MOST_SEGMENTS:
        raise Error(f"{executable.path}: it has more than the limit of {_MOST_SEGMENTS} segments")
    end = PAGE
    for segment in executable.segments:
        if segment.address < end or segment.address + segment.size > PRIVATE_START:
            raise Error(f"{executable.path}: its segments overlap, or lie outside the first {PRIVATE_START >> 20} MB")
        end = round_up(segment.address + max(segment.size, 1), PAGE)
    code = [segment for segment in executable.segments if segment.is_executable]
    if len(code) != 1 or code[0].is_writable or code[0].address % 4 or len(code[0].data) < 4:
        raise Error(f"{executable.path}: gotool runs programs with one segment of code, as Go's linker makes them")
    return code[0]
