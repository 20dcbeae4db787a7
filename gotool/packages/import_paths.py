"""Finds the packages that a command's argument names by import path, as the current folder's module sees them."""

from __future__ import annotations

from gotool.checker import ImportFailure
from gotool.errors import UsageError
from gotool.packages.context import BuildContext
from gotool.packages.folders import DiskFolder
from gotool.packages.library import Library, is_plain, may_be_standard
from gotool.packages.modules import find_module
from gotool.packages.resolver import Resolver
from gotool.packages.toolchains import find_toolchain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.folders import Folder
    from gotool.packages.modules import Module


def find_by_import_path(path: str) -> list[tuple[Folder, Module | None]]:
    """The package's folder, or for `std` and `prefix/...` the folders to look below. Empty if there is none.

    With each goes the module whose requirements apply to it, unless it is of the standard library.
    """
    prefix = path.removesuffix("/...")
    if not is_plain(prefix):
        return []
    here = DiskFolder(".")
    module = find_module(here)
    library = Library(BuildContext(), find_toolchain(module))
    source = library.source
    if source is None and (path == "std" or any(f"{each}/".startswith(f"{prefix}/") for each in library.shipped.spans)):
        raise UsageError(f"{path} is in the standard library, whose source takes a Go tree that gotool can use")
    resolver = Resolver(module, library)
    if source and path == "std":
        folders = [source, source.child("vendor")]
    else:
        folders = resolver.roots(prefix, here) if prefix != path else _package_folder(resolver, path, here)
    return [(folder, None if source and source.holds(folder) else module) for folder in folders]


def _package_folder(resolver: Resolver, path: str, importer: Folder) -> list[Folder]:
    try:
        _, folder = resolver.find(path, importer)
    except ImportFailure as failure:
        if may_be_standard(path) or "/" not in path:  # more likely, a folder or file was meant
            return []
        raise UsageError(f"{path}: no such file, directory or package: {failure}") from None
    return [folder] if folder else []
