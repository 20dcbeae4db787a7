"""`gotool test`, on a package whose assembly is right, and on changed copies of it."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

import gotool
from gotool.analysis.test import driver
from gotool.analysis.test.flags import GoFlags
from gotool.analysis.test.mutation.mutants import mutants_of
from gotool.analysis.test.settings import Settings
from gotool.arch import backend
from gotool.errors import UsageError

TARGETS = ["arm64", "ppc64", "ppc64le", "loong64"]
#: The two results of each decision, by the start of its text, when R5 is 20 and R6 is 300.
OUTCOMES = {"ADC $": [0, 1], "AD": [600, 601], "SGTU": [0, 1], "MASKEQZ": [0, 20], "": [20, 300]}
NETWORK_TEST = """
func TestNetwork(t *testing.T) {
	if _, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0); err != nil {
		panic(err)
	}
}

func TestAdd("""


@pytest.fixture
def changed(go, cli, tmp_path):
    """`changed({file: [(old, new)]}, options...)` tests a changed copy of the package, and gives the JSON."""

    def run(changes, *options, arch="arm64"):
        folder = shutil.copytree(Path(__file__).with_name("guarded"), tmp_path / "é package", dirs_exist_ok=True)
        for name, pairs in changes.items():
            text = (folder / name).read_text(encoding="utf-8")
            for old, new in pairs:
                assert old in text
                text = text.replace(old, new, 1)
            (folder / name).write_text(text, encoding="utf-8")
        done = cli("test", "--arch", arch, "--json", *options, cwd=folder)
        document = json.loads(done.stdout)
        assert document["exit_status"] == done.returncode
        lines = (folder / "guarded.s").read_text(encoding="utf-8").split("\n")
        for each in (*document["diagnostics"], *document.get("mutants", ())):
            each["source"] = lines[each["line"] - 1].strip() if each["file"].endswith(".s") else ""
        document["by_name"], document["folder"] = {each["name"]: each for each in document["functions"]}, folder
        return document

    return run


def found(document):
    return {(each["function"], each["code"]): each for each in document["diagnostics"]}


@pytest.mark.parametrize("arch", TARGETS)
def test_right_code_passes_however_it_is_called(arch, changed):
    document = changed({}, arch=arch)
    assert (document["exit_status"], document["diagnostics"]) == (0, [])
    assert {name: each["calls"] for name, each in document["by_name"].items() if each["calls"] > 100} == {
        "add": 600,
        "sum": 300,
        "sumUnknown": 300,
    }
    assumptions = {name: each["assumptions"] for name, each in document["by_name"].items() if each["assumptions"]}
    assert assumptions == {"sumUnknown": ["p is used within its bounds (unguarded in 300 calls)"]}


@pytest.mark.parametrize("arch", ["arm64", "ppc64"])
def test_each_kind_of_buffer_is_guarded_at_its_own_end(arch, changed, cli):
    edits = [
        ("\tLOADB 3(R4), R5", "\tLOADB 3(R4), R5\n\tLOADB 4(R4), R6"),
        ("\tLOADB 0(R4), R5", "\tLOADB 1(R4), R6\n\tLOADB 0(R4), R5"),
        ("\tMOVB R5, 1(R4)", "\tMOVB R5, 1(R4)\n\tLOADB 2(R4), R5"),
        ("\tLOADB 2(R4), R5\n\tMOVB R5, ret+24", "\tLOADB 2(R4), R5\n\tLOADB 3(R4), R6\n\tMOVB R5, ret+24"),
        ("\tMOV $0, R6 // the sum", "\tLOADB 3(R4), R6\n\tMOV $0, R6"),
    ]
    document = changed({"guarded.s": edits}, arch=arch)
    findings = found(document)
    assert {name: each["message"].partition(" at ")[2] for (name, _), each in findings.items()} == {
        "last": "p+4, past the end of p (4 bytes) [out-of-bounds]",
        "firstOfLast": "rows[1]+1, past the end of rows[1] (1 byte) [out-of-bounds]",
        "viaGo": "dst+2, past the end of dst (2 bytes) [out-of-bounds]",
        "roomy": "p+3, past the end of p (3 bytes) [out-of-bounds]",
        "sum": "p+3, past the end of p (3 bytes) [out-of-bounds]",
    }
    assert document["tests"][0]["status"] == "passed"  # Each call has gone on as it would have without guards.
    summed = findings["sum", "out-of-bounds"]
    assert summed["source"] == "LOADB 3(R4), R6"
    assert summed["notes"][1].startswith("called from guarded.go:")
    assert summed["notes"][2] == f"in TestSum, on {arch}"
    assert "past the end of p" in cli(*shlex.split(summed["notes"][3])[1:], cwd=document["folder"]).stderr


@pytest.mark.parametrize("arch", ["arm64", "loong64"])
def test_a_fault_is_found_after_a_function_has_its_shortcut(arch, changed):
    """Only the last calls, whose shapes have long been seen, have data that leads past the end."""
    late = "if add(room[at:at+n], room[:n], room[50:50+n]); !bytes"
    special = "if round > 590 { add(make([]byte, n), make([]byte, n), bytes.Repeat([]byte{1}, n)) }"
    test = [(late, f"{special}\n{late}")]
    fault = "\tLOADB (R7), R9\n\tADD $-1, R9, R10\n\tOR_ R8, R10\n\tIF_ZERO(R10, bad)\n\tJMP good\n"
    fault += "bad:\n\tADD R5, R7, R10\n\tLOADB (R10), R10\ngood:\n"
    edits = [("\tLOADB (R7), R9\n", fault.replace("OR_", "ORR" if arch == "arm64" else "OR"))]
    document = changed({"guarded.s": edits, "guarded_test.go": test}, "--", "-run", "Add", arch=arch)
    assert found(document)["add", "out-of-bounds"]["source"] == "LOADB (R10), R10"
    assert document["tests"][0]["status"] == "passed"


def test_replays_find_what_the_guards_at_the_ends_cannot(changed):
    edits = [
        ("\tLOADB 3(R4), R5", "\tLOADB 3(R4), R5\n\tLOADB -1(R4), R6"),
        ("\tLOADB 2(R4), R5\n", "\tLOADB 2(R4), R5\n\tLOADB -2(R4), R6\n\tMOVB R5, -2(R4)\n\tMOVB R6, -2(R4)\n"),
    ]
    findings = found(changed({"guarded.s": edits}, "--secret", "add: a", "--secret", "sum: n"))
    assert {key: each["source"] for key, each in findings.items()} == {
        ("last", "out-of-bounds"): "LOADB -1(R4), R6",
        ("roomy", "out-of-bounds"): "LOADB -2(R4), R6",
        ("sum", "secret-branch"): "IF_ZERO(R5, done)",
    }


@pytest.mark.parametrize(("parameter", "pointer"), [("s *state", "MOV (R4), R4"), ("s state", ""), ("s []byte", "")])
def test_spare_capacity_may_be_used_and_no_more(parameter, pointer, changed):
    """Behind a pointer, that needs no mention of the capacity."""
    argument = {"s *state": "&state{b}", "s state": "state{b}", "s []byte": "b"}[parameter]
    names = {"s *state": "MOV s+0(FP), R4", "s state": "MOV s_b_cap+16(FP), R5\nMOV s_b_base+0(FP), R4"}
    loads = names.get(parameter, "MOV s_cap+16(FP), R5\nMOV s_base+0(FP), R4")
    code = "".join(f"TEXT ·at{n}(SB), 4, $0\n{loads}\n{pointer}\nLOADB {n}(R4), R5\nRET\n" for n in (7, 8))
    declared = f"type state struct{{ b []byte }}\nfunc at7({parameter})\nfunc at8({parameter})\nfunc Sum("
    test = f"func TestAt(t *testing.T) {{ b := make([]byte, 16)[:2:8]; at7({argument}); at8({argument}) }}\n"
    edits = {"guarded.s": [("TEXT ·add", f"{code}TEXT ·add")], "guarded.go": [("func Sum(", declared)]}
    edits["guarded_test.go"] = [("func TestAdd(", f"{test}func TestAdd(")]
    findings = found(changed(edits, "--", "-run", "At"))
    assert [key for key in findings if key[1] != "not-run"] == [("at8", "out-of-bounds")]


def test_a_result_that_depends_on_an_unset_register_is_an_error(changed):
    document = changed({"guarded.s": [("\tMOV $0, R6 // the sum", "")]})
    assert found(document)["sum", "uninitialised"]["source"] == "ADD R8, R6"
    assert document["exit_status"] == 1


def test_a_hint_gives_a_pointer_its_extent_and_findings_can_be_accepted(changed):
    edits = [("\tJMP ·sum(SB)", "\tMOV p+0(FP), R4\n\tLOADB 2(R4), R5\n\tJMP ·sum(SB)")]
    hint = [("func sumUnknown", "//gotool:buffer p n\nfunc sumUnknown")]
    assert list(found(changed({"guarded.s": edits, "guarded.go": hint}))) == [("sumUnknown", "out-of-bounds")]
    document = changed({"guarded.s": edits, "guarded.go": hint}, "--ignore", "sumUnknown: out-of-bounds")
    assert (document["exit_status"], len(document["accepted"])) == (0, 1)


def test_assembly_that_no_test_reaches_is_undecided(changed):
    document = changed({}, "--cover", "--", "-run", "Add")
    assert document["exit_status"] == 4
    assert {name for name, each in document["by_name"].items() if each["status"] == "passed"} == {"add"}
    assert document["by_name"]["sum"]["reason"] == "no test reaches it"
    assert document["coverage"]["guarded.s"]["lines"]["reached"] == 16


@pytest.mark.parametrize("arch", ["arm64", "ppc64le", "loong64"])
def test_coverage_knows_a_direction_whose_target_is_also_reached_by_another_way(arch, changed):
    never = "\tMOV n+8(FP), R5\n\tIF_ZERO(R4, done)\n" + "\tBC 12, 2, LR\n" * (arch == "ppc64le")
    edits = [("\tMOV n+8(FP), R5\n", never)]
    document = changed({"guarded.s": edits}, "--cover", arch=arch)
    more = arch == "ppc64le"
    # A branch in a macro counts on the line of its use, and on the macro's own.
    assert document["coverage"]["guarded.s"]["directions"] == {"reached": 2 * 5 + more, "total": 2 * 6 + 2 * more}
    assert document["exit_status"] == 0


def test_an_overrun_of_what_may_be_the_first_of_several_is_undecided(changed):
    declared = [("func last(p *[4]byte) byte", "func last(p *[2]byte, n int) byte")]
    calls = [("last((*[4]byte)(data))", "last((*[2]byte)(data), 2)"), ("last(nil)", "last(nil, 2)")]
    code = [("$0-9", "$0-17"), ("MOVB R5, ret+8(FP)", "MOVB R5, ret+16(FP)")]
    document = changed({"guarded.go": declared, "guarded_test.go": calls, "guarded.s": code})
    assert document["exit_status"] == 4
    assert found(document)["last", "out-of-bounds"]["hints"] == ["//gotool:buffer p LENGTH"]


def test_a_file_for_another_build_is_undecided(changed, tmp_path):
    (tmp_path / "é package").mkdir()
    (tmp_path / "é package/more_darwin_arm64.s").write_text("TEXT more<>(SB), 4, $0\n\tRET\n")
    document = changed({})
    assert (document["exit_status"], list(found(document))) == (4, [("", "not-checked")])


def test_a_failing_test_is_an_error_with_its_output(changed):
    document = changed({"guarded.s": [("ADD R8, R9", "SUB R8, R9")]})
    assert list(found(document)) == [("TestAdd", "test-failed")]
    assert "--- FAIL: TestAdd" in document["tests"][0]["output"]
    document = changed({"guarded_test.go": [("func TestAdd(", "func TestAdd(,")]})
    assert (document["exit_status"], document["tests"][0]["status"]) == (1, "failed")


def test_a_test_that_needs_the_network_is_undecided_and_the_others_still_run(changed):
    document = changed({"guarded_test.go": [("\nfunc TestAdd(", NETWORK_TEST), ('"sync"', '"sync"\n\t"syscall"')]})
    assert document["exit_status"] == 4
    assert "needs the network" in found(document)["TestNetwork", "test-undecided"]["message"]
    assert {each["status"] for each in document["functions"]} == {"passed"}


@pytest.mark.parametrize("arch", ["arm64", "ppc64le", "loong64"])
def test_mutants_survive_only_where_no_test_looks(arch, changed, tmp_path):
    edits = [("\tRET // add", "\tADD $3, R8\n\tRET"), ("\tJMP ·sum(SB)", "\tJMP ·sum(SB)\n\tADD $1, R4")]
    options = "--mutate", "--function", "add", "--function", "sum*", "--html", tmp_path / "page.html"
    document = changed({"guarded.s": edits}, *options, "--min-cover", "0", arch=arch)
    fates = {(each["source"], each["status"]) for each in document["mutants"] if each["status"] != "killed"}
    assert fates - {("MOV $0, R6 // the sum", "survived")} >= {
        ("ADD $3, R8", "survived"),
        ("ADD $1, R4", "not-reached"),
    }
    killed = {(each["original"], each["replacement"][:3]) for each in document["mutants"] if each["status"] == "killed"}
    assert {("ADD R8, R9", "SUB"), ("ADD R8, R9", "NOP"), ("ADD $-1, R5", "NOP")} <= killed  # The last never ends.
    assert "SUB" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arch", "code"),
    [
        ("arm64", "ADDS R4, R4\nADC R6, R6\nCSEL CS, R6, R5, R6"),
        ("arm64", "ADDS R4, R4\nADC $0, ZR, R6"),
        ("ppc64", "ADDC R4, R4\nADDE R6, R6\nCMP R4, R4\nISEL $2, R6, R5, R6"),
        ("loong64", "SGTU R4, R0, R7\nMASKEQZ R7, R5, R6"),
    ],
)
def test_carries_and_selects_are_forced_both_ways(arch, code):
    (function,) = gotool.assemble(f"TEXT f(SB), 4, $0\n{code}\nRET\n", arch=arch).functions
    mutants = [each for each in mutants_of(backend(arch), function) if each.replacement != "NOP"]
    lines = code.split("\n")
    for decision in (line for line in lines if line.split()[0] in ("ADC", "CSEL", "ADDE", "ISEL", "SGTU", "MASKEQZ")):
        ways = [each.replacement for each in mutants if each.original == decision]
        target = decision.split()[-1]
        results = [gotool.run(way, {"R4": 1, "R5": 20, "R6": 300, "R7": 1}, arch=arch)[target] for way in ways if way]
        assert sorted(results) == next(values for start, values in OUTCOMES.items() if decision.startswith(start))


@pytest.mark.parametrize("length", [3, 39])
def test_a_call_that_never_returns_is_found_by_a_count(length, go, tmp_path, monkeypatch):
    """The longer call is first made when the function has its shortcut."""
    folder = shutil.copytree(Path(__file__).with_name("guarded"), tmp_path / "copy")
    loop = f"\tMOV b_base+48(FP), R7\n\tCMP ${length}, R5\n\tBNE again\nstuck:\tJMP stuck\n"
    text = (folder / "guarded.s").read_text(encoding="utf-8").replace("\tMOV b_base+48(FP), R7\n", loop)
    (folder / "guarded.s").write_text(text, encoding="utf-8")
    test = "func TestLong(t *testing.T) { b := make([]byte, 99); for i := range 999 { add(b[:i/400*39%77], b, b) } }"
    (folder / "long_test.go").write_text(f'package guarded\nimport "testing"\n{test}\n')
    monkeypatch.setattr("gotool.analysis.test.guards.supervisor.LONGEST_CALL", 2_000_000)
    (error,) = gotool.test(folder, arch="arm64", flags=f"-run {'Add' if length == 3 else 'Long'}", jobs=1).errors
    assert (error.code, error.position.text) == ("time-limit", "stuck:\tJMP stuck")


def test_from_python(go):
    result = gotool.test(Path(__file__).with_name("guarded"), arch="arm64", flags="-run Sum -v", hints="skip add: slow")
    statuses = {each.name: each.status for each in result.functions}
    assert (statuses["sum"], statuses["add"], statuses["tail"]) == ("passed", "skipped", "not run")
    assert "--- PASS: TestSum" in result.reports[0].output


def test_output_is_passed_on_before_the_tests_end(go):
    class Interrupter(driver.Listener):
        def line(self, text):
            raise KeyboardInterrupt(text)

    settings = Settings()
    settings.paths, settings.arch = [str(Path(__file__).with_name("guarded"))], "arm64"
    settings.go_flags = GoFlags(["-v", "-run=Sum", "-count=1000000"])
    with pytest.raises(KeyboardInterrupt, match="=== RUN   TestSum"):
        driver.test_packages(settings, Interrupter())


def test_verbose_output_is_printed_once_for_each_target(go, cli):
    lines = cli("test", Path(__file__).with_name("guarded"), "--", "-v", "-run=Sum").stdout.splitlines()
    assert [line.split()[0] for line in lines[:16]] == ["===", "---", "PASS", "ok"] * 4
    assert [line.split()[2] for line in lines[3:16:4]] == TARGETS


def test_flags_go_to_the_builder_or_to_the_tests():
    flags = GoFlags(["-run", "A", "--short", "-tags=x", "-own", "1", "-count=2", "-args", "-v"])
    assert flags.building == {"tags": "x"}
    assert flags.arguments(["B"])[2:] == [
        *("-test.run=A", "-test.short=true", "-test.count=2", "-test.skip=^B$"),
        *("-own", "1", "-v"),
    ]
    for words in ["-race"], ["-run"], ["./..."]:
        with pytest.raises(UsageError):
            GoFlags(words)


def test_without_go_it_points_to_verify(cli, tmp_path):
    done = cli("test", Path(__file__).with_name("guarded"), env={"PATH": str(tmp_path)})
    assert done.returncode == 2
    assert "gotool verify" in done.stderr


@pytest.mark.parametrize(
    ("arch", "read", "hertz"),
    [
        ("arm64", "MRS CNTVCT_EL0, R4; MOVD R4, ret+0(FP)", 62_500_000),
        ("ppc64le", "MOVD SPR(268), R4; MOVD R4, ret+0(FP)", 512_000_000),
        ("loong64", "RDTIMED R0, R4; MOVV R4, ret+0(FP)", 100_000_000),
    ],
)
def test_the_cycle_counter_keeps_pace_with_the_clock(arch, read, hertz, go, tmp_path):
    (tmp_path / "go.mod").write_text("module m\ngo 1.24\n")
    (tmp_path / f"m_{arch}.s").write_text(f"TEXT ·ticks(SB),4,$0-8\n{read}\nRET\n", encoding="utf-8")
    (tmp_path / "m.go").write_text("package m\nfunc ticks() int64\n")
    (tmp_path / "m_test.go").write_text(f"""package m
import ("testing"; "time")
func TestTicks(t *testing.T) {{
	before := ticks()
	time.Sleep(time.Minute)
	if seconds := (ticks() - before + {hertz}/2) / {hertz}; seconds != 60 {{ t.Fatal(seconds) }}
}}
""")
    result = gotool.test(tmp_path, arch=arch, jobs=1)
    assert result.exit_status == 0, result.reports[0].output
