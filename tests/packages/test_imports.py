"""Where imports are found, and what is said when they are not."""

import random
import zipfile

import pytest

import gotool
from gotool.packages.gomod import parse_module_file, version_order
from gotool.source import SourceError, SourceFile

USER = 'package main\nimport "x.org/Dep/sub"\nconst Where = sub.Where'
CACHE = "gopath/pkg/mod"


def dependency(folder, where):
    return {f"{folder}/sub/sub.go": f'package sub\nconst Where = "{where}"'}


def where(path="."):
    result = gotool.check(path)
    assert not result.diagnostics
    return result["Where"].value.decode()


def test_module_cache_then_replacement_then_vendor(tree):
    module = "module m\ngo 1.22\nrequire x.org/Dep v1.2.0 // indirect\n"
    tree({"go.mod": module, "main.go": USER, **dependency(f"{CACHE}/x.org/!dep@v1.2.0", "cache")})
    assert where() == "cache"
    tree(
        {
            "go.mod": module + 'replace x.org/Dep => "./my fork"',
            "my fork/go.mod": "module x.org/Dep",
            **dependency("my fork", "fork"),
        }
    )
    assert where() == "fork"
    tree(
        {"go.mod": module + "replace x.org/Dep v1.2.0 => y.org/d v2.0.0", **dependency(f"{CACHE}/y.org/d@v2.0.0", "y")}
    )
    assert where() == "y"
    tree({"vendor/modules.txt": "", **dependency("vendor/x.org/Dep", "vendor")})
    assert where() == "vendor"


def test_a_download_that_is_still_zipped(tree):
    downloads = f"{CACHE}/cache/download/x.org/!dep/@v"
    tree({"go.mod": "module m\ngo 1.22\nrequire x.org/Dep v1.2.0", "main.go": USER, f"{downloads}/list": ""})
    with zipfile.ZipFile(f"{downloads}/v1.2.0.zip", "w") as archive:
        archive.writestr(*dependency("x.org/Dep@v1.2.0", "zip").popitem())
    assert where() == "zip"


def test_an_old_module_gets_the_highest_version_that_anything_requires(tree):
    tree({"go.mod": "module m\nrequire (\nx.org/Dep v1.9.0\nx.org/b v1.0.0\n)", "main.go": USER})
    tree({f"{CACHE}/cache/download/x.org/b/@v/v1.0.0.mod": "module x.org/b\nrequire x.org/Dep v1.10.0"})
    tree(dependency(f"{CACHE}/x.org/!dep@v1.9.0", "old") | dependency(f"{CACHE}/x.org/!dep@v1.10.0", "new"))
    assert where() == "new"


def test_workspace(tree, monkeypatch, messages):
    tree({"go.work": "go 1.22\nuse (\n./app\n./dep\n)", "app/go.mod": "module m", "app/main.go": USER})
    tree({"dep/go.mod": "module x.org/Dep", **dependency("dep", "workspace")})
    assert where("app") == "workspace"
    assert len(gotool.check("./...").packages) == 2
    monkeypatch.setenv("GOWORK", "off")
    assert "no module in" in messages("app")[0]


@pytest.mark.parametrize(
    ("files", "selected"),
    [
        ({"go.mod": "module m\ngo 1.22\nrequire x.org/b v1.0.0"}, "v1.2.0"),
        ({"go.mod": "module m\ngo 1.16\nrequire x.org/b v1.0.0"}, "v1.3.0"),
        ({"go.mod": "module m\ngo 1.16\nrequire x.org/b v1.0.0\nexclude x.org/Dep v1.3.0"}, "v1.2.0"),
        ({"go.work": "go 1.22\nuse .\nuse ./n", "n/go.mod": "module n\ngo 1.22\nrequire x.org/b v1.0.0"}, "v1.2.0"),
        ({"go.work": "go 1.22\nuse .\nuse ./n", "n/go.mod": "module n\ngo 1.22\nrequire x.org/c v1.0.0"}, "v1.3.0"),
    ],
)
def test_indirect_requirements_are_pruned_and_excluded(tree, files, selected):
    tree({"go.mod": "module m\ngo 1.22\nrequire x.org/Dep v1.1.0", "main.go": USER} | files)
    tree({f"{CACHE}/x.org/b@v1.0.0/go.mod": "go 1.17\nrequire x.org/Dep v1.2.0\nrequire x.org/c v1.0.0"})
    tree({f"{CACHE}/x.org/c@v1.0.0/go.mod": "go 1.17\nrequire x.org/Dep v1.3.0"})
    for version in ("v1.1.0", "v1.2.0", "v1.3.0"):
        tree(dependency(f"{CACHE}/x.org/!dep@{version}", version))
    assert where() == selected


def test_a_workspace_replaces_what_its_module_replaces(tree):
    tree({"go.mod": "module m\nrequire x.org/Dep v1.0.0\nreplace x.org/Dep v1.0.0 => ./a", "main.go": USER})
    tree({"b/go.mod": "module x.org/Dep"})
    tree({"go.work": "use .\nreplace x.org/Dep => ./b"} | dependency("a", "module") | dependency("b", "workspace"))
    assert where() == "workspace"


def test_dots_in_a_workspace_mean_its_modules_without_what_they_ignore(tree):
    tree({"go.work": "use .\nuse ./x/b", "go.mod": "module m\nignore junk", "a.go": "package a", "junk/j.go": "?"})
    tree({"x/go.mod": "module unused", "x/x.go": "?", "x/b/go.mod": "module b", "x/b/b.go": "package b"})
    tree({"c/vendor/v.go": "package vendor", "c/vendor/d/d.go": "?"})
    assert [each.package.path for each in gotool.check("./...").packages] == ["m", "m/c/vendor", "b"]


@pytest.mark.parametrize(
    ("version", "flags", "workspace", "expected"),
    [
        ("1.22", "-mod=mod", {}, "cache"),
        ("1.13", "", {}, "cache"),
        ("1.13", "-v --mod=vendor", {}, "vendor"),
        ("1.22", "", {"go.work": "go 1.22\nuse ."}, "cache"),
        ("1.22", "", {"go.work": "go 1.22\nuse .", "vendor/modules.txt": "## workspace\n"}, "vendor"),
    ],
)
def test_vendor_comes_first_only_where_go_uses_it(tree, monkeypatch, version, flags, workspace, expected):
    monkeypatch.setenv("GOFLAGS", flags)
    tree({"go.mod": f"module m\ngo {version}\nrequire x.org/Dep v1.0.0", "main.go": USER, "vendor/modules.txt": ""})
    tree(dependency("vendor/x.org/Dep", "vendor") | workspace)
    assert where() == "vendor"
    tree(dependency(f"{CACHE}/x.org/!dep@v1.0.0", "cache"))
    assert where() == expected


def test_tags_come_from_goflags_unless_given(tree, monkeypatch, messages):
    monkeypatch.setenv("GOFLAGS", "-trimpath -tags=x,y")
    tree({"a.go": "package a\nvar _ = X", "x.go": "//go:build x && y\npackage a\nvar X int"})
    assert (messages("."), messages(".", tags="x")) == ([], ["undefined: X"])


@pytest.mark.parametrize("name", ["std", "cmd"])
def test_a_module_may_have_the_name_of_one_of_gos(tree, messages, name):
    tree({"go.mod": f"module {name}", "a/a.go": f'package a\nimport (_ "fmt"; _ "{name}/b")', "b/b.go": "package b"})
    assert messages("./...") == []


def test_gopath(tree):
    tree({"gopath/src/app/main.go": USER, **dependency("gopath/src/x.org/Dep", "gopath")})
    assert where("gopath/src/app") == "gopath"
    tree(dependency("gopath/src/app/vendor/x.org/Dep", "vendor"))
    assert where("gopath/src/app") == "vendor"


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("fmtt", "package fmtt is not in std"),
        ("m/gone", "no Go files in gone"),
        ("x.org/need", "go mod download"),
        ("x.org/other", "no module in go.mod provides it"),
        ("../up", "cannot import relative path"),
        ("m/win", "build constraints exclude all Go files in win for linux/arm64"),
        ("m/cmd", "is a program"),
        ("m/loop", "cycle"),
        ("m/broken", "broken/b.go:2:7: undefined: U"),
    ],
)
def test_a_failed_import_is_one_error(tree, messages, path, reason):
    tree({"go.mod": "module m\nrequire x.org/need v1.0.0", "a.go": f'package a\nimport q "{path}"\nvar _ q.T = q.F()'})
    tree({"win/w_windows.go": "package w", "cmd/m.go": "package main"})
    tree({"broken/b.go": "package b\nvar T U", "loop/l.go": "package l\nconst T int = T"})
    (message,) = messages(".")
    assert message.startswith(f"could not import {path} (")
    assert reason in message.replace("\\", "/")


def test_a_broken_package_is_blamed_once(tree, messages):
    tree({"go.mod": "module m", "a/a.go": 'package a\nimport "m/b"\nvar _ = b.V', "c/c.go": "package c\nvar V U"})
    tree({"b/b.go": 'package b\nimport "m/c"\nvar V = c.V'})
    assert messages("./...") == ["undefined: U"]


def test_import_cycle(tree, messages):
    tree({f"{a}/x.go": f'package {a}\nimport _ "m/{b}"' for a, b in ("ab", "bc", "ca")} | {"go.mod": "module m"})
    assert messages("a") == ["could not import m/b (import cycle not allowed: m/a imports m/b imports m/c imports m/a)"]


def test_a_cycle_further_down(tree, messages):
    tree({f"{a}/x.go": f'package {a}\nimport _ "m/{b}"' for a, b in ("ab", "bc", "cd", "dc")} | {"go.mod": "module m"})
    assert messages("a") == ["could not import m/b (import cycle not allowed: m/d imports m/c imports m/d)"]
    tree({"d/x.go": "package d", "e/x.go": 'package e\nimport (_ "m/a"; _ "m/c")'})
    assert messages("./...") == []


def test_only_external_tests_may_import_an_importer(tree, messages):
    tree({"go.mod": "module m", "p.go": "package p", "q/q.go": 'package q\nimport _ "m"'})
    tree({"p_test.go": 'package p_test\nimport _ "m/q"'})
    assert messages(".", tests=True) == messages("./...", tests=True) == []
    tree({"p_test.go": 'package p\nimport _ "m/q"'})
    assert ["import cycle" in message for message in messages("./...", tests=True)] == [True]


def test_external_tests_see_one_package_with_its_test_files(tree, messages):
    tree({"go.mod": "module m", "p.go": "package p\ntype T int", "in_test.go": "package p\nfunc (T) Peek() {}"})
    tree({"q/q.go": 'package q\nimport "m"\nfunc New() p.T'})
    tree({"out_test.go": 'package p_test\nimport ("m"; "m/q")\nvar _ p.T = q.New()\nvar _ int = q.New().Peek'})
    assert messages(".") == []
    assert [message[:25] for message in messages(".", tests=True)] == ["cannot use q.New().Peek ("]


def test_a_go_tree_is_used_unless_it_is_too_old(tree, monkeypatch):
    root = tree({"go/VERSION": "go1.21.5\n", "go/src/unsafe/unsafe.go": "", "go/bin/go": "", "go/bin/go.exe": ""})
    tree(
        {
            "go/src/math/m.go": "package math\nconst MaxInt8 = 1",
            "a.go": 'package a\nimport "math"\nconst N = math.MaxInt8',
        }
    )
    monkeypatch.setenv("PATH", str(root / "go" / "bin"))
    for version, value in ("1.21", 1), ("1.22", 127):
        tree({"go.mod": f"module m\ngo {version}"})
        assert gotool.check(".")["N"].value == value


def test_language_version(tree, messages):
    tree({"go.mod": "\ufeffmodule m\r\n\r\ngo 1.21\r\n", "a.go": "package p\nfunc f() { for range 3 {} }"})
    assert "requires go1.22 or later" in messages(".")[0]
    tree({"a.go": "//go:build go1.22\npackage p\nfunc f() { for range 3 {} }"})
    assert messages(".") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "missing module declaration"),
        ("module m\nrequire (\n", "unterminated require block"),
        ("module m\ngo one", "usage: go"),
        ("module m\nreplace a => b", "usage: replace"),
        ("module\u00a0m", "U+00A0; type a plain space"),
        ("module m\ngo 1.21rc1\nmodul n", "unknown directive: modul"),
        ("module m".encode("utf-16"), "illegal UTF-8 encoding"),
    ],
)
def test_malformed_go_mod(tree, messages, text, message):
    tree({"go.mod": text, "a.go": "package p"})
    (found,) = messages(".")
    assert message in found


@pytest.mark.parametrize("name", ["go.mod", "go.work"])
def test_dots_report_a_malformed_module_file_once(tree, messages, name):
    tree({"go.mod": "module m", "a.go": "package a", "b/b.go": "package b"} | {name: "oops"})
    assert messages("./...") == ["unknown directive: oops"]


def test_random_go_mod_is_read_or_refused():
    rng = random.Random(1)
    words = [
        "module",
        "go",
        "require",
        "replace",
        "use",
        "=>",
        "(",
        ")",
        "\n",
        "\n",
        '"',
        "`",
        "//",
        "1.2",
        "v1",
        "./a",
    ]
    refused = 0
    for _ in range(3000):
        try:
            parse_module_file(SourceFile("go.mod", " ".join(rng.choices(words, k=rng.randrange(6)))))
        except SourceError:
            refused += 1
    assert 0 < refused < 3000


def test_version_order():
    versions = ["v0.0.0-2019-abc", "v1.2.0-rc.2", "v1.2.0-rc.10", "v1.2.0", "v1.10.0", "v2.0.0+incompatible"]
    assert sorted(versions[3:] + versions[2::-1], key=version_order) == versions


def test_an_absolute_replacement_is_outside_a_tree_in_memory():
    go_mod = "module m\ngo 1.16\nrequire example.com/d v1.0.0\nreplace example.com/d => /\n"
    [error] = gotool.check(source={"go.mod": go_mod, "a.go": 'package a\nimport _ "example.com/d"'}).diagnostics
    assert error.message.startswith("could not import example.com/d (no Go files in ")
