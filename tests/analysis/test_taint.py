"""Secrets are followed through vectors lane by lane, and found in every part of an argument."""

import pytest

import gotool
from gotool.analysis.taint.secrets import SecretTracker

BRANCH = {"arm64": "CBZ R5, 1(PC)", "loong64": "BEQ R5, 1(PC)", "ppc64le": "CMP R5, $0; BEQ 1(PC)"}
MOV = {"arm64": "MOVD", "loong64": "MOVV", "ppc64le": "MOVD"}
PAIR = "func f(p *struct{ public, key uint64; rest [2]uint64 }, s *[4]uint64)"


def leaks(folder, arch, declaration, body, secret, arguments):
    """Whether R5 is secret after a body, which starts with the first argument in R4."""
    (folder / "p.go").write_text(f"package p\n{declaration}\n")
    text = f"TEXT ·f(SB), 4, $0\n{MOV[arch]} p+0(FP), R4\n{body}\n{BRANCH[arch]}\nRET\n"
    (folder / f"p_{arch}.s").write_text(text, encoding="utf-8")
    function = gotool.load(folder, arch=arch)["f"]
    tracker = SecretTracker(function, [secret])
    function.call(arguments, gotool.Conditions(guard="end", observer=tracker))
    return [code for code, _ in tracker.leaks] == ["secret-branch"]


@pytest.mark.parametrize(
    ("arch", "body", "public", "secret"),
    [
        ("arm64", "VLD1 (R4), [V0.B16]", "VMOV V0.D[0], R5", "VMOV V0.B[8], R5"),
        ("arm64", "FMOVQ (R4), F0", "FMOVD F0, R5", "VMOV V0.D[1], R5"),
        ("arm64", "VLD1 (R4), [V0.B16, V1.B16]", "VMOV V1.D[1], R5", "VMOV V0.D[1], R5"),
        ("arm64", "FLDPD (R4), (F0, F1)", "FMOVD F0, R5", "FMOVD F1, R5"),
        ("arm64", "FMOVQ (R4), F0; VADD V0.S4, V2.S4, V1.S4", "VMOV V1.S[1], R5", "VMOV V1.S[2], R5"),
        ("arm64", "FMOVQ (R4), F0; VMOV R4, V0.S[2]", "VMOV V0.S[2], R5", "VMOV V0.S[3], R5"),
        ("arm64", "FMOVQ (R4), F0", "FMOVD R4, F0; VMOV V0.D[1], R5", "VEXT $8, V0.B16, V0.B16, V0.B16; FMOVD F0, R5"),
        ("arm64", "FMOVQ (R4), F0; FMOVQ F0, 16(R4)", "MOVD 16(R4), R5", "MOVD 24(R4), R5"),
        (
            "arm64",
            "FMOVQ (R4), F0",
            "VEOR V0.B16, V0.B16, V0.B16; VMOV V0.D[1], R5",
            "VUADDLV V0.B16, V0; FMOVD F0, R5",
        ),
        ("loong64", "XVMOVQ (R4), X0; MOVV R0, F0", "MOVV F0, R5", "VMOVQ V0.V[1], R5"),
        ("loong64", "MOVV 8(R4), R5; XVMOVQ R5, X0.V4; VMOVQ 16(R4), V0", "VMOVQ V0.V[1], R5", "XVMOVQ X0.V[2], R5"),
        ("loong64", "VMOVQ (R4), V0; VADDW V0, V2, V1", "VMOVQ V1.W[1], R5", "VMOVQ V1.W[2], R5"),
        ("loong64", "VMOVQ (R4), V0; MOVD F0, 16(R4); VMOVQ V0.V[1], V1.V2", "MOVV 16(R4), R5", "MOVV F1, R5"),
        ("ppc64le", "LXVD2X (R4)(R0), VS1; XXLOR VS1, VS2, VS1", "MFVSRD VS1, R5", "MFVSRLD VS1, R5"),
        ("ppc64le", "LXVD2X (R4)(R0), VS1; XXPERMDI VS1, VS1, $2, VS1", "MFVSRLD VS1, R5", "MFVSRD VS1, R5"),
        ("ppc64le", "MOVD 8(R4), R5; MTVSRDD R4, R5, VS1", "MFVSRD VS1, R5", "MFVSRLD VS1, R5"),
    ],
)
def test_each_lane_has_its_own_secrecy(tmp_path, arch, body, public, secret):
    for last, expected in (public, False), (secret, True):
        assert leaks(tmp_path, arch, PAIR, f"{body}; {last}", "p.key", [bytearray(32), bytes(32)]) == expected


@pytest.mark.parametrize(
    ("parameter", "argument", "secret", "public", "hidden"),
    [
        ("p [][]byte", [b"a", b"b"], "p", "MOVD 32(R4), R5", "MOVD 24(R4), R4; MOVBU (R4), R5"),
        ("p *[4]uint16", bytes(8), "p[2]", "MOVHU 2(R4), R5", "MOVHU 4(R4), R5"),
        ("p []struct{ a, k byte }", bytes(4), "p[i].k", "MOVBU 2(R4), R5", "MOVBU 3(R4), R5"),
        ("p *struct{ s string; n int }", {"s": "a"}, "p", "MOVD 8(R4), R5", "MOVD 16(R4), R5"),
        ("p *struct{ s string; n int }", {"s": "a"}, "p.s", "MOVD 16(R4), R5", "MOVD (R4), R4; MOVBU (R4), R5"),
        ("p struct{ a int; b [2]int }", {}, "p.b", "MOVD R4, R5", "MOVD p+16(FP), R5"),
    ],
)
def test_any_part_of_an_argument_can_be_secret(tmp_path, parameter, argument, secret, public, hidden):
    for body, expected in (public, False), (hidden, True):
        assert leaks(tmp_path, "arm64", f"func f({parameter})", body, secret, [argument]) == expected
