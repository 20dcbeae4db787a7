"""Files link together, with Go's variables and with Python in place of Go's functions."""

import pytest

import gotool

READ = "TEXT ·read(SB), NOSPLIT, $0-8\nMOV ·{}(SB), R4\nMOV R4, ret+0(FP)\nRET"


def test_files_share_globals_but_not_statics(build):
    data = "DATA k<>(SB)/8, ${}\nGLOBL k<>(SB), RODATA, $8\n"
    first = "TEXT ·f(SB), $16-8\nCALL ·g(SB)\nMOV ARG0, R4\nMOV k<>(SB), R5\nADD R5, R4\nMOV R4, ret+0(FP)\nRET"
    second = """DATA ·p(SB)/8, $k<>(SB)\nGLOBL ·p(SB), NOPTR, $8
        TEXT ·g(SB), $0-8\nMOV ·p(SB), R4\nMOV (R4), R4\nMOV R4, ret+0(FP)\nRET"""
    assert build("func f() int", data.format(40) + first, data.format(2) + second)["f"]() == 42


def test_files_may_need_the_same_constant(build, arch):
    move = "MOVD" if arch == "loong64" else "FMOVD"
    text = f"TEXT ·{{}}(SB), NOSPLIT, $0-8\n{move} $0.1, F1\n{move} F1, ret+0(FP)\nRET"
    package = build("func f() float64\nfunc h() float64", text.format("f"), text.format("h"))
    assert package["f"]() == package["h"]() == 0.1


@pytest.mark.parametrize("arch", ["arm64"])
def test_names_that_are_wrong(build):
    text = "TEXT ·first(SB), $0\nRET"
    package = build("func inGo() {}", text)
    with pytest.raises(KeyError, match="did you mean first"):
        package["frist"]
    with pytest.raises(KeyError, match="did you mean inGo"):
        package["inG"]
    with pytest.raises(gotool.UsageError, match="give its signature"):
        package["first"]
    assert package.function("first", "func first()")() is None
    with pytest.raises(gotool.SourceError, match="defined twice"):
        build("", text, text)


def test_constant_initialisers(build):
    go = """
        const base = 1 << 40
        type pair struct { a uint8; b []int16 }
        var (
            zero uint64
            table = [...]uint64{2: base + 1, 7}
            pairs = []pair{{1, []int16{-1}}, {b: nil}}
            text, data = "héllo", []byte("abc")
            entry = &table[2]
            fast = true
            slow = !fast
        )
        func read() uint64"""
    package = build(go, READ.format("entry").replace("MOV R4,", "MOV (R4), R4; MOV R4,"))
    assert package["read"]() == 2**40 + 1
    names = ["zero", "table", "pairs", "text", "data", "slow"]
    pairs = [{"a": 1, "b": [-1]}, {"a": 0, "b": []}]
    assert [package[name] for name in names] == [0, [0, 0, 2**40 + 1, 7], pairs, "héllo", b"abc", False]
    package["table"] = [1, 2, 3, 4]
    assert package["read"]() == 3


@pytest.mark.parametrize(
    ("go", "value"),
    [
        ("var v = compute(); func compute() int { return 3 }", 3),
        ("var v int; func init() { v = 1 }", 1),
        ("var v = 1; func init() { double() }; func double() { v *= 2 }", 2),
        ("var v = [1]int{1}; var s = v[:]; func init() { s[0] = 7 }", 7),
        ("var v = 1; var p = &v; var q = struct{ p *int }{p}; func init() { r := q; *r.p = 7 }", 7),
        ("var v = 1; var p *int; func init() { p = &v }; func init() { *p = 7 }", 7),
        ("var v = 1; var f = set; func set() { v = 2 }; func init() { f() }", 2),
        ("type T int; func (t *T) set() { *t = 2 }; var v T = 1; func init() { f := v.set; f() }", 2),
        ("var v = 1; func init() { v += read() }", 2),
        ("var v = 1; var m = map[int]int{}; func init() { m[0] = v }", 1),
    ],
)
def test_a_variable_that_go_code_computes(build, go, value):
    assert build(go + "\nfunc read() int", READ.format("v"))["read"]() == value


@pytest.mark.parametrize(
    "go",
    [
        "var v = len(map[int]int{1: 2})",
        "var v = 1; func init() { go func() {}(); v = 2 }",
        'import "reflect"; type T int; func (T) M() { v = 2 }; var v = 1; var _ = reflect.TypeOf(T(0))',
        "var v [1]int; func setUp() { fill(v[:]) }; func fill([]int) {}",
    ],
)
def test_a_variable_that_has_no_value(build, go):
    package = build(go + "\nfunc read() int", READ.format("v"))
    with pytest.raises(gotool.Fault, match=r"Go code computes p\.v") as caught:
        package["read"]()
    assert (caught.value.kind, caught.value.line) == ("unset-variable", 3)
    package["v"] = [5] if "[1]" in go else 5
    assert package["read"]() == 5


def test_go_code_that_only_reads_or_runs_later(build):
    go = "var v = 3; func init() { println(v) }; func Set(n int) { v = n }\nfunc read() int"
    assert build(go, READ.format("v"))["read"]() == 3


def test_assembly_can_set_a_variable_and_a_fault_sets_it_back(build):
    go = "var v = compute(); func compute() int { return 1 }\nfunc set(n int, p *int)"
    package = build(go, "TEXT ·set(SB), $0\nMOV n+0(FP), R4; MOV R4, ·v(SB); MOV p+8(FP), R4; MOV (R4), R4\nRET")
    package["set"](6, [0])
    with pytest.raises(gotool.Fault):
        package["set"](7, None)
    assert package["v"] == 6


def test_a_stand_in_gets_typed_arguments(build):
    go = "func f(p []uint32) float64\nfunc scale(p []uint32, by int8) float64 { return 0 }"
    text = """TEXT ·f(SB), $48-32
        MOV p_base+0(FP), R4; MOV R4, ARG0; MOV p_len+8(FP), R4; MOV R4, ARG8; MOV R4, ARG16
        MOV $-3, R4; MOVB R4, ARG24
        CALL ·scale(SB)
        FMOV ARG32, F1; FMOV F1, ret+24(FP)
        RET"""
    package, numbers = build(go, text), [1, 2]

    def scale(p, by):
        p *= -by
        return p.sum() / 2

    package.stand_in("scale", scale)
    assert (package["f"](numbers), numbers) == (4.5, [3, 6])
    package.stand_in("scale", lambda p, by: "text")
    with pytest.raises(TypeError, match=r"stand-in for p\.scale"):
        package["f"](numbers)
    package.stand_in("scale", lambda p, by: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        package["f"](numbers)


def test_memmove_is_provided_and_guarded(function):
    body = "MOV dst+0(FP), R4; MOV R4, ARG0; MOV src+8(FP), R4; MOV R4, ARG8; MOV n+16(FP), R4; MOV R4, ARG16\n"
    move, data = function("(dst, src *byte, n int)", body + "CALL runtime·memmove(SB)", frame=32), bytearray(3)
    move(data, b"abcd", 3)
    assert data == b"abc"
    with pytest.raises(gotool.Fault, match=r":4:1: write of 4 bytes by runtime.memmove at dst\+0, past the end"):
        move(data, b"abcd", 4)


def test_feature_flags_follow_the_cpu(build, arch):
    flag, old = {"arm64": ("ARM64.HasATOMICS", "armv8.0"), "loong64": ("Loong64.HasLSX", "la64")}.get(
        arch, ("PPC64.IsPOWER9", "power8")
    )
    go = f'import "internal/cpu"\nvar fast = cpu.{flag}'
    assert [build(go, "TEXT ·f(SB), $0\nRET", cpu=cpu)["fast"] for cpu in (None, old)] == [True, False]


def test_a_stand_in_reached_through_its_address(build, arch):
    call = "MOVD R4, CTR; CALL (CTR)" if arch.startswith("ppc64") else "CALL (R4)"
    package = build("func f()\nfunc helper()", f"TEXT ·f(SB), $16\nMOV $·helper(SB), R4\n{call}\nRET")
    caller, calls = package["f"], []
    with pytest.raises(gotool.Fault, match=r":4:1: calls p\.helper"):
        caller()
    package.stand_in("helper", lambda: calls.append(1))
    caller()
    assert calls == [1]


@pytest.mark.parametrize("arch", ["arm64"])
def test_a_stand_in_that_calls_back_for_ever_is_refused(build):
    package = build("func f()\nfunc g() {}", "TEXT ·f(SB), $16\nCALL ·g(SB)\nRET")
    package.stand_in("g", package["f"])
    with pytest.raises(gotool.UsageError, match="nested deeper than the limit"):
        package["f"]()


@pytest.mark.parametrize("arch", ["arm64"])
@pytest.mark.parametrize(
    ("declaration", "message"),
    [("var v gone.T", "whose declaration has an error"), ("var v int = gone.K", "Go code computes")],
)
def test_a_variable_from_a_missing_import_matters_only_when_read(build, declaration, message):
    go = f'import "example.com/gone"\n{declaration}\nfunc read() int\nfunc other()'
    package = build(go, READ.format("v"), "TEXT ·other(SB), $0\nRET")
    assert package["other"]() is None
    with pytest.raises(gotool.Fault, match=message):
        package["read"]()


@pytest.mark.parametrize("arch", ["arm64"])
def test_the_flags_of_x_sys_cpu(build, tmp_path):
    home = tmp_path / "vendor/golang.org/x/sys/cpu"
    home.mkdir(parents=True)
    (home / "cpu.go").write_text("package cpu\nvar ARM64 struct { _ [64]byte; HasSVE, HasSHA3 bool }\n")
    (tmp_path / "go.mod").write_text("module p\ngo 1.26\nrequire golang.org/x/sys v0.1.0\n")
    (tmp_path / "vendor/modules.txt").write_text("# golang.org/x/sys v0.1.0\n## explicit\ngolang.org/x/sys/cpu\n")
    go = 'import "golang.org/x/sys/cpu"\nvar _ = cpu.ARM64\nfunc read() uint16'
    text = "TEXT ·read(SB), $0-2\nMOVHU golang·org∕x∕sys∕cpu·ARM64+64(SB), R4\nMOVH R4, ret+0(FP)\nRET"
    assert [build(go, text, cpu=cpu)["read"]() for cpu in (None, "cortex-a72")] == [0x101, 0]
