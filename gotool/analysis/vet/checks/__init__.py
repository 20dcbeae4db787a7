"""The checks. To add one, write a function that yields findings, and list it here."""

from __future__ import annotations

from gotool.analysis.vet.checks import arguments, collector, control, linker, machine, registers, stack, unset, words
from gotool.collector import Paused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.vet.package import Build
    from gotool.source import Diagnostic

#: Each of these takes a `Build`.
PACKAGE_CHECKS = (
    linker.missing_bodies,
    linker.undefined_symbols,
    linker.duplicate_symbols,
    linker.untyped_data,
    linker.nosplit_chains,
)

#: Each of these takes an `AsmFunction`.
FUNCTION_CHECKS = (
    arguments.broken_declarations,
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
    unset.registers_at_stack_check,
    unset.unfollowed,
    collector.stack_maps,
    collector.pointer_uses,
    control.control_state,
    linker.variable_accesses,
    machine.misassembled,
    machine.abi_selectors,
    machine.unknown_instructions,
    machine.computed_jumps,
    machine.missing_return,
    machine.too_new,
    words.word_comments,
)


def run_checks(build: Build) -> Iterator[Diagnostic]:
    """Callees come first, so that what their callers need of them is at hand, however long a chain of calls is."""
    with Paused():
        functions = [each for group in build.call_order for each in group]
    for function in functions:
        found: list[Diagnostic] = []
        try:
            with Paused():
                for check in FUNCTION_CHECKS:
                    found += check(function)
        except Exception as bug:
            bug.add_note(f"in the function at {function.symbol.origin.outermost()}")
            raise
        yield from found
    for package_check in PACKAGE_CHECKS:
        yield from package_check(build)
