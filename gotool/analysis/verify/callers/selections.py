"""Which methods a function's body selects, as the type checker sees it."""

from __future__ import annotations

from gotool.compile.sources import Unit
from gotool.source import SourceError
from gotool.syntax import nodes
from gotool.types.objects import Func

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.declarations import Declarations


class Selections:
    def __init__(self, declarations: Declarations) -> None:
        self._unit = Unit(declarations, declarations.source.import_path)
        self._found: dict[nodes.FuncDecl, set[int | str] | None] = {}

    def may_select(self, caller: nodes.FuncDecl, method: nodes.FuncDecl) -> bool:
        """Whether a body may call a method, itself or through an interface. One with errors may call any."""
        if caller not in self._found:
            self._found[caller] = self._methods_in(caller)
        found = self._found[caller]
        return found is None or method.name.pos in found or method.name.name in found

    def _methods_in(self, function: nodes.FuncDecl) -> set[int | str] | None:
        """The position of each of the package's own methods that it selects, and the name of any other."""
        unit = self._unit
        try:
            body = unit.body(function)
        except SourceError:
            return None
        if not body or unit.errors_in(function):
            return None
        selectors = [each for each in body.walk() if isinstance(each, nodes.Selector)]
        found: set[int | str] = set()
        for selector in selectors:
            selection = unit.info.selections.get(selector)
            selected = selection.object if selection else None
            is_own = isinstance(selected, Func) and selected.package is unit.package and selected.pos in unit.functions
            found.add(selected.pos if selected and is_own else selector.name.name)
        return found
