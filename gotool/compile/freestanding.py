"""Compiles Go that must run with no help: no heap, no traps and no goroutine, wherever it is put."""

from __future__ import annotations

from gotool.arch import backend as backend_for
from gotool.checker import Info
from gotool.compile.compiler import Compiler
from gotool.compile.definitions import Data, Definitions, Routine
from gotool.compile.ir import Service
from gotool.compile.sources import Sources
from gotool.link.relocations import CALLS, relocate
from gotool.packages.context import BuildContext
from gotool.packages.declarations import Declarations
from gotool.packages.folders import memory_folder
from gotool.packages.locations import GO, Location
from gotool.packages.selection import SourcePackage
from gotool.source import SourceError
from gotool.types.objects import Func

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.compile.compiled import CompiledFunction
    from gotool.compile.ir import Definition

_NAME = "freestanding.go"


def freestanding(text: str, arch: str, address: int) -> tuple[bytes, dict[str, int]]:
    """The code and the read-only data of one Go file at an address, and where each function starts, for ABIInternal.

    The file has no variables, and whatever it allocates lives in the allocating function's frame. A failed check of
    Go's own, such as an index out of range, is an illegal instruction. A nil pointer is left to fault.
    """
    backend = backend_for(arch, "linux", "")
    location = Location(memory_folder({_NAME: text.encode()}), {GO: [_NAME]})
    declarations = Declarations(SourcePackage(location, BuildContext("linux", arch)), Info())
    definitions = Definitions(Sources(declarations), arch, backend.byte_order)
    compiler = Compiler(definitions, backend, lambda unit, function: None, has_heap=False)
    scope = declarations.package.scope
    entries = {name: definitions.routine(each) for name in scope if isinstance(each := scope[name], Func)}
    image = _Image(compiler, address)
    for routine in entries.values():
        image.place(routine)
    return bytes(image.data), {name: image.code[routine] for name, routine in entries.items()}


class _Image:
    def __init__(self, compiler: Compiler, start: int) -> None:
        self.data = bytearray()
        self.code: dict[Definition, int] = {}
        self._compiler = compiler
        self._start = start
        self._order = compiler.definitions.byte_order
        self._placed: dict[Definition, int] = {}

    def _append(self, contents: bytes | bytearray) -> int:
        address = self._start + len(self.data)
        self.data += contents + bytes(-len(contents) % 16)
        return address

    def place(self, definition: Definition) -> int:
        if definition in self._placed:
            return self._placed[definition]
        if isinstance(definition, Routine):
            function = self._compiler.compile(definition)
            code = self.code[definition] = self._append(function.data)
            self._placed[definition] = self._append(code.to_bytes(8, self._order))
            self._link(function, code)
        else:
            assert isinstance(definition, Data) and not definition.pointers, f"{definition} needs a runtime"
            self._placed[definition] = self._append(definition.contents)
        return self._placed[definition]

    def _link(self, function: CompiledFunction, address: int) -> None:
        if refused := [site.trap.detail for site in function.traps if site.trap.service is Service.REFUSE]:
            raise SourceError(refused)
        for relocation in function.relocations:
            if relocation.symbol:
                definition = function.references[relocation.symbol.name]
                target = self.place(definition)
                target = self.code[definition] if relocation.kind in CALLS else target
                place = address + relocation.offset
                relocate(self.data, place - self._start, relocation, place, target, self._order)
