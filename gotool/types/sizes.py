"""Sizes, alignments and field offsets, as the gc compiler lays values out."""

from __future__ import annotations

from gotool.errors import UsageError
from gotool.types.model import COMPLEX, STRING, Array, Basic, Interface, Named, Slice, Struct, TypeParam

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.types.model import Type

#: The size of a pointer on each GOARCH. No type is aligned more strictly than that, but for sync/atomic's.
ARCHITECTURES = {
    **dict.fromkeys(("386", "arm", "mips", "mipsle"), 4),
    **dict.fromkeys(("amd64", "arm64", "loong64", "mips64", "mips64le", "ppc64", "ppc64le"), 8),
    **dict.fromkeys(("riscv64", "s390x", "sparc64", "wasm"), 8),
}
TOO_LARGE = -1
_BIG_ENDIAN = ("mips", "mips64", "ppc64", "s390x", "sparc64")
_LIMIT = 1 << 63


class Sizes:
    """The layout for one GOARCH. A size or offset that an int64 cannot hold is TOO_LARGE."""

    __slots__ = ("_layouts", "big_endian", "goarch", "word")

    def __init__(self, goarch: str) -> None:
        if goarch not in ARCHITECTURES:
            raise UsageError(f"unknown architecture {goarch}: use one of {', '.join(sorted(ARCHITECTURES))}")
        self.goarch = goarch
        self.word = ARCHITECTURES[goarch]
        self.big_endian = goarch in _BIG_ENDIAN
        self._layouts: dict[Struct, tuple[int, int, list[int]]] = {}

    def sizeof(self, type: Type) -> int:
        size = self._measure(type)[0]
        return size if size < _LIMIT else TOO_LARGE

    def alignof(self, type: Type) -> int:
        return self._measure(type)[1]

    def offsets(self, type: Type) -> list[int]:
        """Of each field of a struct type."""
        struct = type.underlying
        if not isinstance(struct, Struct):
            raise TypeError(f"{type} is not a struct type")
        return [offset if offset < _LIMIT else TOO_LARGE for offset in self._lay_out(struct)[2]]

    def _measure(self, type: Type) -> tuple[int, int]:
        """Size and alignment."""
        shape, word = type.underlying, self.word
        if isinstance(shape, Basic) and shape.size:
            return shape.size, min(shape.size // 2 if shape.flags & COMPLEX else shape.size, word)
        if isinstance(shape, Array):
            size, alignment = self._measure(shape.element)
            return min(size * max(shape.length, 0), _LIMIT), alignment
        if isinstance(shape, Struct):
            return (0, 8) if _is_atomic_marker(type.actual) else self._lay_out(shape)[:2]
        words = 3 if isinstance(shape, Slice) else 2 if isinstance(shape, Interface) or shape.flags & STRING else 1
        return words * word, word

    def _lay_out(self, struct: Struct) -> tuple[int, int, list[int]]:
        if struct not in self._layouts:
            self._layouts[struct] = (0, 1, [0] * len(struct.fields))  # for a struct that wrongly contains itself
            end, size, widest, offsets = 0, 0, 1, []
            for field in struct.fields:
                size, alignment = self._measure(field.type)
                offsets.append(end + -end % alignment)
                end, widest = offsets[-1] + size, max(widest, alignment)
            if end and not size:
                end += 1  # or a pointer to the last field would point past the struct
            self._layouts[struct] = (min(end + -end % widest, _LIMIT), widest, offsets)
        return self._layouts[struct]


def _is_atomic_marker(type: Type) -> bool:
    """The empty struct by which atomic 64-bit values get their alignment on 32-bit targets."""
    if not isinstance(type, Named) or type.object.name != "align64" or type.object.package is None:
        return False
    return type.object.package.path in ("sync/atomic", "internal/runtime/atomic")


def has_variable_size(type: Type, fixed: set[Type] | None = None) -> bool:
    """Whether the size depends on a type parameter, so that unsafe.Sizeof is not constant.

    A caller that asks often keeps `fixed`, which gathers the types that need no second look.
    """
    fixed = set() if fixed is None else fixed
    seen, stack = set(), [type]
    while stack:
        part = stack.pop().actual
        if isinstance(part, TypeParam):
            return True
        shape = part.underlying
        if shape not in seen and shape not in fixed:
            seen.add(shape)
            if isinstance(shape, Array):
                stack.append(shape.element)
            elif isinstance(shape, Struct):
                stack += (field.type for field in shape.fields)
    fixed |= seen
    return False
