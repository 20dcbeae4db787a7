"""loong64's registers, by Go's names."""

from __future__ import annotations

from gotool.obj.addr import Register

GENERAL = [Register("g" if number == 22 else f"R{number}", "R", number, None if number else ()) for number in range(32)]
# Fn is the low 64 bits of Vn, which is the low 128 bits of Xn.
FLOAT, LSX, LASX = (
    [Register(f"{bank}{n}", bank, n, (f"F{n}",), size) for n in range(32)]
    for bank, size in (("F", 8), ("V", 16), ("X", 32))
)
CONDITION = [Register(f"FCC{number}", "FCC", number, size=1) for number in range(8)]
# FCSR1 to FCSR3 are parts of FCSR0.
CONTROL = [Register(f"FCSR{number}", "FCSR", number, ("FCSR0",), 4) for number in range(4)]

BANKS = {"R": GENERAL, "F": FLOAT, "V": LSX, "X": LASX, "FCC": CONDITION, "FCSR": CONTROL}
REGISTERS = {register.name: register for bank in BANKS.values() for register in bank}

ZERO = GENERAL[0]
LINK = GENERAL[1]
STACK_POINTER = GENERAL[3]
GOROUTINE = GENERAL[22]
TEMPORARY = GENERAL[30]
