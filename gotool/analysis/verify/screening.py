"""Runs many inputs in one go, in a loop of guest code, and picks out the few that need a closer look.

A call from Python costs a hundred times what a row of a batch does. A row is cleared if it faults in no placement,
leaves the same bytes in each, and leaves those that the oracle's functions do. Any other row is only a suspect: it goes
to `Trial.attempt`, which alone decides what is a failure.
"""

from __future__ import annotations

import numpy as np

from gotool.analysis.verify.inputs.batches import batches
from gotool.analysis.verify.inputs.boundaries import Boundaries
from gotool.analysis.verify.inputs.code import Thresholds
from gotool.analysis.verify.inputs.placements import placements_for
from gotool.analysis.verify.inputs.sweep import BOTH_GUARDS, EVERY_ALIGNMENT, JUNK_SEEDS, SHIFTED
from gotool.analysis.verify.oracles.twin import Twin
from gotool.analysis.verify.tables import Table
from gotool.runner.conditions import USUAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from gotool.analysis.verify.inputs.batches import Batch
    from gotool.analysis.verify.inputs.sweep import Input, Sweep
    from gotool.analysis.verify.tables import Mask
    from gotool.analysis.verify.trial import Trial
    from gotool.obj.symbol import Function
    from gotool.runner.conditions import Conditions

_MOST_ROWS = 600  # of one table of the sweep's inputs, whose rows are all as wide as the widest
_MOST_SUSPECTS = 24  # of one batch that are looked into
_MOSTLY = 4  # inputs refused for each that agreed
_BLOCKS_A_ROW = 3000  # A function that takes more gets fewer rows.
_SHARE_ONE_BY_ONE = 10  # Without batches, a function that takes a length gets this part of the calls.
_NEAR, _NEAR_IF_ALIKE = 8, 32  # rows. One that differs in a last digit is as slow as a call from Python.


def screen_inputs(trials: Sequence[Trial], inputs: Sequence[Input]) -> Iterator[tuple[Trial, Input, list[Conditions]]]:
    """Credit each trial with the inputs that are cleared. Gives the others, each with the placements that it failed."""
    for chunk in _chunks(trials, inputs):
        table, valid = _without_refused(Table.of_inputs(chunk), trials)
        chunk = [chunk[row] for row in np.flatnonzero(valid).tolist()]
        placements = _shared_placements(chunk) if chunk else []
        suspects = [
            (trial, _screen_sweep(trial, table, chunk, placements)) for trial in trials if chunk and not trial.is_over
        ]
        for row, given in enumerate(chunk):
            yield from ((trial, given, failed[row]) for trial, failed in suspects if row in failed)
            given.forget()


def _chunks(trials: Sequence[Trial], inputs: Sequence[Input]) -> Iterator[Sequence[Input]]:
    """The rows of each table. The few long inputs are kept from the others, which they would make as wide.

    A row that faults is slow. So if some do, one input of each shape goes first, and may rule out the rest.
    """
    rounds = [inputs]
    if any(trial.has_faulted for trial in trials):
        firsts = {given.shape: given for given in reversed(inputs)}
        rounds = [
            [given for given in inputs if (firsts[given.shape] is given) == is_first] for is_first in (True, False)
        ]
    for inputs in rounds:
        wanted = [given for given in inputs if not all(trial.skips(given) for trial in trials)]
        for is_long in False, True:
            alike = [given for given in wanted if (given.length > given.sweep.top) == is_long]
            yield from (alike[start : start + _MOST_ROWS] for start in range(0, len(alike), _MOST_ROWS))


def _screen_sweep(
    trial: Trial, table: Table, inputs: Sequence[Input], placements: Sequence[tuple[Conditions, Mask]]
) -> dict[int, list[Conditions]]:
    trial.watch_batch(inputs, lambda: table.usual(trial.harness).refused.tolist())
    cleared, calls = _agreeing(trial, table) & ~table.usual(trial.harness).refused, np.ones(table.count, int)
    suspects: dict[int, list[Conditions]] = {row: [] for row in np.flatnonzero(~cleared).tolist()}
    part, chosen = table, np.ones(table.count, bool)
    for conditions, wanted in placements:
        if (rows := wanted & cleared).any():
            if not np.array_equal(rows, chosen):
                part, chosen = table.only(rows), rows
            odd = np.flatnonzero(rows)[~part.usual(trial.harness).equals(part.run(trial.harness, conditions))]
            suspects.update((row, [conditions]) for row in odd.tolist())
            cleared[odd] = False
            calls += rows
    trial.credit([inputs[row] for row in np.flatnonzero(cleared).tolist()], calls[cleared].tolist())
    return suspects


def _shared_placements(inputs: Sequence[Input]) -> list[tuple[Conditions, Mask]]:
    """The placements for a table, each with its rows.

    A batch has one placement. So all rows get those of a few inputs, and between them every seed of junk.
    """
    efforts = np.array([given.effort for given in inputs])
    every, shifted = efforts >= BOTH_GUARDS, efforts >= SHIFTED
    found = [(placements_for(inputs[0])[1], every)]
    for given in [each for each in inputs if each.effort == SHIFTED][:2]:
        found += [(conditions, shifted) for conditions in placements_for(given)[2:]]
    for given in [each for each in inputs if each.effort == EVERY_ALIGNMENT][:1]:
        found += [(conditions, shifted) for conditions in placements_for(given)[2:]]
    missing = set(JUNK_SEEDS).difference(conditions.junk for conditions, _ in found)
    return found + [(USUAL.changed(junk=junk), shifted if inputs[0].sizes else every) for junk in sorted(missing)]


def try_batches(
    trials: Sequence[Trial],
    sweep: Sweep,
    count: int,
    parents: Sequence[Input],
    runs: Sequence[Sequence[int]],
    can_batch: Callable[[Trial], bool],
) -> None:
    """Give some trials of one sweep about `count` further inputs. See `batches` for the other arguments."""
    if not all(map(can_batch, trials)):
        count //= _SHARE_ONE_BY_ONE if sweep.solver.has_length or not trials[0].harness.is_tabular else 1
    if all(trial.refused > _MOSTLY * len(trial.agreed) and not trial.harness.gives_error for trial in trials):
        count //= _SHARE_ONE_BY_ONE  # Each row that faults takes as long as a call from Python.
    for batch in batches(sweep, count, parents, runs):
        _try_batch([trial for trial in trials if trial.takes_others_like(batch.template)], batch, can_batch)


def try_boundaries(trials: Sequence[Trial], assembly: Sequence[Function], can_batch: Callable[[Trial], bool]) -> None:
    """Give some trials of one sweep the numbers at which the answer of their assembly, or of its twin, may jump.

    Code that rounds in another way than its oracle may rightly fall on the other side of such a number. So it only
    gets floats that are near one, where `noise.py` can allow for that.
    """
    trials = [trial for trial in trials if trial.agreed and not (trial.failures or trial.is_over)]
    if not (trials and (template := trials[0].plain_input())):
        return
    first = trials[0].harness
    if not (first.has_floats or all(map(can_batch, trials))):
        return
    peers = (peer for trial in trials if trial.batch_oracle for peer in trial.batch_oracle.peers())
    twins = [each for peer in dict.fromkeys(peers) for each in peer.package.go_routines(peer.function)]
    trials = [trial for trial in trials if trial.takes_others_like(template)]  # That also shows what a row costs.
    boundaries = Boundaries(template, Thresholds(first.package, assembly, twins))
    for batch in boundaries.near(_NEAR_IF_ALIKE if any(trial.rounds_alike for trial in trials) else _NEAR):
        _try_batch(trials, batch, can_batch)
    for batch in boundaries.exact():
        _try_batch([trial for trial in trials if trial.rounds_alike and trial.batch_oracle], batch, can_batch)


def _try_batch(trials: Sequence[Trial], batch: Batch, can_batch: Callable[[Trial], bool]) -> None:
    if trials and all(map(can_batch, trials)):
        _screen_batch(trials, _affordable(batch, trials))
        return
    for given in map(batch.input, range(len(batch))) if trials else ():
        for trial in trials:
            trial.attempt_lightly(given)


def _affordable(batch: Batch, trials: Sequence[Trial]) -> Batch:
    """As many rows as the slowest of the functions has time for, to judge by its call with the template."""
    peers = (peer for trial in trials if trial.batch_oracle for peer in trial.batch_oracle.peers())
    cost = max(harness.cost for harness in (*peers, *(trial.harness for trial in trials)))
    return batch.only(np.arange(len(batch)) * cost <= len(batch) * _BLOCKS_A_ROW) if cost > _BLOCKS_A_ROW else batch


def _screen_batch(trials: Sequence[Trial], batch: Batch) -> None:
    table, valid = _without_refused(Table.of_batch(batch), trials)
    for trial in trials if table.count else ():
        cleared = _agreeing(trial, table)
        trial.calls += int(cleared.sum())
        trial.batched += int(cleared.sum())
        for row in np.flatnonzero(valid)[~cleared][:_MOST_SUSPECTS].tolist():
            trial.attempt(batch.input(row), [USUAL])


def _without_refused(table: Table, trials: Sequence[Trial]) -> tuple[Table, Mask]:
    """The table without the rows on which a twin panics, and which rows are left."""
    valid = np.ones(table.count, bool)
    for trial in trials:
        if isinstance(oracle := trial.batch_oracle, Twin):
            valid &= ~table.usual(oracle.harness).panicked
    return table.only(valid), valid


def _agreeing(trial: Trial, table: Table) -> Mask:
    """The rows for which a function returns, and gives what each of its oracle's functions does."""
    ours = table.usual(trial.harness)
    agreeing = ~ours.faulted
    for peer in trial.batch_oracle.peers() if trial.batch_oracle else ():
        agreeing &= ours.equals(table.usual(peer))
    return agreeing
