"""Planted bugs are found at their line, with commands that show them; and their correct twins pass."""

import pytest
from dialect import TARGETS
from planted import SUM, XOR, paste, places, summing, write_package

import gotool

F = "func f(p []byte) uint64"
LENGTH_IS = "MOV R9, R5 | ADD $-{}, R5 | IFNONZERO fine"
START_IS = "MOV R8, R5 | AND ${}, R5 | ADD $-{}, R5 | IFNONZERO fine"
NOT_EMPTY = "MOV R9, R5 | IFZERO fine"
# Adds up whole words, the last of which may reach past the end.
BY_WORDS = """MOV p_base+0(FP), R4 | MOV p_len+8(FP), R5 | ADD $7, R5 | SHR $3, R5 | MOV $0, R6 | loop: | IFZERO done
    | ! MOV (R4), R7 | ADD R7, R6 | ADD $8, R4 | ADD $-1, R5 | JMP loop | done: | MOV R6, ret+24(FP)"""
# Only two branches lead to a use of what is not set, which is more than vet follows.
RARELY_SET = "MOV R9, R5 | ADD $-5, R5 | IFZERO a | {} | a: | MOV R9, R5 | IFZERO fine | {}"

FAULTS = {  # the declaration, the body, the code, and how the command ends
    "read at one length": (F, summing(f"{LENGTH_IS.format(49)} | ! LOADB (R4), R7"), "out-of-bounds", "zero:49"),
    "read at one large length": (
        F,
        summing(f"{LENGTH_IS.format(3000)} | ! LOADB (R4), R7"),
        "out-of-bounds",
        "zero:3000",
    ),
    "read from some length up": (
        F,
        summing("MOV R9, R5 | SHR $11, R5 | IFZERO fine | ! LOADB (R4), R7"),
        "out-of-bounds",
        "zero:2048",
    ),
    "read at one alignment": (F, summing(f"{START_IS.format(63, 3)} | ! LOADB (R4), R7"), "out-of-bounds", "zero:61"),
    "write at one length and alignment": (
        F,
        summing(f"{LENGTH_IS.format(37)} | {START_IS.format(15, 5)} | ! MOVB R5, (R4)"),
        "out-of-bounds",
        "zero:37",
    ),
    "read before the start": (F, summing(f"{NOT_EMPTY} | ! LOADB -1(R8), R7"), "out-of-bounds", "zero:1"),
    "read far past the end": (F, summing("! LOADB 2000(R4), R7"), "out-of-bounds", "zero:0"),
    "bytes past the end put back": (F, summing("! LOADB (R4), R7 | MOVB R7, (R4)"), "out-of-bounds", "zero:0"),
    "tail read as a word": (F, BY_WORDS, "out-of-bounds", "zero:1"),
    "first byte read even if empty": (F, summing("! LOADB (R8), R7"), "out-of-bounds", "zero:0"),
    "read for one last byte": (
        F,
        summing(f"{NOT_EMPTY} | LOADB -1(R4), R5 | ADD $-77, R5 | IFNONZERO fine | ! LOADB (R4), R7"),
        "out-of-bounds",
        "hex:4d",
    ),
    "read only if all is zero": (
        F,
        summing(f"{LENGTH_IS.format(40)} | MOV R6, R5 | IFNONZERO fine | ! LOADB (R4), R7"),
        "out-of-bounds",
        "zero:40",
    ),
    "read for one scalar": (
        "func f(p []byte, c uint64) uint64",
        f"{SUM} | MOV c+24(FP), R5 | ADD $1, R5 | IFNONZERO fine | ! LOADB (R4), R7 | fine: | MOV R6, ret+32(FP)",
        "out-of-bounds",
        "zero:0 18446744073709551615",
    ),
    "nil slice": (F, summing("MOV R8, R5 | IFNONZERO fine | ! LOADB (R8), R7"), "nil-pointer", "nil"),
    "pointer cut to 32 bits": (F, summing(f"{NOT_EMPTY} | LOADW R8, R8 | ! LOADB (R8), R7"), "wild-pointer", "zero:1"),
    "write to a string": (
        "func f(s string)",
        "MOV s_base+0(FP), R4 | MOV s_len+8(FP), R5 | IFZERO fine | ! MOVB R5, (R4) | fine:",
        "read-only",
        "zero:1",
    ),
    "write to the source": (
        "func f(dst, src *[4]byte)",
        "MOV src+8(FP), R4 | LOADB 3(R4), R5 | ! MOVB R5, 3(R4)",
        "read-only",
        "zero:4 zero:4",
    ),
    "write to what is said to be read-only": (
        f"//gotool:readonly p\n{F}",
        summing(f"{NOT_EMPTY} | ! MOVB R5, (R8)"),
        "read-only",
        "zero:1",
    ),
    "array overrun": ("func f(a *[3]uint32)", "MOV a+0(FP), R4 | ! MOV 8(R4), R5", "out-of-bounds", "zero:12"),
    "struct overrun": (
        "type T struct{ a uint64; b [5]uint16 }\nfunc f(t *T)",
        "MOV t+0(FP), R4 | ! MOV R4, 24(R4)",
        "out-of-bounds",
        "zero:24",
    ),
    "store too wide for its pointer": (
        "func f(x *uint32)",
        "MOV x+0(FP), R4 | ! MOV R4, (R4)",
        "out-of-bounds",
        "zero:4",
    ),
    "slice in a struct": (
        "type T struct{ n int; p []uint16; next *T }\nfunc f(t *T)",
        "MOV t+0(FP), R4 | MOV 16(R4), R5 | MOV 8(R4), R4 | IFZERO fine | ! LOADW (R4), R5 | fine:",
        "out-of-bounds",
        "'{n:0,p:zero:2,next:nil}'",
    ),
    "slice of slices": (
        "func f(p [][]byte)",
        "MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | IFZERO fine | MOV (R4), R4 | ! MOV (R4), R5 | fine:",
        "out-of-bounds",
        "'[zero:1]'",
    ),
    "second buffer overrun": (
        "func f(dst, a, b []byte)",
        f"{XOR} | ! LOADB (R7), R8",
        "out-of-bounds",
        "zero:0 zero:0 zero:0",
    ),
    "capacity for length": (
        "func f(p []byte)",
        "MOV p+0(FP), R4 | MOV p_cap+16(FP), R5 | IFZERO fine | ADD R5, R4 | ! MOVB R5, -1(R4) | fine:",
        "out-of-bounds",
        "zero:0",
    ),
    "trap at one length": (F, summing(f"{LENGTH_IS.format(7)} | ! WORD $0"), "illegal-instruction", "zero:7"),
}
UNSTABLE = {
    "register set on most paths": (F, summing(RARELY_SET.format("MOV $0, R10", "! ADD R10, R6")), "uninitialised"),
    "local set on most paths": (
        F,
        summing(RARELY_SET.format("MOV R6, t-8(SP)", "! MOV t-8(SP), R6")),
        "uninitialised",
    ),
    "unset register after a harmless copy": (
        F,
        summing("MOV R14, t-8(SP) | " + RARELY_SET.format("MOV $0, R10", "! ADD R10, R6")),
        "uninitialised",
    ),
    "bytes outside not masked off": (
        F,
        summing(f"{NOT_EMPTY} | MOV $-8, R7 | AND R7, R8 | ! MOV (R8), R6"),
        "uninitialised",
    ),
    "result by alignment": (
        F,
        f"{SUM} | {START_IS.format(15, 9)} | ADD $1, R6 | fine: | ! MOV R6, ret+24(FP)",
        "alignment",
    ),
    "result by capacity": (F, "MOV p_cap+16(FP), R6 | ! MOV R6, ret+24(FP)", "capacity"),
}
CLEAN = {
    "sum": (F, summing()),
    "xor": ("//gotool:overlap dst a, b\nfunc f(dst, a, b []byte)", XOR),
    "aligned over-read that is not used": (F, summing(f"{NOT_EMPTY} | MOV $-8, R7 | AND R7, R8 | MOV (R8), R7")),
    "address as the result": ("func f(p []byte) uintptr", f"{SUM} | MOV R4, ret+24(FP)"),
    "pointer as the result": ("func f(p []byte) *byte", f"{SUM} | MOV R8, ret+24(FP)"),
    "slice as the result": (
        "func f(p []byte) []byte",
        f"{SUM} | MOV R8, ret_base+24(FP) | MOV R9, ret_len+32(FP) | MOV R9, ret_cap+40(FP)",
    ),
    "one number behind a pointer": ("func f(x *uint64)", "MOV x+0(FP), R4 | MOV (R4), R5 | ADD $1, R5 | MOV R5, (R4)"),
    "words in each byte order": (
        "func f(p []uint32) uint64",
        summing().replace("LOADB", "LOADW").replace("ADD $1, R4", "ADD $4, R4"),
    ),
    "struct in each byte order": (
        "type T struct{ a uint8; ok bool; b uint32; x float64; c [2]uint64 }\nfunc f(t *T)",
        "MOV t+0(FP), R4 | LOADW 4(R4), R5 | LOADB (R4), R6 | ADD R6, R5 | MOV R5, 24(R4)",
    ),
    "struct by value": (
        "type T struct{ a uint32; p *[2]uint64; v [3]uint32; z complex64 }\nfunc f(t T) uint64",
        "LOADW t_a+0(FP), R5 | MOV t_p+8(FP), R4 | MOV R5, 8(R4) | LOADW t_v_2+24(FP), R5 | MOV R5, ret+40(FP)",
    ),
    "floats": (
        "func f(x, y float64) float64",
        "FMOV x+0(FP), F1 | FMOV y+8(FP), F2 | FADD F1, F2 | FMOV F2, ret+16(FP)",
    ),
    "counter in a variable": (
        "var n uint64\nfunc f() uint64",
        "MOV ·n(SB), R5 | ADD $1, R5 | MOV R5, ·n(SB) | MOV R5, ret+0(FP)",
    ),
    "silenced at its line": (F, summing(f"{LENGTH_IS.format(3)} | LOADB (R4), R7 //gotool:ignore out-of-bounds")),
}


def in_turn(cases):
    """Each case on one target, since the sweep is the same on all."""
    return [pytest.param(TARGETS[n % 4], *case, id=name) for n, (name, case) in enumerate(cases.items())]


@pytest.mark.parametrize(("arch", "declaration", "body", "code", "arguments"), in_turn(FAULTS))
def test_fault(tmp_path, arch, declaration, body, code, arguments):
    marked = write_package(tmp_path, declaration, {arch: body})
    result = gotool.verify(tmp_path)
    (found,) = [each for each in result.findings if each.code == code]
    assert places([found]) == marked
    assert any(note.endswith(f" f {arguments}") for note in found.notes), found
    ((status, printed),) = paste(found)
    assert status == 1
    assert printed.startswith(f"{found.position}: {found.message.removeprefix('f: ').rpartition(' [')[0]}\n")
    assert [verdict.status for verdict in result.functions] == ["failed"]


@pytest.mark.parametrize(("arch", "declaration", "body", "code"), in_turn(UNSTABLE))
def test_unstable_result(tmp_path, arch, declaration, body, code):
    marked = write_package(tmp_path, declaration, {arch: body})
    found = gotool.verify(tmp_path).findings
    assert ([each.code for each in found], places(found)) == ([code], marked)
    one, other = paste(found[0])
    assert one[0] == other[0] == 0
    assert one[1] != other[1]


@pytest.mark.parametrize(
    ("arch", "use"), [("arm64", "! ADC ZR, R6"), ("ppc64", "! ADDZE R6, R6"), ("arm64", "! CSINC NE, R6, R6, R6")]
)
def test_stale_flag(tmp_path, arch, use):
    clear = {"arm64": "ADDS $0, R6", "ppc64": "ADDC $0, R6"}[arch]
    marked = write_package(tmp_path, F, {arch: summing(RARELY_SET.format(clear, use))})
    found = gotool.verify(tmp_path).findings
    assert ([each.code for each in found], places(found)) == (["uninitialised"], marked)


@pytest.mark.parametrize(("declaration", "body"), CLEAN.values(), ids=CLEAN)
def test_correct_code_passes_on_all_targets(tmp_path, declaration, body):
    write_package(tmp_path, declaration, dict.fromkeys(TARGETS, body))
    result = gotool.verify(tmp_path)
    assert (result.findings, result.ok, [each.status for each in result.functions]) == ([], True, ["passed"] * 4), (
        result
    )


@pytest.mark.parametrize(
    ("arch", "reach", "code"),
    [
        ("arm64", 8, "saved-slot"),
        ("ppc64", 32, "saved-slot"),
        ("loong64", 8, "saved-slot"),
        ("ppc64le", 99, "outside-frame"),
    ],
)
def test_stack_store_at_a_computed_offset(tmp_path, arch, reach, code):
    index = f"{LENGTH_IS.format(reach)} | MOV $t-16(SP), R7 | SUB R9, R7 | ! MOVB R9, (R7)"
    marked = write_package(tmp_path, F, {arch: summing(index)})
    (found,) = [each for each in gotool.verify(tmp_path).findings if each.code == code]
    assert places([found]) == marked


def test_endless_loop(tmp_path):
    marked = write_package(tmp_path, F, {"arm64": summing(f"{LENGTH_IS.format(21)} | spin: | ADD $1, R7 | ! JMP spin")})
    (found,) = [each for each in gotool.verify(tmp_path, time_limit=0.3).findings if each.code == "time-limit"]
    assert places([found]) == marked
    assert any(note.endswith("zero:21") for note in found.notes)


@pytest.mark.parametrize(("width", "codes"), [("AND $0x3ffff, R5", []), ("MOV R5, R5", ["time-limit"])])
def test_a_count_down_from_zero_is_endless_only_if_it_is_wide(tmp_path, width, codes):
    body = f"MOV n+0(FP), R5 | loop: | ADD $-1, R5 | {width} | IFNONZERO loop"
    write_package(tmp_path, "//gotool:require 0 <= n && n < 9\nfunc f(n int)", {"arm64": body})
    assert [each.code for each in gotool.verify(tmp_path, time_limit=0.3, calls=100).findings] == codes


MISMATCHES = {  # the declaration, the body of the others, and that of the target at fault
    "tail dropped at one length": (
        F,
        summing(),
        f"{SUM} | {LENGTH_IS.format(33)} | SUB R7, R6 | fine: | ! MOV R6, ret+24(FP)",
    ),
    "sum kept in 16 bits": (F, summing(), f"{SUM} | MOV $0xffff, R7 | AND R7, R6 | ! MOV R6, ret+24(FP)"),
    "byte loaded with its sign": (F, summing(), f"{SUM.replace('LOADB', 'MOVB')} | ! MOV R6, ret+24(FP)"),
    "wrong for one pair of scalars": (
        "func f(x, y int64) int64",
        "MOV x+0(FP), R5 | MOV y+8(FP), R6 | MOV R6, ret+16(FP)",
        """MOV x+0(FP), R5 | MOV y+8(FP), R6 | ADD $1, R5 | IFNONZERO fine | ADD R6, R6, R5 | IFNONZERO fine
        | MOV $0, R6 | fine: | ! MOV R6, ret+16(FP)""",
    ),
    "output left unwritten": (
        "func f(dst, a, b []byte)",
        XOR,
        XOR.replace("loop:", "ADD $-19, R5 | IFNONZERO all | ! RET | all: | ADD $19, R5 | loop:"),
    ),
    "wrong field": (
        "type T struct{ a [2]uint32; b uint64 }\nfunc f(t *T)",
        "MOV t+0(FP), R4 | LOADW (R4), R5 | MOV R5, 8(R4)",
        "MOV t+0(FP), R4 | LOADW 4(R4), R5 | ! MOV R5, 8(R4) | MOVW R5, 4(R4)",
    ),
}


@pytest.mark.parametrize(("arch", "declaration", "right", "wrong"), in_turn(MISMATCHES))
def test_one_target_is_wrong(tmp_path, arch, declaration, right, wrong):
    marked = write_package(tmp_path, declaration, dict.fromkeys(TARGETS, right) | {arch: wrong})
    result = gotool.verify(tmp_path)
    assert ([each.code for each in result.findings], places(result.findings)) == (["target-mismatch"], marked)
    assert [verdict.target for verdict in result.functions if verdict.status == "failed"] == [arch]
    assert [status for status, _ in paste(result.findings[0])] == [0, 0]
    assert len({printed for _, printed in paste(result.findings[0])}) == 2


def test_forgotten_byte_order(tmp_path):
    body = "MOV p+0(FP), R4 | LOADW (R4), R5 | MOVW R5, ret+8(FP)"
    write_package(tmp_path, "func f(p *[4]byte) uint32", dict.fromkeys(["ppc64", "ppc64le"], body))
    found = gotool.verify(tmp_path).findings
    assert places(found) == [("p_ppc64.s", 4), ("p_ppc64le.s", 4)]  # In a tie, nobody passes.
    assert "on ppc64, but" in found[0].message
    assert gotool.verify(tmp_path, hints="ignore target-mismatch").ok


def test_lost_carry(tmp_path):
    """Random words all but never carry through a whole word."""
    add = """MOV z+0(FP), R4 | MOV x+8(FP), R5 | MOV (R4), R6 | MOV 8(R4), R7 | MOV 16(R4), R8 | MOV (R5), R9
        | {} | MOV R6, (R4) | MOV R7, 8(R4) | {} MOV R8, 16(R4)"""
    right = add.format("ADDS R9, R6 | ADCS ZR, R7 | ADC ZR, R8", "")
    wrong = add.format("ADDC R9, R6 | ADDZE R7, R7", "!")
    marked = write_package(tmp_path, "func f(z *[3]uint64, x *uint64)", {"arm64": right, "ppc64le": wrong})
    _, found = gotool.verify(tmp_path).findings
    assert places([found]) == marked
    assert "z[2] is" in found.message


def test_code_for_an_older_cpu_is_run_too(tmp_path):
    declarations = f'import "internal/cpu"\nvar wide = cpu.Loong64.HasLASX\n{F}'
    body = summing("LOADB ·wide(SB), R5 | IFNONZERO fine | ! LOADB (R4), R7")
    marked = write_package(tmp_path, declarations, {"loong64": body})
    result = gotool.verify(tmp_path)
    assert [(each.machine, each.status) for each in result.functions] == [
        ("loong64", "passed"),
        ("loong64/la364", "failed"),
    ]
    assert places(result.findings) == marked
    assert paste(result.findings[0])[0][0] == 1


def test_a_clock_is_no_uninitialised_value(tmp_path):
    write_package(tmp_path, "func f() uint64", {"arm64": "MRS CNTVCT_EL0, R4 | MOV R4, ret+0(FP)"})
    assert gotool.verify(tmp_path).ok


@pytest.mark.parametrize("arch", TARGETS)
@pytest.mark.parametrize(
    ("declaration", "body", "message"),
    [
        ("func f(p []byte) bool", "MOV p_len+8(FP), R5 | ! MOVB R5, ret+24(FP)", "its byte is 2 [bad-bool]"),
        (
            "func f(i int8) uint8",
            "MOVB i+0(FP), R4 | MOV $t<>(SB), R5 | ADD R4, R5 | ! LOADB (R5), R6 | MOVB R6, ret+8(FP)",
            "which is outside t [uninitialised]",
        ),
        ("func f()", "MOV $0, R4 | ! MOV R4, 16(g)", "[runtime-state]"),
    ],
)
def test_bugs_that_need_no_buffer(tmp_path, arch, declaration, body, message):
    marked = write_package(tmp_path, declaration, {arch: body}, after="GLOBL t<>(SB), 8, $256")
    findings = gotool.verify(tmp_path).findings
    assert places(findings) == marked
    assert findings[0].message.endswith(message)


def test_targets_are_compared_whatever_they_name_their_parameters(tmp_path):
    body = "MOV {0}+0(FP), R4 | ADD ${1}, R4 | MOV R4, {2}+8(FP)"
    write_package(tmp_path, "", {"arm64": body.format("x", 1, "ret"), "loong64": body.format("y", 2, "sum")})
    (tmp_path / "p_arm64.go").write_text("package p\nfunc f(x int) int\n")
    (tmp_path / "p_loong64.go").write_text("package p\n//gotool:require y > 0\nfunc f(y int) (sum int)\n")
    result = gotool.verify(tmp_path)
    assert [each.status for each in result.functions] == ["failed", "failed"]
    assert "ret is 2 on arm64, but 3 on loong64" in result.findings[0].message


def test_an_input_that_cannot_be_run_hides_no_other(tmp_path):
    body = summing("MOV R9, R5 | IFNONZERO some | MOV $0, R8 | SYSCALL | some: | ! MOVB R5, (R4)")
    marked = write_package(tmp_path, F, {"arm64": body})
    result = gotool.verify(tmp_path)
    assert places(result.errors) == marked
    assert "system call" in result.functions[0].reason


def test_a_suggested_condition_is_on_the_slice_that_was_overrun(tmp_path):
    body = """MOV h+0(FP), R8 | MOV p+24(FP), R4 | MOV p_len+32(FP), R5 | MOV (R8), R6 | loop: | MOV 56(R4), R6
        | ADD $64, R4 | ADD $-64, R5 | IFNONZERO loop"""
    write_package(tmp_path, "func f(h []uint32, p []byte)", {"arm64": body})
    (found,) = gotool.verify(tmp_path).findings
    assert found.notes[-2].endswith("//gotool:require len(h) >= 2 && len(p)%64 == 0")


def test_a_hint_that_only_skips_the_code_is_neither_suggested_nor_a_pass(tmp_path):
    body = """MOV p+0(FP), R4 | MOV n+24(FP), R5 | SHR $6, R5 | loop: | IFZERO done | MOV 4000(R4), R6 | ADD $64, R4
        | ADD $-1, R5 | JMP loop | done:"""
    write_package(tmp_path, "func f(p []byte, n int)", {"arm64": body})
    result = gotool.verify(tmp_path)
    assert (result.exit_status, result.functions[0].hints) == (4, [])
    assert gotool.verify(tmp_path, hints="require 0 <= n && n <= 1").undecided[0].code == "low-coverage"
