"""The side tables."""

from fractions import Fraction

import pytest

import gotool
from gotool.checker import Info
from gotool.syntax import nodes
from gotool.syntax.printer import expr_string

SOURCE = """package p
type inner struct{ depth int }
type outer struct{ name string; *inner }
func pick[T any](a, b T) T { return a }
var late, early = early + 1, compute()
var quotient, remainder = divide()
var base = 2
func compute() int { return base }
func divide() (int, int) { return late, 0 }
func f(o outer, n uint, x any) {
    var wide int64 = 1<<n + (3 * 4)
    var ratio float32 = 0.1
    wide = int64(len(o.name) + o.depth)
    _, _ = pick(ratio, 2), wide
    switch v := x.(type) {
    case string:
        _ = v
    default:
    }
}
"""


@pytest.fixture
def info(program):
    info = Info()
    checker = program(p=SOURCE).checker(info=info)
    checker.check()
    assert checker.diagnostics == []
    return info


def operands(info, text):
    return [str(x) for e, x in sorted(info.operands.items(), key=lambda item: item[0].pos) if expr_string(e) == text]


def test_untyped_operands_have_the_type_of_their_context(info):
    assert operands(info, "1 << n") == ["1 << n (value of type int64)"]
    assert operands(info, "1")[-1] == "1 (constant of type int64)"
    assert operands(info, "(3 * 4)") == ["(3 * 4) (constant 12 of type int64)"]
    assert operands(info, "3") == ["3 (untyped int constant)"]
    assert operands(info, "2")[-1] == "2 (constant of type float32)"


def test_a_call_of_a_builtin_has_its_id(info):
    assert {expr_string(e) for e, x in info.operands.items() if x.builtin == "len"} == {"len", "len(o.name)"}


def test_every_use_leads_to_a_definition(info):
    [wide] = [declared for name, declared in info.defs.items() if name.name == "wide"]
    assert [used for name, used in info.uses.items() if name.name == "wide"] == [wide, wide]
    [file] = [node for node in info.scopes if isinstance(node, nodes.File)]
    unresolved = {
        node.name for node in file.walk() if isinstance(node, nodes.Ident) and node not in info.defs | info.uses
    }
    assert unresolved == {"p", "_", "v"}


def test_selections_give_the_path_through_embedded_fields(info):
    found = {expr_string(e): (selection.path, selection.indirect) for e, selection in info.selections.items()}
    assert found == {"o.name": ((0,), False), "o.depth": ((1, 0), True)}


def test_instances_give_the_inferred_type_arguments(info):
    [(name, (args, instance))] = info.instances.items()
    assert (name.name, [str(arg) for arg in args], str(instance)) == (
        "pick",
        ["float32"],
        "func(a float32, b float32) float32",
    )


def test_each_clause_of_a_type_switch_has_a_variable_of_its_own(info):
    clauses = {node: v for node, v in info.implicits.items() if v.name == "v"}
    assert [str(v) for v in clauses.values()] == ["var v string", "var v any"]
    assert all(info.scopes[clause]["v"] is v for clause, v in clauses.items())


def test_variables_are_initialised_after_those_they_need(info):
    order = [[variable.name for variable in variables] for variables, _ in info.init_order]
    assert order == [["base"], ["early"], ["late"], ["quotient", "remainder"]]


def test_objects_print_as_declarations():
    result = gotool.check(
        source="""package p
import "io"
type Shape interface{ Area() int }
type Box[T any] struct{ item T }
func (Box[U]) get(r io.Reader) { read := r.Read; _ = read }
"""
    )
    printed = {str(each) for table in (result.info.defs, result.info.uses) for each in table.values()}
    assert printed >= {
        "func (p.Shape).Area() int",
        "func (io.Reader).Read(p []byte) (n int, err error)",
        "field item T",
        "var r io.Reader",
        "var read func(p []byte) (n int, err error)",
        "type any = interface{}",
    }
    assert [str(instance) for _, instance in result.info.instances.values()] == ["p.Box[U]"]


def test_results_behave_as_python_values():
    result = gotool.check(source="package p\nconst Half = 0.5\ntype Pair struct{ a byte; b int32 }")
    assert list(result) == ["Half", "Pair"]
    assert "Half" in result and "Whole" not in result
    assert result["Half"].value == 0.5 == Fraction(1, 2) == result["Half"].value != 1
    assert result.sizes.offsets(result["Pair"].type) == [0, 4]


def test_the_members_of_an_instance_lead_back_to_their_declarations():
    source = "package p\ntype Box[T any] struct{ v T }\nfunc (b Box[T]) Get() T\nvar _, _ = Box[int]{}.v, Box[int].Get"
    info = gotool.check(source=source).info
    declared = {name.name: each for name, each in info.defs.items()}
    used = {name.name: each for name, each in info.uses.items()}
    assert (str(used["v"].type), str(used["Get"].type)) == ("int", "func() int")
    assert (used["v"].origin, used["Get"].origin) == (declared["v"], declared["Get"])
