"""The ppc64 CPU: unicorn's, with traps in place of the instructions that it gets wrong."""

from __future__ import annotations

from struct import pack, unpack_from

from gotool.emu import cpu
from gotool.emu.cpu import Stop
from gotool.emu.engine import EXECUTE
from gotool.emu.ppc64 import corrections, shortcuts
from gotool.emu.ppc64.host import TRAP, Ppc64Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal

# unicorn's numbers for exceptions.
_ALIGNMENT, _TRAP, _SYSTEM_CALL = 5, 6, 8

# An absolute branch reaches the first and the last 32 MB of the address space. Code is in the first, unless it is huge.
_ABSOLUTE_REACH, _BRANCH_ABSOLUTE = 32 << 20, 0x48000002
_DETOURS = range((1 << 64) - _ABSOLUTE_REACH, (1 << 64) - (1 << 20))
_SLOT_BYTES = 32  # A detour takes up whole slots.


class Ppc64(Ppc64Host):
    """A scalar instruction traps when it first runs, and then becomes a branch to its detour.

    That has what `shortcuts` puts before it, and what `low_halves` puts after it.
    """

    def __init__(self, byte_order: Literal["little", "big"]) -> None:
        super().__init__(byte_order)
        self._detour_owners: list[int] = []  # by slot
        self._detour_of: dict[tuple[int, int], int] = {}  # by the instruction's address and word
        self._status_words: set[int] | None = None  # those that `rounding` runs, once strict code reads FPSCR

    def install(self, addresses: range, strict: bool) -> None:
        code = self.code
        if strict:
            suspects = dict(zip(addresses[::4], code.words(addresses, self.order), strict=True))
        else:
            suspects = code.matching(corrections.SUSPECTS, addresses, self.order)
        distinct = set(suspects.values())
        trapped = set(filter(corrections.is_wrong, distinct))
        if strict:
            trapped.update(filter(corrections.may_write_scalar, distinct), self._words_for_status(distinct))
        replacements = dict.fromkeys(corrections.HINTS, corrections.NO_OP) | dict.fromkeys(trapped, TRAP)
        changes = {pc: replacements[word] for pc, word in suspects.items() if word in replacements}
        self._patch(addresses, changes | dict.fromkeys(code.stops_in(addresses), TRAP))

    def _words_for_status(self, words: set[int]) -> set[int]:
        if self._status_words is None:
            if not any(map(corrections.reads_status, words)):
                return set()
            self._status_words = set()
            for pc in range(self.code.start, self.code.end, 4):  # what has been loaded before
                if self.code.is_strict(pc) and self._word_at(pc) >> 26 in (59, 60, 63):
                    self.install(range(pc, pc + 4), strict=True)
        from gotool.emu.ppc64 import interpreter

        self._status_words.update(filter(interpreter.affects_status, words))
        return self._status_words

    def _patch(self, addresses: range, changes: dict[int, int]) -> None:
        self.code.run_as(addresses, {pc: word.to_bytes(4, self.byte_order) for pc, word in changes.items()})
        self.engine.forget_code(addresses.start, addresses.stop)

    def _word_at(self, pc: int) -> int:
        return self.code.word(pc, self.byte_order)

    def guest_address(self, host_pc: int) -> int | None:
        index = (host_pc - _DETOURS.start) // _SLOT_BYTES
        return self._detour_owners[index] if 0 <= index < len(self._detour_owners) else host_pc

    def guest_addresses(self, host_code: range) -> Iterable[int]:
        return () if host_code.start in _DETOURS else host_code[::4]

    def _forget_host_code(self) -> None:
        super()._forget_host_code()
        if self._detour_owners:
            self.engine.forget_code(_DETOURS.start, _DETOURS.start + _SLOT_BYTES * len(self._detour_owners))

    def interrupted(self, number: int, host_pc: int) -> Stop | int:
        place = host_pc - self.exception_lag
        pc = self.guest_address(place) or 0
        word = self._word_at(pc)
        if pc != place:
            (trapped,) = unpack_from(f"{self.order}I", self._detours, place - _DETOURS.start)
            if trapped == TRAP:  # the end of a detour that cannot branch back
                return pc + 4
            if shortcuts.has_failed(trapped):
                self.execute(shortcuts.RESTORE_R11)
        if pc in self.code.stops:
            return Stop(cpu.REACHED, pc)
        if number == _SYSTEM_CALL:
            return Stop(cpu.SYSTEM_CALL, pc)
        if not self.code.start <= pc < self.code.end:
            return Stop(cpu.BAD_JUMP, pc)
        if number == _ALIGNMENT:
            return Stop(cpu.MISALIGNED, pc)
        keeps_status = word in (self._status_words or ()) and self.code.is_strict(pc)
        if number == _TRAP and not (keeps_status or corrections.is_wrong(word)):
            if pc == place and self.code.is_strict(pc) and corrections.may_write_scalar(word):
                return self._take_detour(pc, word)
            return Stop(cpu.TRAP if _is_trap(word) else cpu.ILLEGAL, pc)  # a privileged instruction traps too
        if pc == place and not keeps_status and shortcuts.screening(word):
            return self._take_detour(pc, word)
        from gotool.emu.ppc64 import interpreter

        self.blocks += cpu.EMULATED_BLOCKS
        return interpreter.interpret(self, pc, (word, self._word_at(pc + 4)), keeps_status)

    def is_system_call(self, number: int) -> bool:
        return number == _SYSTEM_CALL

    def _take_detour(self, pc: int, word: int) -> int:
        if (pc, word) not in self._detour_of:
            self._detour_of[pc, word] = self._new_detour(pc, word)
        detour = self._detour_of[pc, word]
        self._patch(range(pc, pc + 4), {pc: _branch_to(detour)})
        return detour

    def _new_detour(self, pc: int, word: int) -> int:
        from gotool.arch.ppc64.table import TABLE
        from gotool.emu.ppc64 import low_halves

        if not self._detour_owners:
            self._detours = self.memory.map("the emulator", _DETOURS.start, len(_DETOURS), EXECUTE).data
        instruction = TABLE.decode(word)
        registers = low_halves.scalar_results(instruction) if instruction else ()
        words = [
            *shortcuts.screening(word),
            word,
            *[each for register in registers for each in low_halves.clearing(register)],
        ]
        words.append(_branch_to(pc + 4) if pc + 4 < _ABSOLUTE_REACH else TRAP)
        address = _DETOURS.start + self._detours.tell()
        slots = -(-4 * len(words) // _SLOT_BYTES)
        self._detours.write(pack(f"{self.order}{len(words)}I", *words).ljust(slots * _SLOT_BYTES, b"\0"))
        self._detour_owners += [pc] * slots
        return address


def _branch_to(address: int) -> int:
    return _BRANCH_ABSOLUTE | address & 0x3FFFFFC


def _is_trap(word: int) -> bool:
    return word >> 26 in (2, 3) or word & 0xFC00077E == 0x7C000008
