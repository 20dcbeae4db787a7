"""A package that has a fallback in Go does not pass unless its assembly was compared with something."""

import pytest
from planted import summing
from twinned import ADD_UP, F, verify, write

RIGHT, WRONG = summing(), summing("ADD $1, R6")
ABSENT = 'import "example.com/cpu"\n'  # A module that has not been downloaded, so that no caller can be run.
CALLS_VARIABLE = "func Total(p []byte) uint64 { return sum(p) }"
CALLS_FIELD = "func Total(p []byte) uint64 { return ops.sum(p) }"
CHOICES = {
    "init": "var sum func([]byte) uint64\n"
    f"func init() {{ if cpu.X {{ sum = f }} else {{ sum = slow }} }}\n{CALLS_VARIABLE}",
    "helpers": "var sum func([]byte) uint64\nfunc fast() { sum = f }\nfunc plain() { sum = slow }\n"
    f"func init() {{ if cpu.X {{ fast() }} else {{ plain() }} }}\n{CALLS_VARIABLE}",
    "default": f"var sum = slow\nfunc init() {{ if cpu.X {{ sum = f }} }}\n{CALLS_VARIABLE}",
    "field": "var ops struct{ sum func([]byte) uint64 }\n"
    f"func init() {{ ops.sum = slow; if cpu.X {{ ops.sum = f }} }}\n{CALLS_FIELD}",
    "literal": "type table struct{ sum func([]byte) uint64 }\nvar ops = &table{sum: slow}\n"
    f"func init() {{ if cpu.X {{ ops = &table{{sum: f}} }} }}\n{CALLS_FIELD}",
    "return": "func Total(p []byte) uint64 { if cpu.X && len(p) > 3 { return f(p) }; return slow(p) }",
    "negated": "func Total(p []byte) uint64 { if len(p) < 4 || !cpu.X { return slow(p) }; return f(p) }",
    "else": "func Total(p []byte) (n uint64) { if cpu.X { n = f(p) } else { n = slow(p) }; return }",
    "bare return": "func Total(p []byte, n *uint64) { if cpu.X { *n = f(p); return }; *n = slow(p) }",
    "switch": "var hasX = cpu.X\n"
    "func Total(p []byte) uint64 { switch { case hasX: return f(p); default: return slow(p) } }",
}


def package(folder, body, code, **options):
    write(folder, "arm64", body, ours=f"{code}\n{F}", shared=f"func slow{ADD_UP}", **options)
    return verify(folder)


@pytest.mark.parametrize("choice", CHOICES)
def test_the_function_that_is_chosen_in_its_place_is_the_twin(tmp_path, choice):
    right = package(tmp_path / "right", RIGHT, ABSENT + CHOICES[choice])
    assert (right.exit_status, right.functions[0].compared_with) == (0, ["slow"])
    wrong = package(tmp_path / "wrong", WRONG, ABSENT + CHOICES[choice])
    assert wrong.exit_status and "the twin slow gives" in str(wrong)


@pytest.mark.parametrize(
    "code",
    [
        "func Total(p []byte, hasBias bool) uint64 { if hasBias { return f(p) }; return slow(p) }",
        "var biased = true\nfunc Total(p []byte) uint64 { if biased { return f(p) }; return slow(p) }",
        "var hasX = true\nfunc Total(p []byte) uint64 { if hasX { return f(p) - 1 }; return slow(p) }",
        "var hasX = true\nfunc Total(p []byte) (n uint64) { if hasX { n = f(p) }; n = slow(p); return }",
        "var hasX = true\nfunc Total(p []byte) (n uint64) { if hasX { n = f(p); n--; return }; n = slow(p); return }",
        f"var sum = slow\nfunc Bias(on bool) {{ if on {{ sum = f }} }}\n{CALLS_VARIABLE}",
        f"var sum = slow\nfunc Bias() {{ sum = f }}\n{CALLS_VARIABLE}",
        f"var sum = slow\nfunc bias() {{ sum = f }}\nfunc Bias() {{ bias() }}\n{CALLS_VARIABLE}",
        "var a, b = f, slow\nfunc Total(p []byte) uint64 { return a(p) + b(p) }",
        "var t [2]func([]byte) uint64\nfunc init() { i := 0; t[i] = f; i++; t[i] = slow }\n"
        "func Total(p []byte) uint64 { return t[0](p) }",
        "type T struct{ sum func([]byte) uint64 }\nfunc A() (t T) { t.sum = f; return }\n"
        "func B() (t T) { t.sum = slow; return }\nfunc (t T) Total(p []byte) uint64 { return t.sum(p) }",
    ],
)
def test_a_function_for_other_work_is_no_twin(tmp_path, code):
    result = package(tmp_path, WRONG, code)
    assert (result.exit_status, result.functions[0].compared_with) == (0, [])


@pytest.mark.parametrize(
    ("head", "ours", "advice"),
    [
        ("func Total(p []byte) uint64", "seen := map[int]bool{}; seen[1] = true; return f(p)", "a map is outside"),
        ("func Total(p []byte) uint64", "if len(p) > 1<<30 { return f(p) }; return slow(p)", "//gotool:twin"),
        ("func Total(p []byte, c chan int) uint64", "c <- 1; return f(p)", "c is a chan int"),
    ],
)
def test_a_fallback_that_was_not_compared_leaves_it_undecided(tmp_path, head, ours, advice):
    pure = f"{head} {{ return slow(p) }}"
    result = package(tmp_path / "plain", WRONG, f"{head} {{ {ours} }}", pure=pure)
    assert result.exit_status == 4
    assert "Total has a fallback in Go" in result.functions[0].reason and advice in result.functions[0].reason
    assert package(tmp_path / "hinted", RIGHT, f"{head} {{ {ours} }}\n//gotool:twin slow", pure=pure).exit_status == 0


def test_a_hidden_caller_with_a_twin_is_compared(tmp_path):
    ours = "func near(p []byte) uint64 { return f(p) }\nfunc far(p []byte) uint64 { return near(p) }"
    options = {
        "pure": "func far(p []byte) uint64 { return slow(p) }",
        "api": "var seen = map[int]int{}\nfunc Total(p []byte) uint64 { seen[0]++; return far(p) }",
    }
    right = package(tmp_path / "right", RIGHT, ours, **options)
    assert (right.exit_status, right.functions[0].compared_with) == (0, ["far (pure.go)"])
    assert package(tmp_path / "wrong", WRONG, ours, **options).exit_status


def test_shared_code_that_needs_the_assembly_is_no_fallback(tmp_path):
    api = "var seen = map[int]int{}\nfunc Total(p []byte) uint64 { seen[0]++; return f(p) }"
    assert package(tmp_path, WRONG, "", api=api).exit_status == 0


@pytest.mark.parametrize(
    ("declaration", "body", "call"),
    [("func f(p []byte)", "MOV p+0(FP), R4", "f(p)"), ("func f() uint64", "MOV $1, R4 | MOV R4, ret+0(FP)", "f()")],
)
def test_what_makes_nothing_of_its_arguments_needs_no_comparison(tmp_path, declaration, body, call):
    ours = f"{declaration}\nfunc Total(p []byte) uint64 {{ {call}; return slow(p) }}"
    pure = "func Total(p []byte) uint64 { return slow(p) }"
    write(tmp_path, "arm64", body, ours=ours, shared=f"func slow{ADD_UP}", pure=pure)
    assert verify(tmp_path).exit_status == 0


TEST_HEAD = """import ("flag"; "testing"; "example.com/assert")
var long = flag.Bool("long", false, "")
func init() { flag.Parse() }
func TestF(t *testing.T) { assert.Zero(t, f(nil)) }
"""


@pytest.mark.parametrize("name", ["fRef", "naiveF", "referenceF", "f_generic"])
def test_a_reference_in_a_test_is_the_twin_where_there_is_no_fallback(tmp_path, name):
    test = f"{TEST_HEAD}func {name}(p []byte) uint64 {{ return helper(p) }}"
    files = {"f_test": test, "helper_test": f"func helper{ADD_UP}"}
    right = package(tmp_path / "right", RIGHT, "", **files)
    assert (right.exit_status, right.functions[0].compared_with) == (0, [name])
    wrong = package(tmp_path / "wrong", WRONG, "", **files)
    assert wrong.exit_status and f"the twin {name} gives" in str(wrong) and "--tests" in str(wrong)


def test_so_is_one_for_its_caller(tmp_path):
    files = {"api": "func Total(p []byte) uint64 { return f(p) }", "f_test": f"{TEST_HEAD}func totalRef{ADD_UP}"}
    assert package(tmp_path / "right", RIGHT, "", **files).functions[0].compared_with == ["totalRef"]
    assert package(tmp_path / "wrong", WRONG, "", **files).exit_status == 1


@pytest.mark.parametrize(
    "test",
    [
        "func fRef(p []byte) uint64 { return f(p) + 1 }",
        "func fRef(p []byte, n int) uint64 { return uint64(len(p) + n) }",
        "func fRef(p []byte) uint64 { return 1 }",
        "func F(p []byte) uint64 { return uint64(len(p)) }",
        "/*\nfunc fRef(p []byte) uint64 { return uint64(len(p)) }\n*/",
    ],
)
def test_other_functions_of_a_test_are_not(tmp_path, test):
    result = package(tmp_path, RIGHT, "", f_test=TEST_HEAD + test)
    assert (result.exit_status, result.functions[0].compared_with) == (0, [])


@pytest.mark.parametrize(
    ("reference", "other", "cause"),
    [
        (f"func fRef{ADD_UP}", "func g( {", "g_test.go:3"),
        (f"func fRef{ADD_UP}\nfunc g( {{", "", "f_test.go:13"),
        ("func fRef(p []byte) uint64 { return nope(p) }", "", "undefined: nope"),
    ],
)
def test_a_slip_in_the_tests_does_not_turn_the_reference_off(tmp_path, reference, other, cause):
    result = package(tmp_path, WRONG, "", f_test=TEST_HEAD + reference, g_test=other)
    assert result.exit_status == 4
    assert "its twin fRef does not compile" in result.functions[0].reason and cause in result.functions[0].reason


def test_a_fallback_comes_before_a_test(tmp_path):
    total = "func Total(p []byte) uint64 {{ return {}(p) }}".format
    test = f"{TEST_HEAD}func fRef(p []byte) uint64 {{ return uint64(len(p)) }}"
    assert package(tmp_path, RIGHT, total("f"), pure=total("slow"), f_test=test).exit_status == 0
