"""Whether Go code tests the CPU before it calls assembly, and which CPUs `verify` chooses."""

import shutil

import pytest

import gotool

XOR = {
    "arm64": "VLD1 (R4), [V0.B16]; VEOR3 V0.B16, V0.B16, V0.B16, V0.B16; VST1 [V0.B16], (R4)",
    "ppc64le": "LXV 0(R4), VS32; STXV VS32, 0(R4)",
    "loong64": "XVMOVQ (R4), X0; XVMOVQ X0, (R4)",
}
CPU = 'import "golang.org/x/sys/cpu"\n'
#: Adds 1 to each byte of one vector.
SVE = "WORD $0x2518e3e0; WORD $0xa400a080; WORD $0x2520c020; WORD $0xe400e080"
LENGTH = "TEXT ·length(SB),4,$0-8\nWORD $0x04bf5020\nMOVD R0, ret+0(FP)\nRET\n"


@pytest.fixture
def verify(tmp_path, goroot):
    """`verify(arch, go)` checks a package whose function `inner` needs more than the oldest CPU has."""
    shutil.copytree(goroot / "src/vendor/golang.org/x/sys/cpu", tmp_path / "vendor/golang.org/x/sys/cpu")
    listed = "# golang.org/x/sys v0.39.0\n## explicit; go 1.24\ngolang.org/x/sys/cpu\n"
    (tmp_path / "vendor/modules.txt").write_text(listed)
    (tmp_path / "go.mod").write_text("module m\ngo 1.26\nrequire golang.org/x/sys v0.39.0\n")

    def run(arch, go, body=None, more="", **options):
        move = "MOVV" if arch == "loong64" else "MOVD"
        text = f"TEXT ·inner(SB),4,$0-8\n{move} p+0(FP), R4\n{body or XOR[arch]}\nRET\n{more}"
        (tmp_path / f"m_{arch}.s").write_text(text, "utf-8")
        (tmp_path / "m.go").write_text(f"package m\n{CPU * ('cpu.' in go)}func inner(p *[32]byte)\n{go}\n")
        return gotool.verify(tmp_path, **options)

    return run


def guarded(condition):
    return f"func F(p *[32]byte) {{ if {condition} {{ inner(p) }} }}"


@pytest.mark.parametrize(
    ("arch", "callers", "cpu"),
    [
        ("arm64", guarded("true"), "v8.0"),
        ("arm64", guarded("cpu.ARM64.HasAES"), "neoverse-n1"),
        ("arm64", guarded("!cpu.ARM64.HasSVE"), "v8.0"),
        ("arm64", guarded("cpu.ARM64.HasSHA3") + "\nfunc G(p *[32]byte) { inner(p) }", "v8.0"),
        ("ppc64le", guarded("true"), "power8"),
        ("loong64", guarded("cpu.Loong64.HasLSX"), "la364"),
    ],
)
def test_a_test_for_the_wrong_flag_or_none(verify, arch, callers, cpu):
    (error,) = verify(arch, callers).errors
    assert (error.line, error.code) == (3, "illegal-instruction")
    assert f" on {cpu}, which lacks " in error.message


def test_a_caller_whose_inputs_never_need_the_feature_shows_no_test(verify):
    rarely = f"MOVD (R4), R5; MUL R5, R5; MOVD $15241578750190521, R6; CMP R5, R6; BNE done; {XOR['arm64']}; done:"
    result = verify("arm64", guarded("true"), rarely, min_cover=0)
    assert "whether F tests for that could not be found out" in str(result)


@pytest.mark.parametrize(
    ("arch", "callers"),
    [
        ("arm64", guarded("cpu.ARM64.HasSHA3")),
        ("arm64", "var has = cpu.ARM64.HasSHA3\n" + guarded("has")),
        (
            "arm64",
            "var f = func(*[32]byte) {}\nfunc init() { if cpu.ARM64.HasSHA3 { f = inner } }\n"
            "func F(p *[32]byte) { f(p) }",
        ),
        ("ppc64le", guarded("cpu.PPC64.IsPOWER9")),
        ("loong64", guarded("cpu.Loong64.HasLASX")),
    ],
)
def test_the_right_test_passes(verify, arch, callers):
    result = verify(arch, callers)
    assert result.exit_status == 0, str(result)


@pytest.mark.parametrize(("arch", "name", "value"), [("ppc64le", "GOPPC64", "power9"), ("arm64", "GOOS", "darwin")])
def test_what_the_build_promises_needs_no_test(verify, monkeypatch, arch, name, value):
    monkeypatch.setenv(name, value)
    result = verify(arch, guarded("true"))
    assert result.exit_status == 0, str(result)


@pytest.mark.parametrize(("condition", "status"), [("cpu.ARM64.HasSHA3", 0), ("true", 1)])
def test_a_type_that_only_some_cpus_get_needs_no_test_in_its_methods(verify, condition, status):
    callers = f"""type block interface {{ Do(p *[32]byte) }}
type fast struct{{}}
type plain struct{{}}
func (fast) Do(p *[32]byte) {{ inner(p) }}
func (plain) Do(p *[32]byte) {{}}
func F(p *[32]byte) {{ var b block = plain{{}}; if {condition} {{ b = fast{{}} }}; b.Do(p) }}"""
    result = verify("arm64", callers)
    assert result.exit_status == status, str(result)


def test_a_call_behind_a_setting_shows_no_test(verify):
    result = verify("arm64", guarded("cpu.ARM64.HasSHA3") + "\nvar On bool\nfunc G(p *[32]byte) { if On { inner(p) } }")
    assert ["whether G tests" in each.message for each in result.undecided] == [True]


@pytest.mark.parametrize(("flag", "status"), [("HasSHA3", 0), ("HasAES", 1)])
def test_init_may_have_a_helper_choose_the_function(verify, flag, status):
    callers = f"""var f = func(*[32]byte) {{}}
func choose() {{ f = inner }}
func init() {{ if cpu.ARM64.{flag} {{ choose() }} }}
func F(p *[32]byte) {{ f(p) }}"""
    assert verify("arm64", callers).exit_status == status


def test_a_caller_that_cannot_be_run_leaves_it_undecided(verify):
    result = verify("arm64", "func F(c chan *[32]byte) { inner(<-c) }")
    assert result.exit_status == 4
    assert any("it needs sha3" in each.message for each in result.undecided)


@pytest.mark.parametrize(
    ("callers", "status"),
    [
        ("var size = length()", 1),
        ("var size int\nfunc init() { size = length() }", 1),
        ("var size int\nfunc init() { if cpu.ARM64.HasSVE { size = length() } }", 0),
    ],
)
def test_initialisers_run_on_every_cpu(verify, callers, status):
    result = verify("arm64", f"func length() int\n{callers}", "NOOP", LENGTH, functions=["length"])
    assert result.exit_status == status, str(result)
    assert [(each.line, each.code) for each in result.errors] == [(6, "illegal-instruction")] * status


def test_every_vector_length_is_tried_unless_the_callers_rule_it_out(verify):
    result = verify("arm64", "func length() int\n" + guarded("cpu.ARM64.HasSVE"), SVE, LENGTH)
    assert {each.code for each in result.errors} == {"out-of-bounds"}
    assert {each.cpu for each in result.functions if each.status == "failed"} == {"sve512"}
    result = verify("arm64", "func length() int\n" + guarded("cpu.ARM64.HasSVE && length() == 16"), SVE, LENGTH)
    assert result.exit_status == 0, str(result)
    assert [each.cpu for each in result.functions if each.name == "inner"] == ["sve128"]
