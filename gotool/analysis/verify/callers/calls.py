"""The calls that Go code makes into assembly, while an entry runs."""

from __future__ import annotations

from collections import Counter, defaultdict
from contextlib import contextmanager
from functools import cached_property
from itertools import pairwise

from gotool.abi.layout import Kind
from gotool.analysis.verify.callers.recording import NotRecordable, Recorder
from gotool.analysis.verify.harness import Ending, Outcome, ending_of
from gotool.analysis.verify.inputs.paths import length_of
from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.analysis.verify.inputs.sweep import Sweep
from gotool.analysis.verify.tracing.probes import set_probes
from gotool.runner.conditions import USUAL
from gotool.runner.faults import unqualified

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from gotool.analysis.verify.callers.passed import Call
    from gotool.analysis.verify.differences import Difference
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.loading import LoadedBuild
    from gotool.obj.symbol import Function as FunctionSymbol
    from gotool.runner.faults import Fault

_MANY_CALLS = 200  # An entry that makes so many is looping in Go.
_MOST_KEPT = 96  # recorded calls of one function
_MOST_ALIKE = 2  # of those with the same lengths, once there are a few
_FEW = 12
_EQUAL_PIECES = 3  # A driver may make two equal calls itself.
_MOST_NOTED = 32  # calls of one function within one call of the entry
_MOST_PROBED = 500  # After so many calls, it is cheaper to set a function's probe anew than to leave it.
_MOST_FOLLOWED = 400  # calls that are recorded to explain a failure


class Callee:
    """An assembly function, with all that is needed to repeat a call of it. Raises `NotRun`."""

    def __init__(self, build: LoadedBuild, name: str, cpu: str) -> None:
        self.harness = harness = build.harness(name, cpu)
        self.sweep = Sweep(harness.parameters, harness.hints, (), 0)
        self._build = build
        parameters = zip(harness.parameters.names, harness.parameters.layouts, strict=True)
        kinds = [(place, name, layout.kind) for place, (name, layout) in enumerate(parameters)]
        self._lengths = [(place, length_of(name)) for place, name, kind in kinds if kind in (Kind.SLICE, Kind.STRING)]
        self._integers = [each for each in kinds if each[2] in (Kind.INT, Kind.UINT)]
        self.has_variables = bool(self._lengths or self._integers)

    @cached_property
    def twin(self) -> Harness | None:
        try:
            return next(self._build.twins.of(self.harness), None)
        except NotRun:
            return None

    def variables(self, arguments: Sequence[bytes]) -> Call:
        """The lengths of a call's slices, and the values of its integers."""
        order = self.harness.process.backend.byte_order
        return (
            {name: int.from_bytes(arguments[place][8:16], order) for place, name in self._lengths},
            {
                name: int.from_bytes(arguments[place], order, signed=kind is Kind.INT)
                for place, name, kind in self._integers
            },
        )


class RecordedCall:
    def __init__(self, name: str, callee: Callee, given: Input, recorder: Recorder) -> None:
        self.name = name
        self.callee = callee
        self.given = given
        self.addresses = recorder.addresses  #: Those that each buffer had.
        self.room = recorder.room  #: The object or slice that holds each buffer, as offsets from its start.
        self.lead = recorder.lead  #: The bytes of the whole object that lie before each buffer.
        self.is_discarded = False  #: Whether the entry then panicked or gave an error, so that no answer was used.

    def difference(self) -> Difference | None:
        """Where the function's answer to the call is not that of its twin."""
        outcomes = self._outcomes()
        return outcomes[0].difference(outcomes[1]) if outcomes else None

    def agrees(self) -> bool | None:
        """Whether the function and its twin give the same. None if that cannot be told."""
        return not self.difference() if self._outcomes() and not self._overlaps() else None

    def _outcomes(self) -> tuple[Outcome, Outcome] | None:
        ours, twin = self.callee.harness.usual(self.given), self.callee.twin
        theirs = twin.usual(self.given) if twin else None
        return (ours, theirs) if isinstance(ours, Outcome) and isinstance(theirs, Outcome) else None

    def _overlaps(self) -> bool:
        """An input keeps its buffers apart, so it does not show what goes wrong when they are not."""
        spans = sorted((each.start, each.stop) for each in self.addresses.values() if each)
        return any(later[0] < earlier[1] for earlier, later in pairwise(spans))


class Calls:
    """What the probes have seen of one input's calls."""

    def __init__(self) -> None:
        self.names: dict[str, int] = {}
        self.recorded: list[RecordedCall] = []
        self.lengths: dict[str, list[dict[str, int]]] = defaultdict(list)  #: Those of each function's calls, in order.

    def discard(self) -> None:
        """The entry has refused the input, and so has used no answer of these calls."""
        for call in self.recorded:
            call.is_discarded = True


class CallLog:
    """What one entry has called.

    Go code counts its own calls into assembly. A probe takes a hundred times as long, so a function has one only while
    its calls are being recorded, or if other assembly may call it.
    """

    def __init__(self, build: LoadedBuild, cpu: str) -> None:
        self.passed: dict[str, dict[object, Call]] = defaultdict(dict)  #: The variables of its calls.
        self.recorded: dict[str, list[RecordedCall]] = defaultdict(list)  #: A few of its calls, of many lengths.
        #: The lengths, each with its value, into which the entry has cut a longer slice for a function.
        self.pieces: dict[str, set[tuple[str, int]]] = defaultdict(set)
        self.stalled: list[RecordedCall] = []  #: The call that an entry was in when it reached its limit.
        self._build = build
        self._cpu = cpu
        self._package = build.on(cpu).package
        self._process = process = self._package.process
        declared = (each for each in process.functions if unqualified(each.name) in build.graph.declarations)
        self._symbols = {process.address_of(each): each for each in declared if not each.ref.static}
        self._names = {pc: unqualified(symbol.name) for pc, symbol in self._symbols.items()}
        named = {each.symbol.name for user in process.program.assembly for each in user.relocations if each.symbol}
        self._counted_by_go = {each: self._names[pc] for pc, each in self._symbols.items() if each.name not in named}
        self._counting = {pc: self._enter for pc, each in self._symbols.items() if each.name in named}
        self._recording = dict.fromkeys(self._symbols, self._enter)
        self._counts: Counter[str] = Counter()
        self.probed = Calls()  #: Since `clear`.
        self._is_listening = False
        self._current_row: Callable[[], Calls] | None = None  # while a batch runs
        self._callees: dict[str, Callee | None] = {}
        self._alike: Counter[object] = Counter()
        self._is_keeping = False
        self._followed: list[RecordedCall] | None = None

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Only the calls that are made meanwhile are this entry's."""
        self._package.take_call_counts()
        self._is_listening = True
        set_probes(self._process, "calls", self._counting)
        try:
            yield
        finally:
            self._take_counts()
            self._is_listening = False
            set_probes(self._process, "calls", {})

    @property
    def names(self) -> Counter[str]:
        """How often each function has been called since `clear`."""
        self._take_counts()
        return self._counts

    def _take_counts(self) -> None:
        for symbol, count in self._package.take_call_counts().items() if self._is_listening else ():
            if name := self._counted_by_go.get(symbol):
                self._counts[name] += count

    def symbol(self, name: str) -> FunctionSymbol:
        return next(each for each in self._symbols.values() if unqualified(each.name) == name)

    def ending_of(self, fault: Fault) -> Ending:
        """That of the entry's latest call. A loop in Go that calls the assembly may reach its limit at any line."""
        ending = ending_of(fault)
        return Ending.REFUSED if ending is Ending.ENDLESS and self.names.total() >= _MANY_CALLS else ending

    def clear(self) -> None:
        self.names.clear()
        self.probed = Calls()

    @contextmanager
    def keeping(self) -> Iterator[None]:
        """The calls that are made meanwhile are ones that the program makes, so note them and record some."""
        self._is_keeping = True
        set_probes(self._process, "calls", self._recording)
        try:
            yield
        finally:
            self._is_keeping = False

    @contextmanager
    def keeping_rows(self) -> Iterator[dict[int, Calls]]:
        """Like `keeping`, for a batch. Gives the calls that each row has made."""
        from gotool.runner.batch.driver import current_row

        rows: dict[int, Calls] = defaultdict(Calls)
        self._current_row = lambda: rows[current_row(self._process)]
        try:
            with self.keeping():
                yield rows
        finally:
            self._current_row = None

    def calls_of(self, entry: Harness, given: Input) -> list[RecordedCall]:
        """Call the entry again, and record the calls that it makes."""
        self._followed = followed = list[RecordedCall]()
        set_probes(self._process, "calls", self._recording)
        try:
            entry.call(given, USUAL)
        finally:
            self._followed = None
        return followed

    def callee(self, name: str) -> Callee | None:
        if name not in self._callees:
            try:
                self._callees[name] = Callee(self._build, name, self._cpu)
            except NotRun:
                self._callees[name] = None
        return self._callees[name]

    def _enter(self, pc: int) -> bool:
        """Take note of a call that is about to start. Returns whether the probe has no more use in this run."""
        name, seen = self._names[pc], self._current_row() if self._current_row else self.probed
        calls = seen.names[name] = seen.names.get(name, 0) + 1
        is_followed = self._followed is not None and len(self._followed) < _MOST_FOLLOWED
        if (is_followed or (calls <= _MOST_NOTED and self._is_keeping)) and (callee := self.callee(name)):
            self._note(name, callee, seen)
        if pc in self._counting:
            self._counts[name] += 1
        elif calls > _MOST_PROBED and not is_followed:
            self._recording = dict(self._recording)  # `set_probes` takes a copy for new probes.
            return True
        return False

    def _note(self, name: str, callee: Callee, seen: Calls) -> None:
        if self._followed is None and not callee.has_variables and len(self.recorded[name]) >= _FEW:
            return
        arguments = callee.harness.function.entry_arguments()
        if self._followed is not None:
            self._followed += self._record(name, callee, arguments)
            return
        (lengths, integers), recorded = callee.variables(arguments), self.recorded[name]
        shape = name, *lengths.values()
        self.passed[name][shape, *integers.values()] = lengths, integers
        self._note_pieces(name, lengths, seen.lengths[name])
        self._alike[shape] += 1
        if len(recorded) < _FEW or (len(recorded) < _MOST_KEPT and self._alike[shape] <= _MOST_ALIKE):
            recorded += (new := self._record(name, callee, arguments))
            seen.recorded += new

    def _note_pieces(self, name: str, lengths: dict[str, int], earlier: list[dict[str, int]]) -> None:
        """A slice is being cut if several equal pieces are followed by a shorter one. The rows of a matrix are not."""
        if len(earlier) >= _EQUAL_PIECES and all(each == earlier[-1] for each in earlier[-_EQUAL_PIECES:]):
            self.pieces[name].update(each for each in earlier[-1].items() if lengths[each[0]] < each[1])
        earlier.append(lengths)

    def _record(self, name: str, callee: Callee, arguments: Sequence[bytes]) -> list[RecordedCall]:
        recorder = Recorder(callee.harness.package)
        try:
            return [RecordedCall(name, callee, recorder.record(callee.sweep, arguments), recorder)]
        except NotRecordable:
            return []
