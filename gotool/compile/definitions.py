"""What compiled code refers to: routines, package-level variables and data. Each is made once, and only described.

A routine's address is that of its function value: two words, the first of which says where its code is. So a routine
can be called, or stored, before it has been compiled.
"""

from __future__ import annotations

from gotool.abi.layout import Kind, Layouts
from gotool.compile.ir import Address, Definition
from gotool.compile.sources import RUNTIME
from gotool.types import model
from gotool.types.identity import type_set
from gotool.types.objects import Object, Var
from gotool.types.structure import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, Literal, TypeVar

    from gotool.abi.layout import Layout
    from gotool.compile.sources import Sources
    from gotool.obj.symbol import Function
    from gotool.types.objects import Func

    D = TypeVar("D", bound=Definition)

_LETTERS = {Kind.INT: "i", Kind.FLOAT: "f"}
_MOST_SCALARS = 16


class Data(Definition):
    def __init__(self, name: str, contents: bytes = b"", *, is_writable: bool = False) -> None:
        super().__init__(name)
        self.contents = bytearray(contents)
        self.is_writable = is_writable
        self.pointers: list[tuple[int, Definition]] = []  #: the offset of each word that holds a definition's address


class DynamicType(Data):
    """The first word of an interface value is the address of one of these, whatever the interface's type.

    Its one byte says whether it is a pointer type.
    """

    def __init__(self, name: str, layout: Layout) -> None:
        super().__init__(name, bytes([isinstance(layout.type.underlying, model.Pointer)]))
        self.layout = layout


class Table(Data):
    """A list of answers to one question about dynamic types. The runtime's `lookup` asks for those that it lacks."""

    def __init__(self, name: str, subject: Func | Layout | None) -> None:
        """`subject` selects the question that is asked of each type.

        For a method, it is which routine implements that. For an interface's layout, it is whether the type implements
        the interface. For None, it is which routine compares two values of the type.
        """
        super().__init__(name, bytes(8))
        self.subject = subject


class AssemblyEntry(Data):
    """The word through which Go calls an assembly function. It leads to the function, or to a guard around it."""

    def __init__(self, name: str, symbol: Function, signature: model.Signature) -> None:
        super().__init__(name, bytes(8))
        self.symbol = symbol
        self.signature = signature


class CallCount(Definition):
    """The word in which Go counts its calls of an assembly function."""

    def __init__(self, name: str, symbol: Function) -> None:
        super().__init__(name)
        self.symbol = symbol


class Variable(Definition):
    def __init__(self, path: str, declared: Var, layout: Layout) -> None:
        super().__init__(f"{path}.{declared.name}")
        self.path = path
        self.declared = declared
        self.layout = layout


class Routine(Definition):
    label = ""  #: what a backtrace calls it; empty for code that has no source of its own


class DeclaredRoutine(Routine):
    """A function or a method, with its type arguments."""

    def __init__(
        self, name: str, path: str, func: Func, receiver: model.Named | None, args: Sequence[model.Type]
    ) -> None:
        super().__init__(name)
        self.path = path
        self.func = func
        self.receiver = receiver
        self.type_args = args
        self.base = receiver.object.name if receiver else ""
        base = f"(*{self.base})" if func.pointer_receiver else self.base
        self.label = ".".join(filter(None, (func.package.name if func.package else "", base, func.name)))


class Generated(Routine):
    """A routine that a function of the compiler's describes: a function literal, a wrapper or an initialiser."""

    def __init__(self, name: str, scope: Any, lower: Callable[[Any], None], label: str = "") -> None:
        super().__init__(name)
        self.scope = scope  #: the `Scope` of the code that it belongs to
        self.lower = lower  #: takes the new routine's `Context`
        self.label = label


class Definitions:
    def __init__(self, sources: Sources, arch: str, byte_order: Literal["little", "big"]) -> None:
        self.sources = sources
        self.layouts = Layouts(arch)
        self.byte_order = byte_order
        self.local_types: set[Object] = set()  #: those declared in functions, whose names are not unique
        self._known: dict[str, Any] = {}
        self._keys: dict[model.Type, str] = {}
        self._numbers: dict[str, str] = {}  # the key of each spelling
        self._extents: dict[model.Type, tuple[int, int]] = {}
        self._scalars: dict[Layout, list[tuple[int, str]]] = {}
        self._count = 0

    def once(self, name: str, make: Callable[[str], D]) -> D:
        """The definition of this name, which `make` creates the first time that it is asked for."""
        if name not in self._known:
            self._known[name] = make(name)
        found: D = self._known[name]
        return found

    def unique(self, stem: str) -> str:
        self._count += 1
        return f"{stem}#{self._count}"

    def constant(self, contents: bytes) -> Data:
        return self.once(f"constant:{contents.hex()}", lambda _: Data(self.unique("constant"), contents))

    def variable(self, declared: Var) -> Variable:
        path = self.sources.path_of(declared.package)
        return self.once(f"{path}.{declared.name}", lambda _: Variable(path, declared, self.layouts.of(declared.type)))

    def routine(
        self, func: Func, receiver: model.Named | None = None, args: Sequence[model.Type] = ()
    ) -> DeclaredRoutine:
        path = self.sources.path_of(func.package)
        name = f"func:{self.key(receiver) if receiver else path}.{func.name}{self._arguments(args)}"
        name += f"#{func.pos}" if func.name == "init" and not receiver else ""
        return self.once(name, lambda name: DeclaredRoutine(name, path, func, receiver, args))

    def runtime_state(self, field: str) -> Address:
        """A field of the runtime's one variable."""
        unit = self.sources.replacement(RUNTIME)
        declared = unit and unit.package.scope["state"]
        assert isinstance(declared, Var)
        variable = self.variable(declared)
        return Address(variable, next(offset for name, offset, _ in variable.layout.fields if name == field))

    def dynamic_type(self, layout: Layout) -> DynamicType:
        return self.once(f"type:{self.key(layout.type)}", lambda name: DynamicType(name, layout))

    def table(self, subject: Func | Layout | None) -> Table:
        if subject is None or isinstance(subject, Object):
            name = f"method:{self._member(subject)}" if subject else "equality"
        else:
            name = f"implements:{self.key(subject.type)}"
        return self.once(name, lambda name: Table(name, subject))

    def scalars(self, layout: Layout) -> list[tuple[int, str]]:
        """The offset of each scalar of a type, and the IR's name for its width."""
        if layout not in self._scalars:
            self._scalars[layout] = [(offset, width_of(scalar)) for offset, scalar in layout.scalars()]
        return self._scalars[layout]

    def key(self, type: model.Type) -> str:
        """A text that identical types share, and no others.

        It is a number, since a type's spelling can double with each instance, as when `f[T]` calls `g[func(T, T)]`.
        """
        if type not in self._keys:
            spelling = self._spell(type.actual)
            self._keys[type] = self._numbers.setdefault(spelling, f"#{len(self._numbers)}")
        return self._keys[type]

    def extent(self, type: model.Type) -> tuple[int, int]:
        """How many levels of types lie inside a type when it is written out, and how many parts it then has."""
        if type not in self._extents:
            inner = [self.extent(part) for part in parts(type.actual)]
            self._extents[type] = max((depth + 1 for depth, _ in inner), default=0), 1 + sum(n for _, n in inner)
        return self._extents[type]

    def signature_key(self, method: Func) -> str:
        return f"{self._member(method)} {self.key(method.type)}"

    def _spell(self, type: model.Type) -> str:
        key = self.key
        match type:
            case model.Basic():
                return type.kind.name
            case model.Named(object=name):
                place = f"#{name.pos}" if name in self.local_types else ""
                return f"{self.sources.path_of(name.package)}.{name.name}{place}{self._arguments(type.type_args)}"
            case model.Pointer() | model.Slice():
                return ("*" if isinstance(type, model.Pointer) else "[]") + key(type.element)
            case model.Array():
                return f"[{type.length}]{key(type.element)}"
            case model.Map():
                return f"map[{key(type.key)}]{key(type.element)}"
            case model.Chan():
                return f"chan{type.direction}({key(type.element)})"
            case model.Struct():
                fields = (
                    f"{self._member(each)} {each.embedded:d} {key(each.type)} {each.tag!r}" for each in type.fields
                )
                return f"struct{{{';'.join(fields)}}}"
            case model.Signature():
                params, results = (",".join(key(each.type) for each in part) for part in (type.params, type.results))
                return f"func({params}{'...' if type.variadic else ''})({results})"
            case model.Interface():
                return f"interface{{{';'.join(sorted(map(self.signature_key, type_set(type).methods)))}}}"
        raise AssertionError(f"{type} is no type of a value")

    def _member(self, member: Object) -> str:
        return member.name if member.exported else f"{self.sources.path_of(member.package)}.{member.name}"

    def _arguments(self, args: Sequence[model.Type]) -> str:
        return f"[{','.join(map(self.key, args))}]" if args else ""


def width_of(scalar: Layout) -> str:
    return f"{_LETTERS.get(scalar.kind, 'u')}{8 * scalar.size}"


def is_flat(layout: Layout) -> bool:
    """Whether values of a type are kept in registers, one for each scalar. All others are kept in memory."""
    return layout.is_scalar or (Kind.ARRAY not in layout.contents and layout.scalar_count <= _MOST_SCALARS)


def holds_addresses(layout: Layout) -> bool:
    """Whether a value may hold an address. A uintptr counts, since `unsafe` may turn it back into a pointer."""
    return layout.has_pointers or layout.has_uintptr
