"""Rules for the integer instructions. One that works on words extends its result's sign to 64 bits."""

from __future__ import annotations

from functools import partial

from gotool.emu.loong64 import host
from gotool.emu.loong64.causes import OUT_OF_BOUNDS, RESERVED
from gotool.emu.loong64.host import ZR, condition, constant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.loong64.emitter import Emitter, Rule
    from gotool.emu.loong64.instruction import Instruction
    from gotool.obj.addr import Addr

_BINARY = {
    "add": "ADD",
    "sub": "SUB",
    "mul": "MUL",
    "sll": "LSL",
    "srl": "LSR",
    "sra": "ASR",
    "rotr": "ROR",
    "and": "AND",
    "or": "ORR",
    "xor": "EOR",
    "andn": "BIC",
    "orn": "ORN",
}

#: Host instructions to apply in turn. A reversal's type is here its whole name, and not a size.
_UNARY = {
    "clz": "CLZ",
    "clo": "MVN CLZ",
    "ctz": "RBIT CLZ",
    "cto": "MVN RBIT CLZ",
    "bitrev": "RBIT",
    "revb.2h": "REV16W SXTW",
    "revb.4h": "REV16",
    "revb.2w": "REV32",
    "revb.d": "REV",
    "revh.2w": "REV32 REV16",
    "revh.d": "REV REV16",
    "bitrev.4b": "RBITW REVW SXTW",
    "bitrev.8b": "RBIT REV",
    "ext.w.b": "SXTB",
    "ext.w.h": "SXTH",
}


def _sized(mnemonic: str, instruction: Instruction) -> str:
    return mnemonic + "W" if instruction.size == 4 else mnemonic


def _extend(out: Emitter, instruction: Instruction, target: Addr) -> None:
    if instruction.size == 4:
        out.emit("SXTW", target, target)


def _result(out: Emitter, instruction: Instruction, mnemonic: str, *sources: Addr) -> None:
    """End with a host instruction of the guest one's width."""
    target = out.target(instruction.d)
    out.emit(_sized(mnemonic, instruction), *sources, target)
    _extend(out, instruction, target)


def _binary(out: Emitter, instruction: Instruction) -> None:
    _result(out, instruction, _BINARY[instruction.stem], out.source(instruction.k), out.source(instruction.j))


def _with_constant(mnemonic: str, out: Emitter, instruction: Instruction, scale: int = 1) -> None:
    value = instruction.imm * scale
    if value < 0:  # only a sum's constant is signed
        mnemonic, value = "SUB", -value
    source, target = out.source(instruction.j), out.target(instruction.d)
    out.emit_constant(_sized(mnemonic, instruction), value, source, target)
    _extend(out, instruction, target)


def _unary(out: Emitter, instruction: Instruction) -> None:
    value, target = out.source(instruction.j), out.target(instruction.d)
    by_name = _UNARY.get(instruction.name)
    for mnemonic in (by_name or _UNARY[instruction.stem]).split():
        out.emit(mnemonic if by_name else _sized(mnemonic, instruction), value, target)
        value = target
    if not by_name:
        _extend(out, instruction, target)


def _nor(out: Emitter, instruction: Instruction) -> None:
    _result(out, instruction, "MVN", out.compute("ORR", out.source(instruction.k), out.source(instruction.j)))


def _less_than(out: Emitter, instruction: Instruction) -> None:
    if instruction.stem.endswith("i"):
        out.emit_constant("CMP", instruction.imm, out.source(instruction.j))
    else:
        out.emit("CMP", out.source(instruction.k), out.source(instruction.j))
    _result(out, instruction, "CSET", condition("LO" if "u" in instruction.stem else "LT"))


def _mask(keep: str, out: Emitter, instruction: Instruction) -> None:
    out.emit("CMP", ZR, out.source(instruction.k))
    _result(out, instruction, "CSEL", condition(keep), out.source(instruction.j), ZR)


def _multiply_high(out: Emitter, instruction: Instruction) -> None:
    sign = "S" if instruction.is_signed(0) else "U"
    k, j, target = out.source(instruction.k), out.source(instruction.j), out.target(instruction.d)
    if instruction.size == 8:
        out.emit(sign + "MULH", k, j, target)
    else:
        out.emit(sign + "MULL", k, j, target)
        out.emit("ASR", constant(32), target, target)


def _multiply_wide(out: Emitter, instruction: Instruction) -> None:
    mnemonic = "SMULL" if instruction.is_signed(1) else "UMULL"
    _result(out, instruction, mnemonic, out.source(instruction.k), out.source(instruction.j))


def _divide(out: Emitter, instruction: Instruction) -> None:
    """Dividing by zero does not trap, and may give anything. As under qemu, it is like dividing by one."""
    k, j = out.source(instruction.k), out.source(instruction.j)
    result = out.compute(_sized("SDIV" if instruction.is_signed(0) else "UDIV", instruction), k, j)
    if instruction.stem == "mod":
        out.emit("MSUB", k, j, result, result)
    out.emit(_sized("CMP", instruction), ZR, k)
    _result(out, instruction, "CSEL", condition("NE"), result, ZR if instruction.stem == "mod" else j)


def _shift_and_add(out: Emitter, instruction: Instruction) -> None:
    sources = host.shifted(out.source(instruction.j), instruction.imm), out.source(instruction.k)
    if instruction.is_signed(0):
        _result(out, instruction, "ADD", *sources)
    else:
        out.emit("ADDW", *sources, out.target(instruction.d))


def _pick_bytes(out: Emitter, instruction: Instruction) -> None:
    high = out.source(instruction.k)
    low = out.source(instruction.j) if instruction.imm else high
    _result(out, instruction, "EXTR", constant(-instruction.imm % instruction.size * 8), low, high)


def _bit_string(out: Emitter, instruction: Instruction) -> None:
    first, last = instruction.operands["lsb"], instruction.operands["msb"]
    if last < first:
        out.trap(RESERVED)
    elif instruction.stem == "bstrpick":
        _result(out, instruction, "UBFM", constant(first), out.source(instruction.j), constant(last))
    else:
        source, target = out.source(instruction.j), out.updated(instruction.d)
        out.emit("BFM", constant(-first % 64), source, constant(last - first), target)
        _extend(out, instruction, target)


def _upper_word(out: Emitter, instruction: Instruction) -> None:
    upper = out.load_constant(instruction.imm, out.temporary())
    out.emit("BFM", constant(32), upper, constant(31), out.updated(instruction.d))


def _upper_twelve(out: Emitter, instruction: Instruction) -> None:
    lower = out.compute("AND", constant((1 << 52) - 1), out.source(instruction.j))
    out.emit_constant("ORR", instruction.imm << 52, lower, out.target(instruction.d))


def _upper_twenty(out: Emitter, instruction: Instruction) -> None:
    out.load_constant(instruction.imm << 12, out.target(instruction.d))


def _checksum(out: Emitter, instruction: Instruction) -> None:
    mnemonic = ("CRC32C" if instruction.stem == "crcc" else "CRC32") + {"d": "X"}.get(
        instruction.types[1], instruction.types[1].upper()
    )
    message, checksum, target = out.source(instruction.j), out.source(instruction.k), out.target(instruction.d)
    out.emit(mnemonic, message, checksum, target)
    _extend(out, instruction, target)


def check_bound(out: Emitter, instruction: Instruction) -> None:
    """Trap unless rj is above rk, or for a name that ends in `le` at most rk."""
    mark = out.mark()
    out.emit("CMP", out.source(instruction.k), out.source(instruction.j))
    out.trap_unless("LS" if instruction.stem.endswith("le") else "HI", OUT_OF_BOUNDS)
    out.release(mark)


RULES: dict[str, Rule] = {
    **dict.fromkeys(_BINARY, _binary),
    **{
        stem + "i": partial(_with_constant, _BINARY[stem])
        for stem in ("add", "and", "or", "xor", "sll", "srl", "sra", "rotr")
    },
    **{name.partition(".")[0]: _unary for name in _UNARY},
    **dict.fromkeys(("slt", "sltu", "slti", "sltui"), _less_than),
    **dict.fromkeys(("div", "mod"), _divide),
    **dict.fromkeys(("bstrins", "bstrpick"), _bit_string),
    **dict.fromkeys(("crc", "crcc"), _checksum),
    **dict.fromkeys(("asrtle", "asrtgt"), check_bound),
    "addu16i": partial(_with_constant, "ADD", scale=1 << 16),
    "nor": _nor,
    "maskeqz": partial(_mask, "NE"),
    "masknez": partial(_mask, "EQ"),
    "mulh": _multiply_high,
    "mulw": _multiply_wide,
    "alsl": _shift_and_add,
    "bytepick": _pick_bytes,
    "lu12i": _upper_twenty,
    "lu32i": _upper_word,
    "lu52i": _upper_twelve,
}
