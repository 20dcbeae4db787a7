"""Turns errors into diagnostics. Nothing is formatted until there is an error."""

from __future__ import annotations

from gotool.checker.operand import Operand
from gotool.source import Diagnostic
from gotool.syntax.nodes import Expr
from gotool.syntax.printer import expr_string
from gotool.types.format import Printer
from gotool.types.model import Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.checker.codes import Code
    from gotool.source import FileSet
    from gotool.types.objects import Package

    #: Another place that a diagnostic points to, and what to say of it.
    Note = tuple[int, str]


class _NotingPrinter(Printer):
    """Keeps the types that it has printed."""

    __slots__ = ("printed",)
    printed: list[Type]

    def __call__(self, type: Type) -> str:
        self.printed.append(type)
        return super().__call__(type)


class Reporter:
    __slots__ = ("_found", "_names", "fileset", "package", "show", "types_named")

    def __init__(self, fileset: FileSet, package: Package) -> None:
        self.fileset = fileset
        self.package = package
        self._found: dict[tuple[int, str], Diagnostic] = {}
        self.show = _NotingPrinter(self._qualifier)  #: prints a type as this package would write it
        self.show.printed = []
        self.types_named: dict[Diagnostic, list[Type]] = {}  #: the types that each message speaks of
        self._names: dict[str, set[str]] = {}

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """In source order."""
        return [self._found[key] for key in sorted(self._found, key=lambda key: key[0])]

    def format(self, template: str, *args: object) -> str:
        """Fill each `%s` with an operand, a type, an expression or plain text."""
        return template % tuple(map(self._text, args)) if args else template

    def error(self, pos: int, code: Code, template: str, *args: object, notes: Iterable[Note] = ()) -> None:
        message = self.format(template, *args)
        named, self.show.printed = self.show.printed, []
        if self._found and (message.find("invalid operand") > 0 or message.find("invalid type") > 0):
            return  # it only follows from an earlier error
        first, *rest = message.split("\n\t")
        rest += [f"{self.fileset.position(at)}: {text}" if at else text for at, text in notes]
        diagnostic = Diagnostic(self.fileset.position(pos), first, rest, code)
        self.types_named[self._found.setdefault((pos, message), diagnostic)] = named

    def _text(self, arg: object) -> object:
        if isinstance(arg, Operand):
            return arg.describe(self.show)
        if isinstance(arg, Type):
            return self.show(arg)
        return expr_string(arg) if isinstance(arg, Expr) else arg

    def _qualifier(self, package: Package) -> str:
        if package is self.package:
            return ""
        if not self._names:
            self._collect_names()
        paths = self._names.setdefault(package.name, set())
        paths.add(package.path)
        return f'"{package.path}"' if len(paths) > 1 else package.name

    def _collect_names(self) -> None:
        pending = [self.package]
        while pending:
            package = pending.pop()
            paths = self._names.setdefault(package.name, set())
            if package.path not in paths:
                paths.add(package.path)
                pending += package.imports


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
