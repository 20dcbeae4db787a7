"""Rules for the integer vector instructions. Each is written once, for any size, and applied to each lane."""

from __future__ import annotations

from functools import partial
from struct import pack

from gotool.arch.arm64.immediates import decode_float
from gotool.emu.loong64.causes import RESERVED
from gotool.emu.loong64.host import ZR, V, condition, constant, element, shifted, whole
from gotool.emu.loong64.lanes import EVEN, HIGH, LOW, ODD, Lanes
from gotool.obj.addr import signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.emu.loong64.emitter import Emitter, Rule
    from gotool.emu.loong64.instruction import Instruction
    from gotool.obj.addr import Addr


def _unsigned(v: Lanes) -> Lanes:
    return Lanes(v.out, v.size, is_signed=False)


def _count(v: Lanes, k: int) -> int:
    """A shift uses only the low bits of its count."""
    return v.both(k, v.splat(v.bits - 1))


def _bit(v: Lanes, k: int) -> int:
    return v.apply("ushl", v.splat(1), _count(v, k))


def _shift_right(mnemonic: str, v: Lanes, j: int, k: int) -> int:
    return v.apply(mnemonic, j, v.negate(_count(v, k)))


def _rotate(v: Lanes, j: int, k: int) -> int:
    return v.either(_shift_right("ushl", v, j, k), v.apply("ushl", j, _count(v, v.negate(k))))


def _divide(v: Lanes, j: int, k: int, *, remainder: bool) -> int:
    """As under qemu, both results of dividing by zero are 0."""

    def divide(x: Addr, y: Addr) -> Addr:
        result = v.out.compute("SDIV" if v.is_signed else "UDIV", y, x)
        return v.out.compute("MSUB", y, x, result) if remainder else result

    return v.without(v.by_element(divide, j, k), v.is_zero(k))


def _leading_zeros(v: Lanes, j: int) -> int:
    return v.apply("clz", j) if v.size < 8 else v.by_element(partial(v.out.compute, "CLZ"), j)


def _population(v: Lanes, j: int) -> int:
    counts, size = v.bitwise("VCNT", j), 1
    while size < v.size:
        v.out.emit("uaddlp", whole(counts, size), whole(counts, 2 * size))
        size *= 2
    return counts


def _sign_mask(v: Lanes, j: int) -> int:
    """A bit for each element's sign. One multiplication gathers those of a doubleword at its top."""
    out, count = v.out, v.count // 2
    signs, result = _unsigned(v).shift_right(j, v.bits - 1), v.splat(0)
    halves = [out.extract(signs, 8, index) for index in range(2)]
    for half in halves:
        out.emit_constant("MUL", sum(1 << 64 - count - (v.bits - 1) * n for n in range(count)), half, half)
        out.emit("LSR", constant(64 - count), half, half)
    out.emit("VMOV", out.compute("ORR", shifted(halves[1], count), halves[0]), element(result, 8, 0))
    return result


def _saturate(v: Lanes, j: int, top_bit: int) -> int:
    if not v.is_signed:
        return v.minimum(j, v.splat((2 << top_bit) - 1))
    return v.maximum(v.minimum(j, v.splat((1 << top_bit) - 1)), v.splat(-1 << top_bit))


def _first_negative(v: Lanes, d: int, j: int, k: int) -> int:
    """The index of j's first negative element, or their count, replaces the element of d that k's first one names."""
    indexes = v.numbered()
    candidates = v.select(v.is_negative(j), indexes, v.splat(v.count))
    v.out.emit("uminv", whole(candidates, v.size), V[candidates])
    found, place = (v.replicate(element(vector, v.size, 0)) for vector in (candidates, k))
    return v.select(v.equal(indexes, v.both(place, v.splat(v.count - 1))), found, d)


#: Functions of the registers j, k and a. A twin whose name ends in `i` has a constant in place of k.
_ELEMENTWISE: dict[str, Callable[..., int]] = {
    "vand": Lanes.both,
    "vor": Lanes.either,
    "vxor": Lanes.differing,
    "vnor": lambda v, j, k: v.invert(v.either(j, k)),
    "vandn": lambda v, j, k: v.without(k, j),
    "vorn": lambda v, j, k: v.bitwise("orn", j, k),
    "vbitsel": lambda v, j, k, a: v.select(a, k, j),
    "vbitclr": lambda v, j, k: v.without(j, _bit(v, k)),
    "vbitset": lambda v, j, k: v.either(j, _bit(v, k)),
    "vbitrev": lambda v, j, k: v.differing(j, _bit(v, k)),
    "vseq": Lanes.equal,
    "vslt": Lanes.less,
    "vsle": Lanes.at_most,
    "vmax": Lanes.maximum,
    "vmin": Lanes.minimum,
    "vadd": Lanes.add,
    "vsub": Lanes.subtract,
    "vneg": Lanes.negate,
    "vmul": Lanes.multiply,
    "vmuh": Lanes.multiply_high,
    "vdiv": partial(_divide, remainder=False),
    "vmod": partial(_divide, remainder=True),
    "vsadd": lambda v, j, k: v.by_sign("sqadd", "uqadd", j, k),
    "vssub": lambda v, j, k: v.by_sign("sqsub", "uqsub", j, k),
    "vadda": lambda v, j, k: v.add(v.apply("abs", j), v.apply("abs", k)),
    "vabsd": lambda v, j, k: v.subtract(v.maximum(j, k), v.minimum(j, k)),
    "vavg": lambda v, j, k: v.add(v.both(j, k), v.shift_right(v.differing(j, k), 1)),
    "vavgr": lambda v, j, k: v.subtract(v.either(j, k), v.shift_right(v.differing(j, k), 1)),
    "vsigncov": lambda v, j, k: v.without(v.select(v.is_negative(j), v.negate(k), k), v.is_zero(j)),
    "vsll": lambda v, j, k: v.apply("ushl", j, _count(v, k)),
    "vsrl": partial(_shift_right, "ushl"),
    "vsra": partial(_shift_right, "sshl"),
    "vsrlr": partial(_shift_right, "urshl"),
    "vsrar": partial(_shift_right, "srshl"),
    "vrotr": _rotate,
    "vclz": _leading_zeros,
    "vclo": lambda v, j: _leading_zeros(v, v.invert(j)),
    "vpcnt": _population,
    "vmskltz": _sign_mask,
    "vmskgez": lambda v, j: _sign_mask(v, v.invert(j)),
    "vmsknz": lambda v, j: _sign_mask(v, v.invert(v.is_zero(j))),
}

#: Functions of j and the constant itself. The shifts would work as twins, but are too common to be that slow.
_WITH_CONSTANT: dict[str, Callable[[Lanes, int, int], int]] = {
    "vslli": Lanes.shift_left,
    "vsrai": Lanes.shift_right,
    "vsrli": lambda v, j, count: _unsigned(v).shift_right(j, count),
    "vrotri": lambda v, j, count: v.either(_unsigned(v).shift_right(j, count), v.shift_left(j, -count % v.bits)),
    "vsat": _saturate,
}

#: Functions of d, j and k.
_ACCUMULATING: dict[str, Callable[..., int]] = {
    "vmadd": lambda v, d, j, k: v.add(d, v.multiply(j, k)),
    "vmsub": lambda v, d, j, k: v.subtract(d, v.multiply(j, k)),
    "vfrstp": _first_negative,
    "vfrstpi": _first_negative,
    "vbitseli": lambda v, d, j, k: v.select(d, k, j),
}

#: An instruction that widens its sources is another on the wide elements: its stem, and the half of each source.
#: With no stem, widening is all that it does.
_WIDENING = {
    **{
        f"{stem}w{suffix}": (stem, (half, half))
        for stem in ("vadd", "vsub", "vmul", "vmadd")
        for suffix, half in (("ev", EVEN), ("od", ODD))
    },
    "vhaddw": ("vadd", (ODD, EVEN)),
    "vhsubw": ("vsub", (ODD, EVEN)),
    "vsllwil": ("vslli", (LOW,)),
    "vextl": ("", (LOW,)),
    "vexth": ("", (HIGH,)),
}

#: A shift that narrows its result: whether it saturates, the shift on the wide elements, and whether by a constant.
_NARROWING = {
    f"v{saturating}{shift}n{by_constant}": (bool(saturating), "v" + shift, bool(by_constant))
    for saturating in ("", "s")
    for shift in ("srl", "sra", "srlr", "srar")
    for by_constant in ("", "i")
}

_OTHERS_BY_LANE = {*_WITH_CONSTANT, *_ACCUMULATING, *_WIDENING, *_NARROWING}


def rule_for(instruction: Instruction) -> Rule | None:
    stem = instruction.stem
    is_by_lane = stem.removesuffix("i") in _ELEMENTWISE or stem in _OTHERS_BY_LANE
    return _by_lane if is_by_lane else _WHOLE.get(stem)


def _by_lane(out: Emitter, instruction: Instruction) -> None:
    mark = out.mark()
    for lane in range(instruction.lanes):
        out.set_lane(instruction.d, lane, _lane_result(out, instruction, lane))
        out.release(mark)


def _lane_result(out: Emitter, instruction: Instruction, lane: int) -> int:
    stem, v = instruction.stem, Lanes(out, instruction.size, instruction.is_signed(0))
    if stem in _NARROWING:
        return _shift_and_narrow(v, instruction, lane)
    operands = [out.lane(register, lane) for register in instruction.sources]
    if stem in _WIDENING:
        stem, halves = _WIDENING[stem]
        narrow = [Lanes(out, v.size // 2, instruction.is_signed(position)) for position in (1, -1)]
        operands = list(map(Lanes.widen, narrow, halves, operands))
    if stem in _WITH_CONSTANT:
        return _WITH_CONSTANT[stem](v, operands[0], instruction.imm)
    if "imm" in instruction.operands:
        operands.append(v.splat(instruction.imm))
    if stem in _ACCUMULATING:
        return _ACCUMULATING[stem](v, out.lane(instruction.d, lane), *operands)
    return _ELEMENTWISE[stem.removesuffix("i")](v, *operands) if stem else operands[0]


def _shift_and_narrow(v: Lanes, instruction: Instruction, lane: int) -> int:
    """By a constant, j and then d fill the result. By the elements of k, j fills its low half."""
    saturates, shift, by_constant = _NARROWING[instruction.stem]
    wide = Lanes(v.out, 2 * v.size, is_signed=shift.startswith("vsra"))
    operands = [v.out.lane(each, lane) for each in (instruction.j, instruction.d if by_constant else instruction.k)]
    if by_constant:
        by_count = partial(_shift_by_constant, wide, count=instruction.imm, rounds=shift.endswith("r"))
        parts = [v.frugally(by_count, operand) for operand in operands]
    else:
        parts = [v.frugally(partial(_ELEMENTWISE[shift], wide), *operands), v.splat(0)]
    low = v.apply("VUZP1", *parts)
    return _clamp(v, low, v.apply("VUZP2", *parts), wide.is_signed) if saturates else low


def _shift_by_constant(v: Lanes, j: int, *, count: int, rounds: bool) -> int:
    if not (rounds and count):
        return v.shift_right(j, count)
    # Rounding adds the last bit that is shifted out, which is to round a shift by one less upward.
    nearly = v.shift_right(j, count - 1)
    return v.subtract(nearly, v.shift_right(nearly, 1))


def _clamp(v: Lanes, low: int, high: int, may_be_negative: bool) -> int:
    """The nearest elements to numbers of twice the size, given as their halves."""
    limit = v.splat((1 << v.bits - v.is_signed) - 1)
    if may_be_negative:
        limit = v.differing(limit, Lanes(v.out, v.size).is_negative(high))
        fits = v.equal(high, v.is_negative(low))
    else:
        fits = v.is_zero(v.either(high, v.is_negative(low)))
    return v.select(fits, low, limit)


def _test(out: Emitter, instruction: Instruction, *, elements: bool, holds: str) -> None:
    """Set an FCC by whether the vector, or else the mask of its zero elements, is zero."""
    v = Lanes(out, instruction.size)
    vectors = [out.lane(instruction.j, lane) for lane in range(instruction.lanes)]
    if elements:
        vectors = [v.is_zero(vector) for vector in vectors]
    merged = v.either(*vectors) if instruction.lanes > 1 else vectors[0]
    bits = out.extract(merged, 8, 0)
    out.emit("ORR", out.extract(merged, 8, 1), bits, bits)
    out.emit("CMP", ZR, bits)
    out.set_flag(instruction.d, out.compute("CSET", condition(holds)))


def _extend_across_lanes(out: Emitter, instruction: Instruction) -> None:
    v, vector = Lanes(out, instruction.size_of(1), instruction.is_signed(1)), out.lane(instruction.j)
    while 2 * v.size < instruction.size:
        v, vector = Lanes(out, 2 * v.size, v.is_signed), v.widen(LOW, vector)
    out.set_lanes(instruction.d, [v.widen(LOW, vector), v.widen(HIGH, vector)])


def _pattern(encoding: int) -> tuple[int, int] | None:
    """The size and value of the element that vldi's thirteen bits stand for."""
    if not encoding >> 12 & 1:
        return 1 << (encoding >> 10 & 3), signed(encoding, 10)
    mode, byte = encoding >> 8 & 15, encoding & 0xFF
    single, double = (int.from_bytes(pack(code, decode_float(byte)), "little") for code in ("<f", "<d"))
    patterns = [
        *[(4, byte << shift) for shift in (0, 8, 16, 24)],
        *[(2, byte), (2, byte << 8), (4, byte << 8 | 0xFF), (4, byte << 16 | 0xFFFF), (1, byte)],
        (8, sum(0xFF << 8 * bit for bit in range(8) if byte >> bit & 1)),
        *[(4, single), (8, single), (8, double)],
    ]
    return patterns[mode] if mode < len(patterns) else None


def _load_constant(out: Emitter, instruction: Instruction) -> None:
    if pattern := _pattern(instruction.imm):
        size, value = pattern
        out.set_lanes(instruction.d, [Lanes(out, size).splat(value)] * instruction.lanes)
    else:
        out.trap(RESERVED)


_WHOLE: dict[str, Rule] = {
    "vseteqz": partial(_test, elements=False, holds="EQ"),
    "vsetnez": partial(_test, elements=False, holds="NE"),
    "vsetanyeqz": partial(_test, elements=True, holds="NE"),
    "vsetallnez": partial(_test, elements=True, holds="EQ"),
    "vext2xv": _extend_across_lanes,
    "vldi": _load_constant,
}
