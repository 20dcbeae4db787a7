"""Twins say what the right answer is, and callers and drivers say which inputs count."""

import pytest
from dialect import TARGETS
from planted import SUM, paste, places, summing, write_package
from twinned import ADD_UP, FIRST_BYTES, WORDS, F, verify, write

import gotool
from gotool.analysis.verify.answers import Answers
from gotool.analysis.verify.callers.graph import CallGraph
from gotool.analysis.verify.callers.twins import siblings
from gotool.source import FileSet, SourceFile
from gotool.syntax.parser import parse_file

TAIL_DROPPED = f"{SUM} | MOV R9, R5 | ADD $-33, R5 | IFNONZERO fine | SUB R7, R6 | fine: | ! MOV R6, ret+24(FP)"
ROUNDING = "func Sum(p []byte) uint64 {\n\tif len(p) < 8 {\n\t\treturn 0\n\t}\n\treturn f(p[:len(p)&^7])\n}"

TWINS = {  # where the twin is, and what a verdict calls it
    "behind a tag": ({"pure": f"func f{ADD_UP}", "tag": "purego"}, "f (purego)"),
    "in the files of other targets": ({"pure": f"func f{ADD_UP}"}, "f (pure.go)"),
    "a sibling": ({"shared": f"func fGeneric{ADD_UP}"}, "fGeneric"),
    "named by a hint": ({"ours": f"//gotool:twin total\n{F}", "shared": f"func total{ADD_UP}"}, "total"),
    "a sibling, beside a stub": (
        {"shared": f"func fGo{ADD_UP}", "pure": f'{F} {{\n\t_ = p\n\tpanic("no assembly")\n}}'},
        "fGo",
    ),
}


@pytest.mark.parametrize(("arch", "kind"), [(TARGETS[n % 4], kind) for n, kind in enumerate(TWINS)])
def test_the_twin_is_found_and_gives_the_right_answer(tmp_path, arch, kind):
    files, name = TWINS[kind]
    write(tmp_path, arch, summing(), **files)
    result = verify(tmp_path)
    (verdict,) = result.functions
    assert result.ok, result
    assert verdict.compared_with[0].startswith(name)
    assert verdict.agreed > 300

    marked = write(tmp_path, arch, TAIL_DROPPED, **files)
    (found,) = verify(tmp_path).errors
    assert (found.code, places([found])) == ("wrong-result", marked)
    assert f", but the twin {name}" in found.message
    ours, theirs = paste(found)
    assert (ours[0], theirs[0]) == (0, 0)
    assert ours[1] != theirs[1]


@pytest.mark.parametrize("where", ["sum += uint64(b)", "\treturn"])
def test_a_twin_that_leaves_the_subset_gives_way_or_leaves_it_undecided(tmp_path, where):
    blocked = "func f" + ADD_UP.replace(where, f"_ = map[int]int{{}}; {where}")
    write(tmp_path, "arm64", TAIL_DROPPED, pure=blocked)
    result = verify(tmp_path)
    (found,) = result.undecided
    assert result.exit_status == 4
    assert "its twin f (pure.go) could not be run" in found.message
    assert "a map is outside the Go subset" in found.message

    marked = write(tmp_path, "arm64", TAIL_DROPPED, pure=blocked, shared=f"func fGeneric{ADD_UP}")
    assert places(verify(tmp_path).errors) == marked


@pytest.mark.parametrize(("file", "name"), [("pure", "f"), ("shared", "fGeneric")])
def test_a_twin_with_a_type_error_leaves_it_undecided(tmp_path, file, name):
    write(tmp_path, "arm64", TAIL_DROPPED, **{file: f"func {name}" + ADD_UP.replace("sum +=", "typo +=")})
    result = verify(tmp_path)
    (found,) = result.undecided
    assert result.exit_status == 4
    assert "does not compile" in found.message
    assert "undefined: typo" in found.message


def test_the_other_build_may_declare_the_function_as_a_variable(tmp_path):
    shared = "func Sum(p []byte) uint64 { return f(p) }"
    write(tmp_path, "arm64", TAIL_DROPPED, shared=shared, pure="var f = func" + ADD_UP)
    assert [each.code for each in verify(tmp_path).errors] == ["wrong-result"]


def test_a_callers_twin_that_is_outside_the_subset_leaves_it_undecided(tmp_path):
    pure = "func Sum(p []byte) uint64 { return <-make(chan uint64, len(p)) }"
    write(tmp_path, "arm64", TAIL_DROPPED, ours=f"{F}\nfunc Sum(p []byte) uint64 {{ return f(p) }}", pure=pure)
    (found,) = verify(tmp_path).undecided
    assert "a channel is outside the Go subset" in found.message


def test_a_wrapper_may_have_a_sibling(tmp_path):
    ours = f"{F}\nfunc sumNEON(p []byte) uint64 {{ return f(p) }}\nfunc sumGo{ADD_UP}"
    write(tmp_path, "arm64", TAIL_DROPPED, ours=ours)
    (found,) = verify(tmp_path).undecided
    assert "the twin sumGo" in found.message


def test_a_caller_counts_as_a_comparison_of_floats(tmp_path):
    body = "MOV p+0(FP), R4 | FMOVD (R4), F0 | FMOVD $0.1, F1 | FADDD F1, F0 | FMOVD F0, (R4)"
    ours = "func f(p *float64)\nfunc Nudge(p []float64) { f(&p[0]) }"
    write(tmp_path, "arm64", body, ours=ours, pure="func Nudge(p []float64) { p[0] += 0.1 }")
    assert verify(tmp_path).functions[0].compared_with == ["Nudge (pure.go)"]


def test_a_twin_in_a_file_of_another_package_leaves_it_undecided(tmp_path):
    write(tmp_path, "arm64", TAIL_DROPPED, pure="func f" + ADD_UP)
    (tmp_path / "a.go").write_text("package p")
    pure = tmp_path / "pure.go"
    pure.write_text(pure.read_text().replace("package p", "package other"))
    (found,) = verify(tmp_path).undecided
    assert "package other; expected package p" in found.message


def test_a_caller_that_needs_a_missing_module_says_so(tmp_path):
    api = 'import "example.com/absent"\nfunc First(p []byte) uint64 { absent.Check(); return f(&p[0], len(p)) }'
    write(
        tmp_path,
        "arm64",
        "MOV p+0(FP), R4 | LOADB 1(R4), R6 | MOV R6, ret+16(FP)",
        ours="func f(p *byte, k int) uint64",
        api=api,
    )
    assert "could not import example.com/absent" in str(verify(tmp_path))


def test_a_twin_may_be_other_assembly(tmp_path):
    write(
        tmp_path,
        "arm64",
        f"{TAIL_DROPPED} | RET | TEXT ·g(SB), 4, $0 | {summing()}",
        ours=f"{F}\nfunc g(p []byte) uint64",
    )
    (found,) = verify(tmp_path, functions="f", hints="twin f: g").errors
    assert "the twin g gives" in found.message


@pytest.mark.parametrize(("twin", "message"), [("missing", "no other function"), ("other", "cannot be called with")])
def test_a_wrong_twin_hint_is_an_error(tmp_path, twin, message):
    write(tmp_path, "arm64", summing(), ours=f"//gotool:twin {twin}\n{F}", shared="func other(n int) int { return n }")
    (found,) = verify(tmp_path).errors
    assert (found.code, message in found.message) == ("bad-hint", True)


def test_a_stub_that_returns_zero_is_no_twin(tmp_path):
    write(tmp_path, "arm64", summing(), pure=f"{F} {{ return 0 }}")
    result = verify(tmp_path)
    assert (result.ok, result.functions[0].compared_with) == (True, [])


def test_inputs_on_which_the_twin_panics_are_dropped(tmp_path):
    check = "if len(p) == 0 || len(p)%8 != 0 {\n\t\tpanic(1)\n\t}"
    twin = f"func words{FIRST_BYTES}\n{F} {{\n\t{check}\n\treturn words(p)\n}}"
    write(tmp_path, "arm64", WORDS, pure=twin)
    assert verify(tmp_path).ok


@pytest.mark.parametrize("arch", TARGETS)
def test_a_caller_rules_a_fault_out_or_makes_it_an_error(tmp_path, arch):
    marked = write(tmp_path, arch, WORDS, shared=ROUNDING)
    result = verify(tmp_path)
    assert result.ok, result
    assert result.functions[0].assumptions == ["calls like those of Sum"]

    write(tmp_path, arch, WORDS, shared=ROUNDING.replace("[:len(p)&^7]", ""))
    (found,) = verify(tmp_path).errors
    assert (found.code, places([found])) == ("out-of-bounds", marked)
    assert any(note.endswith(" Sum zero:9") for note in found.notes), found
    assert paste(found)[0][0] == 1


def test_a_fault_at_one_length_and_alignment_is_confirmed_through_the_caller(tmp_path):
    rare = "MOV R9, R5 | ADD $-33, R5 | IFNONZERO fine | MOV R8, R5 | AND $15, R5 | ADD $-6, R5 | IFNONZERO fine"
    marked = write(
        tmp_path, "arm64", summing(f"{rare} | ! MOVB R5, (R4)"), shared="func Sum(p []byte) uint64 { return f(p) }"
    )
    assert places(verify(tmp_path).errors) == marked


def test_a_caller_that_cannot_be_run_leaves_a_fault_undecided(tmp_path):
    write(tmp_path, "arm64", WORDS, shared=f"{ROUNDING}\nfunc Each(c chan []byte) uint64 {{ return f(<-c) }}")
    result = verify(tmp_path)
    assert (result.exit_status, result.undecided[0].code) == (4, "out-of-bounds")
    assert verify(tmp_path, hints="require f: len(p) > 0 && len(p)%8 == 0").ok
    assert verify(tmp_path, hints="require f: len(p) > 0").exit_status == 1


def test_a_failure_at_an_exported_function_of_an_internal_package_is_undecided(tmp_path):
    caller = "func Sum(p []byte) uint64 { return f(p) }"
    write(tmp_path, "arm64", WORDS, shared=caller, module="m/internal/p")
    assert verify(tmp_path).exit_status == 4


def test_a_slice_of_a_larger_array_is_guarded(tmp_path):
    caller = "func Sum(p []byte) uint64 {\n\tvar room [64]byte\n\treturn f(room[:copy(room[:32], p)])\n}"
    marked = write(tmp_path, "arm64", summing("! MOVB R5, (R4)"), shared=caller)
    assert places(verify(tmp_path).errors) == marked


def test_a_caller_gives_the_extent_behind_a_pointer(tmp_path):
    body = summing().replace("p_base", "p").replace("p_len", "n").replace("ret+24", "ret+16")
    caller = "func Sum(p []byte) uint64 {\n\tif len(p) == 0 {\n\t\treturn 0\n\t}\n\treturn f(&p[0], len(p))\n}"
    ours = f"func f(p *byte, n int) uint64\n{caller}"
    write(tmp_path, "loong64", body, ours=ours, pure=f"func Sum{ADD_UP}")
    result = verify(tmp_path)
    assert result.ok, result
    assert result.functions[0].compared_with == ["Sum (pure.go)"]
    write(tmp_path, "loong64", body, ours=ours.replace("len(p))\n", "len(p)+1)\n"), pure=f"func Sum{ADD_UP}")
    assert [each.code for each in verify(tmp_path).errors] == ["out-of-bounds"]


def test_the_overlap_that_a_caller_makes_is_tried(tmp_path):
    """It copies forwards, and its caller moves a part of a slice up."""
    body = """MOV z+0(FP), R4 | MOV z_len+8(FP), R5 | MOV x+24(FP), R6 | loop: | IFZERO done | LOADB (R6), R7
        | ! MOVB R7, (R4) | ADD $1, R4 | ADD $1, R6 | ADD $-1, R5 | JMP loop | done:"""
    caller = "func Move(v []byte, n, by int) { f(v[by:by+n], v[:n]) }"
    marked = write(
        tmp_path, "arm64", body, ours="func f(z, x []byte)", shared=caller, pure="func f(z, x []byte) { copy(z, x) }"
    )
    assert places(verify(tmp_path).errors) == marked


def test_an_invalid_input_does_not_hide_a_valid_one(tmp_path):
    """The twin differs at lengths that are never passed, and those come first."""
    rare = "MOV R6, R5 | ADD $-4080, R5 | IFNONZERO fine | MOV $0, R6 | fine: | ! MOV R6, ret+24(FP)"
    body = f"{SUM} | MOV R9, R5 | AND $1, R5 | IFZERO even | ADD $1, R6 | even: | {rare}"
    caller = "func Sum(a, b bool) uint64 {\n\tvar p [16]byte\n\tif a && b {\n\t\tp[0] = 1\n\t}\n\treturn f(p[:])\n}"
    write(tmp_path, "arm64", body, shared=f"func fGeneric{ADD_UP}\n{caller}")
    (found,) = verify(tmp_path).undecided
    assert "ret is 0, but the twin fGeneric gives 4080" in found.message


HASH = """type Hash struct{ total uint64 }

func New(key []byte) *Hash {
	if len(key) != 12 {
		panic("wrong size of key")
	}
	return &Hash{uint64(key[0])}
}

func (h *Hash) Write(p []byte) { h.add(p[:len(p)&^7]) }
func (h *Hash) Sum64() uint64  { return h.total }
"""


def test_state_is_made_by_its_constructor(tmp_path):
    ours = f"{F}\nfunc (h *Hash) add(p []byte) {{\n\tif len(p) > 0 {{\n\t\th.total += f(p)\n\t}}\n}}"
    pure = f"func words{FIRST_BYTES}\nfunc (h *Hash) add(p []byte) {{ h.total += words(p) }}"
    write(tmp_path, "ppc64", WORDS, ours=ours, shared=HASH, pure=pure)
    result = verify(tmp_path)
    assert result.ok, result
    assert result.functions[0].compared_with[0].startswith("New().Write")
    write(tmp_path, "ppc64", WORDS.replace("ADD R7", "XOR R7"), ours=ours, shared=HASH, pure=pure)
    (found,) = verify(tmp_path).errors
    assert found.message.startswith("f: through New().Write, ")
    assert places([found]) == [("p_ppc64.s", 12)]


def test_a_driver_in_a_test_file_may_panic_for_a_broken_property(tmp_path):
    driver = """//gotool:verify
func halves(p []byte) {
	if f(p) != f(p[:len(p)/2])+f(p[len(p)/2:]) {
		panic("the halves do not add up")
	}
}"""
    write(tmp_path, "arm64", summing(), p_test=driver)
    assert verify(tmp_path).ok
    write(tmp_path, "arm64", TAIL_DROPPED, p_test=driver)
    (found,) = verify(tmp_path).errors
    assert "through halves" in found.message
    assert "the halves do not add up" in found.message
    assert paste(found)[-1][0] == 1


def test_each_wrong_function_behind_one_driver_fails(tmp_path):
    driver = """//gotool:verify
func either(p []byte, second bool) {
	if len(p) > 32 && p[32] != 0 && (second && g(p[:33]) == g(p[:32]) || !second && f(p[:33]) == f(p[:32])) {
		panic("the last byte is lost")
	}
}"""
    ours = f"{F}\nfunc g(p []byte) uint64"
    write(tmp_path, "arm64", f"{TAIL_DROPPED} | RET | TEXT ·g(SB), 4, $0 | {TAIL_DROPPED}", ours=ours, p_test=driver)
    assert [each.status for each in verify(tmp_path).functions] == ["failed", "failed"]


def test_a_driver_that_cannot_be_run_is_not_passed_over(tmp_path):
    driver = "//gotool:verify\nfunc spawn(p []byte) {\n\tgo f(p)\n}"
    write(tmp_path, "arm64", summing(), p_test=driver)
    result = verify(tmp_path)
    assert result.exit_status == 4
    assert "its driver spawn could not be run" in result.functions[0].reason


def test_a_long_loop_in_go_is_no_endless_loop_of_the_assembly(tmp_path):
    loop = "for range n {\n\t\tsum += f(p[:])\n\t}"
    caller = f"func Repeat(p *[8]byte, n uint64) (sum uint64) {{\n\t{loop}\n\treturn\n}}"
    write(tmp_path, "arm64", summing(), shared=caller)
    result = verify(tmp_path)
    assert result.ok, result


def test_an_endless_loop_on_a_callers_input_is_an_error(tmp_path):
    body = summing("MOV R9, R5 | ADD $-21, R5 | IFNONZERO fine | spin: | ADD $1, R7 | ! JMP spin")
    marked = write(tmp_path, "arm64", body, shared="func Sum(p []byte) uint64 { return f(p) }")
    (found,) = verify(tmp_path, time_limit=0.05).errors
    assert (found.code, places([found])) == ("time-limit", marked)


@pytest.mark.parametrize(("step", "status"), [(1, 4), (0, 1)])
def test_a_loop_that_is_only_long_for_a_huge_count_is_no_error(tmp_path, step, status):
    body = f"MOV p+0(FP), R4 | LDP (R4), (R5, R6) | TBZ $63, R6, done | again: | SUBS ${step}, R5 | BGT again | done:"
    shared = "func Wait(n, mode int) { f(unsafe.Pointer(&[2]int{max(n, 1), mode})) }"
    write(
        tmp_path, "arm64", body, ours='import "unsafe"\nfunc f(p unsafe.Pointer)', shared=f'import "unsafe"\n{shared}'
    )
    result = verify(tmp_path, time_limit=0.05)
    assert result.exit_status == status, result


def test_code_that_only_an_older_cpu_chooses_is_reached(tmp_path):
    ours = f'import "internal/cpu"\n{F}\nfunc words{FIRST_BYTES}\n'
    ours += ROUNDING.replace("len(p) < 8 {\n\t\treturn 0", "len(p) < 8 || cpu.ARM64.HasSHA3 {\n\t\treturn words(p)")
    write(tmp_path, "arm64", WORDS, ours=ours)
    result = verify(tmp_path)
    assert result.ok, result


def test_a_lost_carry_is_found_among_reduced_numbers(tmp_path):
    """The sum of two numbers modulo 2¹²⁷+2⁶⁴+27, without the carry out of the top word."""
    body = """MOV x+8(FP), R0 | MOV y+16(FP), R1 | LDP (R0), (R2, R3) | LDP (R1), (R4, R5) | MOV $27, R8
        | MOV $0x8000000000000001, R9 | ADDS R4, R2 | ADCS R5, R3 | ADC ZR, ZR, R6 | SUBS R8, R2, R10 | SBCS R9, R3, R11
        | {} | CSEL CS, R10, R2, R2 | CSEL CS, R11, R3, R3 | MOV z+0(FP), R0 | STP (R2, R3), (R0)"""
    twin = """import "math/bits"
func fGeneric(z, x, y *[2]uint64) {
	s0, c := bits.Add64(x[0], y[0], 0)
	s1, c := bits.Add64(x[1], y[1], c)
	d0, b := bits.Sub64(s0, 27, 0)
	d1, b := bits.Sub64(s1, 0x8000000000000001, b)
	if _, b = bits.Sub64(c, 0, b); b == 0 {
		s0, s1 = d0, d1
	}
	z[0], z[1] = s0, s1
}"""
    ours = "//gotool:modulus x,y 1<<127 + 1<<64 + 27\nfunc f(z, x, y *[2]uint64)"
    write(tmp_path, "arm64", body.format("SBCS ZR, R6, R6"), ours=ours, shared=twin)
    result = gotool.verify(tmp_path)
    assert (result.ok, result.functions[0].agreed >= 10_000) == (True, True), result
    write(tmp_path, "arm64", body.format(""), ours=ours, shared=twin)
    assert [each.code for each in gotool.verify(tmp_path).errors] == ["wrong-result"]


def test_floats_that_differ_in_their_last_digits_are_undecided(tmp_path):
    body = "FMOV x+0(FP), F1 | FMOV F1, ret+8(FP)"
    write(
        tmp_path,
        "arm64",
        body,
        ours="func f(x float64) float64",
        shared="func fGo(x float64) float64 { return x * (1 - 1e-9) }",
    )
    assert verify(tmp_path).exit_status == 4
    assert verify(tmp_path, hints="tolerance 1e-8").ok
    assert verify(tmp_path, hints="tolerance 1e-10").exit_status == 1


def test_the_result_is_the_same_on_several_cores(testdata):
    results = [gotool.verify(testdata / "bytesum", arch="arm64", jobs=jobs).as_dict() for jobs in (1, 2)]
    assert results[0] == results[1]


def graph_of(text):
    return CallGraph([parse_file(FileSet(), SourceFile("p.go", f"package p\n{text}"), skip_bodies=True)])


def test_each_name_of_a_declaration_hides_a_global_but_no_name_in_a_table_does():
    row = ", ".join(["g"] * 50_000)
    graph = graph_of(f"func f() {{ a, b,c := 1, 2, 3; var d, e int; _ = []int{{{row}}} }}")
    assert graph.declarations["f"].globals & set("abcdeg") == {"g"}


def test_targets_that_share_a_twin_each_get_their_own_verdict(tmp_path):
    bodies = {"arm64": summing(), "loong64": TAIL_DROPPED, "ppc64le": summing()}
    marked = write_package(tmp_path, "", bodies)
    (tmp_path / "fast.go").write_text(f"//go:build {' || '.join(bodies)}\n\npackage p\n\n{F}\n")
    (tmp_path / "pure.go").write_text(f"//go:build !({' || '.join(bodies)})\n\npackage p\n\nfunc f{ADD_UP}\n")
    result = verify(tmp_path)
    assert places(result.errors) == marked
    assert [each.target for each in result.functions if each.status == "passed" and each.agreed > 300] == [
        "arm64",
        "ppc64le",
    ]


def test_a_twin_is_asked_again_only_what_is_new_or_long_forgotten():
    answers, asked = Answers(), []

    def ask(question):
        return answers.of(question, lambda: asked.append(question) or (([len(asked)], []), 1))[0][0]

    assert [ask(each) for each in (0.0, -0.0, 0.0, 0, False)] == [[1], [2], [1], [3], [4]]
    for number in range(20):
        ask(bytes([number]) * (1 << 20))
        assert ask(0.0) == [1]
    assert ask(-0.0) == [25]


def test_the_call_graph_follows_variables_and_passes_over_other_uses_of_a_name():
    graph = graph_of(
        """import "other"
func block(p []byte)
var chosen func([]byte)
func init() { chosen = block }
func Run(p []byte) { chosen(p) }
func local() { var block [8]byte; _ = block }
func selected(t T) { t.block = 1; other.Run(nil) }
func quoted() string { return "block(p)" /* block(p) */ }
"""
    )
    above = graph.above(graph.declarations["block"], stops_at=lambda each: False)
    assert [each.name for each in above] == ["init", "chosen", "Run"]


def test_a_sibling_is_not_a_wrapper_or_another_operation():
    graph = graph_of(
        """func sumNEON(p []byte) int
func sumOfSquaresNEON(p []byte) int
func sumGo(p []byte) int { return len(p) }
func sum(p []byte) int { return sumNEON(p) }
"""
    )
    found = {
        name: [each.name for each in siblings(graph, graph.declarations[name])]
        for name in ("sumNEON", "sumOfSquaresNEON")
    }
    assert found == {"sumNEON": ["sumGo"], "sumOfSquaresNEON": []}
