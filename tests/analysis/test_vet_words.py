"""A WORD against its comment."""

import pytest

import gotool


def messages(folder, arch, lines, before=""):
    (folder / f"p_{arch}.s").write_text(f"{before}TEXT ·f(SB),4,$0\n{lines}\nRET\n", encoding="utf-8")
    return [each.text for each in gotool.vet(folder).everything() if each.code == "word-comment"]


@pytest.mark.parametrize(
    ("arch", "word", "comment", "right"),
    [
        ("arm64", 0x4EA28420, "VADD V2.H8, V1.H8, V0.H8", 0x4E628420),
        ("arm64", 0x4EA28420, "VADD V3.S4, V1.S4, V0.S4  sums the lanes", 0x4EA38420),
        ("arm64", 0x2520C020, "add z0.b, z0.b, #2", 0x2520C040),
        ("arm64", 0xA400A020, "LD1B {Z1.B}, P0/Z, [X2] (the next block)", 0xA400A041),
        ("arm64", 0x04E00042, "add z2.s, z2.s, z0.s", 0x04A00042),
        ("arm64", 0x4E619C00, "mul v0.4s, v0.4s, v1.4s", 0x4EA19C00),
        ("arm64", 0x6EA28420, "SUB V0.4S, V2.4S, V1.4S  (a - b)", 0x6EA18440),
        ("arm64", 0xFFFFFFFF, "mov x2, #1", 0xD2800022),
        ("ppc64", 0x7C642A14, "add r3, r4, r6", 0x7C643214),
        ("loong64", 0x001098A4, "add.d $a0, $a1, $a3", 0x00109CA4),
        ("ppc64le", 0x10611080, "VADDUWM V1, V2, V4", 0x10811080),
        ("loong64", 0x001098A4, "ADDV R7, R5, R4", 0x00109CA4),
    ],
)
def test_the_right_word_is_given(tmp_path, arch, word, comment, right):
    (message,) = messages(tmp_path, arch, f"WORD ${word:#x} // {comment}")
    assert message.startswith(f"{word:#010x} is ")
    assert message.endswith(f" is {right:#010x}")
    assert messages(tmp_path, arch, f"WORD ${right:#x} // {comment}") == []


@pytest.mark.parametrize(
    ("word", "comment"),
    [
        (0x4EA28420, "add the lanes"),
        (0x4EA28420, "ADD R1, R2 would do for one lane"),
        (0x4EA28420, "add v0.4s, v1.4s, v3.4s is what the old code had"),
        (0x4EA28420, "ADD V0.4S, V2.4S, V1.4S"),
        (0x4EA28420, "VADD V1.S4, V2.S4, V0.S4"),
        (0x6EA28420, "VSUB V0.S4, V1.S4, V2.S4"),
        (0x4EA28420, "add vd.4s, vn.4s, vm.4s"),
        (0x4EA11C20, "orr v0.16b, v1.16b, v1.16b"),
        (0xD2800002, "mov x2, #0x0"),
        (0xAA1F03E2, "mov x2, #0"),
        (0x05212042, "dup z2.b, z2.b[0]"),
        (0x2518E3E0, "ptrue p0.b, all"),
        (0x10000040, "adr x0, #12"),
        (0x14000001, "b 8"),
        (0xD503201F, "trap"),
    ],
)
def test_prose_aliases_and_other_spellings_pass(tmp_path, word, comment):
    assert messages(tmp_path, "arm64", f"WORD ${word:#x} // {comment}") == []


def test_comments_in_and_beside_macros(tmp_path):
    macros = "#define SUM(d) WORD $(0x4ea28420|d) /* VADD V2.S4, V1.S4, V0.S4 */\n#define TWO SUM(0); SUM(1)\n"
    assert messages(tmp_path, "arm64", "SUM(3)\nTWO // VADD V2.S4, V1.S4, V1.S4", macros) == []
    assert len(messages(tmp_path, "arm64", "SUM(3) // VADD V2.S4, V1.S4, V4.S4", macros)) == 1
    assert len(messages(tmp_path, "arm64", "X", "#define X WORD $0x4ea28421 /* VADD V2.S4, V1.S4, V0.S4 */\n")) == 1
