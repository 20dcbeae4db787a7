"""The CPUs to call a function on. One that tests Go's feature flags has code which the newest CPU never runs."""

from __future__ import annotations

from gotool.analysis.verify.inputs.comments import PackageHints
from gotool.emu.engine import READ
from gotool.runner.package import Package
from gotool.runner.values.codecs import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from gotool.analysis.builds import PackageBuild
    from gotool.obj.symbol import Function


class Cpus:
    """One build of a package, loaded on each CPU that is asked for."""

    def __init__(self, build: PackageBuild, chosen: str | None, setup: Callable[[Package], object]) -> None:
        """Raises `SourceError`."""
        self.chosen = build.oldest_cpu(chosen)
        self.loaded: dict[str | None, Package] = {}
        self.build = build
        self._setup = setup
        self.usual = self.load(self.chosen)
        self.comments = PackageHints(build)

    def load(self, cpu: str | None) -> Package:
        if cpu not in self.loaded:
            self.loaded[cpu] = Package(self.build, cpu)
            self._setup(self.loaded[cpu])
        return self.loaded[cpu]

    def others_for(self, functions: Iterable[Function]) -> list[str]:
        """The newest CPU for each other state of the flags that some code reads. None, if the user chose a CPU."""
        references = [(each.symbol.name, each.addend) for f in functions for each in f.relocations if each.symbol]
        flags = [(name, offset) for name, offset in dict.fromkeys(references) if self._may_hold_flags(name)]
        if self.chosen or not flags:
            return []
        names = list(self.build.backend.cpus)
        older = [cpu for cpu in names[: names.index(self.usual.cpu)] if self.build.oldest_cpu(cpu) == cpu]
        newest = {_state(self.load(cpu), flags): cpu for cpu in older}
        newest.pop(_state(self.usual, flags), None)
        return list(reversed(newest.values()))

    def _may_hold_flags(self, name: str) -> bool:
        """A bool, or a struct of them."""
        place = self.usual.machine.variables.place(name)
        if not place:
            return False
        codecs = [codec for _, _, codec in place[1].fields] if isinstance(place[1], Record) else [place[1]]
        return any(codec.number_kind == "b" for codec in codecs)


def _state(package: Package, flags: list[tuple[str, int]]) -> tuple[bytes, ...]:
    """With no offset, the code takes the variable's address, and may read any of it."""
    memory, state = package.machine.cpu.memory, []
    for name, offset in flags:
        place = package.machine.variables.place(name)
        assert place
        start, size = place[0] + offset, 1 if offset else place[1].size
        state.append(memory.read(start, size) if memory.allows(start, size, READ) else b"")
    return tuple(state)
