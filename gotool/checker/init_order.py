"""The order in which a package's variables are initialised, and the cycles that leave it without one.

Both come from the graph of references between declarations. Functions may call each other in circles, so each strongly
connected component counts as one node. A component with a circle through a variable or a constant is an error.
"""

from __future__ import annotations

from heapq import heapify, heappop, heappush

from gotool.checker.codes import Code
from gotool.checker.components import components
from gotool.checker.cycles import references
from gotool.types.objects import Const, Func, Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from gotool.checker.context import Unit
    from gotool.types.objects import Object

    #: The declarations that each declaration refers to.
    Graph = Mapping[Object, Sequence[Object]]

#: A component with more variables and constants than this gets only one report, since each may name them all.
_MAX_REPORTED = 100


def order_initialisation(unit: Unit) -> None:
    declarations = unit.declarations
    values: list[Object] = [declared for declared in declarations if isinstance(declared, (Const, Var))]
    graph = {
        declared: [other for other in declaration.dependencies if other in declarations]
        for declared, declaration in declarations.items()
    }
    component = components(values, graph.__getitem__)
    members: dict[int, list[Object]] = {}
    for declared in declarations:
        if declared in component:
            members.setdefault(component[declared], []).append(declared)
    for number, group in members.items():
        if len(group) > 1 or group[0] in graph[group[0]]:
            _report_cycles(unit, {link: [to for to in graph[link] if component[to] == number] for link in group})
    if unit.info is not None:
        lines = {declarations[variable]: variable for variable in _in_order(graph, component, members)}
        unit.info.init_order = [(line.together or [first], line.value) for line, first in lines.items() if line.value]


def _in_order(graph: Graph, component: Mapping[Object, int], members: Mapping[int, Sequence[Object]]) -> Iterator[Var]:
    """The spec: repeatedly take the earliest variable that waits for no other.

    Functions and constants are passed as soon as they can be. A constant waits for nothing, not even in `len(array)`.
    """
    variables = {number: [each for each in group if isinstance(each, Var)] for number, group in members.items()}
    dependents: dict[int, list[int]] = {number: [] for number in members}
    waiting = {}
    for number, group in members.items():
        needed = {component[to] for link in group if type(link) is not Const for to in graph[link]} - {number}
        waiting[number] = len(needed)
        for other in needed:
            dependents[other].append(number)
    priorities = {number: (bool(variables[number]), index, number) for index, number in enumerate(members)}
    ready = [priorities[number] for number, count in waiting.items() if not count]
    heapify(ready)
    while ready:
        number = heappop(ready)[-1]
        yield from variables[number]
        for dependent in dependents[number]:
            waiting[dependent] -= 1
            if not waiting[dependent]:
                heappush(ready, priorities[dependent])


def _report_cycles(unit: Unit, graph: Graph) -> None:
    """Takes the values of one component in go/types' order, and reports each that still waits for one of them."""
    values = [declared for declared in graph if type(declared) is not Func]
    if len(values) > _MAX_REPORTED:
        _report_cycle(unit, graph, values[0])
        return
    waiting = {declared: _values_needed(graph, declared) for declared in values}
    while waiting:
        first = min(waiting, key=lambda declared: (isinstance(declared, Var), len(waiting[declared])))
        if waiting.pop(first):
            _report_cycle(unit, graph, first)
        for needed in waiting.values():
            needed.discard(first)


def _values_needed(graph: Graph, declared: Object) -> set[Object]:
    """The constants and variables that a declaration refers to, directly or through functions."""
    seen, pending = set(), [declared]
    while pending:
        for other in graph[pending.pop()]:
            if other not in seen:
                seen.add(other)
                if type(other) is Func:
                    pending.append(other)
    return {other for other in seen if type(other) is not Func}


def _report_cycle(unit: Unit, graph: Graph, start: Object) -> None:
    """Searches a component, depth first, for a way back to `start`. There always is one."""
    path, seen = [start], set()
    branches = [iter(graph[start])]
    while (other := next(branches[-1], None)) is not start:
        if other is None:
            branches.pop()
            path.pop()
        elif other not in seen:
            seen.add(other)
            path.append(other)
            branches.append(iter(graph[other]))
    if len(path) == 1:
        unit.reporter.error(start.pos, Code.INVALID_INIT_CYCLE, "initialization cycle: %s refers to itself", start.name)
    else:
        notes = zip((link.pos for link in path), references([link.name for link in path]), strict=True)
        unit.reporter.error(start.pos, Code.INVALID_INIT_CYCLE, "initialization cycle for %s", start.name, notes=notes)
