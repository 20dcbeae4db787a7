"""Appends IR instructions. It folds constants on the way, and leaves out what can never run."""

from __future__ import annotations

import operator

from gotool.compile import bounds
from gotool.compile.ir import FATAL, Address, Instruction, Label, Register, Slot, is_variable
from gotool.obj.addr import signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from gotool.compile.bounds import Bounds
    from gotool.compile.ir import Operand, Trap

MASK = (1 << 64) - 1
WIDTH_BYTES = {"i8": 1, "u8": 1, "i16": 2, "u16": 2, "i32": 4, "u32": 4, "i64": 8, "u64": 8, "f32": 4, "f64": 8}
NEGATED = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "ltu": "geu", "geu": "ltu"}

_FOLDS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "sar": operator.rshift,
    "shr": lambda a, b: (a & MASK) >> b,
}
_HOLDS: dict[str, Callable[[int, int], bool]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "ge": operator.ge,
    "ltu": lambda a, b: a & MASK < b & MASK,
    "geu": lambda a, b: a & MASK >= b & MASK,
}
_COMMUTATIVE = frozenset(("add", "mul", "and", "or", "xor"))
#: The right operand that makes an operation give its left one.
_NEUTRAL = {"add": 0, "or": 0, "xor": 0, "shl": 0, "shr": 0, "sar": 0, "mul": 1, "and": -1}
_MOST_NARROWED = 16


class Builder:
    def __init__(self) -> None:
        self.code: list[Instruction] = []
        self.slots: list[Slot] = []
        self.outgoing_size = 0
        self.pos = 0  #: the place in the source that the next instructions come from
        self.is_reachable = True
        self._constants: dict[Operand, int] = {}  # what variables are known to hold, since the last label
        # The checks that are known to pass. One on temporaries, made while no jump is waiting for its label, holds from
        # then on. Any other holds until the next label, or until a variable of it is set.
        self._passed: set[tuple[str, Operand, Operand]] = set()
        self._always_passed: set[tuple[str, Operand, Operand]] = set()
        self._checks_of: dict[Operand, list[tuple[str, Operand, Operand]]] = {}  # those that a variable takes part in
        self._awaited: set[Label] = set()
        #: Pointers to memory that only a call, or a store through the same pointer, can change.
        self.unaliased: set[object] = set()
        self._loaded: dict[tuple[object, int, str], Register] = {}  # what that memory is known to hold
        self._narrowed: dict[Operand, Bounds] = {}  # what the branches on the way here tell; it is never changed

    def emit(
        self, op: str, results: Sequence[Register], arguments: Sequence[Operand], detail: Any = None, pure: bool = False
    ) -> None:
        if self._loaded and op in ("call", "label", "trap"):
            self._loaded.clear()
        if self.is_reachable:
            self.code.append(Instruction(op, results, arguments, detail, self.pos, pure))

    def undo(self, length: int) -> None:
        """Drop all instructions but the first few, after which the code was reachable."""
        del self.code[length:]
        self.is_reachable = True
        self._constants.clear()
        self._passed.clear()
        self._always_passed.clear()
        self._loaded.clear()
        self._narrowed = {}

    def slot(self, size: int) -> Address:
        self.slots.append(Slot(size))
        return Address(self.slots[-1])

    # Registers.

    def read(self, operand: Operand) -> Operand:
        """A variable's constant value, if it is known; else the operand itself."""
        return self._constants.get(operand, operand)

    def bounds(self, operand: Operand) -> Bounds:
        return (operand, operand) if isinstance(operand, int) else self._narrowed.get(operand) or operand.bounds

    def _outcome(self, condition: str, a: Operand, b: Operand) -> bool | None:
        """Whether a comparison holds, if that is known already."""
        if isinstance(a, int) and isinstance(b, int):
            return _HOLDS[condition](a, b)
        if a is b or (b == 0 and condition in ("ltu", "geu")):
            return _HOLDS[condition](0, 0)
        return bounds.outcome(condition, self.bounds(a), self.bounds(b))

    def _assuming(self, condition: str, a: Operand, b: Operand) -> dict[Operand, Bounds]:
        """The narrower bounds where a comparison holds."""
        if is_variable(a) or not isinstance(b, int) or len(self._narrowed) == _MOST_NARROWED:
            return self._narrowed
        return {**self._narrowed, a: bounds.narrowed(condition, self.bounds(a), (b, b))}

    def assign(self, variable: Register, value: Operand) -> None:
        self.emit("move", (variable,), (value,), pure=True)
        self._passed.difference_update(self._checks_of.pop(variable, ()))
        if isinstance(value, int):
            self._constants[variable] = value
        else:
            self._constants.pop(variable, None)

    def variable(self, value: Operand) -> Register:
        """A new variable that starts with a value."""
        made = Register(isinstance(value, Register) and value.is_float, is_variable=True)
        self.assign(made, value)
        return made

    def freeze(self, operand: Operand) -> Operand:
        """An operand that keeps its present value whatever is assigned later."""
        if isinstance(operand, Register) and operand.is_variable:
            return self.compute("move", operand, is_float=operand.is_float)
        return operand

    def compute(self, op: str, *arguments: Operand, is_float: bool = False) -> Register:
        """An operation that is not folded."""
        result = Register(is_float)
        self.emit(op, (result,), arguments, pure=True)
        return result

    def op(self, op: str, a: Operand, b: Operand) -> Operand:
        """An operation on two integers."""
        if isinstance(a, int):
            if isinstance(b, int) and op in _FOLDS:
                return signed(_FOLDS[op](a, b))
            if op in _COMMUTATIVE:
                a, b = b, a
        if isinstance(b, int):
            if op == "sub":
                return self.op("add", a, signed(-b))
            if op == "andn":
                return self.op("and", a, ~b)
            if _NEUTRAL.get(op) == b:
                return a
            if b == 0 and op in ("and", "mul"):
                return 0
            if op == "mul" and b > 0 and not b & b - 1:
                op, b = "shl", b.bit_length() - 1
        result = self.compute(op, a, b)
        result.bounds = bounds.of_result(op, self.bounds(a), self.bounds(b))
        return result

    def extend(self, value: Operand, width: str) -> Operand:
        """Cut an integer to a width, and extend it again."""
        size = WIDTH_BYTES[width]
        if size == 8:
            return value
        if isinstance(value, int):
            return signed(value, 8 * size) if width[0] == "i" else value & (1 << 8 * size) - 1
        low, high = self.bounds(value)
        if low >= 0 and high >> 8 * size - 1 == 0:  # it fits already
            return value
        source = self.low_bytes(value, size)
        result = self.compute(f"extend.{width}", source)
        result.bounds = bounds.OF_WIDTH.get(width, bounds.ANY)
        if isinstance(source, Register) and not source.is_variable:
            result.unextended = source, size
        return result

    @staticmethod
    def low_bytes(value: Operand, size: int) -> Operand:
        """An operand with the same low bytes. Using it may leave an `extend` unread, which is then dropped."""
        origin = value.unextended if isinstance(value, Register) else None
        return origin[0] if origin and origin[1] >= size else value

    def compare(self, condition: str, a: Operand, b: Operand) -> Operand:
        """1 if the condition holds, and else 0."""
        if (outcome := self._outcome(condition, a, b)) is not None:
            return int(outcome)
        if condition in ("ge", "geu"):
            return self.op("xor", self.compare(NEGATED[condition], a, b), 1)
        return self.compute(f"set.{condition}", a, b)

    # Memory.

    def at(self, pointer: Operand) -> Address:
        return Address(pointer if isinstance(pointer, Register) else self.compute("move", pointer))

    def pointer(self, address: Address) -> Operand:
        if isinstance(address.base, Register):
            return self.op("add", address.base, address.offset)
        result = Register()
        self.emit("address", (result,), (), address, pure=True)
        return result

    def load(self, width: str, address: Address) -> Register:
        """Load a scalar into a temporary.

        A load through a pointer is never dropped, since it is also the check for nil.
        """
        result, base = Register(width[0] == "f"), address.base
        if base in self.unaliased and self.is_reachable:
            known = self._loaded.setdefault((base, address.offset, width), result)
            if known is not result:
                return known
        result.bounds = bounds.OF_WIDTH.get(width, bounds.ANY)
        bases = (base,) if isinstance(base, Register) else ()
        self.emit(f"load.{width}", (result,), bases, address, pure=not bases)
        return result

    def store(self, width: str, address: Address, value: Operand) -> None:
        value, base = self.low_bytes(value, WIDTH_BYTES[width]), address.base
        if base in self.unaliased:
            self._loaded.clear()
        self.emit(f"store.{width}", (), (value, base) if isinstance(base, Register) else (value,), address)

    # Control.

    def place(self, label: Label) -> None:
        """Place a label that only earlier code jumps to."""
        if label.is_used:
            self._narrowed = _common(label.bounds, self._narrowed) if self.is_reachable else label.bounds
            self.is_reachable = True
            self.emit("label", (), (), label)
            self._constants.clear()
            self._passed.clear()
            self._awaited.discard(label)

    def loop(self) -> Label:
        """A label here, for later code to jump back to."""
        label = Label()
        label.is_used, label.bounds = self.is_reachable, self._narrowed
        self.place(label)
        return label

    def jump(self, label: Label) -> None:
        self._go_to(label, "jump", (), self._narrowed)
        self.is_reachable = False

    def branch(self, condition: str, a: Operand, b: Operand, label: Label) -> None:
        outcome = self._outcome(condition, a, b)
        if outcome is None:
            self._go_to(label, f"branch.{condition}", (a, b), self._assuming(condition, a, b))
            self._narrowed = self._assuming(NEGATED[condition], a, b)
        elif outcome:
            self.jump(label)

    def _go_to(self, label: Label, op: str, arguments: Sequence[Operand], known: dict[Operand, Bounds]) -> None:
        if self.is_reachable and not label.is_used:
            label.is_used, label.bounds = True, known
            self._awaited.add(label)
        elif self.is_reachable:
            label.bounds = _common(label.bounds, known)
        self.emit(op, (), arguments, label)

    def trap(self, trap: Trap, arguments: Sequence[Operand] = (), results: Sequence[Register] = ()) -> None:
        self.emit("trap", results, arguments, trap)
        self.is_reachable &= trap.service not in FATAL

    def check(self, condition: str, a: Operand, b: Operand, trap: Trap, shown: Sequence[Operand] = ()) -> None:
        """End in a fatal trap, with the arguments `shown`, if the condition holds."""
        outcome, fact = self._outcome(condition, a, b), (condition, a, b)
        if outcome:
            self.trap(trap, shown)
        elif outcome is None and fact not in self._passed and fact not in self._always_passed:
            self.emit(f"check.{condition}", (), (a, b, *shown), trap)
            self.rule_out(condition, a, b)

    def rule_out(self, condition: str, a: Operand, b: Operand) -> None:
        """Note that a condition does not hold, so that no later code checks for it."""
        if self.is_reachable:
            fact, variables = (condition, a, b), list(filter(is_variable, (a, b)))
            (self._passed if self._awaited or variables else self._always_passed).add(fact)
            for variable in variables:
                self._checks_of.setdefault(variable, []).append(fact)


def _common(a: dict[Operand, Bounds], b: dict[Operand, Bounds]) -> dict[Operand, Bounds]:
    """What is still known where two paths meet."""
    return a if a is b else dict(a.items() & b.items())
