"""The types and values that the language allows, but that the compiler cannot lay out or print."""

from __future__ import annotations

from gotool.checker import Mode
from gotool.checker.components import components
from gotool.syntax import nodes
from gotool.types.format import type_string
from gotool.types.identity import type_set
from gotool.types.model import Array, Chan, Declared, Interface, Map, Struct
from gotool.types.objects import Var
from gotool.types.sizes import TOO_LARGE, has_variable_size
from gotool.types.structure import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.packages.buildable.subject import Problem, Subject
    from gotool.types.model import Type

# Sizes in bytes from which the compiler refuses. The first two depend on the size of a pointer.
_ADDRESS_SPACE = {4: 1 << 32, 8: 1 << 50}
_TYPE_LIMIT = {4: 1 << 31, 8: 1 << 50}
_CHANNEL_ELEMENT_LIMIT = 1 << 16
_MAP_ELEMENT_LIMIT = 1 << 31
_FRAME_LIMIT = 1 << 30
_MAX_SYMBOL = 2_000_000_000


def unusable_types(subject: Subject) -> Iterator[Problem]:
    sizes = _Sizes(subject)
    for file in subject.checked.files:
        for node in subject.compiled_nodes(file):
            x = subject.info.operands.get(node) if isinstance(node, nodes.Expr) else None
            if x and x.mode is Mode.TYPE and not isinstance(node, (nodes.Ident, nodes.Selector, nodes.Paren)):
                if problem := sizes.problem(x.type.underlying):
                    yield node.pos, problem
            elif x and isinstance(node, nodes.Call) and x.builtin in ("print", "println"):
                yield from _unprintable(subject, node, x.builtin)


def large_values(subject: Subject) -> Iterator[Problem]:
    """A large local variable moves to the heap, but the package's variables and a function's arguments cannot."""
    sizes, scope = _Sizes(subject), subject.checked.package.scope
    for declared in scope.objects.values():
        if isinstance(declared, Var) and _MAX_SYMBOL < (size := sizes.of(declared.type)) < sizes.limit:
            yield declared.pos, f"{declared.name}: symbol too large ({size} bytes > {_MAX_SYMBOL} bytes)"
    for decl in subject.functions:
        signature = subject.signature(decl)
        if decl.body and subject.is_compiled(decl):
            variables = filter(None, [signature.receiver, *signature.params, *signature.results])
            if (size := sum(sizes.of(variable.type) for variable in variables)) >= _FRAME_LIMIT:
                yield decl.name.pos, f"stack frame too large (>1GB): {size >> 20} MB args"


class _Sizes:
    def __init__(self, subject: Subject) -> None:
        self._sizes = subject.checked.sizes
        self._fixed: set[Type] = set()
        self.limit = _TYPE_LIMIT[self._sizes.word]

    def of(self, t: Type) -> int:
        """The size of a type, or 0 if that depends on a type parameter."""
        size = 0 if has_variable_size(t, self._fixed) else self._sizes.sizeof(t)
        return 1 << 63 if size == TOO_LARGE else size

    def problem(self, shape: Type) -> str:
        """What is wrong with a type itself. A part that is too large has its own error."""
        if isinstance(shape, Chan) and self.of(shape.element) >= _CHANNEL_ELEMENT_LIMIT:
            return "channel element type too large (>64kB)"
        if isinstance(shape, Map) and self.of(shape.element) >= _MAP_ELEMENT_LIMIT:
            return "map element type too large"
        if not isinstance(shape, (Array, Struct)) or not max(map(self.of, parts(shape)), default=0) < self.limit:
            return ""
        if isinstance(shape, Array) and self.of(shape) >= _ADDRESS_SPACE[self._sizes.word]:
            return f"type {_shown(shape)} larger than address space"
        return f"type {_shown(shape)} too large" if self.of(shape) >= self.limit else ""


def _shown(t: Type) -> str:
    return type_string(t, lambda package: package.name)


def _unprintable(subject: Subject, call: nodes.Call, name: str) -> Iterator[Problem]:
    for x in filter(None, map(subject.info.operands.get, call.args)):
        if isinstance(x.type.underlying, (Array, Struct)):
            yield call.lparen, f"illegal types for operand: {name} of {_shown(x.type)}"


def endless_interfaces(subject: Subject) -> Iterator[Problem]:
    """In `type I interface{ m() interface{ I } }`, the inner interface has no name and so no finite spelling."""
    operands = subject.info.operands
    written = {x.type: e for e, x in operands.items() if isinstance(e, nodes.InterfaceType) and e.elements.fields}
    successors: dict[Type, Sequence[Type]] = {}

    def spelled_with(t: Type) -> Sequence[Type]:
        inner = [method.type for method in type_set(t).methods] if isinstance(t, Interface) else parts(t)
        successors[t] = [each.actual for each in inner if not isinstance(each.actual, Declared)]
        return successors[t]

    component = components(written, spelled_with)
    for t, e in written.items():
        if any(component[each] == component[t] for each in successors[t]):
            yield e.pos, "invalid recursive type: anonymous interface refers to itself"
