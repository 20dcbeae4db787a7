"""Runs one test program: once as it is, to learn its course, and then from snapshots, with mutants."""

from __future__ import annotations

import os
import shutil
import tempfile

from gotool.analysis.test.runs import Run
from gotool.emu.code import Code
from gotool.emu.cpu import Reason
from gotool.errors import Error
from gotool.link.executable import Executable
from gotool.process.process import Pause, Supervisor, Unsupported
from gotool.process.snapshot import Snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.test.assembly import Assembly
    from gotool.emu.cpu import Stop

    #: A place in a program's course: how many tests have started, and the function that is then first entered.
    Checkpoint = tuple[int, int]
    #: The words to change, each as an address and its bytes.
    Patch = list[tuple[int, bytes]]

#: Coming to one of these means that the tests fail, and there is no need to wait for their report.
_FAILURES = ("testing.(*common).Fail", "runtime.fatalpanic", "runtime.fatalthrow")
# A mutant is endless if one test takes this many times as long as it did, and this many blocks more.
_SLOWDOWN, _SLACK_BLOCKS = 4, 3_000_000


class Program:
    """How to run a test program, as plain data."""

    def __init__(self, path: str, cpu: str | None, folder: str, arguments: Sequence[str]) -> None:
        self.path, self.cpu, self.folder, self.arguments = path, cpu, folder, arguments
        self.test_blocks: list[int] = []  #: Those from the start, and then from each test's start, to the next.
        self.failures: list[int] = []  #: The addresses of those of `_FAILURES` that it does not itself come to.


class Follower(Supervisor):
    """Counts the tests that start, and pauses the process at each, at awaited functions, and at failures."""

    def __init__(self, program: Program, packages: Sequence[Assembly] = ()) -> None:
        self.scratch = tempfile.mkdtemp(dir=os.path.dirname(program.path))
        self.run = Run(Executable(program.path), program.cpu, program.folder, program.arguments, packages, self.scratch)
        self.process, self.cpu = self.run.process, self.run.machine.cpu
        self.process.supervisor = self
        self.started = 0
        self.paused_at: int | None = None
        self.tests = self.run.linked.tests()
        self.cpu.add_stops([*self.tests, *program.failures])
        self._awaited = set(program.failures)

    def await_(self, addresses: Sequence[int]) -> None:
        self.cpu.add_stops(set(addresses) - self._awaited)
        self._awaited.update(addresses)

    def forget(self, address: int) -> None:
        self._awaited.discard(address)
        self.cpu.remove_stops([address])

    def intercept(self, stop: Stop) -> int | None:
        if stop.reason is not Reason.REACHED or not (stop.pc in self._awaited or stop.pc in self.tests):
            return None
        if stop.pc in self.tests:
            self.started += 1
            self.process.kernel.threads.current.pc = self.cpu.pass_stop(stop.pc).pc
        self.paused_at = stop.pc
        raise Pause

    def advance(self, blocks: int = 1 << 60) -> int | None:
        """Run to the next pause, and return its address. The result is None at the end, or after that many blocks."""
        self.paused_at = None
        self.process.run(self.cpu.blocks + blocks)
        return self.paused_at


def survey(program: Program, packages: Sequence[Assembly]) -> tuple[Run, list[Checkpoint], dict[int, int]]:
    """Run a program as it is, and fill in the rest of it. Raises `Error` unless it passes.

    Returns the run, its checkpoints in order, and for each instruction that ran, how many tests had started before.
    """
    follower = Follower(program, packages)
    cpu, linked = follower.cpu, follower.run.linked
    failures = {function.entry for name in _FAILURES for function in linked.table.named(name)}
    entries, checkpoints, first_reached, marks = list(linked.entries.values()), [], dict[int, int](), [0]
    cpu.record(linked.addresses)
    follower.await_([*entries, *failures])
    while pc := follower.advance():
        if pc in follower.tests:
            first_reached |= dict.fromkeys(cpu.reached.difference(first_reached), follower.started - 1)
            marks.append(cpu.blocks)
            follower.await_(entries)
        else:
            if pc not in failures:
                checkpoints.append((follower.started, pc))
            failures.discard(pc)
            follower.forget(pc)
    if follower.process.status != 0:
        raise Error("its tests do not pass every time")
    first_reached |= dict.fromkeys(cpu.reached.difference(first_reached), follower.started)
    program.test_blocks = [end - start for start, end in zip(marks, [*marks[1:], cpu.blocks], strict=True)]
    program.failures = sorted(failures)
    return follower.run, checkpoints, first_reached


class Bench:
    """A program that is held at a checkpoint. It goes on to a later one, and starts again for an earlier one."""

    def __init__(self, program: Program, checkpoints: Sequence[Checkpoint]) -> None:
        self._program, self._checkpoints = program, checkpoints
        self._follower: Follower | None = None
        self._snapshot: Snapshot | None = None
        self._position = -1

    def is_killed(self, checkpoint: int, patch: Patch) -> bool | None:
        """Whether the tests fail with a patch. None if the program has not come to its checkpoint this time."""
        if checkpoint != self._position:
            self._go_to(checkpoint)
        follower, snapshot = self._follower, self._snapshot
        if not (follower and snapshot):
            return None
        cpu, started, printed = follower.cpu, follower.started, len(follower.run.output)
        originals = [
            (pc, bytes(cpu.code.data[pc - cpu.code.start : pc - cpu.code.start + len(new)])) for pc, new in patch
        ]
        self._load(follower, patch)
        try:
            return self._fails(follower)
        except (Unsupported, MemoryError):  # It has gone astray.
            return True
        finally:
            self._load(follower, originals)
            snapshot.restore()
            follower.started, follower.run.output[printed:] = started, b""
            self._restore_files(follower.scratch)

    def _load(self, follower: Follower, patch: Patch) -> None:
        for pc, code in patch:
            follower.cpu.load(Code(pc, code, follower.cpu.code.stops_in(range(pc, pc + len(code)))))

    def _fails(self, follower: Follower) -> bool:
        known = self._program.test_blocks
        while True:
            usual = known[follower.started] if follower.started < len(known) else max(known)
            nearby = sum(known[max(follower.started - 1, 0) : follower.started + 2])  # A collection may move here.
            if follower.advance(_SLOWDOWN * usual + nearby + _SLACK_BLOCKS) not in follower.tests:
                return follower.process.status != 0

    def _go_to(self, position: int) -> None:
        if self._snapshot:
            self._snapshot.drop()
        if not (self._follower and self._snapshot) or position < self._position:
            self._follower = Follower(self._program)
        follower, (started, entry) = self._follower, self._checkpoints[position]
        self._position, self._snapshot = position, None
        while follower.started < started and follower.advance() in follower.tests:
            pass
        follower.await_([entry])
        while (pc := follower.advance()) in follower.tests:
            pass
        follower.forget(entry)
        if pc == entry:
            self._snapshot = Snapshot(follower.process)
            shutil.rmtree(f"{follower.scratch}.kept", ignore_errors=True)
            shutil.copytree(follower.scratch, f"{follower.scratch}.kept", symlinks=True)

    def _restore_files(self, scratch: str) -> None:
        """Put the temporary files back as they were at the snapshot."""
        if os.listdir(scratch) or os.listdir(f"{scratch}.kept"):
            _mirror(f"{scratch}.kept", scratch)


def _mirror(source: str, destination: str) -> None:
    """Files that both have are written in place, since the process may have them open."""
    for folder, folders, files in os.walk(destination, topdown=False):
        for path in (os.path.join(folder, name) for name in (*files, *folders)):
            if os.path.islink(path) or not os.path.lexists(os.path.join(source, os.path.relpath(path, destination))):
                (os.rmdir if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)
    shutil.copytree(source, destination, symlinks=True, dirs_exist_ok=True)
