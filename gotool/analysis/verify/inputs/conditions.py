"""Runs the conditions that the solver cannot reason about."""

from __future__ import annotations

from gotool.analysis.verify.inputs.shapes import NotRun

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.verify.inputs.batches import Batch
    from gotool.analysis.verify.inputs.hints import Hint, Hints
    from gotool.analysis.verify.inputs.sweep import Input


class Judge:
    def __init__(self, hints: Hints) -> None:
        self.strictest: Hint | None = hints.conditions[0][0]

    def admits(self, given: Input) -> bool:
        raise NotRun(f"{self.strictest} needs Go code to be run")

    def filter(self, batch: Batch) -> Batch:
        import numpy as np

        return batch.only(np.array([self.admits(batch.input(row)) for row in range(len(batch))], bool))
