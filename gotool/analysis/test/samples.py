"""Calls that the tests have made, kept as Python values so that the runner can make them again."""

from __future__ import annotations

from functools import cached_property

from gotool.abi.layout import Kind
from gotool.analysis.run_command import run_words
from gotool.emu.memory import AccessError
from gotool.errors import Error
from gotool.runner.arguments import CallLayout
from gotool.runner.conditions import DEFAULT
from gotool.runner.values.base import Exchange
from gotool.runner.values.codecs import Codecs, Resliced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from gotool.analysis.test.assembly import AssemblyFunction
    from gotool.analysis.test.guards.arguments import Span
    from gotool.analysis.test.guards.calls import Call
    from gotool.process.machine import Machine
    from gotool.runner.conditions import Conditions
    from gotool.runner.values.base import Codec

_LARGEST = 1 << 20  # The bytes of the largest call that is kept.
_LONGEST_COMMAND = 100_000


class Origin:
    """Where a call came from."""

    def __init__(self, test: str, caller: str) -> None:
        self.test = test
        self.caller = caller  #: The Go function, with its file and line.

    def notes(self, target: str) -> list[str]:
        return [f"called from {self.caller}", f"in {self.test or 'no test, but as the program starts'}, on {target}"]


class Sample:
    def __init__(self, function: AssemblyFunction, arguments: dict[str, Any], origin: Origin) -> None:
        self.function = function
        self.arguments = arguments  #: By name. Buffers that were the very same are one object.
        self.origin = origin
        self.addresses: dict[str, int] = {}  #: Those that the buffers had in the program.
        self.size = 0  #: The bytes of its buffers.
        #: The pointers of unknown or doubtful extent. Each has one element here, which may well be too little.
        self.guessed: set[str] = set()
        self.is_exact = True  #: False if some buffers overlapped in part, and here do not.

    def command(self, cpu: str | None, conditions: Conditions = DEFAULT) -> list[str]:
        """The `gotool run` command that repeats it, as a finding's note."""
        from gotool.runner.values.notation import as_command, as_text

        package, read_only = self.function.package, self.function.hints.read_only
        options = [*["--cpu", cpu or ""] * bool(cpu), *["--tags", ",".join(package.tags)] * bool(package.tags)]
        words = run_words(package.build.backend.arch, package.build.source, options, conditions, read_only)
        first: dict[int, str] = {}
        texts = [
            f"same:{first[id(value)]}"
            if isinstance(value, bytearray) and first.setdefault(id(value), name) != name
            else as_text(value, exact=True)
            for name, value in self.arguments.items()
        ]
        command = as_command([*words, self.function.name, *texts])
        return [command] if len(command) <= _LONGEST_COMMAND else []


class Sampler:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._layouts: dict[AssemblyFunction, CallLayout] = {}

    @cached_property
    def _codecs(self) -> Codecs:
        return Codecs(self._machine.executable.arch)

    def take(self, call: Call, origin: Origin) -> Sample | None:
        """A sample of a call. None if what its arguments point to is unknown, or is too large."""
        function, size = call.function, sum(span.end - span.start for span in call.spans)
        if size > _LARGEST or any(span.pointer != span.start for span in call.spans):
            return None
        try:
            sample = Sample(function, self._values(call), origin)
            size = max(size, _bytes_in(sample.arguments))
            pointers = {each.name for each in function.buffers if call.given(each.pointer)}
            sample.guessed = pointers - {span.name for span in call.spans if not span.buffer.is_doubtful}
        except (Error, MemoryError, RecursionError):
            return None
        if size > _LARGEST:
            return None
        sample.size, sample.addresses = size, {span.name: span.start for span in call.spans}
        sample.is_exact = all(len({(span.start, span.end) for span in group}) == 1 for group in call.groups())
        return sample

    def _values(self, call: Call) -> dict[str, Any]:
        convention = call.function.convention
        assert convention
        if call.function not in self._layouts:
            self._layouts[call.function] = CallLayout(convention.signature, self._codecs, internal=convention.internal)
        layout, values = self._layouts[call.function].arguments, {}
        scalars = layout.load(call.entry_registers, memoryview(call.entry_frame), 0)  # type: ignore[arg-type]
        spans, shared = {span.name: span for span in call.spans}, dict[tuple[int, int], bytearray]()
        for name, codec in zip(layout.names, layout.codecs, strict=True):
            own, scalars = scalars[: len(codec.parts)], scalars[len(codec.parts) :]
            if name in spans and codec.type_layout.kind is not Kind.STRING:
                values[name] = self._buffer(call, spans[name], codec, own, shared)
            elif codec.type_layout.kind in (Kind.SLICE, Kind.POINTER) and not own[0]:
                values[name] = None
            elif codec.type_layout.kind in (Kind.SLICE, Kind.POINTER):
                values[name] = self._one_element(codec, own[0])
            else:
                inner = (each for each in call.function.buffers if each.name.startswith((f"{name}.", f"{name}[")))
                exchange = self._exchange(any(each.uses_capacity for each in inner))
                values[name] = self._plain(codec.build(iter(own), exchange))
        return values

    def _exchange(self, keeps_capacity: bool) -> Exchange:
        exchange = Exchange(self._machine.cpu.memory)
        exchange.keeps_capacity = keeps_capacity
        return exchange

    def _buffer(self, call: Call, span: Span, codec: Codec, words: Sequence[int], shared: dict[Any, bytearray]) -> Any:
        data, element = call.original_bytes(span), span.buffer.element
        if element and element.has_pointers:
            # Code may use all the capacity of a slice in a struct, and we cannot see whether it reads that field.
            exchange = self._exchange(keeps_capacity=not span.buffer.holds_slices)
            items = self._codecs.of(element.type).load(data, len(data) // element.size, exchange)
            return self._plain(items if codec.type_layout.kind is Kind.SLICE or len(items) != 1 else items[0])
        if codec.type_layout.kind is Kind.SLICE and words[1] * span.buffer.element_size != len(data):
            return Resliced(data, words[1])
        return shared.setdefault((span.start, span.end), bytearray(data))

    def _one_element(self, codec: Codec, address: int) -> bytearray:
        element = codec.type_layout.element
        if codec.type_layout.kind is Kind.SLICE or not element or element.has_pointers or element.size > _LARGEST:
            raise AccessError(address, 0, False)
        return bytearray(self._machine.cpu.memory.read(address, element.size))

    def _plain(self, value: Any) -> Any:
        """A value that the function may write to. Raises `AccessError` if it has a pointer of unknown extent."""
        match value:
            case Resliced():
                return value
            case bytes():
                return bytearray(value)
            case list():
                return [self._plain(item) for item in value]
            case dict():
                return {name: self._plain(item) for name, item in value.items()}
        if type(value) not in (bool, int, float, complex, str, type(None)):
            raise AccessError(0, 0, False)
        return value


def _bytes_in(value: Any) -> int:
    """About how much memory a value stands for. Buffers that are one object count once."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return sum(map(_bytes_in, {id(each): each for each in items}.values()))
    return len(value) if isinstance(value, bytearray | str) else 8
