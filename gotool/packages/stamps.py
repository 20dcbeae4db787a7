"""The names and keys under which facts about a package's source are cached."""

from __future__ import annotations

import marshal
from functools import cache

from gotool.packages import observations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from gotool.packages.selection import SourcePackage

_FRONT_END = ("archive", "bigfloat", "checker", "constant", "packages", "syntax", "types")


def cache_key(package: SourcePackage, names: list[str] | None = None) -> tuple[str, object]:
    """The name and key for a fact about the named files, by default those that the build may take but for tests.

    Take it before reading the files: an edit in between then only causes a miss.
    """
    context = package.context
    name = " ".join([package.folder.key, str(context), str(context.cgo), *sorted(context.tags)])
    return name, (_stamp_once()[0], package.folder.stamp(package.go_names if names is None else names))


def code_digest(layers: Collection[str], without: Collection[str]) -> bytes:
    """A key for the code of the front end and of some more layers. The arguments are as for `own_files`."""
    stamps = [observations.stamp(path) for path in observations.own_files(layers, without)]
    return observations.digest(marshal.dumps([_stamp_once()[0], stamps], 2))  # a version that shares no objects


def observe_code() -> None:
    """Make the work in hand depend on gotool's own files."""
    observations.adopt(_stamp_once()[1])


@cache
def _stamp_once() -> tuple[object, observations.Trace]:
    with observations.Trace() as trace:
        return _stamp_front_end(), trace


def _stamp_front_end() -> object:
    """Stamp the files of gotool's front end. The version number would not do, since a checkout changes without it."""
    return [observations.stamp(path) for path in observations.own_files(_FRONT_END)]
