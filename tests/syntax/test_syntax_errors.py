"""Each mistake gets one clear message, and the parser goes on to the next."""

import pytest

from gotool.source import FileSet, SourceError, SourceFile
from gotool.syntax.literals import rune_value, string_value
from gotool.syntax.parser import parse_file


def errors(text):
    with pytest.raises(SourceError) as caught:
        parse_file(FileSet(), SourceFile("x.go", text))
    return caught.value.diagnostics


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("x := @)", "expected operand, found ')'"),
        ("f(a @b)", "missing ',' in argument list"),
        ("_ = T{1@\n}", "missing ',' before newline in composite literal"),
        ("_ = a @= b", "expected '==', found '='"),
        (
            "if @x := 1 {}",
            "expected boolean expression, found assignment (missing parentheses around composite literal?)",
        ),
        ("if @{}", "missing condition in if statement"),
        ("if x {} else @y", "expected if statement or block, found y"),
        ("x.@+", "expected selector or type assertion, found '+'"),
        ("defer f@", "expression in defer must be function call"),
        ("_ = s[1@::2]", "middle index required in 3-index slice"),
        ("var x@\n", "expected type, found newline"),
        ("var f func(a, b int, c@)", "missing parameter type"),
        ("var f func(a @...int, b int)", "can only use ... with final parameter"),
        ("type T[P any, Q@] int", "missing type constraint"),
        ('_ = @"abc\n', "string literal not terminated"),
        ('_ = "a\\@q"', "unknown escape sequence"),
        ("_ = @'ab'", "illegal rune literal"),
        ("_ = 07@8", "invalid digit '8' in octal literal"),
        ("_ = 1@__0", "'_' must separate successive digits"),
        ("_ = 0x1.8@", "hexadecimal mantissa requires a 'p' exponent"),
        ("_ = 1e+@", "exponent has no digits"),
        ("@/* open", "comment not terminated"),
        ("_ = @\u201ca\u201d", "curly quotation mark '\u201c' (use neutral '\"')"),
        ("x@\u00a0:= 1", "illegal character U+00A0"),
        ("a@\u00b2 := 1", "illegal character U+00B2 '\u00b2'"),
    ],
)
def test_message_and_place(marked, message):
    (found,) = errors("package p; func f() {\n" + marked.replace("@", "") + " }\n")
    assert (found.line, found.column, found.message) == (2, marked.index("@") + 1, message)


def test_invisible_characters_are_named():
    assert "no-break space" in errors("package\u00a0p")[0].notes[0]
    assert "zero width space" in errors("package p\u200b")[0].notes[0]


def test_the_way_a_file_was_saved_is_named():
    assert "carriage return" in errors("// a\rpackage p\r")[0].notes[0]
    assert "UTF-16" in errors("package p\n".encode("utf-16-le").decode())[0].notes[0]


def test_several_mistakes_are_each_reported_once():
    found = errors(
        "package p\n"
        "type T struct {\n\ta, int 1\n\tb map[int]\n}\n"
        "func f() {\n\tx := (1 +)\n\tfor i := ; i < 1; i++ {\n\t}\n\tg(1, 2\n}\n"
        "func g()\n{\n}\n"
        "var y = 09\n"
    )
    assert [each.line for each in found] == [3, 4, 7, 8, 10, 13, 15]


def test_a_missing_brace_is_traced_to_where_it_opened():
    first, second = errors("package p\nfunc f() {\n\tif x {\n}\nfunc (T) g() {\n\tx +\n}\n")
    assert (first.line, first.notes) == (5, ("the '{' on line 2 is still open here",))
    assert second.line == 7


def test_there_are_at_most_a_hundred():
    assert len(errors("package p\n" + "var\t1\n" * 5000)) == 100


def test_literal_values():
    assert string_value('"é\\xff\\377\\u00e9\\n\\""') == b'\xc3\xa9\xff\xff\xc3\xa9\n"'
    assert string_value("`a\r\n\\n`") == b"a\n\\n"
    assert [rune_value(text) for text in ("'é'", "'\\''", "'\\xff'", "'\\U0010FFFF'")] == [0xE9, 39, 255, 0x10FFFF]
