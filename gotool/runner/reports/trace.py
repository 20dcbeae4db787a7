"""A record of each source line that ran, with the registers and memory that it changed."""

from __future__ import annotations

from gotool.obj.origin import NOWHERE, GoOrigin
from gotool.runner.conditions import Conditions
from gotool.runner.faults import Fault
from gotool.runner.reports import inspection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from gotool.obj.origin import Origin
    from gotool.obj.prog import Prog
    from gotool.runner.process import Process

_JOINED_WITHIN = 8  # changed bytes this close are shown as one stretch
_BYTES_SHOWN = 64


class Step:
    """One statement of the source, run once."""

    __slots__ = ("instruction", "instructions", "memory", "origin", "registers")

    def __init__(self, origin: Origin, instruction: str) -> None:
        self.origin = origin
        self.instruction = instruction  #: as written, with macros expanded
        self.instructions = 0  #: how many machine instructions it took
        self.registers: dict[str, int] = {}  #: the new value of each that changed
        self.memory: list[tuple[str, bytes]] = []  #: each place that changed, such as "dst+16", and its new bytes

    @property
    def file(self) -> str:
        return self.origin.outermost().source.name

    @property
    def line(self) -> int:
        return self.origin.outermost().line

    def as_dict(self) -> dict[str, object]:
        """The form that `--json` prints."""
        registers = {name: hex(value) for name, value in self.registers.items()}
        memory = [{"place": place, "bytes": data.hex()} for place, data in self.memory]
        place = {"file": self.file, "line": self.line}
        return {**place, "instruction": self.instruction, "registers": registers, "memory": memory}

    def __str__(self) -> str:
        changes = [f"{name}={value:#x}" for name, value in self.registers.items()]
        changes += [
            f"[{at}]={data[:_BYTES_SHOWN].hex()}{'...' * (len(data) > _BYTES_SHOWN)}" for at, data in self.memory
        ]
        return f"{self.file}:{self.line:<4} {self.instruction:<40} {' '.join(changes)}".rstrip()

    def __repr__(self) -> str:
        return f"<Step {self}>"


class Trace:
    """What a traced call returned, and its steps."""

    def __init__(self, result: Any, steps: list[Step]) -> None:
        self.result = result
        self.steps = steps

    @property
    def instructions(self) -> int:
        return sum(step.instructions for step in self.steps)

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __str__(self) -> str:
        return "\n".join(map(str, self.steps))


def record(process: Process, call: Callable[[Conditions], Any]) -> Trace:
    """Make a call a line at a time. A `Fault` carries the steps that led to it."""
    steps: list[Step] = []
    try:
        return Trace(call(Conditions(stepper=Tracer(process, steps.append))), steps)
    except Fault as fault:
        fault.trace = Trace(None, steps)
        raise


class Tracer:
    """A `Conditions.stepper` that reports each step when it is over. The address 0 means that the run has ended."""

    def __init__(self, process: Process, report: Callable[[Step], object]) -> None:
        self._process = process
        self._report = report
        self._names = [name for name in process.cpu.registers if name not in process.cpu.aliases]
        self._values: list[int] = []
        self._step: Step | None = None
        self._pc = 0
        self._prog: Prog | None = None

    def __call__(self, pc: int) -> None:
        found = self._process.program.locate(pc)
        if found and found[1].origin is NOWHERE:  # the runtime's work belongs to the line that asked for it
            if self._step:
                self._step.instructions += 1
            return
        if not (found and self._step and self._continues(self._step, found[1], pc)):
            self._finish_step()
            if not found:
                return
            function, prog = found
            # The assembler's own instructions belong to the TEXT or the RET that they stand for.
            self._step = Step(prog.origin, inspection.as_written(prog if prog.written else function.text))
            if not prog.written and prog.origin is not function.origin and not isinstance(prog.origin, GoOrigin):
                self._step.instruction = str(prog)
            self._process.cpu.memory.start_journal()
        assert self._step
        self._step.instructions += 1
        self._pc, self._prog = pc, found[1]

    def _continues(self, step: Step, prog: Prog, pc: int) -> bool:
        if isinstance(prog.origin, GoOrigin):
            same_line = (prog.origin.source, prog.origin.line) == (step.origin.source, step.origin.line)
            return pc > self._pc and same_line
        return pc > self._pc and (prog is self._prog or (prog.written is None and prog.origin is step.origin))

    def _finish_step(self) -> None:
        process = self._process
        cpu, step = process.cpu, self._step
        before, self._values = self._values, [cpu.read(name) for name in self._names]
        if step:
            changes = zip(self._names, before, self._values, strict=True)
            changed = [name for name, old, new in changes if old != new]
            is_go = isinstance(step.origin, GoOrigin)  # whose registers, frame and heap mean nothing to a reader
            step.registers = {} if is_go else inspection.under_written_names(process, changed, step.instruction)
            stack_pointer = process.stack_pointer
            for address, size in _stretches(cpu.memory.end_journal()):
                if is_go and not (inspection.buffer_near(process, address) or process.variables.at(address)):
                    continue
                step.memory.append(
                    (inspection.place_name(process, address, stack_pointer), cpu.memory.read(address, size))
                )
            self._step = None
            self._report(step)


def _stretches(pages: Iterator[tuple[int, bytes, bytes]]) -> list[tuple[int, int]]:
    """The address and size of each run of changed bytes."""
    runs: list[list[int]] = []
    for page, before, now in pages:
        difference = (int.from_bytes(before) ^ int.from_bytes(now)).to_bytes(len(now))
        first = len(difference) - len(difference.lstrip(b"\0"))
        for address, changed in enumerate(difference.strip(b"\0"), page + first):
            if changed and runs and address - runs[-1][1] < _JOINED_WITHIN:
                runs[-1][1] = address + 1
            elif changed:
                runs.append([address, address + 1])
    return [(start, end - start) for start, end in runs]
