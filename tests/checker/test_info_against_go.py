"""Compares every entry of the side tables with go/types' own, as lines of text."""

import os
import subprocess
from pathlib import Path

import pytest

import gotool
from gotool import constant
from gotool.checker import Mode

HERE = Path(__file__).parent
STANDARD = ["container/list", "context", "slices", "sync/atomic", "math/cmplx", "text/template/parse", "math/rand/v2"]
TARGET = {"GOOS": "linux", "GOARCH": "arm64", "CGO_ENABLED": "0"}
MODES = {Mode.MAP_INDEX: "comma-ok", Mode.COMMA_OK: "comma-ok", Mode.NIL: "value"}


class Tables:
    """Writes a package's entries as info_oracle.go does."""

    def __init__(self, paths):
        source = {"go.mod": "module p\ngo 1.27\n", **{Path(path).name: Path(path).read_bytes() for path in paths}}
        result = gotool.check(source=source, arch="arm64", os="linux")
        assert result.diagnostics == []
        self.checked = result.packages[0]

    def at(self, pos):
        return str(self.checked.fileset.position(pos))

    def span(self, node):
        return f"{self.at(node.pos)}-{self.at(node.end).partition(':')[2]}"

    def describe(self, declared):
        return f"{declared} @{self.at(declared.pos)}" if declared.package is self.checked.package else str(declared)

    def lines(self):
        return set(map(comparable, self._entries()))

    def _entries(self):
        info = self.checked.info
        for table in ("defs", "uses", "implicits"):
            for node, declared in getattr(info, table).items():
                yield f"{table} {self.at(node.pos)} {self.describe(declared)}"
        for node, scope in info.scopes.items():
            yield f"scopes {self.span(node)} {listed(scope)}"
        for e, x in info.operands.items():
            yield f"operands {self.span(e)} {operand(x)}"
        for e, found in info.selections.items():
            way = f"{listed(found.path)} {str(found.indirect).lower()}"
            yield f"selections {self.span(e)} {way} {self.describe(found.object)}"
        for name, (args, instance) in info.instances.items():
            yield f"instances {self.at(name.pos)} {listed(args)} {instance}"
        for index, (variables, e) in enumerate(info.init_order):
            yield f"init_order {index} {self.at(variables[0].pos)} {len(variables)} {self.at(e.pos)}"


def comparable(line):
    """go/types leaves a string constant untyped where it is sliced or appended, and gotool does not."""
    return line.replace(" constant untyped string = ", " constant string = ")


def listed(items):
    return f"[{' '.join(map(str, items))}]"


def operand(x):
    if x.mode in (Mode.BUILTIN, Mode.NO_VALUE):
        return str(x.mode)
    value = f" = {constant.exact(x.value)}" if x.mode is Mode.CONSTANT else ""
    return f"{MODES.get(x.mode, x.mode)} {x.type}{value}"


def go_tables(oracle, packages):
    """The lines of each package that go/types accepts, by the tuple of its files."""
    arguments = [",".join(map(str, paths)) for paths in packages]
    output = subprocess.check_output([oracle, *arguments], env={**os.environ, **TARGET}, encoding="utf-8")
    parts = (part.split("\n") for part in ("\n" + output).split("\npackage ")[1:])
    return {tuple(head.split(",")): {comparable(line) for line in lines if line} for head, *lines in parts}


@pytest.fixture(scope="module")
def oracle(go, tmp_path_factory):
    path = tmp_path_factory.mktemp("oracle") / "oracle"
    subprocess.run([go, "build", "-o", path, HERE / "info_oracle.go"], check=True)
    return path


def assert_same_tables(oracle, packages):
    wanted = go_tables(oracle, packages)
    assert len(wanted) == len(packages)
    for paths, lines in wanted.items():
        found = Tables(paths).lines()
        assert (sorted(lines - found)[:10], sorted(found - lines)[:10]) == ([], [])


def test_a_tour_of_the_language(oracle):
    assert_same_tables(oracle, [[HERE / "tour.go"]])


def test_standard_packages(oracle, go):
    template = "{{$folder := .Dir}}{{range .GoFiles}}{{$folder}}/{{.}},{{end}}"
    listing = subprocess.check_output([go, "list", "-f", template, *STANDARD], env={**os.environ, **TARGET}, text=True)
    assert_same_tables(oracle, [line.rstrip(",").split(",") for line in listing.splitlines()])
