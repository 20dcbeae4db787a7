"""Compiled routines in the cache: they are used, and never once something that they depend on has changed."""

from pathlib import Path

import pytest

import gotool
from gotool.compile.compiler import Compiler

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture
def compiled(monkeypatch):
    """The labels of the declared functions that have been compiled from source."""
    labels, describe = [], Compiler._describe

    def record(self, routine, *rest):
        labels.append(routine.label)
        return describe(self, routine, *rest)

    monkeypatch.setattr(Compiler, "_describe", record)
    return labels


@pytest.mark.parametrize(("name", "arch"), [("language.go", "ppc64"), ("library.go", "arm64")])
def test_a_second_run_prints_the_same(name, arch, module, printed, compiled):
    folder = module((PROGRAMS / name).read_text(encoding="utf-8"))
    first, before = printed(folder, arch), set(compiled)
    compiled.clear()
    assert printed(folder, arch) == first
    assert set(compiled) < before


def test_faults_and_traces_are_the_same(load, compiled):
    text = """var table = []int{1, 2}
type T struct{ n int }
func (t *T) at(i int) int {
	if i < 0 { var m map[int]int; return m[i] }
	return table[i] + t.n
}
func F(i int) int { return (&T{5}).at(i) }"""

    def observe():
        function, errors = load(text)["F"], []
        for argument in (2, -1):
            with pytest.raises(gotool.Error) as caught:
                function(argument)
            errors.append(str(caught.value))
        return errors, function(1), str(function.trace(0))

    first = observe()
    compiled.clear()
    assert observe() == first and not compiled
    assert "main.go:6" in first[0][0] and "outside the Go subset" in first[0][1] and first[1] == 7


def test_an_edit_to_another_file_of_the_package(load):
    for size in (1, 2):
        assert load("func F() int { return N }", **{"n.go": f"package p\nconst N = {size}"})["F"]() == size


def test_an_edit_to_an_import_of_an_import(load, compiled):
    text = 'import ("unsafe"; "example.com/m/a")\nfunc F() uintptr { return unsafe.Sizeof(a.T{}) }'
    a = 'package a\nimport "example.com/m/b"\ntype T struct{ b.U }'
    for size in (1, 2, 2):
        files = {"a/a.go": a, "b/b.go": f"package b\ntype U [{size}]byte"}
        assert load(text, **files)["F"]() == size
    assert compiled.count("p.F") == 2


def test_a_change_of_the_modules_version(module):
    text = "package p\nfunc F() bool { var p [2]*int; for i := 0; i < 2; i++ { p[i] = &i }; return p[0] == p[1] }"
    assert [gotool.load(module(text, version))["F"]() for version in ("1.21", "1.22")] == [True, False]


def test_a_local_type_is_not_taken_for_the_packages(load):
    text = "type T int\nfunc G(x any) bool { _, ok := x.(T); return ok }\nfunc F() bool { type T int; return G(T(1)) }"
    assert [load(text)["F"]() for _ in range(2)] == [False, False]


def test_an_import_that_is_mended(load):
    text = 'import "example.com/m/a"\nfunc F() int { return a.N }'
    with pytest.raises(gotool.SourceError):
        load(text)["F"]()
    assert load(text, **{"a/a.go": "package a\nconst N = 3"})["F"]() == 3
