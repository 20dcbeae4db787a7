"""Computes in Python the instructions that are too rare, or too subtle, to be worth translating."""

from __future__ import annotations

from functools import partial

from gotool.emu import cpu, ieee
from gotool.emu.ieee import Arithmetic
from gotool.emu.loong64.float_forms import FloatForm, operation_of
from gotool.emu.loong64.registers import CLOCK, CONDITIONS, FCSR, FCSR_BITS
from gotool.obj.addr import signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.emu.loong64.instruction import Instruction
    from gotool.emu.loong64.registers import Registers

    Action = Callable[[Registers, Instruction], None]

# FCSR holds the rounding mode and three sets of exceptions: those that trap, all so far, and the last operation's.
_ROUNDING, _FLAGS, _CAUSE, _EXCEPTIONS = 8, 16, 24, 0x1F
_FCSR_VIEWS = (FCSR_BITS, 0x1F, 0x1F1F_0000, 0x300)  #: the bits that FCSR0 to FCSR3 show
_ROUNDINGS = {"rne": ieee.NEAREST_EVEN, "rz": ieee.TOWARD_ZERO, "rp": ieee.UPWARD, "rm": ieee.DOWNWARD}

#: CPUCFG's words: what every model has, and the bit of each feature that one may lack. Other words are 0.
_CONFIGURATION: dict[int, tuple[int, dict[str, int]]] = {
    0: (0x0014_C010, {}),  # the processor's identity
    1: (0x01F2_F2FE, {"crc32": 25}),  # LA64 with paging, 48-bit addresses and unaligned accesses
    2: (0x0060_C00F, {"lsx": 6, "lasx": 7, "frecipe": 25, "lam_bh": 27, "lamcas": 28, "llacq": 29, "scq": 30}),
    4: (100_000_000, {}),  # the clock's frequency
    5: (0x0001_0001, {}),  # its multiplier and divisor
}

_ARITHMETIC: dict[str, Callable[..., int]] = {
    "fadd": Arithmetic.add,
    "fsub": Arithmetic.subtract,
    "fmul": Arithmetic.multiply,
    "fdiv": Arithmetic.divide,
    "fmadd": Arithmetic.fuse,
    "fmsub": partial(Arithmetic.fuse, subtract=True),
    "fnmadd": partial(Arithmetic.fuse, negate=True),
    "fnmsub": partial(Arithmetic.fuse, subtract=True, negate=True),
    "fmax": partial(Arithmetic.choose, greatest=True),
    "fmin": partial(Arithmetic.choose, greatest=False),
    "fmaxa": partial(Arithmetic.choose, greatest=True, by_magnitude=True),
    "fmina": partial(Arithmetic.choose, greatest=False, by_magnitude=True),
    "fsqrt": Arithmetic.square_root,
    "frecip": Arithmetic.reciprocal,
    "frsqrt": lambda unit, a: unit.reciprocal(unit.square_root(a)),
    "fscaleb": lambda unit, a, power: unit.scale(a, signed(power, 8 * unit.format.size)),
    "flogb": Arithmetic.logarithm,
    "frint": Arithmetic.round_to_integral,
}


class Refusal(Exception):
    """The guest stops at this instruction. The arguments are one of `cpu`'s reasons, and words for the user."""


def execute(registers: Registers, instruction: Instruction) -> None:
    """Raises `Refusal`, with the registers unchanged."""
    if instruction.stem in _ACTIONS:
        _ACTIONS[instruction.stem](registers, instruction)
    elif operation_of(instruction) in (*_ARITHMETIC, "fcmp", "fcvt", "ffint", "ftint"):
        _floating(registers, instruction)
    else:
        raise _refusal(instruction)


def _refusal(instruction: Instruction) -> Refusal:
    if instruction.stem == "break":
        return Refusal(cpu.TRAP, "")
    if instruction.stem.endswith(("frecipe", "frsqrte")):
        return Refusal(cpu.UNSUPPORTED, f"{instruction.name} gives an estimate that the manual does not define")
    return Refusal(cpu.UNSUPPORTED, f"{instruction.name} is not emulated")


def _bounds(size: int, is_signed: bool) -> tuple[int, int]:
    """The least and the greatest integer of a type."""
    return (-1 << 8 * size - 1, (1 << 8 * size - 1) - 1) if is_signed else (0, (1 << 8 * size) - 1)


def _floating(registers: Registers, instruction: Instruction) -> None:
    form, fcsr = FloatForm(instruction), registers.load(FCSR, 4)
    unit = Arithmetic(
        form.source_size if form.operation == "ftint" else form.result_size,
        _ROUNDINGS.get(form.rounding, fcsr >> _ROUNDING & 3),
    )
    operation = _float_operation(unit, form, instruction)
    sources = {register: registers.elements(register, form.source_size) for register in instruction.sources}
    results = [operation(*(sources[register][index] for register, index in each)) for each in form.operands]
    if unit.raised & fcsr & _EXCEPTIONS:
        raise Refusal(cpu.TRAP, "a floating-point exception that FCSR enables")
    registers.store(FCSR, 4, fcsr & ~(_EXCEPTIONS << _CAUSE) | unit.raised << _CAUSE | unit.raised << _FLAGS)
    if form.condition and not form.is_vector:
        registers.store(CONDITIONS + instruction.d, 1, results[0] & 1)
    else:
        registers.set_elements(instruction.d, form.result_size, results)


def _float_operation(unit: Arithmetic, form: FloatForm, instruction: Instruction) -> Callable[..., int]:
    """The function from one element's operands to its result."""
    if form.condition:
        holds, signalling = form.relations, form.condition[0] == "s"
        return lambda a, b: -(unit.compare(a, b, signalling=signalling) in holds)
    if form.operation == "fcvt":
        return lambda a: unit.from_float(a, form.source_size)
    if form.operation == "ffint":
        return lambda a: unit.from_integer(signed(a, 8 * form.source_size) if instruction.is_signed(-1) else a)
    if form.operation == "ftint":
        return lambda a: unit.to_integer(a, *_bounds(form.result_size, instruction.is_signed(0)))
    return partial(_ARITHMETIC[form.operation], unit)


def _read_fcsr(registers: Registers, instruction: Instruction) -> None:
    registers.set_integer(instruction.d, registers.load(FCSR, 4) & _fcsr_view(instruction))


def _write_fcsr(registers: Registers, instruction: Instruction) -> None:
    view = _fcsr_view(instruction)
    registers.store(FCSR, 4, registers.load(FCSR, 4) & ~view | registers.integer(instruction.j) & view)


def _fcsr_view(instruction: Instruction) -> int:
    number = instruction.operands["fcsr"]
    if number >= len(_FCSR_VIEWS):
        raise Refusal(cpu.ILLEGAL, f"there is no FCSR{number}")
    return _FCSR_VIEWS[number]


def _read_clock(registers: Registers, instruction: Instruction) -> None:
    """Outside a process, the clock advances only when it is read, so that runs repeat exactly."""
    time = registers.load(CLOCK, 8) + 1
    registers.store(CLOCK, 8, time)
    if instruction.size == 4:
        time = signed(time >> (32 if instruction.stem == "rdtimeh" else 0), 32) % (1 << 64)
    registers.set_integer(instruction.d, time)
    registers.set_integer(instruction.j, 0)  # the counter's number


def _read_configuration(registers: Registers, instruction: Instruction) -> None:
    word, optional = _CONFIGURATION.get(registers.integer(instruction.j), (0, {}))
    present = [bit for feature, bit in optional.items() if feature not in registers.missing_features]
    registers.set_integer(instruction.d, word | sum(1 << bit for bit in present))


_ACTIONS: dict[str, Action] = {
    "movfcsr2gr": _read_fcsr,
    "movgr2fcsr": _write_fcsr,
    "cpucfg": _read_configuration,
    **dict.fromkeys(("rdtime", "rdtimel", "rdtimeh"), _read_clock),
}
