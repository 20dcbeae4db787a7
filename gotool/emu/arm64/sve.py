"""SVE. unicorn runs its first version, at any vector length, but not SVE2.

While SVE is on, every NEON instruction must also clear the rest of its Z register. So it is off until the first SVE
instruction traps, as under Linux.
"""

from __future__ import annotations

from gotool.emu.cpu import ILLEGAL, UNSUPPORTED, Stop
from gotool.emu.sieve import Sieve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from gotool.emu.arm64.host import Arm64Host

_CPACR_EL1, _CPTR_EL3 = (3, 0, 1, 0, 2), (3, 6, 1, 1, 2)
_ZCR = ((3, 6, 1, 2, 0), (3, 4, 1, 2, 0), (3, 0, 1, 2, 0))  # Each of EL3, EL2 and EL1 can shorten the vectors.
_SVE_AND_NEON, _SVE_BELOW_EL3 = 3 << 16 | 3 << 20, 1 << 8
_REFRESH = 0xD51B_D05F  # MSR ZR, TPIDR_EL0, after which unicorn looks at the system registers again.
_TPIDR_EL0 = (3, 3, 13, 0, 2)
ACCESSES = Sieve.of_top_bytes(bytes.fromhex("84 85 a4 a5 c4 c5 e4 e5"))  #: The top bytes of the loads and stores.
_GAP = 4096  # Accesses that are nearer than this share a hook, since unicorn searches its hooks one by one.
_LENGTHS = {"vl16": 16, "vl32": 32, "vl64": 64}


def is_sve(word: int) -> bool:
    return word & 0x1E00_0000 == 0x0400_0000


def stretches_of(accesses: Iterable[int]) -> list[range]:
    """A few ranges that hold all of some ascending addresses."""
    stretches: list[range] = []
    for pc in accesses:
        first = stretches.pop().start if stretches and pc - stretches[-1].stop < _GAP else pc
        stretches.append(range(first, pc + 1))
    return stretches


def may_not_fault(word: int) -> bool:
    """Whether it is a load that stops short of a fault, LDFF1 or LDNF1. unicorn gives those wrong values."""
    is_contiguous = word & 0xFE00_E000 == 0xA400_6000 or word & 0xFE10_E000 == 0xA410_A000
    is_replicating, is_prefetch = word & 0xFE40_8000 == 0x8440_8000, word & 0xFFC0_8000 == 0x85C0_0000
    return is_contiguous or (word & 0xBE00_2000 == 0x8400_2000 and not is_replicating and not is_prefetch)


def vector_length(features: Collection[str]) -> int:
    """The bytes in a Z register, or 0 for a CPU without SVE."""
    return next((size for name, size in _LENGTHS.items() if name in features), 16) if "sve" in features else 0


def refusal(cpu: Arm64Host, pc: int) -> Stop:
    """The end of a run at an SVE instruction that unicorn must not or cannot run."""
    return Stop(UNSUPPORTED if "sve" in cpu.features else ILLEGAL, pc)


def turn_on(cpu: Arm64Host) -> bool:
    """Turn SVE on. Returns False if SVE was on already, or the CPU lacks it."""
    length = vector_length(cpu.features)
    if not length or cpu.read_system(_CPACR_EL1) == _SVE_AND_NEON:
        return False
    cpu.write_system(_CPTR_EL3, _SVE_BELOW_EL3)
    cpu.write_system(_CPACR_EL1, _SVE_AND_NEON)
    for register in _ZCR:
        cpu.write_system(register, length // 16 - 1)
    thread_pointer = cpu.read_system(_TPIDR_EL0)
    cpu.execute(_REFRESH)
    cpu.write_system(_TPIDR_EL0, thread_pointer)
    return True
