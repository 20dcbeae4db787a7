"""What a caller gives the checker, and the side tables that it can ask for."""

from __future__ import annotations

from gotool.errors import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.checker.operand import Operand
    from gotool.syntax.nodes import Expr, Ident, Node, Selector
    from gotool.types.lookup import Selection
    from gotool.types.model import Type
    from gotool.types.objects import Object, Package, Scope, Var
    from gotool.types.sizes import Sizes

#: The newest language that the checker knows is Go 1.<this>.
LATEST_MINOR = 27


class ImportFailure(Error):
    """An importer raises this, with the reason, for a path that it cannot give a package for."""


class Config:
    __slots__ = ("bodies", "go_version", "importer", "sizes")

    def __init__(
        self, importer: Callable[[str], Package], sizes: Sizes, go_version: str = "", bodies: bool = True
    ) -> None:
        self.importer = importer  #: never asked for "unsafe"
        self.sizes = sizes
        self.go_version = go_version  #: the module's language, such as "go1.21"; the newest if empty
        self.bodies = bodies  #: whether a full check looks into function bodies


class Info:
    """What the checker learnt about each node. It is kept only if asked for, since that takes time and memory."""

    __slots__ = ("defs", "implicits", "init_order", "instances", "operands", "scopes", "selections", "uses")

    def __init__(self) -> None:
        #: Expressions and types. An untyped operand has the type that its context gave it, and parentheses share
        #: the operand of what they enclose.
        self.operands: dict[Expr, Operand] = {}
        self.defs: dict[Ident, Object] = {}
        self.uses: dict[Ident, Object] = {}
        #: Objects declared without a name of their own: by an import, a parameter, or a clause of a type switch.
        self.implicits: dict[Node, Object] = {}
        self.selections: dict[Selector, Selection] = {}
        self.scopes: dict[Node, Scope] = {}
        #: The name of a generic function or type where it is instantiated: the type arguments and the result.
        self.instances: dict[Ident, tuple[Sequence[Type], Type]] = {}
        #: The package's variables that have an initialiser, in the order in which those run.
        self.init_order: list[tuple[Sequence[Var], Expr]] = []


def minor_version(version: str) -> int | None:
    """21 for "go1.21.3" or "go1.21rc1"; None if it is no version of Go 1."""
    major, _, rest = version.removeprefix("go").partition(".")
    if major != "1":
        return None
    digits = rest[: len(rest) - len(rest.lstrip("0123456789"))]
    return int(digits[:6] or 0)
