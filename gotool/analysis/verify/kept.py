"""Keeps what verifying a package has given, and gives it again while nothing that it depends on has changed.

That is: gotool, its libraries, the settings, and a trace of each file, folder and variable that was observed on the
way. The inputs follow from the seed, and limits are counted in blocks. Work that a clock has cut short is not kept.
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


class KeptParts:
    """The cache's entry for one package."""

    def __init__(self, location: Location, arch: str | None, settings: Settings) -> None:
        # An archive, and the module behind an import path, have been read before the trace starts.
        self._is_usable = isinstance(location.folder, DiskFolder) and not location.main
        place = os.getcwd(), location.folder.path, location.named, location.matched
        self._name = repr((place, arch, settings.functions))
        self._key = _installation(), repr({**vars(settings), "hints": list(map(str, settings.hints)), "strict": None})

    def load(self) -> list[Part] | None:
        match self._is_usable and cache.load("verdicts", self._name, self._key):
            case dict(answers), bytes(parts) if observations.still_hold(answers):
                try:
                    return list(_Unpickler(io.BytesIO(parts)).load())
                except pickle.UnpicklingError:
                    pass
        return None

    def store(self, parts: Sequence[Part], traces: Sequence[observations.Trace]) -> None:
        with observations.Trace() as whole:
            for trace in traces:
                observations.adopt(trace)
        if self._is_usable and whole.repeatable:
            cache.store("verdicts", self._name, self._key, (whole.answers, pickle.dumps(parts)))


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
