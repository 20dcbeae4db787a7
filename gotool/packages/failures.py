"""Failed imports, and the errors elsewhere that caused them."""

from __future__ import annotations

from gotool.checker import ImportFailure
from gotool.source import Diagnostic
from gotool.types.model import INVALID, Array
from gotool.types.structure import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from gotool.checker import Checker
    from gotool.source import FileSet
    from gotool.syntax.nodes import File
    from gotool.types.model import Type

C = "C"  #: the import path by which a file uses cgo
_MAX_TYPES_SEARCHED = 10_000  #: a generic type can lead to new instances without end


class BrokenImport(ImportFailure):
    """An import fails because of an error in another file."""

    def __init__(self, error: Diagnostic, prefix: str = "") -> None:
        super().__init__(prefix + identity(error))
        #: The identities of that error and, if it is a failed import too, of the errors behind it.
        self.causes: tuple[str, ...] = (identity(error), *causes_of(error))


class Consequence(Diagnostic):
    """The diagnostic for a `BrokenImport`. It is not worth showing beside one of its causes."""

    __slots__ = ("causes",)

    def __init__(self, original: Diagnostic, causes: tuple[str, ...]) -> None:
        super().__init__(original.position, original.message, original.notes, original.code)
        self.causes = causes


def identity(diagnostic: Diagnostic) -> str:
    """What is equal when two checks find the same error."""
    return f"{diagnostic.position}: {diagnostic.message}"


def causes_of(diagnostic: Diagnostic) -> tuple[str, ...]:
    return diagnostic.causes if isinstance(diagnostic, Consequence) else ()


def trace_imports(
    checker: Checker, fileset: FileSet, files: Sequence[File], failures: Mapping[str, ImportFailure], involves_c: bool
) -> list[Diagnostic]:
    """The checker's diagnostics, with the causes of each failed import, and without what only follows from cgo.

    To the checker "C" is a package that failed to import. So it passes over what is named there, and checks the rest.
    """
    diagnostics = checker.diagnostics
    if involves_c:
        diagnostics = [each for each in diagnostics if not _has_unknown_part(checker.types_named(each))]
    if not failures:
        return diagnostics
    from gotool.syntax.literals import string_value

    places = {
        str(fileset.position(spec.path.pos)): string_value(spec.path.text).decode(errors="replace")
        for file in files
        for spec in file.imports
    }
    traced: list[Diagnostic] = []
    for diagnostic in diagnostics:
        path = places.get(str(diagnostic.position), "")
        if isinstance(failure := failures.get(path), BrokenImport):
            traced.append(Consequence(diagnostic, failure.causes))
        elif path != C or diagnostic.file.endswith("_test.go"):  # Go has no cgo in tests
            traced.append(diagnostic)
    return traced


def _has_unknown_part(types: Iterable[Type]) -> bool:
    """Whether any of the types contains an invalid one.

    After `type T C.int`, `T(1)` would be an error only because nothing is known of T.
    """
    pending, seen = list(types), set[object]()
    while pending:
        type = pending.pop()
        if type is INVALID or (isinstance(type, Array) and type.length < 0):
            return True
        if type not in seen and len(seen) < _MAX_TYPES_SEARCHED:
            seen.add(type)
            pending += [type.underlying, *parts(type)]
    return False


def merge_diagnostics(groups: Iterable[Iterable[Diagnostic]]) -> list[Diagnostic]:
    """The diagnostics of several packages, each once, and without the failed imports whose cause is among them."""
    merged = {identity(each): each for group in groups for each in group}
    return [each for each in merged.values() if merged.keys().isdisjoint(causes_of(each))]


def merge_targets(by_target: Mapping[str, Iterable[Iterable[Diagnostic]]]) -> list[Diagnostic]:
    """Like `merge_diagnostics`, for several targets. What only some of them have gets a note that names those."""
    found: dict[str, tuple[Diagnostic, list[str]]] = {}
    for target, groups in by_target.items():
        for each in merge_diagnostics(groups):
            found.setdefault(identity(each), (each, []))[1].append(target)
    return [each if len(targets) == len(by_target) else _only_for(each, targets) for each, targets in found.values()]


def _only_for(diagnostic: Diagnostic, targets: list[str]) -> Diagnostic:
    notes = [*diagnostic.notes, f"for {', '.join(targets)}"]
    return Diagnostic(diagnostic.position, diagnostic.message, notes, diagnostic.code)
