"""Lets several parties probe one process, which has only one set of probes."""

from __future__ import annotations

from weakref import WeakKeyDictionary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from gotool.runner.process import Process

    Probes = Mapping[int, Callable[[int], object]]

_parties: WeakKeyDictionary[Process, dict[str, Probes]] = WeakKeyDictionary()


def set_probes(process: Process, party: str, probes: Probes) -> None:
    """Replace one party's probes. See `Process.probe`. It costs nothing if they are the ones that it has already."""
    parties = _parties.setdefault(process, {})
    known = parties.pop(party, {})
    if probes:
        parties[party] = probes
    elif not parties:
        del _parties[process]  # A callback may refer to the process, and would keep it alive.
    if probes is known or not (probes or known):
        return
    callbacks: dict[int, list[Callable[[int], object]]] = {}
    for pc, callback in (item for each in parties.values() for item in each.items()):
        callbacks.setdefault(pc, []).append(callback)

    def probed(pc: int) -> bool:
        return all([callback(pc) for callback in callbacks[pc]])  # noqa: C419 (each must be told)

    process.probe(dict.fromkeys(callbacks, probed))
