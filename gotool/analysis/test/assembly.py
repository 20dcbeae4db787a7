"""The assembly of one package for one target: its functions, and what is known of the memory that each is given."""

from __future__ import annotations

from functools import cached_property

from gotool.abi.convention import Convention
from gotool.abi.layout import LARGEST_REAL_ARRAY, Kind, Layouts
from gotool.analysis.test.hints import HintReader
from gotool.analysis.test.pointers import Source
from gotool.arch.abi import abi_of
from gotool.arch.frames import SMALL_FRAME
from gotool.link.relocations import CALLS
from gotool.obj.symbol import Function
from gotool.runner.go_code import GoCode
from gotool.runner.guards.plans import reads_capacity
from gotool.source import SourceError
from gotool.types import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence

    from gotool.abi.convention import Parameter
    from gotool.abi.layout import Layout, Part
    from gotool.analysis.test.extents import Extents
    from gotool.analysis.test.hints import FunctionHints
    from gotool.analysis.verify.inputs.hints import Hint
    from gotool.asm.package import AssemblyPackage
    from gotool.obj.addr import SymbolRef

    #: Where a word of the arguments or results is: its register, or else its offset from FP.
    Word = str | int

_MOST_POINTERS = 256
_SYSTEM_CALLS = ("SVC", "SYSCALL")


class Buffer:
    """An argument, or a part of one, that points to memory. At most one of the ways to its size is set."""

    def __init__(self, name: str, pointer: Word, element: Layout | None) -> None:
        self.name = name
        self.pointer = pointer
        self.element = element
        self.element_size = element.size if element else 1
        self.length: Word | None = None  #: The word that has its number of elements.
        self.hinted: Callable[[Mapping[str, int]], int] | None = None  #: That number, from the other arguments.
        self.note: int | None = None  #: The index of the note that its callers leave.
        self.size: int | None = None  #: Its bytes, if they are always the same.
        #: Whether only its type says so, while another argument could be a count of further elements.
        self.is_doubtful = False
        self.alignment = 1
        self.is_read_only = False
        self.uses_capacity = False  #: Whether `length` is the word with a slice's capacity.

    @property
    def has_extent(self) -> bool:
        return any(way is not None for way in (self.length, self.hinted, self.note, self.size))

    @property
    def holds_pointers(self) -> bool:
        return bool(self.element and self.element.has_pointers)

    @property
    def holds_slices(self) -> bool:
        return bool(self.length is not None and self.element and self.element.kind in (Kind.SLICE, Kind.STRING))


class AssemblyFunction:
    """A function that Go code can call, or a helper that none of those calls."""

    def __init__(self, package: Assembly, symbol: Function, convention: Convention | None) -> None:
        self.package = package
        self.symbol = symbol
        self.name = symbol.name.rpartition(".")[2]
        self.convention = convention  #: None if it has no Go declaration.
        self.symbols = package.reached_from(symbol)  #: Itself, and the package's assembly that it leads to.

    @property
    def key(self) -> tuple[str, int]:
        """What stands for it in another process."""
        return self.package.folder, self.package.symbols.index(self.symbol)

    def work_out(self) -> None:
        """Find now what the guards will ask, which takes a look at every instruction."""
        _ = self.buffers, self.leaves_assembly, self.stack_needed

    @cached_property
    def hints(self) -> FunctionHints:
        return self.package.hints.of(self.name, self.convention.arguments if self.convention else ())

    @cached_property
    def leaves_assembly(self) -> bool:
        """Whether it may call other code or the kernel, so that the runtime may look at its stack meanwhile."""
        for symbol in self.symbols:
            for each in symbol.relocations:
                is_foreign = each.kind in CALLS and each.symbol and not self.package.find(each.symbol, symbol)
                if not each.size or (is_foreign and not _grows_stack(each.symbol)):  # No size marks an indirect call.
                    return True
        return any(prog.mnemonic in _SYSTEM_CALLS for symbol in self.symbols for prog in symbol.text)

    @cached_property
    def stack_needed(self) -> int:
        """With this many bytes above the goroutine's limit, it does not ask for more. 0 if it never does."""
        checking = [each for each in self.symbols if any(_grows_stack(it.symbol) for it in each.relocations)]
        if checking == [self.symbol] and not any(self.symbol in self.package.callees(each) for each in self.symbols):
            return max(self.symbol.stack_size - SMALL_FRAME, 0) + 32
        return sum(symbol.stack_size + 16 for symbol in self.symbols) if checking else 0

    @cached_property
    def buffers(self) -> list[Buffer]:
        """Every argument that points anywhere, whether or not its extent is known."""
        found = []
        for position, argument in enumerate(self.convention.arguments if self.convention else ()):
            if argument.layout.scalar_count <= _MOST_POINTERS:
                words = _words(argument)
                for part in argument.find(Kind.SLICE, Kind.STRING, Kind.POINTER):
                    found.append(self._buffer(part, words, position if part is argument else -1))
        return found

    def _buffer(self, part: Part, words: Mapping[int, Word], position: int) -> Buffer:
        hints, buffer = self.hints, Buffer(part.expression, words[part.offset], part.layout.element)
        buffer.alignment = hints.alignments.get(buffer.name, 1)
        buffer.is_read_only = part.kind is Kind.STRING or buffer.name in hints.read_only
        if part.kind is not Kind.POINTER:
            buffer.uses_capacity = part.kind is Kind.SLICE and (
                buffer.name in hints.capacities or reads_capacity(self.symbol, part)
            )
            buffer.length = words[part.offset + (16 if buffer.uses_capacity else 8)]
        elif buffer.name in hints.lengths:
            buffer.hinted = hints.lengths[buffer.name]
        elif (self.name, position) in self.package.extents.slots:
            buffer.note = self.package.extents.slots[self.name, position]
        elif buffer.element and self._has_one_element(buffer.element, position):
            sources = self.package.extents.sources.get((self.name, position), {Source.TYPED})
            buffer.size, buffer.is_doubtful = buffer.element.size, Source.TYPED in sources and self._takes_integer
        return buffer

    @property
    def _takes_integer(self) -> bool:
        return bool(self.convention and any(each.kind in (Kind.INT, Kind.UINT) for each in self.convention.arguments))

    def _has_one_element(self, element: Layout, position: int) -> bool:
        sources = self.package.extents.sources.get((self.name, position), set())
        if element.kind in (Kind.ARRAY, Kind.STRUCT):
            return 0 < element.size <= LARGEST_REAL_ARRAY and Source.UNKNOWN not in sources
        return sources == {Source.VARIABLE} and not self.name[0].isupper()

    @cached_property
    def argument_registers(self) -> frozenset[str]:
        arguments = self.convention.arguments if self.convention else ()
        return frozenset(name for each in arguments for name in each.registers)

    @cached_property
    def addresses_given(self) -> list[Word]:
        """The arguments that are numbers, and may yet be addresses."""
        arguments = self.convention.arguments if self.convention else ()
        return [_words(each)[each.offset] for each in arguments if each.type.underlying is model.UINTPTR]

    @cached_property
    def addresses_returned(self) -> list[Word]:
        """The words of the results that are pointers, or numbers that may be addresses."""
        declared = self.convention.results if self.convention else ()
        results = [each for each in declared if each.size <= 8 * _MOST_POINTERS]
        return [
            register or part.offset
            for result in results
            for part, register in result.places()
            if part.is_pointer or part.type.underlying is model.UINTPTR
        ]


class Assembly:
    """One package's assembly. Making it raises `SourceError` if that does not assemble, or the Go does not parse."""

    def __init__(self, build: AssemblyPackage, extents: Extents, tags: Sequence[str], flags: Sequence[Hint]) -> None:
        self.build = build
        self.extents = extents
        self.tags = tags
        self.folder = build.source.folder.path
        self.symbols = [symbol for made in build.objects for symbol in made.functions]
        self._files = {symbol: index for index, made in enumerate(build.objects) for symbol in made.functions}
        self._by_name = {(each.name, each.ref.static and self._files[each] + 1): each for each in self.symbols}
        self.hints = HintReader(build, flags)
        self.functions = list(self._functions())

    def find(self, ref: SymbolRef, user: Function) -> Function | None:
        """The function of this package that another refers to."""
        return self._by_name.get((ref.name, ref.static and self._files[user] + 1))

    def reached_from(self, first: Function) -> list[Function]:
        reached = [first]
        for symbol in reached:
            reached += [each for each in self.callees(symbol) if each not in reached]
        return reached

    def callees(self, symbol: Function) -> list[Function]:
        found = (self.find(each.symbol, symbol) for each in symbol.relocations if each.symbol)
        return [each for each in dict.fromkeys(found) if each]

    def _functions(self) -> Iterator[AssemblyFunction]:
        go, arch, others = GoCode(self.build), self.build.backend.arch, dict.fromkeys(self.symbols)
        abi, layouts = abi_of(arch), Layouts(arch)
        for symbol in self.symbols:
            if signature := None if symbol.ref.static else _signature(go, symbol):
                convention = Convention(signature, abi, layouts, internal=symbol.ref.abi != "ABI0")
                yield (function := AssemblyFunction(self, symbol, convention))
                for each in function.symbols:
                    others.pop(each, None)
        helpers = {each for symbol in others for each in self.reached_from(symbol)[1:]}
        yield from (AssemblyFunction(self, symbol, None) for symbol in others if symbol not in helpers)


def _signature(go: GoCode, symbol: Function) -> model.Signature | None:
    try:
        return go.signature(symbol.name)
    except SourceError:  # If Go builds it all the same, its calls are found to be unguarded.
        return None


def _words(parameter: Parameter) -> dict[int, Word]:
    """Where each scalar is, by its offset."""
    return {part.offset: register or part.offset for part, register in parameter.places()}


def _grows_stack(callee: SymbolRef | None) -> bool:
    return bool(callee and callee.name.startswith("runtime.morestack"))
