"""The state of a check: of the package (`Unit`), of one file, and of one declaration or body (`Context`)."""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.checker.known import Known
from gotool.checker.report import Reporter
from gotool.types.objects import Package, Scope
from gotool.types.universe import UNIVERSE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any

    from gotool.checker.config import Config, Info
    from gotool.checker.operand import Operand
    from gotool.checker.report import Note
    from gotool.source import FileSet
    from gotool.syntax import nodes
    from gotool.types.model import Signature, Type, TypeParam
    from gotool.types.objects import Func, Object, PackageName, Var

    # Each table is keyed by the class of node that the rule takes.
    ExpressionRules = Mapping[type, Callable[["Context", Any], Operand]]
    TypeRules = Mapping[type, Callable[["Context", Any], Type]]
    StatementRules = Mapping[type, Callable[["Context", Any, int], None]]


class Dispatch:
    """The tables through which the rules of one module reach those of the others."""

    __slots__ = ("body", "builtin", "expressions", "instantiate", "types")

    def __init__(
        self,
        expressions: ExpressionRules,
        types: TypeRules,
        body: Callable[[Context, Signature, nodes.Block], None],
        builtin: Callable[[Context, nodes.Call, str], Operand],
        instantiate: Callable[[Context, Operand, Type | None, str | nodes.Expr], None],
    ) -> None:
        self.expressions = expressions
        self.types = types
        self.body = body  #: of a function
        self.builtin = builtin  #: a call of one
        self.instantiate = instantiate  #: a generic function that is not being called


class FileState:
    __slots__ = (
        "dot_imports",
        "imports",
        "lost_names",
        "lost_qualifier",
        "named",
        "scope",
        "text",
        "unbound",
        "version",
    )

    def __init__(self, scope: Scope, version: int, text: str = "") -> None:
        self.text = text
        self.scope = scope
        self.version = version  #: the minor number of its language version
        self.imports: list[PackageName] = []
        self.unbound: list[nodes.ImportSpec] = []  #: imports that a lazy check has not needed yet
        self.dot_imports: dict[Object, PackageName] = {}
        self.named: set[Object] = set()  #: the package's objects that it refers to by name, apart from local variables
        # A failed import is one error. What it might have declared is not called undefined.
        self.lost_qualifier = False  #: the name of such a package is unknown
        self.lost_names = False  #: it was a dot-import


class Declaration:
    """The syntax behind one package-level object, and the objects that it was found to refer to."""

    __slots__ = ("dependencies", "file", "inherited", "iota", "node", "together", "type", "value")

    def __init__(
        self,
        file: FileState,
        node: nodes.Node,
        type: nodes.Expr | None = None,
        value: nodes.Expr | None = None,
        iota: int | None = None,
        inherited: bool = False,
        together: Sequence[Var] = (),
    ) -> None:
        self.file = file
        self.node = node
        self.type = type
        self.value = value
        self.iota = iota
        self.inherited = inherited  #: a constant that repeats the expression of an earlier line
        self.together = together  #: all the variables that one multi-valued expression initialises
        self.dependencies: dict[Object, None] = {}  #: an ordered set


class Instantiations:
    """What is noted about generic code for the checks that look at a whole package."""

    def __init__(self) -> None:
        self.positions: dict[Type, int] = {}  #: where each instance of a type was first written
        #: Each type argument given to a type parameter of this package, and where.
        self.arguments: list[tuple[TypeParam, Type, int]] = []
        self.receiver_params: dict[TypeParam, TypeParam] = {}  #: a method's, to those of its base type
        self.ambient_params: dict[Type, Sequence[TypeParam]] = {}  #: those in scope where a local type is declared


class Unit:
    """One package being checked."""

    def __init__(self, path: str, fileset: FileSet, config: Config, info: Info | None, dispatch: Dispatch) -> None:
        self.package = Package(path, "", UNIVERSE)
        self.package.fileset = fileset
        self.config = config
        self.info = info
        self.dispatch = dispatch
        self.reporter = Reporter(fileset, self.package)
        self.lazy = True  #: only what is asked for is resolved, and imports wait until they are needed
        self.bodies = False
        #: The functions and function literals whose bodies a lazy check has passed over, with their contexts.
        self.unchecked: dict[nodes.Node, tuple[Context, Signature]] = {}
        self.in_requested_body = False  #: one of those is being checked after all, with the literals in it
        self.busy = False  #: some entry into the checker is under way, and will run the delayed actions
        self.files: dict[nodes.File, FileState] = {}
        self.imported: dict[str, Package] = {}
        self.declarations: dict[Object, Declaration] = {}  #: in source order
        self.methods: dict[Object, list[Func]] = {}  #: by the name of the receiver's base type
        self.resolving: dict[Object, None] = {}  #: a stack of the objects whose declarations are being checked
        self.incomplete_types = 0  #: how many of those are types; while any is, no answer about a type is kept
        self.reentered: set[Object] = set()  #: those that were named while they were on that stack
        self.delayed: list[Callable[[], None]] = []
        self.known = Known()
        self.instantiations = Instantiations()

    def run_delayed(self, start: int = 0) -> None:
        """Run the actions put off since there were `start` of them, and any that they put off in turn."""
        delayed = self.delayed
        index = start
        while index < len(delayed):
            delayed[index]()
            index += 1
        del delayed[start:]


class Context:
    """Where the checker stands. Each declaration and each function body gets one of its own."""

    __slots__ = (
        "dependencies",
        "error_pos",
        "file",
        "function",
        "has_call",
        "in_type_params",
        "info",
        "iota",
        "package",
        "rules",
        "scope",
        "sizes",
        "type_rules",
        "unit",
    )
    function: Function  #: set inside a body only

    def __init__(self, unit: Unit, file: FileState, scope: Scope, dependencies: dict[Object, None]) -> None:
        self.unit = unit
        self.file = file
        self.scope = scope
        self.dependencies = dependencies  #: those of the enclosing package-level declaration
        self.package = unit.package
        self.info = unit.info
        self.sizes = unit.config.sizes
        self.rules = unit.dispatch.expressions
        self.type_rules = unit.dispatch.types
        self.iota: int | None = None
        self.error_pos = 0  #: takes every error, while the expression at hand was written for an earlier constant
        self.has_call = False  #: a call or a receive was met, so `len` of an array is not constant
        self.in_type_params = False

    def nested(self, scope: Scope) -> Context:
        inner = Context(self.unit, self.file, scope, self.dependencies)
        inner.iota = self.iota
        return inner

    def open_scope(self, node: nodes.Node) -> Scope:
        """Returns the outer scope, for the caller to restore."""
        outer = self.scope
        self.scope = Scope(outer)
        if self.info is not None:
            self.info.scopes[node] = self.scope
        return outer

    def declare(self, scope: Scope, name: nodes.Ident, declared: Object) -> bool:
        """Returns whether the name was free. The blank identifier binds nothing."""
        if name.name != "_":
            holder = scope.objects.setdefault(name.name, declared)
            if holder is not declared:
                self.redeclared(declared.pos, Code.DUPLICATE_DECL, "%s redeclared in this block", name, holder)
                return False
        if self.info is not None:
            self.info.defs[name] = declared
        return True

    def later(self, action: Callable[[], None]) -> None:
        """Put off a check until the types that are being declared are complete."""
        self.unit.delayed.append(action)

    def error(self, pos: int, code: Code, template: str, *args: object, notes: Iterable[Note] = ()) -> None:
        self.unit.reporter.error(self.error_pos or pos, code, template, *args, notes=notes)

    def redeclared(self, pos: int, code: Code, template: str, name: object, other: Object) -> None:
        known = other.pos and other.package is self.package
        notes = [(other.pos, f"other declaration of {other.name}")] if known else []
        self.error(pos, code, template, name, notes=notes)

    def format(self, template: str, *args: object) -> str:
        return self.unit.reporter.format(template, *args)

    def requires(self, minor: int, pos: int, feature: str, *args: object) -> bool:
        """Whether the file's language has a feature of Go 1.<minor>. Reports it if not."""
        if self.file.version >= minor:
            return True
        self.error(pos, Code.UNSUPPORTED_FEATURE, "%s requires go1.%d or later", self.format(feature, *args), minor)
        return False


class Function:
    """What is gathered while the statements of one function body are checked."""

    __slots__ = ("has_label", "panics", "rules", "signature", "variables")

    def __init__(self, signature: Signature, rules: StatementRules) -> None:
        self.signature = signature
        self.rules = rules
        self.variables: list[Var] = []  #: each must be used
        self.panics: set[nodes.Stmt] = set()  #: the statements that call the built-in `panic`
        self.has_label = False
