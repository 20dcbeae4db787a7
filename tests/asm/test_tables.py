"""What must hold of every row of every table."""

import ctypes
import random

import capstone
import pytest
from go_assembler import ARCHES

import gotool
from gotool.arch import backend, disassembler
from gotool.asm.listing import go_syntax, native_syntax
from gotool.asm.native.search import find_word
from gotool.isa.table import expand_family


def samples(row, rng, count=4):
    """Words that a row decodes. Fields that must agree are more often satisfied by words with few bits set."""
    free = ~row.mask & (1 << 8 * row.size) - 1
    for attempt in range(20_000):
        noise = rng.getrandbits(64) & (rng.getrandbits(64) if attempt % 2 else -1)
        word = noise & free | row.bits
        if attempt > 20 and all(operands := [field.decode(word) for field in row.fields]):
            word = row.encode(tuple(operands)) or word
        if row.decode(word) is not None:
            yield word
            count -= 1
            if not count:
                return


@pytest.fixture(scope="module", params=ARCHES)
def sampled(request):
    target, rng = backend(request.param, level="power10" if "ppc" in request.param else ""), random.Random(1)
    return target, {row: list(samples(row, rng)) for row in target.table if "alias" not in row.traits}


def test_families_expand_in_step():
    assert expand_family("[v,x]add.{b,h} [1,2]+{3,4}") == ["vadd.b 1+3", "vadd.h 1+4", "xadd.b 2+3", "xadd.h 2+4"]


def test_each_row_decodes_what_it_encodes(sampled):
    target, words = sampled
    assert [row for row in words if not words[row]] == []
    for row in words:
        for word in words[row]:
            assert row in [reading.row for reading in target.table.readings(word)], row
            target.effects(target.table.decode(word))


def test_disassembly_assembles_back(sampled, monkeypatch):
    target, words = sampled
    monkeypatch.setenv("GOPPC64", "power10")
    wrong = []
    for word in (word for row in words for word in words[row]):
        text = go_syntax(target, word)
        try:
            code = gotool.assemble(text, arch=target.arch).code
        except gotool.SourceError as error:
            code = str(error).encode()
        if code != target.to_bytes(word):
            wrong.append((f"{word:08x}", text, code))
    assert wrong == []


def test_capstone_gives_each_row_the_same_name(sampled):
    """Conditional branches, five arm64 aliases and dcbz with a hint go by another of the manual's names there."""
    target, words = sampled
    architecture, modes = target.capstone_mode()
    native = capstone.Cs(getattr(capstone, architecture), sum(getattr(capstone, mode) for mode in modes))
    theirs = {}
    for row in words:
        for found in (each for word in words[row] for each in native.disasm(target.to_bytes(word), 0, 1)):
            theirs.setdefault(row, set()).update([found.mnemonic, native.insn_name(found.id)])
    assert len(theirs) > 0.98 * len(words)

    def stem(name):
        return name.partition(".")[0] if target.arch == "arm64" else name.rstrip(".+-")

    differing = [row for row, names in theirs.items() if stem(row.name) not in map(stem, names)]
    assert [
        row
        for row in differing
        if "flow" not in row.traits and row.name not in ("dup", "uxtl", "uxtl2", "sxtl", "sxtl2", "dcbz")
    ] == []


def test_capstones_text_leads_back_to_the_word(sampled):
    target, words = sampled
    texts = {each[0]: native_syntax(target, target.to_bytes(each[0])) for each in words.values()}
    assert [text for word, text in texts.items() if text and find_word(target, text) != word] == []


def test_capstones_library_is_declared_as_its_own_wrapper_declares_it():
    assert {name: getattr(capstone, name) for name in disassembler.CONSTANTS} == disassembler.CONSTANTS
    for name, kind in disassembler.Decoded._fields_:
        theirs = getattr(capstone._cs_insn, name)
        assert (getattr(disassembler.Decoded, name).offset, ctypes.sizeof(kind)) == (theirs.offset, theirs.size)
