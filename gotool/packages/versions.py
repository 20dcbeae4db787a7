"""Minimal version selection: the version of each module that a build uses."""

from __future__ import annotations

from gotool.packages.gomod import version_order

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.packages.gomod import ModuleFile


def lists_all_requirements(file: ModuleFile) -> bool:
    """Whether a tidy go.mod of its version names the indirect ones too, so that theirs need not be followed."""
    return file.is_at_least("1.17")


def select_versions(main: list[ModuleFile], read: Callable[[str, str], ModuleFile]) -> dict[str, str]:
    """The highest version of each module in the pruned graph of requirements. `read` gives a version's go.mod."""
    excluded = {each for file in main for each in file.excluded}
    versions: dict[str, str] = {}

    def require(file: ModuleFile) -> list[tuple[str, str]]:
        required = [each for each in file.requirements.items() if each not in excluded]
        for path, version in required:
            versions[path] = max(version, versions.get(path, version), key=version_order)
        return required

    # With each module goes whether all that is below it counts, as it does below an old one.
    pending = {(*each, not lists_all_requirements(file)) for file in main for each in require(file)}
    seen: set[tuple[str, str, bool]] = set()
    named: set[tuple[str, str]] = set()
    while pending:
        seen |= pending
        below = set()
        for path, version, unpruned in pending:
            file = read(path, version)
            named.update(required := require(file))
            if unpruned or not lists_all_requirements(file):
                below |= {(*each, True) for each in required}
        pending = below - seen
        if not pending:  # a module that was raised above what another was tidied with may need more in turn
            pending = {(path, versions[path], False) for path, version in named if versions[path] != version} - seen
    return versions
