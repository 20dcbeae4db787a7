import pytest

import gotool
from gotool.asm.headers import Headers
from gotool.asm.preprocessor import Preprocessor
from gotool.packages.folders import DiskFolder
from gotool.source import SourceFile


def preprocess(text, **headers):
    folder = DiskFolder(".", {f"{name}.h": text.encode() for name, text in headers.items()})
    return Preprocessor(Headers(folder), {"GIVEN": "7"}, is_snippet=True).run(SourceFile("t.s", text))


@pytest.mark.parametrize(
    ("text", "want"),
    [
        ("A; B\nC // D", ["A", "B", "C"]),
        ("A /* x\ny */ B", ["A B"]),
        ('A "//" /* " */ B', ['A "//" B']),
        ("A GIVEN", ["A 7"]),
        ("#define F(a, b) b a\nF((1, 2), x y)", ["x y ( 1 , 2 )"]),
        ("#define F (a) b\nF", ["( a ) b"]),
        ("#define F() x\nF() F", ["x F"]),
        ("#define F(a) a(1)\n#define G(n) n+n\nF(G)", ["1 + 1"]),
        ("#define G(n) -n\n#define F G\nF(2)", ["- 2"]),
        ("#define F(a) ·a a·a a\nF(1)", ["·a a·a 1"]),
        ("#define F A \\\n B; \\ // c\n C\nx F y", ["x A", "B", "C y"]),
        ("#define F A \\\n\nF\nB", ["A", "B"]),
        ("#define F A\r\nF\r\n", ["A"]),
        ("#define F A\n#undef F\nF", ["F"]),
        ("#ifdef GIVEN\nA\n#else\nB\n#endif", ["A"]),
        ("#ifndef GIVEN\n#ifdef X\nA\n#else\nB\n#endif\n#else\nC\n#endif", ["C"]),
        ("#define F \\\n#ifdef X \\\nA \\\n#else \\\nB \\\n#endif\nF", ["B"]),
        ('#include "textflag.h"\nNOSPLIT|NOFRAME', ["4 | 512"]),
        ("A 0x1e+2, 1e+2, .5", ["A 0x1e + 2 , 1e+2 , .5"]),
    ],
)
def test_statements(text, want):
    assert [statement for statement, _ in preprocess(text)] == want


def test_a_header_in_another_folder_has_its_plain_path(tmp_path):
    (tmp_path / "p").mkdir()
    (tmp_path / "shared.h").write_text("A\n")
    preprocessor = Preprocessor(Headers(DiskFolder(str(tmp_path / "p"))), {}, is_snippet=True)
    ((_, origin),) = preprocessor.run(SourceFile("t.s", '#include "../shared.h"\n'))
    assert origin.source.name == str(tmp_path / "shared.h")


def test_origins_lead_through_macros():
    text = '#include "m.h"\n/*\n*/\nA; OUTER; B'
    origins = preprocess(text, m="#define INNER I\n#define OUTER \\\n X \\\n INNER")
    assert {text: [str(step) for step in origin.chain()] for text, origin in origins} == {
        "A": ["t.s:4"],
        "X": ["t.s:4", "m.h:3"],
        "I": ["t.s:4", "m.h:4", "m.h:1"],
        "B": ["t.s:4"],
    }


DOUBLING = "#define M0 x x x x x x x x\n" + "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(60)) + "M60"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("#define A A\nA", 2, "recursive macro invocation"),
        ("#define A(x) A(x x)\nA(1)", 2, "more than the limit"),
        pytest.param(DOUBLING, 62, "more than the limit", id="doubling"),
        ('#include "self.h"', 1, "include itself"),
        ('\n#include "absent.h"', 2, "cannot find absent.h"),
        ("#include <textflag.h>", 1, "quoted name"),
        ("#define A 1\n#define A 1", 2, "redefinition of macro: A"),
        ("#define A(x, x) 1", 1, "bad parameter list"),
        ("#define A(x) x\nA(1, 2)", 2, "want 1, got 2"),
        ("#define A(x) x\nA(1", 2, "unterminated"),
        ("#ifdef A\nB", 1, "unclosed #ifdef"),
        ('#include\u00a0"textflag.h"', 1, "NO-BREAK SPACE"),
        ("#endif", 1, "unmatched #endif"),
        ("#if 1\n#endif", 1, "unexpected token after '#': if"),
    ],
)
def test_errors(text, line, message):
    with pytest.raises(gotool.SourceError) as raised:
        preprocess(text, self='#include "self.h"')
    (diagnostic,) = raised.value.diagnostics
    assert message in diagnostic.message
    assert diagnostic.line == line


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("// sums\rADD $1, R4\r", "bare carriage return"),
        ("#ifdef A\n#endif A\n", "expected newline after #endif"),
        ("#line twelve\n", "expected a number and a quoted name"),
        (".text\n", "directive of the GNU assembler"),
        ("ADD r3, R4\n", "Go writes registers in capitals"),
    ],
)
def test_slips_are_named(text, message):
    with pytest.raises(gotool.SourceError, match=message):
        gotool.assemble(text, arch="ppc64")


CONSTANTS = '// generated\n\n#define A 1\n#define B -2\n#define S "a // b"\n#define C A\n'


def test_a_header_of_constants_acts_like_any_other():
    text = '#include "k.h"\nX A, B, S, C\n#undef A\n#ifdef B\nX C\n#endif'
    assert [statement for statement, _ in preprocess(text, k=CONSTANTS)] == ['X 1 , - 2 , "a // b" , 1', "X A"]


@pytest.mark.parametrize(("text", "more"), [("#define B 3", ""), ("", "#define B 3\n")])
def test_redefining_a_headers_constant_names_its_line(text, more):
    with pytest.raises(gotool.SourceError, match=r"(?s)redefinition of macro: B.*k\.h:4"):
        preprocess(f'#include "k.h"\n{text}', k=CONSTANTS + more)


def test_an_arm_that_is_not_taken_hides_all_that_is_nested_in_it():
    text = "#ifndef A\n" * 5000 + "#ifdef A\n#ifdef B\n#else\nX\n#endif\n#else\nY\n#endif\n" + "#endif\n" * 5000 + "Z"
    assert [statement for statement, _ in preprocess(text)] == ["Y", "Z"]
