"""After an edit of a package's assembly, finds the functions whose earlier verdicts still hold."""

from __future__ import annotations

from functools import cached_property

from gotool.analysis.verify.renumbering import Renumbering

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.verify.kept import Part
    from gotool.analysis.verify.package import PackageCheck
    from gotool.obj.origin import Origin


class Reuse:
    def __init__(self, check: PackageCheck, earlier: Sequence[Part]) -> None:
        """`earlier` is what the package gave with the same Go code and settings, if anything."""
        self._check = check
        self._earlier = earlier

    def verify(self, name: str, part: Part) -> None:
        """Add the verdicts of the functions of one name to a part, and run those only if that is needed."""
        fingerprint = part.fingerprints[name] = [each.of(name) for each in self._check.fingerprints]
        for old in (each for each in self._earlier if each.fingerprints.get(name) == fingerprint):
            verdicts = [each for each in old.result.functions if each.name == name]
            if all(map(self._renumbering.apply, verdicts)):
                self._check.flags.merge(old.flags)
                part.result.functions += verdicts
                return
        part.result.functions += self._check.verify(name)

    def describe(self, first: Part) -> None:
        """Note in a package's first part what a later run needs to know of all its assembly."""
        first.assembly = {path for each in self._check.fingerprints for path in each.sources()}
        first.lines = {key: [(each.source.name, each.line) for each in lines] for key, lines in self._lines.items()}

    @cached_property
    def _lines(self) -> dict[bytes, list[Origin]]:
        return {key: lines for each in self._check.fingerprints for key, lines in each.lines().items()}

    @cached_property
    def _renumbering(self) -> Renumbering:
        first = self._earlier[0]
        pairs = (zip(old, self._lines[key], strict=True) for key, old in first.lines.items() if key in self._lines)
        return Renumbering(first.assembly, {old: new for each in pairs for old, new in each})
