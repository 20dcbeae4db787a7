"""`gotool check` and `gotool.check`."""

import gc
import json

import pytest

import gotool
from gotool.packages import batch
from gotool.packages.context import BuildContext
from gotool.packages.locations import find_locations
from gotool.syntax import nodes

OVERFLOW = "cannot use 100 * 2 (untyped int constant 200) as int8 value in variable declaration (overflows)"


def test_exit_status(tree, cli):
    tree(
        {
            "ok/a.go": "\ufeffpackage p\r\nconst s = `a\r\n`\r\n",
            "bad/a.go": "package p\nvar x int8 = 100 * 2",
            "no/x": "",
        }
    )
    assert [cli("check", path).returncode for path in ("ok", "bad", "missing")] == [0, 1, 2]
    both = cli("check", "no", "bad")
    assert both.returncode == 2
    assert both.stderr.splitlines() == [f"bad/a.go:2:14: {OVERFLOW}", "gotool: no Go files in no"]


def test_standard_input_and_json(tree, cli):
    done = cli("check", "--json", "-", stdin="package p\nvar x int8 = 100 * 2")
    (found,) = json.loads(done.stdout)["diagnostics"]
    assert (done.returncode, found["file"], found["line"], found["message"]) == (1, "<stdin>", 2, OVERFLOW)


def test_a_pattern_must_match_something(tree, cli):
    tree({"a.go": "package p", "w/w_windows.go": "package w"})
    assert [cli("check", pattern).returncode for pattern in ("./...", "w/...")] == [0, 2]


def test_several_targets(tree, cli):
    tree({"a.go": "package p\nvar _ int = 1 << 40\nvar _ = gone", "w/w_windows.go": "package w"})
    done = cli("check", "--os", "linux,darwin", "--arch", "aarch64,arm,windows/386", ".", "w")
    assert done.returncode == 1
    assert [line[:42] for line in done.stderr.splitlines()] == [
        "a.go:3:9: undefined: gone",
        "a.go:2:13: cannot use 1 << 40 (untyped int",
        "\tfor linux/arm, windows/386",
    ]
    assert cli("check", "--arch", "arm64,arm", "w").returncode == 2
    assert "no port of js" in cli("check", "--os", "linux,js", "--arch", "arm64").stderr
    result = gotool.check(".", "w", os=["linux", "windows"], arch=["amd64"])
    assert [each.target for each in result.packages] == ["linux/amd64", "windows/amd64", "windows/amd64"]


@pytest.mark.parametrize(
    ("code", "test"),
    [
        ("var _ = helper", "func helper() {}"),
        ("type T int\nvar _ interface{ M() } = T(0)", "func (T) M() {}"),
        ("func f() { v = 1 }", "var v int"),
        ("func (T) M() {}", "type T int"),
        ("func (G[E]) M() {}", "type G[E any] int"),
        ("var _ = [...]int{K: 1}", "const K = 1"),
        ("func f[E Number]() {}", "type Number int"),
        ("var _ = len(1)", "func len(int) int"),
    ],
)
def test_a_package_must_build_without_its_tests(tree, messages, code, test):
    tree({"a.go": f"package p\n{code}", "a_test.go": f"package p\n{test}"})
    assert messages(".", tests=True) == messages(".") != []


@pytest.mark.parametrize("first", ["a.go", "a_test.go"])
def test_the_twin_has_the_name_of_the_package(tree, messages, first):
    tree({first: "package p", "x_test.go": "package p_test", "y_test.go": "package q_test"})
    assert messages(".", tests=True) == ["package q_test; expected package p"]


def test_an_overlay_is_refused(tree, monkeypatch):
    monkeypatch.setenv("GOFLAGS", "-overlay=o.json")
    with pytest.raises(gotool.UsageError, match="-overlay"):
        gotool.check(source="package p")


def test_expression(tree, cli):
    tree({"a.go": "package p\ntype T struct{ a byte; b int }"})
    assert cli("check", "-c", "1<<62").stdout == "1 << 62 (untyped int constant 4611686018427387904)\n"
    found = json.loads(
        cli("check", "--json", "--arch", "ppc64", "-c", "unsafe.Sizeof(T{}) * bits.UintSize", ".").stdout
    )
    assert (found["mode"], found["type"], found["value"]) == ("constant", "uintptr", "1024")
    assert cli("check", "-c", "1 +").stderr == "<expression>:1:4: expected operand, found 'EOF'\n"


def test_workers_give_the_same_answers_in_order(tree, monkeypatch):
    tree({f"p{n}/a.go": f"package p\nvar _ = missing{n}" for n in range(6)})
    monkeypatch.setattr(batch, "_workers", lambda *_: 2)
    monkeypatch.delattr(batch, "check_package")  # so only another process can do the work
    outcome = batch.check_all([BuildContext()], find_locations(["./..."]))
    assert [each.message for each in outcome.diagnostics] == [f"undefined: missing{n}" for n in range(6)]


def test_python_api(tree):
    result = gotool.check(source="package p\ntype T struct{ a byte; b int }\nvar v = T{}.b + 1<<3", arch="arm")
    assert result.sizes.offsets(result["T"].type.underlying) == [0, 4]
    assert str(result["v"].position) == "source.go:3:5"
    total, shift = (node for node in result.files[0].walk() if isinstance(node, nodes.Binary))
    assert (result.info.operands[total].mode, result.info.operands[shift].value) == ("value", 8)
    assert result.position(shift).column == 17
    assert gc.isenabled()


def test_a_tree_of_strings(tree, messages):
    files = {"go.mod": "module m", "a.go": 'package a\nimport "m/b"\nvar _ = b.Y', "b/b.go": "package b"}
    assert messages(source=files) == ["undefined: b.Y"]


@pytest.mark.parametrize(
    ("paths", "options"), [((), {}), (("package p",), {}), ((), {"source": {}}), ((".",), {"arch": "z80"})]
)
def test_wrong_usage(tree, paths, options):
    with pytest.raises(gotool.UsageError):
        gotool.check(*paths, **options)
