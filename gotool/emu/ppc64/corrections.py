"""Instructions that unicorn lacks or computes wrongly."""

from __future__ import annotations

from gotool.emu.cpu import ILLEGAL, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.emu.cpu import Cpu


def find(words: Sequence[int]) -> list[int]:
    """The indexes of the words that unicorn must not run."""
    return []


def emulate(cpu: Cpu, pc: int, words: Sequence[int]) -> Stop | int:
    """Run the instruction that `words` starts with, which `find` chose or unicorn refused. Returns the next address."""
    return Stop(ILLEGAL, pc)
