"""Identity, type sets, lookup and implementation, asked directly."""

import pytest

from gotool.types.format import Printer
from gotool.types.identity import identical, type_set
from gotool.types.implements import implements, implements_cause, unsatisfied
from gotool.types.lookup import lookup, method_set
from gotool.types.model import INT, INVALID, STRING_TYPE, Alias, Named, Slice, TypeParam
from gotool.types.objects import Package, Scope, TypeName, Var
from gotool.types.predicates import comparable, strictly_comparable
from gotool.types.substitute import instantiate

SHOW = Printer(lambda package: "")
DECLARATIONS = """
type Inner struct{ x, y int }
func (Inner) Get() int { return 0 }
func (*Inner) Set(int) {}
type Other struct{ y int }
type Outer struct { Inner; *Other; z int }
type Left struct{ Inner }
type Diamond struct { Outer; Left }
type Ring struct{ *Ring }
type Handle *Inner
type List[T any] struct { next *List[T]; value T }
func (l *List[E]) Push(e E) []E { return nil }
type Set[T comparable] = map[T]bool
type Getter interface{ Get() int }
type Number interface{ ~int | ~float64 }
type Narrowed interface{ Number; int | string }
type Merged interface{ int | Number }
type Keys interface{ comparable; int | []int | [1]any }
type Nothing interface{ int; string }
type Loop1 interface{ m() interface{ Loop1 } }
type Loop2 interface{ m() interface{ Loop2 } }
type Celsius float64
func Map[S ~[]E, E any](s S, f ...func(E) E) (S, error) { return s, nil }
const Third = 1.0 / 3
"""


@pytest.fixture(scope="module")
def T(declare):
    return declare(DECLARATIONS)


@pytest.mark.parametrize(
    ("x", "y", "same"),
    [
        ("[]byte", "[]uint8", True),
        ("func(a int) (b rune)", "func(int) int32", True),
        ("func(...int)", "func([]int)", False),
        ("Set[int]", "map[int]bool", True),
        ("List[[2]int]", "List[[2]int]", True),
        ("List[int]", "List[uint]", False),
        ("chan int", "<-chan int", False),
        ('struct{a int "x"}', "struct{a int}", False),
        ("struct{Inner}", "struct{Inner Inner}", False),
        ("interface{Getter}", "interface{Get() int}", True),
        ("interface{Loop1}", "interface{Loop2}", True),
        ("Celsius", "float64", False),
    ],
)
def test_identity(T, x, y, same):
    assert identical(T(x), T(y)) == identical(T(y), T(x)) == same


@pytest.mark.parametrize(
    ("name", "terms"), [("Narrowed", "int"), ("Merged", "~int | ~float64"), ("Keys", "int"), ("Nothing", "")]
)
def test_type_sets(T, name, terms):
    assert SHOW.terms(type_set(T.package.scope[name].type.underlying).terms) == terms


def test_comparability(T):
    types = [T(text) for text in ("Outer", "[1]any", "struct{f func()}")]
    assert [(comparable(type), strictly_comparable(type)) for type in types] == [(1, 1), (1, 0), (0, 0)]


def test_lookup(T):
    def find(type, name, **options):
        return lookup(T(type), name, T.package, **options)

    assert (find("Outer", "x").path, find("Outer", "x").indirect, find("*Outer", "z").indirect) == ((0, 0), False, True)
    assert find("Outer", "y").ambiguous and find("Diamond", "x").ambiguous
    assert find("Outer", "Set").needs_pointer and find("Outer", "Set", addressable=True).object
    assert find("Handle", "x").object and not find("Handle", "Get").object
    assert find("Ring", "absent").object is find("*Getter", "Get").object is None
    assert lookup(T("Inner"), "x", Package("q", "q")).object is None


def test_method_sets(T):
    sets = [[method.name for method in method_set(T(type))] for type in ("Outer", "*Outer", "Diamond", "Getter")]
    assert sets == [["Get"], ["Get", "Set"], [], ["Get"]]


@pytest.mark.parametrize(
    ("type", "interface", "cause"),
    [
        ("Outer", "Getter", ""),
        ("Inner", "interface{Set(int)}", "(method Set has pointer receiver)"),
        ("Inner", "interface{x()}", "(Inner.x is a field, not a method)"),
        ("Diamond", "Getter", "(ambiguous selector Diamond.Get)"),
        ("*Getter", "Getter", "(type *Getter is pointer to interface, not interface)"),
        ("Inner", "interface{Get()}", "(wrong type for method Get)\n\t\thave Get() int\n\t\twant Get()"),
        ("Inner", "interface{GET()}", "(missing method GET)\n\t\thave Get() int\n\t\twant GET()"),
    ],
)
def test_implementation(T, type, interface, cause):
    assert implements(T(type), T(interface)) == (not cause)
    assert implements_cause(T(type), T(interface), SHOW) == (cause and f"{type} does not implement {interface} {cause}")


def satisfies(type, constraint, go_minor=27):
    param = TypeParam(TypeName("P", constraint), 0, constraint)
    return unsatisfied([param], [type], SHOW, go_minor) is None


def test_constraints(T):
    number, narrowed = (T.package.scope[name].type for name in ("Number", "Narrowed"))
    assert satisfies(T("Celsius"), number) and satisfies(narrowed, number) and not satisfies(number, narrowed)
    only_comparable = T.package.scope.find("comparable").type
    assert satisfies(T("any"), only_comparable) and not satisfies(T("any"), only_comparable, go_minor=19)


def test_instances(T):
    instance = instantiate(T.package.scope["List"].type, [STRING_TYPE])
    assert instance.underlying.fields[0].type.element is instance
    assert str(instance.method("Push")) == "func (*p.List[string]).Push(e string) []string"
    signature = instantiate(T.package.scope["Map"].type, [Slice(INT), INT])
    assert str(signature) == "func(s []int, f ...func(int) int) ([]int, error)"


def test_objects_print_as_declarations(T):
    assert [str(T.package.scope[name]) for name in ("Map", "Set", "Celsius", "Third")] == [
        "func p.Map[S ~[]E, E any](s S, f ...func(E) E) (S, error)",
        "type p.Set[T comparable] = map[T]bool",
        "type p.Celsius float64",
        "const p.Third untyped float",
    ]


def test_objects_are_made_and_resolved_once_on_demand():
    steps = []

    def resolve(variable):
        steps.append("resolve")
        variable.type = INT

    def make(name):
        steps.append("make")
        variable = Var(name, INVALID)
        variable.resolver = resolve
        return variable

    scope = Scope()
    scope.pending = {"v": make}
    assert ("v" in scope, scope.names(), steps) == (True, ["v"], [])
    assert (Scope(scope).find("v").type, scope["v"].type, steps) == (INT, INT, ["make", "resolve"])


def test_unfinished_and_circular_declarations_read_as_invalid():
    named, alias = Named(TypeName("N", INVALID)), Alias(TypeName("A", INVALID))
    named.rhs = alias
    assert (named.underlying, named.complete, alias.actual) == (INVALID, False, INVALID)
    alias.rhs = alias
    assert named.underlying is alias.actual is INVALID
    alias.rhs = INT
    assert named.underlying is alias.actual is INT
