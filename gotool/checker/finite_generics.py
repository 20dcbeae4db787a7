"""Refuses generic code that would need endless instances, such as an `f[T]` that calls `f[*T]`.

Type arguments flow from one type parameter to another. A flow grows if it wraps the argument in a larger type, and
the instances are endless exactly when a growing flow lies on a cycle.
"""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.checker.components import components
from gotool.types.model import TypeParam
from gotool.types.structure import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.checker.context import Unit
    from gotool.types.model import Type


class _Flow:
    """`target` is instantiated with `argument`, which mentions `source`."""

    __slots__ = ("argument", "grows", "pos", "source", "target")

    def __init__(self, source: TypeParam, target: TypeParam, argument: Type, pos: int, grows: bool) -> None:
        self.source = source
        self.target = target
        self.argument = argument
        self.pos = pos
        self.grows = grows


def check_instantiations_end(unit: Unit) -> None:
    if unit.reporter.diagnostics:
        return  # the flows are not all known
    own = unit.instantiations.receiver_params
    flows = [
        _Flow(own.get(source, source), target.origin, argument, pos, source is not argument.actual)
        for target, argument, pos in unit.instantiations.arguments
        for source in _mentioned(unit, argument)
    ]
    leaving: dict[TypeParam, list[_Flow]] = {}
    for flow in flows:
        leaving.setdefault(flow.source, []).append(flow)
    component = components(leaving, lambda param: (flow.target for flow in leaving.get(param, ())))
    for flow in flows:
        if flow.grows and component[flow.source] == component[flow.target]:
            show, cycle = unit.reporter.show, _cycle_through(flow, leaving)
            notes = [(each.pos, f"{show(each.target)} instantiated as {show(each.argument)}") for each in cycle]
            pos = flow.source.object.pos
            unit.reporter.error(pos, Code.INVALID_INSTANCE_CYCLE, "instantiation cycle:", notes=notes)
            return


def _mentioned(unit: Unit, argument: Type) -> Iterator[TypeParam]:
    """A type that is declared in a generic function depends on all of that function's parameters."""
    pending, seen = [argument], set()
    while pending:
        t = pending.pop().actual
        if t not in seen:
            seen.add(t)
            if isinstance(t, TypeParam):
                yield t
            else:
                pending += [*parts(t), *unit.instantiations.ambient_params.get(getattr(t, "origin", t), ())]


def _cycle_through(first: _Flow, leaving: dict[TypeParam, list[_Flow]]) -> list[_Flow]:
    """The shortest cycle that starts with a flow, which must lie on one."""
    arriving = {first.target: first}
    pending = [first.target]
    for param in pending:
        for flow in leaving.get(param, ()):
            if flow.target not in arriving:
                arriving[flow.target] = flow
                pending.append(flow.target)
    cycle = [arriving[first.source]]
    while cycle[-1] is not first:
        cycle.append(arriving[cycle[-1].source])
    return cycle[::-1]
