"""Digests of all that a function's verdict takes from the package's assembly. An edit elsewhere leaves it valid.

That is more than its own code. Its callers may run other assembly functions on the way, and so may the initialisers,
the hints, and the methods that other packages call back. Those are found by name, which may find too many.
"""

from __future__ import annotations

import re
from functools import cached_property

from gotool.analysis.findings import Finding
from gotool.analysis.verify.callers.entries import Role
from gotool.asm.headers import Headers
from gotool.obj.symbol import Function
from gotool.packages.observations import digest
from gotool.runner.faults import unqualified
from gotool.syntax import constraints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.analysis.verify.loading import LoadedBuild
    from gotool.obj.origin import Origin
    from gotool.obj.symbol import Symbol
    from gotool.source import Diagnostic


class Fingerprints:
    """Those of one build's functions."""

    def __init__(self, build: LoadedBuild, vetted: Sequence[Diagnostic]) -> None:
        """`vetted` is what vet has found in the build, since a verdict includes that."""
        self._build = build
        self._graph = build.graph
        self._symbols = [symbol for made in build.build.objects for symbol in made.symbols]
        self._functions: dict[str, list[Symbol]] = {}  # A helper may have the name of a function.
        for symbol in self._symbols:
            if isinstance(symbol, Function):
                self._functions.setdefault(unqualified(symbol.name), []).append(symbol)
        self._vetted: dict[tuple[str, int], list[Diagnostic]] = {}
        for each in vetted:
            self._vetted.setdefault((each.file, each.line), []).append(each)
        self._digests: dict[Symbol, bytes] = {}

    def of(self, name: str) -> bytes:
        """It covers the text of the lines that have code, but not their numbers."""
        if name not in self._build.names:
            return b""
        symbols = [self._of_symbol(each) for each in self._reached_from(self._run_with(name))]
        return _digest(self._outline, _line_pattern(self._reached_from([name])), symbols)

    def lines(self) -> dict[bytes, list[Origin]]:
        """The lines of each symbol, by a digest that is only the same where those lines are."""
        return {self._of_symbol(each): list(_distinct_lines(each).values()) for each in self._symbols}

    def sources(self) -> set[str]:
        """The assembly files and their headers. Nothing of them matters that the fingerprints do not cover."""
        source = self._build.build.source
        return {each.name for file in source.assembly_files for each in Headers(source.folder).with_included(file)}

    @cached_property
    def _outline(self) -> bytes:
        """What decides which functions there are, who may call them, and which build has their twins."""
        build = self._build.build
        files = [
            (each.name, "TEXT" in each.text, constraints.file_constraint(each.text))
            for each in build.source.assembly_files
        ]
        names = sorted(self._functions), sorted(self._build.called_by_assembly)
        return _digest(build.backend.arch, build.variant, build.tags, build.environment, files, names)

    def _reached_from(self, functions: Iterable[str]) -> list[Symbol]:
        """Some functions and the data that Go code can name, with all that those refer to."""
        names = (symbol.name for name in functions for symbol in self._functions[name])
        return self._build.build.reached_from([*names, *self._shared_data])

    @cached_property
    def _shared_data(self) -> list[str]:
        data = (each for each in self._symbols if not isinstance(each, Function))
        return [each.name for each in data if not (each.ref.static or each.is_constant)]

    def _of_symbol(self, symbol: Symbol) -> bytes:
        if symbol not in self._digests:
            lines, hints = _distinct_lines(symbol), self._build.comments.of(unqualified(symbol.name))
            texts = [(each.source.name, each.macro, each.text) for each in lines.values()]
            vetted = [[_wording(each) for each in self._vetted.get(line, ())] for line in lines]
            code: list[object] = [str(symbol.ref), symbol.flags, symbol.align, symbol.as_dict()]
            if isinstance(symbol, Function):
                code += symbol.args_size, [prog.size for prog in symbol.text], _line_pattern([symbol])
            self._digests[symbol] = _digest(code, texts, vetted, list(map(str, hints)))
        return self._digests[symbol]

    def _run_with(self, name: str) -> list[str]:
        """The assembly functions that may run while one is verified, but for those that only assembly calls."""
        declaration, entries = self._graph.declarations.get(name), self._build.entries
        public = [each for group in entries.public_above(declaration) for each in group] if declaration else []
        if self._build.has_own_test_code or any(each.role is Role.GUESSED for each in public):
            return sorted(self._functions)
        roots = {*self._always_run, *(call for each in public if each.driver for call in each.driver.all_calls)}
        if callers := self._graph.above(declaration, stops_at=entries.public_at) if declaration else ():
            roots.update(
                callers, (each for each in self._graph.declarations.values() if each.receiver and each.is_exported)
            )
        found = {name, *self._hinted & self._functions.keys()}
        while True:  # Assembly may call Go code, and that more assembly.
            known = len(found)
            roots.update(self._named_by(found))
            found.update(each for each, above in self._above.items() if not roots.isdisjoint(above))
            if len(found) == known:
                return sorted(found)

    @cached_property
    def _above(self) -> dict[str, list[Declaration]]:
        """For each assembly function, the Go code that may lead to it."""
        declared = (each for each in self._graph.declarations.values() if each.name in self._functions)
        return {each.name: self._graph.leading_to(each) for each in declared}

    @cached_property
    def _hinted(self) -> set[str]:
        """The words in all hints, since those may be calls."""
        hints = (*self._build.comments.everything(), *self._build.settings.hints)
        return {word for hint in hints for word in re.findall(r"\w+", hint.text)}

    @cached_property
    def _always_run(self) -> list[Declaration]:
        return [each for each in self._graph.everything if each.may_initialise or each.short_name in self._hinted]

    def _named_by(self, functions: Iterable[str]) -> Iterator[Declaration]:
        """The Go functions and variables that some assembly refers to."""
        symbols = self._reached_from(functions)
        names = {unqualified(each.symbol.name) for symbol in symbols for each in symbol.relocations if each.symbol}
        return filter(None, map(self._graph.declarations.get, names))


def _digest(*parts: object) -> bytes:
    return digest(repr(parts).encode(errors="surrogatepass"))


def _origins(symbol: Symbol) -> Iterator[Origin]:
    """The line of each statement, with those of the macros that it comes from."""
    origins = [prog.origin for prog in symbol.text] if isinstance(symbol, Function) else [symbol.origin]
    return (step for origin in origins for step in origin.chain())


def _distinct_lines(symbol: Symbol) -> dict[tuple[str, int], Origin]:
    return {_line(each): each for each in _origins(symbol)}


def _wording(diagnostic: Diagnostic) -> object:
    """All of a finding but the places of its line and its macros."""
    return diagnostic.message, diagnostic.details if isinstance(diagnostic, Finding) else diagnostic.notes


def _line(origin: Origin) -> tuple[str, int]:
    return origin.source.name, origin.line


def _line_pattern(symbols: Iterable[Symbol]) -> list[int]:
    """Which statements share a line, since coverage is counted in lines."""
    numbers: dict[tuple[str, int], int] = {}
    return [numbers.setdefault(_line(each), len(numbers)) for symbol in symbols for each in _origins(symbol)]
