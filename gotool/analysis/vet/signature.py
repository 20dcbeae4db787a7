"""A Go signature as assembly sees it: the names, such as `p_len`, of the parts of the argument area."""

from __future__ import annotations

from gotool.abi.layout import Kind, Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.abi.convention import Convention, Parameter
    from gotool.abi.layout import Layout


class ArgumentArea:
    """The arguments and results that a convention puts on the stack, at their offsets from FP."""

    def __init__(self, convention: Convention) -> None:
        self.convention = convention
        self.arguments = _on_stack(convention.arguments)
        self.results = _on_stack(convention.results)
        self.size = convention.declared_size

    @property
    def is_empty(self) -> bool:
        """Whether the function has no arguments and no results, on the stack or in registers."""
        return not self.convention.arguments and not self.convention.results

    def named(self, name: str) -> list[Part]:
        """The parts that have a name. Several can, since every blank parameter is called `_`."""
        return [part for whole in (*self.arguments, *self.results) for part in whole.named(name)]

    def at(self, offset: int) -> Part | None:
        """The smallest part that holds a byte."""
        return next(filter(None, (whole.at(offset) for whole in (*self.arguments, *self.results))), None)

    def is_result(self, offset: int) -> bool:
        return any(whole.offset <= offset < whole.end for whole in self.results)


def _on_stack(parameters: Iterable[Parameter]) -> list[Part]:
    """As in `go vet`, a parameter declared as `_` has that name, and only one with no name is `arg` or `ret`."""
    return [
        Part(each.layout, each.offset, each.variable.name or each.step) for each in parameters if not each.registers
    ]


def pointee(word: Part) -> Layout | None:
    """What a pointer in some value points to. None if that has no type, or one that only the runtime knows."""
    holder = word.parent if word.parent and word.parent.kind in (Kind.SLICE, Kind.STRING) else word
    return holder.layout.element


def operand_of(part: Part) -> str:
    """How assembly refers to a part, as in `p_len+8(FP)`."""
    return f"{part.name}+{part.offset}(FP)"
