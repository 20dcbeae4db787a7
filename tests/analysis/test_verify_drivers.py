"""Drivers are generated for the usual shapes of an API, and find out which inputs it takes."""

import pytest
from planted import SUM, places, summing
from twinned import ADD_UP, FIRST_BYTES, WORDS, F, verify, write

import gotool
from gotool.analysis.verify.callers.graph import CallGraph
from gotool.analysis.verify.callers.selections import Selections

OURS = f"{F}\nfunc words(p []byte) uint64 {{\n\tif len(p) == 0 {{\n\t\treturn 0\n\t}}\n\treturn f(p)\n}}"
PURE = f"func words{FIRST_BYTES}"
WRONG = WORDS.replace("ADD R7", "XOR R7")
KEY = """type Key struct{ first byte }

func NewKey(key, iv []byte, tagSize int) (*Key, error) {
	if len(key) != 24 || len(iv) != 23 {
		return nil, sizeError{}
	}
	if tagSize != 6 {
		panic("wrong size of tag")
	}
	return &Key{key[0]}, nil
}

type sizeError struct{}

func (sizeError) Error() string { return "wrong size" }
"""
MODE = """type Mode struct{ total uint64 }

func NewMode(key *Key) *Mode { return &Mode{uint64(key.first)} }

func (m *Mode) Add(p []byte) {
	if len(p)%8 != 0 {
		panic("not whole words")
	}
	m.total += words(p)
}

func (m *Mode) Total() uint64 { return m.total }
"""
FROM_READER = """type Key struct{ total uint64 }
type Public struct{ total uint64 }

func Generate(random io.Reader, options interface{ Size() int }) (*Key, error) {
	var seed [32]byte
	if _, err := random.Read(seed[:]); err != nil || options != nil {
		return nil, err
	}
	return &Key{words(seed[:])}, nil
}

func (k *Key) Public() *Public { return &Public{k.total} }
func (p *Public) Bytes() []byte { return []byte{byte(p.total), byte(p.total >> 8)} }
"""
ROUND_TRIP = """func Encode(dst, src []byte) []byte { return append([]byte("magic!!!"), src[:len(src)&^7]...) }

func Decode(dst, src []byte) uint64 {
	if len(src) < 8 || string(src[:8]) != "magic!!!" {
		return 0
	}
	return words(src[8 : len(src)&^7])
}
"""
HIDDEN = """type Block interface{ Size() int }
type block struct{ total uint64 }

func New() Block { return &block{} }

func (b *block) Size() int { return 8 }
func (b *block) Sum(p []byte) uint64 { return words(p[:len(p)&^7]) }
"""
CHOSEN = """const Plain, Quick = 0x04c11db7, 0x82f63b78

type Hash struct{ isQuick bool }

func New(kind uint32) *Hash { return &Hash{kind != Plain && kind == Quick} }

func (h *Hash) Sum(p []byte) uint64 {
	if !h.isQuick {
		return 0
	}
	return words(p[:len(p)&^7])
}
"""
HELD = """type Codec struct{ isReady bool }

var Standard = &Codec{true}

func NewCodec(name string) *Codec { return &Codec{name == "the standard one"} }

func (c *Codec) Sum(p []byte) uint64 {
	if !c.isReady {
		return 0
	}
	return words(p[:len(p)&^7])
}
"""
FILLING = """func Compress(src, dst []byte) (int, error) { return copy(dst, "magic!!!") + copy(dst[8:], src), nil }

func Uncompress(src, dst []byte) (int, error) {
	if len(src) < 8 || string(src[:8]) != "magic!!!" {
		return 0, nil
	}
	dst[0] = byte(words(src[8 : len(src)&^7]))
	return 1, nil
}
"""
AS_TEXT = ROUND_TRIP.replace("Encode(dst, src []byte) []byte", "encode(src []byte) []byte") + (
    "func EncodeToString(src []byte) string { return string(encode(src)) }"
)
APIS = {  # the Go code, and the title of the driver that it gets
    "a constant that chooses the assembly": (CHOSEN, "New().Sum"),
    "a constructor that takes an object": (KEY + MODE, "NewMode(NewKey()).Add"),
    "a reader and options": (f'import "io"\n{FROM_READER}', "Generate"),
    "a decoder": (ROUND_TRIP, "Decode(Encode())"),
    "a decoder of text": (AS_TEXT, "Decode(EncodeToString())"),
    "a decoder that fills a buffer": (FILLING, "Uncompress(Compress())"),
    "an object in a variable": (HELD, "Standard.Sum"),
}


@pytest.mark.parametrize("api", APIS)
def test_a_driver_is_generated(tmp_path, api):
    code, title = APIS[api]
    write(tmp_path, "arm64", WORDS, ours=OURS, pure=PURE, api=code)
    result = verify(tmp_path)
    assert result.ok, result
    assert [name.split(" ")[0] for name in result.functions[0].compared_with] == [title]

    write(tmp_path, "arm64", WRONG, ours=OURS, pure=PURE, api=code)
    (found,) = verify(tmp_path).errors
    assert found.message.startswith(f"f: through {title}, ")


def test_a_finding_shows_the_calls_of_its_driver(tmp_path):
    write(tmp_path, "loong64", WRONG, ours=OURS, pure=PURE, api=KEY + MODE)
    (found,) = verify(tmp_path).errors
    assert found.notes[0].startswith("in: value, err := NewKey(key, iv, tagSize); value2 := NewMode(value); ")
    assert found.notes[1].startswith("with key = zero:24, iv = zero:23, tagSize = 6, ")


def test_an_object_may_come_from_another_package(tmp_path):
    (tmp_path / "keys").mkdir()
    (tmp_path / "keys/keys.go").write_text(f"package keys\n{KEY}\nfunc (k *Key) First() byte {{ return k.first }}")
    code = 'import "m/keys"\n' + MODE.replace("*Key", "*keys.Key").replace("key.first", "key.First()")
    write(tmp_path, "ppc64le", WRONG, ours=OURS, pure=PURE, api=code)
    assert verify(tmp_path).errors[0].message.startswith("f: through NewMode(keys.NewKey()).Add, ")


def test_a_method_behind_an_assertion_is_run_but_may_have_preconditions(tmp_path):
    write(tmp_path, "arm64", WORDS, ours=OURS, pure=PURE, api=HIDDEN)
    result = verify(tmp_path)
    assert result.ok, result
    assert result.functions[0].assumptions == ["calls like those of New().Sum"]
    write(tmp_path, "arm64", WORDS, ours=OURS, pure=PURE, api=HIDDEN.replace("[:len(p)&^7]", ""))
    assert verify(tmp_path).exit_status == 4


def test_a_failure_behind_an_assertion_is_an_error_if_an_exported_function_shows_it_too(tmp_path):
    api = HIDDEN + "func Sum(p []byte) uint64 { return new(block).Sum(p) }"
    write(tmp_path, "arm64", WRONG, ours=OURS, pure=PURE, api=api)
    (found,) = verify(tmp_path).errors
    assert found.message.startswith("f: through Sum, ")


def test_a_round_trip_does_not_stand_for_all_inputs_of_a_decoder(tmp_path):
    api = ROUND_TRIP.replace("return 0", "return <-make(chan uint64)")  # Only valid input can be run.
    write(tmp_path, "arm64", WORDS, ours=OURS, pure=PURE, api=api)
    assert verify(tmp_path).exit_status == 4


def test_a_round_trip_gets_text_with_one_flaw(tmp_path):
    """The assembly only gets what is not zero from UTF-8 that is valid up to one late byte."""
    api = """func Encode(dst, src []byte) []byte { return append([]byte("magic!!!"), src...) }
func Decode(dst, src []byte) []uint64 {
	if len(src) < 8 || string(src[:8]) != "magic!!!" { return nil }
	wide := 0
	for at, r := range string(src) {
		if r == 0xFFFD && wide > 20 && at < len(src)-8 { return []uint64{words(src)} }
		if r == 0xFFFD { break }
		if r > 127 { wide++ }
	}
	return []uint64{words(make([]byte, 300))}
}"""
    body = f"{SUM} | MOV R6, R5 | IFZERO fine | ADD $1, R6 | fine: | MOV R6, ret+24(FP)"
    write(tmp_path, "arm64", body, ours=OURS, pure=f"func words{ADD_UP}", api=api)
    assert verify(tmp_path).errors[0].message.startswith("f: through Decode(Encode()), ")


def test_what_describes_an_object_may_differ_between_builds(tmp_path):
    about = 'func (m *Mode) Name() string {{ return "{}" }}\nfunc (m *Mode) Lanes() int {{ return {} }}'
    ours, pure = f"{OURS}\n{about.format('neon', 4)}", f"{PURE}\n{about.format('generic', 1)}"
    write(tmp_path, "arm64", WORDS, ours=ours, pure=pure, api=KEY + MODE)
    assert verify(tmp_path).ok


@pytest.mark.parametrize(("module", "status"), [("m", 1), ("m/internal/p", 4)])
def test_an_internal_package_may_trust_a_flag_to_be_0_or_1(tmp_path, module, status):
    pick = "func (m *Mode) Pick(p *[8]byte, flag uint8) {{ m.total = words(p[:]) * uint64({}) }}"
    ours, pure = f"{OURS}\n{pick.format('flag&1')}", f"{PURE}\n{pick.format('min(flag, 1)')}"
    write(tmp_path, "arm64", WORDS, ours=ours, pure=pure, api=KEY + MODE, module=module)
    assert verify(tmp_path).exit_status == status


def test_other_packages_cannot_call_a_method_of_a_hidden_type(tmp_path):
    hidden = "type row []byte\nfunc (r row) Sum() uint64 { return words(r) }"
    api = f"{hidden}\nfunc Sum(p []byte) uint64 {{ return row(p[:len(p)&^7]).Sum() }}"
    write(tmp_path, "arm64", WORDS, ours=OURS, pure=PURE, api=api)
    assert verify(tmp_path).ok


@pytest.mark.parametrize(("room", "status"), [(16, 1), (24, 0)])
def test_a_pointer_to_an_array_may_not_leave_the_object_that_holds_it(tmp_path, room, status):
    body = "MOV p+0(FP), R4 | ! MOV 16(R4), R6 | MOV (R4), R6 | MOV R6, ret+8(FP)"
    caller = f"func Sum(p []byte) uint64 {{\n\tb := make([]byte, {room})\n\tcopy(b, p)\n\treturn f((*[16]byte)(b))\n}}"
    marked = write(tmp_path, "arm64", body, ours="func f(p *[16]byte) uint64", shared=caller)
    result = verify(tmp_path)
    assert (result.exit_status, places(result.errors)) == (status, marked * status), result


def test_a_huge_allocation_is_an_input_that_is_left_out(tmp_path):
    caller = "func Sum(p []byte, spare uint32) uint64 { return f(append(make([]byte, 0, spare), p...)) }"
    write(tmp_path, "arm64", summing(), shared=f"func fGeneric{ADD_UP}\n{caller}")
    assert verify(tmp_path).ok


def test_a_wrong_answer_that_does_not_repeat_is_undecided(tmp_path):
    write(tmp_path, "arm64", f"{SUM} | MOV R6, ret+24(FP)")
    asked = []

    def unsteady(p):
        asked.append(len(p))
        return sum(p) + (asked.count(7) == 1 and len(p) == 7)

    result = verify(tmp_path, reference=unsteady)
    assert result.exit_status == 4
    assert "not when repeated" in result.functions[0].reason


def test_the_checker_tells_methods_of_one_name_apart(tmp_path):
    code = """type A struct{}
type B struct{}
func (A) Add() {}
func (B) Add() {}
func OnlyB(b B) { b.Add() }
func Either(x interface{ Add() }) { x.Add() }
func Broken() { missing.Add() }"""
    write(tmp_path, "arm64", WORDS, shared=code)
    declarations = gotool.load(tmp_path, arch="arm64").go.declarations
    graph = CallGraph(declarations.files, Selections(declarations).may_select)
    assert [each.name for each in graph.callers(graph.declarations["A.Add"])] == ["Either", "Broken"]


def test_a_fault_in_a_second_call_is_not_taken_for_a_refusal(tmp_path):
    state = "type T struct{ calls int }\nfunc New() *T { return &T{} }\n"
    state += "func (t *T) Add(p *[8]byte) uint64 { return t.add(p) }"
    add = "func (t *T) add(p *[8]byte) uint64 {{\n\tt.calls++\n\treturn words({})\n}}"
    overrun = f'import "unsafe"\n{OURS}\n{add.format("unsafe.Slice(&p[0], 8*t.calls)")}'
    write(tmp_path, "arm64", WORDS, ours=overrun, pure=f"{PURE}\n{add.format('p[:]')}", api=state)
    assert [each.code for each in verify(tmp_path).errors] == ["out-of-bounds"]


@pytest.mark.parametrize("branches", range(3))
def test_a_wrong_count_that_keeps_its_caller_looping_is_an_error(tmp_path, branches):
    """The branches decide whether the limit is reached in the assembly or in Go."""
    detour = "".join(f"MOV $1, R5 | IFZERO on{n} | on{n}: | " for n in range(branches))
    caller = "func Count(p []byte) (n int) {\n\tfor ; len(p) > 0; n++ {\n\t\tp = p[step(p):]\n\t}\n\treturn\n}"
    ours, pure = f"{F}\nfunc step(p []byte) uint64 {{ return f(p) }}", "func step(p []byte) uint64 { return 1 }"
    write(tmp_path, "arm64", f"{detour}MOV $1, R6 | MOV R6, ret+24(FP)", ours=ours, pure=pure, api=caller)
    assert verify(tmp_path).ok
    write(tmp_path, "arm64", f"{detour}MOV $0, R6 | MOV R6, ret+24(FP)", ours=ours, pure=pure, api=caller)
    assert verify(tmp_path).exit_status == 1


@pytest.mark.parametrize("branches", range(3))
def test_a_driver_that_loops_as_often_as_it_is_told_is_right(tmp_path, branches):
    detour = "".join(f"MOV $1, R5 | IFZERO on{n} | on{n}: | " for n in range(branches))
    driver = "//gotool:verify\nfunc g(p []byte, n int) {\n\tf(p)\n\tfor range n {\n\t\tf(p)\n\t}\n}"
    write(tmp_path, "arm64", f"{detour}MOV $1, R6 | MOV R6, ret+24(FP)", shared=driver)
    assert verify(tmp_path).ok


DOUBLING = "MOV p+0(FP), R4 | MOV (R4), R5 | ADD R5, R5 | {} | ! MOV R5, (R4)"
HALVING = "TEXT ·g(SB), 4, $0 | MOV p+0(FP), R4 | MOV (R4), R5 | SHR $1, R5 | MOV R5, (R4)"


@pytest.mark.parametrize("arch", ["arm64", "ppc64", "loong64"])
@pytest.mark.parametrize("start", ["", "RET shared<>(SB) | TEXT shared<>(SB), 4, $0 | "])
@pytest.mark.parametrize(("slip", "status"), [("ADD $0, R5", 0), ("ADD $2, R5", 1)])
def test_a_caller_that_ignores_the_answer_excuses_no_wrong_one(tmp_path, arch, start, slip, status):
    api = "func Check(x uint64) bool {\n\tp := [1]uint64{x}\n\tf(&p)\n\treturn x == 7\n}"
    twin, declaration = "func f(p *[1]uint64) { p[0] *= 2 }", "func f(p *[1]uint64)"
    write(tmp_path, arch, start + DOUBLING.format(slip), ours=declaration, pure=twin, api=api)
    result = verify(tmp_path)
    assert result.exit_status == status
    assert "Check" not in str(result.functions[0].compared_with)


@pytest.mark.parametrize(
    ("slip", "status"),
    [("ADD $0, R5", "passed"), ("ADD $2, R5", "undecided"), ("MOV R5, R6 | AND $16, R6 | ADD R6, R5", "undecided")],
)
def test_a_function_does_not_pass_because_another_takes_the_blame(tmp_path, slip, status):
    """`g` rightly differs from its twin, since its caller makes up for that. `f` has no twin."""
    api = "func Twice(x uint32) uint64 {\n\tp := [1]uint64{uint64(x)}\n\ttwice(&p)\n\treturn p[0]\n}"
    ours = "func f(p *[1]uint64)\nfunc g(p *[1]uint64)\nfunc twice(q *[1]uint64) {\n\tq[0] *= 2\n\tg(q)\n\tf(q)\n}"
    pure = "func g(p *[1]uint64) { p[0] += 0 }\nfunc twice(q *[1]uint64) { q[0] *= 2 }"
    write(tmp_path, "arm64", f"{DOUBLING.format(slip)} | RET | {HALVING}", ours=ours, pure=pure, api=api)
    assert [each.status for each in verify(tmp_path, functions="f").functions] == [status]


@pytest.mark.parametrize(("index", "codes"), [(0, ["out-of-bounds"]), (1, [])])
def test_a_write_before_a_pointer_must_stay_in_its_callers_object(tmp_path, index, codes):
    api = (
        f"func Clear(x uint64) bool {{\n\t_ = new(int)\n\tp := new([2][1]uint64)\n\tf(&p[{index}])\n\treturn x == 7\n}}"
    )
    write(tmp_path, "arm64", "MOV p+0(FP), R4 | MOV $0, R5 | MOV R5, -8(R4)", ours="func f(p *[1]uint64)", api=api)
    assert [each.code for each in verify(tmp_path).errors] == codes


# Adds the two words of x to those of z.
ADDING = """MOV z+0(FP), R4 | MOV x+8(FP), R6 | MOV (R6), R7 | MOV (R4), R8 | ADD R7, R8 | MOV R8, (R4)
    | ! MOV 8(R6), R7 | MOV 8(R4), R8 | {} | MOV R8, 8(R4)"""
ADD_TWO = """import "unsafe"

func f(z, x *uint64) {
	for i, each := range unsafe.Slice(x, 2) {
		unsafe.Slice(z, 2)[i] += each
	}
}"""


def write_adding(folder, api, add="ADD R7, R8", pure=ADD_TWO):
    return write(folder, "arm64", ADDING.format(add), ours="func f(z, x *uint64)", pure=pure, api=api)


@pytest.mark.parametrize(("length", "fails"), [(2, False), (1, True)])
def test_a_pointer_may_not_leave_the_slice_that_it_was_taken_from(tmp_path, length, fails):
    api = f"func Add(z *[2]uint64) {{\n\tx := make([]uint64, {length}, 8)\n\tx[0] = 5\n\tf(&z[0], &x[0])\n}}"
    marked = write_adding(tmp_path, api, pure=None)
    assert places(verify(tmp_path).errors) == (marked if fails else [])


@pytest.mark.parametrize(("add", "status"), [("ADD R7, R8", "passed"), ("XOR R7, R8", "undecided")])
def test_a_caller_that_only_adds_zeros_vouches_for_no_sum(tmp_path, add, status):
    write_adding(tmp_path, "func Add(z *[2]uint64) {\n\tx := make([]uint64, 2)\n\tf(&z[0], &x[0])\n}", add)
    (verdict,) = verify(tmp_path).functions
    assert verdict.status == status
    assert verdict.compared_with == ["f (pure.go)"]


@pytest.mark.parametrize(("add", "status"), [("ADD R7, R8", 0), ("XOR R7, R8", 1)])
def test_a_function_for_one_length_gets_more_than_the_one_input_that_has_it(tmp_path, add, status):
    api = """func Add(p []byte) (z [2]uint64) {
	if len(p) == 128 {
		x := [2]uint64{1, uint64(^p[3] & p[4] & 1)}
		z[1] = 1
		f(&z[0], &x[0])
	}
	g(new([1]uint64))
	return
}"""
    ours, pure = "func f(z, x *uint64)\nfunc g(p *[1]uint64)", f"{ADD_TWO}\nfunc g(p *[1]uint64) {{ p[0] /= 2 }}"
    write(tmp_path, "arm64", f"{ADDING.format(add)} | RET | {HALVING}", ours=ours, pure=pure, api=api)
    assert verify(tmp_path).exit_status == status


# Counts the bytes before the first that is not ASCII.
ASCII = """MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | MOV $0, R6 | loop: | LOADB (R4), R7 | AND $128, R7 | CBNZ R7, done
    | ADD $1, R6 | ADD $1, R4 | ADD $-1, R5 | IFNONZERO loop | done: | MOV R6, ret+24(FP)"""
PURE_ASCII = "func words(p []byte) (n uint64) {\n\tfor int(n) < len(p) && p[n] < 128 {\n\t\tn++\n\t}\n\treturn\n}"
CHECKED = """type corrupt struct{}

func (corrupt) Error() string { return "corrupt" }

func %s(p []byte) (uint64, error) {
	if words(p) != uint64(len(p)) {
		return 0, corrupt{}
	}
	return uint64(len(p)), nil
}
"""
METHOD = "type Parser struct{ n int }\nfunc New() *Parser { return &Parser{} }\n" + CHECKED % "(*Parser) Parse"


@pytest.mark.parametrize("api", [CHECKED % "Parse", METHOD], ids=["function", "method"])
@pytest.mark.parametrize(
    ("body", "message"),
    [
        (ASCII, ""),
        (ASCII.replace("AND $128", "AND $256"), "the input is accepted, but the twin"),
        (ASCII.replace("R7, done", "R7, bad") + " | RET | bad: | MOVB R7, 4096(R4) | B done", "write of 1 byte"),
    ],
    ids=["right", "accepts", "overruns"],
)
def test_corrupt_input_must_give_an_error_as_it_does_for_the_twin(tmp_path, api, body, message):
    write(tmp_path, "arm64", body, ours=OURS, pure=PURE_ASCII, api=api)
    result = verify(tmp_path)
    assert result.exit_status == bool(message), result
    assert all("through " in each.message and message in each.message for each in result.errors)


FIELD = """type Element [1]uint64

var %s = Element{1<<62 + 135}

func (z *Element) Add(x, y *Element) { z[0] = f(x[0], y[0], %s[0]) }
"""
PURE_FIELD = "func add(x, y, m uint64) uint64 { return (x%m + y%m) % m }"
ADD_MODULO = """MOV x+0(FP), R4 | MOV y+8(FP), R5 | MOV m+16(FP), R6 | ADD R5, R4 | SUBS R6, R4, R7
    | CSEL HS, R7, R4, R4 | MOV R4, ret+24(FP)"""


@pytest.mark.parametrize(
    ("variable", "condition", "hint", "status"),
    [
        ("q", "HS", "", 4),
        ("qElement", "HS", "//gotool:ignore unconfirmed-result", 0),
        ("qElement", "HI", "//gotool:ignore unconfirmed-result", 1),
        ("limit", "HS", "", 1),
    ],
)
def test_a_wrong_answer_for_field_elements_is_an_error_if_they_are_reduced(tmp_path, variable, condition, hint, status):
    ours = f"{hint}\nfunc f(x, y, m uint64) uint64\nfunc add(x, y, m uint64) uint64 {{ return f(x, y, m) }}"
    api = (FIELD % (variable, variable)).replace("= f(", "= add(")
    write(tmp_path, "arm64", ADD_MODULO.replace("HS", condition), ours=ours, pure=PURE_FIELD, api=api)
    result = verify(tmp_path)
    assert result.exit_status == status, result


def test_a_modulus_may_be_wider_than_a_constant(tmp_path):
    ours = "func f(x, y, m uint64) uint64\nfunc add(x, y, m uint64) uint64 { return f(x, y, m) }"
    api = """type Element [10]uint64
var q = Element{0: 1, 9: 1 << 62}
func (z *Element) Add(x, y *Element) { z[9] = add(x[9], y[9], q[9]+1) }"""
    write(tmp_path, "arm64", ADD_MODULO, ours=ours, pure=PURE_FIELD, api=api)
    assert verify(tmp_path).exit_status == 4


@pytest.mark.parametrize(("place", "status"), [(12, 4), (0, 1)])
def test_an_array_may_have_scratch_past_the_count(tmp_path, place, status):
    body = f"MOV out+0(FP), R4 | MOV $1, R6 | MOVW R6, (R4) | MOV $7, R6 | MOVW R6, {place}(R4)"
    ours = "func f(out *[8]uint32)\nfunc List(out *[8]uint32) uint8 { f(out); return 1 }"
    write(tmp_path, "arm64", body, ours=ours, pure="func List(out *[8]uint32) uint8 { out[0] = 1; return 1 }")
    assert verify(tmp_path).exit_status == status


@pytest.mark.parametrize(
    ("access", "status"), [("LOADB -1(R4), R6", 0), ("LOADB -9(R4), R6", 1), ("MOVB R6, -1(R4)", 1)]
)
def test_a_pointer_into_an_array_may_read_before_its_slice(tmp_path, access, status):
    api = """func at(p []byte) int { return f(&p[0]) }
func F(x byte) int { own := make([]byte, 16); own[7] = x; return at(own[8:]) }"""
    body = f"MOV p+0(FP), R4 | MOV $0, R6 | {access} | MOV R6, ret+8(FP)"
    write(tmp_path, "arm64", body, ours="func f(p *byte) int", api=api)
    result = verify(tmp_path)
    assert result.exit_status == status, result


COPY = "MOV dst+0(FP), R4 | MOV src+8(FP), R5 | LOADB (R5), R6 | MOVB R6, (R4)"
FIRST = "MOV src+0(FP), R5 | LOADB (R5), R6 | MOV R6, ret+8(FP)"
SHAPES = {  # the right assembly and the wrong, its declaration, and the bodies of its wrapper and of that one's twin
    "a lost store": (COPY, COPY[: COPY.rindex("|")], "(dst, src *byte)", "f(&first, &p[0]); return", "return p[0]"),
    "a wrong result": (
        FIRST,
        FIRST.replace("(R5)", "1(R5)"),
        "(src *byte) int",
        "return byte(f(&p[0]))",
        "return p[0]",
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_caller_that_overlooks_a_function_does_not_excuse_its_wrapper(tmp_path, shape):
    right, wrong, signature, call, pure = SHAPES[shape]
    wrapper = "func first(p *[8]byte) (first byte) {{ {} }}"
    api = "var kept byte\nfunc Check(p *[8]byte) byte { kept = first(p); return p[7] }"
    for body, status in (right, 0), (wrong, 4):
        write(
            tmp_path,
            "arm64",
            body,
            ours=f"func f{signature}\n{wrapper.format(call)}",
            pure=wrapper.format(pure),
            api=api,
        )
        result = verify(tmp_path)
        assert result.exit_status == status, result


BLOCK = """import "crypto/cipher"

type plain struct{ key byte }

func (plain) BlockSize() int { return 8 }
func (plain) Decrypt(dst, src []byte) { panic("only encrypts") }
func (b plain) Encrypt(dst, src []byte) {
	for i := range 8 {
		dst[i] = src[i] + b.key
	}
}
func New(key byte) cipher.Block { return newBlock(key) }
"""
CHAINED = """import "crypto/cipher"

func f(x, key uint64) uint64

type fast struct{ plain }
type chained struct {
	plain
	last [8]byte
}

func newBlock(key byte) cipher.Block { return &fast{plain{key}} }
func (b *fast) NewCBCEncrypter(iv []byte) cipher.BlockMode { return &chained{b.plain, [8]byte(iv)} }
func (c *chained) CryptBlocks(dst, src []byte) {
	for i := range src {
		c.last[i%8] = byte(f(uint64(src[i]^c.last[i%8]), uint64(c.key)))
		dst[i] = c.last[i%8]
	}
}"""


@pytest.mark.parametrize(("operation", "status"), [("ADD", 0), ("XOR", 1)])
def test_a_mode_of_a_block_cipher_is_compared_with_that_of_the_standard_library(tmp_path, go, operation, status):
    pure = 'import "crypto/cipher"\nfunc newBlock(key byte) cipher.Block { return plain{key} }'
    body = f"MOV x+0(FP), R4 | MOV key+8(FP), R5 | {operation} R5, R4 | MOV R4, ret+16(FP)"
    write(tmp_path, "arm64", body, ours=CHAINED, pure=pure, api=BLOCK)
    result = verify(tmp_path)
    assert result.exit_status == status, result
    assert status or result.functions[0].compared_with[0].startswith("cipher.NewCBCEncrypter(New()).CryptBlocks")


@pytest.mark.parametrize(("bound", "status"), [("$256", 0), ("$255", 4)])
def test_a_rare_wrong_answer_of_a_wrapper_is_not_excused_by_callers_with_few_inputs(tmp_path, bound, status):
    body = FIRST.replace("| MOV R6,", f"| CMP {bound}, R6 | CSEL EQ, ZR, R6, R6 | MOV R6,")
    ours = "func f(src *byte) int\nfunc first(p *[8]byte) int { return f(&p[0]) }"
    api = "func One() int { return first(&[8]byte{1}) }"
    write(tmp_path, "arm64", body, ours=ours, pure="func first(p *[8]byte) int { return int(p[0]) }", api=api)
    result = verify(tmp_path)
    assert result.exit_status == status, result


TWO_WAYS = """MOV src+0(FP), R4 | MOVBU isNew+8(FP), R5 | VLD1 (R4), [V0.B16] | VLD1 (R4), [V1.B16] | CBZ R5, old
    | VEOR3 V0.B16, V0.B16, V1.B16, V2.B16 | VMOV V2.D[1], R6 | MOV R6, ret+16(FP) | RET
    | old: | VEOR V0.B16, V0.B16, V2.B16 | {} V1.B16, V2.B16, V2.B16 | VMOV V2.D[1], R6 | MOV R6, ret+16(FP)"""


@pytest.mark.parametrize(("operation", "status"), [("VEOR", 0), ("VAND", 1)])
def test_a_way_that_go_chooses_for_an_older_cpu_is_compared(tmp_path, operation, status):
    last = "func Last(p *[2]uint64) uint64 {{ return {} }}"
    ours = (
        f'import "internal/cpu"\nfunc f(src *uint64, isNew bool) uint64\n{last.format("f(&p[0], cpu.ARM64.HasSHA3)")}'
    )
    write(tmp_path, "arm64", TWO_WAYS.format(operation), ours=ours, pure=last.format("p[1]"))
    result = verify(tmp_path)
    assert result.exit_status == status, result


def test_a_flag_that_assembly_tests_is_cleared_on_a_cpu_with_its_other_features(tmp_path):
    body = TWO_WAYS.format("VEOR").replace("isNew+8(FP)", "·isNew(SB)").replace("ret+16", "ret+8")
    body = body.replace("CBZ", "VPMULL V0.D1, V0.D1, V3.Q1 | CBZ")
    ours = """import "internal/cpu"
var isNew = cpu.ARM64.HasSHA3
func f(src *[2]uint64) uint64
func Last(p *[2]uint64) uint64 {
	if !cpu.ARM64.HasPMULL {
		return p[1]
	}
	return f(p)
}"""
    write(tmp_path, "arm64", body, ours=ours, pure="func Last(p *[2]uint64) uint64 { return p[1] }")
    result = verify(tmp_path)
    assert (result.exit_status, [each.cpu for each in result.functions]) == (0, ["", "neoverse-n1"]), result
