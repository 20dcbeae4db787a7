"""The Go functions that a function's hints need, which are added to its package and run there."""

from __future__ import annotations

from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.errors import Error
from gotool.runner.conditions import USUAL
from gotool.runner.faults import CANNOT_RUN, Fault, FaultKind
from gotool.source import SourceError, SourceFile
from gotool.types.format import type_string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    from gotool.analysis.verify.inputs.scope import Scope
    from gotool.runner.batch.driver import BatchResult
    from gotool.runner.package import Function, Package
    from gotool.types import objects
    from gotool.types.model import Type

    #: Loads the package with a further Go file.
    Loader = Callable[[SourceFile], Package]

_CALL = USUAL.changed(block_limit=20_000_000)
_MOST_ENDLESS = 8  # If this many calls reach that limit, the function is given up.


class GoFile:
    """The file that holds a function's compiled hints. It is loaded when it is first needed.

    It has the imports of the declaration's file, and its own for the types that it spells.
    """

    def __init__(self, scope: Scope, load: Loader | None) -> None:
        self._scope = scope
        self._load = load
        specs = scope.file.imports if scope.file else []
        self._imports = {f"{spec.name.name} {spec.path.text}" if spec.name else spec.path.text for spec in specs}
        self._functions: list[str] = []
        self._package: Package | None = None

    def add(self, title: str, parameters: Mapping[str, Type], result: Type, body: str) -> GoFunction:
        """Add a function. `title` is what a message calls it."""
        name = f"gotoolHint{len(self._functions)}"
        listed = ", ".join(f"{parameter} {self._spelled(type)}" for parameter, type in parameters.items())
        self._functions.append(f"func {name}({listed}) {self._spelled(result)} {{ {body} }}")
        self._package = None
        return GoFunction(title, lambda: self.package.function(name))

    @property
    def package(self) -> Package:
        if not self._package:
            assert self._load
            imports = [f"import {each}" for each in sorted(self._imports)]
            lines = [f"package {self._scope.declarations.package.name}", *imports, *self._functions, ""]
            self._package = self._load(SourceFile("<hints>", "\n".join(lines)))
        return self._package

    def _spelled(self, type: Type) -> str:
        text = type_string(type, self._qualifier)
        if "unsafe.Pointer" in text:
            self._imports.add('"unsafe"')
        return text

    def _qualifier(self, package: objects.Package) -> str:
        if package is self._scope.declarations.package:
            return ""
        alias = "gotool_" + package.path.encode(errors="replace").hex()
        self._imports.add(f'{alias} "{package.path}"')
        return alias


class GoFunction:
    """A function of a `GoFile`. Each method raises `NotRun` if gotool cannot run it."""

    def __init__(self, title: str, find: Callable[[], Function]) -> None:
        self._title = title
        self._find = find
        self._endless_calls = 0

    @property
    def big_endian(self) -> bool:
        return bool(self._running(lambda function: function.process.backend.byte_order == "big"))

    def call(self, arguments: Sequence[Any]) -> Any:
        """The result, or None if the function panics or does not end."""
        result = self._running(lambda function: function.call(arguments, _CALL))
        if self._endless_calls >= _MOST_ENDLESS:
            raise NotRun(f"{self._title} cannot be run: it does not end on {_MOST_ENDLESS} of its inputs")
        return result

    def batch(self, arguments: Sequence[Any], columns: Mapping[str, Any], count: int) -> BatchResult:
        result: BatchResult = self._running(lambda function: function.batch(arguments, columns, None, _CALL, count))
        return result

    def _running(self, use: Callable[[Function], Any]) -> Any:
        try:
            return use(self._find())
        except Error as error:
            if isinstance(error, Fault) and error.kind not in CANNOT_RUN:
                self._endless_calls += error.kind is FaultKind.BLOCK_LIMIT
                return None
            cause = error.diagnostics[0].message if isinstance(error, SourceError) else str(error).partition("\n")[0]
            raise NotRun(f"{self._title} cannot be run: {cause}") from None
