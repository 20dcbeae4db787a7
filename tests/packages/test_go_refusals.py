"""What the `go` command refuses though the package's own types are right, compared with that command."""

import os
import subprocess

import pytest

import gotool

M = "module example.com/m\ngo 1.22\n"
USES_DEP = {"p.go": 'package p\nimport _ "example.com/dep"\n', "dep/d.go": "package dep\n"}
DEP = {"dep/go.mod": "module example.com/dep\n"}
REPLACE, REQUIRE = "replace example.com/dep => ./dep\n", "require example.com/dep v1.0.0\n"
USES_A = {"p.go": 'package p\nimport _ "example.com/m/a"\n', "a/a.go": 'package a\nimport _ "example.com/m/b"\n'}
PROGRAM = {"p.go": "package main\nfunc f()\nfunc main() { f() }\n"}
F = "TEXT ·f(SB), 4, $0\n"

# The files beside go.mod and p.go, the settings, and a part of the error.
CASES = [
    (USES_A | {"b/b.go": "package b\n"}, {}, None),
    (USES_A, {}, "a.go:2:10: could not import example.com/m/b"),
    (USES_A | {"b/b.go": 'package b\nimport "nowhere"\nfunc f() { nowhere.F() }\n'}, {}, "nowhere is not in std"),
    (USES_A | {"b/b_plan9.go": "package b\n"}, {}, "build constraints exclude all Go files"),
    (USES_A | {"b/b.go": "package main\nfunc main() {}\n"}, {}, "it is a program"),
    (USES_A | {"b/b.go": "package b\n", "b/b_test.go": 'package b\nimport _ "nowhere"\n'}, {}, None),
    (USES_DEP | DEP | {"go.mod": M + REPLACE + REQUIRE}, {}, None),
    (USES_DEP | DEP | {"go.mod": M + REPLACE}, {}, "replaced but not required"),
    (USES_DEP | DEP | {"go.mod": M + REPLACE}, {"GOFLAGS": "-mod=mod"}, None),
    (USES_DEP | {"go.mod": M + REPLACE + REQUIRE}, {}, "which has no go.mod"),
    ({"go.mod": M + REPLACE + REQUIRE}, {}, None),
    (USES_DEP | DEP | {"go.work": "go 1.22\nuse .\nuse ./dep\n" + REPLACE.replace(" =>", " v1.0.0 =>")}, {}, None),
    ({"go.work": "go 1.22\nuse (\n\t.\n\t./gone\n)\n"}, {}, "go.work:4:2: cannot load module ./gone"),
    (DEP | {"go.work": "go 1.22\nuse ./dep\n"}, {}, "not one of this workspace's"),
    (DEP | {"go.work": "go 1.22\nuse ./dep\n"}, {"GOWORK": "off"}, None),
    ({"go.work": "go 1.21\nuse .\n"}, {}, "requires go >= 1.22"),
    ({"go.work": "go 1.22\nuse .\n", "go.mod": M.replace("22", "22.0")}, {}, "requires go >= 1.22.0"),
    ({"go.work": "go 1.22.0\nuse .\n"}, {}, None),
    ({"go.work": "go 1.18\nuse .\n", "go.mod": M.replace("22", "20")}, {}, None),
    ({"go.work": "go 1.22\nuse .\nuse ./c\n", "c/go.mod": M}, {}, "appears multiple times"),
    ({"go.work": "go 1.22\nuse .\n"}, {"GOFLAGS": "-mod=mod"}, "refuses in a workspace"),
    ({}, {"GOEXPERIMENT": "nosuchthing"}, "unknown GOEXPERIMENT suchthing"),
    ({}, {"GOEXPERIMENT": "regabi,noarenas"}, None),
    ({}, {"GOFLAGS": "-mod=vendored"}, "-mod=vendored"),
    ({}, {"GOOS": "darwin", "GOARCH": "ppc64le"}, "no port of darwin to ppc64le"),
    (PROGRAM | {"f.s": F + "RET\n"}, {}, None),
    (PROGRAM | {"f.s": F + "FROB R1\n"}, {}, "f.s:2"),
    (PROGRAM | {"f.s": F + "JMP ·g(SB)\n"}, {}, "nothing defines ·g"),
    (PROGRAM | {"f.s": F + "RET\nTEXT unused<>(SB), 4, $0\nJMP ·g(SB)\n"}, {}, None),
    (PROGRAM | {"f.s": F + "RET\n", "g.s": F + "RET\n"}, {}, "also defined"),
    (PROGRAM | {"f.s": "TEXT ·f(SB), 4, $1024\nRET\n"}, {}, "no stack check"),
    (PROGRAM | {"f.s": "TEXT ·f<ABIInternal>(SB), 4, $0\nRET\n"}, {}, "ABI selector"),
    (PROGRAM | {"f.s": F + "MOVD $0, g\nRET\n"}, {"GOARCH": "ppc64le"}, None),
]


def prepare(tree, monkeypatch, files, settings):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    return tree({"go.mod": M, "p.go": "package p\n"} | files)


@pytest.mark.parametrize(("files", "settings", "error"), CASES)
def test_case(tree, monkeypatch, files, settings, error):
    prepare(tree, monkeypatch, files, settings)
    try:
        result = gotool.check(".", build="f.s" in files)
        found = list(map(str, result.diagnostics + result.undecided))
    except gotool.UsageError as refusal:
        found = [str(refusal)]
    assert [bool(error and error in each) for each in found] == ([True] if error else []), found


@pytest.mark.parametrize(("files", "settings", "error"), CASES)
def test_go_agrees(go, tree, monkeypatch, tmp_path, files, settings, error):
    prepare(tree, monkeypatch, files, settings)
    command = [go, "build", "-buildvcs=false", *["-n"] * ("f.s" not in files or bool(settings)), "-o", tmp_path / "out"]
    done = subprocess.run(command, env=os.environ | {"GOPROXY": "off"}, capture_output=True, text=True)
    assert bool(done.returncode) == bool(error), done.stderr[-500:]


def test_a_missing_import_is_reported_once_and_never_remembered_as_a_pass(tree, monkeypatch, cli):
    root = prepare(tree, monkeypatch, USES_A | {"b/b.go": "package b\n", "c/c.go": "package c\n"}, {})
    assert cli("check", ".", "./c").returncode == 0
    (root / "b/b.go").unlink()
    assert cli("check", ".", "./c").returncode == 1
    assert [each.file for each in gotool.check("./...").diagnostics] == [os.path.join("a", "a.go")]


def test_assembly_for_another_architecture_is_undecided(tree, monkeypatch, cli):
    prepare(tree, monkeypatch, PROGRAM | {"f.s": F + "RET\n"}, {"GOARCH": "amd64"})
    done = cli("check", "--build")
    assert (done.returncode, "no assembler for amd64" in done.stderr) == (4, True)
    tree({"f.s": "// This lets functions lack bodies.\n"})
    assert cli("check", "--build").returncode == 0


def test_an_edit_to_a_header_is_seen(tree, monkeypatch, cli):
    prepare(tree, monkeypatch, PROGRAM | {"f.s": f'#include "f.h"\n{F}END_\n', "f.h": "#define END_ RET\n"}, {})
    assert cli("check", "--build").returncode == 0
    tree({"f.h": "#define END_ FROB\n"})
    assert cli("check", "--build").returncode == 1


def test_the_experiments_are_those_of_go(goroot, tree, monkeypatch):
    prepare(tree, monkeypatch, {}, {})
    names = [path.name[4:-6] for path in (goroot / "src/internal/goexperiment").glob("exp_*_on.go")]
    monkeypatch.setenv("GOEXPERIMENT", ",".join(names))
    assert names
    assert gotool.check(".").ok
