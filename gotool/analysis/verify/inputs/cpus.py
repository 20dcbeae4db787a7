"""The CPUs to call a function on. One that tests Go's feature flags has code which the newest CPU never runs."""

from __future__ import annotations

from gotool.abi.layout import Kind
from gotool.analysis.verify.inputs.comments import PackageHints
from gotool.runner.package import Package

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
            self.loaded[cpu] = Package(self.build, cpu, sibling=self.loaded.get(self.chosen))
            self._setup(self.loaded[cpu])
        return self.loaded[cpu]

    def others_for(self, functions: Iterable[Function], features: frozenset[str]) -> list[str]:
        """A CPU for each other state of the flags that some code reads. None, if the user chose a CPU.

        It is the newest with the most of the code's features, since the callers may have tested for those.
        """
        references = [(each.symbol.name, each.addend) for f in functions for each in f.relocations if each.symbol]
        flags = [(name, offset) for name, offset in dict.fromkeys(references) if self._may_hold_flags(name)]
        if self.chosen or not flags:
            return []
        names = list(self.build.backend.cpus)
        older = [cpu for cpu in names[: names.index(self.usual.cpu)] if self.build.oldest_cpu(cpu) == cpu]
        older.sort(key=lambda cpu: len(features & self.build.backend.cpus[cpu]))
        newest = {_state(self.load(cpu), flags): cpu for cpu in older}
        newest.pop(_state(self.usual, flags), None)
        return list(reversed(newest.values()))

    def _may_hold_flags(self, name: str) -> bool:
        """Whether a variable is a bool, or a struct that has one."""
        place = self.usual.variable_at(name)
        if not place:
            return False
        layout = place[1].type_layout
        return any(each.kind is Kind.BOOL for each in (layout, *(field for _, _, field in layout.fields)))


def _state(package: Package, flags: list[tuple[str, int]]) -> tuple[bytes | None, ...]:
    """The values of some flags. With no offset, the code takes the variable's address, and may read any of it."""
    state = []
    for name, offset in flags:
        place = package.variable_at(name)
        assert place
        state.append(package.process.read_memory(place[0] + offset, 1 if offset else place[1].size))
    return tuple(state)
