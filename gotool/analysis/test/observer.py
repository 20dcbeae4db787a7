"""Follows a test program from outside: which test is running, and what the kernel has refused to each."""

from __future__ import annotations

from gotool.analysis.test.linked import test_among
from gotool.emu.cpu import Reason
from gotool.process.process import Supervisor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.test.linked import Linked
    from gotool.emu.cpu import Stop
    from gotool.process.kernel import Lack


class Observer(Supervisor):
    def __init__(self, linked: Linked) -> None:
        self.linked = linked
        self.cpu = linked.machine.cpu
        self.latest_test = ""  #: The one that has started last.
        self.refusals: dict[str, Lack] = {}  #: By test.
        self._tests = linked.tests()
        self.cpu.add_stops(self._tests)

    def intercept(self, stop: Stop) -> int | None:
        if stop.reason is not Reason.REACHED or stop.pc not in self._tests:
            return None
        self.cpu.remove_stops([stop.pc])
        name = self._tests.pop(stop.pc)
        self.latest_test = "" if name == "TestMain" else name
        return stop.pc

    def note_refusal(self, lack: Lack, pc: int) -> None:
        abi = self.linked.machine.abi
        self.refusals[self.test_at(pc, self.cpu.read(abi.stack_pointer), self.cpu.read(abi.link))] = lack

    def test_at(self, pc: int, stack_pointer: int, link: int = 0) -> str:
        """The test that a goroutine is a part of. If its stack does not say, it is the latest."""
        return test_among(self.linked.callers(pc, stack_pointer, link)) or self.latest_test
