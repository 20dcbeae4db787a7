"""The strongly connected components of a graph: the largest sets of nodes that all lead to each other."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import TypeVar

    Node = TypeVar("Node")


def components(roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]]) -> dict[Node, int]:
    """Numbers the component of each node that the roots lead to, in time linear in the edges.

    This is Gabow's path-based search, without recursion, since a chain may be as long as its package.
    """
    component: dict[Node, int] = {}
    unassigned: list[Node] = []
    places: dict[Node, int] = {}  # where each node that has been met stands, or stood, in `unassigned`
    starts: list[int] = []  # the places at which the components that are still open begin
    path = [(-1, iter(roots))]
    while path:
        place, rest = path[-1]
        for node in rest:
            if node not in places:
                places[node] = len(unassigned)
                unassigned.append(node)
                starts.append(places[node])
                path.append((places[node], iter(successors(node))))
                break
            while node not in component and starts[-1] > places[node]:
                starts.pop()
        else:
            path.pop()
            if starts and starts[-1] == place:
                component.update(dict.fromkeys(unassigned[starts.pop() :], len(component)))
                del unassigned[place:]
    return component
