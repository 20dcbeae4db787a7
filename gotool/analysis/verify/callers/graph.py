"""Which of a package's Go declarations may call which others, by name or through a function value."""

from __future__ import annotations

from gotool.analysis.verify.callers.function_values import Flow, Types
from gotool.analysis.verify.callers.mentions import Mentions
from gotool.types.objects import is_exported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.syntax import nodes


class CallGraph(Mentions):
    def __init__(
        self, files: Sequence[nodes.File], may_select: Callable[[nodes.FuncDecl, nodes.FuncDecl], bool] | None = None
    ) -> None:
        super().__init__(files, may_select)
        self._types = Types(files)
        self._callers: dict[Declaration, list[Declaration]] = {}
        self._handed_out: set[Declaration] = set()

    def is_open(self, declaration: Declaration) -> bool:
        """Whether other packages may call it. A hidden type's method is taken for internal if it is used here."""
        callers, receiver = self.callers(declaration), declaration.receiver
        is_shadowed = any(each.receiver and each.short_name == declaration.short_name for each in callers)
        is_shown = is_exported(receiver) or (receiver in self._types.visible and not is_shadowed)
        is_hidden = receiver and callers and not is_shown
        return (declaration.is_exported and not is_hidden) or declaration in self._handed_out

    def callers(self, callee: Declaration) -> list[Declaration]:
        """What mentions a declaration, and what gets its value, as `update` does in `update = updateNEON`."""
        if callee not in self._callers:
            flow = Flow(self, self._types, callee, found := self.mentioning(callee))
            self._callers[callee] = [each for each in dict.fromkeys([*found, *flow.holders]) if each is not callee]
            self._handed_out.update([callee] * flow.is_handed_out)
        return self._callers[callee]

    def above(self, start: Declaration, stops_at: Callable[[Declaration], object]) -> list[Declaration]:
        """All that lead to a declaration, the nearest first. The search does not go on past those that it stops at."""
        return _closure(start, lambda each: self.callers(each) if each is start or not stops_at(each) else ())[1:]

    def below(self, start: Declaration) -> list[Declaration]:
        """A declaration, and all that it leads to, the nearest first."""
        return _closure(start, self.callees)

    def functions_below(self, start: Declaration) -> list[Declaration]:
        """Like `below`, but not through methods."""
        return _closure(start, lambda each: [one for one in self.callees(each) if not one.receiver])


def _closure(start: Declaration, neighbours: Callable[[Declaration], Iterable[Declaration]]) -> list[Declaration]:
    found, seen = [start], {start}
    for declaration in found:
        for neighbour in neighbours(declaration):
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
    return found
