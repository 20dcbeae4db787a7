"""A Go toolchain in Python: type-check Go, and assemble, run and verify Go assembly."""

from __future__ import annotations

from gotool import importing as _importing

__version__ = "0.1.0"

_importing.install()

# A name's module is imported on first use, so that each job pays only for its own start-up.
_HOMES = {
    "vet": "gotool.analysis.vet.driver",
    "assemble": "gotool.asm.api",
    "disassemble": "gotool.asm.api",
    "Conditions": "gotool.runner.conditions",
    "Diagnostic": "gotool.source",
    "Error": "gotool.errors",
    "Fault": "gotool.runner.faults",
    "load": "gotool.runner.loader",
    "OutsideSubset": "gotool.compile.errors",
    "run": "gotool.runner.snippet",
    "SourceError": "gotool.source",
    "UsageError": "gotool.errors",
    "ZipError": "gotool.archive.errors",
    "open_zip": "gotool.archive.reader",
    "open_module": "gotool.modzip.api",
    "check": "gotool.analysis.check",
    "parse": "gotool.syntax.api",
    "test": "gotool.analysis.test.api",
    "verify": "gotool.analysis.verify.api",
}

__all__ = [
    "Conditions",
    "Diagnostic",
    "Error",
    "Fault",
    "OutsideSubset",
    "SourceError",
    "UsageError",
    "ZipError",
    "assemble",
    "check",
    "disassemble",
    "load",
    "open_module",
    "open_zip",
    "parse",
    "run",
    "test",
    "verify",
    "vet",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.check import check
    from gotool.analysis.test.api import test
    from gotool.analysis.verify.api import verify
    from gotool.analysis.vet.driver import vet
    from gotool.archive.errors import ZipError
    from gotool.archive.reader import open_zip
    from gotool.asm.api import assemble, disassemble
    from gotool.compile.errors import OutsideSubset
    from gotool.errors import Error, UsageError
    from gotool.modzip.api import open_module
    from gotool.runner.conditions import Conditions
    from gotool.runner.faults import Fault
    from gotool.runner.loader import load
    from gotool.runner.snippet import run
    from gotool.source import Diagnostic, SourceError
    from gotool.syntax.api import parse
else:

    def __getattr__(name: str) -> object:
        if name == "bigfloat":  # the one public subpackage
            return __import__("gotool.bigfloat", fromlist=["Float"])
        if name not in _HOMES:
            raise AttributeError(f"module 'gotool' has no attribute {name!r}")
        value = globals()[name] = getattr(__import__(_HOMES[name], fromlist=[name]), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
