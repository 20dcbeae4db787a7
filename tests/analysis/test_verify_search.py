"""The search that is guided by lines, carries and selects, and what `--cover` says of those."""

import pytest

import gotool


def write(folder, arch, declaration, body):
    (folder / "p.go").write_text(f"package p\n{declaration}\n")
    (folder / f"p_{arch}.s").write_text(
        "TEXT ·F(SB), 4, $0\n" + body.replace(" | ", "\n") + "\nRET\n", encoding="utf-8"
    )
    return folder


DECODER = """MOVD p+0(FP), R0 | MOVD p_len+8(FP), R1 | CMP $12, R1 | BLT done
MOVBU (R0), R2 | CMP $0x1f, R2 | BNE done | MOVBU 1(R0), R2 | CMP $0x8b, R2 | BNE done
MOVWU 3(R0), R2 | REVW R2, R2 | MOVD $0x28b52ffd, R3 | CMP R3, R2 | BNE done
MOVBU 9(R0), R2 | SUB $0x70, R2 | CBNZ R2, done
MOVBU 10(R0), R2 | MOVBU (R0)(R2), R2 | done:"""


def test_a_decoder_gets_past_its_header(tmp_path):
    """The index at offset 10 is not checked against the length."""
    write(tmp_path, "arm64", "func F(p []byte)", DECODER)
    assert [each.code for each in gotool.verify(tmp_path, calls=0).undecided] == ["low-coverage"]
    (found,) = gotool.verify(tmp_path).findings
    assert (found.code, found.position.text) == ("out-of-bounds", "MOVBU (R0)(R2), R2")
    assert "hex:1f8b" in str(found)


@pytest.mark.parametrize("seed", [7, 13, 18])
@pytest.mark.parametrize("body", ["MOVBU 10(R0), R2 | MOVBU (R0)(R2), R2", "MOVBU 12(R0), R2"])
def test_what_lies_behind_a_header_is_stressed_on_any_seed(tmp_path, body, seed):
    write(tmp_path, "arm64", "func F(p []byte)", f"{DECODER.rpartition(chr(10))[0]} | {body} | done:")
    assert [each.code for each in gotool.verify(tmp_path, seed=seed).findings] == ["out-of-bounds"]


# The first carry and the first select can go both ways. The second of each cannot.
DECISIONS = {
    "arm64": """MOVD x+0(FP), R0 | ADDS R0, R0, R1 | ADC ZR, ZR, R2 | CSEL LO, R0, R2, R3
ADDS R2, R2, R1 | ADC ZR, R3 | CMP R2, R2 | CSET HS, R1""",
    "ppc64": """MOVD x+0(FP), R3 | ADDC R3, R3, R4 | ADDZE R0, R5 | CMP R5, $0, CR1 | ISEL $6, R3, R4, R6
ADDC R5, R5, R4 | SUBECC R3, R6, R6 | CMP R5, R5, CR7 | ISEL $30, R3, R4, R6""",
    "loong64": """MOVV x+0(FP), R4 | ADDV R4, R4, R5 | SGTU R4, R5, R6 | MASKEQZ R6, R4, R7
ADDV R6, R6, R5 | SGTU R6, R5, R7 | MOVV $1, R8 | MASKNEZ R8, R4, R7""",
}


@pytest.mark.parametrize("arch", DECISIONS)
def test_carries_and_selects_that_go_one_way_are_reported(cli, tmp_path, arch):
    printed = cli("verify", "--cover", cwd=write(tmp_path, arch, "func F(x uint64)", DECISIONS[arch])).stdout
    first = 8 if arch == "ppc64" else 7
    assert (
        f"2 of 4 carries and selects both ways (50%)\n\tp_{arch}.s:{first}: the carry was never set\n"
        f"\tp_{arch}.s:{first + 2}: the condition always held\n"
    ) in printed


def test_a_secret_that_needs_a_loop_before_its_use_is_found(tmp_path):
    body = """MOVD p+0(FP), R0 | MOVD p_len+8(FP), R1 | MOVD $0, R5
    block: | CMP $64, R1 | BLT tail | MOVBU.P 64(R0), R5 | SUB $64, R1 | B block
    tail: | CBZ R1, done | CBZ R5, done | MOVD $400, R6 | spin: | SUB $1, R6 | CBNZ R6, spin | done:"""
    (found,) = gotool.verify(write(tmp_path, "arm64", "func F(p []byte)", body), secret="p").findings
    assert (found.code, found.position.text) == ("secret-branch", "CBZ R5, done")


CONDITIONS = """import (
    "math/bits"
    tm "time"
)

var limit = 3 + int(tm.Nanosecond)

func twice(n int) int { return 2 * n }

func isSorted(a []uint8) bool {
    for n := 1; n < len(a); n++ {
        if a[n-1] > a[n] {
            return false
        }
    }
    return true
}
"""


@pytest.mark.parametrize(
    ("hint", "holds"),
    [
        ("isSorted(a) && len(a) < 5", lambda a, b, d: list(a) == sorted(a) and len(a) < 5),
        (
            "len(a) <= limit && bits.Len64(uint64(d))%2 == 1",
            lambda a, b, d: len(a) < 5 and (d % 2**64).bit_length() % 2,
        ),
        ("len(a) < 4 && a[i] <= b[i]", lambda a, b, d: all(x <= y for x, y in zip(a, b, strict=True))),
        ("len(b) == twice(len(a))+limit", lambda a, b, d: len(b) == 2 * len(a) + 4),
        ("len(a) < 9 && a[len(a)-1] >= 128", lambda a, b, d: a[-1] >= 128),
    ],
)
def test_a_condition_may_be_any_go(tmp_path, hint, holds):
    write(tmp_path, "ppc64", f"{CONDITIONS}\n//gotool:require {hint}\nfunc F(a, b []uint8, d tm.Duration)", "")
    calls = []
    result = gotool.verify(tmp_path, reference=lambda *arguments: calls.append(arguments), calls=100)
    assert result.ok, result
    assert [call for call in calls if not holds(*call)] == []
    assert len({bytes(a) for a, _, _ in calls}) > 20


@pytest.mark.parametrize(
    ("go", "reason"),
    [
        ("return n == n+1", "no input that verify tried meets //gotool:require g(n)"),
        ("return map[int]bool{}[n]", "g(n) cannot be run: "),
    ],
)
def test_a_condition_that_is_never_met_or_cannot_be_run_is_named(tmp_path, go, reason):
    write(tmp_path, "arm64", f"func g(n int) bool {{ {go} }}\n//gotool:require g(n)\nfunc F(n int)", "")
    (verdict,) = gotool.verify(tmp_path).not_run
    assert verdict.reason.startswith(reason)


def test_a_line_that_the_secrets_are_not_followed_to_is_undecided(tmp_path, monkeypatch):
    """Only the longest input gets to the last branch, and its loop is too long to watch."""
    monkeypatch.setattr("gotool.analysis.verify.tracing.profile._LONGEST_CALL", 1500)
    body = """MOVD p+0(FP), R0 | MOVD p_len+8(FP), R1 | LSR $6, R1, R2 | spin: | SUBS $1, R2 | BPL spin
    LSR $16, R1 | CBZ R1, done | MOVBU (R0), R3 | CBZ R3, done | done:"""
    result = gotool.verify(write(tmp_path, "arm64", "func F(p []byte)", body), secret="p", calls=0)
    assert [(each.code, each.position.text) for each in result.undecided] == [("not-checked", "MOVBU (R0), R3")]
