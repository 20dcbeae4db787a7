"""Linux on loong64."""

from __future__ import annotations

from gotool.arch.linux import PC, Linux


class Loong64Linux(Linux):
    number_register = "R11"
    arguments = tuple(f"R{n}" for n in range(4, 10))
    has_restorer = False
    context = (PC, *[f"R{n}" for n in range(32)])
    context_bytes = 464
    capabilities = {  # noqa: RUF012
        "": (0, 1, 2, 3),  # CPUCFG, atomics, unaligned accesses and floating point
        "lsx": (4,),
        "lasx": (5,),
        "crc32": (6,),
    }


LINUX = Loong64Linux
