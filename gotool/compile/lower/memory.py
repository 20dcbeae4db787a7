"""Variables and their parts: making, copying, clearing and assigning them.

A variable lives in registers if it can, on the heap if its address is taken, and otherwise in the frame. There is no
collector. Instead, a function gives back all that it allocated when it returns, unless an address may have got out:
through a result, or by a store into older memory. So each store of an address notes how low in memory it went.
"""

from __future__ import annotations

from gotool.compile.definitions import holds_addresses, is_flat
from gotool.compile.errors import Unsupported
from gotool.compile.ir import Address, Label, Register, Slot
from gotool.compile.lower.context import Value
from gotool.compile.sources import RUNTIME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.abi.layout import Layout
    from gotool.compile.ir import Operand
    from gotool.compile.lower.context import Context
    from gotool.types.objects import Object

_UNROLLED_BYTES = 128
_MOST_IN_FRAME = 64 << 10


def allocate(cx: Context, size: Operand) -> Register:
    """The address of new, zeroed bytes on the heap."""
    if cx.has_heap or not isinstance(size, int):
        cx.allocates = True
        pointer = cx.runtime("allocate", size, results="i")[0]
    else:
        clear(cx, slot := cx.out.slot(size), size)
        pointer = cx.out.compute("move", cx.out.pointer(slot))
    cx.out.rule_out("eq", pointer, 0)
    return pointer


def on_heap(cx: Context, layout: Layout, value: Value | None = None) -> Value:
    place = Value(layout, address=Address(allocate(cx, layout.size)))
    if value:
        initialise(cx, place, value)
    return place


def temporary(cx: Context, layout: Layout) -> Value:
    """Room for a value, with nothing in it yet."""
    place = on_heap(cx, layout) if layout.size > _MOST_IN_FRAME else Value(layout, address=cx.out.slot(layout.size))
    place.is_private = True
    return place


def zero(cx: Context, layout: Layout) -> Value:
    if is_flat(layout):
        widths = (width for _, width in cx.definitions.scalars(layout))
        return Value(layout, [cx.float_constant(0, int(width[1:]) // 8) if width[0] == "f" else 0 for width in widths])
    value = temporary(cx, layout)
    assert value.address
    clear(cx, value.address, layout.size)
    return value


def from_scalars(cx: Context, layout: Layout, scalars: Sequence[Operand]) -> Value:
    return Value(layout, scalars) if is_flat(layout) else _copied(cx, Value(layout, scalars))


def _copied(cx: Context, value: Value) -> Value:
    place = temporary(cx, value.layout)
    initialise(cx, place, value)
    return place


def freeze(cx: Context, value: Value) -> Value:
    """The value as it is now, whatever is assigned later."""
    value = cx.load(value)
    if value.address is None:
        value.parts = [cx.out.freeze(part) for part in value.parts]
        return value
    return value if value.is_private else _copied(cx, value)


def freeze_place(cx: Context, place: Value) -> Value:
    """The same variable, even if a pointer that led to it is assigned later."""
    if place.address and isinstance(place.address.base, Register):
        return Value(place.layout, address=cx.out.at(cx.out.freeze(place.address.base)) + place.address.offset)
    return place


def declare(cx: Context, variable: Object | None, value: Value | None = None) -> None:
    """Give a new local variable its home, and a value of its own type, or else zero."""
    if variable is None:
        return
    layout = cx.layout(variable.type)
    if variable in cx.usage.on_heap:
        home = on_heap(cx, layout, value)
        note_home(cx, variable, home)
    elif not is_flat(layout):
        home = value or zero(cx, layout)
        assert home.address
        if not (home.is_private and isinstance(home.address.base, Slot)):
            home = _copied(cx, home)
        home.is_private = False
    elif variable in cx.usage.assigned:
        home = Value(layout, [cx.out.variable(part) for part in cx.scalars(value or zero(cx, layout))])
    else:
        home = freeze(cx, value or zero(cx, layout))
    cx.variables[variable] = home


def note_home(cx: Context, variable: Object, home: Value) -> None:
    """A variable that is on the heap only because a closure shares it need not be loaded again until the next call."""
    if home.address and variable not in cx.usage.addressed and is_flat(home.layout):
        cx.out.unaliased.add(home.address.base)


def variable(cx: Context, declared: Object) -> Value:
    if declared not in cx.variables:
        raise Unsupported(f"the declaration of {declared.name}", declared.pos)
    return cx.variables[declared]


def part(cx: Context, whole: Value, offset: int, layout: Layout) -> Value:
    """A field or an element at a constant offset."""
    if whole.address:
        found = Value(layout, address=whole.address + offset)
        found.is_private = whole.is_private
        return found
    scalars = zip(cx.definitions.scalars(whole.layout), whole.parts, strict=True)
    return Value(layout, [operand for (at, _), operand in scalars if offset <= at < offset + layout.size])


def field(cx: Context, whole: Value, index: int) -> Value:
    _, offset, layout = whole.layout.fields[index]
    return part(cx, whole, offset, layout)


def element(cx: Context, start: Address, index: Operand, layout: Layout) -> Value:
    offset = cx.out.op("mul", index, layout.size)
    if isinstance(offset, int):
        return Value(layout, address=start + offset)
    base = Address(start.base) if isinstance(start.base, Register) else start
    pointer = cx.out.op("add", cx.out.pointer(base), offset)
    return Value(layout, address=cx.out.at(pointer) + (start.offset - base.offset))


def dereference(cx: Context, pointer: Value) -> Value:
    assert pointer.layout.element
    address = cx.scalars(pointer)[0]
    if cx.scope.unit.path != RUNTIME:  # whose callers have checked
        cx.check_not_nil(address)
    return Value(cx.layout(pointer.layout.element.type), address=cx.out.at(address))


def initialise(cx: Context, place: Value, value: Value) -> None:
    """Store into memory that is new, and so neither overlaps the value nor is older than what it points to."""
    assert place.address
    if value.address and not is_flat(value.layout):
        copy(cx, place.address, value.address, value.layout.size)
        return
    for (offset, width), scalar in zip(cx.definitions.scalars(place.layout), cx.scalars(value), strict=True):
        cx.out.store(width, place.address + offset, scalar)


def assign(cx: Context, place: Value, value: Value) -> None:
    if place.address is None:
        scalars = cx.scalars(value)
        if not set(place.parts[:-1]).isdisjoint(scalars[1:]):  # as in `p = point{p.y, p.x}`
            scalars = [cx.out.freeze(each) for each in scalars]
        for register, scalar in zip(place.parts, scalars, strict=True):
            assert isinstance(register, Register)
            cx.out.assign(register, scalar)
        return
    initialise(cx, place, value)
    if not isinstance(place.address.base, Slot):
        note_store(cx, cx.out.pointer(place.address), place.layout)


def note_store(cx: Context, pointer: Operand, stored: Layout) -> None:
    """Record how low in memory an address has been stored, for the rule at the top of this module."""
    if cx.has_heap and holds_addresses(stored):
        lowest, done = cx.runtime_state("lowest"), Label()
        cx.out.branch("geu", pointer, cx.out.load("u64", lowest), done)
        cx.out.store("u64", lowest, pointer)
        cx.out.place(done)


def _pieces(size: int) -> Iterator[tuple[int, str]]:
    offset = 0
    for step in (8, 4, 2, 1):
        while size - offset >= step:
            yield offset, f"u{8 * step}"
            offset += step


def copy(cx: Context, destination: Address, source: Address, size: int) -> None:
    """Copy bytes between two places, which may overlap."""
    out = cx.out
    if size > _UNROLLED_BYTES:
        cx.runtime("move", out.pointer(destination), out.pointer(source), size)
        return
    for offset, width, value in [(at, width, out.load(width, source + at)) for at, width in _pieces(size)]:
        out.store(width, destination + offset, value)


def clear(cx: Context, address: Address, size: int) -> None:
    if size > _UNROLLED_BYTES:
        cx.runtime("zero", cx.out.pointer(address), size)
        return
    for offset, width in _pieces(size):
        cx.out.store(width, address + offset, 0)


def extent_of(cx: Context, sequence: Value) -> tuple[Operand, Operand]:
    """Where the elements of a slice or a string start, and how many bytes they take."""
    assert sequence.layout.element
    start, length = map(cx.out.freeze, sequence.parts[:2])
    return start, cx.out.op("mul", length, sequence.layout.element.size)
