"""The parts of a harness that come from a function's Go declaration."""

from __future__ import annotations

from gotool.analysis.verify.inputs.hints import Hints
from gotool.analysis.verify.inputs.parameters import Parameters
from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.errors import UsageError
from gotool.runner.faults import ArgumentError
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.analysis.verify.inputs.compiled import Loader
    from gotool.runner.package import Function, Package


def function_in(package: Package, name: str) -> Function:
    try:
        return package.function(name)
    except (SourceError, ArgumentError) as error:
        cause = error.diagnostics[0].message if isinstance(error, SourceError) else str(error)
        raise NotRun(f"its Go declaration cannot be used: {cause}") from None
    except UsageError:
        raise NotRun("it has no Go declaration") from None


def no_hints(
    package: Package, function: Function, declaration: Declaration | None, load: Loader | None = None
) -> Hints:
    arguments = function.convention.arguments
    types = [codec.type for codec in arguments.codecs]
    return Hints(package.go.declarations, declaration.file if declaration else None, arguments.names, types, load)


def parameters_of(function: Function, hints: Hints) -> Parameters:
    arguments = function.convention.arguments
    return Parameters(arguments.names, [codec.type for codec in arguments.codecs], hints)
