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


def test_what_was_left_out_is_said(tree, cli):
    tree({"a.go": "package p", "c/c.go": 'package c\nimport "C"', "w/w_windows.go": "package w"})
    done = cli("check", "./...")
    assert (done.returncode, done.stderr) == (0, "gotool: not checked, for lack of cgo: c/c.go\n")
    assert "package c needs cgo" in cli("check", "c").stderr
    assert cli("check", "w/...").returncode == 2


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
    outcome = batch.check_all(BuildContext(), find_locations(["./..."]))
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
