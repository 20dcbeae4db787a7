"""Runs the checks. To add one, write a function from a `Subject` to its problems, and list it here."""

from __future__ import annotations

from gotool.analysis.codes import CODES
from gotool.analysis.findings import Finding, finding
from gotool.analysis.results import Result
from gotool.analysis.selection import cpus_by_target, select
from gotool.analysis.vet import arguments, machine, registers, stack, unset
from gotool.analysis.vet.subject import Build
from gotool.collector import Paused
from gotool.errors import ReadingPaths
from gotool.runner.faults import ArgumentError
from gotool.source import Diagnostic, SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from os import PathLike

    from gotool.analysis.vet.subject import Subject
    from gotool.asm.package import AssemblyPackage

_MOST_NOTES = 4

CHECKS = (
    arguments.declaration,
    arguments.argument_size,
    arguments.argument_operands,
    registers.reserved_registers,
    registers.stores_through_g,
    registers.zero_register,
    registers.return_address,
    registers.temporary_register,
    stack.stack_accesses,
    stack.stores_by_helpers,
    stack.outgoing_arguments,
    stack.stack_pointer,
    unset.unset_values,
    unset.unset_results,
    machine.misassembled,
    machine.abi_selectors,
    machine.unknown_instructions,
    machine.missing_return,
    machine.too_new,
)


class VetResult(Result):
    def __init__(self, *, strict: bool = False) -> None:
        super().__init__(strict=strict)
        self.minimum_cpus: dict[str, dict[str, str]] = {}  #: by target, then by function


def vet_package(package: AssemblyPackage, cpu: str | None = None) -> VetResult:
    """Raises `SourceError` if the package does not assemble."""
    build, result = Build(package, cpu), VetResult()
    found = list(arguments.missing_bodies(build))
    for subject in build.subjects:
        try:
            with Paused():
                found += _vet_function(subject)
        except SourceError as error:  # in its Go declaration
            found += error.diagnostics
        except ArgumentError as error:
            found.append(subject.function.origin.diagnostic(str(error)))
        except Exception as bug:
            bug.add_note(f"in the function at {subject.function.origin.outermost()}")
            raise
    result.add(found)
    result.minimum_cpus[package.backend.arch] = {
        each.function.name: machine.minimum_cpu(each) for each in build.subjects
    }
    return result


def _vet_function(subject: Subject) -> Iterator[Diagnostic]:
    """A macro can repeat one mistake many times over, so each line gets one finding a code, and notes for the rest."""
    by_line: dict[tuple[str, str, object], dict[str, Finding]] = {}
    for check in CHECKS:
        for prog, code, message, *related in check(subject):
            notes = [f"see {use}: {use.text.strip()}" for use in (each.origin.outermost() for each in related)]
            found = finding(prog.origin, CODES[code], message, notes, subject.go_name)
            by_line.setdefault((str(prog.origin.outermost()), code, found.accepted), {}).setdefault(message, found)
    for findings in by_line.values():
        (_, first), *rest = findings.items()
        notes = [f"also: {message}" for message, _ in rest[:_MOST_NOTES]]
        if len(rest) > _MOST_NOTES:
            notes.append(f"and {len(rest) - _MOST_NOTES} more on this line")
        yield first.noting(*notes)


def vet(
    *paths: str | PathLike[str],
    arch: str | None = None,
    cpu: str | None = None,
    tags: str | Iterable[str] = (),
    strict: bool = False,
) -> VetResult:
    """Check packages' assembly without running it: by default, for every target that each has assembly for."""
    with ReadingPaths():
        return _vet_packages(select(paths or ["."], arch, tags), cpu, strict)


def _vet_packages(packages: list[list[AssemblyPackage]], cpu: str | None, strict: bool) -> VetResult:
    cpus = cpus_by_target(packages, cpu)
    result = VetResult(strict=strict)
    for builds in packages:
        for package in builds:
            target = package.backend.arch
            try:
                one = vet_package(package, cpus.get(target))
            except SourceError as error:
                result.add(error.diagnostics)
                continue
            result.add(one.everything())
            result.minimum_cpus.setdefault(target, {}).update(one.minimum_cpus[target])
    return result
