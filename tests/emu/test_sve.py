"""Random SVE instructions, on random registers and memory, do what they do under qemu.

`GOTOOL_SVE_CASES=20000 pytest tests/emu/test_sve.py` tries more of them.
"""

import os
import random
import re
import subprocess
from collections import Counter
from struct import pack, pack_into

import pytest
from emu.differential.arm64 import Arm64
from emu.differential.oracle import _executable
from emu.differential.target import DRIVER

import gotool
from gotool.arch import backend
from gotool.arch.arm64 import sve
from gotool.emu import cpu as stops
from gotool.emu.cpus import new_cpu
from gotool.emu.engine import READ, WRITE

CASES = int(os.environ.get("GOTOOL_SVE_CASES", 300))
MODELS = {16: "sve128", 32: "max", 64: "sve512"}
# A record has the case's address, NZCV, R0 to R28, the predicates, the vectors, and the memory that it may touch.
RECORD, SIZE = DRIVER + 0x100000, 0x2000
FLAGS, GENERAL, PREDICATES, VECTORS, MEMORY = 8, 16, 0x100, 0x200, 0x1000
LOAD, STORE, SLOTS = DRIVER + 0x400, DRIVER + 0x800, DRIVER + 0x1000


def assemble(lines):
    return gotool.assemble("\n".join(lines), arch="arm64").code


def jump(start, end):
    return pack("<I", 0x1400_0000 | (end - start) >> 2 & 0x3FF_FFFF)


def transfers(load):
    """The lines that move all registers from or to the record."""
    base = 0x8580_0000 if load else 0xE580_0000
    name = {18: "R18_PLATFORM", 28: "g"}
    lines = [f"MOVD ${RECORD + PREDICATES}, R30", "WORD $0x252c9000" if load else "NOOP"]  # SETFFR
    lines += [f"WORD ${base | n >> 3 << 16 | (n & 7) << 10 | 30 << 5 | n}" for n in range(16)]
    lines += [f"MOVD ${RECORD + VECTORS}, R30"]
    lines += [f"WORD ${base | 0x4000 | n >> 3 << 16 | (n & 7) << 10 | 30 << 5 | n}" for n in range(32)]
    lines += [f"MOVD ${RECORD}, R30"]
    lines += ["MOVD 8(R30), R29", "MSR R29, NZCV"] if load else ["MRS NZCV, R29", "MOVD R29, 8(R30)"]
    pairs = ((f"{GENERAL + 8 * n}(R30)", name.get(n, f"R{n}")) for n in range(29))
    return lines + [f"MOVD {place}, {to}" if load else f"MOVD {to}, {place}" for place, to in pairs]


def image(words):
    """A program that runs the records on its standard input. Also returns where it has stored the registers."""
    call = "MOVD ${}, R0; MOVD $%d, R1; MOVD $%d, R2; MOVD ${}, R8; SVC" % (RECORD, SIZE)  # noqa: UP031
    read = assemble([call.format(0, 63), "CBNZ R0, 3(PC)", "MOVD $93, R8", "SVC", "NOOP"])
    stored = assemble(transfers(load=False))
    write = stored + assemble([call.format(1, 64)])
    code = (read + jump(DRIVER + len(read), LOAD)).ljust(LOAD - DRIVER, b"\0")
    code += assemble([*transfers(load=True), "MOVD (R30), R29", "JMP (R29)"]).ljust(STORE - LOAD, b"\0")
    code += (write + jump(STORE + len(write), DRIVER)).ljust(SLOTS - STORE, b"\0")
    code += b"".join(pack("<I", word) + jump(SLOTS + 8 * n + 4, STORE) for n, word in enumerate(words))
    return code, STORE + len(stored)


def text_of(word):
    found = next(sve._disassembler().disasm(pack("<I", word), 0))
    return f"{found.mnemonic} {found.op_str}"


def random_words(rng, count):
    """Few words in the group are the rare instructions, so no form may take more than its share."""
    words, forms = [], Counter()
    for _ in range(count * 40):
        word = rng.getrandbits(32) & ~0x1E00_0000 | 0x0400_0000
        word &= ~(rng.getrandbits(32) & 0x1F_FFFF) if rng.random() < 0.3 else -1
        if len(words) < count and sve.decode(word) and not re.search(r"\b([xw](29|30)|w?sp)\b", text := text_of(word)):
            forms[form := re.sub(r"#[^,\]]+|(?<=\b[a-z])\d+", "", text)] += 1
            words += [word] * (forms[form] <= 1 + count // 2000)
    return words


def record(rng, length, slot, text):
    data = bytearray(rng.randbytes(SIZE))
    pack_into("<2Q", data, 0, slot, rng.getrandbits(4) << 28)
    for at in range(GENERAL, PREDICATES, 8) if rng.random() < 0.5 else ():
        pack_into("<q", data, at, rng.randrange(-4, 70))
    if rng.random() < 0.4:
        data[VECTORS:MEMORY] = bytes(rng.choice((0, 0, 0, 1, 7, 0x3C, 0x40, 0x7F, 0x80, 0xFF)) for _ in range(0xE00))
    if rng.random() < 0.3:
        data[PREDICATES:VECTORS] = bytes(rng.choice((0, 0xFF, 0xFF, 0x11)) for _ in range(0x100))
    address = re.search(r" \[(.*)\]", text) if not text.startswith("adr") else None
    registers = re.findall(r"\b([xz])(\d+)(\.[sd])?", address[1]) if address else []
    for index, (bank, number, lane) in enumerate(registers):
        at, size = (GENERAL + 8 * int(number), 8) if bank == "x" else (VECTORS + length * int(number), length)
        for offset in range(at, at + size, step := 4 if lane == ".s" else 8):
            value = rng.randrange(64) + (0 if index else RECORD + MEMORY + 0x800)
            data[offset : offset + step] = value.to_bytes(step, "little")
    return bytes(data)


def machine(length, code, end):
    cpu = new_cpu("arm64")
    cpu.set_features(backend("arm64").cpus[MODELS[length]], ())
    cpu.load(stops.Code(DRIVER, code, {end}), room=RECORD - DRIVER)
    cpu.memory.map("the record", RECORD, SIZE, READ | WRITE)
    return cpu


@pytest.mark.parametrize("length", MODELS)
def test_sve_agrees_with_qemu(qemu, tmp_path, length):
    rng = random.Random(length + CASES)
    words = random_words(rng, CASES)
    code, end = image(words)
    cpu, cases, endings = machine(length, code, end), [], Counter()
    fresh = cpu.save()
    for number, word in enumerate(words):
        before = record(rng, length, SLOTS + 8 * number, text_of(word))
        cpu.restore(fresh)
        cpu.memory.write(RECORD, before)
        reason = cpu.run(LOAD).reason
        endings[sve.decode(word).row.cpu, reason] += 1
        if sve.decode(word).row.cpu == "sve" and reason not in (stops.REACHED, stops.MEMORY):
            assert reason == stops.UNSUPPORTED
            assert text_of(word).startswith(("ldff1", "ldnf1", "prf"))
        elif reason == stops.REACHED:
            cases.append((word, before, cpu.memory.read(RECORD, SIZE)))
    program = tmp_path / "driver"
    program.write_bytes(_executable(Arm64(), code.ljust(RECORD + SIZE - DRIVER, b"\0")))
    program.chmod(0o755)
    (tmp_path / "records").write_bytes(b"".join(before for _, before, _ in cases))
    with (tmp_path / "records").open("rb") as records:
        command = [qemu("arm64"), "-cpu", f"max,sve-default-vector-length={length}", program]
        theirs = subprocess.run(command, stdin=records, capture_output=True, cwd=tmp_path, check=True).stdout
    wrong = [
        f"{w:08x} {text_of(w)}" for n, (w, _, ours) in enumerate(cases) if ours != theirs[n * SIZE : (n + 1) * SIZE]
    ]
    print(endings)
    assert not wrong
    assert {reason for (feature, reason) in endings if feature != "sve"} == {stops.UNSUPPORTED}
    assert len(cases) > CASES // 3


COPY = """TEXT ·copy(SB), 4, $0-24
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD n+16(FP), R2
	MOVD $0, R3
loop:
	WORD $0x25221c60 // whilelo p0.b, x3, x2
	BEQ done; NOOP
	WORD $0xa4034020 // ld1b {z0.b}, p0/z, [x1, x3]
	WORD $0xe4034000 // st1b {z0.b}, p0, [x0, x3]
	WORD $0x0430e3e3 // incb x3
	JMP loop
done:
	RET
TEXT ·length(SB), 4, $0-8
	WORD $0x04bf5020 // rdvl x0, #1
	MOVD R0, ret+0(FP)
	RET
TEXT ·second(SB), 4, $0-0
	WORD $0x2538c000 // mov z0.b, #0
	WORD $0x04206000 // mul z0.b, z0.b, z0.b
	RET
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "p.go").write_text("package p\nfunc copy(dst, src *byte, n int)\nfunc length() int\nfunc second()\n")
    (tmp_path / "p_arm64.s").write_text(COPY, encoding="utf-8")
    return tmp_path


@pytest.mark.parametrize("length", MODELS)
def test_only_active_lanes_fault(folder, length):
    package = gotool.load(folder, cpu=MODELS[length])
    assert package["length"]() == length
    for size in (1, 15, 33, 100, 4097):
        source, copied = random.Random(size).randbytes(size), bytearray(size)
        package["copy"](copied, source, size)
        assert copied == source
        for buffers, line in ((bytearray(size + 1), source), 9), ((bytearray(size), source + b"x"), 10):
            with pytest.raises(gotool.Fault, match=f"p_arm64.s:{line}:") as caught:
                package["copy"](*buffers, size + 1)
            assert caught.value.kind == "out-of-bounds"


@pytest.mark.parametrize(("cpu", "kind"), [(None, "unsupported"), ("neoverse-v1", "illegal-instruction")])
def test_sve2_is_illegal_only_on_a_cpu_that_lacks_it(folder, cpu, kind):
    with pytest.raises(gotool.Fault, match=r"p_arm64\.s:21:") as caught:
        gotool.load(folder, cpu=cpu)["second"]()
    assert caught.value.kind == kind


def test_vet_follows_registers_through_sve(folder):
    assert gotool.vet(folder).ok
    (folder / "p_arm64.s").write_text(COPY.replace("0x25221c60 // whilelo p0", "0x25221c61 // whilelo p1"), "utf-8")
    assert {(each.line, each.code) for each in gotool.vet(folder).findings} == {
        (9, "unset-register"),
        (10, "unset-register"),
    }
