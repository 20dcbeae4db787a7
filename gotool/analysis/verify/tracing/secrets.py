"""Finds the branches and addresses that depend on a secret argument."""

from __future__ import annotations

from itertools import islice

from gotool.analysis.codes import undecided
from gotool.analysis.coverage.profile import statements
from gotool.analysis.findings import finding
from gotool.analysis.taint.secrets import SecretTracker
from gotool.analysis.verify.tracing.violations import Violation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.codes import Code
    from gotool.analysis.findings import Finding
    from gotool.analysis.taint.follower import Decoded
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Call
    from gotool.obj.symbol import Function
    from gotool.runner.process import Process


def find_leaks(harness: Harness, calls: Sequence[Call]) -> list[Violation]:
    """Each leak, with the first call that shows it. The secrets' values do not matter, only the paths of the calls."""
    leaks: dict[tuple[Code, int], Violation] = {}
    decoded: dict[int, Decoded | None] = {}
    for given, conditions in calls:
        tracker = SecretTracker(harness.function, harness.hints.secrets, decoded)
        harness.watch(given, conditions, tracker)
        for (code, pc), message in tracker.leaks.items():
            leaks.setdefault((code, pc), Violation(pc, code, message, given, conditions))
    return list(leaks.values())


def unfollowed(process: Process, functions: Sequence[Function], missed: set[int], name: str) -> list[Finding]:
    """A finding at the first statement that ran only in calls in which the secrets were not followed, if any did."""
    progs = (prog for each in functions for prog in statements(each) if process.address_of(each) + prog.pc in missed)
    text = f"{name}: this line was reached, but not by a call in which the secrets could be followed"
    return [finding(prog.origin, undecided.NOT_CHECKED, text, function=name) for prog in islice(progs, 1)]
