"""Go's calling conventions on loong64."""

from gotool.arch.abi import Abi, numbered


class Loong64Abi(Abi):
    integer_arguments = numbered("R", range(4, 20))
    float_arguments = numbered("F", range(16))
    stack_pointer = "R3"
    link = "R1"
    g = "R22"
    closure = "R29"
    fixed = ("R0", "R2", "FCSR0")


ABI = Loong64Abi()
