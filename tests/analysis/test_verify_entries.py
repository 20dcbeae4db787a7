"""What `verify` makes of the integers and the outputs of exported Go code."""

import pytest
from planted import SUM, places, summing
from twinned import ADD_UP, FIRST_BYTES, WORDS, F, verify, write

import gotool
from gotool.analysis.results import Result
from gotool.analysis.selection import select
from gotool.analysis.verify.flags import Flags
from gotool.analysis.verify.loading import LoadedBuild
from gotool.analysis.verify.settings import Settings
from gotool.analysis.verify.twin_finder import SharedByBuilds

# Copies the first byte of src to dst, and returns 1. It needs room for two.
COPY_ONE = """MOV dst+0(FP), R4 | MOV src+24(FP), R5 | LOADB (R5), R6 | MOVB R6, (R4) | {}
    | MOV $1, R6 | MOV R6, ret+48(FP)"""
ENCODE = "func Encode(dst, src []byte) int {\n\t_, _ = dst[1], src[0]\n\treturn f(dst, src)\n}"
COPIES = "func f(dst, src []byte) int"


@pytest.mark.parametrize(
    ("planted", "status"), [("NOP", 0), ("! MOVB R6, 1(R4)", 4), ("MOVB R6, 1(R4) | ADD $1, R6 | ! MOVB R6, (R4)", 1)]
)
def test_a_store_past_the_count_that_is_returned_is_undecided(tmp_path, planted, status):
    pure = f"{COPIES} {{ return copy(dst[:1], src) }}"
    write(tmp_path, "arm64", COPY_ONE.format(planted), ours=COPIES, pure=pure, api=ENCODE)
    result = verify(tmp_path)
    assert result.exit_status == status, result
    if status == 4:
        assert "past the count" in str(result)
        assert verify(tmp_path, hints=["ignore unconfirmed-result"]).ok


def test_a_carry_is_no_count(tmp_path):
    body = COPY_ONE.format("ADD $1, R6 | ! MOVB R6, (R4)").replace("$1, R6 | MOV R6, ret", "$0, R6 | MOV R6, ret")
    write(tmp_path, "arm64", body, ours=COPIES, pure=f"{COPIES} {{ return copy(dst[:1], src) - 1 }}", api=ENCODE)
    assert verify(tmp_path).exit_status == 1


# Gives twice its argument, or 7 for the value that is planted.
DOUBLE = "MOV x+0(FP), R4 | MOV R4, R6 | ADD R4, R6 | MOV R4, R5 | ADD $-{}, R5 | IFNONZERO fine | MOV $7, R6 | fine:"
MODES = "type Mode int\nconst (\n\tFast Mode = iota\n\tSmall\n\tBest\n)\nfunc Run(m Mode) int { return f(int(m)) }"
WIDTH = "func Run(p []uint16, bitWidth int) int { return f(bitWidth) }"


@pytest.mark.parametrize(("api", "wrong_at", "status"), [(MODES, 2, 1), (MODES, 8, 4), (WIDTH, 16, 1), (WIDTH, 32, 4)])
def test_a_failure_on_an_integer_that_makes_no_sense_is_undecided(tmp_path, api, wrong_at, status):
    body = f"{DOUBLE.format(wrong_at)} | MOV R6, ret+8(FP)"
    write(tmp_path, "arm64", body, ours="func f(x int) int", pure="func f(x int) int { return 2 * x }", api=api)
    result = verify(tmp_path)
    assert result.exit_status == status, result
    assert ("it only fails if" in str(result)) == (status == 4)


@pytest.mark.parametrize("api", [WIDTH, WIDTH.replace("Run(p []uint16", "Run[T int16 | uint16](p []T")])
def test_a_hint_on_the_entry_settles_such_a_failure(tmp_path, api):
    body = f"{DOUBLE.format(32)} | MOV R6, ret+8(FP)"
    for most, status in (16, 0), (32, 1):
        hinted = f"//gotool:require 0 <= bitWidth && bitWidth <= {most}\n{api}"
        write(tmp_path, "arm64", body, ours="func f(x int) int", pure="func f(x int) int { return 2 * x }", api=hinted)
        result = verify(tmp_path)
        assert result.exit_status == status, result


GENERIC = """import "unsafe"

func Sum[S ~[]E, E ~uint32 | ~uint64](s S) uint64 {
	if len(s) == 0 || unsafe.Sizeof(s[0]) != 8 {
		return 0
	}
	return f(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), 8*len(s)))
}"""
WRONG_WORDS = WORDS.replace("ADD R7", "XOR R7")


def test_a_generic_function_is_called_with_each_type_of_its_constraint(tmp_path):
    write(tmp_path, "arm64", WORDS, pure=f"func f{FIRST_BYTES}", api=GENERIC)
    result = verify(tmp_path)
    assert result.ok, result
    write(tmp_path, "arm64", WRONG_WORDS, pure=f"func f{FIRST_BYTES}", api=GENERIC)
    assert verify(tmp_path).errors[0].message.startswith("f: through Sum[[]uint64, uint64], ")


RARE_CALLS = {
    "a width that needs room": "if width != 23 { return 0 }; _ = room[8*len(p)]",
    "text that is not ASCII": "if len(p) < 30 || !isText(string(p)) { return 0 }",
}
CHOOSING = """func Sum(room, p []byte, width int) uint64 {{
	if len(p) < 8 {{ return 0 }}
	{}
	return words(p[:len(p)&^7])
}}

func isText(s string) (hasWide bool) {{
	for _, r := range s {{
		if r == 0xFFFD {{ return false }}
		hasWide = hasWide || r > 0xFFFF
	}}
	return
}}"""


@pytest.mark.parametrize("case", RARE_CALLS)
def test_a_function_is_reached_with_inputs_that_a_sample_lacks(tmp_path, case):
    files = {"ours": f"{F}\nfunc words(p []byte) uint64 {{ return f(p) }}", "pure": f"func words{FIRST_BYTES}"}
    write(tmp_path, "arm64", WORDS, api=CHOOSING.format(RARE_CALLS[case]), **files)
    result = verify(tmp_path)
    assert result.ok and result.functions[0].agreed, result
    write(tmp_path, "arm64", WRONG_WORDS, api=CHOOSING.format(RARE_CALLS[case]), **files)
    assert verify(tmp_path).exit_status == 1


# Counts the words, of at most n, before the first whose first byte is not "a" or "b".
LETTERS = """MOV p+0(FP), R4 | MOV n+24(FP), R5 | MOV $0, R6 | loop: | IFZERO done | ! MOV (R4), R7 | LOADB (R4), R7
    | MOV R5, R8 | ADD $-97, R7 | MOV $-2, R5 | AND R7, R5 | IFNONZERO done
    | MOV R8, R5 | ADD $1, R6 | ADD $8, R4 | ADD $-1, R5 | JMP loop | done: | MOV R6, ret+32(FP)"""


@pytest.mark.parametrize(("count", "status"), [("len(p)/8", 0), ("(len(p)+7)/8", 1)])
def test_callers_show_how_many_elements_a_count_stands_for(tmp_path, count, status):
    api = f"func Count(p []byte) int {{ return f(p, {count}) }}"
    marked = write(tmp_path, "arm64", LETTERS, ours="func f(p []byte, n int) int", api=api)
    result = verify(tmp_path)
    assert (result.exit_status, places(result.errors)) == (status, marked * status), result


def test_the_callers_of_a_method_that_took_a_guess_have_drivers_too(tmp_path):
    api = """type Codec struct{ table *[1]byte }
var Standard = &Codec{new([1]byte)}
func (c *Codec) Sum(p []byte) uint64 { return f(p) + uint64(c.table[0]) }
func (c *Codec) SumText(s string) uint64 { return c.Sum([]byte(s)) }"""
    write(tmp_path, "arm64", summing(), pure=f"func f{ADD_UP}", api=api)
    build = LoadedBuild(
        select([tmp_path], "arm64", "", Result())[0][0], None, Settings(), Flags(Settings()), SharedByBuilds()
    )
    above = [entry for group in build.entries.public_above(build.graph.declarations["Codec.Sum"]) for entry in group]
    assert "Standard.SumText" in [entry.title for entry in above if build.harness(entry.name, "")]


def test_a_validator_gets_text_with_one_flaw(tmp_path):
    """The assembly only runs on text that is valid but for a byte near its end, which no random input is."""
    api = """func Check(p []byte) uint64 {
	for at, r := range string(p) {
		if r == 0xFFFD && at >= 100 { return words(p[:len(p)&^7]) }
		if r == 0xFFFD { return 0 }
	}
	return words(make([]byte, 8))
}"""
    ours = f"{F}\nfunc words(p []byte) uint64 {{ return f(p) }}"
    write(tmp_path, "arm64", WRONG_WORDS, ours=ours, pure=f"func words{FIRST_BYTES}", api=api)
    assert verify(tmp_path).errors[0].message.startswith("f: through Check, ")


# Puts the first byte of src in dst. It returns -1 if that is odd, and else 1.
DECODER = """MOV dst+0(FP), R4 | MOV src+24(FP), R5 | LOADB (R5), R6 | MOV $1, R7 | AND R6, R7 | MOV R7, R5
    | MOV $1, R7 | {} | MOVB R6, (R4) | IFZERO fine | MOV $-1, R7 | fine: | MOV R7, ret+48(FP)"""
DECODE = """import "errors"

func Decode(dst, src []byte) error {
	if len(dst) == 0 || len(src) == 0 || f(dst, src) < 0 { return errors.New("corrupt") }
	return nil
}"""


@pytest.mark.parametrize(("planted", "status"), [("NOP", 0), ("ADD $2, R6", 1)])
def test_what_a_decoder_leaves_is_not_compared_where_its_code_becomes_an_error(tmp_path, planted, status):
    pure = f"{COPIES} {{ if src[0]&1 != 0 {{ return -2 }}; return copy(dst[:1], src) }}"
    write(tmp_path, "arm64", DECODER.format(planted), ours=COPIES, pure=pure, api=DECODE)
    result = verify(tmp_path)
    assert result.exit_status == status, result


SELF_TEST = """import "errors"

func Check() error {
	if decode([]byte{0}, []byte{2}) == 1 && decode([]byte{0}, []byte{1}) < 0 { return errors.New("corrupt") }
	return nil
}"""


@pytest.mark.parametrize(("hint", "status"), [("", 0), ("//gotool:require len(dst) > 0 && len(src) > 0", 1)])
def test_a_wrapper_with_hints_must_give_the_code_of_its_twin(tmp_path, hint, status):
    """It is run because its caller has too few inputs."""
    ours = f"{COPIES}\n\n{hint}\nfunc decode(dst, src []byte) int {{ return f(dst, src) }}"
    pure = "func decode(dst, src []byte) int { if src[0]&1 != 0 { return -2 }; return copy(dst[:1], src) }"
    write(tmp_path, "arm64", DECODER.format("NOP"), ours=ours, pure=pure, api=SELF_TEST)
    result = verify(tmp_path)
    assert result.exit_status == status, result


# Sums p, but reads a byte too many if that has 24 bytes and n is 77.
FAST_PATH = """MOV n+24(FP), R5 | ADD $-77, R5 | IFNONZERO fine | MOV R9, R5 | MOV $24, R7 | SUB R7, R5 | IFNONZERO fine
    | ! LOADB (R4), R7 | fine: | MOV R6, ret+32(FP)"""


def test_the_search_tries_a_constant_as_the_length(tmp_path):
    marked = write(tmp_path, "arm64", f"{SUM} | {FAST_PATH}", ours="func f(p []byte, n int) uint64")
    assert places(verify(tmp_path).errors) == marked


def test_a_sample_of_the_recorded_calls_is_not_taken_to_be_better_aligned_than_all(tmp_path):
    """Every other piece starts at a multiple of 16. Only the callers pass the number that shows the overread."""
    body = f"{SUM} | {FAST_PATH}".replace("ADD $-77, R5", "MUL R5, R5 | MOV $15241578750190521, R7 | SUB R7, R5")
    loop = "(p *[320]byte) (n uint64) { for at := 0; at < 288; at += 24 { n += f(p[at:at+24], 123456789) }; return }"
    api = "\n".join(f"func {name}{loop}" for name in "ABC")
    pure = "func f" + ADD_UP.replace("p []byte", "p []byte, n int")
    marked = write(tmp_path, "arm64", body, ours="func f(p []byte, n int) uint64", pure=pure, api=api)
    assert places(verify(tmp_path).errors) == marked


@pytest.mark.parametrize(("move", "count"), [("MOVD", 8), ("MOVH", 2)])
def test_a_twin_may_end_with_a_wide_store_too(tmp_path, move, count):
    body = f"MOV dst+0(FP), R4 | MOV src+24(FP), R5 | MOV (R5), R6 | {move} R6, (R4) | MOV ${count}, R6"
    body += " | MOV R6, ret+48(FP)"
    pure = f"{COPIES} {{ dst[{count + 1}] = 0; return copy(dst[:{count}], src) }}"
    write(tmp_path, "arm64", body, ours=COPIES, pure=pure, api=ENCODE.replace("dst[1], src[0]", "dst[9], src[7]"))
    result = verify(tmp_path)
    assert result.exit_status == 4 and "past the count" in str(result), result


# Whether the first n bytes of a and b are the same but for their case bits. The planted line clears one of those.
SAME_LETTERS = """MOV a+0(FP), R4 | MOV b+8(FP), R8 | MOV n+16(FP), R9 | MOV $0, R6 | loop: | MOV R9, R5 | IFZERO done
    | LOADB (R4), R7 | LOADB (R8), R10 | XOR R10, R7 | {} | ADD R7, R6 | ADD $1, R4 | ADD $1, R8 | ADD $-1, R9
    | JMP loop | done: | MOV R6, ret+24(FP)"""
EQUAL_FOLD = "func EqualFold(a, b string) bool { return len(a) == len(b) && len(a) > 15 && differ(a, b) == 0 }"
DIFFER = "func differ(a, b string) (sum int) { for i := range len(a) { sum += int((a[i] ^ b[i]) &^ 32) }; return }"


@pytest.mark.parametrize(("planted", "status"), [("AND $0xDF, R7", 0), ("NOP", 1)])
def test_an_entry_gets_the_same_text_in_another_case(tmp_path, planted, status):
    ours = """import "unsafe"
func f(a, b *byte, n int) int
func differ(a, b string) int { return f(unsafe.StringData(a), unsafe.StringData(b), len(a)) }"""
    write(tmp_path, "arm64", SAME_LETTERS.format(planted), ours=ours, pure=DIFFER, api=EQUAL_FOLD)
    result = gotool.verify(tmp_path, jobs=1)
    assert result.exit_status == status, result


# Gives 1 if one of n bytes is not among the ten digits. For the first of each 16, their number is planted.
NOT_DIGITS = """MOV p+0(FP), R4 | MOV n+8(FP), R5 | MOV $0, R6 | loop: | IFZERO done | LOADB (R4), R7 | ADD $-48, R7
    | MOV $10, R8 | TST $15, R5 | BNE test | MOV ${}, R8 | test: | CMP R8, R7 | BLO fine | MOV $1, R6 | fine:
    | ADD $1, R4 | ADD $-1, R5 | JMP loop | done: | MOV R6, ret+16(FP)"""
PARSE = """import "errors"

func Parse(p []byte) (int, error) {
	if len(p) < 32 || isBad(p) { return len(p), errors.New("syntax") }
	return int(p[0]), nil
}"""


@pytest.mark.parametrize(("digits", "status"), [(10, 0), (11, 1)])
def test_a_parser_must_refuse_one_wrong_byte_at_the_start_of_a_block(tmp_path, digits, status):
    ours = "func f(p *byte, n int) int\nfunc isBad(p []byte) bool { return f(&p[0], len(p)) != 0 }"
    pure = "func isBad(p []byte) bool { for _, b := range p { if b-'0' > 9 { return true } }; return false }"
    write(tmp_path, "arm64", NOT_DIGITS.format(digits), ours=ours, pure=pure, api=PARSE)
    result = gotool.verify(tmp_path, jobs=1)
    assert result.exit_status == status, result
    assert ("the input is accepted" in str(result)) == bool(status)


def test_the_calls_that_an_entry_makes_in_a_batch_are_repeated_too(tmp_path):
    """The overread stays within the entry's own slice, and only inputs past the first few dozen lead to it."""
    body = f"{SUM} | {FAST_PATH}".replace("ADD $-77, R5", "MUL R5, R5 | MOV $15241578750190521, R7 | SUB R7, R5")
    api = "func Sum(p []byte) uint64 { if len(p) < 200 { return 0 }; return f(p[:len(p)%32], 123456789) }"
    pure = "func f" + ADD_UP.replace("p []byte", "p []byte, n int")
    marked = write(tmp_path, "arm64", body, ours="func f(p []byte, n int) uint64", pure=pure, api=api)
    assert places(verify(tmp_path).errors) == marked


# Sums p. For a width of 5 it goes over the planted line, if p is two or more whole blocks.
KERNEL = """MOV bitWidth+24(FP), R5 | MOV $5, R7 | SUB R7, R5 | IFNONZERO fine | MOV R9, R5 | AND $15, R5
    | IFNONZERO fine | MOV R9, R5 | AND $-32, R5 | IFZERO fine | {} | fine: | MOV R6, ret+32(FP)"""
PACK = "func Pack(p []byte, bitWidth uint) uint64 { _ = p[:bitWidth:len(p)]; return pack(p, bitWidth) }"


@pytest.mark.parametrize(("planted", "status"), [("NOP", 0), ("ADD $1, R6", 1)])
def test_a_width_that_the_code_names_is_tried_on_whole_blocks(tmp_path, planted, status):
    ours = "func f(p []byte, bitWidth uint) uint64\nfunc pack(p []byte, w uint) uint64 { return f(p, w) }"
    pure = "func pack" + ADD_UP.replace("p []byte", "p []byte, w uint")
    body = f"{SUM} | {KERNEL.format(planted)}"
    write(tmp_path, "arm64", body, ours=ours, pure=pure, api=PACK)
    result = verify(tmp_path)
    assert result.exit_status == status, result


# Adds up n bytes. The planted line moves on to the next.
SUM_OF_N = """MOV p+0(FP), R4 | MOV n+8(FP), R5 | MOV $0, R6 | loop: | IFZERO done | LOADB (R4), R7 | ADD R7, R6 | {}
    | ADD $-1, R5 | JMP loop | done: | MOV R6, ret+16(FP)"""
ADD_UP_N = """import "unsafe"
func f(p *byte, n int) (sum uint64) { for _, b := range unsafe.Slice(p, n) { sum += uint64(b) }; return }"""


def test_a_twin_that_overruns_a_pointer_does_not_leave_only_the_counts_0_and_1(tmp_path):
    write(tmp_path, "arm64", SUM_OF_N.format("NOP"), ours="func f(p *byte, n int) uint64", pure=ADD_UP_N)
    assert verify(tmp_path).exit_status == 4
    assert verify(tmp_path, hints=["buffer p n"]).exit_status == 1
    write(tmp_path, "arm64", SUM_OF_N.format("ADD $1, R4"), ours="func f(p *byte, n int) uint64", pure=ADD_UP_N)
    assert verify(tmp_path).functions[0].hints == ["//gotool:buffer p n"]
    assert verify(tmp_path, hints=["buffer p n"]).ok


EXPAND = """func Expand(src, dst []byte) uint64 {
	if len(src) < 16 { return 0 }
	dst[len(src)*3-1] = 3
	return sum(src)
}"""


@pytest.mark.parametrize(("planted", "status"), [("NOP", 0), ("ADD $1, R6", 1)])
def test_an_output_that_grows_with_the_input_does_not_keep_that_short(tmp_path, planted, status):
    long = f"MOV R9, R5 | AND $-128, R5 | IFZERO fine | MOV R9, R5 | AND $1, R5 | IFZERO fine | {planted} | fine:"
    ours, pure = f"{F}\nfunc sum(p []byte) uint64 {{ return f(p) }}", f"func sum{ADD_UP}"
    write(tmp_path, "arm64", f"{SUM} | {long} | MOV R6, ret+24(FP)", ours=ours, pure=pure, api=EXPAND)
    result = verify(tmp_path)
    assert result.exit_status == status, result
