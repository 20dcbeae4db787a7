"""What a check says of cgo. gotool reads no C, so code that uses it is at best undecided."""

from __future__ import annotations

from gotool.packages.checked import CheckedPackage
from gotool.packages.failures import Consequence, identity
from gotool.packages.locations import Location
from gotool.packages.outcomes import CGO
from gotool.packages.ports import host
from gotool.packages.selection import NEEDS_CGO, SourcePackage, cgo_import
from gotool.packages.settings import find_program, go_setting
from gotool.source import Diagnostic
from gotool.syntax import header

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from gotool.packages.loader import Loader
    from gotool.source import Position, SourceFile

_CLANG_SYSTEMS = ("darwin", "freebsd", "openbsd")


def is_enabled(goos: str, goarch: str) -> bool:
    """Whether a target has cgo. Unless CGO_ENABLED says, it has if it is this machine and there is a C compiler."""
    if (setting := go_setting("CGO_ENABLED")) in ("0", "1"):
        return setting == "1"
    compiler = "clang" if goos in _CLANG_SYSTEMS else "gcc"
    return (goos, goarch) == host() and bool(go_setting("CC") or find_program(compiler))


def unchecked_uses(files: Iterable[SourceFile], opaque: Mapping[str, list[str]]) -> list[Diagnostic]:
    """A diagnostic for each file that imports "C", and for each package in `opaque`.

    `opaque` has, by import path, the objects that were needed and whose declarations involve C.
    """
    found = []
    imports: dict[str, Position] = {}
    for file in files:
        if (offset := cgo_import(file)) is not None:
            found.append(Diagnostic(file.position(offset), "what this file takes from C is not checked", code=CGO))
        if opaque:
            imports |= {path: file.position(offset) for offset, path in header.imports(file.text)}
    for path, names in opaque.items() if imports else ():
        position = imports.get(path) or next(iter(imports.values()))
        listed = ", ".join(names[:5]) + (" …" if len(names) > 5 else "")
        found.append(Diagnostic(position, f"uses of what {path} takes from C are not checked: {listed}", code=CGO))
    return found


def may_matter(loader: Loader, source: SourcePackage, results: list[CheckedPackage]) -> bool:
    """Whether a package that was checked without cgo should be checked with it too."""
    errors = [error for each in results if each.checker for error in each.diagnostics]
    if _is_turned_off() and not errors:
        return not results and not source.location.matched and bool(source.cgo_files)
    if any(cgo_import(file) is not None for file in source.cgo_files):
        return True
    if not errors:
        return False
    if source.cgo_files or any(isinstance(error, Consequence) for error in errors):
        return True
    graph = loader.exports(source).graph
    outlines = filter(None, (graph.outline(path, source.folder) for path in source.imports))
    folders = (each.folder for each in outlines if not each.is_standard)
    return any(SourcePackage(Location(folder), source.context).cgo_files for folder in folders)


def reconcile(without: list[CheckedPackage], with_cgo: list[CheckedPackage]) -> list[CheckedPackage]:
    """The results of a build that has no cgo, in the light of one that has.

    The errors that cgo would cure become one, which names that cause. Unless the user has turned cgo off, that one is
    only undecided, and what the other build found counts too.
    """
    others = {each.package.path: each for each in with_cgo}
    for checked in without:
        if other := others.pop(checked.package.path, None):
            _reconcile(checked, other)
    if not _is_turned_off():
        return [*others.values(), *without]
    return without or [CheckedPackage(each.source, each.package.path, [_needs_cgo(each, [])]) for each in with_cgo[:1]]


def _reconcile(checked: CheckedPackage, other: CheckedPackage) -> None:
    files, persisting = {file.source.name for file in other.files}, set(map(identity, other.diagnostics))
    cured = [each for each in checked.diagnostics if each.file in files and identity(each) not in persisting]
    if cured and other.checker:
        checked.diagnostics = [each for each in checked.diagnostics if each not in cured]
        (checked.diagnostics if _is_turned_off() else checked.undecided).insert(0, _needs_cgo(other, cured))
    if not _is_turned_off():
        known = set(map(identity, checked.diagnostics))
        checked.diagnostics += [each for each in other.diagnostics if identity(each) not in known]
        checked.undecided += other.undecided


def _needs_cgo(with_cgo: CheckedPackage, cured: list[Diagnostic]) -> Diagnostic:
    first = with_cgo.source.go_files[0] if not cured and not with_cgo.undecided else None
    position = first.position(0) if first else (cured or with_cgo.undecided)[0].position
    notes = [f"without it: {each.message}" for each in cured[:1]]
    return Diagnostic(position, f"package {with_cgo.source.name} {NEEDS_CGO}", notes, CGO)


def _is_turned_off() -> bool:
    return go_setting("CGO_ENABLED") == "0"
