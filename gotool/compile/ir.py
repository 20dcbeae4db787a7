"""The intermediate representation: a list of instructions on an unlimited number of registers.

Invariants:
- An integer register holds its value extended to 64 bits, as its type says. A constant is a signed 64-bit number.
- A temporary is set once. A variable may be set many times.
- In the order of the list, each register is set before it is read, and a loop is a jump back to an earlier label.

The operations, where W is a width such as `u8`, `i64` or `f32`, and C is one of eq, ne, lt, ge, ltu and geu:

    move, add, sub, mul, mulhu, div, divu, rem, remu, and, or, xor, andn, shl, shr, sar, clz
    rotl32, rotl64, rotr32, rotr64   a target has one direction; the count of these and of shifts is below the width
    extend.W, set.C                  `set` gives 0 or 1
    add.W, sqrt.W, lt.W, ...         on floats; `to.W.W` converts from the first width to the second
    load.W, store.W, address         the detail is an `Address`, whose base register is the last argument
    label, jump, branch.C            the detail is a `Label`
    check.C, trap                    the detail is a `Trap`; a check traps if its condition holds
    entry, call, return              the detail is a `Transfer`
"""

from __future__ import annotations

from enum import Enum

from gotool.compile.bounds import ANY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, TypeAlias

    from gotool.compile.bounds import Bounds
    from gotool.obj.addr import SymbolRef

    Operand: TypeAlias = "Register | int"


class Register:
    __slots__ = ("bounds", "is_float", "is_variable", "unextended")

    def __init__(self, is_float: bool = False, is_variable: bool = False) -> None:
        self.is_float = is_float
        self.is_variable = is_variable
        self.bounds = ANY  #: those that hold wherever it is set
        #: For the result of `extend`: the temporary that it came from, and how many low bytes they have in common.
        self.unextended: tuple[Register, int] | None = None


def is_variable(operand: Operand) -> bool:
    return isinstance(operand, Register) and operand.is_variable


def is_float(operand: Operand) -> bool:
    return isinstance(operand, Register) and operand.is_float


class Slot:
    """Bytes in the function's frame. Their address never outlives the statement that takes it."""

    __slots__ = ("offset", "size")

    def __init__(self, size: int) -> None:
        self.size = size
        self.offset = 0  #: from the stack pointer, once the frame is laid out


INCOMING, OUTGOING = Slot(0), Slot(0)  #: the function's own arguments on the stack, and those of its callees


class Definition:
    """Something outside the function that has an address. No two have the same name."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


class Address:
    __slots__ = ("base", "offset")

    def __init__(self, base: Register | Slot | Definition, offset: int = 0) -> None:
        self.base = base
        self.offset = offset

    def __add__(self, distance: int) -> Address:
        return Address(self.base, self.offset + distance)


class Label:
    __slots__ = ("bounds", "is_used")

    def __init__(self) -> None:
        self.is_used = False
        self.bounds: dict[Operand, Bounds] = {}  #: the narrower bounds that hold at every jump to it


class Transfer:
    """The machine registers in which values cross a call: one for each argument, and one for each result."""

    __slots__ = ("arguments", "results", "routine", "symbol")

    def __init__(
        self,
        arguments: Sequence[str],
        results: Sequence[str],
        symbol: SymbolRef | None = None,
    ) -> None:
        self.arguments = arguments
        self.results = results
        self.symbol = symbol  #: what a call goes to, unless that is the function value in the closure register
        self.routine: Definition | None = None  #: what that symbol names, if it is compiled code


class Service(Enum):
    """What a trap asks for. Each comment gives the trap's arguments, and its detail after a semicolon."""

    REFUSE = "refuse"  #: ; the diagnostic
    RUNTIME_ERROR = "runtimeError"  #: the numbers in a message; its format
    PANIC = "throw"  #: an interface value; a text to show instead of it, if any
    BAD_ASSERTION = "badAssertion"  #: the dynamic type; the static type and the wanted one
    OUT_OF_MEMORY = "outOfMemory"  #: the size that was asked for
    EXIT = "exit"  #: the status
    FIRST_CALL = "firstCall"
    RECOVER = "recover"  #: ; the diagnostic, for when there is a panic to recover from
    PRINT = "print"  #: the scalars of some values; their layouts, and whether they make a line
    WRITE = "write"  #: a string, for standard output
    IS_COMPARABLE = "isComparable"  #: an interface value
    RESOLVE = "resolve"  #: a table and a dynamic type
    MOVE = "moveMany"  #: the destination, the source and the size
    CLEAR = "clearMany"  #: the address and the size
    CLEAR_NEW = "clearNew"  #: the same, for an object that is being allocated


#: After these the code does not go on.
FATAL = frozenset(
    [Service.REFUSE, Service.RUNTIME_ERROR, Service.PANIC, Service.BAD_ASSERTION, Service.OUT_OF_MEMORY, Service.EXIT]
)


class Trap:
    """A request to whoever runs the code. It changes no register but those of its results."""

    __slots__ = ("detail", "service")

    def __init__(self, service: Service, detail: Any = None) -> None:
        self.service = service
        self.detail = detail


class Instruction:
    __slots__ = ("arguments", "detail", "is_pure", "op", "pos", "results")

    def __init__(
        self, op: str, results: Sequence[Register], arguments: Sequence[Operand], detail: Any, pos: int, is_pure: bool
    ) -> None:
        self.op = op
        self.results = results
        self.arguments = arguments
        self.detail = detail
        self.pos = pos  #: in the Go source
        self.is_pure = is_pure  #: it may be dropped if nothing reads its result
