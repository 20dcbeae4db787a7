"""A Python function as the oracle."""

from __future__ import annotations

from ctypes import c_float

from gotool.analysis.codes import dynamic
from gotool.analysis.verify.differences import first_difference, shown
from gotool.analysis.verify.inputs.contents import FULL_RANGE, MAGNITUDES
from gotool.analysis.verify.oracles.oracle import Oracle
from gotool.errors import UsageError
from gotool.runner.values import codecs as values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from gotool.analysis.verify.differences import Difference
    from gotool.analysis.verify.harness import Harness, Outcome
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.runner.values.codecs import Codec


class Reference(Oracle):
    """Calls the user's function with arguments to change in place.

    Bytes are a `bytearray`, other slices and arrays are lists, and structs are dicts.
    """

    code = dynamic.WRONG_RESULT

    def __init__(self, function: Callable[..., Any], harness: Harness) -> None:
        self._harness = harness
        self._function = function
        self._latest: tuple[Input, dict[str, Any] | None] | None = None

    @property
    def names(self) -> list[str]:
        return ["the reference"]

    def describe(self, given: Input, difference: Difference) -> str:
        return f"{difference.name} is {shown(difference.ours)}, but the reference gives {shown(difference.theirs)}"

    def difference(self, given: Input, outcome: Outcome) -> Difference | None:
        expected = self._answer(given)
        return None if expected is None else first_difference(outcome.values(), expected, self._harness.tolerance)

    def has_answer(self, given: Input) -> bool:
        return self._answer(given) is not None

    def _answer(self, given: Input) -> dict[str, Any] | None:
        if not self._latest or self._latest[0] is not given:
            self._latest = given, self._expected(self._harness, given)
        return self._latest[1]

    def _expected(self, harness: Harness, given: Input) -> dict[str, Any] | None:
        """None where Go's floats would overflow to infinity, since Python raises an exception instead."""
        parameters, names = harness.parameters, harness.result_names
        arguments = harness.decode((given.changed(nil=False) if given.nil else given).arguments(False), False)
        if given.copy and given.in_place:
            arguments[given.copy[1]] = arguments[given.copy[0]]
        try:
            returned = self._function(*arguments.values())
        except Exception as error:
            is_wide = harness.has_floats and given.pattern in (MAGNITUDES, FULL_RANGE)
            if is_wide and isinstance(error, ArithmeticError | ValueError):
                return None
            error.add_note(f"in the reference for {harness.function.name}, with {given.variables}")
            raise
        results = [returned] if len(names) == 1 else returned if names else []
        if not isinstance(results, list | tuple) or len(results) != len(names):
            raise UsageError(f"the reference for {harness.function.name} must return {len(names)} results")
        codecs = [*harness.function.convention.results.codecs, *harness.function.convention.arguments.codecs]
        named = zip([*names, *arguments], [*results, *arguments.values()], codecs, strict=True)
        expected = {name: _as_go(value, codec) for name, value, codec in named}
        return expected | {name: None for name in parameters.slices if given.nil and expected.get(name) in ([], b"")}


def _as_go(value: Any, codec: Codec) -> Any:
    """Python's value as Go would hold it: an integer wraps round, as in a conversion."""
    if hasattr(value, "tolist"):  # numpy's
        value = value.tolist()
    if isinstance(value, str):
        return value.encode(errors="surrogateescape")
    if isinstance(codec, values.Pointer) and isinstance(codec.element, values.Array | values.Record):
        codec = codec.element if isinstance(value, dict) or isinstance(codec.element, values.Array) else codec
    if isinstance(codec, values.Record) and isinstance(value, dict):
        return value | {name: _as_go(value[name], field) for name, _, field in codec.fields if name in value}
    if isinstance(codec, values.Reference | values.Array) and isinstance(value, list | tuple):
        return [_as_go(item, codec.element) for item in value]
    if codec.number_kind in ("i", "u") and isinstance(value, int):
        half = (1 << 8 * codec.size - 1) * (codec.number_kind == "i")
        return (value + half) % (1 << 8 * codec.size) - half
    if codec.number_kind == "f" and codec.size == 4 and isinstance(value, float):
        return c_float(value).value
    return value
