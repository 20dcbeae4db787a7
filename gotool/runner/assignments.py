"""Whether a package's Go code may change one of its variables. It goes by names, and errs towards yes."""

from __future__ import annotations

import re
from functools import cached_property

from gotool.source import FileSet, SourceFile
from gotool.syntax import nodes
from gotool.syntax.parser import parse_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_ONLY_READING = ("len", "cap")


class Assignments:
    """A file's function bodies are parsed only if the answer may depend on them."""

    def __init__(self, files: Sequence[SourceFile]) -> None:
        self._files = files
        self._bodies: dict[SourceFile, list[_Body]] = {}

    def may_change(self, name: str, is_reference: bool, at_start_up: bool) -> bool:
        """`at_start_up` looks only at what runs before `main`. Code can write through any copy of a reference."""
        mentioning = (file for file in self._files if re.search(rf"{name}\b", file.text))
        bodies = (body for file in mentioning for body in self._bodies_of(file))
        writers = (body.function for body in bodies if name in body.written or (is_reference and name in body.copied))
        return any(not at_start_up or writer == "init" or writer in self._start_up for writer in writers)

    def _bodies_of(self, file: SourceFile) -> list[_Body]:
        if file not in self._bodies:
            bodies = self._bodies[file] = []
            for declaration in parse_file(FileSet(), file).decls:
                if isinstance(declaration, nodes.FuncDecl):
                    bodies.append(_Body(declaration.name.name, declaration, _parameters(declaration)))
                elif isinstance(declaration, nodes.GenDecl) and declaration.keyword == "var":
                    # An initialiser that calls nothing can only take a variable's address, which changes nothing.
                    calls = (node for node in declaration.walk() if isinstance(node, nodes.Call | nodes.FuncLit))
                    bodies += [_Body("init", call, set()) for call in calls]
        return self._bodies[file]

    @cached_property
    def _start_up(self) -> set[str]:
        """The names that `init` and the initialisers lead to."""
        mentions: dict[str, set[str]] = {}
        for body in (body for file in self._files for body in self._bodies_of(file)):
            mentions.setdefault(body.function, set()).update(body.mentioned)
        reached, pending = {"init"}, ["init"]
        while pending:
            new = mentions.get(pending.pop(), set()) - reached
            reached |= new
            pending += new
        return reached


class _Body:
    """The names in one function."""

    def __init__(self, function: str, root: nodes.Node, parameters: set[str]) -> None:
        self.function = function
        everything = list(root.walk())
        self.mentioned = {node.name for node in everything if isinstance(node, nodes.Ident)}
        self.written = {_root(place) for node in everything for place in _exposed(node)} - parameters
        copies = (value for node in everything for value in _copied(node))
        self.copied = {value.name for value in copies if isinstance(value, nodes.Ident)} - parameters


def _parameters(function: nodes.FuncDecl) -> set[str]:
    lists = (each for each in (function.recv, function.type.params, function.type.results) if each)
    return {ident.name for each in lists for field in each.fields for ident in field.names}


def _exposed(node: nodes.Node) -> Iterable[nodes.Expr | None]:
    """The expressions that a node assigns to, or lets other code assign to."""
    match node:
        case nodes.Assign() if node.op != ":=":
            return node.lhs
        case nodes.Range(op="="):
            return node.key, node.value
        case nodes.IncDec() | nodes.Unary(op="&") | nodes.Slice():
            return (node.x,)
        case nodes.Call(func=nodes.Selector() as method):
            return (method.x,)
    return ()


def _copied(node: nodes.Node) -> Iterable[nodes.Expr]:
    if isinstance(node, nodes.Call) and _root(node.func) not in _ONLY_READING:
        return node.args
    return node.rhs if isinstance(node, nodes.Assign) else ()


def _root(expression: nodes.Expr | None) -> str:
    """The variable that `x.f[i]` and the like are part of."""
    while isinstance(expression, nodes.Selector | nodes.Index | nodes.Paren | nodes.Star | nodes.Slice):
        expression = expression.x
    return expression.name if isinstance(expression, nodes.Ident) else ""
