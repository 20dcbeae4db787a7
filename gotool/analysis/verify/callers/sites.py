"""Finds the calls on the way to an assembly function that no input has led to.

Callers only show that a failure cannot happen if each of their ways to the function was taken. One that needs a
setting, a magic number or a huge buffer may be the one that is careless.
"""

from __future__ import annotations

from itertools import chain
from typing import NamedTuple

from gotool.analysis.verify.tracing.probes import set_probes
from gotool.compile.compiled import CompiledFunction
from gotool.compile.ir import Service
from gotool.runner.conditions import USUAL
from gotool.syntax import nodes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.analysis.verify.callers.runs import EntryRun
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.runner.process import Process

_STRIDE = 17


class Site(NamedTuple):
    """A place in Go code that calls a function."""

    caller: Declaration
    callee: Declaration
    pos: int  #: That of the call's parenthesis.

    def anywhere(self) -> Site:
        """A site that each call of the caller takes."""
        return self._replace(pos=0)

    def function_start(self) -> tuple[str, int]:
        """The file and the line where the function or the function literal that holds it starts."""
        parts = self.caller.parts() if self.pos and "func" in self.caller.words else ()
        literals = (each.pos for each in parts if isinstance(each, nodes.FuncLit) and each.pos < self.pos < each.end)
        return self._place(max(literals, default=self.caller.node.pos))

    def _place(self, pos: int) -> tuple[str, int]:
        file = self.caller.file
        return file.source.name, file.source.position(pos - file.base).line

    def __str__(self) -> str:
        file, line = self._place(self.pos)
        return f"the call of {self.callee.name} at {file}:{line}"


def taken_in(run: EntryRun, sites: Sequence[Site], name: str) -> set[Site]:
    """The sites that the inputs of a run come to. Those that reached the function `name` are tried first.

    The inputs are called again until each site has been seen, which seldom takes many.
    """
    if not run.trial:
        return set()
    harness, through = run.trial.harness, run.trial.through
    watch = _Watch(harness.process, sites)
    set_probes(harness.process, "sites", dict.fromkeys(watch.sites_at, watch.note))
    try:
        for given in sorted(_varied_first(list(through)), key=lambda each: name not in through[each]):
            if watch.is_done:
                break
            harness.call(given, USUAL)
            given.forget()
    finally:
        set_probes(harness.process, "sites", {})
    return watch.seen


def _varied_first(inputs: list[Input]) -> Iterator[Input]:
    """A sweep goes through the lengths in order, and most sites are for some range of them."""
    return chain.from_iterable(inputs[start::_STRIDE] for start in range(_STRIDE))


class _Watch:
    def __init__(self, process: Process, sites: Sequence[Site]) -> None:
        self.sites_at: dict[int, list[Site]] = {}
        self.seen: set[Site] = set()
        files = {site.caller.file.source.name for site in sites}
        calls: dict[int, list[int]] = {}
        functions: dict[tuple[str, int], dict[int, CompiledFunction]] = {}
        for function, start in process.program.address_of.items():
            if isinstance(function, CompiledFunction) and function.origin.source.name in files:
                functions.setdefault((function.origin.source.name, function.origin.line), {})[start] = function
                for offset, pos in function.calls:
                    calls.setdefault(pos, []).append(start + offset)
        for site in sites:
            for pc in calls.get(site.pos) or _starts_for(site, functions.get(site.function_start(), {})):
                self.sites_at.setdefault(pc, []).append(site)
        self._compiled = set(chain.from_iterable(self.sites_at.values()))

    @property
    def is_done(self) -> bool:
        """Whether no further site can be seen. A function that has not been compiled has not been called."""
        return len(self.seen) == len(self._compiled)

    def note(self, pc: int) -> bool:
        self.seen.update(self.sites_at[pc])
        return True


def _starts_for(site: Site, functions: dict[int, CompiledFunction]) -> list[int]:
    """A call that has no code is ruled out by a constant, and then it is enough that its function runs.

    That does not follow if a part of the function is outside the subset, since such a part has no code either.
    """
    return [
        start
        for start, function in functions.items()
        if not site.pos or all(each.trap.service is not Service.REFUSE for each in function.traps)
    ]
