"""The order in which a package's variables are initialised, and the cycles that leave it without one."""

from __future__ import annotations

from heapq import heapify, heappop, heappush

from gotool.checker.codes import Code
from gotool.checker.cycles import references
from gotool.types.objects import Const, Func, Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Unit
    from gotool.types.objects import Object


def order_initialisation(unit: Unit) -> None:
    """The spec: repeatedly take the earliest variable that waits for no other. If each waits, there is a cycle."""
    values = [declared for declared in unit.declarations if isinstance(declared, (Const, Var))]
    waiting = [_values_needed(unit, declared) for declared in values]
    dependents: dict[Object, list[int]] = {}
    for index, needed in enumerate(waiting):
        for other in needed:
            dependents.setdefault(other, []).append(index)

    def priority(index: int) -> tuple[bool, int, int]:
        return isinstance(values[index], Var), len(waiting[index]), index

    queue = [priority(index) for index in range(len(values))]
    heapify(queue)
    done: dict[Object, None] = {}
    while queue:
        index = heappop(queue)[-1]
        declared = values[index]
        if declared in done:
            continue
        done[declared] = None
        if waiting[index]:
            _report_cycle(unit, declared)
        for dependent in dependents.get(declared, ()):
            waiting[dependent].discard(declared)
            heappush(queue, priority(dependent))
    if unit.info is not None:
        lines = {unit.declarations[declared]: declared for declared in done if isinstance(declared, Var)}
        unit.info.init_order = [(line.together or [first], line.value) for line, first in lines.items() if line.value]


def _values_needed(unit: Unit, declared: Object) -> set[Object]:
    """The constants and variables that a declaration refers to, directly or through functions."""
    declarations = unit.declarations
    seen = set(declarations[declared].dependencies)
    functions = [other for other in seen if type(other) is Func and other in declarations]
    while functions:
        for other in declarations[functions.pop()].dependencies:
            if other not in seen:
                seen.add(other)
                if type(other) is Func and other in declarations:
                    functions.append(other)
    return {other for other in seen if type(other) is not Func and other in declarations}


def _report_cycle(unit: Unit, start: Object) -> None:
    """An object may also wait for a cycle that it is no part of. That is reported at one of its own links."""
    path, seen = [start], set()
    branches = [iter(unit.declarations[start].dependencies)]
    while branches:
        other = next(branches[-1], None)
        if other is None:
            branches.pop()
            path.pop()
        elif other is start:
            break
        elif other not in seen and other in unit.declarations:
            seen.add(other)
            path.append(other)
            branches.append(iter(unit.declarations[other].dependencies))
    if len(path) == 1:
        unit.reporter.error(start.pos, Code.INVALID_INIT_CYCLE, "initialization cycle: %s refers to itself", start.name)
    elif path:
        notes = zip((link.pos for link in path), references([link.name for link in path]), strict=True)
        unit.reporter.error(start.pos, Code.INVALID_INIT_CYCLE, "initialization cycle for %s", start.name, notes=notes)
