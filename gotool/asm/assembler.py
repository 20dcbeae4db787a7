"""Assembles one file: preprocess, parse, then run the back end over each function."""

from __future__ import annotations

from gotool.asm.parser import Parser
from gotool.asm.preprocessor import Preprocessor
from gotool.collector import Paused
from gotool.obj.addr import SymbolRef
from gotool.obj.prog import Relocation
from gotool.obj.symbol import DUPOK, RODATA, Function, Symbol
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from gotool.arch.base import Backend
    from gotool.asm.headers import Headers
    from gotool.asm.listing import Listing
    from gotool.obj.origin import Origin
    from gotool.obj.prog import Prog
    from gotool.source import Diagnostic, SourceFile

# What NO_LOCAL_POINTERS refers to: two stack maps of no words each, under the name that Go gives those bytes.
_NO_POINTERS = {"little": "gclocals·J26BEvPExEQhJvjp9E8Whg==", "big": "gclocals·YeUK6n5S8X3IB0iLvWMeNg=="}
_FUNCTION_ALIGNMENT = 16
_MOST_ADVISED, _LONGEST_ADVISED = 20, 400


class Object:
    """An assembled file."""

    def __init__(self, backend: Backend, source: SourceFile, symbols: list[Symbol], snippet: Function | None) -> None:
        self.backend = backend
        self.source = source
        self.symbols = symbols  #: the functions, then the data, then the constants that the assembler made
        self.snippet = snippet  #: the function made of instructions that had no TEXT

    @property
    def arch(self) -> str:
        return self.backend.arch

    @property
    def functions(self) -> list[Function]:
        return [symbol for symbol in self.symbols if isinstance(symbol, Function)]

    @property
    def progs(self) -> list[Prog]:
        return [prog for function in self.functions for prog in function.text]

    @property
    def code(self) -> bytes:
        """The functions' machine code, each aligned as the linker would. Relocations are not applied."""
        return join_code(self.functions)

    @property
    def listing(self) -> Listing:
        """Each machine instruction, with its source line, and in both Go's syntax and the CPU's own."""
        from gotool.asm.listing import Listing

        return Listing.of_functions(self.backend, self.functions)

    def __getitem__(self, name: str) -> Symbol:
        """A symbol by its full name, or by its name within the package."""
        for symbol in self.symbols:
            if name.lstrip("·") in (symbol.name, symbol.name.rpartition(".")[2]):
                return symbol
        raise KeyError(name)

    def __repr__(self) -> str:
        return f"<Object {self.source.name} for {self.arch}, {len(self.symbols)} symbols>"


def function_alignment(function: Function) -> int:
    return max(function.align, _FUNCTION_ALIGNMENT)


def join_code(functions: list[Function]) -> bytes:
    code = bytearray()
    for function in functions:
        code += bytes(-len(code) % function_alignment(function)) + function.data
    return bytes(code)


def assemble_source(
    source: SourceFile,
    backend: Backend,
    package: str,
    headers: Headers,
    defines: Mapping[str, str],
    *,
    allow_snippet: bool = False,
    is_included: bool = False,
) -> Object:
    """Raises SourceError with every bad line."""
    parser = Parser(backend, package, allow_snippet=allow_snippet, is_included=is_included)
    problems = parser.diagnostics
    with Paused():
        macros = dict.fromkeys(backend.predefined_macros(), "1") | dict(defines)
        parser.parse(Preprocessor(headers, macros, is_snippet=allow_snippet).run(source))
        for function in parser.functions:
            try:
                backend.assemble(function)
            except SourceError as error:
                problems += error.diagnostics
            except Exception as bug:
                bug.add_note(f"in the function at {function.origin.outermost()}")
                raise
        backend.end_file()
    if problems:
        distinct = {str(problem): problem for problem in problems}.values()
        raise SourceError(_with_lines_to_use(sorted(distinct, key=lambda each: (each.file, each.line)), backend))
    if snippet := parser.snippet:
        snippet.size = sum(prog.size for prog in snippet.text)  # without a function's padding
        del snippet.data[snippet.size :]
    constants = {symbol.name: symbol for function in parser.functions for symbol in _implied_symbols(function, backend)}
    return Object(backend, source, [*parser.functions, *parser.data, *constants.values()], snippet)


def _with_lines_to_use(problems: list[Diagnostic], backend: Backend) -> list[Diagnostic]:
    """Where a line is in the wrong syntax, the right line is better advice than any other."""
    from gotool.asm.advice import line_to_use

    for problem in problems[:_MOST_ADVISED]:
        problem.notes = tuple(line_to_use(problem.position.text[:_LONGEST_ADVISED], backend)) or problem.notes
    return problems


def _implied_symbols(function: Function, backend: Backend) -> Iterator[Symbol]:
    """The data that the assembler itself defines for a function."""
    order = backend.byte_order
    for prog in function.text:
        for name, data in prog.code.constants:
            yield _data_symbol(name, prog.origin, RODATA, data)
        if prog.mnemonic == "FUNCDATA" and str(prog.operands[1].symbol) == "no_pointers_stackmap":
            yield _data_symbol(_NO_POINTERS[order], prog.origin, RODATA | DUPOK, (2).to_bytes(4, order) + bytes(4))
    for relocation in function.relocations:
        if relocation.symbol and relocation.symbol.name.startswith("TOC."):  # AIX reaches data through such entries
            entry = _data_symbol(relocation.symbol.name, function.origin, DUPOK, bytes(8))
            entry.relocations.append(Relocation(0, 8, "R_ADDR", SymbolRef(entry.name.removeprefix("TOC."))))
            yield entry


def _data_symbol(name: str, origin: Origin, flags: int, data: bytes) -> Symbol:
    symbol = Symbol(SymbolRef(name), origin, flags)
    symbol.data, symbol.size = bytearray(data), len(data)
    return symbol
