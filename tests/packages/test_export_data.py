"""Export data says what the source says, and its cache is never stale."""

import marshal
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import gotool
from gotool import cache
from gotool.packages import export, exports, folders, observations, shipped
from gotool.packages.context import BuildContext
from gotool.packages.export.reader import decode_package
from gotool.packages.loader import Loader
from gotool.packages.locations import find_location
from gotool.packages.selection import SourcePackage
from gotool.types.model import Named
from gotool.types.objects import Package

LIBRARY = """package lib
import ("io"; "time"; "unsafe")
const (Big = 1 << 100; Third = 1.0 / 3; Tiny = 1e-5000; Z = 1 + 2i; S = "a" + "\\xff"; D = 2 * time.Second; R = 'x')
type hidden struct{ n int `tag`; *Tree[string]; p unsafe.Pointer }
type Tree[K comparable] struct{ left *Tree[K]; keys map[K][4]byte }
func (t *Tree[Q]) Each(f func(Q) bool, more ...Q) (n int, err error) { return }
func (t Tree[Q]) Fold[R any, P ~*Q](r R, p P) Tree[P] { panic(0) }
func (hidden) As[T any]() (t T) { return }
type Number interface{ ~int | float64; io.Reader; private() }
type Set[T comparable] = map[T]struct{}
func Map[A any, S ~[]A](s S, c chan<- <-chan A) Set[rune] { return nil }
var V = new(hidden)
func unexported() {}
"""


def describe(declared):
    methods = declared.type.methods if isinstance(declared.type, Named) else []
    return [str(each) for each in (declared, *methods)]


def test_round_trip(tree, messages):
    tree({"go.mod": "module m\ngo 1.27", "lib/lib.go": LIBRARY, "a.go": 'package a\nimport _ "m/lib"'})
    original = gotool.check("lib")
    assert not original.diagnostics
    (imported,) = gotool.check(".").package.imports
    assert imported.scope.names() == original.package.scope.names()
    for name in set(imported.scope.names()) - {"unexported"}:
        assert describe(imported.scope[name]) == describe(original[name])
    tree({"a.go": 'package a\nimport "m/lib"\nvar F = lib.Tree[int]{}.Fold(lib.V.As[bool](), new(int))'})
    assert str(gotool.check(".")["F"].type) == "m/lib.Tree[*int]"
    tree({"a.go": 'package a\nimport "m/lib"\nvar _ = lib.unexported'})
    assert messages(".") == ["name unexported not exported by package lib"]


@pytest.fixture(params=["just written", "long settled"])
def chain(tree, monkeypatch, tmp_path, request):
    """`a` imports `b`, whose constant comes from `c`."""
    monkeypatch.setenv("GOTOOL_CACHE", str(tmp_path / "cache"))
    if request.param == "long settled":
        monkeypatch.setattr(observations, "_CLOCK_TICK_NS", 0)
    tree({"go.mod": "module m", "a.go": 'package a\nimport "m/b"\nconst N = b.N', "c/c.go": "package c\nconst N = 1"})
    tree({"b/b.go": 'package b\nimport "m/c"\nconst N = c.N'})
    assert gotool.check(".")["N"].value == 1
    return tree


def test_a_second_run_uses_the_cache(chain, monkeypatch):
    monkeypatch.delattr(exports, "_export")
    assert gotool.check(".")["N"].value == 1


def test_an_edit_that_keeps_size_and_time_is_seen(chain):
    before = os.stat("c/c.go")
    while os.stat("c/c.go").st_ctime_ns == before.st_ctime_ns:
        chain({"c/c.go": "package c\nconst N = 2"})
    os.utime("c/c.go", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert gotool.check(".")["N"].value == 2


def test_new_files_tags_and_replacements_are_seen(chain):
    chain({"c/c.go": "//go:build !x\npackage c\nconst N = 3", "c/x.go": "//go:build x\npackage c\nconst N = 4"})
    assert [gotool.check(".", tags=tags)["N"].value for tags in ("", "x", "")] == [3, 4, 3]
    chain({"go.mod": "module m\nrequire m/c v0.0.0\nreplace m/c => ./d"})
    chain({"c/go.mod": "module m/c", "d/go.mod": "module m/c", "d/d.go": "package c\nconst N = 5"})
    assert gotool.check(".")["N"].value == 5


def test_an_edit_is_seen_where_files_have_no_change_time(tree, monkeypatch):
    tree({"a.go": "package a"})
    status = os.stat("a.go")
    monkeypatch.setattr(observations, "_CLOCK_TICK_NS", -(10**12))
    monkeypatch.setattr(observations, "_HAS_CHANGE_TIME", False)
    stamps = []
    for text in ("package a", "package b"):
        tree({"a.go": text})
        with monkeypatch.context() as frozen:
            frozen.setattr(os, "stat", lambda path: status)
            stamps.append(folders.DiskFolder(".").stamp(["a.go"]))
    assert stamps[0] != stamps[1]


def test_a_nearer_vendor_folder_is_seen(tree):
    app = "gopath/src/app"
    tree({f"{app}/a.go": 'package a\nimport "app/b"\nconst N = b.N'})
    tree({f"{app}/b/b.go": 'package b\nimport "x.org/c"\nconst N = c.N'})
    for value, folder in enumerate([app, f"{app}/b"]):
        tree({f"{folder}/vendor/x.org/c/c.go": f"package c\nconst N = {value}"})
        assert gotool.check(app)["N"].value == value


def test_a_damaged_cache_is_only_a_miss(chain):
    rng = random.Random(1)
    for _ in range(20):
        for entry in Path(os.environ["GOTOOL_CACHE"]).glob("*/*"):
            data = bytearray(entry.read_bytes())
            data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
            entry.write_bytes(data[: rng.choice([len(data), len(data) // 2, 1])])
        assert gotool.check(".")["N"].value == 1


@pytest.mark.parametrize("value", [7, (b"", b""), (b"(", b"", []), ("b", [1]), ("b", 1)])
def test_a_cache_entry_of_another_shape_is_only_a_miss(chain, monkeypatch, value):
    monkeypatch.setattr(cache, "load", lambda kind, name, key: None if kind == "grammar" else value)
    assert gotool.check(".")["N"].value == 1


@pytest.mark.parametrize(
    "record",
    [
        (),
        (export.VAR, 99),
        (export.VAR, "Missing"),
        (export.VAR, (export.ARRAY, 2, "long")),
        (export.VAR, (export.SIGNATURE, [], [], True)),
        (export.CONST, 2, (1, 0)),
        (export.CONST, 2, b"text"),
        (export.NAMED, [], 2, [(1, False)]),
    ],
)
def test_a_malformed_record_is_a_clear_error(record):
    package = Package("lib", "")
    decode_package(marshal.dumps(("lib", [], {"X": marshal.dumps(record)}, "")), package, None)
    with pytest.raises(gotool.Error, match="the export data of lib is damaged"):
        str(package.scope["X"])


def test_concurrent_runs_share_a_cache(chain, cli):
    shutil.rmtree(os.environ["GOTOOL_CACHE"])
    with ThreadPoolExecutor(4) as pool:
        outputs = set(pool.map(lambda _: cli("check", "-c", "N", ".").stdout, range(4)))
    assert outputs == {"N (untyped int constant 1)\n"}


def test_no_cache_can_be_written(chain, monkeypatch):
    monkeypatch.setenv("GOTOOL_CACHE", os.path.abspath("a.go"))
    assert gotool.check(".")["N"].value == 1


def test_a_type_that_doubles_is_refused(tree, messages):
    doubling = "struct{a, b " * 40 + "int" + "}" * 40
    tree({"go.mod": "module m", "a.go": 'package a\nimport _ "m/b"', "b/b.go": f"package b\nvar V {doubling}"})
    assert "implementation limit" in messages(".")[0]


@pytest.mark.parametrize("target", shipped.TARGETS)
def test_the_shipped_library_needs_no_go(tree, target):
    goos, goarch = target.split("/")
    text = 'package p\nimport ("net/http"; "runtime")\nconst T = runtime.GOOS + "/" + runtime.GOARCH\n'
    result = gotool.check(source=text + "var _ = http.Server{}.TLSConfig.RootCAs.Clone", os=goos, arch=goarch)
    assert not result.diagnostics
    assert result.evaluate(f'T == "{target}"').value is True


def test_other_targets_need_go(tree, messages):
    assert "install Go" in messages(source='package p\nimport _ "os"', os="plan9", arch="arm")[0]


def test_the_shipped_file_is_small_and_checksummed(tmp_path):
    data = Path(shipped.PATH).read_bytes()
    assert len(data) < 1_000_000
    for damaged in (b"", data[:100], data[:50_000] + b"?" + data[50_000:], data[:150_000]):
        (tmp_path / "std.bin").write_bytes(damaged)
        with pytest.raises(gotool.Error, match="damaged"):
            shipped.ShippedLibrary("linux/ppc64", str(tmp_path / "std.bin")).read("syscall")


def test_variants_of_a_shipped_package_come_back_whole(tmp_path):
    common = {f"N{number:03}": random.Random(number).randbytes(20) for number in range(100)}
    variants = {
        "a": ("p", ["os"], {**common, "Old": b"1", "Size": b"4"}, "both first"),
        "b": ("p", [], {"Added": b"2", **common, "Size": b"8"}, "both second"),
        "c": ("p", [], {"Unlike": b"3"}, ""),
    }
    targets = {target: {"p": marshal.dumps(each, export.MARSHAL_VERSION)} for target, each in variants.items()}
    (tmp_path / "std.bin").write_bytes(shipped.pack("go1", targets))
    libraries = {target: shipped.ShippedLibrary(target, str(tmp_path / "std.bin")) for target in targets}
    assert {target: {"p": library.read("p")} for target, library in libraries.items()} == targets
    assert [len(library.spans["p"]) for library in libraries.values()] == [1, 2, 1]


def test_the_shipped_library_is_what_the_checker_makes_now(goroot):
    """If it is not, run `python -m gotool.packages.ship "$(go env GOROOT)"`."""
    library = shipped.ShippedLibrary("linux/arm64")
    loader = Loader(BuildContext("linux", "arm64"))
    for path in ("fmt", "math", "slices", "sync/atomic", "syscall", "time"):
        package = SourcePackage(find_location(goroot / "src" / path), loader.context)
        assert loader.exports(package).load(path, package.folder).data == library.read(path), path
