import pytest

from gotool.syntax import header
from gotool.syntax.constraints import ConstraintError, file_constraint, least_go_version, satisfied


@pytest.mark.parametrize(
    ("head", "taken"),
    [
        ("//go:build a && !c\n", True),
        ("//go:build c || a && !(b || c)\r\n", False),
        ("/* licence */\n//go:build c\n", False),
        ("/*\n//go:build c\n*/\n", True),
        ("// go:build c\n", True),
        ("//go:build a\n// +build c\n\n", True),
        ("// +build c a,b\n// +build !c\n\n", True),
        ("// +build a,c\n\n/*\n * licence\n */\n", False),
        ("// +build c\n", True),  # with no blank line after it, it is a doc comment
    ],
)
def test_which_lines_count(head, taken):
    constraint = file_constraint(head + "package p\n//go:build c\n")
    assert (constraint is None or satisfied(constraint, {"a", "b"})) is taken


@pytest.mark.parametrize("line", ["", "a &&", "(a", "a b", "!!a", "a & b", "a\n//go:build b", "(" * 5000])
def test_malformed(line):
    with pytest.raises(ConstraintError):
        file_constraint(f"//go:build {line}\npackage p")


@pytest.mark.parametrize(
    ("line", "version"),
    [("go1.21 && linux", "go1.21"), ("go1.22 || go1.20", "go1.20"), ("go1.22 || linux", ""), ("!go1.21", "")],
)
def test_language_version(line, version):
    assert least_go_version(f"//go:build {line}\n") == version


def test_header():
    text = '// package no\npackage /* x */ p\nimport "a"\nimport (\n\t// "no"\n\tb `b/c`\n)\nvar s = "no"'
    assert header.package_name(text) == "p"
    assert [path for _, path in header.imports(text)] == ["a", "b/c"]
