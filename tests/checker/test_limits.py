"""Long input works, and input that would take too much is refused."""

import sys
import threading

import pytest

from gotool.checker import Checker, Config, expressions, guard
from gotool.source import FileSet, SourceFile
from gotool.syntax import nodes
from gotool.syntax.parser import parse_file
from gotool.types.sizes import Sizes


def lines(count, template):
    return "\n".join(template.format(i=i, j=i + 1) for i in range(count)) + "\n"


LONG = {
    "concatenation": "const s = " + " + ".join(['"abcde"'] * 20_000) + "\nvar _ [len(s)]int = [100_000]int{}",
    "literal": "var _ [100_000]int = [...]int{" + ", ".join(map(str, range(100_000))) + "}",
    "conditions": "func _(x int) bool { return " + " && ".join(["x > 1"] * 20_000) + " }",
    "else if": "func _(x int) int { " + "if x == 1 { return 1 } else " * 10_000 + "{ return 0 } }",
    "method chain": "type T int\nfunc (T) m() T\nvar _ = T(0)" + ".m()" * 10_000,
    "forward references": lines(5000, "type T{i} struct {{ next *T{j} }}") + "type T5000 int",
    "nested values": "type T0 int\n" + lines(20_000, "type T{j} struct {{ a T{i} }}") + "var _ = T20000{} == T20000{}",
    "type switch": lines(5000, "type T{i} int")
    + "func _(x any) { switch x.(type) {"
    + lines(5000, "case *T{i}:")
    + "} }",
    "calls below variables": lines(5000, "var w{i} = f{i}(); func f{i}() int {{ return f{j}() }}") + "func f5000() int",
    "wide embedding": "type W struct {"
    + lines(5000, "T{i}")
    + "}\n"
    + lines(5000, "type T{i} struct {{ f{i} int }}; var _ = W{{}}.f{i}"),
    "deep embedding": lines(1000, "type T{i} struct {{ T{j}; f{i} int }}; var _ = T0{{}}.f{i}") + "type T1000 int",
    "doubling generics": "type T0[P any] [1]P\n"
    + lines(60, "type T{j}[P any] struct {{ a, b T{i}[P] }}")
    + "var _ T60[int]",
}

EXCESSIVE = {
    "invalid shift count": "const _ = 1 << 9999999999",
    "malformed constant": "const _ = 1e999999999",
    "excessively long constant": "const _ = " + "1" * 20_000,
    "constant multiplication overflow": "const c0 = 3\n" + lines(60, "const c{j} = c{i} * c{i}"),
    "constant string is longer than": 'const c0 = "ab"\n' + lines(60, "const c{j} = c{i} + c{i}"),
    "parts when written out": "type A0 = int\n" + lines(60, "type A{j} = struct {{ a, b A{i} }}"),
    "type has more than": "func f[T any](T) struct{ a, b T } { panic(0) }\nvar _ = " + "f(" * 60 + "1" + ")" * 60,
    "instances": 'import "unsafe"\ntype T0[P any] [1]P\n'
    + lines(40, "type T{j}[P any] struct {{ a T{i}[T{i}[P]] }}")
    + "const _ = unsafe.Sizeof(T40[int]{})",
    "more than 20000 parts": "type G[T any] int\nfunc f[T any, U G[T]](T) U { panic(0) }\nvar p0 int\n"
    + lines(30_000, "var p{j} = &p{i}")
    + "var _ = f(p30000)",
    "embedded more than 1000 levels": lines(1001, "type T{i} struct {{ T{j} }}")
    + "type T1001 struct { f int }; var _ = T0{}.f",
    "more than 1000 levels deep": lines(1002, "type I{i} interface {{ I{j}; m{i}() }}") + "type I1002 any",
    "nested too deeply": lines(30_000, "const c{i} = c{j} + 1") + "const c30000 = 0",
}


def check(program, text):
    checker = program(p=f"package p\n{text}\n").checker()
    checker.check()
    return checker.diagnostics


@pytest.mark.parametrize("name", LONG)
def test_long_input_is_accepted(program, name):
    assert check(program, LONG[name]) == []


@pytest.mark.parametrize("message", EXCESSIVE)
def test_excessive_input_is_refused(program, message):
    limit = sys.getrecursionlimit()
    first, *_ = check(program, EXCESSIVE[message])
    assert message in first.message
    assert first.line > 1
    assert sys.getrecursionlimit() == limit


def test_a_large_tangle_of_initialisers_is_one_error(program):
    text = (
        lines(500, "var w{i} = f{i}(); func f{i}() int {{ return f{j}() + w{i} }}") + "func f500() int { return f0() }"
    )
    assert [error.message for error in check(program, text)] == ["initialization cycle for w0"]


def test_a_busy_struct_gives_the_same_selections_as_a_fresh_one(program):
    types = """type A struct { B; *C; own int }
    type B struct { D; twice, b int }
    type C struct { D; twice, c int; *A }
    type D struct { d, b int }
    func (*B) m()
    """
    uses = "".join(f"var _ string = A{{}}.{name}; " for name in ("b", "c", "d", "twice", "m", "D", "own", "none"))
    errors = check(program, types + f"{uses}\n" * 10)
    first, last = ([error.message for error in errors if error.line == line] for line in (7, 16))
    assert len(first) == 8
    assert last == first


def test_a_very_deep_type_is_printed_in_part(program):
    [error] = check(program, "var p0 int\n" + lines(30_000, "var p{j} = &p{i}") + "var _ int = p30000")
    assert f"(variable of type {'*' * 100}…)" in error.message


def test_checks_that_overlap_in_threads_share_the_recursion_limit(program):
    """The first check ends while the second is still under way."""
    usual, limits = sys.getrecursionlimit(), []
    second_started, first_ended = threading.Event(), threading.Event()

    def check_importing(pause):
        def importer(path):
            pause()
            limits.append(sys.getrecursionlimit())
            return program(q="package q").checker("q").declare()

        fileset = FileSet()
        file = parse_file(fileset, SourceFile("p.go", 'package p\nimport _ "q"\n'))
        Checker("p", fileset, [file], Config(importer, Sizes("arm64"))).check()

    second = threading.Thread(target=check_importing, args=[lambda: (second_started.set(), first_ended.wait(60))])
    check_importing(lambda: (second.start(), second_started.wait(60)))
    first_ended.set()
    second.join()
    assert (limits, sys.getrecursionlimit()) == ([guard.MAX_DEPTH] * 2, usual)


def test_an_internal_error_names_the_line_that_led_to_it(program, monkeypatch):
    monkeypatch.setitem(expressions.RULES, nodes.Slice, lambda cx, e: 1 // 0)
    with pytest.raises(ZeroDivisionError) as raised:
        check(program, "func _(s string) {\n\t_ = len(s[1:])\n}")
    assert raised.value.__notes__ == ["while checking p.go:3:10"]
