"""Instruction selection for loong64."""

from gotool.arch.abi import numbered
from gotool.arch.selector import Selector, each

_WIDTHS = "i8=B u8=BU i16=H u16=HU i32=W u32=WU i64=V u64=V f32=F f64=D"
_FLOATS = "f32=F f64=D"
_TEMPLATES = {
    **each("{}", "{} b, a, d", "add=ADDV sub=SUBV mul=MULV mulhu=MULHVU div=DIVV divu=DIVVU rem=REMV remu=REMVU"),
    **each("{}", "{} b, a, d", "and=AND or=OR xor=XOR andn=ANDN shl=SLLV shr=SRLV sar=SRAV rotr64=ROTRV"),
    "rotr32": "ROTR b, a, t; MOVWU t, d",
    "clz": "CLZV a, d",
    "move": "MOVV a, d",
    "move.float": "MOVD a, d",
    "address": "MOVV m, d",
    **each("extend.{}", "MOV{} a, d", _WIDTHS),
    **each("load.{}", "MOV{} m, d", _WIDTHS),
    **each("store.{}", "MOV{} a, m", _WIDTHS.replace("U", "")),
    **each("set.{}", "{} b, a, d", "lt=SGT ltu=SGTU"),
    "set.eq": "XOR b, a, t; SGTU $1, t, d",
    "set.ne": "XOR b, a, t; SGTU t, R0, d",
    **each("branch.{}", "{} a, b, L", "eq=BEQ ne=BNE lt=BLT ge=BGE ltu=BLTU geu=BGEU"),
    "call": "MOVV (R29), t; CALL (R20)",
    **each("{}.f32", "{}F b, a, d", "add=ADD sub=SUB mul=MUL div=DIV"),
    **each("{}.f64", "{}D b, a, d", "add=ADD sub=SUB mul=MUL div=DIV"),
    **each("neg.{}", "NEG{} a, d", _FLOATS),
    **each("sqrt.{}", "SQRT{} a, d", _FLOATS),
    **each("fma.{}", "FMADD{} c, b, a, d", _FLOATS),
    **each("{}.f32", "CMP{}F b, a, FCC0; MOVV FCC0, d", "eq=EQ lt=GT le=GE"),
    **each("{}.f64", "CMP{}D b, a, FCC0; MOVV FCC0, d", "eq=EQ lt=GT le=GE"),
    **each("to.{}", "MOV{} a, d", "f32.f64=FD f64.f32=DF"),
    **each("to.i64.{}", "MOVV a, f; MOVV{} f, d", _FLOATS),
    **each("to.{}", "TRUNC{} a, f; MOV{} f, d", "f32.i64=FV,V f64.i64=DV,V f32.i32=FW,W f64.i32=DW,W"),
}


class Loong64Selector(Selector):
    integers = numbered("R", (*range(4, 20), *range(24, 29)))
    floats = numbered("F", range(28))
    integer_scratch = ("R23", "R31", "R20")
    float_scratch = ("F28", "F29", "F30", "F31")
    templates = _TEMPLATES
    immediates = {
        "add": range(-2048, 2048),
        **dict.fromkeys(("and", "or", "xor", "set.eq", "set.ne", "set.lt", "set.ltu"), range(1, 2048)),
        **dict.fromkeys(("shl", "shr", "sar", "rotr64"), range(1, 64)),
        "rotr32": range(1, 32),
    }


SELECTOR = Loong64Selector()
