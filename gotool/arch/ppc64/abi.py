"""Go's calling conventions on ppc64."""

from types import MappingProxyType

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

    scratch = ("R20", "R21")
    move = "MOVD"
    float_move = "FMOVD"
    load_address = "MOVD ${high}, {0}; SLD $30, {0}; ORIS $({low}>>16), {0}; OR $({low}&0xffff), {0}"
    branch_if_zero = "CMP {0}, $0; BEQ {1}"
    call_through = "MOVD {0}, CTR; CALL (CTR)"
    jump_through = "MOVD {0}, CTR; JMP (CTR)"
    restore_fixed = "XOR R0, R0"
    loads = MappingProxyType(
        {
            "VS": "ADD ${at}, {base}, {spare}; LXVD2X ({spare})(R0), VS{n}",
            "V": "ADD ${at}, {base}, {spare}; LXVD2X ({spare})(R0), V{n}",
            "CR": "MOVD {at}({base}), {spare}; MOVW {spare}, CR",
            "XER": "MOVD {at}({base}), {spare}; MOVD {spare}, XER",
        }
    )
    high_word_first = True


ABI = Ppc64Abi()
