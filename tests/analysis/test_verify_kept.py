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
        original(kind, name, key, (value[0], pickle.dumps([Other()])) if kind == "verdicts" else value)

    original = cache.store
    monkeypatch.setattr(cache, "store", store)
    assert [verify(package).ok for _ in range(2)] == [True, True]
    assert (verified, (package / "made").exists()) == (["f", "f"], False)
