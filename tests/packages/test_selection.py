"""Which packages a path means, and which of their files a target takes."""

import json
import subprocess
import zipfile

import pytest

from gotool import SourceError, UsageError
from gotool.packages.context import BuildContext
from gotool.packages.declarations import Declarations
from gotool.packages.folders import memory_folder
from gotool.packages.locations import ASSEMBLY, Location, find_location, find_locations
from gotool.packages.selection import SourcePackage, assembly_architectures


def package(path, *target, **options):
    return SourcePackage(find_location(path), BuildContext(*target, **options))


def names(files):
    return [file.name.replace("\\", "/").rpartition("/")[2] for file in files]


def test_names_and_constraints(tree):
    plain = ["arm64.go", "a_arm64.go", "b_linux_ppc64.go", "c_windows.go", "_d.go", "e_test.go", "f_linux.pb.go"]
    tree(dict.fromkeys(plain, "package p"))
    tree({"g.go": "//go:build ppc64.power9 || fast\npackage p", "h.go": b"//go:build ignore\n// \xe9\npackage p"})
    tree({"cgo.go": 'package p\nimport "C"', "doc.go": "package documentation"})
    assert names(package(".").go_files) == ["a_arm64.go", "arm64.go", "f_linux.pb.go"]
    assert names(package(".", "windows", "386", "x,fast").go_files) == ["arm64.go", "c_windows.go", "g.go"]
    assert "g.go" in names(package(".", "android", "ppc64", level="power10").go_files)
    assert names(package("c_windows.go").go_files) == ["c_windows.go"]


def test_assembly(tree):
    tree({"go.mod": "module m", "p/a_arm64.s": "", "p/b.s": "//go:build ppc64le\n", "p/p.go": "package main"})
    targets = ["arm64", "ppc64", "ppc64le"]
    assert assembly_architectures(find_location("p", ASSEMBLY), targets) == ["arm64", "ppc64le"]
    assert assembly_architectures(find_location("p/b.s", ASSEMBLY), targets) == ["ppc64le"]
    found = package("p/b.s")
    assert (names(found.go_files), found.import_path, found.link_path) == (["p.go"], "m/p", "main")


def test_an_import_path_is_text_whatever_the_folder_is_called():
    folder = memory_folder({"go.mod": "module m", "caf\udce9/p.go": "package p"}).child("caf\udce9")
    assert SourcePackage(Location(folder), BuildContext()).import_path == r"m/caf\xe9"


def test_pattern(tree):
    skipped = ["testdata", "vendor/v", "_x", ".git", "other", "gen", "a/node_modules"]
    tree({f"{folder}/x.go": "package p" for folder in [".", "a", "a/gen", *skipped]})
    tree({"go.mod": "module m\nignore (\n./gen\nnode_modules\n)", "other/go.mod": "module other"})
    found = [SourcePackage(each, BuildContext()).import_path for each in find_locations(["./...", "a"])]
    assert found == ["m", "m/a", "m/a/gen"]


def test_module_zip(tree, messages):
    with zipfile.ZipFile("m.zip", "w") as archive:
        archive.writestr("x.org/m@v1.0.0/m.go", 'package m\nimport "x.org/m/sub"\nvar s string = sub.N')
        archive.writestr("x.org/m@v1.0.0/sub/sub.go", "package sub\nvar N int")
    assert messages("m.zip") == ["cannot use sub.N (variable of type int) as string value in variable declaration"]
    assert package("m.zip/sub").import_path == package("m.zip/x.org/m@v1.0.0/sub/sub.go").import_path == "x.org/m/sub"
    assert package("m.zip/sub").folder.has("../m.go")
    with pytest.raises(UsageError, match="several packages"):
        find_location("m.zip")


@pytest.mark.parametrize("path", ["missing", "missing/x.go", "missing/...", "./..."])
def test_unusable_path(tree, path):
    with pytest.raises(UsageError):
        find_locations([path])


def test_declarations_are_checked_only_as_asked(tree):
    tree({"a.go": 'package p\nimport "gone"\nvar bad gone.T\ntype T [N]byte\nconst N = 3\nfunc f() {\n\t+\n}\n'})
    declarations = Declarations(package("."))
    assert declarations.sizes.sizeof(declarations.lookup("T").type) == 3
    assert str(declarations.evaluate("func(t *T) int").type) == "func(t *p.T) int"
    assert declarations.lookup("absent") is None
    for _ in range(2):
        with pytest.raises(SourceError, match="could not import gone"):
            declarations.lookup("bad")


def test_a_declaration_is_refused_whoever_met_its_error_first(tree):
    tree({"a.go": "package p\ntype A struct{ x Gone }\nfunc f(a [2]A)\nfunc g(a *A)\n"})
    tree({"c/c.go": "package c\nconst C int = C"})
    declarations = Declarations(package("."))
    for name in ("A", "f"):
        with pytest.raises(SourceError, match="undefined: Gone"):
            declarations.lookup(name)
    assert declarations.lookup("g").name == "g"
    with pytest.raises(SourceError, match="cycle"):
        Declarations(package("c")).lookup("C")


@pytest.mark.parametrize("target", ["linux/ppc64le", "windows/386", "ios/arm64", "wasip1/wasm"])
def test_the_standard_library_has_the_files_that_go_lists(go, goroot, monkeypatch, target):
    goos, goarch = target.split("/")
    for name, value in {"GOOS": goos, "GOARCH": goarch, "CGO_ENABLED": "0"}.items():
        monkeypatch.setenv(name, value)
    command = [go, "list", "-e", "-json=Dir,ImportPath,GoFiles,SFiles", "std"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    for listed in json.loads("[" + output.replace("}\n{", "},{") + "]"):
        found = package(listed["Dir"])
        assert found.import_path == listed["ImportPath"]
        assert names(found.go_files) == listed.get("GoFiles", [])
        assert names(found.assembly_files) == listed.get("SFiles", [])
