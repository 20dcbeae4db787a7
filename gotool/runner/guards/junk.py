"""What fills the registers and the stack that a function must not read before it has set them. Seed 0 gives zeros."""

from __future__ import annotations

from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.abi import Abi
    from gotool.emu.cpu import Cpu

SEEDS_KEPT = 64  #: What is made from a seed is remembered for so many of them.

_PERIOD = 12_251  # a prime, so that no two slots of a frame hold the same junk


def junk_registers(cpu: Cpu, abi: Abi, seed: int) -> dict[str, int]:
    """A value for each whole register that means nothing on entry."""
    from random import Random

    random, kept = Random(seed), abi.set_on_entry.union(cpu.aliases)
    return {name: random.getrandbits(bits) if seed else 0 for name, bits in cpu.registers.items() if name not in kept}


@lru_cache(SEEDS_KEPT)
def junk_bytes(seed: int) -> bytes:
    """Bytes to repeat over the stack."""
    if not seed:
        return bytes(_PERIOD)
    from random import Random

    return Random(seed).randbytes(_PERIOD)
