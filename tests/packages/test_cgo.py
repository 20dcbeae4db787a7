"""Code that uses cgo is checked as far as Go's side goes, and is never passed."""

import json

import pytest

import gotool
from gotool.packages import cgo, ports

USES_C = 'package p\n// int one(void);\nimport "C"\nimport "C"\nfunc One() int { return int(C.one()) }\n'
LIBRARY = 'package db\nimport "C"\nconst OK = C.OK\ntype Row [C.N]byte\nfunc Open() int { return int(C.open()) }'


def verdict(*paths):
    result = gotool.check(*paths)
    assert result.ok == (not result.diagnostics and not result.undecided)
    return [each.message for each in result.diagnostics], [each.file for each in result.undecided]


@pytest.fixture(params=["1", ""])
def not_refused(tree, monkeypatch, request):
    monkeypatch.setenv("CGO_ENABLED", request.param)


def test_statuses(tree, cli):
    tree({"a.go": "package p", "c.go": USES_C})
    for setting, status in ("1", 4), ("", 4), ("0", 0):
        assert cli("check", env={"CGO_ENABLED": setting}).returncode == status
    assert cli("check", "--strict").returncode == 1
    report = json.loads(cli("check", "--json").stdout)
    assert (report["diagnostics"], report["undecided"][0]["line"], report["cgo_files"]) == ([], 3, ["c.go"])


@pytest.mark.parametrize("others", [{}, {"a.go": "package p"}, {"a.go": "package p\nvar _ = One"}])
@pytest.mark.parametrize("path", [".", "./..."])
def test_go_errors_in_a_cgo_file_are_found(tree, not_refused, others, path):
    tree({"c.go": USES_C, "q/q.go": "package q"} | others)
    errors, undecided = verdict(path)
    assert (errors, undecided[-1]) == ([], "c.go")
    tree({"c.go": USES_C + "var _ = typo"})
    assert verdict(path)[0] == ["undefined: typo"]


def test_a_type_from_c_causes_no_errors(tree, not_refused):
    declared = 'package p\nimport "C"\ntype I C.int\ntype S = C.S\ntype W struct{ *S }\n'
    declared += 'var Names = map[I]string{7: ""}\n'
    tree({"c.go": declared + "func f(i I, s *S, w W) I { i++; _, _ = s.x, w.x; var _ string = 5; return I(3) }"})
    tree({"go.mod": "module m", "u/u.go": 'package u\nimport p "m"\nfunc f(i p.I) bool { return i > 3 }'})
    errors, undecided = verdict("./...")
    assert (len(errors), undecided[0], undecided[-1]) == (1, "c.go", "u/u.go")
    assert errors[0].startswith("cannot use 5")


def test_an_importer_is_undecided_only_if_it_uses_what_comes_from_c(tree, monkeypatch):
    monkeypatch.setenv("CGO_ENABLED", "1")
    tree({"go.mod": "module m", "db/db.go": LIBRARY, "via/v.go": 'package via\nimport "m/db"\nconst OK = db.OK'})
    for path, use, expected in ("db", "Open()", []), ("db", "Row{}", ["a.go"]), ("via", "OK", ["a.go"]):
        tree({"a.go": f'package a\nimport "m/{path}"\nvar _ = {path}.{use}'})
        assert verdict(".") == ([], expected)
        assert ("a.go" in verdict("./...")[1]) == bool(expected)


def test_with_cgo_turned_off_it_is_named_as_the_cause(tree, monkeypatch):
    monkeypatch.setenv("CGO_ENABLED", "0")
    needs = "package p needs cgo, which is off in this build"
    tree({"c.go": USES_C})
    assert verdict(".") == ([needs], [])
    tree({"p.go": "package p\nfunc f() { One(); One(); typo() }"})
    assert verdict(".") == ([needs, "undefined: typo"], [])
    tree({"go.mod": "module m", "db/c.go": "//go:build cgo\npackage db\nfunc Open() {}", "db/db.go": "package db"})
    tree({"user/a.go": 'package p\nimport "m/db"\nvar _, _, _ = db.Open, db.Open, db.Typo'})
    assert verdict("user") == ([needs, "undefined: db.Typo"], [])


def test_an_error_in_the_fallback_is_not_blamed_on_cgo(tree):
    tree({"c.go": USES_C, "other.go": "//go:build !cgo\npackage p\nvar _ = typo"})
    assert verdict(".")[0] == ["undefined: typo"]


def test_tests_may_not_use_cgo(tree, not_refused, messages):
    tree({"a.go": "package p", "a_test.go": 'package p\nimport "C"'})
    assert messages(".", tests=True) == ["could not import C (use of cgo in test not supported)"]


def test_the_default_is_cgo_for_this_machine_if_it_has_a_compiler(tree, monkeypatch):
    assert not cgo.is_enabled(*ports.host())
    monkeypatch.setenv("CC", "cc")
    assert cgo.is_enabled(*ports.host())
    assert not cgo.is_enabled("js", "wasm")


def test_gos_own_cgo_code_has_no_errors(goroot, monkeypatch):
    monkeypatch.setenv("CGO_ENABLED", "1")
    result = gotool.check(*(goroot / "src" / path for path in ("os/user", "plugin")), os="linux", record=False)
    assert result.undecided
    assert result.diagnostics == []
