"""Finds the modulus of a type of field elements, from a variable such as `var q = Element{...}`.

Any package can fill such an array with a number that is not reduced, but the methods seldom allow for that. Some do, so
the modulus is never assumed. It only tells a failure that is certain from one that may be on an invalid input.
"""

from __future__ import annotations

import re

from gotool.abi.layout import Kind
from gotool.analysis.verify.inputs.hints import Hint
from gotool.errors import Error
from gotool.types import model
from gotool.types.identity import identical

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.abi.layout import Layout
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.loading import LoadedBuild

_NAMES = "p|q|modulus|prime"
_ROOT = re.compile(r"\w+")


def likely_moduli(build: LoadedBuild, harness: Harness) -> dict[str, Hint]:
    """By the name of each such variable, a hint for the parameters that hold only values of its type."""
    layouts: dict[str, set[Layout]] = {}
    for path, memory in harness.parameters.memories.items():
        layouts.setdefault(_ROOT.findall(path)[0], set()).add(memory.layout)
    parameters: dict[tuple[str, int], list[str]] = {}
    for name, (layout, *others) in layouts.items():
        if not others and (modulus := _modulus_of(build, layout)):
            parameters.setdefault(modulus, []).append(name)
    return {name: Hint("modulus", f"{','.join(names)} {value:#x}") for (name, value), names in parameters.items()}


def _modulus_of(build: LoadedBuild, layout: Layout) -> tuple[str, int] | None:
    named, word = layout.type.actual, layout.element if layout.kind is Kind.ARRAY else None
    if not (isinstance(named, model.Named) and word and word.kind is Kind.UINT and word.size > 1):
        return None
    pattern = re.compile(rf"_?({_NAMES})({named.object.name})?", re.IGNORECASE)
    for name in (name for name, each in build.graph.declarations.items() if not each.function):
        try:
            declared = build.build.declarations.lookup(name) if pattern.fullmatch(name) else None
            words = build.on("").package[name] if declared and identical(declared.type, named) else [0]
        except Error:
            continue
        value = sum(each << 8 * word.size * place for place, each in enumerate(words))
        if words[-1] and value > 1:
            return name, value
    return None
