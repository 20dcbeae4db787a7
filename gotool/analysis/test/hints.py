"""The hints that matter to the guards. Most packages have none, and then none of `verify`'s code is imported."""

from __future__ import annotations

from functools import cached_property

from gotool.analysis.codes import dynamic
from gotool.analysis.findings import finding_at
from gotool.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from gotool.abi.convention import Parameter
    from gotool.analysis.findings import Finding
    from gotool.analysis.verify.inputs.comments import PackageHints
    from gotool.analysis.verify.inputs.hints import Hint, Hints
    from gotool.asm.package import AssemblyPackage


class FunctionHints:
    """What the hints of one function tell the guards. Buffers go by their paths, such as `dst` or `d.key`."""

    def __init__(self, checked: Hints | None = None) -> None:
        self.checked = checked
        self.problems: list[Finding] = []
        self.alignments = checked.alignments if checked else {}
        self.read_only = checked.read_only if checked else set()
        self.secrets = checked.secrets if checked else []
        self.ignored = checked.ignored if checked else set()
        self.skip = checked.skip if checked else ""
        #: The slices whose capacity a requirement mentions, and which the code may therefore use in full.
        self.capacities = {name[4:-1] for name in checked.mentioned if name.startswith("cap(")} if checked else set()
        self.lengths: dict[str, Callable[[Mapping[str, int]], int]] = {}  #: Of pointers, from the other arguments.
        for hint, requirements in checked.stated.items() if checked else ():
            for equation in [each.comparisons[-1] for each in requirements if hint.kind == "buffer"]:
                if equation.op == "==":
                    self.lengths[equation.left.names[0][4:-1]] = equation.right.evaluate


class HintReader:
    def __init__(self, build: AssemblyPackage, flags: Sequence[Hint]) -> None:
        self._build, self._flags = build, flags
        self.applied: set[Hint] = set()  #: The flags that have suited some function.

    @cached_property
    def _written(self) -> PackageHints | None:
        source = self._build.source
        if not self._flags and not any("gotool:" in each.text for each in (*source.go_files, *source.assembly_files)):
            return None
        from gotool.analysis.verify.inputs.comments import PackageHints

        return PackageHints(self._build)

    @property
    def stray(self) -> list[Finding]:
        return self._written.stray if self._written else []

    def of(self, name: str, arguments: Sequence[Parameter]) -> FunctionHints:
        """The hints of a function. Raises `UsageError` for a flag that names it and does not suit it."""
        if not self._written:
            return FunctionHints()
        from gotool.analysis.verify.inputs.hints import Hints
        from gotool.analysis.verify.inputs.refusals import HintError

        names, types = [each.name for each in arguments], [each.type for each in arguments]
        checked, problems = Hints(self._build.declarations, self._written.file_of(name), names, types), []
        for hint in (*self._written.of(name), *(flag for flag in self._flags if flag.applies_to(name))):
            try:
                checked.add(hint)
                self.applied.add(hint)
            except HintError as error:
                if hint.position:
                    problems.append(finding_at(hint.position, dynamic.BAD_HINT, f"{hint}: {error}", function=name))
                elif hint.function == name:
                    raise UsageError(f"{hint}: {error}") from None
        hints = FunctionHints(checked)
        hints.problems = problems
        return hints
