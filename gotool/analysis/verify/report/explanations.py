"""From a failure to a finding: isolate the cause, shrink the input, find the line, and say it."""

from __future__ import annotations

from gotool.analysis.codes import CODES, dynamic
from gotool.analysis.findings import Acceptance, finding
from gotool.analysis.verify.differences import shown
from gotool.analysis.verify.failures import Cause, Unrepeatable
from gotool.analysis.verify.harness import Ending, Outcome, ending_of
from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.analysis.verify.inputs.shrinking import shrink_conditions, shrink_input
from gotool.analysis.verify.inputs.sweep import JUNK_SEEDS
from gotool.analysis.verify.noise import beyond_noise
from gotool.analysis.verify.report.command import run_command
from gotool.analysis.verify.tracing import blame
from gotool.runner.conditions import DEFAULT, USUAL
from gotool.runner.faults import Fault, FaultKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable

    from gotool.analysis.codes import Code
    from gotool.analysis.findings import Finding
    from gotool.analysis.verify.differences import Difference
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.oracles.oracle import Oracle
    from gotool.analysis.verify.tracing.violations import Violation
    from gotool.obj.origin import Origin
    from gotool.runner.conditions import Conditions

_SHRINKING_BLOCKS = 20_000_000  # After so many, the smallest input so far that shows a fault will do.
_TRACED_WEIGHT = 100


class Explainer:
    """Makes the findings of one function. Its methods raise `Unrepeatable` if a failure does not happen again."""

    def __init__(self, harness: Harness) -> None:
        self.harness = harness
        #: An input only shrinks to another for which this holds.
        self.is_relevant: Callable[[Input], object] = lambda given: True

    def fault(self, fault: Fault, conditions: Conditions, given: Input) -> Finding:
        harness, latest, blocks_left = self.harness, [fault], _SHRINKING_BLOCKS
        is_endless = ending_of(fault) is Ending.ENDLESS

        def is_same(again: object) -> bool:
            return isinstance(again, Fault) and identity(again) == identity(fault)

        # Other inputs may make the same bug an endless loop, so they get the low limit if that is enough for this one.
        call = harness.probe if is_endless or is_same(harness.probe(given, conditions)) else harness.call

        def fails(given: Input, conditions: Conditions, is_relevant: Callable[[Input], object] = bool) -> bool:
            nonlocal blocks_left
            if blocks_left <= 0:
                return False
            again = call(given, conditions)
            is_traced = isinstance(again, Fault) and again.kind is FaultKind.BAD_JUMP  # to find where it jumped from
            blocks_left -= harness.cost * (_TRACED_WEIGHT if is_traced else 1)
            if isinstance(again, Fault) and is_same(again) and is_relevant(given):
                latest.append(again)
            return latest[-1] is again

        conditions = shrink_conditions(conditions, lambda plainer: fails(given, plainer))
        given = shrink_input(given, lambda smaller: fails(smaller, conditions, self.is_relevant))
        if is_endless:
            first, origin = blame.endless_loop(harness, given, conditions)
            notes = [f"in the loop that starts at {first.outermost()}"]
        else:
            fault, origin = latest[-1], latest[-1].backtrace[0].origin
            notes = [fault.instruction] if fault.instruction else []
            # The outermost caller may be a generated driver, which is in no file.
            callers = fault.backtrace[1:-1] if harness.statements else fault.backtrace[1:]
            notes += [f"called from {frame}" for frame in callers]
        if conditions.spare:
            notes.append("only when a slice's capacity is more than its length")
        if given.in_place and given.copy:
            notes.append(f"only when {' and '.join(given.copy)} are the same buffer")
        return self.finding(origin, _code(fault), fault.message, [*notes, *self.commands(given, conditions)])

    def is_accepted(self, fault: Fault) -> bool:
        """Whether an `ignore` covers the fault."""
        return bool(self.finding(fault.backtrace[0].origin, _code(fault), "", ()).accepted)

    def obstacle(self, fault: Fault) -> NotRun:
        """What to say of a fault that only shows what gotool cannot do."""
        if ending_of(fault) is Ending.OUT_OF_TIME:
            return NotRun("a call took too long on this machine; --time-limit allows more")
        advice = " (--set NAME=VALUE)" if fault.kind is FaultKind.UNSET_VARIABLE else ""
        place = f"{fault.file}:{fault.line}: " if fault.backtrace else ""
        return NotRun(f"{place}{fault.message}{advice}")

    def unstable(self, conditions: Conditions, given: Input) -> Finding:
        """The outcome in these conditions is not that in the usual ones."""
        placed = conditions.changed(junk=0)
        for base in (USUAL, placed):
            for junk in (conditions.junk, *JUNK_SEEDS):
                if self._contrast(given, base, base.changed(junk=junk)):
                    return self._uninitialised(given, base, base.changed(junk=junk))
        placed = shrink_conditions(placed, lambda plainer: self._contrast(given, plainer, USUAL))
        given, difference = self.smallest(given, lambda each: self._contrast(each, placed, USUAL))
        code, cause = dynamic.ALIGNMENT, "where the buffers lie"
        if placed.spare:
            code, cause = dynamic.CAPACITY, "a slice's capacity"
        message = f"{difference.name} depends on {cause}: it is {shown(difference.ours)} or {shown(difference.theirs)}"
        origin, _ = self.place_of(given, placed, difference)
        return self.finding(origin, code, message, self.commands(given, placed, USUAL))

    def _uninitialised(self, given: Input, plain: Conditions, junk: Conditions) -> Finding:
        given, difference = self.smallest(given, lambda each: self._contrast(each, junk, plain))
        origin, source = self.unset_source(given, junk, difference)
        notes = [f"it is {shown(difference.ours)} or {shown(difference.theirs)}", *self.commands(given, junk, plain)]
        return self.finding(origin, dynamic.UNINITIALISED, f"{difference.name} depends on {source}", notes)

    def disagreement(self, oracle: Oracle, cause: Cause, excuse: str, given: Input) -> Finding:
        def contrast(each: Input) -> Difference | None:
            if oracle.refuses(each) or not isinstance(outcome := self.harness.usual(each), Outcome):
                return None
            found = beyond_noise(
                self.harness, each, oracle.difference(each, outcome) if oracle.has_answer(each) else None
            )
            is_alike = found and self.harness.may_be_rounding(each, found) == (cause is Cause.ROUNDING)
            return found if is_alike and oracle.excuse(each, outcome) == excuse else None

        given, difference = self.smallest(given, contrast)
        message, code = oracle.describe(given, difference), oracle.code
        if given.in_place and given.copy:
            message, code = f"{message}, when {' and '.join(given.copy)} are the same buffer", dynamic.OVERLAP
        witness = oracle.witness(given)
        return self._wrong(given, difference, code, message, run_command(*witness, DEFAULT) if witness else [])

    def bad_bool(self, given: Input) -> Finding:
        def contrast(each: Input) -> Difference | None:
            outcome = self.harness.usual(each)
            return outcome.bad_bool() if isinstance(outcome, Outcome) else None

        given, difference = self.smallest(given, contrast)
        message = f"{difference.name} is a bool, but its byte is {difference.ours}"
        return self._wrong(given, difference, dynamic.BAD_BOOL, message, [])

    def violation(self, violation: Violation, _given: Input) -> Finding:
        notes = run_command(self.harness, violation.given, violation.conditions, "--trace")
        return self.finding(blame.origin_at(self.harness, violation.pc), violation.code, violation.message, notes)

    def commands(self, given: Input, *conditions: Conditions) -> list[str]:
        """A command for each of some conditions. A lone call in the usual ones needs no option."""
        if len(conditions) == 1 and _is_usual(conditions[0]):
            conditions = (DEFAULT,)
        return [line for each in conditions for line in run_command(self.harness, given, each)]

    def smallest(self, given: Input, contrast: Callable[[Input], Difference | None]) -> tuple[Input, Difference]:
        given = shrink_input(given, lambda smaller: contrast(smaller) and self.is_relevant(smaller))
        if difference := contrast(given):
            return given, difference
        raise Unrepeatable

    def place_of(self, given: Input, conditions: Conditions, difference: Difference) -> tuple[Origin, list[str]]:
        """The line behind a wrong value, with any notes on that line."""
        origin, is_written = blame.last_write(self.harness, given, conditions, difference.steps)
        return origin, [] if is_written else ["it returns without writing that"]

    def unset_source(self, given: Input, junk: Conditions, difference: Difference) -> tuple[Origin, str]:
        return blame.unset_source(self.harness, given, junk, difference.steps)

    def finding(self, origin: Origin, code: Code, message: str, notes: Iterable[str]) -> Finding:
        return self.finding_of(self.harness, origin, code, message, notes)

    def finding_of(self, owner: Harness, origin: Origin, code: Code, message: str, notes: Iterable[str]) -> Finding:
        found = finding(origin, code, f"{owner.function.name}: {message}", notes, owner.function.name)
        if code in owner.hints.ignored or code in self.harness.hints.ignored:
            found.accepted = Acceptance.IGNORE
        return found

    def _contrast(self, given: Input, ours: Conditions, theirs: Conditions) -> Difference | None:
        a, b = self.harness.call(given, ours), self.harness.call(given, theirs)
        return a.difference(b) if isinstance(a, Outcome) and isinstance(b, Outcome) else None

    def _wrong(self, given: Input, difference: Difference, code: Code, message: str, more: list[str]) -> Finding:
        origin, notes = self.place_of(given, USUAL, difference)
        return self.finding(origin, code, message, dict.fromkeys([*self.commands(given, USUAL), *more, *notes]))


def _is_usual(conditions: Conditions) -> bool:
    return conditions.guard == USUAL.guard and not (conditions.gaps or conditions.junk or conditions.spare)


def _code(fault: Fault) -> Code:
    return dynamic.TIME_LIMIT if ending_of(fault) is Ending.ENDLESS else CODES[fault.kind]


def identity(fault: Fault) -> Hashable:
    """A value that is equal for faults that are one bug. At which line an endless loop is stopped means nothing."""
    return fault.kind if ending_of(fault) is Ending.ENDLESS else (fault.kind, fault.file, fault.line)
