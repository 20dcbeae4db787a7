"""Where two sets of values differ, and how a finding shows them."""

from __future__ import annotations

import cmath
import math

from gotool.runner.values.codecs import Address

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Steps = tuple[Any, ...]  # the name of a parameter or a result, then indexes and field names

ADDRESS = "an address"  #: stands for any, since they differ with the placement and the target

_LONGEST_SHOWN = 60
_INEXACT = 0.05
_SMALLEST = 2.0**-149, 2.0**-1074  # Next to zero, the last digit is all that a float has.


class Difference:
    __slots__ = ("later", "ours", "steps", "theirs")

    def __init__(self, steps: Steps, ours: Any, theirs: Any) -> None:
        self.steps = steps
        self.ours = ours
        self.theirs = theirs
        self.later: Iterator[Difference] = iter(())  #: The further ones between the same values.

    @property
    def name(self) -> str:
        return path_text(self.steps)

    def is_inexact(self) -> bool:
        """Whether it is in the last digits of a float, in its special values, or in how it is rounded to an integer."""
        if type(self.ours) is type(self.theirs) is int:
            return bool(abs(self.ours - self.theirs) == 1)
        if not (isinstance(self.ours, float | complex) and isinstance(self.theirs, float | complex)):
            return False
        is_special = not (cmath.isfinite(self.ours) and cmath.isfinite(self.theirs))
        return is_special or cmath.isclose(self.ours, self.theirs, rel_tol=_INEXACT, abs_tol=_INEXACT)


def path_text(steps: Steps) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)[1:]


def first_difference(ours: dict[str, Any], theirs: dict[str, Any], tolerance: float) -> Difference | None:
    """The first place where two sets of values differ. `tolerance` is relative, and for floats only."""
    if first := next(later := _differences((), ours, theirs, tolerance), None):
        first.later = later
    return first


def _differences(steps: Steps, ours: Any, theirs: Any, tolerance: float) -> Iterator[Difference]:
    sequence = (list, tuple, bytes, bytearray)
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        for key in ours:
            yield from _differences((*steps, key), ours[key], theirs[key], tolerance)
    elif isinstance(ours, sequence) and isinstance(theirs, sequence) and len(ours) == len(theirs):
        if not (isinstance(ours, bytes | bytearray) and ours == theirs):
            for index, (a, b) in enumerate(zip(ours, theirs, strict=True)):
                if a != b or not (type(a) is int or (type(a) is float and a)):  # The two zeros are equal too.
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
        is_one_step = bool(tolerance) and abs(a - b) in _SMALLEST
        return (math.isnan(a) and math.isnan(b)) or is_one_step or math.isclose(a, b, rel_tol=tolerance)
    return bool(a == b)


def shown(value: Any) -> str:
    """A value in a finding."""
    if isinstance(value, bool):
        return str(value).lower()
    if type(value) is int:
        return hex(value) if value > 0xFFFF else str(value)
    text = "nil" if value is None else value if value is ADDRESS else repr(value)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."
