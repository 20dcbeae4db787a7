"""Which Go would build a module, and so which release tags and standard library apply."""

from __future__ import annotations

import os
import re

from gotool.packages import observations
from gotool.packages.context import GO_MINOR
from gotool.packages.folders import DiskFolder
from gotool.packages.ports import host
from gotool.packages.settings import find_program, go_setting, module_cache, saved_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.packages.folders import Folder
    from gotool.packages.modules import Module


class Toolchain:
    __slots__ = ("newer_source", "release", "source")

    def __init__(self, source: Folder | None, release: int, newer_source: Folder | None = None) -> None:
        self.source = source  #: the `src` folder of its tree; None stands for the library that gotool ships
        self.release = release  #: whose build tags apply: 27 for Go 1.27
        self.newer_source = newer_source  #: that of a Go which was passed over for being newer than gotool knows


def find_toolchain(module: Module | None) -> Toolchain:
    """The Go tree that holds the module, or else the one that `go` would use for it.

    A tree that is older than the module asks for is passed over, as the `go` command would pass over itself. So is one
    that is newer than gotool, since its library may use a newer language.
    """
    if module and module.in_goroot:
        source = module.folder if module.file.path == "std" else module.folder.child("..")
        return Toolchain(source, _release(source))
    installed = [source for source in _installed() if source.has("unsafe/unsafe.go")]
    wanted, exactly = _wanted(module, installed[0] if installed else None)
    least = min(_minor(wanted), GO_MINOR)
    with_shipped = max(GO_MINOR, _minor(module.go_version) if module else 0)
    for source in (*installed, _downloaded(wanted)):
        if source.has("unsafe/unsafe.go") and (release := _release(source)) >= least:
            if exactly and release != _minor(wanted):
                continue
            return Toolchain(source, release) if release <= GO_MINOR else Toolchain(None, with_shipped, source)
    return Toolchain(None, with_shipped)


def _installed() -> Iterator[Folder]:
    if root := go_setting("GOROOT"):
        yield DiskFolder(os.path.join(root, "src"))
    if program := find_program("go"):
        yield DiskFolder(os.path.join(os.path.dirname(os.path.dirname(observations.real_path(program))), "src"))


def _wanted(module: Module | None, installed: Folder | None) -> tuple[str, bool]:
    """The least version that will do, such as "go1.26.0", and whether GOTOOLCHAIN insists on that release."""
    defaults = saved_settings(installed.path_of("../go.env")) if installed else {}
    choice = go_setting("GOTOOLCHAIN") or defaults.get("GOTOOLCHAIN", "auto")
    named, _, switch = choice.partition("+")
    files = [each.file for each in (module, module and module.workspace) if each]
    versions = [named, *(f"go{file.go_version}" for file in files)]
    if switch or named in ("auto", "path"):
        versions += [file.toolchain for file in files[-1:]]
    wanted = max(versions, key=lambda version: [int(number) for number in re.findall(r"[0-9]{1,9}", version)])
    return wanted, wanted == named and _minor(named) > 0


def _downloaded(version: str) -> Folder:
    """Where `go` keeps a toolchain that it fetched for a module."""
    name = version + (".0" if version.count(".") == 1 and version[-1:].isdigit() and "rc" not in version else "")
    return DiskFolder(os.path.join(module_cache(), f"golang.org/toolchain@v0.0.1-{name}.{'-'.join(host())}", "src"))


def _release(source: Folder) -> int:
    """A tree that was built from a checkout has no VERSION file."""
    for name, pattern in ("../VERSION", rb"go1\.([0-9]{1,3})"), ("internal/goversion/goversion.go", rb"= ([0-9]{1,3})"):
        if source.has(name) and (found := re.search(pattern, source.read(name))):
            return int(found[1])
    return GO_MINOR


def _minor(version: str) -> int:
    """26 for "go1.26.3", and 0 for what is no version of Go 1."""
    found = re.match(r"go1\.([0-9]{1,3})", version)
    return int(found[1]) if found else 0
