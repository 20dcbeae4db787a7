"""The names and keys under which facts about a package's source are cached."""

from __future__ import annotations

import os
from functools import cache

import gotool
from gotool.packages.folders import DiskFolder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.selection import SourcePackage

_CODE_FOLDERS = ("bigfloat", "checker", "constant", "packages", "packages/export", "syntax", "syntax/grammar", "types")


def cache_key(package: SourcePackage) -> tuple[str, object]:
    """Take it before reading the files: an edit in between then only causes a miss."""
    name = " ".join([package.folder.key, str(package.context), *sorted(package.context.tags)])
    return name, (_code_stamp(), package.folder.stamp(package.go_names))


@cache
def _code_stamp() -> object:
    """The version alone would not do for a checkout, which changes without it."""
    folders = [DiskFolder(os.path.join(os.path.dirname(gotool.__file__), name)) for name in _CODE_FOLDERS]
    return gotool.__version__, [folder.stamp(folder.file_names()) for folder in folders]
