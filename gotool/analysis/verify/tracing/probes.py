"""Lets several owners probe one process, which has only one set of probes."""

from __future__ import annotations

from weakref import WeakKeyDictionary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from gotool.runner.process import Process

    Probes = Mapping[int, Callable[[int], object]]

_owners: WeakKeyDictionary[Process, dict[str, Probes]] = WeakKeyDictionary()


def set_probes(process: Process, owner: str, probes: Probes) -> None:
    """Replace one owner's probes. See `Process.probe`. It costs nothing if they are the ones that it has already."""
    owners = _owners.setdefault(process, {})
    known = owners.pop(owner, {})
    if probes:
        owners[owner] = probes
    elif not owners:
        del _owners[process]  # A callback may refer to the process, and would keep it alive.
    if probes is known or not (probes or known):
        return
    callbacks: dict[int, list[Callable[[int], object]]] = {}
    for pc, callback in (item for each in owners.values() for item in each.items()):
        callbacks.setdefault(pc, []).append(callback)

    def probed(pc: int) -> bool:
        return all([callback(pc) for callback in callbacks[pc]])  # noqa: C419 (each must be told)

    process.probe({pc: each[0] if len(each) == 1 else probed for pc, each in callbacks.items()})
