"""Hints, functions that are not run, references and secrets."""

import pytest
from dialect import TARGETS
from planted import SUM, XOR, paste, places, summing, write_package

import gotool

F = "func f(p []byte) uint64"
BLOCKS = """MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | loop: | MOV (R4), R6 | MOV 56(R4), R6 | ADD $64, R4 | ADD $-64, R5
    | IFNONZERO loop"""
POINTER_XOR = XOR.replace("dst_len+8", "n+24").replace("a+24", "a+8").replace("b+48", "b+16")


def calls_of(tmp_path, declaration, hints=()):
    """The arguments that an empty function is called with."""
    write_package(tmp_path, declaration, {"arm64": ""})
    seen = []
    result = gotool.verify(tmp_path, hints=hints, reference=lambda *arguments: seen.append(arguments))
    assert result.ok, result
    return seen


def test_every_length_is_tried_and_all_are_equal(tmp_path):
    calls = calls_of(tmp_path, "func f(a []byte, b []uint32, s string)")
    assert all(len(a) == len(b) == len(s) for a, b, s in calls)
    lengths = {len(a) for a, _, _ in calls}
    assert lengths >= set(range(257))
    assert max(lengths) > 1 << 16


def test_the_sweep_goes_past_the_widest_loop(tmp_path):
    write_package(tmp_path, "func f(p []byte)", {"arm64": "MOV p_len+8(FP), R5 | ADD $-384, R5"})
    lengths = set()
    gotool.verify(tmp_path, reference=lambda p: lengths.add(len(p)))
    assert lengths >= set(range(3 * 384))


def test_scalars_get_their_edges(tmp_path):
    calls = calls_of(tmp_path, "func f(a int8, b uint64, x float32, ok bool)")
    assert {(a, b) for a, b, _, _ in calls} >= {(0, 0), (-1, 2**64 - 1), (1, 2**64 - 1)}
    assert {a for a, _, _, _ in calls} >= {-128, 127}
    assert {repr(x) for _, _, x, _ in calls} >= {"-0.0", "inf", "nan"}


@pytest.mark.parametrize(
    ("declaration", "describe", "holds", "among"),
    [
        (
            "//gotool:require len(p)%64 == 0\nfunc f(p, q []byte)",
            "len(a), len(b)",
            "x == y and x % 64 == 0",
            [(0, 0), (192, 192)],
        ),
        (
            "const size = 1000\n//gotool:require len(p) == size\nfunc f(p, q []byte)",
            "len(a), len(b)",
            "x == 1000",
            [(1000, 7)],
        ),
        ("//gotool:require len(p) >= len(q) // room\nfunc f(p, q []byte)", "len(a), len(b)", "x >= y", [(9, 9)]),
        ("//gotool:require 2*len(p) == len(q)\nfunc f(p, q []byte)", "len(a), len(b)", "2 * x == y", [(17, 34)]),
        ("//gotool:buffer p (n+7)/8\nfunc f(p *uint16, n int)", "len(a), b", "x == (y + 7) // 8", [(0, 0), (2, 9)]),
        ("//gotool:buffer p n\nfunc f(p unsafe.Pointer, n uintptr)", "len(a), b", "x == y", [(100, 100)]),
        ("//gotool:require i < len(p)\nfunc f(p []byte, i int)", "len(a), b", "0 <= y < x", [(1, 0)]),
        ("//gotool:require 0 < s && s < 64\nfunc f(x, s uint)", "0, b", "0 < y < 64", [(0, 1), (0, 63)]),
        ("//gotool:require r == 10 || r == 14\nfunc f(x, r int)", "0, b", "y in (10, 14)", [(0, 10), (0, 14)]),
        ("//gotool:require x+y >= x\nfunc f(x, y uint8)", "a, b", "x + y < 256", [(255, 0)]),
        ("//gotool:require x > 0.5 && !y\nfunc f(x float64, y bool)", "a, b", "x > 0.5 and not y", [(1.0, False)]),
        (
            "type T struct{ n int; b [9]byte }\n//gotool:require 0 <= t.n && t.n <= min(len(t.b), 20)\n"
            "func f(t *T, _ int)",
            "0, a['n']",
            "0 <= y <= 9",
            [(0, 0), (0, 9)],
        ),
    ],
)
def test_requirements_shape_the_inputs(tmp_path, declaration, describe, holds, among):
    pairs = {eval(describe, {"a": a, "b": b}) for a, b in calls_of(tmp_path, declaration)}
    assert [(x, y) for x, y in pairs if not eval(holds, {"x": x, "y": y})] == []
    assert pairs >= set(among)


def test_a_likely_precondition_is_suggested(tmp_path):
    write_package(tmp_path, "func f(p []byte)", {"loong64": BLOCKS})
    (found,) = gotool.verify(tmp_path).findings
    hint = found.notes[-2].partition("say so: ")[2]
    assert hint == "//gotool:require len(p)%64 == 0 && len(p) >= 64"
    assert gotool.verify(tmp_path, hints=hint).ok


@pytest.mark.parametrize(
    ("declaration", "body", "hints"),
    [
        ("func f(dst, a, b *byte, n int)", POINTER_XOR, ["//gotool:buffer dst,a,b n"]),
        (
            "func f(p *byte, n int)",  # Only an odd count runs the first load, which overruns first.
            "MOV p+0(FP), R4 | MOV n+8(FP), R5 | TBZ $0, R5, loop | ADD $-1, R5 | MOVBU (R4)(R5), R6 | loop:"
            "| IFZERO end | MOVHU.P 2(R4), R6 | ADD $-2, R5 | JMP loop | end:",
            ["//gotool:buffer p n"],
        ),
        ("func f(p *uint64)", "MOV p+0(FP), R4 | MOV 32(R4), R5", ["//gotool:buffer p 5"]),
        (
            "func f(p unsafe.Pointer, n int)",
            "MOV p+0(FP), R4 | MOV n+8(FP), R5 | loop: | IFZERO end | MOV (R4), R6 | ADD $8, R4"
            "| ADD $-1, R5 | JMP loop | end:",
            ["//gotool:buffer p 8*n"],
        ),
        (
            "func f(p []byte, i int)",
            "MOV p+0(FP), R4 | MOV i+24(FP), R5 | ADD R5, R4 | LOADB (R4), R5",
            ["//gotool:require 0 <= i && i < len(p)"],
        ),
        (
            "func f(n uint)",
            "MOV n+0(FP), R5 | loop: | ADD $-1, R5 | IFNONZERO loop",
            ["//gotool:require 0 < n && n <= 64"],
        ),
    ],
)
def test_the_missing_hint_is_worked_out(tmp_path, declaration, body, hints):
    write_package(tmp_path, declaration, {"arm64": body})
    result = gotool.verify(tmp_path, time_limit=0.3)
    assert (result.findings, result.ok, len(result.not_run)) == ([], False, 1)
    assert result.not_run[0].hints == hints
    write_package(tmp_path, "\n".join([*hints, declaration]), {"arm64": body})
    assert gotool.verify(tmp_path).ok


@pytest.mark.parametrize(
    ("declaration", "body", "reason"),
    [
        ("func f(m map[int]int)", "", "m is a map[int]int"),
        ("func f(a *[64][8]*byte)", "", "limit of 480 buffers"),
        ("func f(a uintptr)", "MOV a+0(FP), R4 | MOV (R4), R4", "uses the uintptr a as an address"),
        ("func g() { go g() }\nfunc f()", "CALL ·g(SB)", "outside the Go subset"),
        ("func f()", "MOV $0, R8 | SYSCALL", "system call"),
        ("var v = <-make(chan int)\nfunc f()", "MOV ·v(SB), R4", "outside the Go subset"),
        ("//gotool:skip it needs the kernel\nfunc f()", "", "it needs the kernel"),
        ("//gotool:require len(p) < 0\nfunc f(p []byte)", "", "meets //gotool:require len(p) < 0"),
        ("func f(a *[1 << 17]struct{ x [64]byte; y [1 << 23]byte })", "", "more than the limit of 4 MB"),
    ],
)
def test_not_run(tmp_path, declaration, body, reason):
    write_package(tmp_path, declaration, {"arm64": body}, frame=0)
    (tmp_path / "go.mod").write_text("module p\n")
    result = gotool.verify(tmp_path)
    assert (result.findings, result.ok) == ([], "skip" in declaration)
    assert reason in result.not_run[0].reason


def test_setup_supplies_what_go_would(tmp_path):
    write_package(
        tmp_path,
        "func g() int { return 1 }\nvar v = g()\nfunc h() {}\nfunc f()",
        {"ppc64": "MOV ·v(SB), R4 | CALL ·h(SB)"},
        frame=0,
    )

    def setup(package):
        package["v"] = 1
        package.stand_in("h", lambda: None)

    assert gotool.verify(tmp_path, setup=setup).ok


def test_a_function_that_runs_out_of_its_budget_has_not_passed(tmp_path):
    write_package(tmp_path, F, {"arm64": summing()})
    assert "budget" in gotool.verify(tmp_path, budget=1e-6).not_run[0].reason


def test_alignment_can_be_required(tmp_path):
    write_package(tmp_path, F, {"arm64": summing("MOV R8, R5 | AND $31, R5 | IFZERO fine | MOV $0, R4 | MOV (R4), R4")})
    assert not gotool.verify(tmp_path).ok
    assert gotool.verify(tmp_path, hints="align p 32").ok


@pytest.mark.parametrize(
    ("hint", "message"),
    [
        ("require len(q) > 0", "undefined: q"),
        ("require len(p)", "not a condition"),
        ("require len(p) >", "expected"),
        ("buffer p copy(p, p)", "cannot use copy(p, p)"),
        ("require i > 0", "stands for every index"),
        ("modulus p n", "not an integer constant"),
        ("modulus p 1<<20000", "up to 16384 bits"),
        pytest.param("require n > 0" + " && n > 0" * 1000, "up to 200 levels", id="a deep condition"),
        pytest.param("modulus p " + "{" * 2000 + "7" + "}" * 2000, "expected", id="deep braces"),
        pytest.param("modulus p {" + "1," * 5000 + "}", "up to 10,000 characters", id="a long hint"),
        ("tolerance 2", "from 0 up to 1"),
        ("twin a b", "not the name of a function"),
        ("require n == len(p)", "mismatched types uint8 and int"),
        ("buffer n 4", "n is not a pointer"),
        ("buffer p", "it takes POINTER"),
        ("align p 3", "power of two"),
        ("align p 8/v", "8/v panics"),
        ("secret key", "no parameter key"),
        ("ignore everything", "no finding has the code everything"),
        ("requires n > 0", "no such hint"),
    ],
)
def test_bad_hint(tmp_path, hint, message):
    write_package(tmp_path, f"var v int\n//gotool:{hint}\nfunc f(p []byte, n uint8)", {"arm64": ""})
    (found,) = gotool.verify(tmp_path).findings
    assert (found.code, places([found])) == ("bad-hint", [("p.go", 3)])
    assert message in found.message
    write_package(tmp_path, "var v int\nfunc f(p []byte, n uint8)", {"arm64": ""})
    with pytest.raises(gotool.UsageError) as refusal:
        gotool.verify(tmp_path, hints=hint)
    assert message in str(refusal.value)


def test_a_condition_that_never_ends(tmp_path):
    write_package(tmp_path, "func g(n int) bool { for {} }\n//gotool:require g(n)\nfunc f(n int)", {"arm64": ""})
    assert "cannot be run: it does not end" in str(gotool.verify(tmp_path))


def xor(dst, a, b):
    dst[:] = bytes(x ^ y for x, y in zip(a, b, strict=True))


def test_references_agree_with_the_example(testdata):
    assert gotool.verify(testdata / "bytesum", reference={"Sum": sum, "Xor": xor}).ok
    with pytest.raises(gotool.UsageError, match="which function"):
        gotool.verify(testdata / "bytesum", reference=sum)
    with pytest.raises(gotool.UsageError, match="no assembly function Add"):
        gotool.verify(testdata / "bytesum", arch="arm64", functions="Sum", reference={"Add": sum})


def test_wrong_on_every_target(tmp_path):
    marked = write_package(tmp_path, F, {"ppc64": f"{SUM} | MOV $0xffff, R7 | AND R7, R6 | ! MOV R6, ret+24(FP)"})
    (found,) = gotool.verify(tmp_path, reference=sum).findings
    assert (found.code, places([found])) == ("wrong-result", marked)
    assert "ret is 254, but the reference gives 0x100fe" in found.message
    assert paste(found) == [(0, "ret = 254\n")]


def test_a_references_integers_wrap_round(tmp_path):
    body = "MOV z+0(FP), R4 | MOV x+8(FP), R5 | MOV 8(R4), R6 | SUB R5, R6 | MOV R6, (R4) | MOV R6, ret+16(FP)"
    write_package(tmp_path, "func f(z *[2]uint64, x uint64) int64", dict.fromkeys(["ppc64", "loong64"], body))

    def reference(z, x):
        z[0] = z[1] - x
        return z[0]

    assert gotool.verify(tmp_path, reference=reference).ok


@pytest.mark.parametrize("options", [{"reference": xor}, {"hints": "overlap dst a,b"}])
def test_wrong_only_in_place(tmp_path, options):
    body = XOR.replace("| LOADB (R7), R9", "| MOVB R8, (R4) | LOADB (R7), R9").replace(
        "R8 | MOVB R8, (R4)\n", "R8 | ! MOVB R8, (R4)"
    )
    marked = write_package(tmp_path, "func f(dst, a, b []byte)", {"loong64": body})
    assert gotool.verify(tmp_path, reference=xor, in_place=False).ok
    (found,) = gotool.verify(tmp_path, **options).findings
    assert (found.code, places([found])) == ("overlap", marked)
    assert "when dst and b are the same buffer" in found.message
    assert " same:dst" in str(found)
    assert paste(found)[0][0] == 0


KEYED = "type T struct{ n uint64; key [8]byte }\nvar table [256]byte\nfunc f(key *[8]byte, x uint64, t *T)"
LEAKS = {  # the secret, the body, and the code
    "branch on a byte": ("key", "MOV key+0(FP), R4 | LOADB 3(R4), R5 | ! IFZERO a | ADD $1, R5 | a:", "secret-branch"),
    "branch that always goes one way": (
        "x",
        "MOV x+8(FP), R6 | ADD R6, R6, R5 | ADD $1, R5 | ! IFZERO a | ADD $1, R5 | a:",
        "secret-branch",
    ),
    "through the stack": (
        "x",
        "MOV x+8(FP), R6 | MOV R6, s-8(SP) | LOADB s-5(SP), R5 | ! IFZERO a | ADD $1, R5 | a:",
        "secret-branch",
    ),
    "through a float register": (
        "x",
        "FMOV x+8(FP), F1 | FMOV F1, s-8(SP) | MOV s-8(SP), R5 | ! IFZERO a | ADD $1, R5 | a:",
        "secret-branch",
    ),
    "table look-up": (
        "key",
        "MOV key+0(FP), R4 | LOADB (R4), R5 | MOV $·table(SB), R6 | ADD R5, R6 | ! LOADB (R6), R7",
        "secret-address",
    ),
    "field": (
        "t.key",
        "MOV t+16(FP), R4 | MOV (R4), R5 | IFZERO a | LOADB 8(R4), R5 | ! IFZERO a | ADD $1, R5 | a:",
        "secret-branch",
    ),
    "overwritten": (
        "x",
        "MOV x+8(FP), R5 | MOV R5, s-8(SP) | XOR R5, R5 | MOV R5, s-8(SP)"
        "| MOV s-8(SP), R5 | IFZERO a | ADD $1, R5 | a:",
        "",
    ),
    "another argument": (
        "key",
        "MOV key+0(FP), R4 | MOV (R4), R6 | MOV x+8(FP), R5 | IFZERO a | MOV R6, (R4) | a:",
        "",
    ),
}


@pytest.mark.parametrize(("secret", "body", "code"), LEAKS.values(), ids=LEAKS)
def test_secret(tmp_path, secret, body, code):
    marked = write_package(tmp_path, KEYED, dict.fromkeys(TARGETS, body))
    found = gotool.verify(tmp_path, secret=secret).findings
    assert sorted(places(found)) == sorted(marked)
    assert all(each.code == code and f"the secret {secret} " in each.message for each in found)
    assert all(paste(each)[0][0] == 0 for each in found)


def test_a_promoted_field_can_be_named(tmp_path):
    declaration = "type U struct{ k uint64 }\ntype T struct{ n uint64; *U }\n//gotool:require t.k > 0\nfunc f(t *T)"
    body = "MOV t+0(FP), R4 | MOV 8(R4), R4 | MOV (R4), R5 | ! IFNONZERO a | MOV (R5), R5 | a:"
    marked = write_package(tmp_path, declaration, {"loong64": body})
    assert places(gotool.verify(tmp_path, secret="t.k").findings) == marked


def test_a_secrets_length_is_public(tmp_path):
    write_package(tmp_path, "//gotool:secret a, b\nfunc f(dst, a, b []byte)", {"ppc64le": XOR})
    assert gotool.verify(tmp_path).ok


def test_each_register_of_a_pair_has_its_own_secrecy(tmp_path):
    body = (
        "LDP x+0(FP), (R4, R5) | STP (R4, R5), s-16(SP) | LDP s-16(SP), (R6, R7) | CBZ R7, a | ! CBZ R6, a | NOOP | a:"
    )
    marked = write_package(tmp_path, "func f(x, y uint64)", {"arm64": body})
    assert places(gotool.verify(tmp_path, secret="x").findings) == marked


def test_a_secret_is_followed_through_memmove(tmp_path):
    body = """MOV $s-8(SP), R4 | MOV R4, 8(SP_) | MOV key+0(FP), R4 | MOV R4, 16(SP_) | MOV $8, R4 | MOV R4, 24(SP_)
        | CALL runtime·memmove(SB) | MOV s-8(SP), R5 | ! IFZERO a | NOOP | a:"""
    marked = write_package(tmp_path, "func f(key *[8]byte)", {"arm64": body}, frame=48)
    assert places(gotool.verify(tmp_path, secret="key").findings) == marked
