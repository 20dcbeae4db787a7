"""Checks that Go code tests the CPU before it calls assembly that some CPUs cannot run.

The callers are run on the CPUs that lack one of the function's features and have as many others as any. A test for the
wrong flag passes there, and so does no test at all.
"""

from __future__ import annotations

import re
from itertools import chain

from gotool.analysis.codes import Level, dynamic, static, undecided
from gotool.analysis.findings import finding, finding_at
from gotool.analysis.verify.callers.domains import AllRefused
from gotool.analysis.verify.callers.entries import Effort, Role
from gotool.analysis.verify.failures import Unrepeatable
from gotool.errors import Error
from gotool.runner.faults import Fault, FaultKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.analysis.findings import Finding
    from gotool.analysis.verify.callers.entries import Entry
    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.analysis.verify.callers.runs import EntryRun, Runs
    from gotool.analysis.verify.failures import Failure
    from gotool.analysis.verify.functions import AssemblyFunction

_MOST_WRAPPERS = 6  # for one function
_ADVICE = "test for {} before the call, or rule such CPUs out with --cpu, GOARM64 or GOPPC64"


class CpuTests:
    """The check of one function's callers."""

    def __init__(self, function: AssemblyFunction, runs: Runs) -> None:
        self._function = function
        self._runs = runs
        self._entries = function.build.entries
        self._backend = backend = function.process.backend
        self._optional = function.features - backend.promised_features()
        self._lacking = [cpu for cpu, has in function.possible_cpus.items() if not self._optional <= has]
        self._cpus = function.lacking_one_feature()
        self._wrappers_left = 0
        self._affordable: set[Entry] = set()
        self._at_start: Finding | None = None  # This is for an initialiser that dies in the function.

    def check(self) -> None:
        """Add what is found to the function's verdict."""
        function, verdict, declaration = self._function, self._function.verdict, self._function.declaration
        if not self._cpus or not declaration:
            return
        needs = " and ".join(sorted(self._optional))
        callers = self._entries.graph.callers(declaration)
        if declaration.is_exported or not callers:
            verdict.assumptions.append(f"a CPU with {needs}")
        if declaration.is_exported and not function.build.is_internal:
            text = f"{function.name} needs {needs}, and is exported, so every caller must test the CPU"
            found = finding(function.symbols[0].origin, static.MINIMUM_CPU, text, function=function.name)
            found.level = Level.WARNING
            verdict.findings.append(found)
        unguarded = self._unguarded(declaration)
        untried = None if unguarded else next(self._untried(declaration, set()), None)
        if untried:  # A caller further in may have the test.
            self._wrappers_left = _MOST_WRAPPERS
            untried = next(self._untried(declaration, set()), None)
        if crash := unguarded or self._at_start:
            verdict.findings += function.build.build.noted([crash])
        elif untried:
            reason = f"it needs {needs}, and whether {untried.name} tests for that could not be found out"
            verdict.leave_undecided(undecided.NOT_CHECKED, reason)

    def _unguarded(self, declaration: Declaration) -> Finding | None:
        """The finding for a public entry that dies in the function. An error comes before what is undecided."""
        groups = [*([each] for each in self._entries.written), *self._runs.affordable(declaration, "")]
        self._affordable = {entry for group in groups for entry in group}
        unconfirmed = None
        for entry in filter(None, map(self._best_of, groups)):
            if not (crash := self._illegal_instruction(entry, self._cpus_for(entry))):
                continue
            run, failure = (
                self._illegal_instruction(entry, self._lacking[:2]) or crash
            )  # An old CPU makes the plainer message.
            try:
                found = run.explain(failure, self._function.name)
            except Unrepeatable:
                continue
            lacks = self._optional - self._backend.cpus[run.cpu]
            found = found.noting(_ADVICE.format(" and ".join(sorted(lacks))))
            if not self._function.build.is_internal:
                return found
            unconfirmed = unconfirmed or found.unconfirmed(f"the callers of {entry.title} may test the CPU")
        return unconfirmed

    def _run(self, entry: Entry, cpu: str) -> EntryRun:
        return self._runs.of(entry, Effort.GLANCE, cpu)

    def _best_of(self, group: Sequence[Entry]) -> Entry | None:
        """The first of some entries that reaches the function on the usual CPU, or else the first that can be run."""
        reaching = (each for each in group if self._run(each, "").reaches(self._function.name))
        return next(chain(reaching, filter(self._can_run, group)), None)

    def _can_run(self, entry: Entry) -> bool:
        """Whether an entry gets anywhere on a CPU that can run the function. If not, others are not worth a try."""
        runs = (self._run(entry, cpu) for cpu in self._function.cpus())
        return any(not run.obstacle or run.reaches(self._function.name) for run in runs)

    def _cpus_for(self, entry: Entry) -> list[str]:
        """The CPUs to run an entry on.

        Code that the newest CPU does not reach is a fallback, which the oldest is the likeliest to take.
        """
        is_usual = self._run(entry, "").reaches(self._function.name)
        return self._cpus if is_usual else list(dict.fromkeys([*self._cpus, self._lacking[0]]))

    def _illegal_instruction(self, entry: Entry, cpus: list[str]) -> tuple[EntryRun, Failure] | None:
        for run in (self._run(entry, cpu) for cpu in cpus):
            for failure in run.failures_of(self._function.name):
                if failure.faults and failure.faults[0].kind is FaultKind.ILLEGAL_INSTRUCTION:
                    return run, failure
        return None

    def _untried(self, callee: Declaration, seen: set[Declaration]) -> Iterator[Declaration]:
        """The exported callers with a way to the function on which no run has shown a test of the CPU."""
        for caller in self._entries.graph.callers(callee):
            # Where `init` only puts a function in a variable, the ways to it are those that lead to the variable.
            only_assigns = caller.name == "init" and f"{callee.short_name}(" not in caller.code
            if caller not in seen and not only_assigns:
                seen.add(caller)
                if not self._is_guard(caller):
                    is_open = self._entries.graph.is_open(caller) or self._entries.public_at(caller)
                    is_root = caller.name in ("init", "main") or is_open
                    yield from [caller] if is_root else self._untried(caller, seen)

    def _is_guard(self, caller: Declaration) -> bool:
        """Whether a caller runs on each CPU that lacks a feature, and keeps away from the instructions that need it."""
        if caller.name == "init" or (not caller.function and "(" in caller.code and "func" not in caller.words):
            return self._initialises(caller)
        if public := self._entries.public_at(caller):
            # If its own call of the function is never made, as one behind a setting is not, that shows nothing.
            declaration = self._function.declaration
            must_call = bool(declaration and caller.calls_of(declaration.short_name, is_selected=False))
            able = (each for each in public if each in self._affordable and (not must_call or self._exercises(each)))
            return any(map(self._survives, able))
        wrapper = self._entries.wrapper_at(caller) if self._wrappers_left else None
        if not wrapper:
            return False
        self._wrappers_left -= 1
        # A wrapper's state is made up, so it may keep away for another reason, unless it does go there on a new CPU.
        return self._exercises(wrapper) and self._survives(wrapper)

    def _exercises(self, entry: Entry) -> bool:
        cpus = [*self._function.cpus(), *self._function.other_vector_lengths]
        return any(self._run(entry, cpu).reaches(self._function.name) for cpu in cpus)

    def _initialises(self, caller: Declaration) -> bool:
        """Whether an initialiser runs to its end on each such CPU. Asking for a variable that it sets makes it run."""
        graph = self._entries.graph
        pairs = (
            (user, each) for user in graph.functions_below(caller) if user.function for each in graph.callees(user)
        )
        variables = ((user, each.name) for user, each in pairs if not each.function)
        assigned = (name for user, name in variables if re.search(rf"\b{name}(, *\w+)* = ", user.code))
        name = next(assigned, None) if caller.function else caller.name
        for cpu in dict.fromkeys([self._lacking[0], *self._cpus]) if name else ():
            try:
                self._function.build.on(cpu).package[name or ""]
            except Error as error:
                self._note_crash_at_start(error.__cause__)
                return False
        return bool(name)

    def _note_crash_at_start(self, fault: BaseException | None) -> None:
        if isinstance(fault, Fault) and fault.kind is FaultKind.ILLEGAL_INSTRUCTION:
            text = f"when the program starts, {fault.message}"
            advice = _ADVICE.format(" and ".join(sorted(self._optional)))
            self._at_start = finding_at(
                fault.position, dynamic.ILLEGAL_INSTRUCTION, text, [advice], self._function.name
            )

    def _survives(self, entry: Entry) -> bool:
        if not self._can_run(entry):
            return False
        cpus = self._cpus_for(entry)
        # A constructor may choose another type on such a CPU, so that an assertion of the method fails.
        harmless = AllRefused if entry.role is Role.GUESSED else ()
        obstacles = (self._run(entry, cpu).obstacle for cpu in cpus)
        is_blocked = any(each and not isinstance(each, harmless) for each in obstacles)
        return not (is_blocked or self._illegal_instruction(entry, cpus) or self._skips_the_work(entry, cpus))

    def _skips_the_work(self, entry: Entry, cpus: list[str]) -> bool:
        """Whether an entry calls the function on such CPUs, with inputs that need none of the features on any CPU."""
        if not any(self._run(entry, cpu).reaches(self._function.name) for cpu in cpus):
            return False
        runs = (self._runs.of(entry, Effort.PARTIAL, cpu) for cpu in self._function.cpus())
        return all(self._optional.isdisjoint(self._function.features_at(run.reached)) for run in runs)
