"""Go's two calling conventions: where each argument and result of a signature goes.

In ABI0 everything is on the stack. In ABIInternal a value takes the next integer and floating-point registers, if all
of its scalars fit in those that are left, and otherwise goes on the stack as in ABI0. The caller's frame then holds:

    the arguments on the stack | the results on the stack | room to spill the arguments in registers

Each of the three starts on a word. Offsets count from the start of the first, as those from FP do.
"""

from __future__ import annotations

from gotool.abi.layout import Kind, Layout, Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.abi.layout import Layouts
    from gotool.arch.abi import Abi
    from gotool.types.model import Signature
    from gotool.types.objects import Var

_WORD = 8


class Parameter(Part):
    """A whole argument or result. One in registers has the offset of its spill slot, or 0 if it is a result."""

    __slots__ = ("registers", "variable")

    def __init__(self, name: str, variable: Var, layout: Layout, registers: Sequence[str]) -> None:
        super().__init__(layout, 0, name)
        self.variable = variable  #: as declared, where its name may be `_` or missing
        self.registers = registers  #: one for each scalar, in order; empty if the value is on the stack

    def places(self) -> Iterator[tuple[Part, str | None]]:
        """Each scalar with its register, or with None if it is on the stack at its offset."""
        registers = iter(self.registers)
        return ((scalar, next(registers, None)) for scalar in self.scalars())


class Convention:
    """One signature under one ABI. A method's receiver is its first argument."""

    def __init__(self, signature: Signature, abi: Abi, layouts: Layouts, *, internal: bool = False) -> None:
        self.signature = signature
        self.internal = internal
        params = [signature.receiver, *signature.params] if signature.receiver else signature.params
        self.arguments = _assign_registers(params, "arg", layouts, abi if internal else None)
        self.results = _assign_registers(signature.results, "ret", layouts, abi if internal else None)
        #: Where the results on the stack start, and where the room for spilling does.
        self.results_offset = _pack([each for each in self.arguments if not each.registers], 0)
        self.spill_offset = _pack([each for each in self.results if not each.registers], self.results_offset)
        #: The bytes of the caller's frame that belong to the callee.
        self.size = _pack([each for each in self.arguments if each.registers], self.spill_offset)

    @property
    def on_stack(self) -> list[Parameter]:
        """The arguments and results that are not in registers, in the order of their offsets."""
        return [each for each in (*self.arguments, *self.results) if not each.registers]

    @property
    def declared_size(self) -> int:
        """The size of the arguments that `go vet` wants a TEXT line to give: it ends with the last value."""
        return max((each.end for each in self.on_stack), default=0)


def _assign_registers(variables: Sequence[Var], stem: str, layouts: Layouts, abi: Abi | None) -> list[Parameter]:
    """Make a `Parameter` for each variable, in registers where `abi` has enough of them.

    A variable without a name gets the one that assembly uses: `ret`, `ret1` and so on.
    """
    integers, floats = (list(abi.integer_arguments), list(abi.float_arguments)) if abi else ([], [])
    parameters = []
    for n, variable in enumerate(variables):
        name = variable.name if variable.name not in ("", "_") else f"{stem}{n or ''}"
        layout = layouts.of(variable.type)
        parameters.append(Parameter(name, variable, layout, _take_registers(layout, integers, floats) if abi else ()))
    return parameters


def _take_registers(layout: Layout, integers: list[str], floats: list[str]) -> list[str]:
    """Remove a register for each scalar from the free ones. If any scalar would lack one, none is taken."""
    if not layout.fits_registers or layout.scalar_count > len(integers) + len(floats):
        return []
    is_float = [scalar.kind is Kind.FLOAT for _, scalar in layout.scalars()]
    if is_float.count(False) > len(integers) or is_float.count(True) > len(floats):
        return []
    return [(floats if each else integers).pop(0) for each in is_float]


def _pack(parameters: Sequence[Parameter], start: int) -> int:
    """Give each parameter the next offset that suits its alignment. Returns the end, rounded up to a word."""
    end = start
    for parameter in parameters:
        parameter.offset = end + -end % parameter.layout.alignment
        end = parameter.end
    return end + -end % _WORD
