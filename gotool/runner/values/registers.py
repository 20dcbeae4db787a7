"""A snippet's registers as Python values: floats of either size, vectors by lanes, and flags by name.

A register is only bits, so the snippet's own instructions tell what they mean: the first that reads a register for its
starting value, and the last that wrote it for its final one. A *lane type* is a kind and a size, as numpy spells them.
Lanes are numbered as the instruction set numbers them, so lane 0 is the least significant but on ppc64.
"""

from __future__ import annotations

import math
from functools import cached_property
from operator import index as as_integer
from struct import error as StructError
from struct import pack, unpack

from gotool.arch import TARGETS
from gotool.isa.row import MERGE, READ, READ_WRITE, WRITE
from gotool.runner.faults import ArgumentError
from gotool.runner.guards.plans import VECTOR_BANKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Mapping, Sequence
    from typing import Any

    from gotool.isa.instruction import Instruction
    from gotool.runner.process import Process

_FORMATS = {"u": " BH I   Q", "i": " bh i   q", "f": "  e f   d"}  # for `struct`, by a lane's size
_READING, _WRITING = (READ, READ_WRITE, MERGE), (WRITE, READ_WRITE, MERGE)


class Float32(float):
    """A float that is meant to have single precision."""


class Float64(float):
    """A float that is meant to have double precision."""


def is_float_register(name: str) -> bool:
    return name[:1] == "F" and name[1:].isdecimal()


def _has_dimensions(value: object) -> bool:
    return bool(getattr(value, "ndim", 0))


def is_integer(value: object) -> bool:
    return hasattr(value, "__index__") and not _has_dimensions(value)


class RegisterTypes:
    """What the instructions at some addresses take their registers for."""

    def __init__(self, process: Process, code: range) -> None:
        self._process = process
        self._code = code
        self._widths = process.register_widths
        self._order = ">" if process.abi.high_word_first else "<"  # of lanes, and of the bytes in each

    @cached_property
    def _facts(self) -> Any:
        return __import__(f"gotool.arch.{TARGETS[self._process.backend.arch]}.lanes", fromlist=["FLAGS"])

    @cached_property
    def _instructions(self) -> dict[int, Instruction]:
        found = ((pc, self._process.instruction_at(pc)) for pc in self._code[::4])
        return {pc: instruction for pc, instruction in found if instruction}

    def _uses(self, name: str | None, pcs: Collection[int] | None = None) -> Iterator[tuple[str, Instruction, int]]:
        """The role, the instruction and the index of each operand that is a register, or any vector register."""
        units = set(self._process.units_of(name)) if name else None
        for pc, instruction in self._instructions.items():
            for index, operand in enumerate(instruction.operands if pcs is None or pc in pcs else ()):
                register = (operand.items[0] if operand.items else operand).reg
                if units.intersection(operand.units()) if units else register and register.bank in VECTOR_BANKS:
                    yield instruction.row.roles[index], instruction, index

    def read_as(self, name: str) -> str:
        """The lane type with which the code first reads a register. Failing that, the only one that it uses at all."""
        lane_type = self._facts.lane_type
        first = (lane_type(it, index, False) for role, it, index in self._uses(name) if role in _READING)
        every = {lane_type(it, index, role == WRITE) for role, it, index in self._uses(None)} - {""}
        return next(filter(None, first), every.pop() if len(every) == 1 else "")

    def written_as(self, name: str, reached: Collection[int]) -> str:
        """The lane type with which the instructions that ran last wrote a register, or else read it."""
        uses = self._uses(name, reached)
        types = [self._facts.lane_type(it, index, True) for role, it, index in uses if role in _WRITING]
        return types[-1] if types and types[-1] else self.read_as(name)

    def written(self, reached: Collection[int]) -> set[str]:
        """The units that the instructions at some addresses write."""
        effects = self._process.backend.effects
        return {unit for pc, it in self._instructions.items() if pc in reached for unit in effects(it).all_writes}

    # From values to bits.

    def to_bits(self, name: str, value: Any) -> int:
        bits = self._widths[name]
        if is_float_register(name) and _is_float(value):
            return self._from_float(name, value)
        if isinstance(value, bytes | bytearray) and 8 * len(value) == bits:
            return int.from_bytes(value, self._process.backend.byte_order)
        if bits > 64 and (isinstance(value, list | tuple) or _has_dimensions(value)):
            return self._from_lanes(name, value)
        if isinstance(value, str | set | frozenset | list | tuple) and name in self._facts.FLAGS:
            return self._from_flags(name, value.replace(",", " ").split() if isinstance(value, str) else value)
        if not is_integer(value):
            wanted = "a list of lanes, " if bits > 64 else "a float, " if is_float_register(name) else ""
            raise ArgumentError(f"{name} takes {wanted}an int or {max(bits // 8, 1)} bytes, not {type(value).__name__}")
        if not -1 << bits - 1 <= as_integer(value) < 1 << bits:
            raise ArgumentError(f"{name} has {bits} bits, and the value is out of that range")
        return as_integer(value) % (1 << bits)

    def _from_float(self, name: str, value: Any) -> int:
        # numpy's float64 is Python's float, and like that says nothing of the size that is meant.
        stated = 4 if isinstance(value, Float32) else 8 if isinstance(value, Float64) else 0
        size = stated or (0 if isinstance(value, float) else value.itemsize) or int(self.read_as(name)[1:] or 8)
        size = size if size in (2, 4) else 8
        data = _pack(name, f">{_FORMATS['f'][size]}", [value])
        if self._process.abi.widens_float32:
            data = pack(">d", *unpack(f">{_FORMATS['f'][size]}", data))
        return int.from_bytes(data)

    def _from_lanes(self, name: str, lanes: Any) -> int:
        size = self._widths[name] // 8
        if hasattr(lanes, "dtype"):
            if lanes.dtype.kind not in "uif" or lanes.itemsize > 8 or lanes.ndim != 1 or lanes.nbytes > size:
                raise ArgumentError(f"{name} takes a flat array of integers or floats, of up to {size} bytes")
            data = lanes.astype(lanes.dtype.newbyteorder(self._order)).tobytes()
        else:
            kind, width = self._lane_type_for(name, lanes, size)
            if kind != "f":
                lanes = [each + (1 << 8 * width) if -1 << 8 * width - 1 <= each < 0 else each for each in lanes]
            data = _pack(name, f"{self._order}{len(lanes)}{_FORMATS[kind][width]}", lanes)
        return int.from_bytes(data.ljust(size, b"\0"), "big" if self._order == ">" else "little")

    def _lane_type_for(self, name: str, lanes: Sequence[Any], size: int) -> tuple[str, int]:
        """The kind and the size of the lanes that a list gives.

        They fill the register, or only its low half if the snippet reads just that, as with `V1.S2`.
        """
        if not all(is_integer(each) or _is_float(each) for each in lanes):
            raise ArgumentError(f"the lanes of {name} must be numbers")
        read_as = self.read_as(name)
        halves = (it.operands[index] for role, it, index in self._uses(name) if role in _READING)
        arrangement = next((each.suffix for each in halves), "")
        if read_as and arrangement[1:] == str(len(lanes)):
            width: float = int(read_as[1:])
        else:
            width = size / len(lanes) if lanes else 0
        has_floats = any(map(_is_float, lanes))
        if width not in (2, 4, 8) and (has_floats or width != 1):
            counts = [str(size // each) for each in (8, 4, 2, 1)[: 3 if has_floats else 4]]
            raise ArgumentError(f"{name} has {', '.join(counts[:-1])} or {counts[-1]} lanes, not {len(lanes)}")
        return "f" if has_floats or read_as == f"f{int(width)}" else "u", int(width)

    def _from_flags(self, name: str, flags: Collection[str]) -> int:
        known: Mapping[str, int] = self._facts.FLAGS[name]
        if unknown := [str(flag) for flag in flags if flag not in known]:
            raise ArgumentError(f"{name} has no flag {unknown[0]}: choose from {' '.join(known)}")
        return sum({1 << known[flag] for flag in flags})

    # From bits to values.

    def flags(self, name: str, value: int) -> list[str] | None:
        """The names of the flags that are set in a register; None if it is no register of flags."""
        known: Mapping[str, int] | None = self._facts.FLAGS.get(name)
        return None if known is None else [flag for flag, bit in known.items() if value >> bit & 1]

    def lanes(self, name: str, value: int, lane_type: str) -> list[Any]:
        """A register's lanes. A floating-point register has one."""
        kind, width, size = lane_type[0], int(lane_type[1:]), self._widths[name] // 8
        if is_float_register(name) and self._process.abi.widens_float32:
            return list(unpack(f">{_FORMATS[kind][8]}", value.to_bytes(8)))
        data = value.to_bytes(size, "big" if self._order == ">" else "little")
        lanes = list(unpack(f"{self._order}{size // width}{_FORMATS[kind][width]}", data))
        return lanes[:1] if is_float_register(name) else lanes


def shortest(number: Any, lane_type: str) -> Any:
    """A narrow float with the fewest digits that still give it, as Go prints one. Any other number as it is."""
    if lane_type not in ("f2", "f4") or not math.isfinite(number):
        return number
    form = _FORMATS["f"][int(lane_type[1])]
    for digits in range(1, 10):
        try:
            if unpack(f"<{form}", pack(f"<{form}", short := float(f"{number:.{digits}g}")))[0] == number:
                return short
        except OverflowError:
            continue
    return number


def _is_float(value: object) -> bool:
    is_numpys = getattr(getattr(value, "dtype", None), "kind", "") == "f"
    return isinstance(value, float) or (is_numpys and not _has_dimensions(value))


def _pack(name: str, form: str, numbers: Sequence[Any]) -> bytes:
    try:
        return pack(form, *numbers)
    except (OverflowError, StructError):
        bits = 8 * len(pack(form[0] + form[-1], 0))
        raise ArgumentError(f"{name}: a number does not fit in {bits} bits") from None
