"""Which of a package's functions are called, and with which hints."""

from __future__ import annotations

import re

from gotool.analysis.codes import dynamic
from gotool.analysis.findings import finding_at
from gotool.analysis.verify.harness import Harness
from gotool.analysis.verify.inputs.hints import Hints
from gotool.analysis.verify.inputs.paths import HintError
from gotool.analysis.verify.inputs.shapes import Memory, NotRun, Parameters
from gotool.errors import UsageError
from gotool.obj.symbol import NEEDCTXT
from gotool.runner.faults import ArgumentError
from gotool.runner.reports.inspection import unqualified
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.results import Verdict
    from gotool.analysis.verify.inputs.comments import PackageHints
    from gotool.analysis.verify.inputs.hints import Hint
    from gotool.runner.package import Package


class Flags:
    """The hints that come from flags. One that names no function applies to each that it makes sense for."""

    def __init__(self, hints: Sequence[Hint]) -> None:
        self._unused = dict.fromkeys(hints, "no function that verify can call has that name")
        self._hints = hints

    def apply(self, name: str, hints: Hints) -> None:
        for hint in self._hints:
            if hint.applies_to(name):
                try:
                    hints.add(hint)
                except HintError as error:
                    if hint in self._unused:
                        self._unused[hint] = f"for {name}, {error}"
                else:
                    self._unused.pop(hint, None)

    def check_all_used(self) -> None:
        for hint, reason in self._unused.items():
            raise UsageError(f"{hint}: {reason}")


def entry_points(package: Package) -> list[str]:
    """The functions that Go may call. One that only other assembly calls is run as a part of that."""
    symbols = package.machine.program.text.symbols
    called = {unqualified(each.symbol.name) for symbol in symbols for each in symbol.relocations if each.symbol}
    return [name for name in package if name not in called or _is_declared(package, name)]


def _is_declared(package: Package, name: str) -> bool:
    try:
        package.function(name)
    except (SourceError, ArgumentError):
        return True
    except UsageError:
        return False
    return True


def prepare(package: Package, name: str, comments: PackageHints, flags: Flags, verdict: Verdict) -> Harness:
    """Raises `NotRun`. Mistakes in the function's comments go into the verdict."""
    try:
        function = package.function(name)
    except (SourceError, ArgumentError) as error:
        cause = error.diagnostics[0].message if isinstance(error, SourceError) else str(error)
        raise NotRun(f"its Go declaration cannot be used: {cause}") from None
    except UsageError:
        raise NotRun("it has no Go declaration") from None
    arguments = function.convention.arguments
    types = [codec.type for codec in arguments.codecs]
    written, file = comments.of(name), comments.file_of(name)
    hints = Hints(package.go.declarations, file, arguments.names, types)
    mistakes = []
    for hint in written:
        try:
            hints.add(hint)
        except HintError as error:
            mistakes.append((hint, str(error)))
    flags.apply(name, hints)
    if hints.skip:
        verdict.skip(hints.skip)
        raise NotRun(hints.skip)
    if function.symbol.flags & NEEDCTXT:
        raise NotRun("it takes a closure's context")
    parameters = Parameters(arguments.names, types, hints)
    _refuse(mistakes + hints.unknown_variables(parameters), verdict)
    hints.read_only |= _named_as_inputs(parameters)
    return Harness(package, function, parameters, hints)


def _refuse(mistakes: list[tuple[Hint, str]], verdict: Verdict) -> None:
    for hint, message in mistakes:
        if not hint.position:
            raise UsageError(f"{hint}: {message}")
        verdict.findings.append(finding_at(hint.position, dynamic.BAD_HINT, f"//gotool:{hint.kind}: {message}"))
    if mistakes:
        raise NotRun("a hint has a mistake")


def _named_as_inputs(parameters: Parameters) -> set[str]:
    """Beside a `dst`, a `src` is there to be read."""
    shapes = zip(parameters.names, parameters.shapes, strict=True)
    buffers = [name for name, shape in shapes if isinstance(shape, Memory) and shape.is_buffer]
    if not any(name in ("dst", "out", "output", "res") for name in buffers):
        return set()
    return {name for name in buffers if re.fullmatch(r"(src|in|inp|input)\d?", name)}
