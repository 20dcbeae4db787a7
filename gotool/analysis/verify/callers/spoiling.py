"""Finds out whether an entry's answer shows what an assembly function has written, by spoiling that.

An entry may agree with its twin whatever the function does. ML-KEM's decapsulation of a random ciphertext calls all of
the arithmetic, and then answers with a hash of its input. Such an agreement says nothing about the function.
"""

from __future__ import annotations

from gotool.analysis.coverage.profile import statements
from gotool.analysis.verify.callers.recording import NotRecordable, Recorder
from gotool.analysis.verify.harness import Outcome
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


def overlooks(entry: Harness, twin: Harness, inputs: Iterable[Input], callee: Callee) -> bool:
    """Whether an entry still gives its twin's answers when a bit is wrong in each buffer that a function writes to."""
    has_overlooked = False
    for given in inputs if callee.harness.parameters.memories else ():
        if (ours := _spoilt(entry, given, callee)) is not None:
            theirs = twin.usual(given)
            if not (isinstance(ours, Outcome) and isinstance(theirs, Outcome)) or ours.difference(theirs):
                return False
            has_overlooked = True
    return has_overlooked


def _spoilt(entry: Harness, given: Input, callee: Callee) -> Outcome | Fault | None:
    """What an entry gives then. None if there was nothing to spoil."""
    spoiler, symbol, process = _Spoiler(callee), callee.harness.function.symbol, entry.process
    start = process.address_of(symbol)
    returns = [start + prog.pc for prog in statements(symbol) if prog.written and prog.written[0] == "RET"]
    set_probes(process, "spoiling", dict.fromkeys(returns, spoiler.leave) | {start: spoiler.enter})
    try:
        ours = entry.call(given, USUAL)
    finally:
        set_probes(process, "spoiling", {})
    return ours if spoiler.has_spoilt else None


class _Spoiler:
    def __init__(self, callee: Callee) -> None:
        self.has_spoilt = False
        self._callee = callee
        self._memory = callee.harness.process.cpu.memory
        self._calls = 0
        self._before: dict[int, bytes] = {}  # What the buffers held at the start of this call, by their addresses.

    def enter(self, _pc: int) -> None:
        self._calls, self._before = self._calls + 1, {}
        if self._calls <= _FIRST_CALLS or self._calls.bit_count() == 1:
            harness = self._callee.harness
            recorder = Recorder(harness.process, harness.package.extent)
            try:
                recorder.record(self._callee.sweep, harness.function.entry_arguments())
            except NotRecordable:
                return
            spans = filter(None, recorder.addresses.values())
            self._before = {each.start: self._memory.read(each.start, len(each)) for each in spans}

    def leave(self, _pc: int) -> None:
        """Flip the lowest bit of the first byte that has changed in each buffer."""
        changed = {}
        for address, before in self._before.items():
            if (after := self._memory.read(address, len(before))) != before:
                offset = next(n for n, (old, new) in enumerate(zip(before, after, strict=True)) if old != new)
                changed[address + offset] = after[offset]
        for address, byte in changed.items():
            self._memory.write(address, bytes([byte ^ 1]))
        self.has_spoilt |= bool(changed)
        self._before = {}
