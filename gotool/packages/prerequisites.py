"""What the `go` command demands of its settings and its workspace before it builds any package."""

from __future__ import annotations

import re

from gotool.errors import UsageError
from gotool.packages.context import GO_MINOR
from gotool.packages.folders import DiskFolder
from gotool.packages.gomod import module_source
from gotool.packages.modules import find_workspace, read_module
from gotool.packages.ports import PORTS
from gotool.packages.settings import go_flags, go_setting, module_cache
from gotool.source import Diagnostic, SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.modules import Module, Workspace
    from gotool.packages.selection import SourcePackage
    from gotool.packages.toolchains import Toolchain

#: The values of GOEXPERIMENT in the release whose library gotool ships.
_EXPERIMENTS = (
    *("arenas", "boringcrypto", "cgocheck2", "dwarf5", "fieldtrack", "greenteagc", "heapminimum512kib", "jsonv2"),
    *("loopvar", "mapsplitgroup", "newinliner", "preemptibleloops", "randomizedheapbase64", "regabiargs"),
    *("regabiwrappers", "runtimefreegc", "runtimesecret", "simd", "sizespecializedmalloc", "staticlockranking"),
)
#: The ports that Go has dropped, each with the last release that had it.
_FORMER_PORTS = {"windows/arm": 25, "openbsd/mips64": 25, "darwin/386": 14, "darwin/arm": 14}


def require_prerequisites(source: SourcePackage) -> None:
    """Raises `UsageError` for a setting that Go refuses, and `SourceError` for a fault of the workspace."""
    context, module = source.context, source.main_module
    is_port = context.goarch in PORTS.get(context.goos, ())
    if not is_port and source.toolchain.release > _FORMER_PORTS.get(str(context), 0):
        raise UsageError(f"Go has no port of {context.goos} to {context.goarch}")
    _require_known_experiments(source.toolchain)
    mode = go_flags().get("mod", "")
    if mode not in ("", "mod", "readonly", "vendor"):
        raise UsageError(f"GOFLAGS has -mod={mode}, but it must be mod, readonly or vendor")
    workspace = module.workspace if module else None  # which fails if go.work is malformed
    if module and _is_users_own(module) and (workspace := workspace or find_workspace(module.folder)):
        if mode == "mod":
            raise UsageError("GOFLAGS has -mod=mod, which Go refuses in a workspace; GOWORK=off leaves the workspace")
        _require_members(workspace)
        if not module.workspace and not source.location.named:
            problem = f"the module {module.file.path} is not one of this workspace's"
            raise _error(workspace, "", problem, "add it with `go work use`, or set GOWORK=off")


def _require_known_experiments(toolchain: Toolchain) -> None:
    names = [name for name in go_setting("GOEXPERIMENT").split(",") if name not in ("", "none")]
    tree = toolchain.source or toolchain.newer_source
    if not names or (toolchain.release > GO_MINOR and not tree):
        return
    files = tree.child("internal/goexperiment").file_names() if tree else []
    known = {name.removeprefix("exp_").removesuffix("_on.go") for name in files if name.endswith("_on.go")}
    for name in names:
        if name.removeprefix("no") not in {"regabi", *(known or _EXPERIMENTS)}:
            raise UsageError(f"unknown GOEXPERIMENT {name.removeprefix('no')}")


def _is_users_own(module: Module) -> bool:
    """A published module is never built with its go.work, whose other modules are not even in its zip."""
    folder = module.folder
    is_published = not isinstance(folder, DiskFolder) or DiskFolder(module_cache()).holds(folder)
    return bool(module.file.path) and not module.in_goroot and not is_published


def _require_members(workspace: Workspace) -> None:
    paths: set[str] = set()
    for use in workspace.file.uses:
        if not (folder := workspace.folder.child(use)).has("go.mod"):
            raise _error(workspace, use, f"cannot load module {use}: {folder.path_of('go.mod')} does not exist")
        file = read_module(folder).file
        if file.path in paths:
            raise _error(workspace, use, f"module {file.path} appears multiple times in workspace")
        paths.add(file.path)
        # The `go` line has been a demand, and not just a hint, since Go 1.21.
        if file.is_at_least("1.21") and not workspace.file.is_at_least(re.split("[a-z]", file.go_version)[0]):
            problem = f"module {use} requires go >= {file.go_version}, but go.work lists go "
            raise _error(workspace, use, problem + (workspace.file.go_version or "1.18"), "`go work use` updates it")


def _error(workspace: Workspace, use: str, message: str, *notes: str) -> SourceError:
    """An error in the go.work file, at the line that uses a folder."""
    source = module_source(workspace.folder, workspace.name)
    found = re.search(rf'(?m)^\s*(?:use\s+)?"?({re.escape(use)})"?\s*(?://|$)', source.text) if use else None
    return SourceError([Diagnostic(source.position(found.start(1) if found else 0), message, notes)])
