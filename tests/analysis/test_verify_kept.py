"""A package's verdicts are given again only while nothing that they depend on has changed."""

import os
import pickle

import pytest
from planted import SUM, summing
from twinned import ADD_UP, F, verify, write

import gotool
from gotool import cache
from gotool.analysis.verify import harness
from gotool.analysis.verify.driver import verify_packages
from gotool.analysis.verify.package import PackageCheck
from gotool.analysis.verify.settings import Settings

TWIN = "func f" + ADD_UP.replace("uint64(b)", "lib.Widen(b)")


@pytest.fixture
def verified(monkeypatch):
    """The names of the functions that are really verified."""
    names, original = [], PackageCheck.verify
    monkeypatch.setattr(PackageCheck, "verify", lambda self, name: names.append(name) or original(self, name))
    return names


@pytest.fixture
def package(tmp_path):
    """It passes, with a header, and a twin that calls another package."""
    write(tmp_path, "arm64", f"{SUM} | ADD $EXTRA, R6 | MOV R6, ret+24(FP)", pure=f'import "m/lib"\n{TWIN}')
    source = tmp_path / "p_arm64.s"
    source.write_text(f'#include "extra.h"\n{source.read_text(encoding="utf-8")}', encoding="utf-8")
    (tmp_path / "extra.h").write_text("#ifdef GOARM64_LSE\n#define EXTRA 0\n#else\n#define EXTRA 0\n#endif\n")
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/lib.go").write_text("package lib\nfunc Widen(b byte) uint64 { return uint64(b) + 0 }\n")
    return tmp_path


@pytest.mark.parametrize("cover", [False, True])
def test_an_unchanged_package_is_not_run_again(tmp_path, verified, cover):
    write(tmp_path, "arm64", summing("! LOADB (R4), R7"), pure=f"func f{ADD_UP}")
    first, second = (verify(tmp_path, cover=cover) for _ in range(2))
    assert (verified, first.errors[0].code) == (["f"], "out-of-bounds")
    assert (first.as_dict(), first.sources, first.scope) == (second.as_dict(), second.sources, second.scope)


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("p_arm64.s", "$EXTRA", "$12345"),
        ("extra.h", "EXTRA 0", "EXTRA 1"),
        ("pure.go", "sum +=", "sum ^="),
        ("lib/lib.go", "+ 0", "+ 1"),
        ("go.mod", "module m", "module n"),
    ],
)
def test_an_edit_is_seen_even_with_the_old_time(package, name, old, new, jobs):
    assert gotool.verify(package, calls=500, jobs=jobs).ok
    path, before = package / name, (package / name).stat()
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not gotool.verify(package, calls=500, jobs=jobs).ok


def test_a_new_file_a_variable_and_an_option_are_seen(package, verified, monkeypatch):
    verify(package)
    monkeypatch.setenv("GOARM64", "v8.0")
    verify(package)
    verify(package, seed=1)
    verify(package, seed=1, hints="require len(p) < 9")
    assert len(verified) == 4
    (package / "new_test.go").write_text('package p\n//gotool:verify\nfunc g(p []byte) { f(p); panic("") }\n')
    assert verify(package, seed=1, hints="require len(p) < 9").errors


def test_a_file_that_sets_a_variable_is_read_again(tmp_path, cli):
    body = f"{SUM} | LOADB ·extra(SB), R7 | ADD R7, R6 | MOV R6, ret+24(FP)"
    write(tmp_path, "arm64", body, ours=f"{F}\nvar extra [1]byte", pure=f"func f{ADD_UP}")
    for byte in (0, 1):
        (tmp_path / "byte").write_bytes(bytes([byte]))
        assert cli("verify", "--calls=0", f"--set=extra=@{tmp_path / 'byte'}", tmp_path).returncode == byte


def test_what_a_clock_has_cut_short_is_not_kept(tmp_path, verified, monkeypatch):
    write(tmp_path, "arm64", summing("MOV R9, R5 | IFNONZERO fine | spin: | ADD $1, R7 | JMP spin"))
    monkeypatch.setattr(harness, "_CLOCK_FACTOR", 1e-6)
    assert [verify(tmp_path).exit_status for _ in range(2)] == [4, 4]
    monkeypatch.undo()
    assert verify(tmp_path).exit_status == 1
    assert verified == ["f", "f"]


def test_what_is_over_its_budget_is_not_kept(package, verified):
    assert [verify(package, budget=1e-9).exit_status for _ in range(2)] == [4, 4]
    assert verified == ["f", "f"]


def test_an_interrupted_run_keeps_the_packages_that_were_done(tmp_path, verified):
    for name in "ab":
        write(tmp_path / name, "arm64", summing())
    settings = Settings()
    settings.calls, settings.jobs = 0, 1

    def interrupt(share, folder):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        verify_packages([tmp_path / "a", tmp_path / "b"], None, settings, interrupt)
    assert len(verify_packages([tmp_path / "a", tmp_path / "b"], None, settings).functions) == 2
    assert verified == ["f", "f"]


def test_a_finding_in_the_deepest_macro_is_kept(tmp_path, verified):
    write(tmp_path, "arm64", summing("M99"))
    source, macros = tmp_path / "p_arm64.s", "".join(f"#define M{n + 1} M{n}\n" for n in range(99))
    source.write_text(f"#define M0 MOVBU (R4), R7\n{macros}{source.read_text(encoding='utf-8')}", encoding="utf-8")
    assert [verify(tmp_path).errors[0].code for _ in range(2)] == ["out-of-bounds"] * 2
    assert verified == ["f"]


def test_an_entry_that_names_other_code_is_a_miss(package, verified, monkeypatch):
    class Other:
        def __reduce__(self):
            return os.mkdir, (str(package / "made"),)

    def store(kind, name, key, value):
        original(kind, name, key, (*value[:2], pickle.dumps([Other()])) if kind == "verdicts" else value)

    original = cache.store
    monkeypatch.setattr(cache, "store", store)
    assert [verify(package).ok for _ in range(2)] == [True, True]
    assert (verified, (package / "made").exists()) == (["f", "f"], False)


TWO = """#define LOAD(n) \\
	MOVBU n(R4), R5
TEXT ·first(SB), 4, $0-16
	MOVD p+0(FP), R4
	MOVBU 0(R4), R5
	MOVD R5, ret+8(FP)
	RET
TEXT ·last(SB), 4, $0-16
	MOVD p+0(FP), R4
	LOAD(7)
	MOVD extra<>(SB), R6
	ADD R6, R5
	MOVD R5, ret+8(FP)
	RET
DATA extra<>(SB)/8, $0
GLOBL extra<>(SB), 8, $8
"""
APART = "func First(p *[8]byte) uint64 { return first(p) }\nfunc Last(p *[8]byte) uint64 { return last(p) }\n"


def two_functions(folder, api=APART, text=TWO):
    ours = "func first(p *[8]byte) uint64\nfunc last(p *[8]byte) uint64"
    pure = "func first(p *[8]byte) uint64 { return uint64(p[0]) }\nfunc last(p *[8]byte) uint64 { return uint64(p[7]) }"
    write(folder, "arm64", "", ours=ours, pure=pure, api=api)
    (folder / "p_arm64.s").write_text(text, encoding="utf-8")


def run_after_edit(folder, verified, monkeypatch, old, new, **options):
    """The functions that are run again. The result must be the one that an empty cache gives."""
    verify(folder, **options)
    source = folder / "p_arm64.s"
    text = source.read_text(encoding="utf-8")
    assert old in text
    source.write_text(text.replace(old, new, 1), encoding="utf-8")
    verified.clear()
    result, again = verify(folder, **options), list(verified)
    monkeypatch.setenv("GOTOOL_CACHE", str(folder / ".other"))
    fresh = verify(folder, **options)
    assert result.as_dict() == fresh.as_dict()
    assert [str(each.position) for each in result.functions] == [str(each.position) for each in fresh.functions]
    return again


@pytest.mark.parametrize(
    ("old", "new", "again"),
    [
        ("#define", "// A remark.\n\n#define", []),
        ("MOVBU 0(R4)", "NOOP\n\tMOVBU 1(R4)", ["first"]),
        ("MOVBU n(R4)", "MOVB n(R4)", ["last"]),
        ("/8, $0", "/8, $1", ["last"]),
        ("TEXT ·last", "//gotool:skip\nTEXT ·last", ["last"]),
        ("MOVD p+0(FP)", "MOVD q+0(FP)", ["first"]),
        ("R4\n\tMOVBU 0", "R4; MOVBU 0", ["first"]),
        ("DATA", "GLOBL ·shared(SB), 8, $8\nDATA", ["first", "last"]),
    ],
)
def test_an_edit_runs_only_the_functions_that_it_touches(tmp_path, verified, monkeypatch, old, new, again):
    two_functions(tmp_path)
    assert run_after_edit(tmp_path, verified, monkeypatch, old, new) == again


@pytest.mark.parametrize(
    "more",
    [
        "func Both(p *[8]byte) uint64 { return first(p) + last(p) }",
        "var get = first\nfunc Both(p *[8]byte) uint64 { return get(p) + last(p) }",
        "var start = first(new([8]byte))",
        "var start uint64\nfunc init() { start = first(new([8]byte)) }",
        "func try(f func(*[8]byte) uint64) { f(new([8]byte)) }\nfunc init() { try(first) }",
        "type T [8]byte\nfunc (t T) String() string { first((*[8]byte)(&t)); return `` }",
        "//gotool:require first(p) < 256\nfunc Other(p *[8]byte) uint64 { return last(p) }",
        "//gotool:verify\nfunc drive(p *[8]byte) uint64 { return first(p) }",
        "type T struct{ v uint64 }\nfunc New(p *[8]byte) *T { return &T{first(p)} }\n"
        "func Get(t *T, p *[8]byte) uint64 { return t.v + last(p) }",
    ],
)
def test_a_function_is_run_again_if_the_edited_one_may_run_beside_it(tmp_path, verified, monkeypatch, more):
    two_functions(tmp_path, APART + more)
    assert run_after_edit(tmp_path, verified, monkeypatch, "MOVBU 0", "MOVBU 1") == ["first", "last"]


def test_a_table_of_kernels_does_not_tie_them_together(tmp_path, verified, monkeypatch):
    table = "var one, other func(*[8]byte) uint64\nfunc init() { one, other = first, last }\n"
    two_functions(tmp_path, table + APART.replace("first(", "one(").replace("last(", "other("))
    assert run_after_edit(tmp_path, verified, monkeypatch, "MOVBU 0", "MOVBU 1") == ["first"]


@pytest.mark.parametrize(("mistake", "line"), [("LOAD(8)", 12), ("LOAD(6)", 15), ("MOVD q+0(FP), R4; LOAD(7)", 12)])
def test_a_kept_finding_moves_with_its_line(tmp_path, verified, monkeypatch, mistake, line):
    two_functions(tmp_path, text=TWO.replace("LOAD(7)", mistake))
    assert run_after_edit(tmp_path, verified, monkeypatch, "#define", "\n\n#define") == []
    assert [each.line for each in verify(tmp_path).findings] == [line]


def test_a_flag_for_a_kept_function_has_had_its_effect(tmp_path, verified, monkeypatch):
    two_functions(tmp_path)
    assert run_after_edit(tmp_path, verified, monkeypatch, "MOVBU 0", "MOVBU 1", hints="skip last") == ["first"]
