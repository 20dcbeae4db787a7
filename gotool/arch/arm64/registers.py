"""arm64's registers, by Go's names. An F register is the low part of the V register with its number."""

from __future__ import annotations

from gotool.obj.addr import Register

# Go refuses the plain names of these two, so that nobody uses them by accident.
_RENAMED = {18: "R18_PLATFORM", 28: "g"}

R = [Register(_RENAMED.get(number, f"R{number}"), "R", number, (f"R{number}",)) for number in range(31)]
F = [Register(f"F{number}", "F", number, (f"V{number}",)) for number in range(32)]
V = [Register(f"V{number}", "V", number, size=16) for number in range(32)]

# Number 31 is one or the other, depending on the instruction.
ZR = Register("ZR", "R", 31, ())
RSP = Register("RSP", "R", 31)

TEMPORARY = R[27]
GOROUTINE = R[28]
FRAME_POINTER = R[29]
LINK = R[30]

BY_NAME = {register.name: register for register in (*R, *F, *V, ZR, RSP)} | {"LR": LINK}


def go_name(name: str) -> str:
    """What Go calls a register that has been given its name from the manual, or one that Go refuses."""
    bank, digits = name[0].upper(), name[1:]
    if name.upper() in ("XZR", "WZR", "R31"):
        return "RSP or ZR" if bank == "R" else "ZR"
    if not digits.isdecimal() or len(digits) > 2:
        return ""
    registers = R if bank in "RXW" else F if bank in "SDQ" else []
    return registers[int(digits)].name if int(digits) < len(registers) else ""
