"""Instruction selection for ppc64 and ppc64le. A float32 in a register has the format of a float64."""

from gotool.arch.abi import numbered
from gotool.arch.selector import Selector, each

_WIDTHS = "i8=B u8=BZ i16=H u16=HZ i32=W u32=WZ i64=D u64=D"
_FLOATS = "f32=S f64="
# ISEL takes the number of a condition bit: 0 is "less", 1 "greater" and 2 "equal". R0 holds zero.
_SET = "MOVD $1, t; ISEL ${}, t, R0, d"
_TEMPLATES = {
    **each("{}", "{} b, a, d", "add=ADD sub=SUB mul=MULLD mulhu=MULHDU div=DIVD divu=DIVDU"),
    **each("{}", "{} b, a, t; MULLD b, t, t; SUB t, a, d", "rem=DIVD remu=DIVDU"),
    **each("{}", "{} b, a, d", "and=AND and$=ANDCC or=OR xor=XOR andn=ANDN shl=SLD shr=SRD sar=SRAD"),
    **each("{}", "{} b, a, d", "rotl32=ROTLW rotl64=ROTL"),
    "clz": "CNTLZD a, d",
    "move": "MOVD a, d",
    "move.float": "FMOVD a, d",
    "address": "MOVD m, d",
    **each("extend.{}", "MOV{} a, d", _WIDTHS),
    **each("load.{}", "MOV{} m, d", _WIDTHS),
    **each("store.{}", "MOV{} a, m", _WIDTHS.replace("Z", "")),
    **each("load.{}", "FMOV{} m, d", "f32=S f64=D"),
    **each("store.{}", "FMOV{} a, m", "f32=S f64=D"),
    **each("set.{}", "{} a, b; " + _SET, "lt=CMP,0 ltu=CMPU,0 eq=CMP,2"),
    "set.ne": "CMP a, b; MOVD $1, t; ISEL $2, R0, t, d",
    **each("branch.{}", "{} a, b; {} L", "eq=CMP,BEQ ne=CMP,BNE lt=CMP,BLT ge=CMP,BGE ltu=CMPU,BLT geu=CMPU,BGE"),
    "call": "MOVD (R11), R12; MOVD R12, CTR; CALL CTR",
    **each("{}.f32", "F{}S b, a, d", "add=ADD sub=SUB mul=MUL div=DIV"),
    **each("{}.f64", "F{} b, a, d", "add=ADD sub=SUB mul=MUL div=DIV"),
    **dict.fromkeys(("neg.f32", "neg.f64"), "FNEG a, d"),
    **each("sqrt.{}", "FSQRT{} a, d", _FLOATS),
    **each("fma.{}", "FMADD{} a, c, b, d", _FLOATS),
    **each("{}", "FCMPU a, b; " + _SET, "eq.f32=2 eq.f64=2 lt.f32=0 lt.f64=0"),
    **dict.fromkeys(("le.f32", "le.f64"), "FCMPU a, b; CROR CR0LT, CR0EQ, CR0EQ; " + _SET.format(2)),
    "to.f32.f64": "FMOVD a, d",
    "to.f64.f32": "FRSP a, d",
    **each("to.i64.{}", "MTVSRD a, f; FCFID{} f, d", _FLOATS),
    **each("to.{}", "FCTI{}Z a, f; MFVSRD f, d", "f32.i64=D f64.i64=D f32.i32=W f64.i32=W"),
}


class Ppc64Selector(Selector):
    integers = numbered("R", (*range(3, 11), *range(14, 28)))
    floats = numbered("F", range(1, 28))
    integer_scratch = ("R28", "R29", "R12")
    float_scratch = ("F28", "F29", "F30", "F31")
    templates = _TEMPLATES
    immediates = {
        "add": range(-32768, 32768),
        **dict.fromkeys(("and", "or", "xor"), range(1, 32768)),
        **dict.fromkeys((op for op in _TEMPLATES if op.startswith(("set.", "branch."))), range(32768)),
        **dict.fromkeys(("shl", "shr", "sar", "rotl64"), range(1, 64)),
        "rotl32": range(1, 32),
    }


SELECTOR = Ppc64Selector()
