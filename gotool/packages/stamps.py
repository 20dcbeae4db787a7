"""The names and keys under which facts about a package's source are cached."""

from __future__ import annotations

import os
from functools import cache

from gotool.packages.folders import DiskFolder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.selection import SourcePackage

_FRONT_END = ("archive", "bigfloat", "checker", "constant", "packages", "syntax", "types")


def cache_key(package: SourcePackage) -> tuple[str, object]:
    """Take it before reading the files: an edit in between then only causes a miss."""
    context = package.context
    name = " ".join([package.folder.key, str(context), str(context.cgo), *sorted(context.tags)])
    return name, (_code_stamp(), package.folder.stamp(package.go_names))


@cache
def _code_stamp() -> object:
    return observe_code()


def observe_code() -> object:
    """A stamp of gotool's own files. The version number would not do for a checkout, which changes without it."""
    root = DiskFolder(os.path.dirname(os.path.dirname(__file__)))
    layers = [root.child(name) for name in _FRONT_END]
    inner = [layer.child(name) for layer in layers for name in layer.folder_names() if name != "__pycache__"]
    return [folder.stamp(folder.file_names()) for folder in (root, *layers, *inner)]
