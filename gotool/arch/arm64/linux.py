"""Linux on arm64."""

from __future__ import annotations

from gotool.arch.linux import FAULT_ADDRESS, PC, Linux


class Arm64Linux(Linux):
    number_register = "R8"
    arguments = tuple(f"R{n}" for n in range(6))
    open_directory, open_no_follow = 0x4000, 0x8000
    context = (FAULT_ADDRESS, *[f"R{n}" for n in range(31)], "RSP", PC, "NZCV")
    context_bytes = 4560
    capabilities = {  # noqa: RUF012
        "": (0, 1, 11),  # floating point, vectors, and the feature registers
        "aes": (3, 4),
        "sha1": (5,),
        "sha2": (6,),
        "crc": (7,),
        "lse": (8,),
        "fp16": (9, 10),
        "rdm": (12,),
        "jscvt": (13,),
        "fcma": (14,),
        "rcpc": (15,),
        "sha3": (17,),
        "sm3": (18,),
        "sm4": (19,),
        "dotprod": (20,),
        "sha512": (21,),
        "sve": (22,),
        "fhm": (23,),
        "dit": (24,),
        "rcpc2": (26,),
        "flagm": (27,),
        "frintts": (64 + 8,),
    }


LINUX = Arm64Linux
