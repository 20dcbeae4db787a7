"""The calls of an entry that a sample of its sweep does not have: with other shapes, and in place."""

from __future__ import annotations

from gotool.analysis.verify.callers.aliasing import allowed_pairs
from gotool.analysis.verify.callers.dimensions import Dimensions
from gotool.analysis.verify.callers.entries import BLOCKS_A_CALL, Role
from gotool.analysis.verify.inputs.shapes import Extent
from gotool.analysis.verify.overlaps import try_in_place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable

    from gotool.analysis.verify.callers.calls import CallLog
    from gotool.analysis.verify.callers.domains import Domain
    from gotool.analysis.verify.callers.entries import Entry
    from gotool.analysis.verify.callers.trials import EntryTrial
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input

_MOST_DRAWS = 160
_CALLS_A_DRAW = 4


def other_shapes(trial: EntryTrial, twin: Harness, log: CallLog, domain: Domain, blocks: int) -> list[Input]:
    """If an entry is particular about its inputs, what probing has found may be only a corner of them."""
    reaching = [given for given in trial.agreed if trial.through[given]]
    is_seldom = 2 * len(reaching) < len(trial.through)
    has_rows = any(each.kind is Extent.ITEMS for each in trial.harness.parameters.variables.values())
    if trial.failures or not (domain.example and (domain.requirements or is_seldom or has_rows)):
        return []
    draws = min(blocks // (_CALLS_A_DRAW * (domain.cost + BLOCKS_A_CALL)), _MOST_DRAWS)
    search = Dimensions(trial.harness, twin, log, domain.example.sweep, blocks)

    def novelty(given: Input) -> Hashable:
        """The values that the sample could not have, or all of them if it has had too few valid ones."""
        broken = (each for each in trial.harness.hints.requirements if not each.holds(given.variables))
        names = search.variables if is_seldom or has_rows else [name for each in broken for name in each.names]
        return frozenset((name, given.variables[name]) for name in names)

    return search.inputs(reaching, draws, novelty)


def call_in_place(trial: EntryTrial, twin: Harness, entry: Entry, domain: Domain) -> None:
    """Only an exported function promises anything to other packages."""
    if domain.driver:
        try_in_place(trial, twin, domain.driver.overlaps)
    elif entry.role is Role.EXPORTED:
        (declaration,) = entry.calls
        try_in_place(trial, twin, allowed_pairs(declaration.short_name, trial.harness.function.signature, declaration))
