"""Initialisers run when something needs them, with the outcome that Go's order gives."""

import random

import pytest

import gotool
from gotool.compile.errors import OutsideSubset


def test_only_the_steps_that_are_needed_run(load, capfd):
    package = load("""
func loud(name string, n int) int { println(name); return n }
var a, b = loud("a", c), loud("b", 1)
var c = loud("c", 2)
var m = map[int]int{1: 2}
func init() { println("init"); m[2] = 3 }
func F() int { return a }""")
    assert (package["F"](), package["F"](), capfd.readouterr().err) == (2, 2, "c\na\n")


def test_a_step_sees_a_variable_as_it_was_before_later_code_changed_it(load):
    package = load("""
var x = 1
var early int
func init() { early = x }
func init() { x = 2 }
func Bump() int { x++; return x }
func Early() int { return early }""")
    assert (package["Bump"](), package["Early"]()) == (3, 1)


def test_a_function_that_two_steps_share_sees_the_step_between_them(load):
    package = load("""
var x, first, second int
func get() int { return x }
func init() { first = get() }
func init() { x = 5 }
func init() { second = get() }
func F() int { return first*10 + second }""")
    assert package["F"]() == 5


def test_a_step_that_cannot_run_spoils_only_what_it_may_change(load):
    package = load("""
var table = func() []int { return []int{1, 2} }()
var spoilt int
func init() { n := table[0]; go func() {}(); spoilt = n }
func Spoilt(read bool) int { if read { return spoilt }; return table[1] }""")
    assert package["Spoilt"](False) == 2
    with pytest.raises(OutsideSubset, match=r"main\.go:5:\d+: a go statement(.|\n)*so spoilt has no value"):
        package["Spoilt"](True)


def test_naming_a_table_in_a_map_does_not_spoil_it(load):
    assert load('var t = &[]int{4}; var all = map[string]*[]int{"t": t}; func F() int { return (*t)[0] }')["F"]() == 4


def test_what_steps_made_outlasts_the_call_that_needed_them(load):
    package = load("""
var p = func() *int { n := 7; return &n }()
func inner() { *p = 8; panic(0) }
func Fail() { inner() }
func Get() int { _ = make([]int, 9); return *p }""")
    with pytest.raises(gotool.Fault):
        package["Fail"]()
    assert package["Get"]() == 7


def test_a_step_does_not_free_what_a_step_inside_it_has_made(load):
    package = load("""
func boxed(n int) *int { return &n }
var p, q = &[]int{7, 7, 7, 7, *boxed(7)}[4], boxed(8)
var late = func() int { return *q }
var first int
func init() { n := new(int); *n = late(); first = *n }
func First() int { return first }
func P() int { return *p }
func Q() int { return *q }""")
    assert [package[name]() for name in ("First", "P", "Q")] == [8, 7, 8]


def test_a_step_sees_memory_as_it_was_before_a_later_one_changed_it_through_another_variable(load):
    package = load("""
var whole = []int{3, 2}
var alias = whole[0:]
var copied = whole[0]
func init() { alias[0] = 9 }
func Changed() int { return alias[0] }
func Copied() int { return copied }""")
    assert (package["Changed"](), package["Copied"]()) == (9, 3)


def test_undoing_a_call_keeps_what_a_step_did_to_a_variable_that_was_set_for_its_alias(load):
    package = load("""
var at = func() *int { return &n }
var n = 7
func init() { *at() *= 4 }
func read() int { return *at() }
func Fail() { []func() int{read}[0](); panic(0) }
func N() int { return n }""")
    with pytest.raises(gotool.Fault):
        package["Fail"]()
    assert package["N"]() == 28


def test_a_package_that_registers_itself_with_another(load):
    package = load(
        'import ("example.com/m/registry"; _ "example.com/m/plugin"); func F() int { return registry.Sum() }',
        **{
            "registry/r.go": "package registry\nvar Scale, total = 1, 0\n"
            "func Add(n int) { total += n }; func Sum() int { return Scale * total }",
            "plugin/p.go": 'package plugin\nimport "example.com/m/registry"\n'
            "func init() { registry.Add(4) }; func init() { registry.Scale = 10 }",
        },
    )
    assert package["F"]() == 40


def test_a_program_runs_all_steps_in_order(module, printed):
    folder = module(
        'package main\nimport _ "example.com/m/lib"\nfunc init() { print(2) }\nfunc main() { print(3) }',
        **{"lib/lib.go": "package lib\nvar _ = func() int { print(0); return 0 }()\nfunc init() { print(1) }"},
    )
    assert printed(folder, "arm64") == "0123"


def test_setting_a_variable_comes_after_its_initialisers(load):
    package = load("var x, y int; func init() { x = 1; y = x }; func F() int { return x*10 + y }")
    package["x"] = 5
    assert package["F"]() == 51


@pytest.mark.parametrize(("cpu", "wanted"), [(None, True), ("v8.0", False)])
def test_the_auxiliary_vector_follows_the_cpu(module, cpu, wanted):
    go = """package p
import ("encoding/binary"; "os")
func HasAtomics() bool { b, _ := os.ReadFile("/proc/self/auxv"); return binary.LittleEndian.Uint64(b[8:])>>8&1 != 0 }"""
    assert gotool.load(module(go), cpu=cpu)["HasAtomics"]() is wanted


def test_undoing_a_call_keeps_what_one_step_wrote_into_the_object_of_another(load):
    package = load("""
var table = make([]int, 2)
func init() { table[0] = 7 }
type late struct{} // its method is compiled, and the steps run, in the middle of the call
func (late) spoil(i int) int { table[1] = 9; return table[i] }
func Spoil(i int) int { return interface{ spoil(int) int }(late{}).spoil(i) }
func Both() (int, int) { return table[0], table[1] }""")
    with pytest.raises(gotool.Fault, match="out of range"):
        package["Spoil"](2)
    assert package["Both"]() == (7, 0)


EMBEDDING = """import ("embed"; "unsafe")
//go:embed table.bin
var text string
var (
	// The directive may stand in a group.
	//go:embed "data/a b.txt"

	data []byte
	//go:embed empty
	empty string
)
//go:embed data
var files embed.FS
//go:embed missing
var missing string
var table *[2]uint64
var size = len(data)
func init() { table = (*[2]uint64)(unsafe.Pointer(unsafe.StringData(text))) }
func Word(i int) (uint64, uintptr) { return table[i], uintptr(unsafe.Pointer(table)) % 8 }
func Change() (string, int) { data[0]++; return string(data) + empty, size }
func Files() bool { return files == embed.FS{} }
func Missing() int { return len(missing) }
func length() int"""
EMBEDDED = {
    "table.bin": "a\0\0\0\0\0\0\0b\0\0\0\0\0\0\0c",
    "data/a b.txt": "hello",
    "empty": "",
    "p_arm64.s": "TEXT ·length(SB),4,$0-8\nMOVD ·text+8(SB), R0\nMOVD R0, ret+0(FP)\nRET\n",
}


def test_an_embedded_file_is_its_variables_value(load):
    package = load(EMBEDDING, **EMBEDDED)
    assert (package["length"](), package["Word"](1), package["Change"]()) == (17, (ord("b"), 0), ("iello", 5))


def test_what_cannot_be_embedded_is_refused_when_it_is_read(load):
    package = load(EMBEDDING, **EMBEDDED)
    with pytest.raises(OutsideSubset, match=r"embed\.FS"):
        package["Files"]()
    with pytest.raises(gotool.SourceError, match="pattern missing: no matching files found"):
        package["Missing"]()


def test_an_initialiser_that_only_the_second_run_needs(load):
    """In that run the bytes around the variables are inverted, which is no damage."""
    text = """import "unsafe"
var early, late = one(), one()
func one() int { return 1 }
func first(p []byte) byte
func cold() int { return late }
func F(p []byte) int {
	first(p)
	if uintptr(unsafe.Pointer(&p[0]))%4096 == 0 { return cold() }
	return early
}"""
    first = "TEXT ·first(SB),4,$0-25\nMOVD $·late(SB), R0\nMOVB ZR, ret+24(FP)\nRET\n"
    package = load(text, **{"p_arm64.s": first})
    assert [package["F"](b"abc") for _ in range(2)] == [1, 1]
    assert package["cold"]() == 1


@pytest.mark.parametrize("seed", range(20))
def test_initialisers_run_in_the_order_of_the_spec(seed, module, printed):
    rng = random.Random(seed)
    names = rng.sample(range(12), 12)
    needs = {name: rng.sample(names[:at], min(at, rng.randrange(3))) for at, name in enumerate(names)}
    text = "package main\nfunc main() {}\nfunc note(n int, _ ...int) int { println(n); return n }\n"
    for name in range(12):
        uses = "".join(rng.choice([f", v{each}", f", get{each}()"]) for each in needs[name])
        text += f"var v{name} = note({name}{uses})\nfunc get{name}() int {{ return v{name} }}\n"
    order = []
    while len(order) < 12:
        order.append(next(name for name in range(12) if name not in order and {*needs[name]} <= {*order}))
    assert printed(module(text), "arm64").split() == list(map(str, order))


LIBRARY = """package lib
var X, count = 1, say("lib")
func say(text string) int { println(text); return 1 }
func Set(n int) { X, count = n, n }
func Count() int { return count }"""


def test_an_importer_sees_a_variable_as_it_was_before_later_code_changed_it(load):
    text = """import "example.com/m/lib"
var x, count = lib.X, lib.Count()
func Set() { lib.Set(5) }
func Get() (int, int) { return x, count }"""
    package = load(text, **{"lib/lib.go": LIBRARY})
    package["Set"]()
    assert package["Get"]() == (1, 1)


def test_an_importer_sees_a_standard_variable_as_it_was_before_later_code_changed_it(load):
    package = load("""import "io"
var saved = io.ErrShortWrite
func Set() { io.ErrShortWrite = nil }
func WasSet() bool { return saved != nil }""")
    package["Set"]()
    assert package["WasSet"]() is True


def test_an_importer_may_initialise_a_standard_variable(load):
    package = load("""import "io"
func init() { io.ErrShortWrite = io.EOF }
func Same() bool { return io.ErrShortWrite == io.EOF }""")
    assert package["Same"]() is True


@pytest.mark.parametrize("from_assembly", [False, True])
def test_an_importer_may_change_the_flags_of_the_cpu(load, from_assembly):
    text = """import "golang.org/x/sys/cpu"
var hadSHA2 = cpu.ARM64.HasSHA2
func init() { cpu.ARM64.HasAES = false }
func Clear() { cpu.ARM64.HasSHA2 = false }
func Flags() (bool, bool, bool) { return cpu.ARM64.HasAES, cpu.ARM64.HasSHA2, hadSHA2 }"""
    files = {
        "go.mod": "module m\ngo 1.27\nrequire golang.org/x/sys v0.1.0\nreplace golang.org/x/sys => ./sys\n",
        "sys/go.mod": "module golang.org/x/sys\n",
        "sys/cpu/cpu.go": "package cpu\nvar ARM64 struct{ HasAES, HasSHA2 bool }\n",
    }
    if from_assembly:
        text += "\nfunc AES() bool"
        files["a_arm64.s"] = "TEXT ·AES(SB),4,$0-1\nMOVBU golang·org∕x∕sys∕cpu·ARM64(SB), R0\nMOVB R0, ret+0(FP)\nRET\n"
    package = load(text, **files)
    if from_assembly:
        assert package["AES"]() is False
    package["Clear"]()
    assert package["Flags"]() == (False, False, True)


def test_a_program_initialises_one_package_after_another(module, printed):
    text = """package main
import "example.com/m/lib"
var x = lib.X
func init() { println("first") }
func init() { lib.Set(5); println("second") }
func main() { println(x, lib.Count()) }"""
    assert printed(module(text, **{"lib/lib.go": LIBRARY}), "arm64") == "lib\nfirst\nsecond\n1 5\n"
