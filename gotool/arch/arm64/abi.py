"""Go's calling conventions on arm64."""

from gotool.arch.abi import Abi, numbered


class Arm64Abi(Abi):
    integer_arguments = numbered("R", range(16))
    float_arguments = numbered("F", range(16))
    stack_pointer = "RSP"
    link = "R30"
    g = "R28"
    closure = "R26"
    frame_pointer = "R29"
    fixed = ("FPCR", "FPSR")


ABI = Arm64Abi()
