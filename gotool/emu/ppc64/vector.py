"""Integer vector instructions that run in Python. Each operation is written once, for any width of lane."""

from __future__ import annotations

from functools import partial

from gotool.emu.ppc64 import bits
from gotool.emu.ppc64.bits import WIDTHS, join, lanewise, ones, split
from gotool.emu.ppc64.floating import widen_exactly
from gotool.emu.ppc64.step import EQUAL, LESS, Step, ordering, pure
from gotool.obj.addr import signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Operation = Callable[..., int]

_ALL_TRUE, _NONE_TRUE = LESS, EQUAL  # what a vector comparison leaves in CR6


def _numbers(operation: Operation, sign: str, width: int) -> Operation:
    """An operation on two lanes, which are signed if `sign` is "s"."""
    return (lambda a, b: operation(signed(a, width), signed(b, width))) if sign == "s" else operation


def _divide(a: int, b: int) -> int:
    return bits.quotient(a, b) if b else a  # undefined for 0


def _divide_extended(width: int, a: int, b: int) -> int:
    return bits.quotient(a << width, b) if b else a if width > 32 else 0


def _modulo(a: int, b: int) -> int:
    return a - b * bits.quotient(a, b) if b else 0


def _multiply_high(width: int, a: int, b: int) -> int:
    return a * b >> width


def _multiply_wide(sign: str, lane: int, a: int, b: int) -> int:
    return _numbers(int.__mul__, sign, 64)(split(a, 64)[lane], split(b, 64)[lane])


def _multiply_and_sum(a: int, b: int, c: int) -> int:
    return _multiply_wide("u", 0, a, b) + _multiply_wide("u", 1, a, b) + c


def _arithmetic() -> Iterator[tuple[str, Operation]]:
    for sign in "us":
        for size in "wdq":
            width = WIDTHS[size]
            for stem, operation in (("div", _divide), ("dive", partial(_divide_extended, width)), ("mod", _modulo)):
                yield f"v{stem}{sign}{size}", lanewise(_numbers(operation, sign, width), width)
            if size != "q":
                yield f"vmulh{sign}{size}", lanewise(_numbers(partial(_multiply_high, width), sign, width), width)
        yield f"vmule{sign}d", partial(_multiply_wide, sign, 0)
        yield f"vmulo{sign}d", partial(_multiply_wide, sign, 1)
        yield f"vcmp{sign}q", _numbers(ordering, sign, 128)
    yield "vmulld", lanewise(int.__mul__, 64)
    yield "vmsumudm", _multiply_and_sum
    yield "vmsumcud", lambda a, b, c: _multiply_and_sum(a, b, c) >> 128
    yield "vextsd2q", signed


def _rotate_and_insert(width: int, value: int, control: int, background: int = 0) -> int:
    """The control's last three bytes are where the mask begins, where it ends, and the count."""
    begin, end, count = (byte % width for byte in split(control >> (64 if width == 128 else 0), 8, 24))
    mask = (1 << width - begin) - (1 << width - 1 - end) - (begin > end) & ones(width)
    return (value << count | value >> width - count) & mask | background & ~mask


def _shifts() -> Iterator[tuple[str, Operation]]:
    for size in "wdq":
        for form in ("nm", "mi"):
            yield f"vrl{size}{form}", lanewise(partial(_rotate_and_insert, WIDTHS[size]), WIDTHS[size])
    yield "vrlq", lambda a, b: _rotate_and_insert(128, a, (127 << 8 | b >> 64 & 127) << 64)
    yield "vslq", lambda a, b: a << (b >> 64 & 127)
    yield "vsrq", lambda a, b: a >> (b >> 64 & 127)
    yield "vsraq", lambda a, b: signed(a, 128) >> (b >> 64 & 127)
    yield "vsldbi", lambda a, b, count: (a << 128 | b) >> 128 - count
    yield "vsrdbi", lambda a, b, count: (a << 128 | b) >> count


def _signs(width: int, vector: int) -> int:
    return join((lane >> width - 1 for lane in split(vector, width)), 1)


def _from_mask(width: int, mask: int) -> int:
    return join((-bit for bit in split(mask, 1, 128 // width)), width)


def _expand_signs(width: int, vector: int) -> int:
    return _from_mask(width, _signs(width, vector))


def _count_signs(width: int, vector: int, wanted: int) -> int:
    """Counted in bytes, and left in the top byte."""
    return sum(lane >> width - 1 == wanted for lane in split(vector, width)) * width // 8 << 56


def _blend(width: int, a: int, b: int, selector: int) -> int:
    mask = _expand_signs(width, selector)
    return a & ~mask | b & mask


def _evaluate(a: int, b: int, c: int, truth_table: int) -> int:
    rows = [row for row in range(8) if truth_table >> 7 - row & 1]
    return sum((a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c) & ones(128) for row in rows)


def _gather_bits(vector: int, stride: int) -> int:
    """Every `stride`th bit from the left, left-justified. Strides below 2 are undefined."""
    gathered = split(vector, 1)[::stride] if stride > 1 else []
    return join(gathered, 1) << 64 - len(gathered)


def _test_lowest_bits(vector: int) -> int:
    lowest = [byte & 1 for byte in split(vector, 8)]
    return _ALL_TRUE * all(lowest) | _NONE_TRUE * (not any(lowest))


def _masks() -> Iterator[tuple[str, Operation]]:
    for size, width in WIDTHS.items():
        yield f"mtvsr{size}m", partial(_from_mask, width)
        yield f"vexpand{size}m", partial(_expand_signs, width)
        yield f"vextract{size}m", partial(_signs, width)
        if size != "q":
            yield f"vcntmb{size}", partial(_count_signs, width)
            yield f"xxblendv{size}", partial(_blend, width)
    yield "mtvsrbmi", partial(_from_mask, 8)
    yield "vcfuged", lanewise(bits.centrifuge, 64)
    yield "vpdepd", lanewise(bits.deposit, 64)
    yield "vpextd", lanewise(bits.extract, 64)
    yield "vclzdm", lanewise(bits.leading_zeros_under, 64)
    yield "vctzdm", lanewise(bits.trailing_zeros_under, 64)
    yield "vgnb", _gather_bits
    yield "xxeval", _evaluate
    yield "xvtlsbb", _test_lowest_bits


def _insert(width: int, side: str, from_vector: bool, index: int, source: int, vector: int) -> int:
    """Put a value `index` bytes from one side. Past the other side the result is undefined, and here unchanged."""
    skipped = 8 * (index & 15)
    if skipped + width > 128:
        return vector
    shift = skipped if side == "r" else 128 - width - skipped
    return vector & ~(ones(width) << shift) | ((source >> 64 if from_vector else source) & ones(width)) << shift


def _insert_at(width: int, source: int, index: int, vector: int) -> int:
    return _insert(width, "l", False, index, source, vector)


def _extract_from_two(width: int, side: str, a: int, b: int, index: int) -> int:
    skipped = 8 * (index & 31)
    if skipped + width > 256:
        return 0
    return ((a << 128 | b) >> (skipped if side == "r" else 256 - width - skipped) & ones(width)) << 64


def _permute_extended(a: int, b: int, selectors: int, part: int) -> int:
    source = split(a << 128 | b, 8, 256)
    return join((source[each & 31] if each >> 5 == part else 0 for each in split(selectors, 8)), 8)


def _splat_alternate(odd: int, value: int, vector: int) -> int:
    return join((value if at % 2 == odd else lane for at, lane in enumerate(split(vector, 32))), 32)


def _elements() -> Iterator[tuple[str, Operation]]:
    for side in "lr":
        for size in "bhwd":
            yield f"vins{size}{side}x", partial(_insert, WIDTHS[size], side, False)
            yield f"vextd{'d' if size == 'd' else 'u' + size}v{side}x", partial(_extract_from_two, WIDTHS[size], side)
        for size in "bhw":
            yield f"vins{size}v{side}x", partial(_insert, WIDTHS[size], side, True)
    yield "vinsw", partial(_insert_at, 32)
    yield "vinsd", partial(_insert_at, 64)
    yield "vclrlb", lambda vector, kept: vector & ones(8 * min(kept, 16))
    yield "vclrrb", lambda vector, kept: vector & ~ones(128 - 8 * min(kept, 16))
    yield "xxpermx", _permute_extended
    yield "xxspltiw", lambda value: join([value] * 4, 32)
    yield "xxspltidp", lambda value: join([widen_exactly(value)] * 2, 64)
    yield "xxsplti32dx", _splat_alternate


def _compare_quadwords(holds: Operation, step: Step) -> None:
    true = holds(*step.sources())
    step.set_result(-true)
    if step.name.endswith("."):
        step.set_condition(6, _ALL_TRUE if true else _NONE_TRUE)


def _isolate_string(width: int, side: str, step: Step) -> None:
    """Clear everything after the first zero from one side."""
    direction = 1 if side == "l" else -1
    lanes = split(step["vrb"], width)[::direction]
    length = lanes.index(0) if 0 in lanes else len(lanes)
    step.set_result(join((lanes[:length] + [0] * (len(lanes) - length))[::direction], width))
    if step.name.endswith("."):
        step.set_condition(6, EQUAL if 0 in lanes else 0)


def _with_conditions() -> Iterator[tuple[str, Callable[[Step], None]]]:
    for dot in ("", "."):
        yield f"vcmpequq{dot}", partial(_compare_quadwords, int.__eq__)
        for sign in "us":
            yield f"vcmpgt{sign}q{dot}", partial(_compare_quadwords, _numbers(int.__gt__, sign, 128))
        for size in "bh":
            for side in "lr":
                yield f"vstri{size}{side}{dot}", partial(_isolate_string, WIDTHS[size], side)


SEMANTICS = {
    **{name: pure(operation) for group in (_arithmetic, _shifts, _masks, _elements) for name, operation in group()},
    **dict(_with_conditions()),
}
