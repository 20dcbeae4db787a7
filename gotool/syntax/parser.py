"""Parses Go source into a syntax tree."""

from __future__ import annotations

from functools import cache

from gotool.source import Diagnostic, SourceError, SourceFile
from gotool.syntax import grammar
from gotool.syntax.automaton import Automaton
from gotool.syntax.nodes import Expr, File, Ident
from gotool.syntax.rules import Tables
from gotool.syntax.scanner import Mistake, Tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gotool.source import FileSet
    from gotool.syntax.nodes import Block, Decl, FuncDecl
    from gotool.syntax.recovery import Parts


class DamagedFile(SourceError):
    """The syntax errors of a file, and a tree of what could be parsed around them."""

    file: File


def parse_file(fileset: FileSet, source: SourceFile, *, skip_bodies: bool = False) -> File:
    """Raises `DamagedFile` with the file's syntax errors, if it has any.

    With `skip_bodies`, top-level functions may come with empty blocks, and errors in those go unnoticed.
    """
    if "\n//line " in source.text or "/*line " in source.text or source.text.startswith("//line "):
        from gotool.syntax.line_directives import RedirectedFile

        source = RedirectedFile(source)
    base = fileset.add(source)
    spans = [(0, len(source.text))]
    if skip_bodies:
        from gotool.syntax.bodies import spans_outside_bodies

        spans = spans_outside_bodies(source.text)
    return _file(source, base, *_parse("FILE", source, base, spans))


def empty_file(source: SourceFile, base: int) -> File:
    """The tree of a text that does not even start with a package clause."""
    return File(base, Ident(base, ""), [], source, base)


def _file(source: SourceFile, base: int, pos: int, name: Ident, decls: list[Decl]) -> File:
    file = File(pos, name, decls, source, base)
    if "go1" in (header := source.text[: pos - base]):
        from gotool.syntax.constraints import least_go_version

        file.go_version = least_go_version(header)
    return file


def parse_body(file: File, function: FuncDecl) -> Block | None:
    """The whole body of a function in a file that was parsed with `skip_bodies`. Raises `SourceError`."""
    if function.body is None or function.body.stmts:
        return function.body
    spans = [(0, file.decls[0].pos - file.base), (function.pos - file.base, function.end - file.base)]
    whole: FuncDecl = _parse("FILE", file.source, file.base, spans)[2][0]
    return whole.body


def parse_expr(fileset: FileSet, source: SourceFile) -> Expr:
    """Parse one expression or type. A signature is a type: `func(a []byte) int`."""
    # Text from a command line has not been through the test for UTF-8 that a file's has.
    source = SourceFile.decode(source.name, source.text.encode(errors="surrogatepass"))
    x: Expr = _parse("EXPRESSION", source, fileset.add(source), [(0, len(source.text))])
    return x


@cache
def _tables() -> Tables:
    return Tables(grammar.PARTS, grammar.PRECEDENCE)


def _parse(goal: str, source: SourceFile, base: int, spans: list[tuple[int, int]]) -> Any:
    try:
        tokens = Tokens(source.text, base, spans)
    except Mistake as mistake:
        raise _damage([mistake], source, base, None) from None
    try:
        automaton = Automaton(_tables(), tokens, goal)
        if automaton.run() and not tokens.mistakes:
            return automaton.values[1]
    except Mistake:
        pass
    from gotool.syntax.recovery import find_mistakes, salvage

    automaton = Automaton(_tables(), tokens, goal)
    mistakes = find_mistakes(automaton)
    raise _damage(mistakes, source, base, salvage(automaton) if goal == "FILE" else None)


def _damage(mistakes: list[Mistake], source: SourceFile, base: int, parts: Parts | None) -> DamagedFile:
    if advice := source.advice_on_saving():  # which explains all the other mistakes too
        mistakes = [Mistake(mistakes[0].pos, mistakes[0].message, *advice)]
    error = DamagedFile(Diagnostic(source.position(m.pos - base), m.message, m.notes, "syntax") for m in mistakes)
    error.file = _file(source, base, *parts) if parts else empty_file(source, base)
    return error
