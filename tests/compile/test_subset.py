"""Calling Go from Python and from the command line, panics, and what is refused."""

import random

import pytest
from dialect import TARGETS

import gotool
from gotool.compile.errors import OutsideSubset


def test_functions_methods_and_what_they_return(load):
    package = load("""
type Counter struct{ n int }
func New(n int) *Counter { return &Counter{n} }
func (c *Counter) Add(parts ...int) (int, string) { for _, n := range parts { c.n += n }; return c.n, "ok" }
func Twice(p []byte) []byte { p[0]++; return append(p[:len(p):len(p)], p...) }
func Apply(f func(int) int) int { return f(f(1)) }
func Same[T any](x T) T { return x }""")
    counter, data = package["New"](40), bytearray(b"ab")
    assert package["Twice"](data) == b"bbbb" and data == b"bb"
    assert [package[name](counter, [1]) for name in ("Counter.Add", "(*Counter).Add")] == [(41, "ok"), (42, "ok")]
    assert package["Apply"](lambda n: 3 * n) == 9
    with pytest.raises(gotool.UsageError, match="Same is generic"):
        package["Same"]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("_ = s[n]", r"runtime error: index out of range \[3\] with length 2"),
        ("_ = s[:n]", r"runtime error: slice bounds out of range \[:3\] with capacity 2"),
        ("_ = n / (n - 3)", "runtime error: integer divide by zero"),
        ("_ = n << -n", "runtime error: negative shift amount"),
        ("_ = make([]int, -n)", "runtime error: makeslice: len out of range"),
        ("var p *[1 << 20]int; _ = &p[n<<17]", "runtime error: invalid memory address or nil pointer dereference"),
        ("var e error; _ = e.Error()", "runtime error: invalid memory address or nil pointer dereference"),
        ("_ = any(s) == any(s)", r"runtime error: comparing uncomparable type \[\]int"),
        ("_ = any(n).(string)", "interface conversion: interface {} is int, not string"),
        ('panic(errors.New("no"))', "no"),
        ('panic(fmt.Sprintf("bad %T", n))', r'fmt.Sprintf\("bad %T", …\)'),
    ],
)
def test_a_panic_names_its_line_and_its_callers(load, statement, message):
    package = load(f"""import ("errors"; "fmt"); var _, _ = errors.New, fmt.Sprint
func f(s []int, n int) {{ {statement} }}
func F() {{ f([]int{{1, 2}}, 3) }}""")
    with pytest.raises(gotool.Fault, match=f"panic: {message}") as caught:
        package["F"]()
    assert caught.value.kind == "panic"
    assert [(frame.function, frame.position.line) for frame in caught.value.backtrace] == [("f", 3), ("F", 4)]


def test_a_panic_runs_deferred_calls_and_changes_nothing(load, capfd):
    package = load(
        'var p = new(int); func F() { defer println("later"); *p = 1; panic(2) }; func Get() int { return *p }'
    )
    for _ in range(2):
        with pytest.raises(gotool.Fault, match="panic: 2"):
            package["F"]()
        assert (capfd.readouterr().err, package["Get"]()) == ("later\n", 0)


@pytest.mark.parametrize(
    ("statement", "what"),
    [
        ("_ = map[int]int{}", "a map"),
        ("var m map[int]int; for range m {}", "a map"),
        ("_ = <-make(chan int)", "a channel"),
        ("go F(false)", "a go statement"),
        ("select {}", "a select statement"),
        ("defer func() { recover() }(); panic(1)", "recovering from a panic"),
        ("_ = reflect.TypeOf(1)", "reflect.TypeOf"),
        ("missing.Call()", "code that depends on a declaration or an import with errors"),
        ("for { keep = make([]byte, 1<<31) }", "allocating more than the limit of 1 GB, with no collector,"),
    ],
)
def test_what_is_outside_the_subset_is_refused_only_when_reached(load, statement, what):
    package = load(f"""import ("reflect"; "example.org/missing"); var keep []byte; func broken() int {{ return "" }}
func F(cold bool) int {{ if cold {{ {statement} }}; return 1 }}""")
    assert package["F"](False) == 1
    with pytest.raises(OutsideSubset, match=rf"main\.go:3:\d+: {what} is outside the Go subset"):
        package["F"](True)


def test_a_function_that_go_would_refuse_is_an_error(load):
    with pytest.raises(gotool.SourceError, match="declared and not used: x") as caught:
        load("func F() { g() }; func g() { x := 1 }")["F"]()
    assert not isinstance(caught.value, OutsideSubset)


def test_memory_is_given_back_when_nothing_leads_to_it(load):
    package = load("""func scratch() int { return len(make([]byte, 1<<24)) }
func F() (total int) { for range 100 { total += scratch() }; return }
func Bytes() []byte { return make([]byte, 1<<24)[:1] }""")
    assert package["F"]() == 100 << 24
    assert [package["Bytes"]() for _ in range(70)] == [b"\0"] * 70


def test_endless_recursion(load):
    with pytest.raises(gotool.Fault) as caught:
        load("func F(n int) int { return F(n+1) + 1 }")["F"](0)
    assert caught.value.kind == "stack-overflow"


@pytest.mark.parametrize(("version", "wanted"), [("1.21", 22), ("1.22", 1)])
def test_loop_variables_follow_the_modules_version(load, version, wanted):
    go = """func F() int {
var p []*int; for i := 0; i < 2; i++ { p = append(p, &i) }; return *p[0]*10 + *p[1] }"""
    assert load(go, version=version)["F"]() == wanted


def test_go_and_assembly_call_each_other(build):
    go = """func outer(n int) int
func inner(n int8, s []byte) int { return int(n) + len(s) }
func F(n int) int { return outer(n) * 2 }"""
    text = """TEXT ·outer(SB), $48-16
    MOV n+0(FP), R4; MOVB R4, ARG0; MOV $5, R4; MOV R4, ARG16
    CALL ·inner(SB)
    MOV ARG32, R4; MOV R4, ret+8(FP)
    RET"""
    package = build(go, text)
    assert (package["outer"](-7), package["F"](1)) == (-2, 12)
    package.stand_in("inner", lambda n, s: 100, "func(n int8, _ [3]int) int")
    assert package["F"](1) == 200


def test_a_stand_in_for_go_that_cannot_run(load):
    package = load("func lookup(n int) int { return map[int]int{}[n] }; func F() int { return lookup(2) + 1 }")
    with pytest.raises(OutsideSubset):
        package["F"]()
    package.stand_in("lookup", lambda n: 10 * n)
    assert package["F"]() == 21


def test_the_assembly_of_another_package(load):
    package = load(
        'import "example.com/m/lib"; func F() int { return lib.Get() }',
        **{
            "lib/lib.go": "package lib\nvar base = three(); func three() int { return 3 }; func Get() int",
            "lib/lib_arm64.s": "TEXT ·Get(SB), $0-8\nMOVD ·base(SB), R0\nMOVD k<>(SB), R1\nADD R1, R0\n"
            "MOVD R0, ret+0(FP)\nRET\nDATA k<>(SB)/8, $4\nGLOBL k<>(SB), 8, $8\n",
        },
    )
    assert package["F"]() == 7


def test_a_trace_shows_go_lines(load):
    trace = load("func F(b []byte) {\nfor i := range b {\nb[i] = 7\n}\n}")["F"].trace(bytearray(2))
    assert [(step.line, step.memory) for step in trace if step.memory] == [(4, [("b+0", b"\7")]), (4, [("b+1", b"\7")])]


def test_a_program_from_the_command_line(module, cli):
    folder = module('package main\nimport "os"\nfunc main() { println("é", 1.5); os.Exit(3) }\n')
    done = cli("run", folder, "main")
    assert (done.returncode, done.stdout, done.stderr) == (3, "", "é 1.5\n")


def test_test_files_and_the_files_of_another_architecture(module):
    folder = module(
        "package p",
        **{
            "p_test.go": "package p\nfunc Drive() string { return name }",
            "p_arm64.go": 'package p\nconst name = "own"',
            "p_riscv64.go": 'package p\nconst name = "other"',
        },
    )
    assert [gotool.load(folder, tests=True, files_of=each)["Drive"]() for each in (None, "riscv64")] == ["own", "other"]
    with pytest.raises(gotool.UsageError, match="another word size or byte order"):
        gotool.load(folder, files_of="s390x")


def test_a_fallback_that_imports_is_a_twin_without_go(cli, testdata):
    done = cli("verify", testdata / "checksum", env={"PATH": "", "GOROOT": ""})
    assert "[wrong-result]" in done.stderr


def test_println_needs_no_go(cli, module):
    call = "fmt.Println(\"a\", 0, -1<<63, uint64(1<<64-1), 'x', false)"
    folder = module(f'package main\nimport "fmt"\nfunc main() {{ {call} }}\n')
    done = cli("run", folder, "main", env={"PATH": "", "GOROOT": ""})
    assert done.stdout == "a 0 -9223372036854775808 18446744073709551615 120 false\n"


@pytest.mark.parametrize("write", ["t[1] += 5", "t[1] = t[0] + t[1] + 4", "(*p)[1] += 5", "add(t[:])"])
def test_a_variable_that_earlier_calls_only_read_is_put_back(load, write):
    text = "var t = [2]int{1, 2}; var p = &t; func add(s []int) { s[1] += 5 }; func Get() int { return (*p)[1] }"
    package = load(f"{text}\nfunc Write(fails bool) int {{ {write}; if fails {{ panic(0) }}; return t[1] }}")
    for _ in range(2):
        assert package["Get"]() == 2
        assert package["Write"].call([False], gotool.Conditions(undo=True)) == 7
        with pytest.raises(gotool.Fault):
            package["Write"](True)
    assert (package["Write"](False), package["Write"].call([False], gotool.Conditions(undo=True))) == (7, 12)
    assert package["t"] == [1, 7]


@pytest.mark.parametrize("arch", TARGETS)
def test_a_loop_is_tested_before_every_round(module, arch):
    loops = {  # what each gives for 0, 1 and 5
        "for i := 0; i < n; i++ { s += i + 1 }": [0, 1, 15],
        "for s+2 <= n { if s++; s == 1 { continue }; s++ }": [0, 0, 5],
        "for i := n; i != 0; i-- { for j := i; j>>1 > 0; j-- { s++ } }": [0, 0, 10],
        "for x := float64(n); x > 0; x = (x - x) / (x - x) { s++ }": [0, 1, 1],
        "for x := float64(n); !(x <= 0) && s < 3; x = (x - x) / (x - x) { s++ }": [0, 3, 3],
        "again: if s < n { s += 2; goto again }": [0, 2, 6],
        "t := make([]int, n); for len(t) > 1 { s += t[1] + 1; t = t[2:] }": [0, 0, 2],
    }
    text = "".join(f"func F{number}(n int) (s int) {{ {loop}; return }}\n" for number, loop in enumerate(loops))
    package = gotool.load(module(f"package p\n{text}"), arch=arch)
    assert [[package[f"F{number}"](n) for n in (0, 1, 5)] for number in range(len(loops))] == list(loops.values())


@pytest.mark.parametrize("change", ["i++", "t = t[1:]", "if i > 0 { i++ }", "for range 1 { i++ }", "func() { i++ }()"])
def test_an_index_is_checked_again_once_it_or_its_slice_has_changed(load, change):
    package = load(f"func F(t []int, i int) int {{ a := t[i]; {change}; return a + t[i] }}")
    assert package["F"]([1, 2, 4], 1) == 6
    with pytest.raises(gotool.Fault, match="index out of range"):
        package["F"]([1, 2, 4], 2)


@pytest.mark.parametrize(
    "change",
    ["x = 5", "set()", "if x > 0 { x = 5 }", "for range 4 { x++ }", "p := &x; *p = 5", "func() { x += x * 4 }()"],
)
def test_a_variable_that_a_closure_shares_is_read_again_after_a_change(load, change):
    package = load(f"func F() int {{ x := 1; set := func() {{ x = 5 }}; _ = set; a := x; {change}; return 10*a + x }}")
    assert package["F"]() == 15


def test_every_size_is_copied_and_cleared_exactly(load):
    text = "func Move(p []byte, to, from, n int) { copy(p[to:], p[from:from+n]) }"
    package = load(f"{text}; func Clear(p []byte) {{ clear(p[1:len(p)-1]) }}")
    for size in range(70):
        for to, start in (0, 1), (1, 0), (80, 3), (3, 80):
            ours, wanted = bytearray(range(160)), bytearray(range(160))
            package["Move"](ours, to, start, size)
            wanted[to : to + size] = wanted[start : start + size]
            assert ours == wanted
        package["Clear"](ours := bytearray(b"x" * (size + 2)))
        assert ours == b"x" + bytes(size) + b"x"


@pytest.mark.parametrize("seed", range(6))
def test_a_check_is_left_out_only_where_it_cannot_fail(seed, load):
    """Each function indexes an array by something whose bounds the compiler follows, near the array's end."""
    rng = random.Random(seed)
    indexes = ["i", "i + 1", "i - 1", "i - 3", "i * 2", "i << 1", "i * 3", "i >> 1", "i & 5", "n & 7", "7 - i", "n & i"]
    indexes += ["(n >> 61) + 4", "i - (n & 3)", "(i - 4) & -2", "(i - 4) >> 1", "(i << 62) >> 62"]
    conditions = ["i < 4", "i >= 4", "i > 2", "i <= 5", "i != 0", "i > 0 && i < 7", "i < 2 || i > 5", "n > 0", "i < n"]
    text, cases = "", []
    for number in range(25):
        size, count, condition = rng.choice([4, 7, 8]), rng.choice([4, 7, 8, 9]), rng.choice(conditions)
        a, b, c = rng.choices(indexes, k=3)
        body = f"if {condition} {{ s += t[{a}] }} else {{ s += t[{b}] }}; if n == 9 {{ s += t[{c}] }}"
        text += f"func F{number}(n int) (s int) {{ var t [{size}]int; for i := range {count} {{ {body} }}; return }}\n"
        cases.append((size, count, condition.replace("&&", "and").replace("||", "or"), a, b, c))
    package = load(text)
    for number, (size, count, condition, a, b, c) in enumerate(cases):
        for n in (-1, 0, 3, 9):
            taken = [a if eval(condition, {"i": i, "n": n}) else b for i in range(count)]
            used = [(each, i) for i in range(count) for each in ([taken[i], c] if n == 9 else [taken[i]])]
            values = [(i + 2) % 4 - 2 if "62" in each else eval(each, {"i": i, "n": n}) for each, i in used]
            if bad := [value for value in values if not 0 <= value < size]:
                with pytest.raises(gotool.Fault, match=rf"index out of range \[{bad[0]}\]"):
                    package[f"F{number}"](n)
            else:
                assert package[f"F{number}"](n) == 0
