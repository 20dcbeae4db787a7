"""The `gotool run` command that repeats one call."""

from __future__ import annotations

import shlex

from gotool.analysis.verify.inputs.contents import PERIOD
from gotool.packages.locations import ASSEMBLY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.runner.conditions import Conditions

_SHORT = 16  # bytes that are clearest as they are


def run_command(harness: Harness, given: Input, conditions: Conditions, options: Sequence[str]) -> str:
    """`options` are those that the package was loaded with."""
    conditions, names = harness.aligned(given, conditions), harness.parameters.names
    words = ["gotool", "run", "--arch", harness.target, *options]
    if conditions.guard != "end":
        words += "--guard", conditions.guard
    for name, gap in conditions.gaps.items():
        words += ("--gap", f"{name}={gap}") if gap else ()
    for option, number in (("--spare", conditions.spare), ("--junk", conditions.junk)):
        words += (option, str(number)) if number else ()
    shared = sorted(given.copy, key=names.index) if given.copy and given.in_place else []
    for name in sorted(harness.hints.read_only.difference(shared)):
        words += "--read-only", name
    arguments = dict(zip(names, map(_literal, given.arguments(harness.big_endian)), strict=True))
    if shared:
        arguments[shared[1]] = f"same:{shared[0]}"
    return shlex.join([*words, _path(harness), harness.function.name, *arguments.values()])


def _path(harness: Harness) -> str:
    source = harness.package.go.source
    named = source.location.named.get(ASSEMBLY, ())
    path = source.folder.path_of(named[0]) if len(named) == 1 else source.folder.path
    return f"./{path}" if path.startswith("-") else path


def _literal(value: Any) -> str:
    match value:
        case None:
            return "nil"
        case bool():
            return str(value).lower()
        case bytes():
            return _bytes_literal(value)
        case complex():
            return f"({value.real!r}{value.imag:+}i)"
        case dict():
            return "{" + ",".join(f"{field}:{_literal(item)}" for field, item in value.items()) + "}"
        case list():
            return f"[{','.join(map(_literal, value))}]"
    return repr(value)


def _bytes_literal(data: bytes) -> str:
    if not any(data):
        return f"zero:{len(data)}"
    periods = range(1, min(len(data) // 2, 16 * PERIOD + 100) + 1) if len(data) > _SHORT else ()
    period = next((size for size in periods if data.startswith(memoryview(data)[size:])), None)
    return f"repeat:{len(data)}:{data[:period].hex()}" if period else f"hex:{data.hex()}"
