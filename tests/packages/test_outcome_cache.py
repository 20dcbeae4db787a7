"""`gotool check` repeats an earlier outcome only while everything that led to it is unchanged."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import gotool.packages
from gotool.packages import batch, observations
from gotool.packages.locations import find_locations
from gotool.packages.outcomes import remembered
from gotool.packages.targets import check_contexts

CLEAN = {
    "m/go.mod": "module m\ngo 1.22\nrequire x.org/d v1.0.0\nreplace x.org/d => ../d",
    "m/a.go": 'package a\nimport ("m/b"; "x.org/d"; "math")\n'
    "var _ int = b.N + d.N + math.MaxInt8<<40\nfunc f() { for range 3 {} }",
    "d/go.mod": "module x.org/d",
    "m/a_test.go": "package a",
    "m/off.go": "//go:build off\npackage a\nvar _ = gone",
    "m/b/b.go": 'package b\nimport "m/c"\nconst N = c.N\nfunc F() {}',
    "m/c/c.go": "package c\nconst N = 1",
    "d/d.go": "package d\nconst N = 1",
    "other/o.go": "package o",
    "go/src/unsafe/unsafe.go": "",
    "go/src/math/m.go": "package math",
}


@pytest.fixture(params=["just written", "long settled"])
def check(tree, monkeypatch, tmp_path, request):
    """`check(paths)` gives the errors, and whether the work had to be done."""
    monkeypatch.setenv("GOTOOL_CACHE", str(tmp_path / "cache"))
    if request.param == "long settled":
        monkeypatch.setattr(observations, "_CLOCK_TICK_NS", 0)
    root = tree(CLEAN)
    monkeypatch.setenv("GOENV", str(root / "saved"))

    def run(*paths):
        ran = []

        def work():
            ran.append(True)
            return batch.check_all(check_contexts(None, None), find_locations(paths), tests=True)

        return [str(each) for each in remembered(repr(paths), work).diagnostics], bool(ran)

    return run


def rewrite(path, text):
    """Edit a file so that only its change time tells."""
    before = os.stat(path) if os.path.exists(path) else None
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    while before and os.stat(path).st_ctime_ns == before.st_ctime_ns:
        Path(path).write_text(text)
    if before:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("m/a_test.go", "package ?"),
        ("m/new.go", "package other"),
        ("m/off.go", "//go:build !ff\npackage a\nvar _ = gone"),
        ("m/c/c.go", "package c\nconst M = 1"),
        ("m/c/cycle.go", 'package c\nimport _ "m/b"'),
        ("m/c/go.mod", "module other"),
        ("d/d.go", "package d\nconst n = 1"),
        ("m/go.mod", CLEAN["m/go.mod"].replace("1.22", "1.21")),
        ("go.work", "go 1.22\nuse ./m\nreplace x.org/d => ./gone"),
        ("saved", "GOFLAGS=-tags=off"),
        ("saved", "GOROOT=go"),
    ],
)
@pytest.mark.parametrize("paths", [["m"], ["m", "other"]], ids=["alone", "with a record of its own"])
def test_an_edit_is_seen(check, path, text, paths):
    assert [check(*paths), check(*paths)] == [([], True), ([], False)]
    rewrite(path, text)
    errors, _ = check(*paths)
    assert errors
    assert check(*paths) == (errors, False)


def test_only_the_packages_that_an_edit_can_affect_are_checked_again(check, monkeypatch):
    monkeypatch.setattr(batch, "_workers", lambda *_: 1)
    monkeypatch.setattr(observations, "_CLOCK_TICK_NS", 0)
    assert check("m/...")[0] == []
    folders, original = [], batch.check_package

    def noting(loader, source, **options):
        folders.append(source.folder.path)
        return original(loader, source, **options)

    monkeypatch.setattr(batch, "check_package", noting)
    rewrite("m/b/b.go", CLEAN["m/b/b.go"].replace("{}", "{ println() }"))
    assert (check("m/...")[0], folders) == ([], ["m/b"])
    rewrite("m/c/c.go", "package c\nconst N = 0.5")
    assert (len(check("m/...")[0]), folders) == (1, ["m/b", "m", "m/b", "m/c"])


@pytest.mark.parametrize(("name", "value"), [("GOARCH", "arm"), ("GOFLAGS", "-tags=off"), ("GOROOT", "go")])
def test_a_variable_is_seen(check, monkeypatch, name, value):
    assert check("m")[0] == []
    monkeypatch.setenv(name, value)
    assert check("m")[0]


def test_new_folders_deleted_files_and_moved_links_are_seen(check):
    os.symlink("../d/d.go", "d/link")
    os.mkdir("m/e")
    os.symlink("../../d/link", "m/e/e.go")
    assert check("m/...")[0] == []
    os.remove("d/link")
    os.symlink("../m/off.go", "d/link")
    assert check("m/...") == ([], True)
    rewrite("m/x/y/z.go", "?")
    assert len(check("m/...")[0]) == 1
    os.remove("m/c/c.go")
    assert len(check("m/...")[0]) > 1


def test_what_a_worker_read_counts(check, monkeypatch):
    monkeypatch.setattr(batch, "_workers", lambda *_: 2)
    assert [check("m/..."), check("m/...")] == [([], True), ([], False)]
    rewrite("m/c/c.go", "package c\nconst N = x")
    assert check("m/...")[0]


def test_a_zip_is_seen(check):
    for text, count in ("package z", 0), ("package z\nvar _ = x", 1):
        with zipfile.ZipFile("z.zip", "w") as archive:
            archive.writestr("z.go", text)
        assert len(check("z.zip")[0]) == count


def test_a_file_that_changes_meanwhile_is_not_remembered(tree):
    tree({"a": "1"})
    with observations.Trace() as trace:
        observations.read("a", 9)
        rewrite("a", "2")
        observations.read("a", 9)
    assert not trace.repeatable


@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
def test_standard_input_is_always_read(tree, cli, path):
    assert [cli("check", path, stdin=text).returncode for text in ("package p", "package ?")] == [0, 1]


def test_a_repeated_outcome_loads_no_checker(tree):
    tree({"a.go": "package a\nvar _ = gone"})
    script = "import sys; from gotool.cli.main import main; main(['check']); print('gotool.checker' in sys.modules)"
    first, second = (subprocess.run([sys.executable, "-c", script], capture_output=True, text=True) for _ in "12")
    assert (first.stdout, second.stdout, second.stderr) == ("True\n", "False\n", first.stderr)


def test_the_layer_observes_through_one_module():
    """Anything else that it read could change without the cache noticing."""
    direct = (
        r"os\.(environ|getenv|stat|lstat|scandir|listdir|walk|path\.(is(file|dir|link)|exists|realpath))\b|[^.\w]open\("
    )
    files = Path(gotool.packages.__file__).parent.rglob("*.py")
    readers = {path.name for path in files if re.search(direct, path.read_text("utf-8"))}
    # The shipped library is among gotool's own files, which are observed too. The host's kind is in the key.
    assert readers <= {"observations.py", "ports.py", "ship.py", "shipped.py"}
