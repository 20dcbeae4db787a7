"""The arm64 CPU: unicorn's, with what it leaves out of a Linux program's view."""

from __future__ import annotations

from struct import pack

from gotool.emu import cpu
from gotool.emu.arm64 import alignment, corrections, sve, system
from gotool.emu.arm64.host import BREAKPOINT, D0, DATA_ABORT, FPCR, FPSR, NZCV, Q0, SP, SUPERVISOR_CALL, Arm64Host, X
from gotool.emu.cpu import Stop
from gotool.emu.engine import HOOK_CODE, HOOK_NEW_BLOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.emu.engine import Block

_SCALARS = {
    **{f"R{n}": number for n, number in enumerate(X)},
    "RSP": SP,
    "NZCV": NZCV,
    "FPCR": FPCR,
    "FPSR": FPSR,
    **{f"F{n}": D0 + n for n in range(32)},
}
_VECTORS = {f"V{n}": Q0 + n for n in range(32)}
_WIDTHS = {**dict.fromkeys(_SCALARS, 64), "NZCV": 32, "FPCR": 32, "FPSR": 32, **dict.fromkeys(_VECTORS, 128)}
_BRK = pack("<I", 0xD420_0000)
_MOST_HOOKS = 200  # unicorn searches its hooks one by one; beyond this, one hook sees all that is being loaded


class Arm64(Arm64Host):
    registers = _WIDTHS
    aliases = frozenset(f"F{n}" for n in range(32))

    def __init__(self) -> None:
        super().__init__()
        self._hooked: list[range] = []
        self._with_exact_pc: list[range] = []
        self._checks_jumps = False
        self._checked_jumps: set[int] = set()
        self._wants_stack_watched = False
        self._system = system.Registers()
        self._watches_stack = False
        self._blocks_checked: list[range] = []

    def install(self, addresses: range, strict: bool) -> None:
        code = self.code
        suspects = code.matching(corrections.SUSPECTS, addresses, "<")
        wrong = set(filter(corrections.correction_of, set(suspects.values())))
        replaced = [*[pc for pc, word in suspects.items() if word in wrong], *code.stops_in(addresses)]
        runnable = code.run_as(addresses, dict.fromkeys(replaced, _BRK))
        if strict:
            if not any(addresses[0] in each and addresses[-1] in each for each in self._blocks_checked):
                self._blocks_checked.append(addresses)
                self.engine.hook(HOOK_NEW_BLOCK, self._check_block, addresses[0], addresses[-1])
            self._hook_sve_accesses(addresses)
            self._hook_alignment([addresses.start + 4 * index for index in alignment.sites(code.words(addresses, "<"))])
            if self._checks_jumps or corrections.hides_fatal_word(runnable):  # only then is it worth the hooks
                self._hook_jumps(addresses if self._checks_jumps else code.strict_span)
                self._checks_jumps = True
        self.engine.forget_code(addresses.start, addresses.stop)

    def _hook_sve_accesses(self, addresses: range) -> None:
        """Without a hook, unicorn knows only the block in which an SVE load or store has faulted."""
        for stretch in sve.stretches_of(self.code.matching(sve.ACCESSES, addresses, "<")):
            if not any(stretch[0] in each and stretch[-1] in each for each in self._with_exact_pc):
                self._with_exact_pc.append(stretch)
                self.engine.keep_pc_exact(stretch[0], stretch[-1])

    def _hook_alignment(self, sites: list[int]) -> None:
        sites = [pc for pc in sites if not any(pc in stretch for stretch in self._hooked)]
        stretches = [range(pc, pc + 1) for pc in sites]
        if sites and len(self._hooked) + len(sites) > _MOST_HOOKS:
            stretches = [range(sites[0], sites[-1] + 1)]
        for stretch in stretches:
            self.engine.hook(HOOK_CODE, self._check_alignment, stretch[0], stretch[-1])
        self._hooked += stretches

    def _hook_jumps(self, addresses: range) -> None:
        """Each hook slows all others, so a return gets one only if some instruction computes a return address."""
        words = {
            pc: word
            for pc, word in zip(addresses[::4], self.code.words(addresses, "<"), strict=True)
            if self.code.is_strict(pc)
        }
        harmless = (None,) if any(map(alignment.computes_link, set(words.values()))) else (None, 30)
        for pc, word in words.items():
            if alignment.jump_register(word) not in harmless and pc not in self._checked_jumps:
                self._checked_jumps.add(pc)
                self.engine.hook(HOOK_CODE, self._check_jump, pc, pc)
        self.engine.forget_code(addresses.start, addresses.stop)

    def read(self, register: str) -> int:
        if register in _SCALARS:
            return self.engine.read(_SCALARS[register])
        return self.engine.read_wide(_VECTORS[register])

    def write(self, register: str, value: int) -> None:
        if register not in _SCALARS:
            self.engine.write_wide(_VECTORS[register], value)
            return
        self.engine.write(_SCALARS[register], value)
        if register == "RSP" and value % 16 and self.code.area:
            self._watch_stack()

    def save(self) -> object:
        return self.engine.save(), self._system.data_independent_timing

    def restore(self, saved: object) -> None:
        assert isinstance(saved, tuple)
        self.engine.restore(saved[0])
        self._system.data_independent_timing = saved[1]

    def run(self, pc: int, past_stop: bool = False) -> Stop:
        stop = super().run(pc, past_stop)
        if stop.pc % 4:  # so that the next such jump is seen too
            self.forget_code()
        if not self._wants_stack_watched:
            return stop
        self._wants_stack_watched = False
        self._watch_stack()
        return super().run(stop.pc)

    def interrupted(self, number: int, host_pc: int) -> Stop | int:
        if number == BREAKPOINT:
            if host_pc in self.code.stops:
                return Stop(cpu.REACHED, host_pc)
            word = self._word_at(host_pc)
            correction = corrections.correction_of(word)
            self.blocks += cpu.EMULATED_BLOCKS
            return correction(self, host_pc, word) if correction else Stop(cpu.TRAP, host_pc)
        if number == SUPERVISOR_CALL:
            return Stop(cpu.SYSTEM_CALL, host_pc - 4)
        if number == DATA_ABORT:
            return Stop(cpu.MISALIGNED, host_pc)
        if sve.is_sve(self._word_at(host_pc)):
            return host_pc if sve.turn_on(self) else sve.refusal(self, host_pc)
        self.blocks += cpu.EMULATED_BLOCKS
        return self._system.emulate(self, host_pc, self._word_at(host_pc))

    def is_system_call(self, number: int) -> bool:
        return number == SUPERVISOR_CALL

    def _word_at(self, pc: int) -> int:
        return self.code.word(pc, "little")

    def _watch_stack(self) -> None:
        """From now on look at every instruction. That is slow, but the stack pointer has been seen misaligned."""
        if not self._watches_stack:
            self._watches_stack = True
            self.engine.hook(HOOK_CODE, self._check_alignment, self.code.area[0], self.code.area[-1])
            self.forget_code()

    def _check_block(self, _engine: int, blocks: Sequence[Block], _before: int, _user: int) -> None:
        if (start := blocks[0].start) % 4:
            self.halt(Stop(cpu.BAD_JUMP, start))

    def _check_jump(self, _engine: int, pc: int, _size: int, _user: int) -> None:
        register = alignment.jump_register(self._word_at(pc))
        if register is not None and (target := self.engine.read(X[register])) % 4 and pc not in self.code.stops:
            self._on_code(0, pc, 4, 0)  # an observer's hook comes after this one, and would miss the jump
            self.halt(Stop(cpu.BAD_JUMP, target))

    def _check_alignment(self, _engine: int, pc: int, _size: int, _user: int) -> None:
        if pc in self.code.stops or self.memory.is_cut_off:
            return
        word = self._word_at(pc)
        if self.engine.read(SP) % 16:
            if not self._watches_stack:
                self._wants_stack_watched = not self._pending
                self.halt(Stop(cpu.STEPPED, pc))
            elif alignment.accesses_stack(word):
                self.halt(Stop(cpu.MISALIGNED, pc, "the stack pointer is not a multiple of 16"))
        if ordered := alignment.ordered_access(word):
            base, offset, size = ordered
            if (self.engine.read(SP if base == 31 else X[base]) + offset) % size:
                self.halt(Stop(cpu.MISALIGNED, pc, f"the address is not a multiple of {size}"))
