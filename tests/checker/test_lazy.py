"""A lazy check does only the work that the declarations asked for need."""

import subprocess
import sys

import pytest

from gotool.checker import Info, Mode
from gotool.source import SourceFile
from gotool.syntax.parser import parse_expr

LIBRARY = "package lib\nconst Size = 4\ntype Word uint32\nfunc (Word) Bits() int { return broken }\n"
MAIN = """package p
import ("absent"; "lib"; other "unneeded")
type State struct { words [lib.Size * 2]lib.Word; next *State }
func block(s *State, p []byte) (n int) { return undefinedInBody }
var table = [...]uint8{1, 2: count + 1}
const count = len(State{}.words)
var wrong absent.T = other.F()
"""


def test_imports_a_package_only_when_one_of_its_names_is_needed(program):
    packages = program(p=MAIN, lib=LIBRARY)
    checker = packages.checker()
    checker.declare()
    assert packages.imported == []
    assert str(checker.lookup("block").type) == "func(s *p.State, p []byte) (n int)"
    assert str(checker.lookup("State").type.underlying) == "struct{words [8]lib.Word; next *p.State}"
    assert packages.imported == ["lib"]
    assert checker.lookup("nothing") is None
    assert checker.diagnostics == []


def test_reports_the_errors_of_what_is_asked_for(program):
    checker = program(p=MAIN, lib=LIBRARY).checker()
    checker.lookup("wrong")
    assert [each.message for each in checker.diagnostics] == [
        "could not import absent (no such package)",
        "could not import unneeded (no such package)",
    ]


def test_objects_resolve_when_read(program):
    assert program(p=MAIN, lib=LIBRARY).checker().declare().scope["count"].value == 8


@pytest.mark.parametrize(("line", "name"), [('import "odd"', "even.Size"), ('import . "odd"', "Size")])
def test_finds_a_name_that_the_import_path_does_not_suggest(program, line, name):
    checker = program(p=f"package p\n{line}\nconst n = {name}\n", odd="package even\nconst Size = 2\n").checker()
    assert checker.lookup("n").value == 2


def test_an_import_may_hide_a_predeclared_name(program):
    checker = program(p='package p\nimport "copy"\nconst n = copy.N\n', copy="package copy\nconst N = 3\n").checker()
    assert checker.lookup("n").value == 3


def test_a_likely_import_name_does_not_hide_the_packages_own(program):
    source = 'package p\nimport "odd"\nconst odd = 1\nconst n = odd + even.Size\n'
    assert program(p=source, odd="package even\nconst Size = 2\n").checker().lookup("n").value == 3


def test_gives_the_constants_in_an_initialiser(program):
    info = Info()
    checker = program(p=MAIN, lib=LIBRARY).checker(info=info)
    first, keyed = checker.initializer(checker.lookup("table")).elements
    assert [info.operands[e].value for e in (first, keyed.key)] == [1, 2]


@pytest.mark.parametrize(
    ("text", "mode", "description"),
    [
        ("1 << 62", Mode.CONSTANT, "1 << 62 (untyped int constant 4611686018427387904)"),
        ("lib.Word(count)", Mode.CONSTANT, "lib.Word(count) (constant 8 of uint32 type lib.Word)"),
        ("table[1]", Mode.VARIABLE, "table[1] (variable of type uint8)"),
        ("lib.Word.Bits", Mode.VALUE, "lib.Word.Bits (value of type func(lib.Word) int)"),
        ("map[int]bool{}[1]", Mode.MAP_INDEX, "map[int]bool{}[1] (map index expression of type bool)"),
        ("any(1).(int)", Mode.COMMA_OK, "any(1).(int) (comma, ok expression of type int)"),
        ("println()", Mode.NO_VALUE, "println() (no value)"),
        ("len", Mode.BUILTIN, "len (built-in)"),
        ("[]State", Mode.TYPE, "[]State (type)"),
        ("nil", Mode.NIL, "nil"),
        ("nothing", Mode.INVALID, "nothing (invalid operand)"),
    ],
)
def test_evaluates_an_expression(program, text, mode, description):
    packages = program(p=MAIN, lib=LIBRARY)
    operand = packages.checker().evaluate(parse_expr(packages.fileset, SourceFile("e", text)))
    assert (operand.mode, str(operand)) == (mode, description)


def test_statements_and_inference_are_not_imported_up_front():
    code = "import sys, gotool.checker; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "gotool.checker.declarations" in modules
    assert not {"gotool.checker.statements", "gotool.checker.generics", "gotool.types.infer"} & set(modules)


def test_evaluates_an_expression_over_a_functions_parameters(program):
    packages = program(p=MAIN, lib=LIBRARY)
    checker = packages.checker()
    e = parse_expr(packages.fileset, SourceFile("e", "len(p) >= lib.Size && s != nil"))
    assert str(checker.evaluate(e, checker.lookup("block").type.params).type) == "untyped bool"
    assert checker.diagnostics == []
