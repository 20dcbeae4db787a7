"""The `go` command's rules for what a package may import, and for the files in its folder."""

from __future__ import annotations

import re

from gotool.packages.buildable.subject import imports
from gotool.packages.folders import DiskFolder
from gotool.packages.modules import unescape_capitals
from gotool.packages.selection import cgo_import
from gotool.packages.settings import go_flags, module_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.packages.buildable.subject import Problem, Subject

_NEED_CGO = {".c": "C", ".cc": "C++", ".cpp": "C++", ".cxx": "C++", ".m": "Objective-C"}
_INPUTS = (".go", ".h", ".s", ".syso", *_NEED_CGO)
# The end of a module's folder in the cache, or of the folder inside its zip.
_CACHED_MODULE = re.compile(r"(?:.*\.zip/)?([^@]+)@([^/]+)")


def forbidden_imports(subject: Subject) -> Iterator[Problem]:
    if subject.in_goroot:
        return
    own, has_module = f"{subject.source.import_path}/", subject.source.module is not None
    for file in subject.checked.files:
        for path, pos in imports(file).items():
            parent, is_internal, _ = f"/{path}/".rpartition("/internal/")
            is_inside = parent and (not has_module or f"/{own}".startswith(f"{parent}/"))
            if is_internal and not is_inside:
                yield pos, f"use of internal package {path} not allowed"
            elif "/vendor/" in f"/{path}":
                yield pos, "use of vendored package not allowed"


def missing_checksums(subject: Subject) -> Iterator[Problem]:
    """A module in the cache is used only if a `go.sum` vouches for it."""
    source, main = subject.source, subject.source.main_module
    cache = DiskFolder(module_cache())
    if not main or not isinstance(main.folder, DiskFolder) or cache.holds(main.folder):
        return
    if go_flags().get("mod") == "mod" or "modfile" in go_flags():
        return  # Go would add the line, or would look in another file.
    sums = [(member, "go.sum") for member in main.workspace.members.values()] if main.workspace else []
    sums.append((main.workspace.folder, "go.work.sum") if main.workspace else (main.folder, "go.sum"))
    lines = (line for folder, name in sums if folder.has(name) for line in folder.read(name).splitlines())
    known = {tuple(line.decode(errors="replace").split()[:2]) for line in lines}
    graph = subject.loader.exports(source).graph
    for file in subject.checked.files:
        for path, pos in imports(file).items():
            outline = graph.outline(path, source.folder)
            if outline and not outline.is_standard and cache.holds(outline.folder):
                inner = unescape_capitals(outline.folder.key[len(cache.key) + 1 :])
                if (module := _CACHED_MODULE.match(inner)) and module.groups() not in known:
                    yield pos, f"missing go.sum entry for module providing package {path}"


def unusable_files(subject: Subject) -> Iterator[Problem]:
    folded: dict[str, str] = {}
    for name in subject.other_files:
        if not name.endswith(_INPUTS):
            continue
        if name[0].isascii() and not name[0].isalnum():
            yield subject.clause, f'invalid input file name "{name}"'
        if (other := folded.setdefault(name.lower(), name)) != name:
            yield subject.clause, f'case-insensitive file name collision: "{other}" and "{name}"'


def stray_c_files(subject: Subject) -> Iterator[Problem]:
    """Without cgo, Go ignores C files. With it, some Go file must import "C"."""
    source, names = subject.source, subject.other_files
    uses_swig = any(name.endswith((".swig", ".swigcxx")) for name in names)
    if not source.context.cgo or uses_swig or any(cgo_import(file) is not None for file in source.go_files):
        return
    for name in names:
        language = _NEED_CGO.get(name[name.rfind(".") :])
        if language and source.context.takes_source(source.folder.source(name, errors="replace")):
            yield subject.clause, f"{language} source files not allowed when not using cgo or SWIG: {name}"
