"""The hints and assignments that come from flags, and which of them have found a use."""

from __future__ import annotations

from contextlib import suppress

from gotool.analysis.verify.inputs.refusals import HintError
from gotool.errors import UsageError
from gotool.runner.faults import UnknownName

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.verify.inputs.hints import Hints
    from gotool.analysis.verify.settings import Settings
    from gotool.runner.package import Package


class Flags:
    """A hint that names no function applies to each that it makes sense for, and `--set` to each such package."""

    def __init__(self, settings: Settings) -> None:
        self._hints = settings.hints
        self._assignments = settings.assignments
        self._used: set[str] = set()
        self._objections: dict[str, str] = {}

    def add_hints(self, name: str, hints: Hints, *, only_named: bool = False) -> None:
        """With `only_named`, a hint must name the function, as it must to apply to a caller in Go."""
        for hint in self._hints:
            if hint.function == name if only_named else hint.applies_to(name):
                try:
                    hints.add(hint)
                except HintError as error:
                    self._objections[str(hint)] = f"for {name}, {error}"
                else:
                    self._used.add(str(hint))

    def assign(self, package: Package) -> list[str]:
        """Set the variables that the package has. Gives the options of `gotool run` that do the same."""
        options: list[str] = []
        for text in self._assignments:
            from gotool.runner.values.notation import Reader

            name, _, value = text.partition("=")
            with suppress(UnknownName):
                package[name] = Reader(package.go).read(value, package.codec_of(name), name)
                options += "--set", text
                self._used.add(f"--set {text}")
        return options

    def merge(self, other: Flags) -> None:
        self._used |= other._used
        self._objections |= other._objections

    def check_all_used(self) -> None:
        """Raises `UsageError` for a flag that has had no effect."""
        for text in map(str, self._hints):
            if text not in self._used:
                objection = self._objections.get(text, "no function that verify can call has that name")
                raise UsageError(f"{text}: {objection}")
        for text in self._assignments:
            if f"--set {text}" not in self._used:
                raise UsageError(f"--set {text}: no package has that variable")
