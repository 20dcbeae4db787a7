"""Chooses which callers of an assembly function to run, and says what their runs show.

The public entries above the function come first, since a failure there is an error. If they leave a way to the
function untried, the search falls back on the wrappers along that way, the nearest first.
"""

from __future__ import annotations

from functools import cached_property, partial
from itertools import chain, islice

from gotool.analysis.verify.callers.choices import refilled, with_lengths_of
from gotool.analysis.verify.callers.entries import Effort, Role
from gotool.analysis.verify.callers.passed import Passed
from gotool.analysis.verify.callers.runs import MOST_PUBLIC, EntryRun
from gotool.analysis.verify.callers.sites import Site, taken_in
from gotool.analysis.verify.failures import Cause
from gotool.runner.faults import FaultKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from gotool.analysis.verify.callers.entries import Entry
    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.analysis.verify.callers.runs import Choice, Runs
    from gotool.analysis.verify.failures import Failure
    from gotool.analysis.verify.inputs.sweep import Input

_MOST_WRAPPERS = 4
_ENOUGH_RUNS = 3  # for a function that needs less than the full effort, or whose callers cannot all be run
_ENOUGH_AGREED = 50
_MOST_WIDENED = 4
_MOST_ALIKE = 3  # inputs of one failure


class Survey:
    def __init__(self, function: Declaration, runs: Runs, cpu: str, effort: Effort) -> None:
        """Run the entries above a function. Each gets `effort`, until one has reached the function."""
        self._effort = effort
        self._function = function
        self._entries = entries = runs.build.entries
        self._source = runs
        self._cpu = cpu
        self._run = partial(runs.of, cpu=cpu)
        self._runs: dict[Entry, EntryRun] = {}
        self._repeats: list[EntryRun] = []  # Further runs of those entries, with chosen inputs or on other CPUs.
        self._wrappers_left = 0
        self._taken: set[Site] = set()
        self._searched: set[tuple[Site, EntryRun]] = set()
        for entry in entries.written:
            self._runs[entry] = self._run(entry, effort if effort is Effort.GLANCE else Effort.DRIVER)
        may_be_complete = effort is Effort.FULL and len(entries.public_above(function)) <= MOST_PUBLIC
        for group in runs.affordable(function, cpu):
            if not may_be_complete and len(self.runs) >= _ENOUGH_RUNS:
                break
            self._add_first_that_works(group)
            may_be_complete &= group[0].is_narrow or any(map(self._is_sound, group))
        self._look_above_guesses()
        self.has_driver = any(self._is_sound(entry) and self._runs[entry] in self.runs for entry in entries.written)
        #: Whether every way from outside the package to the function leads through an entry that was run.
        self.is_complete = self.has_driver or self._covers_callers(function, set())

    def _look_above_guesses(self) -> None:
        """Try the exported callers of methods that took a guess. They may confirm a failure, or have a twin."""
        unsettled = [run.entry for run in self.runs if run.failures_of(self._function.name)]
        if not unsettled and self._effort is Effort.FULL and not any(run.twin_names for run in self.runs):
            unsettled = [run.entry for run in self.runs]
        if all(entry.role is Role.GUESSED for entry in unsettled):
            methods = dict.fromkeys(entry.driver.all_calls[-1] for entry in unsettled if entry.driver)
            groups = (group for each in methods for group in self._source.affordable(each, self._cpu))
            for group in islice((each for each in groups if each[0].role is not Role.GUESSED), _ENOUGH_RUNS):
                self._add_first_that_works(group)

    def look_closer(self) -> None:
        """Give the nearest public entries all of their inputs, if no glance has reached the function."""
        glanced = [entry for entry, run in self._runs.items() if run.trial and entry not in self._entries.written]
        for entry in glanced[:_ENOUGH_RUNS]:
            if not self.runs:
                self._runs[entry] = self._run(entry, self._effort)
        self.is_complete = self.has_driver or self._covers_callers(self._function, set())

    def widen(self, is_enough: Callable[[list[EntryRun]], bool]) -> None:
        """Give the nearest public entries other contents and integers, until the real runs reach enough."""
        name, written = self._function.name, self._entries.written
        able = [run for run in self._runs.values() if run.is_quick and not (run.is_wrapper or run.entry in written)]
        for run in sorted(able, key=lambda each: not each.reaches(name))[:_MOST_WIDENED]:
            if not (is_enough(self.real_runs) or any(map(self._has_failed, self.runs))):
                self._repeats.append(self._run(run.entry, Effort.WIDE))

    def add_wrappers(self) -> None:
        self._wrappers_left = _MOST_WRAPPERS
        self.is_complete |= self._covers_callers(self._function, set())

    def add_wrappers_with_twins(self) -> None:
        """The wrappers that are nearest to the function are often in the build with assembly alone."""
        wrappers = map(self._entries.wrapper_at, self._source.build.twins.callers_with_fallback(self._function))
        hidden = (each for each in wrappers if each and not self._entries.public_at(each.calls[0]))
        self._add_first_that_works(list(islice(hidden, _MOST_WRAPPERS)))

    def confirm(self, failures: Iterable[Failure]) -> None:
        """Try to have a public entry repeat the direct failures whose lengths and integers it may pass."""
        likely = [given for each in failures for given in islice(filter(self.may_pass, each.inputs), _MOST_ALIKE)]
        if likely and not any(each.failures_of(self._function.name) for each in self.runs if each.is_public):
            public = [each for each in self.runs if each.is_public][:2]
            again = [self._again(each, Effort.FULL, partial(with_lengths_of, likely)) for each in public]
            self._repeats += [each for each in again if each.failures_of(self._function.name)]

    def focus(self) -> None:
        """If few inputs have reached the function, as when it is for one size of key, try more that are like those."""
        name = self._function.name
        seldom = [run for run in self.real_runs if run.twin_names and run.seldom_reaches(name)]
        if seldom and not self.is_well_compared and not any(map(self._has_failed, self.runs)):
            run = max(seldom, key=lambda each: (each.agreed_through(name) > 0, each.is_public))
            self._repeats.append(self._again(run, Effort.PARTIAL, partial(refilled, run.inputs_through(name))))

    def add_cpu(self, cpu: str) -> None:
        """Run the entries on an older CPU too, where they may have the function do its work in another way."""
        name, sound = self._function.name, [run for run in self.real_runs if run.cpu == self._cpu]
        for entry in dict.fromkeys(run.entry for run in sound[:_ENOUGH_RUNS]):
            if self._source.of(entry, Effort.GLANCE, cpu).reaches(name):
                run = self._source.of(entry, Effort.PARTIAL, cpu)
                faults = (fault for failure in run.failures_of(name) for fault in failure.faults)
                if not any(fault.kind is FaultKind.ILLEGAL_INSTRUCTION for fault in faults):  # `CpuTests` reports that.
                    self._repeats.append(run)

    def _again(self, run: EntryRun, effort: Effort, choose: Choice) -> EntryRun:
        return EntryRun(self._source, run.entry, run.cpu, effort, choose)

    @property
    def runs(self) -> list[EntryRun]:
        """The runs that reached the function."""
        runs = (each for run in (*self._runs.values(), *self._repeats) for each in (run, run.reduced) if each)
        return [run for run in runs if run.reaches(self._function.name)]

    @property
    def real_runs(self) -> list[EntryRun]:
        """The runs whose calls are like the program's. A wrapper that has failed may never get such inputs."""
        return [run for run in self.runs if not run.is_made_up or self._is_sound(run.entry)]

    @property
    def is_compared(self) -> bool:
        """Whether an entry agreed with its twin on inputs that reached the function."""
        return any(run.agreed_through(self._function.name) for run in self.real_runs)

    @property
    def is_well_compared(self) -> bool:
        """The same, on more than the few inputs that a slow entry gets."""
        return sum(run.agreed_through(self._function.name) for run in self.real_runs) >= _ENOUGH_AGREED

    @property
    def stopped_elsewhere(self) -> EntryRun | None:
        """The run of a public entry with a twin, on which other assembly has faulted before any call could return."""
        public = (run for run in self._runs.values() if run.is_public and run.twin_names)
        return next((run for run in public if run.trial and run.trial.has_only_faulted), None)

    @property
    def blocked_drivers(self) -> list[EntryRun]:
        """The runs of the user's drivers that could not be made, or not on all of their inputs."""
        return [self._runs[entry] for entry in self._entries.written if self._runs[entry].obstacle]

    def may_pass(self, given: Input) -> bool:
        """Whether an input of the function has lengths and integers like those that the callers have passed."""
        return bool(self.real_runs) and self._passed.includes(given.variables)

    @cached_property
    def _passed(self) -> Passed:
        name, logs = self._function.name, [run.log for run in self.real_runs]
        calls = (call for log in logs for call in log.passed[name].values())
        pieces = [log.pieces[name] for log in logs if log.passed[name]]
        return Passed(calls, set.intersection(*pieces) if pieces else ())

    def untaken_site(self, may_overrun: bool) -> Site | None:
        """A call that decides the function's arguments, and that no input has led to. A driver stands for all.

        Those are its own calls, and if it `may_overrun` those of its wrappers in code that has run. Further up, nearly
        every package has some call that is for other CPUs or other sizes.
        """
        if self.has_driver:
            return None
        direct = self._sites_of(self._function)
        wrappers = dict.fromkeys(
            site.caller for site in direct if may_overrun and not self._takes_any_input(site.caller)
        )
        above = [site for wrapper in wrappers for site in self._sites_of(wrapper)]
        self._look_for([*direct, *above, *(site.anywhere() for site in above)])
        begun = (site for site in above if site.anywhere() in self._taken or self._entries.public_at(site.caller))
        return next((site for site in chain(direct, begun) if site not in self._taken), None)

    def _sites_of(self, callee: Declaration) -> list[Site]:
        """The calls of a declaration, but for those in code that only initialisers run, or nothing does."""
        graph, is_entry = self._entries.graph, self._takes_any_input
        calls = graph.calls(callee)
        callers = {caller for caller, _ in calls}
        live = {each for each in callers if any(map(is_entry, [each, *graph.above(each, is_entry)]))}
        return [Site(caller, callee, pos) for caller, pos in calls if caller in live]

    def _takes_any_input(self, declaration: Declaration) -> bool:
        wrappers = (run.entry.calls[0] for run in self.real_runs if run.is_wrapper)
        return bool(self._entries.public_at(declaration)) or declaration in wrappers

    def _look_for(self, sites: list[Site]) -> None:
        sound = (run for entry, run in self._runs.items() if self._is_sound(entry))
        for run in dict.fromkeys([*self.real_runs, *sound]):
            if new := [site for site in sites if site not in self._taken and (site, run) not in self._searched]:
                self._searched.update((site, run) for site in new)
                self._taken |= taken_in(run, new, self._function.name)

    @property
    def obstacle(self) -> str:
        """Why the callers do not settle a failure."""
        groups = self._entries.public_above(self._function)
        replaced = {entry for group in groups if any(map(self._is_sound, group)) for entry in group}
        for entry, run in self._runs.items():
            if run.obstacle and entry not in replaced and (entry not in self._entries.written or run in self.runs):
                return f"its caller {entry.title} could not be run: {run.obstacle.reason}"
        if self.runs and self.is_complete:
            return "the inputs of its callers did not lead to this"
        return "not all of its callers could be run; a function marked //gotool:verify can call it as they do"

    @property
    def why_uncompared(self) -> str:
        """Why no entry has held the function against its twin."""
        blocked = next((run for run in self._runs.values() if run.obstacle), None)
        if blocked and blocked.obstacle:
            return f"its caller {blocked.entry.title} could not be run: {blocked.obstacle.reason}"
        return "give it or its wrapper a //gotool:twin, or call it in a function marked //gotool:verify"

    def _add(self, entry: Entry) -> EntryRun:
        """Many entries that may lead to a function do not, which a glance shows at a fraction of the cost."""
        if entry not in self._runs:
            is_reached = not all(run.only_rejects for run in self.runs)
            effort = Effort.PARTIAL if is_reached and self._effort is Effort.FULL else self._effort
            glance = None if self._is_known_to_reach(entry) else self._run(entry, Effort.GLANCE)
            self._runs[entry] = (
                glance if glance and not glance.reaches(self._function.name) else self._run(entry, effort)
            )
        return self._runs[entry]

    def _is_known_to_reach(self, entry: Entry) -> bool:
        return not self._cpu and self._function.name in self._source.domains.of(entry, "", must_reach=True).called

    def _add_first_that_works(self, group: Sequence[Entry]) -> None:
        for run in map(self._add, group):
            if run.reaches(self._function.name) and (run.agreed_through(self._function.name) or not run.twin_names):
                return

    def _is_sound(self, entry: Entry) -> bool:
        run = self._runs.get(entry)
        run = run and (run.reduced or run)
        return bool(run and not run.obstacle and not self._has_failed(run))

    def _has_failed(self, run: EntryRun) -> bool:
        """Whether a run has a failure that may hide others. One that is at most undecided does not."""
        return not all(each.excuse or each.cause is Cause.ROUNDING for each in run.failures_of(self._function.name))

    def _covers_callers(self, callee: Declaration, seen: set[Declaration]) -> bool:
        """Whether the runs stand for all calls of a declaration. They never do if other packages can call it."""
        graph = self._entries.graph
        covered = [self._covers(caller, seen) for caller in graph.callers(callee)]
        return all(covered) and not graph.is_open(callee)

    def _covers(self, declaration: Declaration, seen: set[Declaration]) -> bool:
        if declaration in seen:
            return True  # If it is not covered, its first visit says so.
        seen.add(declaration)
        if public := self._entries.public_at(declaration):
            return any(map(self._is_sound, public))
        if self._wrappers_left and (wrapper := self._entries.wrapper_at(declaration)):
            self._wrappers_left -= 1
            run = self._add(wrapper)
            if self._is_sound(wrapper) and run.reaches(self._function.name):
                return True
        return self._covers_callers(declaration, seen)
