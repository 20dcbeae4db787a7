"""Paths as code scanning and annotations want them: from the root of the repository."""

from __future__ import annotations

from functools import cache
from pathlib import Path


def path_in_repository(file: str) -> str | None:
    """A file's path from the root of the working folder's repository, or else from that of its own.

    Outside any repository it is from the working folder, and None if the file is not below that.
    """
    path, here = Path(file).parent.resolve() / Path(file).name, Path.cwd()
    roots = (root for root in (_root_above(here), _root_above(path.parent), here) if root)
    return next((path.relative_to(root).as_posix() for root in roots if path.is_relative_to(root)), None)


@cache
def _root_above(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
