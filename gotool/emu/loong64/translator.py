"""Lays out host code, as the guest reaches it, and keeps the map between the two.

Invariants:
- Host code is appended a *region* at a time: what branches other than calls lead to from one address, up to a limit
  that keeps the region's conditional branches in range.
- A direct transfer to what has no host code yet is a LINK trap, which becomes a branch when it is first taken.
- An indirect one looks its target up in a table with an entry for each guest word. A zero there leads to a JUMP trap.
- Each host instruction belongs to one guest instruction, and each version has one translation of that in use.
  There are two versions: one is quick, and the other keeps FCSR (see `floating`).
- Only single words are ever patched: a LINK trap, and an instruction's first word, to stop there or to leave a
  translation whose guest word has been replaced. But before any has run, `resume` may replace a whole instruction's.

A program has tens of thousands of words to translate as it starts, so this module handles branches by their bits.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from heapq import heappop, heappush
from itertools import chain, compress
from struct import Struct

from gotool.emu.engine import EXECUTE, READ, allocate
from gotool.emu.loong64 import causes, store
from gotool.emu.memory import HIDDEN_START, PAGE, PRIVATE_START
from gotool.errors import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.emu.code import LoadedCode
    from gotool.emu.engine import Engine
    from gotool.emu.memory import Memory

    #: Host code, the starts and the owners of its pieces, its LINK traps, and by the index of each page of guest code
    #: that it is for, the words and the offsets there.
    Layout = tuple[bytes, bytes, bytes, dict[int, int], dict[int, tuple[bytes, bytes]]]

_REGION_BYTES = 64 << 10
_CONDITIONAL_REACH = (1 << 20) - 4
PAGE_WORDS = PAGE // 4
_HOST_BYTES = 128 << 20  # as far as a host branch reaches
_TABLES = HIDDEN_START + 5 * PAGE  # after the register file

_word, _words = Struct("<I").pack, Struct("<II").pack
_BRANCH, _MOVK_FOR_MOVZ, _SVC = 0x1400_0000, 0x2000_0000, 0xD400_0001

# The guest's opcodes, which are a word's upper six bits.
_PC_RELATIVE, _ZERO_TESTS, _JIRL, _B, _BL = (6, 7), (0x10, 0x11, 0x12), 0x13, 0x14, 0x15
_PLACED = frozenset((*_PC_RELATIVE, *range(0x10, 0x1C)))
#: For pcaddi, pcalau12i, pcaddu12i and pcaddu18i: the shift of the constant, and the bits of its address that it keeps.
_PC_FORMS = ((2, -1), (12, -4096), (12, -1), (18, -1))
_FCSR_MOVES = 0x0114C  # the upper 20 bits of movgr2fcsr and movfcsr2gr


def _signed(value: int, bits: int) -> int:
    return (value & (1 << bits) - 1) - ((value >> bits - 1 & 1) << bits)


def _trap(cause: int) -> bytes:
    return _word(_SVC | cause << 5)


def _load(movz: int, value: int) -> bytes:
    """Complete a MOVZ of 1 into the load of any number."""
    movz ^= 1 << 5
    movk = movz | _MOVK_FOR_MOVZ
    code = _words(movz | (value & 0xFFFF) << 5, movk | 1 << 21 | (value >> 16 & 0xFFFF) << 5)
    if value >> 32:
        code += _words(movk | 2 << 21 | (value >> 32 & 0xFFFF) << 5, movk | 3 << 21 | (value >> 48 & 0xFFFF) << 5)
    return code


def _with_address(form: int, address: int) -> bytes:
    before, movz, after = store.made(form, "template", form)
    return bytes(before + _load(movz, address) + after)


def _straight_code(word: int, pc: int) -> bytes:
    """The quick version's code for an instruction that runs on into the next. It is empty for any other."""
    if word >> 26 in _PC_RELATIVE:
        shift, kept = _PC_FORMS[word >> 25 & 3]
        return _with_address(word & 0xFE00_001F, (pc & kept) + (_signed(word >> 5, 20) << shift))
    return b"" if word >> 26 in _PLACED else store.made(word, "plain", word, False)


class _Version:
    """One translation of the program."""

    __slots__ = ("keeps_fcsr", "look_up", "offsets", "words")

    def __init__(self, memory: Memory, code: LoadedCode, keeps_fcsr: bool) -> None:
        entries = 1 << (len(code.area) // 4).bit_length()  # the first is for no instruction
        table = _TABLES + keeps_fcsr * (4 * entries + PAGE & -PAGE)
        arguments = code.start - 4, entries, table, PRIVATE_START
        self.keeps_fcsr = keeps_fcsr
        self.look_up: bytes = store.made(("look_up", *arguments), "look_up", *arguments)
        #: By index in the code, where each instruction's host code starts. The guest reads this too.
        self.offsets = memoryview(memory.map("the emulator", table, 4 * entries, READ).data).cast("I")[1:]
        self.words = memoryview(allocate(4 * entries)).cast("I")  #: by index, the guest word that was translated


class Translator:
    def __init__(self, memory: Memory, engine: Engine, code: LoadedCode) -> None:
        self._memory, self._engine, self._code = memory, engine, code
        self._words = memoryview(code.data).cast("I")  # unicorn has no big-endian host
        self.host_code = range(PRIVATE_START, PRIVATE_START + _HOST_BYTES)
        self._host = memory.map("the emulator", PRIVATE_START, _HOST_BYTES, EXECUTE).data
        self._host.write(_trap(causes.JUMP))
        self._version = _Version(memory, code, keeps_fcsr=False)
        self._versions = [self._version]
        self._names_fcsr = False
        self._branches: list[tuple[int, int, int]] = []  # host offset, host word, guest target
        self._pending: list[int] = []
        self._links: dict[int, int] = {}  # the guest target of each LINK trap, by host offset
        self._under_stops: dict[int, bytes] = {}  # the word that each STOP trap has replaced, by host offset
        self._piece_starts = array("I")  # host offsets, in order
        self._piece_owners = array("I")

    def keep_fcsr(self, wanted: bool) -> None:
        """Whether floating point obeys and updates FCSR, as it always does if strict code names that register.

        Call this only while the engine is stopped, or to change nothing.
        """
        wanted = wanted or self._names_fcsr
        if wanted and len(self._versions) == 1:
            self._versions.append(_Version(self._memory, self._code, keeps_fcsr=True))
        self._version = self._versions[wanted]

    def replace(self, addresses: range, strict: bool) -> None:
        """Take note of what the code now has at these addresses, and of the stops there."""
        first, last = (addresses.start - self._code.start) // 4, (addresses.stop - self._code.start) // 4
        if strict and any(word >> 12 == _FCSR_MOVES for word in set(self._words[first:last])):
            self._names_fcsr = True
            self.keep_fcsr(True)
        for version in self._versions:
            for index in compress(range(first, last), version.offsets[first:last]) if self.pieces else ():
                pc, offset = self._code.start + 4 * index, version.offsets[index]
                if offset in self._under_stops:
                    self._patch(offset, self._under_stops.pop(offset))
                if version.words[index] != self._words[index]:
                    self._retire(version, index)
                    self._engine.forget_code(PRIVATE_START + offset, PRIVATE_START + offset + 4)
                elif pc in self._code.stops:
                    self._stop_at(offset)

    def _retire(self, version: _Version, index: int) -> None:
        """Have an instruction translated anew when it is next reached."""
        offset, version.offsets[index] = version.offsets[index], 0
        self._host[offset : offset + 4], self._links[offset] = _trap(causes.LINK), self._code.start + 4 * index

    @property
    def identity(self) -> tuple[int, bytes]:
        """What a layout depends on, other than the guest's words."""
        return self._code.start, self._versions[0].look_up

    @property
    def pieces(self) -> int:
        """About how many instructions have been translated."""
        return len(self._piece_starts)

    def layout(self) -> Layout:
        """The quick version as plain data, without its stops."""
        host, offsets, pages = bytearray(self._host[: self._host.tell()]), self._versions[0].offsets, {}
        for offset, word in self._under_stops.items():
            host[offset : offset + 4] = word
        for first in range(0, len(self._words), PAGE_WORDS):
            page = slice(first, first + PAGE_WORDS)
            if (table := bytes(offsets[page])).strip(b"\0"):
                pages[first] = bytes(self._words[page]), table
        return bytes(host), bytes(self._piece_starts), bytes(self._piece_owners), self._links, pages

    def resume(self, layout: Layout, edited: Iterable[int], moved: Iterable[int]) -> None:
        """Start from an earlier layout. The words at some indexes have changed since, alone or among many."""
        host, starts, owners, self._links, pages = layout
        self._host.seek(0)
        self._host.write(host)
        self._piece_starts, self._piece_owners, version = array("I", starts), array("I", owners), self._versions[0]
        for first, (words, offsets) in pages.items():
            version.words[first : first + PAGE_WORDS] = memoryview(words).cast("I")
            version.offsets[first : first + PAGE_WORDS] = memoryview(offsets).cast("I")
        for index in [*moved, *[index for index in edited if not self._overwrite(version, index)]]:
            self._retire(version, index)
        for pc in self._code.stops:
            self.replace(range(pc, pc + 4), strict=False)

    def _overwrite(self, version: _Version, index: int) -> bool:
        """Translate a changed word in the place of the old one, if it fits. Most are parts of variables' addresses."""
        pc, offset = self._code.start + 4 * index, version.offsets[index]
        old, new = (_straight_code(word, pc) for word in (version.words[index], self._words[index]))
        if not old or len(old) != len(new):
            return False
        self._host[offset : offset + len(new)], version.words[index] = new, self._words[index]
        return True

    def host_address(self, pc: int) -> int | None:
        if not self._code.start <= pc < self._code.end or pc & 3:
            return None
        offsets, index = self._version.offsets, pc - self._code.start >> 2
        if not offsets[index]:
            self._translate_region(pc)
        return PRIVATE_START + offsets[index]

    def guest_address(self, host_pc: int) -> int | None:
        if not 0 < host_pc - PRIVATE_START < self._host.tell():
            return None
        return self._piece_owners[bisect_right(self._piece_starts, host_pc - PRIVATE_START) - 1]

    def guest_addresses(self, host_code: range) -> Iterable[int]:
        """The instructions whose host code starts in this."""
        first, last = (bisect_left(self._piece_starts, at - PRIVATE_START) for at in (host_code.start, host_code.stop))
        return self._piece_owners[first:last]

    def host_stretches(self, addresses: range) -> list[range]:
        offsets, end = list(self._offsets_of(addresses)), self._host.tell()
        margin = 2 * PAGE  # No block is longer than that.
        existing = [self.host_code[max(min(offsets) - margin, 0) : max(offsets) + 4]] if offsets else []
        return [*existing, self.host_code[end:]]

    def forget_blocks_of(self, addresses: range) -> None:
        for page in {offset & -PAGE for offset in self._offsets_of(addresses)}:
            self._engine.forget_code(PRIVATE_START + page, PRIVATE_START + page + PAGE)

    def _offsets_of(self, addresses: range) -> Iterable[int]:
        """Where the host code starts for those of some instructions that have any."""
        first, last = (max(each - self._code.start, 0) // 4 for each in (addresses.start, addresses.stop))
        return filter(None, chain.from_iterable(each.offsets[first:last] for each in self._versions))

    def forget_host_code(self) -> None:
        self._engine.forget_code(PRIVATE_START, PRIVATE_START + self._host.tell())

    def cause_at(self, host_pc: int) -> int:
        """The number of the SVC there."""
        return self._host[host_pc - PRIVATE_START] >> 5

    def link(self, host_pc: int) -> int:
        """Turn the LINK trap there into a branch, if its target is an instruction. Returns that target."""
        site = host_pc - PRIVATE_START
        target = self._links[site]
        if destination := self.host_address(target):
            del self._links[site]
            self._patch(site, _word(_BRANCH | destination - host_pc >> 2 & 0x3FF_FFFF))
        return target

    def _patch(self, offset: int, word: bytes) -> None:
        self._host[offset : offset + 4] = word
        self._engine.forget_code(PRIVATE_START + offset, PRIVATE_START + offset + 4)

    def _stop_at(self, offset: int) -> None:
        self._under_stops[offset] = self._host[offset : offset + 4]
        self._patch(offset, _trap(causes.STOP))

    def _translate_region(self, entry: int) -> None:
        if self._host.tell() + 16 * _REGION_BYTES > _HOST_BYTES:
            raise Error(f"the translation of this loong64 code takes more than {_HOST_BYTES >> 20} MB")
        limit, first_piece = self._host.tell() + _REGION_BYTES, len(self._piece_owners)
        self._pending = [entry]
        while self._pending:
            self._translate_run(heappop(self._pending), limit)
        stops = self._code.stops.intersection(self._piece_owners[first_piece:])
        self._resolve_branches()
        for pc in stops:
            self._stop_at(self._version.offsets[pc - self._code.start >> 2])

    def _translate_run(self, first: int, limit: int) -> None:
        """Append instructions for as long as each runs on into the next."""
        host, version, known, words = self._host, self._version, store.known, self._words
        offsets, sources, keeps_fcsr = version.offsets, version.words, version.keeps_fcsr
        start, starts, owners = self._code.start, self._piece_starts, self._piece_owners
        for pc in range(first, self._code.end + 4, 4) if start <= first else ():
            index, end = pc - start >> 2, host.tell()
            if pc == self._code.end or offsets[index] or end >= limit:
                if pc != first:
                    self._branch(_BRANCH, pc)
                return
            word = sources[index] = words[index]
            offsets[index] = end
            starts.append(end)
            owners.append(pc)
            if word >> 26 in _PLACED:
                if not self._place(word, pc):
                    return
                continue
            key = ~word if keeps_fcsr else word
            fragment = known.get(key) or store.made(key, "plain", word, keeps_fcsr)
            host.write(fragment or _trap(causes.INTERPRET))
            if not fragment:
                return

    def _place(self, word: int, pc: int) -> bool:
        """Append an instruction that branches or uses its own address, and say whether it can run on."""
        opcode, low = word >> 26, word >> 10 & 0xFFFF
        if opcode in (_B, _BL):
            target = pc + 4 * _signed(word << 16 | low, 26)
            if opcode == _B:
                heappush(self._pending, target)
            else:
                self._host.write(_with_address(word & 0xFC00_0000, pc + 4))
                heappush(self._pending, pc + 4)
            self._branch(_BRANCH, target)
            return False
        if opcode == _JIRL:
            self._host.write(_with_address(word, pc + 4) + self._version.look_up)
            return False
        if opcode in _PC_RELATIVE:
            self._host.write(_straight_code(word, pc))
            return True
        if opcode in _ZERO_TESTS:
            return self._append_conditional(word & 0xFC00_03E0, pc + 4 * _signed(word << 16 | low, 21))
        return self._append_conditional(word & 0xFC00_03FF, pc + 4 * _signed(low, 16))

    def _append_conditional(self, form: int, target: int) -> bool:
        template = store.made(form, "template", form)
        self._host.write(template[0] if template else _trap(causes.INTERPRET))
        if template:
            self._branch(template[1], target)
            heappush(self._pending, target)
        return bool(template)

    def _branch(self, word: int, target: int) -> None:
        self._branches.append((self._host.tell(), word, target))
        self._host.write(bytes(4))

    def _resolve_branches(self) -> None:
        host, code, offsets = self._host, self._code, self._version.offsets
        for site, word, target in self._branches:  # which grows, by the branches that conditional ones go through
            destination = offsets[target - code.start >> 2] if code.start <= target < code.end else 0
            if word != _BRANCH:
                if not destination or abs(destination - site) > _CONDITIONAL_REACH:
                    destination = host.tell()
                    self._piece_owners.append(self.guest_address(PRIVATE_START + site) or 0)
                    self._piece_starts.append(destination)
                    self._branch(_BRANCH, target)
                host[site : site + 4] = _word(word | (destination - site >> 2 & 0x7_FFFF) << 5)
            elif destination:
                host[site : site + 4] = _word(word | destination - site >> 2 & 0x3FF_FFFF)
            else:
                host[site : site + 4], self._links[site] = _trap(causes.LINK), target
        self._branches.clear()
