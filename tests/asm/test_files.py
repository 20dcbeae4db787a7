"""A file is held to all of Go's rules. A snippet is not."""

import pytest
from go_assembler import GoAssembler

import gotool
from gotool.asm.api import assemble_paths

TEXT = "TEXT ·f(SB),4,$0\n"
#: Files that Go refuses, each with part of our message.
REFUSED = {
    TEXT + "RET": "unexpected EOF",
    TEXT + "RET // done": "unexpected EOF",
    "#ifdef A\n#endif": "unexpected EOF",
    "#define A 1 \\\n": "unexpected EOF",
    '#include "open.h"\n' + TEXT: "open.h does not end with a newline",
    TEXT + "B a·b\na·b:\nRET\n": "undefined label a·b",
    TEXT + "B EQ\nEQ:\nRET\n": "EQ cannot name a label",
    TEXT + "MOVD P1+0(FP), R1\n": "P1 cannot name a symbol",
    TEXT + "MOVD x²(SB), R1\n": "invalid character U+00B2",
    TEXT + "MOVD $٣, R1\n": "bad number",
    "TEXT ·f<ABI0>(SB),4,$0\nRET\n": "ABI selector",
    "DATA x(SB)/8, $·g<ABIInternal>(SB)\n": "ABI selector",
    "TEXT ·f(SB),4,$0; #define X 1\nRET\n": "first item on line",
    TEXT + "PCDATA $1, R1\n": "expected immediate constant",
    TEXT + "FUNCDATA $1, $1\n": "must be a symbol(SB)",
    TEXT + "FUNCDATA $1, x(SB)\nFUNCDATA $1, y(SB)\nRET\n": "multiple definitions",
    "#ifdef A\nit's\n#endif\n": "literal not terminated",
    "#define A \\ 1\n": "can only escape",
    TEXT + "RET\n//go:build linux\n": "misplaced //go:build",
    '#include "textflag.h"\n//go:build linux\n': "misplaced //go:build",
    TEXT + "ZADD Z1.B, Z2.B, Z3.B\n": "only with GOEXPERIMENT=simd",
    TEXT + "RDVL $1, R1\n": "only with GOEXPERIMENT=simd",
}
ACCEPTED = [
    TEXT + "RET;",
    TEXT + "RET\n// done",
    TEXT + "RET\nend:",
    "#define R RET;\n" + TEXT + "R",
    '#include "open.h"\n\n' + TEXT + "RET\n",
    "// A comment.\n//go:build linux\n" + TEXT + "RET\n",
    TEXT + "a·b:\nRET\n",
]


def saved(folder, text):
    (folder / "open.h").write_text("#ifdef A\n#endif")
    (folder / "f_arm64.s").write_text(text, encoding="utf-8")
    return folder / "f_arm64.s"


@pytest.mark.parametrize("text", REFUSED)
def test_refused(tmp_path, text):
    with pytest.raises(gotool.SourceError) as caught:
        gotool.assemble(saved(tmp_path, text))
    assert REFUSED[text] in str(caught.value)


@pytest.mark.parametrize("text", ACCEPTED)
def test_accepted(tmp_path, text):
    assert gotool.assemble(saved(tmp_path, text)).code[:4].hex() == "c0035fd6"


def test_go_agrees(goroot, tmp_path):
    go = GoAssembler(goroot, tmp_path, "arm64")
    refused = [text for text in [*REFUSED, *ACCEPTED] if isinstance(go.run(saved(tmp_path, text), "-p", "p"), str)]
    assert refused == list(REFUSED)


def test_a_snippet_is_lenient():
    assert gotool.assemble("B a·b; #define X RET\na·b: X", arch="arm64").code.hex() == "01000014c0035fd6"


def test_a_file_that_another_includes_needs_no_text(tmp_path):
    (tmp_path / "body_arm64.s").write_text("RET\n")
    with pytest.raises(gotool.SourceError, match="a TEXT must come first"):
        gotool.assemble(tmp_path)
    saved(tmp_path, TEXT + '#include "body_arm64.s"\n')
    assert [len(made.functions) for made in assemble_paths([str(tmp_path)], "arm64")] == [0, 1]
