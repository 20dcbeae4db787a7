"""Finds stores below the stack pointer and over saved registers, where vet cannot tell the offset.

They seldom change a result, so the stack itself is looked at. Those parts of it should be the same after every call.
A call that leaves them otherwise is run again an instruction at a time, which says whether it was a store at fault.
"""

from __future__ import annotations

from gotool.analysis.codes import static
from gotool.analysis.taint.follower import Follower
from gotool.analysis.verify.tracing.violations import Violation
from gotool.asm.package import is_runtime_package
from gotool.obj.addr import MEMORY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.codes import Code
    from gotool.analysis.taint.follower import Decoded
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Call, Input
    from gotool.runner.conditions import Conditions
    from gotool.runner.package import Function

_DEPTH = 2048  # bytes below the frame, which the runner resets before each call
_MOST_FOLLOWED = 12  # calls: a function's callees use the stack below it, so that it may differ every time


class StackWatch:
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._first: dict[int, tuple[bytes, Call]] = {}  # by seed of junk
        # The calls that Go code makes into assembly are watched when they are replayed.
        is_exempt = harness.function.routine.is_compiled or is_runtime_package(harness.package.go.path)
        self.is_needed = not is_exempt and _computes_stack_addresses(harness)
        self._left = _MOST_FOLLOWED if self.is_needed else 0
        self._stretches: list[tuple[int, int]] = []

    def check(self, given: Input, conditions: Conditions) -> list[Violation]:
        """The stray stores of a call that has just returned."""
        if self._left <= 0:
            return []
        suspects = [] if self._first else [(given, conditions)]
        self._stretches = self._stretches or self._find_stretches()
        now = b"".join([self._harness.process.read_memory(*stretch) or b"" for stretch in self._stretches])
        before, earlier = self._first.setdefault(conditions.junk, (now, (given, conditions)))
        if now != before:
            suspects = [(given, conditions), earlier]
        found = [store for suspect in suspects for store in self._follow(*suspect)]
        self._left = 0 if found else self._left - len(suspects)
        return found

    def _find_stretches(self) -> list[tuple[int, int]]:
        """The address and the size of what lies below the frame, and of each saved register."""
        symbol = self._harness.function.symbol
        bottom = self._harness.process.stack_pointer - symbol.stack_size
        return [(bottom - _DEPTH, _DEPTH), *((bottom + at, 8) for at in symbol.saved_slots)]

    def _follow(self, given: Input, conditions: Conditions) -> list[Violation]:
        stores = _Stores(self._harness.function)
        self._harness.watch(given, conditions, stores)
        return [Violation(pc, *problem, given, conditions) for pc, problem in stores.problems.items()]


def _computes_stack_addresses(harness: Harness) -> bool:
    """Whether a function computes addresses on the stack. If not, vet has checked all its stores there."""
    stack_pointer = harness.process.abi.stack_pointer
    progs = (prog for symbol in harness.symbols for prog in symbol.text if not prog.inserted)
    return any(
        (stack_pointer in operand.units() or operand.space in ("SP", "FP"))
        and (operand.kind != MEMORY or operand.index)
        for prog in progs
        for operand in prog.operands
    )


class _Stores(Follower):
    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self.problems: dict[int, tuple[Code, str]] = {}
        self._slots: dict[int, str] = {}

    def begin(self) -> None:
        symbol = self.function.symbol
        bottom = self.process.stack_pointer - symbol.stack_size
        self._slots = {bottom + at: content for at, content in symbol.saved_slots.items()}

    def step(self, pc: int, decoded: Decoded) -> None:
        process, access = self.process, decoded.access
        if not (access and access.stores and access.size) or pc in self.problems:
            return
        stored = self.addresses(access)
        if stored.start not in process.stack_addresses or not (found := process.locate(pc)) or found[1].inserted:
            return
        store = f"store of {access.size} byte{'s' * (access.size != 1)}"
        depth = process.stack_pointer - stored.start
        pushes = access.update and process.abi.stack_pointer in decoded.address_units
        overwritten = (each for at, each in self._slots.items() if at < stored.stop and stored.start < at + 8)
        if content := next(overwritten, ""):
            self.problems[pc] = static.SAVED_SLOT, f"{store} overwrites {content}"
        elif depth > 0 and not pushes:
            self.problems[pc] = static.OUTSIDE_FRAME, f"{store} is {depth} bytes below the stack pointer"
