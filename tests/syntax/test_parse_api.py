"""`gotool.parse`, and the trees that it gives for files with errors."""

import random
import re

import pytest

import gotool
from gotool.syntax import nodes


def texts(result, items):
    return [result.text(item) for item in items]


def test_a_node_has_a_start_an_end_and_its_text(tmp_path):
    path = tmp_path / "café.go"
    path.write_bytes("\ufeffpackage p\r\nvar é = f(1, /* two */\r\n\t2)\r\n".encode())
    result = gotool.parse(path)
    [call] = (node for node in result.file.walk() if isinstance(node, nodes.Call))
    assert result.diagnostics == []
    assert (str(result.position(call)), str(result.end_position(call))) == (f"{path}:2:10", f"{path}:3:4")
    assert result.text(call) == "f(1, /* two */\r\n\t2)"


@pytest.mark.parametrize(
    ("damage", "kept"),
    [
        ("var = 1\n", []),
        (")\n", []),
        ("func open() {\n\tx := 1\n", []),
        ("x := 1\n", []),
        ('import "late"\n', ['import "late"']),
        ('var s = "open\n', ['var s = "open']),
    ],
)
@pytest.mark.parametrize("after", [[], ["func z() {}"]])
def test_the_declarations_around_an_error_are_kept(damage, kept, after):
    result = gotool.parse(source=f"package p\nfunc a() {{}}\n{damage}{''.join(after)}")
    assert [each.code for each in result.diagnostics] == ["syntax"]
    assert [text for text in texts(result, result.file.decls) if text not in kept] == ["func a() {}", *after]


def test_the_statements_and_fields_around_an_error_are_kept():
    source = "package p\ntype T struct {\n\ta int\n\t1 int\n\tb int\n}\nfunc f() {\n\tx()\n\t= 2\n\ty(,)\n\tz()\n}\n"
    result = gotool.parse("edited.go", source=source)
    struct, function = result.file.decls
    assert [(each.file, each.line) for each in result.diagnostics] == [("edited.go", line) for line in (4, 9, 10)]
    assert texts(result, struct.specs[0].type.fields.fields) == ["a int", "b int"]
    assert texts(result, function.body.stmts) == ["x()", "z()"]


@pytest.mark.parametrize("source", ["", "func f() {}", "package", b"package p\n\xff", "package p".encode("utf-16")])
def test_a_file_that_cannot_be_read_at_all_has_an_empty_tree(source):
    result = gotool.parse(source=source)
    assert (result.file.package.name, result.file.decls, len(result.diagnostics)) == ("", [], 1)


@pytest.mark.parametrize("path", [None, "no/such.go", ".", "package p"])
def test_an_unusable_path_is_a_usage_error(path):
    with pytest.raises(gotool.UsageError):
        gotool.parse(path)


def test_any_damaged_file_has_a_tree_whose_nodes_nest(testdata):
    rng = random.Random(1)
    text = (testdata.parent / "tests/checker/tour.go").read_text(encoding="utf-8")
    tokens = list(re.finditer(r"\w+|\S", text))
    for _ in range(150):
        victim = rng.choice(tokens)
        result = gotool.parse(source=text[: victim.start()] + rng.choice(tokens)[0] + text[victim.end() :])
        assert len(result.file.decls) >= 10 or not result.file.package.name
        for node in result.file.walk():
            assert all(node.pos <= child.pos <= child.end <= node.end for child in node.children())
