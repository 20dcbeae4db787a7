"""The types and objects of a function's syntax, for one list of type arguments."""

from __future__ import annotations

from gotool.abi.layout import Kind
from gotool.compile.errors import Unsupported
from gotool.compile.usage import Usage
from gotool.types import model
from gotool.types.predicates import default_type
from gotool.types.substitute import substitute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gotool.abi.layout import Layout
    from gotool.checker import Operand
    from gotool.compile.definitions import Definitions
    from gotool.compile.sources import Unit
    from gotool.syntax import nodes

MAX_VALUE_BYTES = 1 << 30
MAX_NESTING = 100  #: of the structs and arrays in a value, and of the types in a type argument


class Scope:
    """A declared function shares its scope with the function literals in it."""

    def __init__(
        self, definitions: Definitions, unit: Unit, bindings: Mapping[model.TypeParam, model.Type], label: str = ""
    ) -> None:
        self.definitions = definitions
        self.unit = unit
        self.info = unit.info
        self.bindings = bindings
        self.label = label
        self.usage = Usage(unit.info, self._shape)
        self._layouts: dict[model.Type, Layout] = {}

    def _shape(self, type: model.Type) -> model.Type:
        """Enough of `concrete` to tell the kind of a type, which is safe before the local types are adopted."""
        actual = type.actual
        return self.bindings.get(actual, actual) if isinstance(actual, model.TypeParam) else actual

    def adopt_local_types(self) -> None:
        """A type declared in a generic function is another type in each instance of the function.

        So it is made an instance itself, of a generic type with the function's type parameters. After that,
        `substitute` gives it each instance's arguments.
        """
        for name in self.usage.local_types:
            local = name.type
            self.definitions.local_types.add(name)
            if self.bindings and isinstance(local, model.Declared) and local.origin is local:
                if local.type_params:
                    raise Unsupported("a generic type inside a generic function", name.pos)
                generic = type(local)(local.object, local.rhs)
                generic.type_params = list(self.bindings)
                local.origin, local.type_args = generic, generic.type_params

    def concrete(self, type: model.Type) -> model.Type:
        return substitute(type, self.bindings) if self.bindings else type

    def layout(self, type: model.Type) -> Layout:
        if type not in self._layouts:
            layout = self.definitions.layouts.of(self.concrete(default_type(type)))
            if Kind.INVALID in layout.contents:
                raise self.unit.unchecked(0)
            if not 0 <= layout.size <= MAX_VALUE_BYTES:
                raise Unsupported(f"a value larger than {MAX_VALUE_BYTES >> 30} GB")
            if layout.depth > MAX_NESTING:
                raise Unsupported(f"a value that is nested more than {MAX_NESTING} levels deep")
            self._layouts[type] = layout
        return self._layouts[type]

    def checked(self, e: nodes.Expr) -> Operand:
        """What the checker found out about an expression."""
        operand = self.info.operands.get(e)
        if operand is None:
            raise self.unit.unchecked(e.pos)
        return operand

    def layout_of(self, e: nodes.Expr) -> Layout:
        return self.layout(self.checked(e).type)
