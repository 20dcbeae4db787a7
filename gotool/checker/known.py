"""Answers worth keeping: code asks the same few questions about the same few types again and again."""

from __future__ import annotations

from gotool.types.model import Pointer, Slice, Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.types.lookup import Selection
    from gotool.types.model import Signature, TypeParam


class DerivedTypes(dict[Type, Type]):
    """Makes one pointer or slice type for each element type, so that most identical types are the same object."""

    def __init__(self, make: Callable[[Type], Type]) -> None:
        self._make = make

    def __missing__(self, element: Type) -> Type:
        made = self[element] = self._make(element)
        return made


class Known:
    """An answer that depends on what a name stands for is kept only while no type is being declared."""

    def __init__(self) -> None:
        self.pointers = DerivedTypes(Pointer)
        self.slices = DerivedTypes(Slice)
        self.selections: dict[tuple[Type, str, bool], Selection] = {}  #: by type, name and addressability
        self.method_values: dict[Signature, Signature] = {}
        self.assignable: set[tuple[Type, Type]] = set()
        self.comparable: set[tuple[Type, bool]] = set()
        self.fixed_size: set[Type] = set()
        self.value_types: set[Type] = set()  #: not mere constraints
        #: The types that do not contain themselves, each with the indices of the type arguments that it contains.
        self.finite_types: dict[Type, set[int]] = {}
        self.type_sizes: dict[Type, int] = {}
        #: Stand-ins for a generic function's type parameters, by its place among the functions inferred together.
        self.renamed_type_params: dict[tuple[Signature, int], list[TypeParam]] = {}
