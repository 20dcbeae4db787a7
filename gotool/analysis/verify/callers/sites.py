"""Finds the calls on the way to an assembly function that no input has led to.

Callers only show that a failure cannot happen if each of their ways to the function was taken. One that needs a
setting, a magic number or a huge buffer may be the one that is careless.
"""

from __future__ import annotations

from itertools import chain
from typing import NamedTuple

from gotool.analysis.verify.tracing.probes import set_probes
from gotool.compile.compiled import CompiledFunction
from gotool.runner.conditions import USUAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.analysis.verify.callers.runs import EntryRun
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.runner.process import Process

_STRIDE = 17


class Site(NamedTuple):
    """A line of Go that calls a function."""

    caller: Declaration
    callee: Declaration
    line: int

    def anywhere(self) -> Site:
        """A site that any line of the caller takes."""
        return self._replace(line=0)

    def __str__(self) -> str:
        return f"the call of {self.callee.name} at {self.caller.file.source.name}:{self.line}"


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
        addresses: dict[tuple[str, int], list[int]] = {}
        for function, start in process.program.address_of.items():
            if isinstance(function, CompiledFunction) and function.origin.source.name in files:
                for offset, origin, _ in function.stretches:
                    addresses.setdefault((origin.source.name, origin.line), []).append(start + offset)
        for site in sites:
            file = site.caller.file.source.name
            # A line has no code if a constant rules it out, or if it continues a statement. Its function must do then.
            lines = [site.line] if (file, site.line) in addresses else site.caller.lines
            for pc in chain.from_iterable(addresses.get((file, line), ()) for line in lines):
                self.sites_at.setdefault(pc, []).append(site)
        self._compiled = set(chain.from_iterable(self.sites_at.values()))

    @property
    def is_done(self) -> bool:
        """Whether no further site can be seen. A function that has not been compiled has not been called."""
        return len(self.seen) == len(self._compiled)

    def note(self, pc: int) -> bool:
        self.seen.update(self.sites_at[pc])
        return True
