"""Keeps what verifying a package has given, and gives it again while nothing that it depends on has changed.

That is: gotool, its libraries, the settings, and a trace of each file, folder and variable that was observed on the
way. The inputs follow from the seed, and limits are counted in blocks. Work that a clock has cut short is not kept.

If only the package's assembly has changed, each function whose fingerprint is the same still keeps its verdicts.
See `reuse.py`.
"""

from __future__ import annotations

import io
import os
import pickle
import sys
from functools import cache as once

from gotool import cache
from gotool.libraries import origin_of
from gotool.packages import observations
from gotool.packages.folders import DiskFolder
from gotool.packages.stamps import code_digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.results import Result
    from gotool.analysis.verify.flags import Flags
    from gotool.analysis.verify.settings import Settings
    from gotool.packages.locations import Location

_LIBRARIES = ("capstone", "numpy", "ply", "unicorn")
#: Those whose classes hold results. An entry can name nothing else, so reading one runs no other code.
_MODULES = (
    *("gotool.source", "gotool.obj.origin", "gotool.analysis.codes.code", "gotool.analysis.findings"),
    *("gotool.analysis.results", "gotool.analysis.coverage.files", "gotool.analysis.coverage.lines"),
    *("gotool.analysis.verify.flags", "gotool.analysis.verify.inputs.hints", __name__),
)


class Part:
    """What a share of one package's functions has given."""

    def __init__(self, result: Result, flags: Flags, *, is_loaded: bool) -> None:
        self.result = result
        self.flags = flags
        self.is_loaded = is_loaded  #: Whether every build of the package could be assembled.
        self.fingerprints: dict[str, list[bytes]] = {}  #: By the names of its functions. See `fingerprints.py`.
        self.assembly: set[str] = set()  #: In the first part, the files whose contents those stand for.
        self.lines: dict[bytes, list[tuple[str, int]]] = {}  #: In the first part, those of each symbol, by its digest.


class KeptParts:
    """The cache's entry for one package."""

    def __init__(self, location: Location, arch: str | None, settings: Settings) -> None:
        # An archive, and the module behind an import path, have been read before the trace starts.
        self._is_usable = isinstance(location.folder, DiskFolder) and not location.main
        place = os.getcwd(), location.folder.path, location.named, location.matched
        self._name = repr((place, arch, settings.functions))
        self._key = (
            _installation(),
            repr({**vars(settings), "hints": list(map(str, settings.hints)), "strict": None, "jobs": None}),
        )

    def load(self) -> list[Part] | None:
        """The parts, if nothing has changed."""
        match self._entry():
            case dict(others), dict(assembly), bytes(parts) if observations.still_hold(assembly | others):
                return _unpickled(parts)
        return None

    def load_before_edit(self) -> list[Part]:
        """The parts, if at most the assembly has changed. What they depend on otherwise counts as observed now."""
        match self._entry():
            case dict(others), dict(), bytes(parts) if observations.still_hold(others):
                observations.adopt(observations.Trace(others))
                return _unpickled(parts) or []
        return []

    def _entry(self) -> object:
        return self._is_usable and cache.load("verdicts", self._name, self._key)

    def store(self, parts: Sequence[Part], traces: Sequence[observations.Trace]) -> None:
        with observations.Trace() as whole:
            for trace in traces:
                observations.adopt(trace)
        if self._is_usable and whole.repeatable:
            assembly = whole.about_contents({path for part in parts for path in part.assembly})
            others = {question: answer for question, answer in whole.answers.items() if question not in assembly}
            cache.store("verdicts", self._name, self._key, (others, assembly, pickle.dumps(parts)))


def _unpickled(parts: bytes) -> list[Part] | None:
    try:
        return list(_Unpickler(io.BytesIO(parts)).load())
    except pickle.UnpicklingError:
        return None


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        found = super().find_class(module, name) if module in _MODULES and "." not in name else None
        if not (isinstance(found, type) and found.__module__ == module):
            raise pickle.UnpicklingError(f"{module}.{name} is no part of a result")
        return found


@once
def _installation() -> object:
    root = os.path.dirname(os.path.dirname(observations.__file__))
    layers = {*os.listdir(root)} - {"__pycache__"}
    libraries = [observations.stamp(path) for path in map(origin_of, _LIBRARIES) if path]
    return code_digest(layers, without=()), libraries, sys.version
