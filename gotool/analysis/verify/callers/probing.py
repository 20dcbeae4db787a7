"""Finds out which lengths and integers a Go function takes, by trying them.

A sweep gives all slices one length, and integers any value. A function such as `New(key, nonce []byte)` refuses all of
those inputs. So a few parameters at a time get values of their own until a call reaches the assembly, and what worked
becomes a requirement of the sweep, such as `len(key) == 32`.
"""

from __future__ import annotations

from itertools import combinations, islice, product

from gotool.analysis.verify.inputs import contents
from gotool.analysis.verify.inputs.shapes import Extent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from gotool.analysis.verify.inputs.shapes import Variable
    from gotool.analysis.verify.inputs.sweep import Input, Sweep

_ROOMY = 256  # Elements of a slice: whole blocks of any cipher, and past the threshold of most vector code.
_USUAL_LENGTHS = (32, 16, 12, 64, 24, 8, 4096, 128, 48, 20, 4, 1, 0)
_USUAL_COUNTS = (2, 3, 4, 6, 8, 10, 1)  # of the slices in a slice
_USUAL_INTEGERS = (1, 16, _ROOMY, 0, 2, 4, 8, 64)
_MOST_PROBES = 500
_MOST_CONSTANTS = 24
_MOST_INTEGERS = 12
_MOST_VALUES = 8  # in one requirement


class Probe:
    """The search for one function."""

    def __init__(
        self, sweep: Sweep, constants: Sequence[int], works: Callable[[Input], bool], is_lenient: Callable[[], bool]
    ) -> None:
        """`constants` are those of the Go code. `works` says whether an input is accepted, and reaches assembly.

        `is_lenient` says whether any input has been accepted. If so, pairs of values are not tried.
        """
        variables = sweep.parameters.variables
        self._sweep = sweep
        self._constants = constants[:_MOST_CONSTANTS]
        self._works = works
        self._is_lenient = is_lenient
        self._lengths = [variables[name] for name in sweep.solver.common if variables[name].is_length]
        self._items = [each for each in variables.values() if each.kind is Extent.ITEMS]
        self._integers = [variables[name] for name in sweep.solver.free if variables[name].is_integer][:_MOST_INTEGERS]
        self.example: Input | None = None  #: An input that works, once `requirements` has found one.

    def requirements(self) -> list[str] | None:
        """Conditions under which inputs are likely to work. None if no input was found to."""
        for start, own in islice(self._attempts(), _MOST_PROBES):
            given = start.with_variables({variable.name: value for variable, value in own})
            if self._works(given):
                self.example = given
                pinned = [variable for variable, _ in own]
                found = [self._one_of(given, variable) for variable in pinned]
                shared = [each.name for each in self._lengths if each not in pinned]
                found += [self._range(given, each, shared) for each in self._integers if each not in pinned]
                return list(filter(None, found))
        return None

    def _attempts(self) -> Iterator[tuple[Input, Sequence[tuple[Variable, int]]]]:
        """Inputs with the variables to set apart in them: none at first, then one, two, and all of the lengths."""
        lengths = (*range(_ROOMY, self._sweep.top), *range(_ROOMY - 1, -1, -1))
        base = next(filter(None, (self._sweep.input(length, contents.RANDOM) for length in lengths)), None)
        if not base:
            return
        numbers = _USUAL_INTEGERS if self._integers else (0,)
        starts = [base.with_variables({each.name: min(n, each.high) for each in self._integers}) for n in numbers]
        yield from ((start, ()) for start in starts)
        variables = [*self._items, *self._lengths, *self._integers]
        for variable in variables:
            yield from ((starts[0], [(variable, value)]) for value in self._values(variable))
        for pair in () if self._is_lenient() else combinations(variables, 2):
            for values in product(*(self._values(each)[:6] for each in pair)):
                yield starts[0], list(zip(pair, values, strict=True))
            if len(self._lengths) > 2 and pair == tuple(variables[:2]):
                yield from ((starts[0], [(each, length) for each in self._lengths]) for length in _USUAL_LENGTHS)

    def _values(self, variable: Variable) -> list[int]:
        if variable.kind is Extent.ITEMS:
            return list(_USUAL_COUNTS)
        usual = _USUAL_LENGTHS if variable.is_length else _USUAL_INTEGERS
        high = min(variable.high, max(_USUAL_LENGTHS)) if variable.is_length else variable.high
        return [value for value in dict.fromkeys((*usual, *self._constants)) if variable.low <= value <= high]

    def _one_of(self, given: Input, variable: Variable) -> str:
        working = (value for value in self._values(variable) if self._works_with(given, variable, value))
        found = sorted({given.variables[variable.name], *islice(working, _MOST_VALUES)})
        return " || ".join(f"{variable.name} == {value}" for value in found)

    def _range(self, given: Input, variable: Variable, lengths: Sequence[str]) -> str:
        """A bound for an integer that is an index or a count, and "" for one that may have any value."""
        name = variable.name
        if variable.high <= _ROOMY or self._works_with(given, variable, variable.high // 3):
            return ""
        if self._works_with(given, variable, 3 * _ROOMY) or not lengths:
            most = next((each for each in (_ROOMY, 64, 16) if self._works_with(given, variable, each - 1)), 8)
            return f"{-1 if variable.low else 0} <= {name} && {name} <= {most}"
        return f"0 <= int({name}) && int({name}) <= {lengths[0]}"

    def _works_with(self, given: Input, variable: Variable, value: int) -> bool:
        return self._works(given.with_variables({variable.name: value}))
