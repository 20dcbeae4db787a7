"""Runs the rules."""

from __future__ import annotations

from gotool.checker.guard import deep_recursion
from gotool.packages.buildable import embeds, inputs, layouts, pragmas, symbols
from gotool.packages.buildable.subject import Subject
from gotool.source import Diagnostic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.checked import CheckedPackage
    from gotool.packages.loader import Loader

RULES = (
    inputs.unusable_files,
    inputs.stray_c_files,
    inputs.forbidden_imports,
    inputs.missing_checksums,
    pragmas.misused_directives,
    pragmas.misused_linknames,
    embeds.misused_embeds,
    layouts.unusable_types,
    layouts.large_values,
    layouts.endless_interfaces,
    symbols.missing_bodies,
    symbols.missing_main,
)


def add_build_errors(checked: CheckedPackage, loader: Loader) -> None:
    """Adds to the diagnostics of a package that was checked with `record`. As in Go, type errors come first."""
    if checked.diagnostics or not checked.checker:
        return
    subject = Subject(checked, loader)
    with deep_recursion:
        problems = sorted({problem for rule in RULES for problem in rule(subject)})
    checked.diagnostics = [Diagnostic(checked.fileset.position(pos), text, code="build") for pos, text in problems]
