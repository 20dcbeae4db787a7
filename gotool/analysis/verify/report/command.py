"""The `gotool run` command that repeats one call."""

from __future__ import annotations

from gotool.analysis.run_command import run_words
from gotool.analysis.verify.inputs.shapes import mutable_copy
from gotool.runner.conditions import DEFAULT, USUAL
from gotool.runner.values.notation import as_command, as_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.runner.conditions import Conditions


def run_command(harness: Harness, given: Input, conditions: Conditions, *options: str) -> list[str]:
    """The command, as a finding's note. No command can call a generated driver, so this shows its calls instead."""
    names, loaded = given.sweep.parameters.names, harness.loaded
    if harness.hints.alignments:
        conditions = harness.aligned(given, USUAL if conditions is DEFAULT else conditions)
    values = (as_text(mutable_copy(value), exact=True) for value in given.arguments(harness.big_endian))
    arguments = dict(zip(names, values, strict=True))
    if harness.statements:
        return [
            f"in: {'; '.join(harness.statements)}",
            f"with {', '.join(f'{name} = {text}' for name, text in arguments.items())}",
        ]
    chosen = [*loaded.options, *options, *(["--tests"] if harness.is_in_test else [])]
    shared = sorted(given.copy, key=names.index) if given.copy and given.in_place else []
    package, read_only = harness.package, harness.hints.read_only.difference(shared)
    words = run_words(package.arch, package.go.source, chosen, conditions, read_only)
    if shared:
        arguments[shared[1]] = f"same:{shared[0]}"
    settings = [f"{name}={value}" for name, value in loaded.environment.items()]
    return [as_command([*settings, *words, harness.function.name, *arguments.values()])]
