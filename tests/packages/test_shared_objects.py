"""The packages of one `gotool.check` share one set of objects."""

import subprocess
from pathlib import Path

import pytest

import gotool
from gotool.types.implements import implements
from gotool.types.model import Interface, Named, Pointer

MODULE = {
    "go.mod": "module m\ngo 1.22",
    "app/a.go": 'package app\nimport ("io"; "m/shape"; "m/via")\ntype Square struct{}\n'
    "func (Square) Scale(shape.Factor, io.Writer) {}\nvar _, _ = shape.Unit, via.New().Side",
    "shape/s.go": 'package shape\nimport "io"\ntype Factor int\ntype Shape interface{ Scale(Factor, io.Writer) }\n'
    "type Box struct{ Side int }\nvar Unit Box",
    "via/v.go": 'package via\nimport "m/shape"\nfunc New() shape.Box',
}


def by_path(result):
    return {each.package.path: each for each in result.packages}


@pytest.mark.parametrize("tests", [False, True])
@pytest.mark.parametrize("paths", [["./..."], ["app", "shape"]])
def test_importers_see_the_checked_objects(tree, paths, tests):
    tree(MODULE | {"shape/s_test.go": "package shape\nvar _ Box"})
    result = gotool.check(*paths, tests=tests)
    app, shape = by_path(result)["m/app"], by_path(result)["m/shape"]
    assert result.ok
    assert implements(app.evaluate("Square").type, shape.evaluate("Shape").type)
    used = {name.name: each for name, each in app.info.uses.items()}
    assert used["Unit"] is shape.package.scope["Unit"]
    assert used["Side"] in shape.info.defs.values()
    assert str(used["Side"].position) == "shape/s.go:5:18"
    assert result.position(shape.files[0]).file == "shape/s.go"
    assert used["Writer"] is result.imported("io").scope["Writer"]
    assert result.imported("m/shape") is shape.package


def test_any_package_can_be_imported(tree):
    tree(MODULE)
    result = gotool.check("shape")
    assert result.imported("m/via").scope["New"].type.results[0].type is result["Box"].type
    assert "Marshal" in result.imported("encoding/json").scope
    assert result.imported("unsafe").name == "unsafe"
    with pytest.raises(gotool.UsageError, match="could not import m/gone"):
        result.imported("m/gone")


def test_the_modules_of_a_workspace_share_objects(tree):
    tree(
        {
            "go.work": "use ./a\nuse ./b",
            "a/go.mod": "module a",
            "b/go.mod": "module b",
            "b/b.go": "package b\nvar V int",
        }
    )
    tree({"a/a.go": 'package a\nimport "b"\nvar _ = b.V'})
    a, b = gotool.check("./...").packages
    assert b.package.scope["V"] in a.info.uses.values()


def test_test_files_stay_hidden_from_importers(tree, messages):
    tree(
        MODULE
        | {
            "shape/s_test.go": "package shape\nvar Extra int",
            "app/b.go": 'package app\nimport "m/shape"\nvar _ = shape.Extra',
        }
    )
    assert messages("./...", tests=True) == ["undefined: shape.Extra"]


def test_two_packages_may_test_with_each_other(tree):
    tree({"go.mod": "module m", "c/c.go": 'package c\nimport ("m/a"; "m/b")\nvar _, _ = a.V, b.V'})
    for own, other in "ab", "ba":
        tree({f"{own}/x.go": f"package {own}\nvar V int"})
        tree({f"{own}/x_test.go": f'package {own}\nimport "m/{other}"\nvar _ = {other}.V'})
    result = gotool.check("./...", tests=True)
    assert result.ok
    assert [len(each.files) for each in result.packages] == [2, 2, 1]


def test_a_package_with_errors_is_shared_too(tree):
    tree(MODULE | {"shape/bad.go": "package shape\nvar Bad Gone"})
    result = gotool.check("./...")
    assert [each.message for each in result.diagnostics] == ["undefined: Gone"]
    assert by_path(result)["m/shape"].package.scope["Unit"] in by_path(result)["m/app"].info.uses.values()


def test_a_long_chain_of_packages(tree):
    files = {f"p{n}/p.go": f'package p\nimport q "m/p{n + 1}"\nconst N = q.N + 1' for n in range(400)}
    result = gotool.check(source=files | {"go.mod": "module m", "p400/p.go": "package p\nconst N = 0"})
    assert result["N"].value == 400


def implementers(result):
    declared = [(each.package.scope[name], name) for each in result.packages for name in each.package.scope]
    types = [each.type for each, _ in declared if isinstance(each.type, Named) and each.type.object is each]
    names = {each: f"{each.object.package.path}.{each.object.name}" for each in types if not each.type_params}
    interfaces = {each for each in names if isinstance(each.underlying, Interface)}
    pairs = ((type, interface) for type in names.keys() - interfaces for interface in interfaces)
    return {f"{names[type]} {names[interface]}" for type, interface in pairs if implements(Pointer(type), interface)}


def test_implementers_are_those_of_go_types(go, goroot, go_program, monkeypatch):
    monkeypatch.setenv("CGO_ENABLED", "0")
    paths = subprocess.run([go, "list", "image/...", "io"], capture_output=True, text=True, check=True).stdout.split()
    expected = set(go_program(Path(__file__).with_name("implementers.go"))(paths))
    assert len(expected) > 50
    assert implementers(gotool.check(*(goroot / "src" / path for path in paths), record=False)) == expected
