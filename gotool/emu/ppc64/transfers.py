"""Loads and stores that run in Python: the prefixed ones, and the newest of VSX."""

from __future__ import annotations

from gotool.emu.cpu import ILLEGAL, Stop
from gotool.emu.ppc64 import bits
from gotool.emu.ppc64.floating import narrow_exactly, widen_exactly
from gotool.obj.addr import signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.emu.ppc64.step import Step

#: How the number in memory becomes the register's, where it is not simply extended with zeros.
_LOADED: dict[str, Callable[[int], int]] = {
    "plha": lambda value: signed(value, 16),
    "plwa": lambda value: signed(value, 32),
    "plfs": widen_exactly,
    "plxssp": lambda value: widen_exactly(value) << 64,
    "plxsd": lambda value: value << 64,
    "lxvwsx": lambda value: bits.join([value] * 4, 32),
}
#: Likewise, where what is stored is not simply the register's low bits.
_STORED: dict[str, Callable[[int], int]] = {
    "pstfs": narrow_exactly,
    "pstxssp": lambda value: narrow_exactly(value >> 64),
    "pstxsd": lambda value: value >> 64,
}


def _is_invalid(step: Step) -> bool:
    """An address is relative to the instruction or to a register, never both. PLQ may not load its own base."""
    base = step.instruction["d34"].reg if "d34" in step.instruction.row.field_names else None
    if base and step.name == "plq" and base.units == step.instruction["rtp"].units()[:1]:
        return True
    return bool(base and base.number and step["relative"])


def _high_first(step: Step, pair: tuple[str, ...]) -> tuple[str, ...]:
    """A vector pair is one long number. A general pair is two, in the order of their addresses."""
    return pair[::-1] if step.name.endswith("q") and step.cpu.byte_order == "little" else pair


def _load(step: Step) -> Stop | None:
    if _is_invalid(step):
        return Stop(ILLEGAL, step.pc)
    cpu, (place, *_, destination) = step.cpu, step.instruction.operands
    size, registers = int(step.instruction.row.traits["load"]), destination.units()
    value = int.from_bytes(cpu.memory.read(step.value(place), size), cpu.byte_order)
    if len(registers) == 2:
        for register, half in zip(_high_first(step, registers), bits.split(value, 4 * size, 8 * size), strict=True):
            cpu.write(register, half)
    else:
        step.set_result(_LOADED.get(step.name, int)(value))
    return None


def _store(step: Step) -> Stop | None:
    if _is_invalid(step):
        return Stop(ILLEGAL, step.pc)
    cpu, (source, *_, place) = step.cpu, step.instruction.operands
    size, registers = int(step.instruction.row.traits["store"]), source.units()
    if len(registers) == 2:
        value = bits.join(map(cpu.read, _high_first(step, registers)), 4 * size)
    else:
        value = _STORED.get(step.name, int)(step.value(source))
    cpu.memory.write(step.value(place), (value & bits.ones(8 * size)).to_bytes(size, cpu.byte_order))
    return None


_LOADS = "plbz plhz plha plwz plwa pld plq plfs plfd plxssp plxsd plxv plxvp lxvp lxvpx lxvwsx"
_STORES = "pstb psth pstw pstd pstq pstfs pstfd pstxssp pstxsd pstxv pstxvp stxvp stxvpx"

SEMANTICS: dict[str, Callable[[Step], Stop | None]] = {
    **dict.fromkeys([*_LOADS.split(), *(f"lxvr{size}x" for size in "bhwd")], _load),
    **dict.fromkeys([*_STORES.split(), *(f"stxvr{size}x" for size in "bhwd")], _store),
}
