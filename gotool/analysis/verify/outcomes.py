"""What a call gave, and where two of those differ."""

from __future__ import annotations

import math

from gotool.runner.values.codecs import Address

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gotool.analysis.verify.harness import Harness

    Steps = tuple[Any, ...]  # the name of a parameter or a result, then indexes and field names

ADDRESS = "an address"  #: stands for any, since they differ with the placement and the target

_LONGEST_SHOWN = 60


class Outcome:
    """The results of a call that returned, and its arguments afterwards."""

    __slots__ = ("arguments", "harness", "results")

    def __init__(self, harness: Harness, results: list[Any], arguments: list[Any]) -> None:
        self.harness = harness
        self.results = results
        self.arguments = arguments

    def values(self) -> dict[str, Any]:
        """By name, in a form that is the same on every target."""
        harness = self.harness
        return dict(zip(harness.result_names, self.results, strict=True)) | harness.decode(self.arguments)

    def difference(self, other: Outcome) -> Difference | None:
        # Nearly always they are the same, which their raw forms show far sooner. repr tells the two zeros apart.
        same_order = self.harness.big_endian == other.harness.big_endian
        theirs = other.arguments if same_order else other.harness.swapped(other.arguments)
        if self.arguments == theirs and repr(self.results) == repr(other.results):
            return None
        return first_difference(self.values(), other.values(), self.harness.tolerance)

    def bad_bool(self) -> Difference | None:
        """The first result that is a bool, and neither false nor true."""
        results = self.harness.function.convention.results
        for name, codec, value in zip(results.names, results.codecs, self.results, strict=True):
            if codec.number_kind == "b" and not isinstance(value, bool):
                return Difference((name,), value, True)
        return None


class Difference:
    __slots__ = ("ours", "steps", "theirs")

    def __init__(self, steps: Steps, ours: Any, theirs: Any) -> None:
        self.steps = steps
        self.ours = ours
        self.theirs = theirs

    @property
    def name(self) -> str:
        return path_text(self.steps)


def path_text(steps: Steps) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)[1:]


def first_difference(ours: dict[str, Any], theirs: dict[str, Any], tolerance: float) -> Difference | None:
    """`tolerance` is relative, and for floats only."""
    return next(_differences((), ours, theirs, tolerance), None)


def _differences(steps: Steps, ours: Any, theirs: Any, tolerance: float) -> Iterator[Difference]:
    sequence = (list, tuple, bytes, bytearray)
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        for key in ours:
            yield from _differences((*steps, key), ours[key], theirs[key], tolerance)
    elif isinstance(ours, sequence) and isinstance(theirs, sequence) and len(ours) == len(theirs):
        if not (isinstance(ours, bytes | bytearray) and ours == theirs):
            for index, (a, b) in enumerate(zip(ours, theirs, strict=True)):
                if type(a) is not int or a != b:
                    yield from _differences((*steps, index), a, b, tolerance)
    elif not _same(ours, theirs, tolerance):
        yield Difference(steps, ours, theirs)


def _same(a: Any, b: Any, tolerance: float) -> bool:
    if isinstance(a, Address) or isinstance(b, Address):
        return a is not None and b is not None
    if isinstance(a, complex) and isinstance(b, int | float | complex):
        return _same(a.real, b.real, tolerance) and _same(a.imag, b.imag, tolerance)
    if isinstance(a, float) and isinstance(b, float):
        if a == b:
            return math.copysign(1, a) == math.copysign(1, b)
        return (math.isnan(a) and math.isnan(b)) or math.isclose(a, b, rel_tol=tolerance)
    return bool(a == b)


def shown(value: Any) -> str:
    """A value in a finding."""
    if isinstance(value, bool):
        return str(value).lower()
    if type(value) is int:
        return hex(value) if value > 0xFFFF else str(value)
    text = "nil" if value is None else value if value is ADDRESS else repr(value)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."
