"""`gotool.open_module`."""

from __future__ import annotations

import os
from contextlib import ExitStack
from functools import cached_property

from gotool.archive import module as rules
from gotool.archive.errors import ZipError, one_line
from gotool.archive.module import Module
from gotool.archive.reader import Archive, open_zip
from gotool.errors import ReadingPaths, UsageError
from gotool.modzip import checksum
from gotool.modzip.files import archive_files, files_below
from gotool.modzip.manifest import find_go_mod, go_mod_problems, read_go_mod

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.archive.reader import Progress
    from gotool.archive.storage import Source
    from gotool.modzip.files import File


def open_module(source: Source | Archive, version: str | None = None, *, path: str | None = None) -> GoModule:
    """Open a module zip, or a folder as Go would pack it.

    A zip names its own path and version. A folder's path is the one in its go.mod, unless `path` gives another.
    """
    with ExitStack() as resources, ReadingPaths():
        opened: GoModule
        if isinstance(source, (str, os.PathLike)) and os.path.isdir(source):
            opened = ModuleFolder(os.fspath(source), path, version, resources)
        elif version is not None or path is not None:
            raise UsageError("a version or a module path is given only with a folder, since a zip names its own")
        else:
            opened = ModuleZip(source if isinstance(source, Archive) else resources.enter_context(open_zip(source)))
        opened.resources = resources.pop_all()
        return opened


class GoModule:
    """One version of a module. `path` and `version` are "" where they are not known."""

    def __init__(self, name: str, module: Module, files: list[File]) -> None:
        self.name = name  #: of the zip or the folder
        self.path, self.version = module.path, module.version
        self.omitted: dict[str, str] = {}  #: why Go leaves out each of a folder's other files
        self.notes: list[str] = []  #: how a folder differs from its last commit
        self.resources = ExitStack()
        self._module = module
        self._files = files
        self._go_mod = find_go_mod(files)

    def names(self) -> list[str]:
        """The module's files, without `module@version/`."""
        return [each.name for each in self._files if each.name and not each.name.endswith("/")]

    def verify(self, go_sum: str | os.PathLike[str] | None = None) -> list[str]:
        """A message for each thing that Go would refuse. With `go_sum`, that file must also have the module's hash."""
        with ReadingPaths():
            return self._verify(go_sum)

    def hash(self) -> str:
        """The `h1:` hash of all the files."""
        raise NotImplementedError

    def sum_lines(self) -> list[str]:
        """The module's two lines of go.sum."""
        if not self.path:
            raise ZipError(f"{self.name}: not a module zip, so it has no lines in go.sum")
        with ReadingPaths():
            whole, go_mod = self.hash(), checksum.go_mod_hash(self._go_mod, self._module)
        return [f"{self.path} {self.version} {whole}", f"{self.path} {self.version}/go.mod {go_mod}"]

    def sum_problems(self, go_sum: str | os.PathLike[str]) -> list[str]:
        """A message for each hash that a go.sum file lacks or contradicts."""
        with ReadingPaths(), open(go_sum, encoding="utf-8-sig", errors="replace") as file:
            text = file.read()
        found = checksum.sum_problems(self.sum_lines(), os.fspath(go_sum), text)
        return [f"{self.name}: {problem}" for problem in found]

    def close(self) -> None:
        """Release what was opened here. An archive or a file that was passed in stays open."""
        self.resources.close()

    def _verify(self, go_sum: str | os.PathLike[str] | None) -> list[str]:
        raise NotImplementedError

    def __enter__(self) -> GoModule:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<GoModule {self.path}{'@' if self.version else ''}{self.version} in {self.name!r}>"


class ModuleZip(GoModule):
    """An archive, which need not be a valid module zip, or one at all."""

    def __init__(self, archive: Archive, progress: Progress | None = None) -> None:
        self._archive, self._progress = archive, progress
        self._members = archive_files(archive, progress)
        module = rules.find_module(archive) or Module("", "")
        super().__init__(archive.name, module, files_below(self._members, module.prefix) if module.path else [])

    def hash(self) -> str:
        return checksum.files_hash(self.name, self._members)

    def _verify(self, go_sum: str | os.PathLike[str] | None) -> list[str]:
        problems = rules.module_problems(self._archive)
        if self._archive.total_size() > rules.MAX_MODULE_SIZE:
            return problems
        if damage := self._archive.verify(self._progress):
            return problems + damage
        if self.path:
            problems += [f"{self.name}: {each}" for each in go_mod_problems(self._go_mod, self._module)]
        return problems + (self.sum_problems(go_sum) if go_sum is not None and self.path else [])


class ModuleFolder(GoModule):
    """The files that Go would pack from a folder."""

    def __init__(self, folder: str, path: str | None, version: str | None, resources: ExitStack) -> None:
        from gotool.modzip.packing import Packing

        if "" in (path, version):
            raise UsageError(f"the module's {'path' if path == '' else 'version'} is empty")
        self._packing = packing = Packing(folder, resources)
        if path is None and (go_mod := find_go_mod(packing.files)):
            path = read_go_mod(go_mod, os.path.join(folder, "go.mod")).path
        elif path is None:
            reason = packing.reason_for("go.mod")
            problem = f"go.mod is left out, since {reason}" if reason else "there is no go.mod to name the module"
            raise ZipError(f"{folder}: {problem}")
        super().__init__(folder, Module(path, version or ""), packing.files)
        self.omitted, self.notes = packing.omitted, packing.notes
        self._go_mod = packing.stored_go_mod or self._go_mod

    def hash(self) -> str:
        """The `h1:` hash of the zip that Go would make.

        Raises `ZipError` if Go would refuse to pack the folder, since no proxy will then give a hash.
        """
        if not self.version:
            raise UsageError(f"{self.name}: a folder's hash depends on its version, so give one, such as v1.2.3")
        if self._problems:
            raise ZipError("\n".join(self._problems))
        with ReadingPaths():
            return checksum.files_hash(self.name, self._files, self._module.prefix)

    def _verify(self, go_sum: str | os.PathLike[str] | None) -> list[str]:
        in_go_mod = [f"{self.name}: {each}" for each in go_mod_problems(self._go_mod, self._module)]
        is_compared = go_sum is not None and not self._problems
        return [*self._problems, *in_go_mod, *(self.sum_problems(go_sum or "") if is_compared else ())]

    @cached_property
    def _problems(self) -> list[str]:
        """What keeps Go from packing the folder."""
        return [one_line(f"{self.name}: {problem}") for problem in self._broken_rules()]

    def _broken_rules(self) -> Iterator[str]:
        yield from rules.identity_problems(self._module)
        yield from rules.size_problems("its files are", sum(each.size for each in self._files))
        files = self._files + self._packing.links
        collisions = rules.collisions([each.name for each in files])
        for index, file in enumerate(files):
            if problem := rules.file_problem(file.name, file.size, collisions.get(index)):
                yield f"{file.name}: {problem}"
