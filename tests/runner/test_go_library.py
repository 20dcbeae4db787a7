"""Assembly from Go's own tree, against known answers."""

import hashlib
import itertools
import struct

import numpy as np
import pytest

import gotool

CHACHA = "src/vendor/golang.org/x/crypto/chacha20"
# RFC 8439, section 2.4.2: the start of the key stream from block 1.
KEY = np.frombuffer(bytes(range(32)), "<u4")
NONCE = [0, 0x4A000000, 0]
STREAM = bytes.fromhex(
    "224f51f3401bd9e12fde276fb8631ded8c131f823d2c06e27e4fcaec9ef3cf788a3b0aa372600a92b57974cded2b9334"
    "794cba40c63e34cdea212c4cf07d41b769a6749f3f630f4122cafe28ec4dc47e26d4346d70b98c73f3e9c53ac40c5945"
    "398b6eda1a832c89c167eacd901d7e2bf363"
)


def test_md5(goroot, arch):
    message = b"The quick brown fox jumps over the lazy dog" * 3
    state = np.array([0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476], np.uint32)
    padded = message + b"\x80" + bytes(-(len(message) + 9) % 64) + struct.pack("<Q", 8 * len(message))
    gotool.load(goroot / "src/crypto/md5", arch=arch)["block"](state, padded)
    assert state.astype("<u4").tobytes() == hashlib.md5(message).digest()


def test_chacha20_on_arm64(goroot):
    dst, counter = bytearray(256), [1]
    gotool.load(goroot / CHACHA, arch="arm64")["xorKeyStreamVX"](dst, bytes(256), KEY, NONCE, counter)
    assert dst.startswith(STREAM)
    assert counter == [5]


@pytest.mark.parametrize("arch", ["ppc64", "ppc64le"])
@pytest.mark.parametrize("size", [256, len(STREAM), 3])
def test_chacha20_on_ppc64_with_its_tail_loop(goroot, arch, size):
    dst = bytearray(size)
    gotool.load(goroot / CHACHA, arch=arch)["chaCha20_ctr32_vsx"](dst, bytes(size), size, KEY, [1, *NONCE])
    assert dst[: len(STREAM)] == STREAM[:size]


def test_call16_copies_arguments_in_and_results_out(goroot):
    runtime = gotool.load(goroot / "src/runtime/asm_arm64.s", arch="arm64")
    # The callee has a register argument, and arrays, which go on the stack.
    signature = """func(typ *byte, fn func(int, [8]byte) [8]byte, stackArgs *byte,
        stackArgsSize, stackRetOffset, frameSize uint32, regArgs *uint64)"""
    runtime.stand_in("reflectcallmove", lambda typ, dst, src, size, regs: dst.write(src.read(size)))
    frame, registers = bytearray(b"argument" + bytes(8)), [3] + [0] * 63
    runtime.function("call16", signature)(None, lambda n, text: text[n:] + text[:n], frame, 16, 8, 16, registers)
    assert frame == b"argumentumentarg"


def test_method_value_call_passes_its_frame_to_go(goroot):
    reflect = gotool.load(goroot / "src/reflect/asm_loong64.s", arch="loong64")
    calls = []

    def call_method(context, frame, valid, registers):
        calls.append(("callMethod", valid.read(1)))
        frame.write((2 * int.from_bytes(frame.read(8), "little")).to_bytes(8, "little"), offset=8)

    reflect.stand_in("runtime.spillArgs", lambda: calls.append("spill"), "func()")
    reflect.stand_in("runtime.unspillArgs", lambda: calls.append("unspill"), "func()")
    reflect.stand_in("moveMakeFuncArgPtrs", lambda context, registers: calls.append("move"))
    reflect.stand_in("callMethod", call_method)
    assert reflect.function("methodValueCall", "func(x int) int")(21) == 42
    assert calls == ["spill", "move", ("callMethod", b"\0"), "unspill"]


def test_gcm_stores_a_whole_block_for_a_partial_one(older_goroot):
    """Go 1.27 no longer does."""
    encrypt = gotool.load(older_goroot / "src/crypto/internal/fips140/aes/gcm", arch="arm64")["gcmAesEnc"]

    def call(size):
        encrypt(bytes(256), bytearray(size), bytes(size), bytearray(16), bytearray(16), [0] * 44)

    call(32)
    with pytest.raises(gotool.Fault, match="write of 16 bytes at dst\\+16, past the end of dst") as caught:
        call(17)
    assert caught.value.file.endswith("gcm_arm64.s")
    assert "dstPtr" in caught.value.position.text


@pytest.mark.parametrize(("arch", "old"), [("ppc64le", "power8"), ("loong64", "la64"), ("loong64", "la364")])
def test_feature_flags_choose_the_path(goroot, arch, old):
    new, older = (gotool.load(goroot / "src/internal/bytealg", arch=arch, cpu=cpu) for cpu in (None, old))
    name, arguments = ("IndexString", ("a" * 99 + "bc", "bc")) if arch == "ppc64le" else ("Count", (b"ab" * 99, 98))
    assert new[name](*arguments) == older[name](*arguments) == 99
    assert new[name].count(*arguments) != older[name].count(*arguments)


def test_a_function_defined_for_another_package(goroot, arch):
    memequal = gotool.load(goroot / "src/internal/bytealg", arch=arch)["runtime.memequal"]
    assert memequal(b"abcdefgh" * 5, bytearray(b"abcdefgh" * 5), 40) is True
    assert memequal(b"abcdefgh" * 5, b"abcdefgi" * 5, 40) is False


def test_the_runtimes_memory_routines_raise_no_false_alarm(goroot, arch):
    """They have a path for each size and alignment, clear whole cache lines, and copy overlapping bytes backwards."""
    runtime = gotool.load(goroot / "src/runtime", arch=arch)
    move, clear = runtime["memmove"], runtime["memclrNoHeapPointers"]
    if arch == "arm64":
        runtime["arm64UseAlignedLoads"] = False
    for size, guard in itertools.product([*range(1, 140), 255, 513, 2049, 5000], ["end", "start"]):
        conditions = gotool.Conditions(guard=guard, junk=1)
        original = bytes(n % 251 + 1 for n in range(size + 3))
        data = bytearray(original)
        move.call((memoryview(data)[3:], memoryview(data)[:size], size), conditions)
        assert data == original[:3] + original[:size]
        clear.call((data, size + 3), conditions)
        assert not any(data)
