"""Which of a package's Go declarations may call which others, by name or through a function value."""

from __future__ import annotations

from gotool.analysis.verify.callers.function_values import Flow
from gotool.analysis.verify.callers.mentions import Mentions
from gotool.analysis.verify.callers.written_types import Types
from gotool.types.objects import is_exported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterable, Sequence

    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.syntax import nodes


class CallGraph(Mentions):
    def __init__(
        self,
        files: Sequence[nodes.File],
        may_select: Callable[[nodes.FuncDecl, nodes.FuncDecl], bool] | None = None,
        linked: Container[str] = (),
    ) -> None:
        """`linked` are the names that have a `//go:linkname`."""
        super().__init__(files, may_select)
        self._linked = linked
        self._types = Types(files)
        self._callers: dict[Declaration, list[Declaration]] = {}
        self._flows: dict[Declaration, Flow] = {}

    def is_open(self, declaration: Declaration) -> bool:
        """Whether other packages may call it. A hidden type's method is taken for internal if it is used here."""
        callers, receiver = self.callers(declaration), declaration.receiver
        is_shadowed = any(each.receiver and each.short_name == declaration.short_name for each in callers)
        is_shown = is_exported(receiver) or (receiver in self._types.visible and not is_shadowed)
        is_hidden = receiver and callers and not is_shown
        is_linked = declaration.has_body and declaration.name in self._linked
        return (declaration.is_exported and not is_hidden) or is_linked or self._flows[declaration].is_handed_out

    def callers(self, callee: Declaration) -> list[Declaration]:
        """What mentions a declaration, and what gets its value, as `update` does in `update = updateNEON`."""
        if callee not in self._callers:
            flow = self._flows[callee] = Flow(self, self._types, callee, found := self.mentioning(callee))
            self._callers[callee] = [each for each in dict.fromkeys([*found, *flow.holders]) if each is not callee]
        return self._callers[callee]

    def calls(self, callee: Declaration) -> list[tuple[Declaration, int]]:
        """Where a function may be called, by its name or as a value: each caller, with the position of the call."""
        holders = _closure(callee, lambda each: [one for one in self.callers(each) if not one.function])
        names = (name for each in holders for name in self._flows[each].names if not name[1].is_called)
        found = ((user, pos) for user, carrier in names for pos in user.calls_of(carrier.name, carrier.is_selected))
        return list(dict.fromkeys(found))

    def above(self, start: Declaration, stops_at: Callable[[Declaration], object]) -> list[Declaration]:
        """All that lead to a declaration, the nearest first. The search does not go on past those that it stops at."""
        return _closure(start, lambda each: self.callers(each) if each is start or not stops_at(each) else ())[1:]

    def leading_to(self, start: Declaration) -> list[Declaration]:
        """All that may run a function."""
        return _closure(start, lambda each: [one for one in self.callers(each) if self._may_run(one, each)])[1:]

    def _may_run(self, caller: Declaration, callee: Declaration) -> bool:
        """An `init` that only assigns a function, as to fill a table, does not."""
        if caller.name != "init" or callee.short_name in caller.passed:
            return True
        return any(user is caller for user, _ in self.calls(callee))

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
