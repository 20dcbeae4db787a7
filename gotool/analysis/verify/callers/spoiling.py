"""Finds out whether an entry's answer shows what an assembly function has written, by spoiling that.

An entry may agree with its twin whatever the function does. ML-KEM's decapsulation of a random ciphertext calls all of
the arithmetic, and then answers with a hash of its input. Such an agreement says nothing about the function.
"""

from __future__ import annotations

import math
from functools import partial

from gotool.abi.layout import Kind
from gotool.analysis.coverage.profile import statements
from gotool.analysis.verify.callers.recording import NotRecordable, Recorder
from gotool.analysis.verify.harness import Outcome
from gotool.analysis.verify.inputs.contents import RANDOM
from gotool.analysis.verify.tracing.probes import set_probes
from gotool.runner.conditions import USUAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.analysis.verify.callers.calls import Callee
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.runner.faults import Fault

_FIRST_CALLS = 8  # These are spoilt, and then each whose number is a power of two.
_BRIEF = 256  # Spoiling so many calls nearly always shows, and then the rest of the run needs no probes.
_IN_A_FLOAT = b"\x10" * 8  # Its lowest bit would pass for rounding, so a bit of each byte is flipped.
_SPOILABLE = (Kind.INT, Kind.UINT, Kind.BOOL)


def overlooks(entry: Harness, twin: Harness, inputs: Iterable[Input], callee: Callee) -> bool:
    """Whether an entry still gives its twin's answers when a bit is wrong in what a function gives.

    So does one for which a function with buffers gives nothing: it multiplies by zero, or the function lacks a store.
    """
    function = callee.harness
    has_overlooked, idle_call = False, None
    for given in inputs if function.parameters.memories or function.result_layouts else ():
        for most_calls in _BRIEF, math.inf:
            ours = _spoilt(entry, given, spoiler := _Spoiler(callee, most_calls, entry.has_floats))
            if spoiler.has_spoilt and not _agree(ours, twin.usual(given)):
                return False
            if not spoiler.has_given_up:
                break
        idle_call = spoiler.latest or idle_call
        has_overlooked |= spoiler.has_spoilt
    return has_overlooked or bool(idle_call and (not function.result_layouts or may_write(function, idle_call)))


def _agree(ours: Outcome | Fault, theirs: Outcome | Fault) -> bool:
    return isinstance(ours, Outcome) and isinstance(theirs, Outcome) and not ours.difference(theirs)


def may_write(function: Harness, call: Input) -> bool:
    """Whether a function changes its buffers when a call has random contents, and no integer that is zero."""
    ones = {name: 1 for name in call.sweep.solver.free if call.variables[name] == 0}
    outcome = function.probe(given := call.changed(contents={}, pattern=RANDOM).with_variables(ones))
    return isinstance(outcome, Outcome) and outcome.arguments != given.arguments(function.big_endian)


def _spoilt(entry: Harness, given: Input, spoiler: _Spoiler) -> Outcome | Fault:
    """What an entry gives while the function's output is being spoilt."""
    function, process = spoiler.callee.harness, entry.process
    returns = {
        process.address_of(symbol) + prog.pc: partial(spoiler.leave, symbol.stack_size)
        for symbol in function.symbols  # It may end by jumping to another function.
        for prog in statements(symbol)
        if prog.written == ("RET", ())
    }
    set_probes(process, "spoiling", returns | {process.address_of(function.function.symbol): spoiler.enter})
    try:
        return entry.call(given, USUAL)
    finally:
        set_probes(process, "spoiling", {})


class _Spoiler:
    def __init__(self, callee: Callee, most_calls: float, has_floats: bool) -> None:
        self._bits = _IN_A_FLOAT if has_floats or callee.harness.has_floats else b"\1"
        self.has_spoilt = False
        self.has_given_up = False  #: Whether there were more calls than `most_calls`.
        self._most_calls = most_calls
        self.callee = callee
        self.latest: Input | None = None  #: The latest call that was recorded.
        self._process = callee.harness.process
        self._memory = self._process.cpu.memory
        self._stack_pointer = 0  # at the start of this call
        self._calls = 0
        # If this call is to be spoilt, what the buffers held at its start, by their addresses.
        self._before: dict[int, bytes] | None = None

    def enter(self, _pc: int) -> bool:
        self._calls, self._before = self._calls + 1, None
        self.has_given_up = self._calls > self._most_calls
        if self._calls <= _FIRST_CALLS or self._calls.bit_count() == 1:
            self._note_buffers()
        return self.has_given_up

    def leave(self, frame: int, _pc: int) -> bool:
        """It may be only a helper of the function that returns."""
        if self._before is not None and self._process.stack_pointer + frame >= self._stack_pointer:
            self._spoil(self._before)
            self._before = None
        return self.has_given_up

    def _note_buffers(self) -> None:
        self._stack_pointer = self._process.stack_pointer
        harness = self.callee.harness
        recorder = Recorder(harness.package)
        try:
            self.latest = recorder.record(self.callee.sweep, harness.function.entry_arguments())
        except NotRecordable:
            return
        spans = filter(None, recorder.addresses.values())
        self._before = {each.start: self._memory.read(each.start, len(each)) for each in spans}

    def _spoil(self, buffers: dict[int, bytes]) -> None:
        """Flip a bit where each buffer has first changed, or else the lowest of a result."""
        changed = {}
        for address, before in buffers.items():
            if (after := self._memory.read(address, len(before))) != before:
                offset = next(n for n, (old, new) in enumerate(zip(before, after, strict=True)) if old != new)
                pieces = zip(before[offset:], after[offset:], self._bits, strict=False)
                changed[address + offset] = bytes(new ^ bit * (old != new) for old, new, bit in pieces)
        for address, spoilt in changed.items():
            self._memory.write(address, spoilt)
        self.has_spoilt |= bool(changed) or self._spoil_result()

    def _spoil_result(self) -> bool:
        """False if the first result is no integer and no bool."""
        process, function = self._process, self.callee.harness
        if not (function.result_layouts and function.result_layouts[0].kind in _SPOILABLE):
            return False
        results = function.function.convention.results
        base = self._stack_pointer + process.abi.frame_header - process.stack_addresses.start
        first, *others = results.load(process.cpu, process.stack.view, base)
        results.store([first ^ 1, *others], process.cpu.write, process.stack.view, base)
        return True
