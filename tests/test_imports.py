"""No modules import each other in a circle, even for types or inside a function."""

import ast
import graphlib
from pathlib import Path

ROOT = Path(__file__).parent.parent
#: Go's types and objects are defined by each other, and both print themselves.
ALLOWED = {
    ("gotool.types.model", "gotool.types.objects"),
    ("gotool.types.model", "gotool.types.format"),
    ("gotool.types.objects", "gotool.types.format"),
}


def imported_by(path, modules):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in modules else node.module for name in names)


def test_no_circle():
    paths = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.glob("gotool/**/*.py")}
    modules = {name.removesuffix(".__init__"): path for name, path in paths.items() if name != "gotool.__init__"}
    graph = {
        name: {other for other in imported_by(path, modules) if (name, other) not in ALLOWED}
        for name, path in modules.items()
    }
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= set(modules)
