"""Decimal floating point. unicorn computes the results, but sets nothing in FPSCR, so that is done here."""

from __future__ import annotations

import decimal
from functools import partial

from gotool.emu.ppc64 import status
from gotool.emu.ppc64.bits import join, ones, split
from gotool.emu.ppc64.floating import unless_exceptions_enabled
from gotool.emu.ppc64.step import UNORDERED, ordering

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.ppc64.step import Step

#: By width: the digits of the coefficient, and the bits that continue the exponent.
_FORMATS = {64: (16, 8), 128: (34, 12)}
_OPERATIONS = {"dadd": "add", "dsub": "subtract", "dmul": "multiply", "ddiv": "divide"}
_EXCEPTIONS = {
    decimal.Overflow: status.OVERFLOW,
    decimal.Underflow: status.UNDERFLOW,
    decimal.DivisionByZero: status.DIVISION_BY_ZERO,
    decimal.Inexact: status.INEXACT,
}
_RESULT_CLASSES = {
    "NaN": 0b10001,
    "-Infinity": 0b01001,
    "-Normal": 0b01000,
    "-Subnormal": 0b11000,
    "-Zero": 0b10010,
    "+Zero": 0b00010,
    "+Subnormal": 0b10100,
    "+Normal": 0b00100,
    "+Infinity": 0b00101,
}


def _digits(declet: int) -> tuple[int, int, int]:
    """The three digits in ten bits of densely packed decimal."""
    first, second, third = declet >> 7, declet >> 4 & 7, declet & 7
    large = [8 | each & 1 for each in (first, second, third)]
    if not declet & 8:
        return first, second, third
    return (
        (first, second, large[2]),
        (first, large[1], second & 6 | third & 1),
        (large[0], second, first & 6 | third & 1),
        (
            (large[0], large[1], first & 6 | third & 1),
            (large[0], first & 6 | second & 1, large[2]),
            (first, large[1], large[2]),
            (large[0], large[1], large[2]),
        )[second >> 1],
    )[third >> 1]


def _context(width: int) -> decimal.Context:
    digits, continuation = _FORMATS[width]
    largest = 3 << continuation - 1
    return decimal.Context(digits, decimal.ROUND_HALF_EVEN, 1 - largest, largest, clamp=1, flags=[], traps=[])


def _read(step: Step, field_name: str) -> decimal.Decimal:
    registers = step.instruction[field_name].units()
    width, value = 64 * len(registers), join((step.cpu.read(each) >> 64 for each in registers), 64)
    sign, combination = value >> width - 1, value >> width - 6 & 31
    if combination >= 30:
        special = "Infinity" if combination == 30 else "sNaN" if value >> width - 7 & 1 else "NaN"
        return decimal.Decimal("-" * sign + special)
    continuation = _FORMATS[width][1]
    trailing = width - 6 - continuation
    top, leading = (combination >> 1 & 3, 8 | combination & 1) if combination >= 24 else divmod(combination, 8)
    exponent = (top << continuation | value >> trailing & ones(continuation)) + _context(width).Etiny()
    digits = [digit for declet in split(value, 10, trailing) for digit in _digits(declet)]
    return decimal.Decimal((sign, (leading, *digits), exponent))


def _kind_of_invalid(operation: str, a: decimal.Decimal, b: decimal.Decimal) -> int:
    if a.is_snan() or b.is_snan():
        return status.SIGNALLING_NAN
    if operation == "divide":
        return status.INFINITY_BY_INFINITY if a.is_infinite() else status.ZERO_BY_ZERO
    return status.INFINITY_TIMES_ZERO if operation == "multiply" else status.INFINITY_LESS_INFINITY


def _arithmetic(operation: str, pair: str, step: Step) -> None:
    a, b = _read(step, f"fra{pair}"), _read(step, f"frb{pair}")
    context = _context(128 if pair else 64)
    getattr(context, operation)(a, b)
    step.run_natively()
    status.set_class(
        step, _RESULT_CLASSES[context.number_class(_read(step, f"frt{pair}"))], context.flags[decimal.Inexact]
    )
    status.signal(step, sum(bit for signal, bit in _EXCEPTIONS.items() if context.flags[signal]))
    if context.flags[decimal.InvalidOperation]:
        status.signal(step, _kind_of_invalid(operation, a, b))


def _compare(ordered: bool, pair: str, step: Step) -> None:
    a, b = _read(step, f"fra{pair}"), _read(step, f"frb{pair}")
    condition = UNORDERED if a.is_nan() or b.is_nan() else ordering(a > b, a < b)
    step.set_condition(step.instruction.word >> 23 & 7, condition)
    status.set_comparison(step, condition)
    status.signal(step, status.SIGNALLING_NAN * (a.is_snan() or b.is_snan()))
    status.signal(step, status.INVALID_COMPARISON * (ordered and condition == UNORDERED))


SEMANTICS = {
    stem + quad: unless_exceptions_enabled(semantics)
    for quad, pair in (("", ""), ("q", "p"))
    for stem, semantics in (
        *((stem, partial(_arithmetic, operation, pair)) for stem, operation in _OPERATIONS.items()),
        ("dcmpu", partial(_compare, False, pair)),
        ("dcmpo", partial(_compare, True, pair)),
    )
}
