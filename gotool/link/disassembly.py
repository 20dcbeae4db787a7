"""Lists the functions of a linked executable, with their true addresses, their callees and their source lines."""

from __future__ import annotations

import functools
from bisect import bisect_right

from gotool.arch import backend
from gotool.asm.listing import code_lines
from gotool.errors import Error
from gotool.isa.instruction import Flow
from gotool.link.function_table import LinkedFunction
from gotool.obj.addr import BRANCH, format_instruction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from gotool.arch.base import Backend
    from gotool.asm.listing import Line
    from gotool.link.executable import Executable

_PADDING = 32  # the most by which `.text` is longer than its functions


class ForeignFunction:
    """A function that only the symbol table knows, such as one of C's. Without symbols, it is the whole of `.text`."""

    __slots__ = ("entry", "name", "size")

    def __init__(self, entry: int, size: int, name: str) -> None:
        self.entry, self.size, self.name = entry, size, name


class Disassembly:
    def __init__(self, executable: Executable) -> None:
        self._executable = executable
        self._backend = backend(executable.arch)
        self._go = executable.functions
        self._foreign: list[ForeignFunction] | None = None
        self._names: dict[int, str] = {}  # of the addresses that are called

    def _foreign_functions(self) -> list[ForeignFunction]:
        if self._foreign is None:
            executable, go = self._executable, self._go
            text = executable.sections.get(".text")
            code = range(text.address, text.address + len(text.data)) if text else range(0)
            in_go = go.span if go else range(0)
            symbols = executable.symbols if len(code) - len(in_go) > _PADDING else []
            self._foreign = [
                ForeignFunction(at, min(size, code.stop - at), name)
                for at, size, name in symbols
                if size and at in code and at not in in_go
            ]
            if code and not go and not self._foreign:
                self._foreign = [ForeignFunction(code.start, len(code), ".text")]
        return self._foreign

    def functions(self, accepts: Callable[[str], object]) -> list[LinkedFunction | ForeignFunction]:
        """The functions whose names pass a test, in order of address."""
        found: list[LinkedFunction | ForeignFunction] = [*(self._go.matching(accepts) if self._go else ())]
        found += [function for function in self._foreign_functions() if accepts(function.name)]
        return sorted(found, key=lambda function: function.entry)

    def function_at(self, address: int) -> LinkedFunction | ForeignFunction | None:
        if function := self._go and self._go.at(address):
            return function
        foreign = self._foreign_functions()
        index = bisect_right(foreign, address, key=lambda function: function.entry) - 1
        return foreign[index] if index >= 0 and address - foreign[index].entry < foreign[index].size else None

    def describe(self, address: int) -> list[str]:
        """Where an address of a traceback is. In every frame but the first, that is just after a call."""
        path, function = self._executable.path, self.function_at(address)
        if not function or address - function.entry > function.size:
            moved = "" if self._executable.is_static else "; this program may have been loaded at another address"
            raise Error(f"{path}: no function has the address {address:#x}{moved}")
        found = [f"{address:#x} is {function.name}+{address - function.entry:#x}"]
        if isinstance(function, LinkedFunction):
            found[0] += ", at {}:{}".format(*function.line_at(min(address, function.entry + function.size - 1)))
            before = self._backend.decode(self._executable.read(address - 4, 4)) if address > function.entry else None
            if before and not address % 4 and self._backend.effects(before).flow is Flow.CALL:
                found.append("the call at {}:{} returns there".format(*function.line_at(address - 4)))
        return found

    def lines(self, function: LinkedFunction | ForeignFunction, window: range | None = None) -> Iterator[Line]:
        """A function's instructions, or those of them that are at some addresses."""
        inside = range(function.entry, function.entry + function.size)
        shown = range(max(inside.start, window.start), min(inside.stop, window.stop)) if window else inside
        code = self._executable.read(shown.start, len(shown))
        places, place = {}, None
        if isinstance(function, LinkedFunction):
            places = {start: (file, line) for start, file, line in function.lines()}
            place = function.line_at(shown.start)
        for line in code_lines(self._backend, function.name, code[: len(code) & -4], shown.start):
            line.place = place = places.get(line.address, place)
            if line.go.endswith("(PC)"):
                self._name_target(line, inside)
            elif line.go.startswith("WORD"):
                line.go = _address_load(self._backend, line.data) or line.go
            yield line

    def _name_target(self, line: Line, inside: range) -> None:
        """Show a call, or a jump out of the function, as one to a symbol."""
        start, _, distance = line.go.rpartition(" ")
        target = line.address + 4 * int(distance.removesuffix("(PC)"))
        if target not in inside or line.go.startswith("CALL"):
            if target not in self._names:
                callee = self.function_at(target)
                self._names[target] = f"{callee.name}{target - callee.entry:+}".removesuffix("+0") if callee else ""
            if name := self._names[target]:
                line.callee, line.go = name, f"{start} {name}(SB)"


@functools.lru_cache(maxsize=1 << 12)
def _address_load(backend: Backend, data: bytes) -> str:
    """ADR and ADRP as Go's objdump shows them, with the distance in bytes. No source can give that distance."""
    instruction = backend.decode(data)
    if not instruction or not instruction.operands or instruction.operands[0].kind != BRANCH:
        return ""
    mnemonic = instruction.row.name.upper()
    return format_instruction(mnemonic, instruction.operands) if mnemonic in backend.label_loads else ""
