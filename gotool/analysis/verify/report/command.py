"""The `gotool run` command that repeats one call."""

from __future__ import annotations

from gotool.analysis.verify.inputs.shapes import mutable_copy
from gotool.packages.locations import ASSEMBLY
from gotool.runner.conditions import DEFAULT, USUAL
from gotool.runner.values.notation import as_command, as_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.runner.conditions import Conditions


def run_command(harness: Harness, given: Input, conditions: Conditions, *options: str) -> list[str]:
    """The command, as a finding's note. For a generated driver, which no command can call, this gives the arguments."""
    names, loaded = given.sweep.parameters.names, harness.loaded
    if harness.hints.alignments:
        conditions = harness.aligned(given, USUAL if conditions is DEFAULT else conditions)
    values = (as_text(mutable_copy(value), exact=True) for value in given.arguments(harness.big_endian))
    arguments = dict(zip(names, values, strict=True))
    if harness.is_generated:
        return [f"with {', '.join(f'{name} = {text}' for name, text in arguments.items())}"]
    words = ["gotool", "run", "--arch", harness.package.arch, *loaded.options, *options, *_placement(conditions)]
    words += ["--tests"] * harness.is_in_test
    shared = sorted(given.copy, key=names.index) if given.copy and given.in_place else []
    for name in sorted(harness.hints.read_only.difference(shared)):
        words += "--read-only", name
    if shared:
        arguments[shared[1]] = f"same:{shared[0]}"
    settings = [f"{name}={value}" for name, value in loaded.environment.items()]
    return [as_command([*settings, *words, _path(harness), harness.function.name, *arguments.values()])]


def _placement(conditions: Conditions) -> Iterator[str]:
    yield from ("--guard", conditions.guard) if conditions is not DEFAULT else ()
    for name, gap in conditions.gaps.items():
        yield from ("--gap", f"{name}={gap}") if gap else ()
    for option, number in (("--spare", conditions.spare), ("--junk", conditions.junk)):
        yield from (option, str(number)) if number else ()


def _path(harness: Harness) -> str:
    source = harness.package.go.source
    named = source.location.named.get(ASSEMBLY, ())
    path = source.folder.path_of(named[0]) if len(named) == 1 else source.folder.path
    return f"./{path}" if path.startswith("-") else path
