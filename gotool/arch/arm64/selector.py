"""Instruction selection for arm64."""

from gotool.arch.abi import numbered
from gotool.arch.selector import Selector, each

_WIDTHS = "i8=B u8=BU i16=H u16=HU i32=W u32=WU i64=D u64=D"
_FLOATS = "f32=S f64=D"
_CONDITIONS = "eq=EQ ne=NE lt=LT ge=GE ltu=LO geu=HS"
_TEMPLATES = {
    **each("{}", "{} b, a, d", "add=ADD sub=SUB mul=MUL mulhu=UMULH div=SDIV divu=UDIV rem=REM remu=UREM"),
    **each("{}", "{} b, a, d", "and=AND or=ORR xor=EOR andn=BIC shl=LSL shr=LSR sar=ASR rotr32=RORW rotr64=ROR"),
    "clz": "CLZ a, d",
    "move": "MOVD a, d",
    "move.float": "FMOVD a, d",
    "address": "MOVD m, d",
    **each("extend.{}", "MOV{} a, d", _WIDTHS),
    **each("load.{}", "MOV{} m, d", _WIDTHS),
    **each("store.{}", "MOV{} a, m", _WIDTHS.replace("U", "")),
    **each("load.{}", "FMOV{} m, d", _FLOATS),
    **each("store.{}", "FMOV{} a, m", _FLOATS),
    **each("set.{}", "CMP b, a; CSET {}, d", _CONDITIONS),
    **each("branch.{}", "CMP b, a; B{} L", _CONDITIONS),
    "call": "MOVD (R26), t; CALL (R19)",
    **each("{}.f32", "F{}S b, a, d", "add=ADD sub=SUB mul=MUL div=DIV"),
    **each("{}.f64", "F{}D b, a, d", "add=ADD sub=SUB mul=MUL div=DIV"),
    **each("neg.{}", "FNEG{} a, d", _FLOATS),
    **each("sqrt.{}", "FSQRT{} a, d", _FLOATS),
    **each("fma.{}", "FMADD{} b, c, a, d", _FLOATS),
    **each("{}.f32", "FCMPS b, a; CSET {}, d", "eq=EQ lt=MI le=LS"),
    **each("{}.f64", "FCMPD b, a; CSET {}, d", "eq=EQ lt=MI le=LS"),
    **each("to.{}", "FCVT{} a, d", "f32.f64=SD f64.f32=DS"),
    **each("to.{}", "{} a, d", "i64.f32=SCVTFS i64.f64=SCVTFD u64.f32=UCVTFS u64.f64=UCVTFD"),
    **each("to.f32.{}", "FCVTZ{} a, d", "i64=SS u64=US i32=SSW u32=USW"),
    **each("to.f64.{}", "FCVTZ{} a, d", "i64=SD u64=UD i32=SDW u32=UDW"),
}


class Arm64Selector(Selector):
    integers = numbered("R", (*range(16), *range(20, 26)))
    floats = numbered("F", range(28))
    integer_scratch = ("R16", "R17", "R19")
    float_scratch = ("F28", "F29", "F30", "F31")
    templates = _TEMPLATES
    immediates = {
        **dict.fromkeys(("add", "sub", "and", "or", "xor"), range(1, 4096)),
        **dict.fromkeys((op for op in _TEMPLATES if op.startswith(("set.", "branch."))), range(4096)),
        **dict.fromkeys(("shl", "shr", "sar", "rotr64"), range(1, 64)),
        "rotr32": range(1, 32),
    }


SELECTOR = Arm64Selector()
