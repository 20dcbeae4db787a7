"""Runs cases on gotool's CPU."""

from emu.differential import oracle
from emu.differential.cases import SLOT_SIZE, State
from emu.differential.target import BRANCHED, FELL_THROUGH, RECORD, SLOTS, WINDOW, WINDOW_SIZE

from gotool.emu import cpu as stops
from gotool.emu.cpus import new_cpu
from gotool.emu.engine import READ, WRITE

UNSUPPORTED = 102  #: an ending that qemu has no signal for

_SIGNALS = {
    stops.ILLEGAL: oracle.SIGILL,
    stops.TRAP: oracle.SIGTRAP,
    stops.MISALIGNED: oracle.SIGBUS,
    stops.MEMORY: oracle.SIGSEGV,
    stops.BAD_JUMP: oracle.SIGSEGV,
    stops.UNSUPPORTED: UNSUPPORTED,
}


class Subject:
    def __init__(self, target, cases):
        self._target = target
        self._cpu = cpu = new_cpu(target.backend.arch)
        code, ends = bytearray(SLOT_SIZE * len(cases)), set()
        for case in cases:
            code[case.address - SLOTS : case.next - SLOTS] = target.instruction_bytes(case.instruction.word)
            ends.update((case.next, *case.destinations))
        cpu.set_features(frozenset().union(*target.backend.cpus.values()), ())
        if target.backend.arch.startswith("ppc64"):  # Each case stands alone, so those that read FPSCR affect no other.
            cpu._words_for_status = lambda words: set()
        cpu.load(stops.Code(SLOTS, bytes(code), ends))
        cpu.memory.map("the record", RECORD, WINDOW + WINDOW_SIZE - RECORD, READ | WRITE)
        self._fresh = cpu.save()
        self.was_emulated = False  #: whether Python computed the last case
        self._case = None
        self._interrupted, cpu.interrupted = cpu.interrupted, self._note_interruption

    def _note_interruption(self, number, host_pc):
        before, outcome = self._cpu.blocks, self._interrupted(number, host_pc)
        self.was_emulated |= outcome == self._case.next and self._cpu.blocks >= before + stops.EMULATED_BLOCKS
        return outcome

    def run(self, case):
        cpu, self._case, self.was_emulated = self._cpu, case, False
        cpu.restore(self._fresh)
        names = [name for name in self._target.registers if name not in self._target.unwatched]
        for name in names:
            cpu.write(name, case.start.registers[name])
        cpu.memory.write(WINDOW, case.start.memory)
        stop = cpu.run(case.address)
        if stop.reason != stops.REACHED:
            return State({}, b"", _SIGNALS[stop.reason])
        ending = FELL_THROUGH if stop.pc == case.next else BRANCHED
        return State({name: cpu.read(name) for name in names}, cpu.memory.read(WINDOW, WINDOW_SIZE), ending)
