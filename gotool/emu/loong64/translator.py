"""Lays out host code, as the guest reaches it, and keeps the map between the two.

Invariants:
- Host code is only ever appended, a *region* at a time, and never patched, so nothing that unicorn compiled goes stale.
- A region is what direct branches lead to from one address, up to a limit that keeps its own branches in range.
- Every other transfer looks its target up in a table with an entry for each guest word. A zero there traps to Python,
  which translates the target.
- Each host instruction belongs to one guest instruction, and each version translates a guest instruction once.
  There are two versions: one is quick, and the other keeps FCSR (see `floating`).
"""

from __future__ import annotations

from bisect import bisect_right
from functools import lru_cache
from heapq import heappop, heappush
from struct import pack_into, unpack

from gotool.emu.engine import EXECUTE, READ
from gotool.emu.loong64 import access, host, integer
from gotool.emu.loong64.emitter import INTERPRET, JUMP, Emitter
from gotool.emu.loong64.host import R, at, constant
from gotool.emu.loong64.instruction import decode
from gotool.emu.loong64.registers import INTEGER_TEMPORARIES
from gotool.emu.memory import HIDDEN_START, PAGE, PRIVATE_START, round_up
from gotool.errors import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.cpu import Code
    from gotool.emu.loong64.emitter import Rule
    from gotool.emu.loong64.instruction import Instruction
    from gotool.emu.memory import Memory
    from gotool.obj.addr import Addr

JUMP_TARGET = INTEGER_TEMPORARIES[0]  #: the host register that holds the guest address at a JUMP trap

_REGION_BYTES = 64 << 10
_BRANCH_REACH = (1 << 20) - 4
_MOST_GROWTH = 512  # host bytes for a guest byte
_MOST_HOST_BYTES = 512 << 20
_TABLES = HIDDEN_START + 5 * PAGE  # after the register file

_FCSR_MOVES = 0x0114C  # the upper 20 bits of movgr2fcsr and movfcsr2gr
_COMPARISONS = {"beq": "BEQ", "bne": "BNE", "blt": "BLT", "bge": "BGE", "bltu": "BLO", "bgeu": "BHS"}
_ZERO_TESTS = {"beqz": "CBZ", "bnez": "CBNZ", "bceqz": "CBZ", "bcnez": "CBNZ"}
#: For each instruction that adds its own address to a constant: the constant's shift, and the address bits it keeps.
_PC_RELATIVE = {"pcaddi": (2, -1), "pcaddu12i": (12, -1), "pcaddu18i": (18, -1), "pcalau12i": (12, -4096)}
_PLACED = frozenset(("b", "bl", "jirl", *_COMPARISONS, *_ZERO_TESTS, *_PC_RELATIVE))


def rule_for(instruction: Instruction, keeps_fcsr: bool) -> Rule | None:
    """The rule for an instruction that does not depend on its address. Most code needs only the first two modules."""
    if rule := integer.RULES.get(instruction.stem) or access.RULES.get(instruction.stem):
        return rule
    if not instruction.lanes or (instruction.stem.startswith("vf") and not instruction.stem.startswith("vfrstp")):
        from gotool.emu.loong64 import floating

        return floating.rule_for(instruction, keeps_fcsr)
    from gotool.emu.loong64 import shuffle, vector

    return shuffle.RULES.get(instruction.stem) or vector.rule_for(instruction)


@lru_cache(8192)
def _fragment(instruction: Instruction, keeps_fcsr: bool) -> bytes:
    """Empty for an instruction that is left to the interpreter."""
    rule, out = rule_for(instruction, keeps_fcsr), Emitter()
    if rule is None:
        return b""
    rule(out, instruction)
    return out.finish()


@lru_cache(16)
def _look_up_code(start: int, words: int, table: int) -> bytes:
    """Host code that goes to the guest address in `JUMP_TARGET`."""
    out = Emitter()
    target, index = out.temporary(), out.temporary()
    assert target is R[JUMP_TARGET]
    out.emit_constant("SUB", start, target, index)
    out.emit("ROR", constant(2), index, index)  # a misaligned target becomes a huge index
    out.emit_constant("CMP", words, index)
    out.trap_unless("LO", JUMP)
    out.emit("MOVWU", at(out.load_constant(table, out.temporary()), 0, host.shifted(index, 2)), index)
    out.emit("CBZ", index, host.branch(8))
    out.emit("JMP", at(index))
    out.trap(JUMP)
    return out.finish()


class _Version:
    """One translation of the program. Its table of host addresses is also in guest memory, at `table`."""

    __slots__ = ("host_addresses", "keeps_fcsr", "table")

    def __init__(self, table: int, keeps_fcsr: bool) -> None:
        self.host_addresses: dict[int, int] = {}
        self.table = table
        self.keeps_fcsr = keeps_fcsr


class Translator:
    def __init__(self, memory: Memory, code: Code) -> None:
        self._code = code
        self._words: tuple[int, ...] = unpack(f"<{len(code.data) // 4}I", code.data[: len(code.data) & ~3])
        size = min(round_up(_MOST_GROWTH * len(code.data) + PAGE, PAGE), _MOST_HOST_BYTES)
        self.host_code = range(PRIVATE_START, PRIVATE_START + size)
        self._region = memory.map("the emulator", PRIVATE_START, size, EXECUTE)
        self._tables = memory.map("the emulator", _TABLES, 8 * len(self._words), READ)
        self._exact = _Version(_TABLES, keeps_fcsr=True)
        names_fcsr = any(word >> 12 == _FCSR_MOVES for word in self._words)
        self._version = self._usual = self._exact if names_fcsr else _Version(_TABLES + 4 * len(self._words), False)
        self._end = PRIVATE_START
        self._branches: list[tuple[int, str, tuple[Addr, ...], int]] = []  # host address, instruction, guest target
        self._pending: list[int] = []
        self._piece_starts: list[int] = []  # of host code, in order
        self._piece_owners: list[int] = []

    def keep_fcsr(self, wanted: bool) -> None:
        """Whether floating point obeys and updates FCSR, as it always does if an instruction names that register.

        Call this only while the engine is stopped, or to change nothing.
        """
        self._version = self._exact if wanted else self._usual

    def host_address(self, pc: int) -> int | None:
        addresses = self._version.host_addresses
        if pc not in addresses and self._is_code(pc):
            self._translate_region(pc)
        return addresses.get(pc)

    def guest_address(self, host_pc: int) -> int | None:
        if not PRIVATE_START <= host_pc < self._end:
            return None
        return self._piece_owners[bisect_right(self._piece_starts, host_pc) - 1]

    def instruction_at(self, pc: int) -> Instruction | None:
        return decode(self._words[pc - self._code.start >> 2])

    def cause_at(self, host_pc: int) -> int:
        """The number of the SVC there."""
        offset = host_pc - PRIVATE_START
        return int.from_bytes(self._region.data[offset : offset + 2], "little") >> 5

    def _is_code(self, pc: int) -> bool:
        return 0 <= pc - self._code.start < 4 * len(self._words) and not pc & 3

    def _translate_region(self, entry: int) -> None:
        limit = self._end + _REGION_BYTES
        self._pending = [entry]

        def is_wanted(pc: int) -> bool:
            return pc not in self._version.host_addresses and self._is_code(pc) and self._end < limit

        while self._pending:
            pc = heappop(self._pending)
            while is_wanted(pc) and self._translate(pc):
                pc += 4
                if not is_wanted(pc):
                    self._branch("JMP", (), pc)
        self._resolve_branches()

    def _translate(self, pc: int) -> bool:
        """Append one instruction, and say whether its host code runs on into the next one's."""
        self._version.host_addresses[pc] = self._end
        pack_into("<I", self._tables.data, self._version.table - _TABLES + pc - self._code.start, self._end)
        self._start_piece(pc)
        instruction = None if pc in self._code.stops else self.instruction_at(pc)
        if instruction and instruction.stem in _PLACED:
            return self._place(instruction, pc)
        fragment = _fragment(instruction, self._version.keeps_fcsr) if instruction else b""
        self._append(fragment or host.encode("SVC", (constant(INTERPRET),)))
        return bool(fragment)

    def _place(self, instruction: Instruction, pc: int) -> bool:
        """Translate an instruction that branches, or that uses its own address."""
        stem, out = instruction.stem, Emitter()
        target = pc + instruction.imm
        if stem in _PC_RELATIVE:
            shift, kept = _PC_RELATIVE[stem]
            out.load_constant((pc & kept) + (instruction.imm << shift), out.target(instruction.d))
            self._append(out.finish())
        elif stem in _COMPARISONS:
            out.emit("CMP", out.source(instruction.d), out.source(instruction.j))
            self._append(out.finish())
            self._branch(_COMPARISONS[stem], (), target)
        elif stem in _ZERO_TESTS:
            value = out.flag(instruction.j) if "cj" in instruction.operands else out.source(instruction.j)
            self._append(out.finish())
            self._branch(_ZERO_TESTS[stem], (value,), target)
        elif stem == "b":
            self._branch("JMP", (), target)
        elif stem == "bl":
            out.load_constant(pc + 4, out.target(1))
            self._append(out.finish())
            self._branch("JMP", (), target)
        else:
            address = out.temporary()
            out.emit_constant("ADD", instruction.imm, out.source(instruction.j), address)
            out.load_constant(pc + 4, out.target(instruction.d))
            self._append(out.finish() + self._look_up())
        return stem not in ("b", "bl", "jirl")

    def _branch(self, mnemonic: str, operands: tuple[Addr, ...], target: int) -> None:
        self._branches.append((self._end, mnemonic, operands, target))
        self._append(bytes(4))
        heappush(self._pending, target)

    def _resolve_branches(self) -> None:
        for site, mnemonic, operands, target in self._branches:
            destination = self._version.host_addresses.get(target)
            if destination is None or abs(destination - site) > _BRANCH_REACH:
                destination, out = self._end, Emitter()
                self._start_piece(self.guest_address(site) or 0)
                out.load_constant(target, out.temporary())
                self._append(out.finish() + self._look_up())
            offset = site - PRIVATE_START
            self._region.data[offset : offset + 4] = host.encode(mnemonic, (*operands, host.branch(destination - site)))
        self._branches.clear()

    def _look_up(self) -> bytes:
        return _look_up_code(self._code.start, len(self._words), self._version.table)

    def _start_piece(self, pc: int) -> None:
        self._piece_starts.append(self._end)
        self._piece_owners.append(pc)

    def _append(self, code: bytes) -> None:
        if self._end + len(code) > self.host_code.stop:
            raise Error(f"the translation of this loong64 code takes more than {len(self.host_code) >> 20} MB")
        self._region.data.write(code)
        self._end += len(code)
