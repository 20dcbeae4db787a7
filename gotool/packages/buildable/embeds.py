"""`//go:embed`: the variable that it stands above, and the files that it names."""

from __future__ import annotations

import re

from gotool.packages.buildable.subject import imports
from gotool.syntax import nodes
from gotool.syntax.literals import LiteralError, string_value
from gotool.types.model import STRING, UINT8, Basic, Named, Slice
from gotool.types.objects import LocalVar, Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.packages.buildable.directives import Directive
    from gotool.packages.buildable.subject import Problem, Subject
    from gotool.packages.folders import Folder
    from gotool.types.model import Type

_PATTERN = re.compile(r'(?:"(?:[^"\\]|\\.)*"|`[^`]*`)(?!\S)|\S+')


def misused_embeds(subject: Subject) -> Iterator[Problem]:
    files: dict[nodes.Ident, set[str]] = {}
    for directive in subject.directives:
        if directive.verb != "embed" or not directive.is_alone:
            continue
        variable = _variable(subject, directive)
        if isinstance(variable, str):
            yield directive.pos, variable
        else:
            yield from gather_files(subject.source.folder, directive, files.setdefault(variable, set()))
    for name, paths in files.items():
        t = subject.info.defs[name].type
        if holds_one_file(t) and len(paths) > 1:
            yield name.pos, f"invalid go:embed: multiple files for type {t}"
        elif not holds_one_file(t) and not _is_file_system(t):
            yield name.pos, f"go:embed cannot apply to var of type {t}"


def target_of(directive: Directive) -> nodes.Node | None:
    """What a directive applies to. Above a declaration without parentheses, that is its one spec."""
    target = directive.target
    return target.specs[0] if isinstance(target, nodes.GenDecl) and not target.rparen else target


def _variable(subject: Subject, directive: Directive) -> nodes.Ident | str:
    """The name of the variable that the files are for, or else what is wrong."""
    spec = target_of(directive)
    if not directive.arguments.strip():
        return "usage: //go:embed pattern..."
    if not isinstance(spec, nodes.ValueSpec) or not isinstance(declared := subject.info.defs[spec.names[0]], Var):
        return "misplaced go:embed directive"
    if "embed" not in imports(directive.file):
        return 'go:embed requires import "embed" (or import _ "embed", if package is not used)'
    if len(spec.names) > 1:
        return "go:embed cannot apply to multiple vars"
    if spec.values:
        return "go:embed cannot apply to var with initializer"
    if isinstance(declared, LocalVar):
        return "go:embed cannot apply to var inside func"
    return spec.names[0] if subject.language >= 16 else "go:embed requires go1.16 or later"


def gather_files(folder: Folder, directive: Directive, paths: set[str]) -> Iterator[Problem]:
    """Adds the files that a directive names to `paths`."""
    from gotool.packages.buildable.embedded_files import BadPattern, embedded_files

    for word in _PATTERN.finditer(directive.arguments):
        try:
            pattern = string_value(word[0]).decode(errors="replace") if word[0][0] in '"`' else word[0]
            paths.update(embedded_files(folder, pattern))
        except LiteralError:
            yield directive.pos, f"invalid quoted string in //go:embed: {word[0]}"
        except BadPattern as problem:
            yield directive.pos + len("go:embed ") + word.start(), f"pattern {pattern}: {problem}"


def holds_one_file(t: Type) -> bool:
    shape = t.underlying
    element = shape.element.underlying if isinstance(shape, Slice) else None
    return bool(shape.flags & STRING) or (isinstance(element, Basic) and element.kind is UINT8)


def _is_file_system(t: Type) -> bool:
    return isinstance(t.actual, Named) and str(t.actual) == "embed.FS"
