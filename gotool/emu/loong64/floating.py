"""Rules for floating point, scalar and vector alike: each operation is written for one element.

The host computes the same results as the guest when rounding to nearest, but its exception flags differ. So
arithmetic is translated only while nobody looks at FCSR. Otherwise, `interpreter` does it all.
"""

from __future__ import annotations

from functools import partial

from gotool.emu.loong64 import host
from gotool.emu.loong64.causes import INTERPRET
from gotool.emu.loong64.float_forms import FloatForm, operation_of
from gotool.emu.loong64.host import LETTERS, ZR, F, condition, constant, element
from gotool.emu.loong64.registers import LANE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.emu.loong64.emitter import Emitter, Rule
    from gotool.emu.loong64.instruction import Instruction
    from gotool.obj.addr import Addr

#: The host conditions, any of which means that a comparison found one of the relations.
_CONDITIONS = {
    "": (),
    "<": ("MI",),
    "=": ("EQ",),
    "<=": ("LS",),
    "<>": ("MI", "GT"),
    "<=>": ("VC",),
    "?": ("VS",),
    "<?": ("LT",),
    "=?": ("EQ", "VS"),
    "<=?": ("LE",),
    "<>?": ("NE",),
}
_FRACTION_BITS = {4: 23, 8: 52}
_ROUNDINGS = {"": "FRINTN", "rne": "FRINTN", "rz": "FRINTZ", "rp": "FRINTP", "rm": "FRINTM"}


class _Element:
    """Computes one element. Operands are host vectors that start with one, and each result is a host operand."""

    def __init__(self, out: Emitter, instruction: Instruction, form: FloatForm) -> None:
        self.out = out
        self.instruction = instruction
        self.form = form
        self.letter = LETTERS[form.source_size]
        self.result = out.vector_temporary()

    def apply(self, mnemonic: str, *sources: Addr) -> Addr:
        self.out.emit(mnemonic, *sources, F[self.result])
        return element(self.result, self.form.result_size, 0)

    def simple(self, *operands: int, mnemonic: str) -> Addr:
        return self.apply(mnemonic + self.letter, *[F[operand] for operand in reversed(operands)])

    def reciprocal(self, a: int) -> Addr:
        one = self.out.vector_temporary()
        self.out.emit("FMOV" + self.letter, host.ONE, F[one])
        return self.simple(one, a, mnemonic="FDIV")

    def reciprocal_root(self, a: int) -> Addr:
        self.simple(a, mnemonic="FSQRT")
        return self.reciprocal(self.result)

    def fused(self, a: int, b: int, c: int, *, mnemonic: str, negate: bool = False) -> Addr:
        value = self.simple(a, c, b, mnemonic=mnemonic)
        # The host would choose another NaN, or give it another sign.
        self.out.emit("FCMP" + self.letter, F[self.result], F[self.result])
        self.out.trap_unless("VC", INTERPRET)
        return self.simple(self.result, mnemonic="FNEG") if negate else value

    def compare(self, a: int, b: int) -> Addr:
        self.out.emit("FCMP" + self.letter, F[b], F[a])
        masks = [self.out.compute("CSETM", condition(name)) for name in _CONDITIONS[self.form.relations]]
        return self.out.compute("ORR", *masks) if len(masks) > 1 else masks[0] if masks else ZR

    def round_to_integral(self, a: int) -> Addr:
        return self.simple(a, mnemonic=_ROUNDINGS[self.form.rounding])

    def to_integer(self, a: int) -> Addr:
        self.round_to_integral(a)
        sign, width = "S" if self.instruction.is_signed(0) else "U", "W" if self.form.result_size == 4 else ""
        return self.out.compute(f"FCVTZ{sign}{self.letter}{width}", F[self.result])

    def from_integer(self, a: int) -> Addr:
        sign, width = "S" if self.instruction.is_signed(-1) else "U", "W" if self.form.source_size == 4 else ""
        number = self.out.extract(a, self.form.source_size, 0)
        return self.apply(f"{sign}CVTF{width}{LETTERS[self.form.result_size]}", number)

    def from_float(self, a: int) -> Addr:
        return self.apply(f"FCVT{self.letter}{LETTERS[self.form.result_size]}", F[a])

    def classify(self, a: int) -> Addr:
        """One bit: two for NaNs, then infinite, normal, subnormal and zero, negative and then positive."""
        out, size = self.out, self.form.source_size
        least_normal = 1 << _FRACTION_BITS[size]
        infinity = (1 << 8 * size - 1) - least_normal
        magnitude = out.extract(a, size, 0, is_signed=True)
        position = out.compute("MVN", magnitude)
        out.emit("LSR", constant(63), position, position)
        out.emit("LSL", constant(2), position, position)
        out.emit("ADD", constant(2), position, position)
        out.emit("UBFM", constant(0), magnitude, constant(8 * size - 2), magnitude)
        for bound in (1, least_normal, infinity):
            out.emit_constant("CMP", bound, magnitude)
            out.emit("CINC", condition("LO"), position, position)
        out.emit("CSEL", condition("HI"), ZR, position, position)
        out.emit_constant("CMP", infinity | least_normal >> 1, magnitude)
        out.emit("CINC", condition("HS"), position, position)
        return out.compute("LSL", position, out.load_constant(1, magnitude))

    def copy_sign(self, a: int, b: int) -> Addr:
        size = self.form.source_size
        result = self.out.extract(b, size, 0)
        self.out.emit("BFM", constant(0), self.out.extract(a, size, 0), constant(8 * size - 2), result)
        return result


#: These only look at bits, and so never touch FCSR.
_BITWISE: dict[str, Callable[..., Addr]] = {
    **{name: partial(_Element.simple, mnemonic=name.upper()) for name in ("fmov", "fabs", "fneg")},
    "fclass": _Element.classify,
    "fcopysign": _Element.copy_sign,
}
_OPERATIONS: dict[str, Callable[..., Addr]] = {
    **_BITWISE,
    **{name: partial(_Element.simple, mnemonic=name.upper()) for name in ("fadd", "fsub", "fmul", "fdiv", "fsqrt")},
    "fmax": partial(_Element.simple, mnemonic="FMAXNM"),
    "fmin": partial(_Element.simple, mnemonic="FMINNM"),
    "fmadd": partial(_Element.fused, mnemonic="FMADD"),
    "fmsub": partial(_Element.fused, mnemonic="FNMSUB"),
    "fnmadd": partial(_Element.fused, mnemonic="FMADD", negate=True),
    "fnmsub": partial(_Element.fused, mnemonic="FNMSUB", negate=True),
    "frecip": _Element.reciprocal,
    "frsqrt": _Element.reciprocal_root,
    "fcmp": _Element.compare,
    "frint": _Element.round_to_integral,
    "ftint": _Element.to_integer,
    "ffint": _Element.from_integer,
    "fcvt": _Element.from_float,
}


def rule_for(instruction: Instruction, keeps_fcsr: bool) -> Rule | None:
    if instruction.stem in _MOVES:
        return _MOVES[instruction.stem]
    return _by_element if operation_of(instruction) in (_BITWISE if keeps_fcsr else _OPERATIONS) else None


def _by_element(out: Emitter, instruction: Instruction) -> None:
    form = FloatForm(instruction)
    compute = partial(_OPERATIONS[form.operation], _Element(out, instruction, form))
    lanes = range(instruction.lanes or 1)
    sources = {(register, lane): out.lane(register, lane) for register in set(instruction.sources) for lane in lanes}

    def operand(register: int, index: int) -> int:
        lane, index = divmod(index, LANE // form.source_size)
        if not index:
            return sources[register, lane]
        vector = out.vector_temporary()
        out.emit(
            "VMOV", element(sources[register, lane], form.source_size, index), element(vector, form.source_size, 0)
        )
        return vector

    results = [out.vector_temporary() for _ in range(instruction.lanes)]
    mark = out.mark()
    for position, operands in enumerate(form.operands):
        value = compute(*[operand(*place) for place in operands])
        if form.is_vector:
            lane, index = divmod(position, LANE // form.result_size)
            out.emit("VMOV", value, element(results[lane], form.result_size, index))
        elif form.condition:
            out.set_flag(instruction.d, value)
        else:
            out.set_element(instruction.d, form.result_size, 0, value)
        out.release(mark)
    out.set_lanes(instruction.d, results)


def _select(out: Emitter, instruction: Instruction) -> None:
    out.emit("CMP", ZR, out.flag(instruction.a))
    choices = [out.get_element(register, 8, 0) for register in (instruction.j, instruction.k)]
    out.set_element(instruction.d, 8, 0, out.compute("CSEL", condition("EQ"), *choices))


def _from_integer_register(index: int, out: Emitter, instruction: Instruction) -> None:
    out.set_element(instruction.d, instruction.size, index, out.source(instruction.j))


def _to_integer_register(index: int, out: Emitter, instruction: Instruction) -> None:
    out.emit("MOVD", out.get_element(instruction.j, instruction.size, index, is_signed=True), out.target(instruction.d))


_MOVES: dict[str, Rule] = {
    "fsel": _select,
    "movgr2fr": partial(_from_integer_register, 0),
    "movgr2frh": partial(_from_integer_register, 1),
    "movfr2gr": partial(_to_integer_register, 0),
    "movfrh2gr": partial(_to_integer_register, 1),
    "movgr2cf": lambda out, move: out.set_flag(move.d, out.source(move.j)),
    "movfr2cf": lambda out, move: out.set_flag(move.d, out.get_element(move.j, 8, 0)),
    "movcf2gr": lambda out, move: out.emit("MOVD", out.flag(move.j), out.target(move.d)),
    "movcf2fr": lambda out, move: out.set_element(move.d, 8, 0, out.flag(move.j)),
}
