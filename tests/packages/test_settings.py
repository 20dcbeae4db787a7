"""Go's settings, targets and toolchains are chosen as the `go` command chooses them."""

import json
import os
import subprocess
import sys

import pytest

import gotool
from gotool.packages import ports
from gotool.packages.context import GO_MINOR, BuildContext
from gotool.packages.locations import find_location, find_locations
from gotool.packages.selection import SourcePackage

USER = 'package a\nimport "x.org/dep"\nconst Where = dep.Where'


def dependency(folder):
    return {f"{folder}/go.mod": "module x.org/dep", f"{folder}/d.go": f'package dep\nconst Where = "{folder}"'}


def where(path="."):
    result = gotool.check(path)
    assert not result.diagnostics
    return result["Where"].value.decode()


def go_tree(folder, version):
    files = {"VERSION": f"{version}\ntime\n", "src/unsafe/unsafe.go": "", "bin/go": "", "bin/go.exe": ""}
    files["src/math/m.go"] = "package math\nconst MaxInt8 = 1"
    return {f"{folder}/{name}": text for name, text in files.items()}


@pytest.mark.parametrize(
    "saved",
    [
        "GOFLAGS=-tags=x\nGOFLAGS=-tags=y,z",
        "GOFLAGS=-v '-tags=x y' \"-ldflags=-s -w\"",
        "GOFLAGS=--tags=x -race\nCGO_ENABLED=1",
        "GOARCH=ppc64le\nGOOS=linux",
        "# GOOS=js\nGOOS=windows\nGOEXPERIMENT=nogreenteagc,boringcrypto",
    ],
)
def test_saved_settings_select_the_files_that_go_lists(go, tree, monkeypatch, saved):
    tags = ["x", "y", "z", "race", "ppc64le", "windows", "boringcrypto", "goexperiment.greenteagc"]
    root = tree({f"f{n}.go": f"//go:build {tag}\n\npackage p" for n, tag in enumerate(tags)})
    tree({"go.mod": "module m", "p.go": "package p", "saved": saved + "\n"})
    monkeypatch.setenv("GOENV", str(root / "saved"))
    monkeypatch.delenv("GOOS")
    if "GOARCH" in saved:
        monkeypatch.delenv("GOARCH")
    listed = subprocess.run([go, "list", "-json=GoFiles"], capture_output=True, check=True).stdout
    ours = SourcePackage(find_location("."), BuildContext()).go_files
    assert [file.name for file in ours] == json.loads(listed)["GoFiles"]


@pytest.mark.parametrize(("platform", "folder"), [("linux", ".config"), ("darwin", "Library/Application Support")])
def test_the_environment_comes_before_the_saved_file(tree, monkeypatch, platform, folder):
    root = tree({f"{folder}/go/env": "\ufeffGOOS=windows\r\nGOARCH=386\r\n"})
    for name in ("GOENV", "GOOS", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(root))
    monkeypatch.setattr(sys, "platform", platform)
    assert str(BuildContext()) == "windows/arm64"


@pytest.mark.parametrize(("flags", "problem"), [("-tags x", "is no flag"), ("'-tags=x", "not closed")])
def test_malformed_goflags(tree, monkeypatch, flags, problem):
    monkeypatch.setenv("GOFLAGS", flags)
    with pytest.raises(gotool.UsageError, match=problem):
        BuildContext()


@pytest.mark.parametrize(
    ("saved", "cause"), [(b"GOOS=js\rGOARCH=wasm\r", "carriage"), ("A=b".encode("utf-16"), "UTF-8")]
)
def test_a_settings_file_that_was_saved_wrongly(tree, monkeypatch, saved, cause):
    monkeypatch.setenv("GOENV", str(tree({"saved": saved}) / "saved"))
    with pytest.raises(gotool.UsageError, match=cause):
        BuildContext()


def test_modfile(tree, monkeypatch):
    start = "module m\nrequire x.org/dep v1.0.0\nreplace x.org/dep => "
    tree({"go.mod": start + "./one", "other/x.mod": start + "./two"})
    tree({"a.go": USER} | dependency("one") | dependency("two"))
    monkeypatch.setenv("GOFLAGS", "-modfile=other/x.mod")
    assert where() == "two"
    monkeypatch.setenv("GOFLAGS", "-modfile=gone.mod")
    with pytest.raises(gotool.UsageError, match="-modfile"):
        where()


@pytest.mark.parametrize("gowork", ["auto", "{root}/go.work", "{root}/../link/go.work", "{root}/other/named.work"])
def test_gowork(tree, monkeypatch, gowork):
    root = tree({"go.work": "use ./app\nuse ./dep", "other/named.work": "use ../app\nuse ../dep"})
    tree({"app/go.mod": "module m", "app/a.go": USER} | dependency("dep"))
    (root.parent / "link").symlink_to(root)
    monkeypatch.setenv("GOWORK", gowork.format(root=root))
    assert where("app") == where("../link/app") == "dep"
    assert [each.folder.path for each in find_locations(["./..."])] == ["app", "dep"]


@pytest.mark.parametrize(
    ("goos", "goarch", "target"),
    [
        (None, None, "darwin/arm64"),
        (None, "x86_64", "darwin/amd64"),
        (None, "ppc64le", "linux/ppc64le"),
        (None, "loongarch64", "linux/loong64"),
        (None, "wasm", "js/wasm"),
        ("aix", None, "aix/ppc64"),
        ("windows", None, "windows/arm64"),
    ],
)
def test_a_target_is_completed_to_a_port_on_a_mac(tree, monkeypatch, goos, goarch, target):
    monkeypatch.delenv("GOOS")
    monkeypatch.delenv("GOARCH")
    monkeypatch.setattr(ports, "host", lambda: ("darwin", "arm64"))
    assert str(BuildContext(goos, goarch)) == target


def test_every_port_of_go_is_known(go):
    listed = subprocess.run([go, "tool", "dist", "list"], capture_output=True, text=True, check=True).stdout.split()
    assert set(listed) <= {f"{goos}/{goarch}" for goos, names in ports.PORTS.items() for goarch in names}


@pytest.mark.parametrize(
    ("installed", "lines", "toolchain", "release", "from_tree"),
    [
        ("go1.22.5", "go 1.21", "", 22, True),
        ("go1.22.5", "go 1.23", "", GO_MINOR, False),
        ("go1.22.5", "go 1.24.1", "", 24, True),
        ("go1.22.5", "go 1.21\ntoolchain go1.24.1", "", 24, True),
        ("go1.22.5", "go 1.21\ntoolchain go1.24.1", "local", 22, True),
        ("go1.25.0", "go 1.21", "go1.24.1", 24, True),
        (f"go1.{GO_MINOR + 1}rc1", "go 1.21", "", GO_MINOR, False),
    ],
)
def test_the_toolchain_gives_the_tags_and_the_library(
    tree, monkeypatch, installed, lines, toolchain, release, from_tree
):
    downloaded = f"gopath/pkg/mod/golang.org/toolchain@v0.0.1-go1.24.1.{'-'.join(ports.host())}"
    root = tree(go_tree("go", installed) | go_tree(downloaded, "go1.24.1") | {"go.mod": f"module m\n{lines}"})
    tree({"a.go": f'//go:build go1.{release} && !go1.{release + 1}\npackage a\nimport "math"\nconst N = math.MaxInt8'})
    monkeypatch.setenv("PATH", str(root / "go" / "bin"))
    monkeypatch.setenv("GOTOOLCHAIN", toolchain)
    assert gotool.check(".")["N"].value == (1 if from_tree else 127)


def test_a_module_for_a_newer_go_passes_or_is_undecided(tree, cli):
    newer = f'//go:build go1.{GO_MINOR + 1}\npackage a\nimport "math"\nvar _ = math.Newcomer'
    tree({"go.mod": f"module m\ngo 1.{GO_MINOR + 1}\nnovelty on", "a.go": "package a"})
    assert cli("check").returncode == 0
    tree({"new.go": newer})
    done = cli("check")
    assert done.returncode == 4
    assert f"may be right in Go 1.{GO_MINOR + 1}" in done.stderr
    assert "cgo" not in done.stderr.lower()


def test_an_older_go_has_the_tags_that_it_reports(older_goroot, tree, monkeypatch):
    tree({"go.mod": "module m"})
    monkeypatch.setenv("GOROOT", str(older_goroot))
    command = [older_goroot / "bin" / "go", "list", "-f", "{{context.ToolTags}} {{context.ReleaseTags}}", "errors"]
    listed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    ours = SourcePackage(find_location("."), BuildContext()).context.tags - {"linux", "unix", "arm64", "gc"}
    assert ours == {tag.strip("[]") for tag in listed.split()}


def test_import_paths(tree, monkeypatch):
    root = tree(go_tree("go", "go1.22") | {"go/src/math/bits/b.go": "package bits", "go/src/go.mod": "module std"})
    tree({"m/go.mod": "module x.org/m\nrequire x.org/Old v1.0.0", "m/a/a.go": "package a", "m/a/b/b.go": "package b"})
    tree({"gopath/pkg/mod/x.org/!old@v1.0.0/o.go": 'package old\nimport _ "x.org/m/a"'})
    monkeypatch.setenv("GOROOT", str(root / "go"))
    os.chdir("m/a")
    for argument, paths in {
        "math": ["math"],
        "math/...": ["math", "math/bits"],
        "x.org/m/a/b": ["x.org/m/a/b"],
        "x.org/...": ["x.org/Old", "x.org/m/a", "x.org/m/a/b"],
    }.items():
        result = gotool.check(argument)
        assert ([each.package.path for each in result.packages], result.diagnostics) == (paths, [])
    with pytest.raises(gotool.UsageError, match=r"no module in .* provides it"):
        gotool.check("y.org/gone")
    monkeypatch.delenv("GOROOT")
    with pytest.raises(gotool.UsageError, match="takes a Go tree"):
        gotool.check("math")


@pytest.mark.parametrize("neighbour", [b"package main\n// caf\xe9", b"//go:build (\npackage main", b"?"])
def test_the_link_path_does_not_depend_on_sound_go_files(tree, neighbour):
    tree({"a.go": neighbour, "b.go": "package main"})
    assert SourcePackage(find_location("."), BuildContext()).link_path == "main"
