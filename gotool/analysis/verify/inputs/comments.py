"""Finds the `//gotool:` comments of a package, and the function that each is for.

A hint belongs directly above a Go declaration. One that is near enough to leave no doubt is applied too: after a blank
line, at the end of the declaration's line, above the function's twin, or in the assembly. Any other is reported.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from contextlib import suppress

from gotool.analysis.codes import dynamic
from gotool.analysis.findings import finding_at
from gotool.analysis.verify.inputs.hints import KINDS, Hint
from gotool.asm.headers import Headers
from gotool.packages.locations import GO
from gotool.source import FileSet, SourceError
from gotool.syntax import nodes
from gotool.syntax.comments import comments
from gotool.syntax.parser import parse_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.findings import Finding
    from gotool.asm.package import AssemblyPackage
    from gotool.source import Position, SourceFile
    from gotool.syntax.comments import Comment

_MARK = "gotool:"
_ONLY_FOR_ASSEMBLY = ("secret", "overlap")
_HINT = re.compile(r"/[/*]\s*gotool:(\s*)([\w-]*)(.*?)(?://.*|\*/.*)?$")
_NO_STATEMENT = re.compile(r"\s*(?:$|//|/\*.*\*/\s*$|#)")


class PackageHints:
    """The hints in the files of one build. Raises `SourceError` if those do not assemble or parse."""

    def __init__(self, build: AssemblyPackage) -> None:
        declarations = build.declarations
        self.stray: list[Finding] = []  #: One for each hint that is for no function.
        self._hints: dict[nodes.FuncDecl, list[Hint]] = {}
        self._asked: set[nodes.FuncDecl] = set()
        self._functions = {each.name.name: (file, each) for file, each in declarations.functions() if not each.recv}
        for file in declarations.files:
            for owner, hint in _go_hints(declarations.fileset, file):
                self._place(hint, owner)
        for name, hint in (*_assembly_hints(build), *self._twins_hints(build)):
            self._place(hint, self._functions[name][1] if name in self._functions else None)
        self.stray += _in_unread_tests(build)

    def of(self, function: nodes.FuncDecl | str) -> list[Hint]:
        """The hints of a function or a method. A name stands for the function that has it."""
        if isinstance(function, str):
            return self.of(self._functions[function][1]) if function in self._functions else []
        self._asked.add(function)
        return self._hints.get(function, [])

    def everything(self) -> list[Hint]:
        return [hint for hints in self._hints.values() for hint in hints]

    def drivers(self) -> list[nodes.FuncDecl]:
        """The Go functions that are marked `//gotool:verify`."""
        marked = (function for function, hints in self._hints.items() if any(hint.kind == "verify" for hint in hints))
        return [function for function in marked if function.body]

    def file_of(self, name: str) -> nodes.File | None:
        """The file that declares a function, whose imports its hints may use."""
        return self._functions[name][0] if name in self._functions else None

    def unapplied(self) -> list[Finding]:
        """One for each hint on a Go function that `of` has not been asked about."""
        return [
            _misplaced(hint, f"{function.name.name} is a Go function that verify does not call")
            for function, hints in self._hints.items()
            if function.body and function not in self._asked
            for hint in hints
        ]

    def _place(self, hint: Hint, owner: nodes.FuncDecl | None) -> None:
        if not owner:
            self.stray.append(_misplaced(hint, "it is for no function; put it directly above a Go declaration"))
        elif owner.body and hint.kind in _ONLY_FOR_ASSEMBLY:
            self.stray.append(_misplaced(hint, f"{owner.name.name} is in Go; put it on the assembly function"))
        elif all(str(hint) != str(known) for known in self._hints.setdefault(owner, [])):
            self._hints[owner].append(hint)

    def _twins_hints(self, build: AssemblyPackage) -> Iterator[tuple[str, Hint]]:
        """Those on a Go function that other builds have in place of an assembly function of this one."""
        folder, ours = build.source.folder, {file.name for file in build.source.go_files}
        in_assembly = {name for name, (_, function) in self._functions.items() if not function.body}
        for name in () if GO in build.source.location.named else folder.file_names():
            if not name.endswith(GO) or name.endswith("_test.go") or name[0] in "._" or folder.path_of(name) in ours:
                continue
            with suppress(SourceError):  # The file is in none of our builds, so its errors are not ours.
                if _MARK.encode() in folder.read(name):
                    file = parse_file(fileset := FileSet(), folder.source(name), skip_bodies=True)
                    for owner, hint in _go_hints(fileset, file):
                        if owner and owner.body and not owner.recv and owner.name.name in in_assembly:
                            yield owner.name.name, hint


def _in_unread_tests(build: AssemblyPackage) -> Iterator[Finding]:
    """A test file is only a part of the build if a driver or a twin needs it."""
    ours = {file.name for file in build.source.go_files}
    for source in build.source.test_files:
        if _MARK in source.text and source.name not in ours:
            with suppress(SourceError):
                for _, hint in _go_hints(fileset := FileSet(), parse_file(fileset, source, skip_bodies=True)):
                    yield _misplaced(hint, f"verify reads tests only for the drivers in package {build.source.name}")


def _misplaced(hint: Hint, reason: str) -> Finding:
    assert hint.position
    return finding_at(hint.position, dynamic.BAD_HINT, f"//gotool:{hint.kind} has no effect: {reason}")


def _parsed(text: str, position: Position) -> Hint | None:
    """With a space after the colon, a comment is prose unless the name of a hint follows."""
    found = _HINT.match(text)
    return Hint(found[2], found[3], position) if found and (not found[1] or found[2] in KINDS) else None


def _go_hints(fileset: FileSet, file: nodes.File) -> Iterator[tuple[nodes.FuncDecl | None, Hint]]:
    for comment in comments(file) if _MARK in file.source.text else ():
        if hint := _parsed(comment.text.partition("\n")[0], fileset.position(comment.pos)):
            owner = _owner(fileset, file, comment)
            if isinstance(owner, nodes.FuncDecl):
                yield owner, hint
            elif hint.kind != "ignore":  # That one is for its own line.
                yield None, hint


def _owner(fileset: FileSet, file: nodes.File, comment: Comment) -> nodes.Decl | None:
    """The declaration that a comment is about. It is None in a function's body, and where that is in doubt."""
    following = bisect_right(file.decls, comment.pos, key=lambda decl: decl.pos)
    before, after = file.decls[following - 1] if following else None, file.decls[following : following + 1]
    if before and comment.pos < before.end:
        return None if isinstance(before, nodes.FuncDecl) and before.body and comment.pos > before.body.pos else before
    if before and fileset.position(before.end).line == fileset.position(comment.pos).line:
        return before
    if not after or comment.pos < file.pos:
        return None
    text, base, blank_line = file.source.text, file.base, re.compile(r"\n\s*\n")
    hangs_below = before and not blank_line.search(text, before.end - base, comment.pos - base)
    return None if hangs_below and blank_line.search(text, comment.end - base, after[0].pos - base) else after[0]


def _assembly_hints(build: AssemblyPackage) -> Iterator[tuple[str, Hint]]:
    """Each with the name of the function that it stands above or in, or with "" if there is none."""
    for file, made in zip(build.source.assembly_files, build.objects, strict=True):
        starts = [(each.origin.outermost(), each.name.rpartition(".")[2]) for each in made.functions]
        for source in Headers(build.source.folder).with_included(file):
            if _MARK in source.text:
                names = {origin.line: name for origin, name in starts if origin.source.name == source.name}
                yield from _hints_in_assembly(source, dict(sorted(names.items())))


def _hints_in_assembly(source: SourceFile, functions: dict[int, str]) -> Iterator[tuple[str, Hint]]:
    lines, starts = ["", *source.text.split("\n")], list(functions)
    for mark in re.finditer(r"/[/*]\s*gotool:.*", source.text):
        position = source.position(mark.start())
        if not (hint := _parsed(mark[0].rstrip(), position)):
            continue
        index, is_alone = bisect_left(starts, position.line), bool(_NO_STATEMENT.match(position.text))
        is_above = index < len(starts) and all(map(_NO_STATEMENT.match, lines[position.line : starts[index]]))
        if hint.kind == "ignore" and (not is_alone or position.text.lstrip().startswith("#")):
            continue  # It is for its own line.
        if is_above:
            yield functions[starts[index]], hint
        else:
            yield functions[starts[index - 1]] if index and hint.kind != "ignore" else "", hint
