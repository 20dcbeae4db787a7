"""A Go signature as assembly sees it: the names, such as `p_len`, of the parts of the argument area."""

from __future__ import annotations

from gotool.types import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.runner.arguments import Convention
    from gotool.types.sizes import Sizes

_MOST_ELEMENTS = 4096  # of a longer array, the rest has no names


class Part:
    """An argument or result on the stack, or a piece of one."""

    __slots__ = ("name", "offset", "size", "sizes", "type")

    def __init__(self, name: str, type: model.Type, offset: int, sizes: Sizes) -> None:
        self.name, self.type, self.offset, self.sizes = name, type, offset, sizes
        self.size = sizes.sizeof(type)

    @property
    def end(self) -> int:
        return self.offset + self.size

    def pieces(self) -> Iterator[Part]:
        for suffix, type, offset in _pieces(self.type.underlying, self.sizes):
            yield Part(f"{self.name}_{suffix}", type, self.offset + offset, self.sizes)

    def walk(self) -> Iterator[Part]:
        """Itself, and its pieces at every depth."""
        yield self
        for piece in self.pieces():
            yield from piece.walk()

    def scalars(self) -> list[Part]:
        return [part for part in self.walk() if part.size and not next(part.pieces(), None)]

    def __str__(self) -> str:
        return f"{self.name}+{self.offset}(FP)"


def _pieces(shape: model.Type, sizes: Sizes) -> list[tuple[str, model.Type, int]]:
    if isinstance(shape, model.Struct):
        return [(field.name, field.type, at) for field, at in zip(shape.fields, sizes.offsets(shape), strict=True)]
    if isinstance(shape, model.Array):
        size = sizes.sizeof(shape.element)
        return [(str(n), shape.element, n * size) for n in range(min(shape.length, _MOST_ELEMENTS) if size else 0)]
    if shape.flags & model.COMPLEX:
        half = model.FLOAT32 if shape is model.COMPLEX64 else model.FLOAT64
        return [("real", half, 0), ("imag", half, half.size)]
    if isinstance(shape, model.Interface):
        first = "itable" if shape.methods or shape.embeddeds else "type"
        return [(first, model.UINTPTR, 0), ("data", model.UNSAFE_POINTER, 8)]
    header = [("base", model.UNSAFE_POINTER, 0), ("len", model.INT, 8), ("cap", model.INT, 16)]
    return list(header[: 3 if isinstance(shape, model.Slice) else 2 if shape.flags & model.STRING else 0])


class ArgumentArea:
    """The arguments and results that a convention puts on the stack."""

    def __init__(self, convention: Convention, sizes: Sizes) -> None:
        self.arguments, self.results = (
            [
                Part(name, codec.type, passage.offsets[name], sizes)
                for name, codec in zip(passage.names, passage.codecs, strict=True)
                if name in passage.offsets
            ]
            for passage in (convention.arguments, convention.results)
        )
        self.parts = [part for whole in (*self.arguments, *self.results) for part in whole.walk()]
        self.size = max((part.end for part in self.parts), default=0)
        self._named: dict[str, list[Part]] = {}
        for part in (*self.parts, *self._blanks(convention, sizes)):
            self._named.setdefault(part.name, []).append(part)

    @staticmethod
    def _blanks(convention: Convention, sizes: Sizes) -> Iterator[Part]:
        """Those declared as `_` also go by that name, as in `go vet`."""
        signature = convention.signature
        for passage, variables in (convention.arguments, signature.params), (convention.results, signature.results):
            for name, variable in zip(passage.names, variables, strict=True):
                if variable.name == "_" and name in passage.offsets:
                    yield from Part("_", variable.type, passage.offsets[name], sizes).walk()

    def named(self, name: str) -> list[Part]:
        return self._named.get(name, [])

    def scalar_at(self, offset: int) -> Part | None:
        """The smallest part that holds a byte."""
        return next((part for part in reversed(self.parts) if part.offset <= offset < part.end), None)
