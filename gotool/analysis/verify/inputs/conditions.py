"""The conditions that the solver cannot reason about, which only accept or reject a finished input.

    //gotool:require a[i] <= b[i]

becomes

    func gotoolHint0(a []uint32, b []uint32) bool {
        for i := 0; i < len(a); i++ {
            if !(a[i] <= b[i]) { return false }
        }
        return true
    }
"""

from __future__ import annotations

from gotool.analysis.verify.inputs.paths import EACH
from gotool.syntax.printer import expr_string
from gotool.types import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.verify.inputs.compiled import GoFile
    from gotool.analysis.verify.inputs.scope import Scope
    from gotool.syntax import nodes


class Condition:
    """A part of a `require`."""

    def __init__(self, title: str, e: nodes.Expr, scope: Scope, file: GoFile) -> None:
        """`title` is the whole hint. Raises `HintError`."""
        self.title = title
        self.parameters = scope.parameters_in(e)
        self.has_refused = False  #: Whether some input has failed it.
        test = f"if !({scope.text_of(e)}) {{ return false }}"
        if over := scope.indexed_by_each(e):
            test = f"for {EACH} := 0; {EACH} < len({expr_string(over)}); {EACH}++ {{ {test} }}"
        types = {name: scope.parameters[name] for name in self.parameters}
        self.function = file.add(title, types, model.BOOL, f"{test}; return true")
