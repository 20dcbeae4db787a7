"""The domain of an entry: the inputs that it accepts, as far as probing can tell, and a twin that accepts them."""

from __future__ import annotations

import re
from functools import partial
from itertools import islice

from gotool.analysis.verify.callers.bodies import ENTRY_ERROR
from gotool.analysis.verify.callers.calls import CallLog
from gotool.analysis.verify.callers.dimensions import Dimensions
from gotool.analysis.verify.callers.entries import BLOCKS_A_BUFFER
from gotool.analysis.verify.callers.probing import TOO_LONG, Probe, Reply
from gotool.analysis.verify.harness import Ending, Outcome, ending_of, has_huge_integer
from gotool.analysis.verify.inputs.contents import RANDOM
from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.analysis.verify.inputs.sweep import Sweep
from gotool.analysis.verify.report.explanations import Explainer
from gotool.compile.errors import IS_OUTSIDE
from gotool.runner.faults import Fault, FaultKind
from gotool.types.objects import Const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections import Counter
    from collections.abc import Sequence

    from gotool.analysis.verify.callers.bodies import Driver
    from gotool.analysis.verify.callers.entries import Entry
    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.hints import Hint
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.loading import LoadedBuild


_BLOCKS_A_PROBE = 1000  # for a call into assembly, which may be recorded, and whose blocks may be very long
_PROBING_BLOCKS = 10_000_000
_FEW_BUFFERS = 16  # A codec's state may have a hundred.
_SLOW_CALL = 300_000  # blocks
_SLOWEST_BASE = 20_000_000  # blocks; after a slower call, a driver only reads its objects out
_LONG_PROBES = 4  # So many are made even if each takes the whole limit.
_SHARE_OF_LIMIT = 25  # Each call into assembly goes through Python, so an entry gets only this part of the limit.
_MUCH_SOONER = 4
_SOME_LENGTH = 16
_NEARBY = 8  # declarations, whose constants are worth trying
_MOST_CONSTANTS = 32
_SMALL_NUMBERS = range(1, _MOST_CONSTANTS + 1)  # in their place, for a constructor of another package
_NUMBER = re.compile(r"(?<![\w.])[1-9]\d{0,5}(?![\w.])")
_ROOT = re.compile(r"\b\w+")


class AllRefused(NotRun):
    def __init__(self) -> None:
        super().__init__("it refused every input that verify tried")


class Domain:
    def __init__(self, name: str, driver: Driver | None) -> None:
        self.name = name  #: The function to call. For a generated driver, that may be a beginning of it.
        self.driver = driver
        self.requirements: list[str] = []
        self.example: Input | None = None  #: None if no input was found that reaches assembly.
        self.twin: int | None = 0  #: Its place among the candidates.
        self.obstacle: NotRun | None = None
        self.constants: list[int] = []  #: The integers that the Go code near the entry mentions, the nearest first.
        self.cost = 0  #: The blocks that the example takes, with its twin.
        self.called: dict[str, int] = {}  #: How often the example calls each assembly function.
        self.has_preconditions = False  #: Whether the user's hints say which inputs it takes.
        self.returns = True  #: Whether the example returns. If not, the assembly may be why.


class Domains:
    """Finds the domains of one build's entries. A beginning that several drivers share is probed once."""

    def __init__(self, build: LoadedBuild) -> None:
        self._build = build
        self._known: dict[tuple[str, str, bool], Domain] = {}

    def of(self, entry: Entry, cpu: str, *, must_reach: bool) -> Domain:
        """On an older CPU, the usual one's domain will do unless the entry `must_reach` assembly and does not there."""
        if cpu and not must_reach and (usual := self.of(entry, "", must_reach=True)).example:
            return usual
        return self._find(entry.name, entry.driver, entry.calls, cpu, is_last=True)

    def _find(
        self, name: str, driver: Driver | None, calls: Sequence[Declaration], cpu: str, *, is_last: bool
    ) -> Domain:
        key = name, cpu, is_last
        if key not in self._known:
            step, is_optional = (driver.base, driver.is_optional) if driver else (None, False)
            base = self._find(step.name, step, step.calls, cpu, is_last=is_optional) if step else None
            self._known[key] = self._after(base, Domain(name, driver), calls, cpu, is_last=is_last)
        return self._known[key]

    def _after(
        self, base: Domain | None, domain: Domain, calls: Sequence[Declaration], cpu: str, *, is_last: bool
    ) -> Domain:
        """Fill in a domain, given that of its driver's base. The base stands for it if the last step cannot be made."""
        driver = domain.driver
        is_optional, is_slow = bool(driver and driver.is_optional), bool(base and base.cost > _SLOWEST_BASE)
        is_slow_repeat = is_slow and driver and driver.repeats
        if base and (not base.example or is_slow_repeat or (is_optional and not base.returns)):
            return base
        if is_slow and not is_optional:
            domain.obstacle = NotRun("it takes too long to make its objects")
            return domain
        usual = self._find(domain.name, driver, calls, "", is_last=is_last) if cpu and not is_optional else None
        own = self._constants(calls) if calls or is_optional else _SMALL_NUMBERS
        domain.constants = list(dict.fromkeys([*own, *(base.constants if base else ())]))[:_MOST_CONSTANTS]
        return _Search(self._build, domain, base, cpu, is_last).result(usual)

    def _constants(self, calls: Sequence[Declaration]) -> list[int]:
        graph, scope, found = self._build.graph, self._build.build.declarations.package.scope, list[object]()
        for declaration in (each for start in calls for each in graph.below(start)[:_NEARBY] if each.has_body):
            for word in sorted(declaration.globals - graph.declarations.keys()):
                if isinstance(declared := scope.lookup(word), Const):
                    found.append(declared.value)
            found += map(int, _NUMBER.findall(declaration.code))
        return [number for number in found if type(number) is int and 0 < number < 1 << 64]


def entry_harness(build: LoadedBuild, domain: Domain, cpu: str, hints: Sequence[Hint] = ()) -> Harness:
    harness = build.harness(domain.name, cpu, hints)
    harness.limit = max(harness.limit // _SHARE_OF_LIMIT, 1)
    harness.statements = domain.driver.statements if domain.driver else ()
    return harness


def twin_at(build: LoadedBuild, harness: Harness, place: int | None) -> Harness | None:
    return None if place is None else next(islice(build.twins.of(harness), place, None), None)


def returns_in_place_of(fault: Fault, harness: Harness, twin: Harness | None, given: Input) -> bool:
    """Whether the twin returns where an entry has just panicked, or long before the limit that the entry met."""
    if not twin:
        return False
    is_cut_short = fault.kind is FaultKind.BLOCK_LIMIT
    return isinstance(twin.within(given, harness.cost // _MUCH_SOONER) if is_cut_short else twin.usual(given), Outcome)


def gives_error(harness: Harness, given: Input) -> bool:
    """Whether an entry answers an input with an error, as a decoder does if that is corrupt."""
    outcome = harness.usual(given)
    return outcome.has_error() if isinstance(outcome, Outcome) else ENTRY_ERROR in outcome.instruction


def cost_of(harness: Harness, twin: Harness | None, calls: Counter[str]) -> int:
    """What the latest input has cost, in blocks. It has made these `calls` into assembly."""
    return sum(each.cost + each.overhead for each in (harness, twin) if each) + _BLOCKS_A_PROBE * calls.total()


class _Search:
    """Fills in one domain. Only the last call of a driver must reach the assembly."""

    def __init__(self, build: LoadedBuild, domain: Domain, base: Domain | None, cpu: str, is_last: bool) -> None:
        self._build = build
        self._domain = domain
        self._base = base
        self._cpu = cpu
        self._is_last = is_last
        self._log = CallLog(build, cpu)
        self._spent = 0
        self._twin: Harness | None = None
        self._has_returned = self._has_reached = False
        self._refusals: set[tuple[str, int]] = set()
        self._slow_calls: dict[Input, tuple[Outcome | Fault, int, Counter[str]]] = {}  # each with its cost and calls
        if base:
            domain.requirements = list(base.requirements)
            domain.twin = None if base.twin is None else 0

    def result(self, usual: Domain | None) -> Domain:
        """`usual` is the domain on the usual CPU, whose example is tried first."""
        domain, base = self._domain, self._base
        is_optional = bool(base and domain.driver and domain.driver.is_optional)
        try:
            self._harness = entry_harness(self._build, domain, self._cpu)
            domain.has_preconditions = self._harness.hints.states_preconditions
            self._twin = twin_at(self._build, self._harness, domain.twin)
            with self._log.listening():
                if is_optional:
                    self._extend()
                elif not (usual and self._adopt(usual)):
                    self._probe()
        except NotRun as obstacle:
            domain.obstacle = obstacle.with_traceback(None)
        domain.twin = domain.twin if domain.example and self._twin else None
        has_lost_twin = base and base.twin is not None and domain.twin is None
        return base if base and is_optional and (has_lost_twin or not domain.example) else domain

    def _adopt(self, usual: Domain) -> bool:
        if not (usual.example and usual.returns):
            return False
        twin, self._twin = self._twin, twin_at(self._build, self._harness, usual.twin)
        if not self._ask(usual.example).works:
            self._twin = twin
            return False
        self._domain.requirements, self._domain.twin = usual.requirements, usual.twin
        self._measure(usual.example)
        return True

    def _extend(self) -> None:
        """Try a step whose parameters, if it has any, are like some that the base has."""
        domain, base = self._domain, self._base
        assert base and base.example and domain.driver
        repeats, known = domain.driver.repeats, base.example
        second = {first: name for name, first in repeats.items()}
        renamed = (_ROOT.sub(lambda word: second.get(word[0], word[0]), each) for each in base.requirements)
        domain.requirements += [each for each in renamed if each not in base.requirements]

        def first(name: str) -> str:
            return _ROOT.sub(lambda word: repeats.get(word[0], word[0]), name)

        sweep = Sweep(self._harness.parameters, self._harness.hints, (), 0)
        variables = {name: known.variables.get(first(name), 0) for name in sweep.parameters.variables}
        given = known.changed(sweep=sweep, variables=variables, pattern=RANDOM)
        given.contents = {name: data for name, (_, data) in known.memories.items()}
        given.contents |= {
            name: given.contents[first(name)] for name in given.memories if first(name) in given.contents
        }
        if self._ask(given := given.changed()).works and (self._twin or not self._harness.refuses(given)):
            self._measure(given)

    def _probe(self) -> None:
        """Raises `NotRun` if no input even returns."""
        domain, base, harness = self._domain, self._base, self._harness
        sweep = Sweep(harness.parameters, harness.hints, domain.constants, self._build.settings.seed)
        bound = _ROOT.findall(" ".join(domain.requirements))
        new_probe = partial(Probe, sweep, domain.constants, self._ask, base.example if base else None, bound)
        found = (probe := new_probe()).requirements()
        if found is None and self._has_reached:
            # The twin refuses whatever the assembly gets. So it is only a stub, unless the entry gives errors too.
            twin, self._twin, self._spent = self._twin, None, 0
            found = (probe := new_probe()).requirements()
            if twin and probe.example and all(gives_error(each, probe.example) for each in (twin, harness)):
                self._twin = twin
        if probe.example:
            domain.requirements += found or ()
            self._measure(probe.example)
        elif not (self._find_dimensions(sweep) or self._has_returned):
            raise AllRefused

    def _find_dimensions(self, sweep: Sweep) -> bool:
        """Look for an example in which several variables must fit together. Its requirements allow only its own."""
        is_worthwhile = self._is_last and self._refusals and self._spent < _PROBING_BLOCKS
        if not (self._twin and is_worthwhile and (start := sweep.input(_SOME_LENGTH, RANDOM))):
            return False
        search = Dimensions(self._harness, self._twin, self._log, sweep, _PROBING_BLOCKS // 10)
        if not ((example := search.example(start)) and self._ask(example).works):
            return False
        self._domain.requirements = [f"{name} == {example.variables[name]}" for name in search.variables]
        self._measure(example)
        return True

    def _measure(self, example: Input) -> None:
        """The cost and the calls of this input stand for those of the others.

        A first call takes a few blocks more, so it is made again, unless it is so slow that those do not matter.
        """
        domain, known = self._domain, self._slow_calls.get(example)
        example = example.changed()
        outcome, self._harness.cost, calls = known or (self._call(example), *self._traces())
        if self._twin:
            self._twin.usual(example)
        domain.example, domain.returns = example, isinstance(outcome, Outcome)
        domain.cost, domain.called = cost_of(self._harness, self._twin, calls), dict(calls)

    def _call(self, given: Input) -> Outcome | Fault:
        self._log.clear()
        return self._harness.usual(given)

    def _traces(self) -> tuple[int, Counter[str]]:
        """The blocks that the latest call took, and its calls into assembly."""
        return self._harness.cost, self._log.names.copy()

    def _ask(self, asked: Input) -> Reply:
        if self._spent > _PROBING_BLOCKS:
            return Reply(works=False)
        outcome = self._call(given := asked.changed())
        if (cost := cost_of(self._harness, None, self._log.names)) > _SLOW_CALL:
            self._slow_calls[asked] = outcome, *self._traces()
        cost += BLOCKS_A_BUFFER * max(len(self._harness.parameters.memories) - _FEW_BUFFERS, 0)
        self._spent += min(cost, _PROBING_BLOCKS // _LONG_PROBES)
        if isinstance(outcome, Fault) and ending_of(outcome) is Ending.UNSUPPORTED and not self._has_reached:
            raise Explainer(self._harness).obstacle(outcome)
        if _check_behind(outcome) and not self._is_suspect(outcome, given):
            return self._refusal(given, outcome)
        self._has_returned = True
        if self._is_last and not self._log.names:
            return Reply(works=False)
        self._has_reached = True
        if self._twin_refuses(given):
            assert self._twin
            return Reply(works=False, refusal=_check_behind(outcome) or _check_behind(self._twin.usual(given)))
        return Reply(works=True)

    def _refusal(self, given: Input, outcome: Outcome | Fault) -> Reply:
        """The first call of a Go function takes a few blocks more, so a cost that is new is measured again."""
        check = _check_behind(outcome)
        if isinstance(outcome, Fault) and outcome.kind is FaultKind.BLOCK_LIMIT:
            return Reply(works=False, refusal=TOO_LONG)
        if (check, self._harness.cost) not in self._refusals:
            self._call(given.changed())
            self._refusals.add((check, self._harness.cost))
        return Reply(works=False, refusal=check, cost=self._harness.cost)

    def _twin_refuses(self, given: Input) -> bool:
        """Whether the twin takes an input for invalid. A twin that cannot be run gives way to the next."""
        domain = self._domain
        while self._twin and isinstance(answer := self._twin.usual(given), Fault):
            if ending_of(answer) is not Ending.UNSUPPORTED:
                break
            lacks_fallback = answer.message.rpartition(": undefined: ")[2] in self._build.graph.declarations
            if IS_OUTSIDE in answer.message and not lacks_fallback:  # Otherwise there is no such twin.
                gap = f"its twin {self._twin.title} could not be run: {answer.message}"
                self._build.twins.broken.setdefault(domain.name, gap)
            domain.twin = (domain.twin or 0) + 1
            self._twin = twin_at(self._build, self._harness, domain.twin)
        self._spent += self._twin.cost if self._twin else 0
        return bool(self._twin and self._twin.refuses(given))

    def _is_suspect(self, outcome: Outcome | Fault, given: Input) -> bool:
        """Whether the assembly may be why a call has failed, so that such inputs are worth a closer look."""
        ending = self._log.ending_of(outcome) if isinstance(outcome, Fault) else Ending.REFUSED
        calls, base = self._log.names.total(), self._base
        if isinstance(outcome, Fault) and outcome.kind is FaultKind.BLOCK_LIMIT and ending is Ending.REFUSED:
            return bool(calls) and returns_in_place_of(outcome, self._harness, self._twin, given)
        if ending is Ending.ENDLESS:
            return not has_huge_integer(given)
        before = sum(base.called.values()) if base and base.returns else 0
        return ending is Ending.FAULT or (ending is Ending.REFUSED and calls > before)


def _check_behind(outcome: Outcome | Fault) -> str:
    """The place and the words of a fault, without the numbers that it may quote. Empty if the call went well."""
    if isinstance(outcome, Outcome):
        return "an error" if outcome.has_error() else ""
    place = f"{outcome.file}:{outcome.line}" if outcome.backtrace else ""
    return f"{place} {re.sub('[-0-9]+', '', outcome.message)}"
