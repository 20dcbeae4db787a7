"""Rules for the vector instructions that only move elements."""

from __future__ import annotations

from gotool.emu.loong64 import host
from gotool.emu.loong64.host import ZR, element, whole
from gotool.emu.loong64.lanes import Lanes
from gotool.emu.loong64.registers import LANE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.emu.loong64.emitter import Emitter, Rule
    from gotool.emu.loong64.instruction import Instruction

    #: A register and the index of an element there, or None for a zero.
    Pick = tuple[int, int] | None
    #: Where element `n` of `count` comes from.
    Pattern = Callable[[Instruction, int, int], Pick]


def _index(i: Instruction) -> int:
    return i.operands["idx"]


def _field(i: Instruction, n: int) -> int:
    """One of the constant's four fields of two bits."""
    return i.imm >> 2 * (n % 4) & 3


def _shuffle_fours(i: Instruction, n: int, count: int) -> Pick:
    if count == 2:
        return i.j if _field(i, n) & 2 else i.d, _field(i, n) & 1
    return i.j, n & ~3 | _field(i, n)


def _permute_across_lanes(i: Instruction, n: int, count: int) -> Pick:
    if count == 2:
        return i.d if _field(i, 2 * n) & 2 else i.j, _field(i, 2 * n) & 1
    return i.j, _field(i, n)


#: Patterns that repeat in each lane.
_IN_LANE: dict[str, Pattern] = {
    "vilvl": lambda i, n, count: (i.j if n & 1 else i.k, n // 2),
    "vilvh": lambda i, n, count: (i.j if n & 1 else i.k, (count + n) // 2),
    "vpackev": lambda i, n, count: (i.j if n & 1 else i.k, n & ~1),
    "vpackod": lambda i, n, count: (i.j if n & 1 else i.k, n | 1),
    "vpickev": lambda i, n, count: (i.j if 2 * n >= count else i.k, 2 * n % count),
    "vpickod": lambda i, n, count: (i.j if 2 * n >= count else i.k, 2 * n % count + 1),
    "vreplvei": lambda i, n, count: (i.j, _index(i)),
    "vrepl128vei": lambda i, n, count: (i.j, _index(i)),
    "vextrins": lambda i, n, count: (i.j, i.imm % count) if n == (i.imm >> 4) % count else (i.d, n),
    "vshuf4i": _shuffle_fours,
    "vpermi": lambda i, n, count: (i.d if n & 2 else i.j, _field(i, n)),
    "vbsll": lambda i, n, count: (i.j, n - i.imm % count) if n >= i.imm % count else None,
    "vbsrl": lambda i, n, count: (i.j, n + i.imm % count) if n + i.imm % count < count else None,
}

#: Patterns over all of an LASX register.
_ACROSS_LANES: dict[str, Pattern] = {
    "vreplve0": lambda i, n, count: (i.j, 0),
    "vinsve0": lambda i, n, count: (i.j, 0) if n == _index(i) else (i.d, n),
    "vpickve": lambda i, n, count: None if n else (i.j, _index(i)),
    "vpermi": _permute_across_lanes,
}


def _picks(instruction: Instruction, size: int) -> list[Pick]:
    count = LANE // size
    if instruction.stem not in _IN_LANE or instruction.name in ("xvpermi.d", "xvpermi.q"):
        return [_ACROSS_LANES[instruction.stem](instruction, n, 2 * count) for n in range(2 * count)]
    picks = [_IN_LANE[instruction.stem](instruction, n, count) for n in range(count)]
    return [pick and (pick[0], pick[1] + lane * count) for lane in range(instruction.lanes) for pick in picks]


def _fixed_shuffle(out: Emitter, instruction: Instruction) -> None:
    """Move the elements one by one, as unicorn would for the host's own shuffles."""
    size = 1 if instruction.types == ["v"] else instruction.size
    count, picks = LANE // size, _picks(instruction, size)
    needed = dict.fromkeys((pick[0], pick[1] // count) for pick in picks if pick)
    sources = {place: out.lane(*place) for place in needed}
    results = [out.vector_temporary() for _ in range(instruction.lanes)]
    for position, pick in enumerate(picks):
        result = results[position // count]
        if pick is None:
            out.emit("VMOV", ZR, element(result, size, position % count))
            continue
        source = sources[pick[0], pick[1] // count]
        if size == LANE:
            out.emit("VMOV", whole(source), whole(result))
        else:
            out.emit("VMOV", element(source, size, pick[1] % count), element(result, size, position % count))
    out.set_lanes(instruction.d, results)


def _look_up(v: Lanes, low: int, high: int, indexes: int) -> int:
    """Elements of two lanes laid end to end. Only the low bits of an index count."""
    out = v.out
    result = out.vector_temporary()
    mark = out.mark()
    offsets = v.both(indexes, v.splat(2 * v.count - 1))
    if v.size > 1:  # the host looks up bytes
        first_bytes = v.multiply(offsets, v.splat(int.from_bytes(bytes([v.size] * v.size), "little")))
        offsets = v.add(first_bytes, v.splat(int.from_bytes(bytes(range(v.size)), "little")))
    table = [v.bitwise("VMOV", vector) for vector in (low, high)]
    out.emit("VTBL", whole(offsets), host.pair(table[0]), whole(result))
    out.release(mark)
    return result


def _variable_shuffle(out: Emitter, instruction: Instruction) -> None:
    v, results = Lanes(out, instruction.size), []
    for lane in range(instruction.lanes):
        if instruction.stem == "vperm":
            low, high, indexes = out.lane(instruction.j, 0), out.lane(instruction.j, 1), out.lane(instruction.k, lane)
        elif instruction.stem == "vreplve":
            low = high = out.lane(instruction.j, lane)
            indexes = v.replicate(out.source(instruction.k))
        else:
            low, high = out.lane(instruction.k, lane), out.lane(instruction.j, lane)
            indexes = out.lane(instruction.a if v.size == 1 else instruction.d, lane)
        out.release_integers()
        results.append(_look_up(v, low, high, indexes))
    out.set_lanes(instruction.d, results)


def _replicate_integer(out: Emitter, instruction: Instruction) -> None:
    vector = Lanes(out, instruction.size).replicate(out.source(instruction.j))
    out.set_lanes(instruction.d, [vector] * instruction.lanes)


def _insert_integer(out: Emitter, instruction: Instruction) -> None:
    out.set_element(instruction.d, instruction.size, _index(instruction), out.source(instruction.j))


def _extract_integer(out: Emitter, instruction: Instruction) -> None:
    value = out.get_element(instruction.j, instruction.size, _index(instruction), is_signed=instruction.is_signed(0))
    out.emit("MOVD", value, out.target(instruction.d))


RULES: dict[str, Rule] = {
    **dict.fromkeys((*_IN_LANE, *_ACROSS_LANES), _fixed_shuffle),
    **dict.fromkeys(("vshuf", "vperm", "vreplve"), _variable_shuffle),
    "vreplgr2vr": _replicate_integer,
    "vinsgr2vr": _insert_integer,
    "vpickve2gr": _extract_integer,
}
