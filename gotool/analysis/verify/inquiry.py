"""From a suspect call to a finding: isolate the cause, shrink the input, find the line, and say it."""

from __future__ import annotations

from gotool.analysis.codes import CODES, dynamic
from gotool.analysis.findings import Acceptance, Finding, finding
from gotool.analysis.verify.harness import varied
from gotool.analysis.verify.inputs.shrinking import shrink_conditions, shrink_input
from gotool.analysis.verify.inputs.sweep import JUNK_SEEDS
from gotool.analysis.verify.outcomes import Outcome, first_difference, shown
from gotool.analysis.verify.report.command import run_command
from gotool.analysis.verify.tracing import blame
from gotool.runner.conditions import USUAL
from gotool.runner.faults import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.oracles.reference import Reference
    from gotool.analysis.verify.outcomes import Difference
    from gotool.analysis.verify.tracing.secrets import Leak
    from gotool.analysis.verify.tracing.stack import StrayStore
    from gotool.obj.origin import Origin
    from gotool.runner.conditions import Conditions

_MOST_NAMED = 4
_SHRINKING_SECONDS = 0.1  # for each call, where the first one ran out of time


class Inquiry:
    """Each method gives the finding, which a hint may have accepted."""

    def __init__(self, harness: Harness, machine: str, run_options: Sequence[str]) -> None:
        self.harness = harness
        self.machine = machine  #: what findings call the target
        self._run_options = run_options

    def fault(self, fault: Fault, given: Input, conditions: Conditions) -> list[Finding]:
        harness, latest = self.harness, [fault]
        endless = fault.kind == "time-limit"

        def fails(given: Input, conditions: Conditions) -> bool:
            again = harness.call_within(_SHRINKING_SECONDS if endless else harness.time_limit, given, conditions)
            if isinstance(again, Fault) and identity(again) == identity(fault):
                latest.append(again)
            return latest[-1] is again

        conditions = shrink_conditions(conditions, lambda plainer: fails(given, plainer))
        given = shrink_input(given, lambda smaller: fails(smaller, conditions))
        if endless:
            first, origin = blame.endless_loop(harness, given, conditions)
            notes = [f"in the loop that starts at {first.outermost()}"]
        else:
            fault, origin = latest[-1], latest[-1].backtrace[0].origin
            notes = [fault.instruction] if fault.instruction else []
            notes += [f"called from {frame}" for frame in fault.backtrace[1:]]
        if conditions.spare:
            notes.append("only when a slice's capacity is more than its length")
        if given.in_place and given.copy:
            notes.append(f"only when {' and '.join(given.copy)} are the same buffer")
        return self._finding(origin, fault.kind, fault.message, [*notes, self.command(given, conditions)])

    def unstable(self, given: Input, conditions: Conditions) -> list[Finding]:
        """The outcome in these conditions is not that in the usual ones."""
        placed = varied(conditions, junk=0)
        for base in (USUAL, placed):
            for junk in (conditions.junk, *JUNK_SEEDS):
                if self._contrast(given, base, varied(base, junk=junk)):
                    return self._uninitialised(given, base, varied(base, junk=junk))
        placed = shrink_conditions(placed, lambda plainer: self._contrast(given, plainer, USUAL))
        given, difference = _smallest(given, lambda each: self._contrast(each, placed, USUAL))
        code, cause = ("capacity", "a slice's capacity") if placed.spare else ("alignment", "where the buffers lie")
        message = f"{difference.name} depends on {cause}: it is {shown(difference.ours)} or {shown(difference.theirs)}"
        origin, _ = blame.last_write(self.harness, given, placed, difference.steps)
        return self._finding(origin, code, message, [self.command(given, each) for each in (placed, USUAL)])

    def _uninitialised(self, given: Input, plain: Conditions, junk: Conditions) -> list[Finding]:
        given, difference = _smallest(given, lambda each: self._contrast(each, junk, plain))
        origin, source = blame.unset_source(self.harness, given, junk, difference.steps)
        notes = [f"it is {shown(difference.ours)} or {shown(difference.theirs)}"]
        notes += [self.command(given, each) for each in (junk, plain)]
        return self._finding(origin, "uninitialised", f"{difference.name} depends on {source}", notes)

    def mismatch(self, given: Input, allies: Sequence[Inquiry], others: Sequence[Inquiry]) -> list[Finding]:
        """This target is one of `allies`, which give one outcome, while `others` give another."""
        other = others[0]
        given, difference = _smallest(given, lambda each: self._contrast(each, USUAL, USUAL, other.harness))
        here, targets = (_listed([each.machine for each in camp]) for camp in (allies, others))
        ours = f"{difference.name} is {shown(difference.ours)} on {here}"
        origin, written = blame.last_write(other.harness, given, USUAL, difference.steps)
        notes = [f"{other.machine} {'writes it' if written else 'leaves it, and returns'} at {origin.outermost()}"]
        if finding(origin, dynamic.TARGET_MISMATCH, "").accepted:
            return []  # neither side is more at fault than the other, so either may silence it
        notes += [self.command(given, USUAL), other.command(given, USUAL)]
        if scalars := given.sweep.solver.free:
            notes.append(
                f"if callers rule out such a {' or '.join(scalars[:_MOST_NAMED])}, say so with //gotool:require"
            )
        return self._wrong(
            given, difference, "target-mismatch", f"{ours}, but {shown(difference.theirs)} on {targets}", notes
        )

    def unlike_reference(self, given: Input, reference: Reference) -> list[Finding]:
        def contrast(each: Input) -> Difference | None:
            outcome = self.harness.call(each, USUAL)
            return reference.difference(each, outcome) if isinstance(outcome, Outcome) else None

        given, difference = _smallest(given, contrast)
        message = f"{difference.name} is {shown(difference.ours)}, but the reference gives {shown(difference.theirs)}"
        if given.in_place and given.copy:
            message += f", when {' and '.join(given.copy)} are the same buffer"
        code = "overlap" if given.in_place else "wrong-result"
        return self._wrong(given, difference, code, message, [self.command(given, USUAL)])

    def in_place_difference(self, given: Input) -> Difference | None:
        """From the same call with the two buffers apart."""
        assert given.copy
        together, apart = (self.harness.call(each, USUAL) for each in (given, given.changed(in_place=False)))
        if isinstance(together, Fault) or isinstance(apart, Fault):
            return None
        return first_difference(
            together.values() | {given.copy[1]: None}, apart.values() | {given.copy[1]: None}, self.harness.tolerance
        )

    def unlike_apart(self, given: Input) -> list[Finding]:
        given, difference = _smallest(given, self.in_place_difference)
        shared = f"when {' and '.join(given.copy or ())} are the same buffer"
        message = f"{difference.name} is {shown(difference.ours)} {shared}, but else {shown(difference.theirs)}"
        notes = [self.command(each, USUAL) for each in (given, given.changed(in_place=False))]
        return self._wrong(given, difference, "overlap", message, notes)

    def bad_bool(self, given: Input) -> list[Finding]:
        def contrast(each: Input) -> Difference | None:
            outcome = self.harness.call(each, USUAL)
            return outcome.bad_bool() if isinstance(outcome, Outcome) else None

        given, difference = _smallest(given, contrast)
        message = f"{difference.name} is a bool, but its byte is {difference.ours}"
        return self._wrong(given, difference, "bad-bool", message, [self.command(given, USUAL)])

    def leak(self, leak: Leak) -> list[Finding]:
        what = "this branch" if leak.code == "secret-branch" else "this address"
        message = f"{what} depends on the secret {' and '.join(leak.secrets)}"
        notes = [self.command(leak.given, leak.conditions, "--trace")]
        return self._finding(blame.origin_at(self.harness, leak.pc), leak.code, message, notes)

    def stray_store(self, store: StrayStore) -> list[Finding]:
        notes = [self.command(store.given, store.conditions, "--trace")]
        return self._finding(blame.origin_at(self.harness, store.pc), store.code, store.message, notes)

    def command(self, given: Input, conditions: Conditions, *options: str) -> str:
        return run_command(self.harness, given, conditions, [*self._run_options, *options])

    def _contrast(
        self, given: Input, ours: Conditions, theirs: Conditions, other: Harness | None = None
    ) -> Difference | None:
        a, b = self.harness.call(given, ours), (other or self.harness).call(given, theirs)
        return a.difference(b) if isinstance(a, Outcome) and isinstance(b, Outcome) else None

    def _wrong(self, given: Input, difference: Difference, code: str, message: str, notes: list[str]) -> list[Finding]:
        origin, written = blame.last_write(self.harness, given, USUAL, difference.steps)
        return self._finding(origin, code, message, notes if written else ["it returns without writing that", *notes])

    def _finding(self, origin: Origin, code: str, message: str, notes: Iterable[str]) -> list[Finding]:
        name = self.harness.function.name
        found = finding(origin, CODES[code], f"{name}: {message}", notes, name)
        if code in self.harness.hints.ignored:
            found.accepted = Acceptance.IGNORE
        return [found]


class Unrepeatable(Exception):
    """The same call does not give the same outcome twice: the function reads a clock, or random numbers."""


def _listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def _smallest(given: Input, contrast: Callable[[Input], Difference | None]) -> tuple[Input, Difference]:
    given = shrink_input(given, contrast)
    if difference := contrast(given):
        return given, difference
    raise Unrepeatable


def identity(fault: Fault) -> tuple[str, str, int]:
    """The same for faults that are one bug. Where the time runs out is chance."""
    return (fault.kind, "", 0) if fault.kind == "time-limit" else (fault.kind, fault.file, fault.line)
