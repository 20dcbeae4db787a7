"""Finds the branches and addresses that depend on a secret argument."""

from __future__ import annotations

from gotool.analysis.verify.tracing.taint import CLEAN, Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Call, Input
    from gotool.analysis.verify.outcomes import Steps
    from gotool.analysis.verify.tracing.taint import Taint
    from gotool.runner.conditions import Conditions

BRANCH, ADDRESS = "secret-branch", "secret-address"


class Leak:
    __slots__ = ("code", "conditions", "given", "pc", "secrets")

    def __init__(self, code: str, pc: int, taint: Taint, given: Input, conditions: Conditions) -> None:
        self.code = code
        self.pc = pc
        self.secrets = sorted(map(str, taint))
        self.given = given
        self.conditions = conditions


def find_leaks(harness: Harness, calls: Sequence[Call]) -> list[Leak]:
    """Each leak, with the first call that shows it. The secrets' values do not matter, only the paths of the calls."""
    leaks: dict[tuple[str, int], Leak] = {}
    for given, conditions in calls:
        tracker = _Secrets(harness, given)
        harness.watch(given, conditions, tracker)
        for (code, pc), taint in tracker.leaks.items():
            leaks.setdefault((code, pc), Leak(code, pc, taint, given, conditions))
    return list(leaks.values())


class _Secrets(Tracker):
    """A source is a secret's name."""

    def __init__(self, harness: Harness, given: Input) -> None:
        super().__init__(harness.function)
        self.leaks: dict[tuple[str, int], Taint] = {}
        self._secrets = harness.hints.secrets
        self._arguments = dict(zip(harness.parameters.names, given.arguments(harness.big_endian), strict=True))

    def begin(self) -> None:
        for secret in self._secrets:
            for steps in _contents(self._arguments, (), secret.split(".")):
                for cell in self.places.cells(steps):
                    self.taints[cell] = self.taints.get(cell, CLEAN) | {secret}

    def steered(self, pc: int, taint: Taint) -> None:
        self.leaks.setdefault((BRANCH, pc), taint)

    def addressed(self, pc: int, taint: Taint) -> None:
        self.leaks.setdefault((ADDRESS, pc), taint)


def _contents(value: Any, steps: Steps, fields: list[str]) -> Iterator[Steps]:
    """The scalars and buffers under some fields of a value. Its pointers and lengths are not secret."""
    if isinstance(value, dict):
        for field in fields[:1] or value:
            yield from _contents(value[field], (*steps, field), fields[1:])
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _contents(item, (*steps, index), fields)
    elif value is not None:
        yield (*steps, *fields)
