"""Functions that are compiled in place: those that are an instruction or two, and the runtime's traps."""

from __future__ import annotations

from functools import partial

from gotool.compile.ir import Register, Service, Trap
from gotool.compile.lower.arithmetic import float_op, rotate_left
from gotool.compile.sources import RUNTIME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.compile.definitions import DeclaredRoutine
    from gotool.compile.ir import Address, Operand
    from gotool.compile.lower.context import Context

    #: Takes the scalars of the arguments, and gives those of the results.
    Intrinsic = Callable[..., Sequence[Operand]]


def find(routine: DeclaredRoutine) -> Intrinsic | None:
    path = routine.path if routine.path == RUNTIME else routine.path.removeprefix("gotool/")
    return _INTRINSICS.get(".".join(filter(None, (path, routine.base, routine.func.name))))


def _add(cx: Context, x: Operand, y: Operand, carry: Operand) -> Sequence[Operand]:
    out = cx.out
    partial_sum = out.op("add", x, y)
    total = out.op("add", partial_sum, carry)
    return total, out.op("or", out.compare("ltu", partial_sum, x), out.compare("ltu", total, partial_sum))


def _subtract(cx: Context, x: Operand, y: Operand, borrow: Operand) -> Sequence[Operand]:
    out = cx.out
    difference = out.op("sub", x, y)
    borrowed = out.op("or", out.compare("ltu", x, y), out.compare("ltu", difference, borrow))
    return out.op("sub", difference, borrow), borrowed


def _multiply(cx: Context, x: Operand, y: Operand) -> Sequence[Operand]:
    return cx.out.op("mulhu", x, y), cx.out.op("mul", x, y)


def _reverse_bytes(cx: Context, x: Operand, size: int) -> Operand:
    out = cx.out
    if size == 2:
        return out.extend(out.op("or", out.op("shr", x, 8), out.op("shl", x, 8)), "u16")
    if size == 4:
        odd, even = out.op("and", rotate_left(cx, x, 8, 32), 0xFF00FF), out.op("and", x, 0xFF00FF)
        return out.op("or", odd, rotate_left(cx, even, 24, 32))
    for distance, mask in (8, 0x00FF00FF00FF00FF), (16, 0x0000FFFF0000FFFF):
        moved_down = out.op("and", out.op("shr", x, distance), mask)
        moved_up = out.op("shl", out.op("and", x, mask), distance)
        x = out.op("or", moved_down, moved_up)
    return rotate_left(cx, x, 32, 64)


def _first_bytes(cx: Context, pointer: Operand, length: Operand, size: int) -> Address:
    cx.fail_if("ltu", length, size, "index out of range [{}] with length {}", size - 1, length)
    return cx.out.at(pointer)


def _get(order: str, size: int, cx: Context, pointer: Operand, length: Operand, _cap: Operand) -> Sequence[Operand]:
    value = cx.out.load(f"u{8 * size}", _first_bytes(cx, pointer, length, size))
    return [value if order == cx.definitions.byte_order else _reverse_bytes(cx, value, size)]


def _put(
    order: str, size: int, cx: Context, pointer: Operand, length: Operand, _cap: Operand, value: Operand
) -> Sequence[Operand]:
    address = _first_bytes(cx, pointer, length, size)
    if order != cx.definitions.byte_order:
        value = _reverse_bytes(cx, value, size)
    cx.out.store(f"u{8 * size}", address, value)
    return ()


def _reinterpret(old: str, new: str, cx: Context, value: Operand) -> Sequence[Operand]:
    slot = cx.out.slot(8)
    cx.out.store(old, slot, value)
    return [cx.out.load(new, slot)]


def _trap(service: Service, result_count: int, cx: Context, *arguments: Operand) -> Sequence[Operand]:
    results = [Register() for _ in range(result_count)]
    cx.out.trap(Trap(service), arguments, results)
    return results


_INTRINSICS: dict[str, Intrinsic] = {
    **dict.fromkeys(("math/bits.Add", "math/bits.Add64"), _add),
    **dict.fromkeys(("math/bits.Sub", "math/bits.Sub64"), _subtract),
    **dict.fromkeys(("math/bits.Mul", "math/bits.Mul64"), _multiply),
    **dict.fromkeys(("math/bits.RotateLeft", "math/bits.RotateLeft64"), lambda cx, x, k: [rotate_left(cx, x, k, 64)]),
    "math/bits.RotateLeft32": lambda cx, x, k: [rotate_left(cx, x, k, 32)],
    "math/bits.LeadingZeros64": lambda cx, x: [cx.out.compute("clz", x)],
    "math/bits.ReverseBytes16": lambda cx, x: [_reverse_bytes(cx, x, 2)],
    "math/bits.ReverseBytes32": lambda cx, x: [_reverse_bytes(cx, x, 4)],
    "math/bits.ReverseBytes64": lambda cx, x: [_reverse_bytes(cx, x, 8)],
    "math.Sqrt": lambda cx, x: [float_op(cx, "sqrt", "f64", x)],
    "math.FMA": lambda cx, x, y, z: [float_op(cx, "fma", "f64", x, y, z)],
    "math.Float32bits": partial(_reinterpret, "f32", "u32"),
    "math.Float64bits": partial(_reinterpret, "f64", "u64"),
    "math.Float32frombits": partial(_reinterpret, "u32", "f32"),
    "math.Float64frombits": partial(_reinterpret, "u64", "f64"),
    **{
        f"{prefix}{verb}Uint{8 * size}": partial(access, order, size)
        for order, short in (("little", "LE"), ("big", "BE"))
        for prefix in (f"encoding/binary.{order}Endian.", f"internal/byteorder.{short}")
        for verb, access in (("", _get), ("Put", _put))
        for size in (2, 4, 8)
    },
    # Its Go declaration is empty, and Go's compiler fills it in.
    "crypto/internal/constanttime.boolToUint8": lambda cx, x: [x],
    "errors.isComparable": partial(_trap, Service.IS_COMPARABLE, 1),
    "fmt.write": partial(_trap, Service.WRITE, 0),
    "os.Exit": partial(_trap, Service.EXIT, 0),
    f"{RUNTIME}.resolve": partial(_trap, Service.RESOLVE, 1),
    **{
        f"{RUNTIME}.{service.value}": partial(_trap, service, 0)
        for service in (Service.OUT_OF_MEMORY, Service.MOVE, Service.CLEAR, Service.CLEAR_NEW)
    },
}
