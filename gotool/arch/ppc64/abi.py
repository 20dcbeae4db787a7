"""Go's calling conventions on ppc64."""

from gotool.arch.abi import Abi, numbered


class Ppc64Abi(Abi):
    integer_arguments = numbered("R", (*range(3, 11), *range(14, 18)))
    float_arguments = numbered("F", range(1, 13))
    stack_pointer = "R1"
    link = "LR"
    g = "R30"
    closure = "R11"
    fixed = ("R0", "R2", "R13", "FPSCR", "VSCR")
    frame_header = 32
    widens_float32 = True


ABI = Ppc64Abi()
