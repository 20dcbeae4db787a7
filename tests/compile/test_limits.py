"""Small programs that would cost far more than their size, if the compiler spelled everything out."""

import pytest

import gotool


def doubling(leaf, levels):
    return f"type T0 {leaf}\n" + "".join(f"type T{n + 1} struct{{ a, b T{n} }}\n" for n in range(levels))


@pytest.mark.parametrize(
    "text",
    [
        "func F() { g[int]() }; func g[T any]() { g[*T]() }",
        "func F() { g[int]() }; func g[T any]() { g[func(T, T)]() }",
        "func F() { L[int]{}.m() }; type L[T any] struct{}; func (L[T]) m() { L[[]T]{}.m() }",
    ],
)
def test_endless_instances_are_refused(load, text):
    with pytest.raises(gotool.OutsideSubset, match="type argument of more than 100 levels or 20,000 parts"):
        load(text)["F"]()


def test_type_arguments_that_double_keep_their_identity(load):
    chain = "".join(f"func g{n}[T any]() any {{ return g{n + 1}[func(T, T)]() }}\n" for n in range(12))
    package = load(f"""{chain}func g12[T any]() any {{ return (*T)(nil) }}
func F() (bool, bool) {{ return g0[byte]() == g0[uint8](), g0[byte]() == g0[int8]() }}""")
    assert package["F"]() == (True, False)


def test_structs_that_double_are_compared(load):
    last = ".b" * 16
    package = load(f"""{doubling("struct{ s string; f float64 }", 16)}
func F(f, g float64) bool {{ var x, y T16; x{last}.f, y{last}.f = f, g; return x == y }}""")
    nan = float("nan")
    assert [package["F"](*pair) for pair in [(1, 1), (1, 2), (0.0, -0.0), (nan, nan)]] == [True, False, True, False]


@pytest.mark.parametrize("text", [doubling("struct{}", 40), "type T40 [1 << 40]struct{}"], ids=["structs", "array"])
def test_empty_values_cost_nothing(load, text):
    package = load(f"{text}\nfunc same(x T40) T40 {{ return x }}; func F() bool {{ var x T40; return same(x) == x }}")
    assert package["F"]() is True


@pytest.mark.parametrize("value", ["", " = T{}"])
def test_a_deep_value_is_refused(load, value):
    with pytest.raises(gotool.OutsideSubset, match="value that is nested more than 100 levels"):
        load(f"type T {'[1]' * 1100}string; var x T{value}; func F() bool {{ return x == x }}")["F"]()


def test_a_sparse_literal_takes_no_room_among_the_constants(load):
    assert load("func F(n int) byte { return []byte{1 << 26: 1, 2, 3, 4, 5}[n] }")["F"](2**26 + 2) == 3


@pytest.mark.parametrize("link", ["var v{0} = next(v{1})", "var v{0} = f{0}(); func f{0}() int {{ return v{1} + 1 }}"])
def test_a_long_chain_of_initialisers(load, link):
    chain = "\n".join(link.format(n, n + 1) for n in range(150))
    package = load(f"{chain}\nvar v150 = 1; func next(n int) int {{ return n + 1 }}; func F() int {{ return v0 }}")
    assert package["F"]() == 151


@pytest.mark.parametrize("statement", ["println()", "g()"])
def test_the_time_limit_ends_a_loop_that_keeps_leaving_the_emulator(load, statement):
    package = load(f"func g() {{}}; func F() {{ for {{ {statement} }} }}")
    package.stand_in("g", lambda: None)
    package.time_limit = 0.1
    with pytest.raises(gotool.Fault) as caught:
        package["F"]()
    assert caught.value.kind == "time-limit"


def test_a_call_can_limit_the_size_of_an_object(load):
    text = "var table = make([]byte, 1<<21)\nfunc F(n int) int { defer clear(table); return len(make([]byte, n)) }"
    function, limited = load(text)["F"], gotool.Conditions(largest_object=1 << 20)
    for size in ((1 << 20) + 1, 900 << 20, 1 << 40):
        with pytest.raises(gotool.Fault, match="allocation size out of range"):
            function.call([size], limited)
    assert (function.call([1 << 20], limited), function(1 << 22)) == (1 << 20, 1 << 22)


def test_a_calls_blocks_leave_out_the_initialisers_that_it_needed(load):
    text = "func sum() (s int) { for i := range 9999 { s += i }; return }\nvar x = sum()\nfunc g() int { return x }"
    package = load(text + "\nfunc F() int { return g() }")
    function, before = package["F"], package.process.blocks
    assert function() == 9999 * 4999 and package.process.blocks - before < 100
