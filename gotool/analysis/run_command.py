"""The `gotool run` command that repeats one call, which findings of `verify` and `test` have as a note."""

from __future__ import annotations

from gotool.packages.locations import ASSEMBLY
from gotool.runner.conditions import DEFAULT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gotool.packages.selection import SourcePackage
    from gotool.runner.conditions import Conditions


def run_words(
    arch: str, source: SourcePackage, options: Iterable[str], conditions: Conditions, read_only: Iterable[str]
) -> Iterator[str]:
    """The command's words, up to the function's name. A twin's source may be that for another target than `arch`."""
    yield from ("gotool", "run", "--arch", arch, *options)
    yield from ("--guard", conditions.guard) if conditions is not DEFAULT else ()
    for name, gap in conditions.gaps.items():
        yield from ("--gap", f"{name}={gap}") if gap else ()
    for option, number in (("--spare", conditions.spare), ("--junk", conditions.junk)):
        yield from (option, str(number)) if number else ()
    for name in sorted(read_only):
        yield from ("--read-only", name)
    named = source.location.named.get(ASSEMBLY, ())
    path = source.folder.path_of(named[0]) if len(named) == 1 else source.folder.path
    yield f"./{path}" if path.startswith("-") else path
