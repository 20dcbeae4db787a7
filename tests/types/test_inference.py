import pytest

from gotool import SourceError

DECLARATIONS = """
type Names []string
type Box[T any] struct{}
func (Box[T]) Get() (t T) { return }
type Counter int
func (*Counter) Reset() {}
var names Names
var strings []string
var both chan int
var receiving <-chan int
func pair[T any](a, b T) T { return a }
func first[S ~[]E, E any](s S) E { return s[0] }
func get[T any](interface{ Get() T }) (t T) { return }
func fresh[T any, P interface{ *T; Reset() }]() P { return nil }
func apply[A, B any](a A, f func(A) B) B { return f(a) }
func wrap[T any](t T) []T { return nil }
func circular[A []B, B []A]() {}
"""


@pytest.fixture(scope="module")
def type_of(declare):
    return declare(DECLARATIONS)


@pytest.mark.parametrize(
    ("call", "type"),
    [
        ("pair(1, 2.5)", "float64"),
        ("pair(1, int8(2))", "int8"),
        ("pair(strings, names)", "p.Names"),
        ("pair(names, strings)", "p.Names"),
        ("pair(both, receiving)", "<-chan int"),
        ("first(names)", "string"),
        ("get(Box[bool]{})", "bool"),
        ("fresh[Counter]()", "*p.Counter"),
        ("apply(names, wrap)", "[]p.Names"),
        ("apply(names, first)", "string"),
    ],
)
def test_inferred(type_of, call, type):
    assert str(type_of(call)) == type


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('pair(1, "a")', "mismatched types untyped int and untyped string (cannot infer T)"),
        ("pair(names, both)", "type chan int of both does not match inferred type Names for T"),
        ("get(names)", "type Names of names does not match interface{Get() T} (cannot infer T)"),
        ("first(both)", "S (type chan int) does not satisfy ~[]E"),
        ("wrap(nil)", "cannot infer T"),
        ("circular()", "cannot infer A"),
    ],
)
def test_not_inferred(type_of, call, message):
    with pytest.raises(SourceError) as caught:
        type_of(call)
    assert message in str(caught.value)
