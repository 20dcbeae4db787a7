"""Linux on ppc64 and ppc64le."""

from __future__ import annotations

from gotool.arch.linux import FAULT_ADDRESS, PC, UNUSED, Linux


class Ppc64Linux(Linux):
    number_register = "R0"
    arguments = tuple(f"R{n}" for n in range(3, 9))
    has_generic_numbers = False
    error_flag = "CR", 1 << 28  # CR0's summary overflow
    open_directory, open_no_follow = 0x4000, 0x8000
    stat_format = "QQQIII4xQqqq6q24x"
    stat_fields = "dev ino nlink mode uid gid rdev size blksize blocks"
    context_offset, context_pointer = 232, 224
    context = (
        *[f"R{n}" for n in range(32)],
        PC,
        UNUSED,
        UNUSED,
        "CTR",
        "LR",
        "XER",
        "CR",
        UNUSED,
        UNUSED,
        FAULT_ADDRESS,
    )
    context_bytes = 1696
    entry_register = "R12"
    capabilities = {  # noqa: RUF012
        "": (7, 8, 27, 28, 30, 64 + 25, 64 + 31),  # VSX, ISA 2.06, floats, VMX, 64 bits, vector crypto and ISA 2.07
        "power9": (64 + 21, 64 + 23),  # DARN and ISA 3.0
        "power10": (64 + 18,),  # ISA 3.1
    }


LINUX = Ppc64Linux
