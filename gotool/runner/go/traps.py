"""Serves the traps of compiled code. `gotool.compile.ir.Service` says what each one is given."""

from __future__ import annotations

import sys
from struct import pack, unpack

from gotool.abi.layout import Kind, Layout
from gotool.compile.compiler import signature_of
from gotool.compile.definitions import DeclaredRoutine, DynamicType, Routine, Table
from gotool.compile.errors import OutsideSubset, Unsupported
from gotool.compile.ir import Service, Slot
from gotool.compile.lower import methods
from gotool.compile.lower.context import NIL_DEREFERENCE
from gotool.compile.sources import RUNTIME
from gotool.emu.engine import WRITE
from gotool.emu.memory import AccessError
from gotool.obj.addr import signed
from gotool.obj.origin import NOWHERE
from gotool.runner.arguments import CallLayout
from gotool.runner.call import call
from gotool.runner.conditions import USUAL
from gotool.runner.faults import Exited, Fault, FaultKind, Frame, backtrace_notes, unqualified
from gotool.runner.go import printing
from gotool.runner.go.heap import MAX_HEAP_BYTES
from gotool.runner.reports.inspection import backtrace
from gotool.runner.routines import GoFunction
from gotool.source import Diagnostic
from gotool.types import model
from gotool.types.identity import type_set
from gotool.types.lookup import can_implement, lookup
from gotool.types.predicates import comparable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, NoReturn

    from gotool.compile.compiled import Location, TrapSite
    from gotool.runner.go.linker import Linker
    from gotool.runner.process import Process
    from gotool.runner.variables import Variable
    from gotool.types.objects import Func

_MASK = (1 << 64) - 1
_PIECE_BYTES = 1 << 20


class Traps:
    def __init__(self, process: Process, linker: Linker) -> None:
        self._process = process
        self._linker = linker
        self._definitions = linker.compiler.definitions
        self._memory = process.cpu.memory
        self._panics = 0  # how many are running their deferred calls
        self._pc = 0

    def serve(self, pc: int, site: TrapSite) -> int:
        """Do what the trap at an address asks for, and return the address to go on from."""
        self._pc, trap = pc, site.trap
        if trap.service is Service.FIRST_CALL:
            return self._first_call()
        arguments = [self.read(location) for location in site.arguments]
        result = _HANDLERS[trap.service](self, trap.detail, *arguments)
        for location in site.results:
            self._write(location, result)
        return pc + 4

    def read(self, location: Location) -> int:
        if isinstance(location, Slot):
            return self._word(self._process.stack_pointer + location.offset)
        return location & _MASK if isinstance(location, int) else self._process.cpu.read(location)

    def _write(self, location: Location, value: int) -> None:
        if isinstance(location, Slot):
            self._memory.write(self._process.stack_pointer + location.offset, self._linker.words(value))
        else:
            self._process.cpu.write(str(location), value)

    def _word(self, address: int) -> int:
        return int.from_bytes(self._memory.read(address, 8), self._definitions.byte_order)

    # Compiling.

    def _first_call(self) -> int:
        process, linker = self._process, self._linker
        closure = process.cpu.read(process.abi.closure)
        own = self._word(closure + 8)
        routine = linker.definition_at[own]
        assert isinstance(routine, Routine)
        if isinstance(routine, DeclaredRoutine) and (name := linker.symbol_name(routine)) in process.stand_ins:
            code = linker.new_stub(name)
        else:
            code = self.code_of(routine, self._pc)
        linker.set_word(own, code)
        if closure != own:
            self._memory.write(closure, linker.words(code))
        return code

    def code_of(self, routine: Routine, pc: int) -> int:
        """Compile a routine that the code at an address has just called."""
        try:
            return self._process.address_of(self._linker.function(routine))
        except Unsupported as refusal:
            raise self.refusal(refusal, pc) from None

    def refusal(self, cause: Unsupported | Diagnostic, pc: int) -> OutsideSubset:
        """The error for code outside the subset, with its backtrace. A cause with no position gets the innermost
        call's.
        """
        frames = backtrace(self._process, pc)
        if isinstance(cause, Unsupported):
            root = self._definitions.sources.root.declarations
            cause = cause.diagnostic(frames[0].position if frames else root.fileset.position(0))
        return OutsideSubset([Diagnostic(cause.position, cause.message, [*cause.notes, *backtrace_notes(frames)])])

    def explain(self, variable: Variable, pc: int) -> BaseException:
        """The error for compiled code that uses a variable without a value."""
        failure = variable.failure
        assert failure
        if isinstance(failure, OutsideSubset):
            cause = failure.diagnostics[0]
            note = f"so {unqualified(variable.name)} has no value"
            return self.refusal(Diagnostic(cause.position, cause.message, [*cause.notes, note]), pc)
        return self.refusal(failure, pc) if isinstance(failure, Unsupported) else failure

    def _refuse(self, diagnostic: Diagnostic) -> NoReturn:
        raise self.refusal(diagnostic, self._pc)

    def _recover(self, diagnostic: Diagnostic) -> None:
        if self._panics:
            self._refuse(diagnostic)

    def _out_of_memory(self, _: None, size: int) -> NoReturn:
        self._check_size(size)
        what = f"allocating more than the limit of {MAX_HEAP_BYTES >> 30} GB, with no collector,"
        raise self.refusal(Unsupported(what), self._pc)

    def _check_size(self, size: int) -> None:
        if (largest := self._process.conditions.largest_object) and size > largest:
            self._runtime_error("allocation size out of range")

    def _clear_new(self, _: None, address: int, size: int) -> None:
        self._check_size(size)
        self._clear(None, address, size)

    # Dynamic types.

    def _layout_at(self, address: int) -> Layout:
        found = self._linker.definition_at.get(address)
        if not isinstance(found, DynamicType):
            raise self.refusal(Unsupported("an interface value that compiled code did not make"), self._pc)
        return found.layout

    def _resolve(self, _: None, address: int, dynamic_type: int) -> int:
        table = self._linker.definition_at[address]
        assert isinstance(table, Table)
        answer = self._answer(table.subject, dynamic_type)
        self._linker.set_word(address, self._linker.add_words(dynamic_type, answer, self._word(address)))
        return answer

    def _answer(self, subject: Func | Layout | None, dynamic_type: int) -> int:
        if isinstance(subject, Layout):
            return int(bool(dynamic_type) and not self._missing_method(self._layout_at(dynamic_type), subject))
        if not dynamic_type:
            self._runtime_error(NIL_DEREFERENCE.detail)
        layout, scope = self._layout_at(dynamic_type), self._linker.compiler.scope
        if subject:
            return self._linker.address(methods.interface_method(scope, layout, subject))
        if not comparable(layout.type):
            self._runtime_error("comparing uncomparable type " + _escaped(printing.type_name(layout.type)))
        return self._linker.address(methods.equality(scope, layout))

    def _is_comparable(self, _: None, dynamic_type: int, _word: int) -> int:
        return int(comparable(self._layout_at(dynamic_type).type))

    def _missing_method(self, layout: Layout, interface: Layout) -> str:
        shape, key = interface.type.underlying, self._definitions.signature_key
        assert isinstance(shape, model.Interface)
        for wanted in type_set(shape).methods:
            found = lookup(layout.type, wanted.name, wanted.package).object
            if not can_implement(found) or key(found) != key(wanted):
                return wanted.name
        return ""

    # Panics.

    def _runtime_error(self, message: str, *numbers: int) -> NoReturn:
        self._unwind(self._fault("runtime error: " + message.format(*map(signed, numbers))))

    def _bad_assertion(self, layouts: tuple[Layout, Layout], dynamic_type: int) -> NoReturn:
        interface, wanted = (printing.type_name(each.type) for each in layouts)
        held = self._layout_at(dynamic_type) if dynamic_type else None
        actual = printing.type_name(held.type) if held else "nil"
        if held and layouts[1].kind is Kind.INTERFACE:
            problem = f"{actual} is not {wanted}: missing method {self._missing_method(held, layouts[1])}"
        else:
            problem = f"{interface} is {actual}, not {wanted}"
        self._unwind(self._fault(f"interface conversion: {problem}"))

    def _panic(self, text: str | None, dynamic_type: int, word: int) -> NoReturn:
        fault = self._fault(text or "")
        if not text:
            fault.message += self.describe(dynamic_type, word) if dynamic_type else "panic called with nil argument"
        self._unwind(fault)

    def describe(self, dynamic_type: int, word: int) -> str:
        """An interface value, as a panic shows it."""
        layout = self._layout_at(dynamic_type)
        is_predeclared = isinstance(layout.type.actual, model.Basic)  # so it has no method that gives a text
        try:
            text, has_text = ("", False) if is_predeclared else self._call_runtime("describe", dynamic_type, word)
        except (Fault, OutsideSubset):
            has_text = False
        if has_text:
            return str(text)
        name = printing.type_name(layout.type)
        if not layout.type.underlying.flags:
            return f"({name}) {word:#x}"
        scalars = self._process.codecs.of(layout.type).layout.unpack(self._memory.read(word, layout.size))
        shown = printing.show(layout, iter(scalars), self._memory.read).decode(errors="replace")
        if is_predeclared:
            return shown
        return f'{name}("{shown}")' if layout.kind is Kind.STRING else f"{name}({shown})"

    def _fault(self, message: str) -> Fault:
        frames = backtrace(self._process, self._pc) or [Frame("", NOWHERE)]
        fault = Fault(FaultKind.PANIC, f"panic: {message}", frames[0].origin.text.strip(), frames)
        fault.pc = self._pc
        return fault

    def _unwind(self, fault: Fault) -> NoReturn:
        """Make the deferred calls, one of which may panic in its turn."""
        if self._linker.heap.has_deferred_calls:
            self._panics += 1
            try:
                self._call_runtime("unwind")
            except Fault as later:
                later.message = f"{fault.message}\n\t{later.message}"
                raise
            finally:
                self._panics -= 1
        raise fault

    def _call_runtime(self, name: str, *arguments: int) -> Any:
        found = self._definitions.sources.function(RUNTIME, name)
        assert found
        routine = self._definitions.routine(found[1])
        layout = CallLayout(signature_of(routine), self._process.codecs, internal=True)
        return call(self._process, GoFunction(self._linker.function(routine), layout), arguments, USUAL)

    def _exit(self, _: None, status: int) -> NoReturn:
        raise Exited(signed(status))

    # The rest.

    def _print(self, detail: tuple[list[Layout], bool], *words: int) -> None:
        layouts, ends_line = detail
        if not self._process.is_repeating:
            scalars = self._scalars(layouts, iter(words))
            texts = [printing.show(layout, scalars, self._memory.read) for layout in layouts]
            printing.write(sys.stderr, b" ".join(texts) + b"\n" if ends_line else b"".join(texts))

    def _write_text(self, _: None, address: int, size: int) -> None:
        if not self._process.is_repeating:
            printing.write(sys.stdout, self._memory.read(address, size))

    def _scalars(self, layouts: list[Layout], words: Iterator[int]) -> Iterator[int | float]:
        for _, width in (scalar for layout in layouts for scalar in self._definitions.scalars(layout)):
            is_single = width == "f32" and not self._process.abi.widens_float32
            word = next(words)
            yield unpack("<f4x" if is_single else "<d", pack("<Q", word))[0] if width[0] == "f" else word

    def _move(self, _: None, destination: int, source: int, size: int) -> None:
        self._writable(destination, size)[:] = self._memory.view(source, size)

    def _clear(self, _: None, address: int, size: int) -> None:
        view, zeros = self._writable(address, size), bytes(min(size, _PIECE_BYTES))
        for start in range(0, size, _PIECE_BYTES):
            view[start : start + _PIECE_BYTES] = zeros[: size - start]

    def _writable(self, address: int, size: int) -> memoryview:
        if not self._memory.allows(address, size, WRITE):
            raise AccessError(address, size, True)
        return self._memory.view(address, size)


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


_HANDLERS: dict[Service, Any] = {
    Service.REFUSE: Traps._refuse,
    Service.RUNTIME_ERROR: Traps._runtime_error,
    Service.PANIC: Traps._panic,
    Service.BAD_ASSERTION: Traps._bad_assertion,
    Service.OUT_OF_MEMORY: Traps._out_of_memory,
    Service.EXIT: Traps._exit,
    Service.RECOVER: Traps._recover,
    Service.WRITE: Traps._write_text,
    Service.PRINT: Traps._print,
    Service.IS_COMPARABLE: Traps._is_comparable,
    Service.RESOLVE: Traps._resolve,
    Service.MOVE: Traps._move,
    Service.CLEAR: Traps._clear,
    Service.CLEAR_NEW: Traps._clear_new,
}
