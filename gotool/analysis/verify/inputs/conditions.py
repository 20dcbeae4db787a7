"""Runs the conditions that the solver cannot reason about, as Go functions that are added to the package.

    //gotool:require inRange(a[i], n)

becomes

    func gotoolCondition0(a []uint32, n int) bool {
        for i := 0; i < len(a); i++ {
            if !(inRange(a[i], n)) { return false }
        }
        return true
    }
"""

from __future__ import annotations

import re
from collections import Counter

from gotool.analysis.verify.inputs.paths import EACH
from gotool.analysis.verify.inputs.shapes import NotRun, mutable_copy
from gotool.errors import Error
from gotool.runner.conditions import USUAL
from gotool.runner.faults import CANNOT_RUN, Fault
from gotool.source import SourceError, SourceFile
from gotool.types.format import type_string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.verify.inputs.batches import Batch
    from gotool.analysis.verify.inputs.hints import Condition, Hint, Hints
    from gotool.analysis.verify.inputs.scope import Scope
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.runner.package import Function
    from gotool.types.objects import Package

_CALL = USUAL.changed(block_limit=20_000_000)


class Judge:
    """Says which inputs meet a function's compiled conditions. It raises `NotRun` if one cannot be run."""

    def __init__(self, hints: Hints) -> None:
        self._conditions = hints.conditions
        self._names = list(hints.scope.parameters)
        self._refusals: Counter[Hint] = Counter()
        assert hints.load
        try:
            package = hints.load(SourceFile("<hints>", _Source(hints.scope, hints.conditions).text))
            self._functions = [package.function(f"gotoolCondition{n}") for n in range(len(hints.conditions))]
        except Error as error:
            raise _cannot_run(hints.conditions[0], error) from None
        self._big_endian = package.process.backend.byte_order == "big"

    @property
    def strictest(self) -> Hint | None:
        """The last hint that has refused an input. Some input has met all those before it."""
        return next((each.hint for each in reversed(self._conditions) if self._refusals[each.hint]), None)

    def admits(self, given: Input) -> bool:
        arguments = dict(zip(self._names, given.arguments(self._big_endian), strict=True))
        for condition, function in zip(self._conditions, self._functions, strict=True):
            if not _holds(condition, function, [mutable_copy(arguments[name]) for name in condition.parameters]):
                self._refusals[condition.hint] += 1
                return False
        return True

    def filter(self, batch: Batch) -> Batch:
        """The rows that meet all conditions."""
        from gotool.analysis.verify.inputs.batches import swapped_rows

        template = batch.template
        arguments = dict(zip(self._names, template.arguments(self._big_endian), strict=True))
        in_buffers = {each.name for shape, _ in template.memories.values() for _, each in shape.fields}
        if any("[]" in name for name in batch.scalars):  # No one column stands for a scalar in each of several items.
            return batch.only([self.admits(batch.input(row)) for row in range(len(batch))])
        for condition, function in zip(self._conditions, self._functions, strict=True):
            columns = {name: values for name, values in batch.scalars.items() if name not in in_buffers}
            for name, rows in batch.buffers.items():
                columns[name] = swapped_rows(rows, template.memories[name][0].element) if self._big_endian else rows
            ours = {name: each for name, each in columns.items() if re.split(r"\W", name)[0] in condition.parameters}
            if ours and len(batch):
                passed = [mutable_copy(arguments[name]) for name in condition.parameters]
                try:
                    result = function.batch(passed, ours, conditions=_CALL, most_faults=len(batch))
                except SourceError as error:
                    raise _cannot_run(condition, error) from None
                batch = batch.only(~result.faulted & (result.results["ret"][:, 0] != 0))
        return batch


def _holds(condition: Condition, function: Function, arguments: list[object]) -> bool:
    """A condition that panics, or that does not end, is not met."""
    try:
        return bool(function.call(arguments, _CALL))
    except Fault as fault:
        if fault.kind in CANNOT_RUN:
            raise _cannot_run(condition, fault) from None
        return False
    except SourceError as error:
        raise _cannot_run(condition, error) from None


def _cannot_run(condition: Condition, error: Exception) -> NotRun:
    cause = error.diagnostics[0].message if isinstance(error, SourceError) else str(error).partition("\n")[0]
    return NotRun(f"{condition.hint} cannot be run: {cause}")


class _Source:
    """The Go file. It has the imports of the declaration's file, and its own for the parameters' types."""

    def __init__(self, scope: Scope, conditions: list[Condition]) -> None:
        self._scope = scope
        specs = scope.file.imports if scope.file else []
        self._imports = {f"{spec.name.name} {spec.path.text}" if spec.name else spec.path.text for spec in specs}
        functions = ["\n".join(self._function(index, condition)) for index, condition in enumerate(conditions)]
        imports = [f"import {each}" for each in sorted(self._imports)]
        self.text = "\n".join([f"package {scope.declarations.package.name}", *imports, *functions, ""])

    def _function(self, index: int, condition: Condition) -> Iterator[str]:
        parameters = (f"{name} {self._type(name)}" for name in condition.parameters)
        test = f"if !({condition.text}) {{ return false }}"
        yield f"func gotoolCondition{index}({', '.join(parameters)}) bool {{"
        yield f"for {EACH} := 0; {EACH} < len({condition.over}); {EACH}++ {{ {test} }}" if condition.over else test
        yield "return true\n}"

    def _type(self, parameter: str) -> str:
        text = type_string(self._scope.parameters[parameter], self._qualifier)
        self._imports.update(['"unsafe"'] * ("unsafe.Pointer" in text))
        return text

    def _qualifier(self, package: Package) -> str:
        if package is self._scope.declarations.package:
            return ""
        alias = "gotool_" + package.path.encode(errors="replace").hex()
        self._imports.add(f'{alias} "{package.path}"')
        return alias
