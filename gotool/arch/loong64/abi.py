"""Go's calling conventions on loong64."""

from types import MappingProxyType

from gotool.arch.abi import Abi, numbered


class Loong64Abi(Abi):
    integer_arguments = numbered("R", range(4, 20))
    float_arguments = numbered("F", range(16))
    stack_pointer = "R3"
    link = "R1"
    g = "R22"
    closure = "R29"
    fixed = ("R0", "R2", "FCSR0")

    scratch = ("R20", "R21")
    move = "MOVV"
    float_move = "MOVD"
    load_address = "MOVV $({high}<<30|{low}), {0}"
    branch_if_zero = "BEQ {0}, {1}"
    loads = MappingProxyType(
        {
            "X": "ADDV ${at}, {base}, {spare}; XVMOVQ ({spare}), X{n}",
            "FCC": "MOVV {at}({base}), {spare}; MOVV {spare}, FCC{n}",
        }
    )


ABI = Loong64Abi()
