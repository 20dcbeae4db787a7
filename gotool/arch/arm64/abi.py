"""Go's calling conventions on arm64."""

from types import MappingProxyType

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

    scratch = ("R16", "R17")
    move = "MOVD"
    float_move = "FMOVD"
    load_address = "MOVD $({high}<<30|{low}), {0}"
    branch_if_zero = "CBZ {0}, {1}"
    loads = MappingProxyType({"V": "FMOVQ {at}({base}), F{n}", "NZCV": "MOVD {at}({base}), {spare}; MSR {spare}, NZCV"})


ABI = Arm64Abi()
