"""Finds the branches and addresses of a call that depend on a secret argument."""

from __future__ import annotations

import re

from gotool.analysis.codes import dynamic, undecided
from gotool.analysis.taint.tracker import CLEAN, Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.codes import Code
    from gotool.analysis.taint.follower import Decoded
    from gotool.analysis.taint.tracker import Taint
    from gotool.runner.package import Function


class SecretTracker(Tracker):
    """An observer for one call. A source of taint is a secret's path, such as `key` or `d.h`."""

    def __init__(
        self, function: Function, secrets: Sequence[str], decoded: dict[int, Decoded | None] | None = None
    ) -> None:
        super().__init__(function, decoded)
        self.leaks: dict[tuple[Code, int], str] = {}  #: What to say, by the code and the instruction's address.
        self._secrets = secrets

    def begin(self) -> None:
        for secret in self._secrets:
            steps = [field or index for field, index in re.findall(r"(\w+)|\[(\w*)\]", secret)]
            for cell in self.places.contents(steps):
                self.taints[cell] = self.taints.get(cell, CLEAN) | {secret}

    def steered(self, pc: int, taint: Taint) -> None:
        self._note(dynamic.SECRET_BRANCH, pc, "this branch", taint)

    def addressed(self, pc: int, taint: Taint) -> None:
        self._note(dynamic.SECRET_ADDRESS, pc, "this address", taint)

    def step_unknown(self, pc: int) -> None:
        if self.process.locate(pc) and not any(code is undecided.NOT_CHECKED for code, _ in self.leaks):
            self.leaks[undecided.NOT_CHECKED, pc] = "secrets cannot be followed through this instruction"

    def _note(self, code: Code, pc: int, what: str, taint: Taint) -> None:
        if (code, pc) not in self.leaks:
            self.leaks[code, pc] = f"{what} depends on the secret {' and '.join(sorted(map(str, taint)))}"
