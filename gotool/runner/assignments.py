"""Whether a package's Go code may change one of its variables. It goes by names, and errs towards yes."""

from __future__ import annotations

import re
from functools import cached_property

from gotool.source import FileSet, SourceFile
from gotool.syntax import nodes
from gotool.syntax.parser import parse_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

_METHOD = re.compile(r"func\s*\([^()]*\)\s*(\w+)")
_ONLY_READING = ("len", "cap")


class Assignments:
    """A file's function bodies are parsed only if the answer may depend on them."""

    def __init__(self, files: Sequence[SourceFile], named_by_assembly: Callable[[str], Collection[str]]) -> None:
        """`named_by_assembly` gives the variables and functions that an assembly function names."""
        self._files = files
        self._named_by_assembly = named_by_assembly
        self._methods = {name for file in files for name in _METHOD.findall(file.text)}
        self._bodies: dict[SourceFile, list[_Body]] = {}

    def may_change(self, name: str, has_pointers: bool, at_start_up: bool) -> bool:
        """`at_start_up` looks only at what runs before `main`. Code can write through any copy of a pointer."""
        suspects = [(name, has_pointers)]
        for suspect, is_shared in suspects:
            mentioning = (file for file in self._files if re.search(rf"{suspect}\b", file.text))
            for body in (body for file in mentioning for body in self._bodies_of(file)):
                if suspect not in body.written and not (is_shared and suspect in body.used):
                    continue
                if not body.is_code:  # `var alias = table[:]` changes nothing, but code can go on through the alias
                    suspects += [(body.name, True)] * ((body.name, True) not in suspects)
                elif not at_start_up or body.name in self._start_up:
                    return True
        called = self._start_up.intersection(self._bodiless)
        return any(suspect in self._named_by_assembly(function) for function in called for suspect, _ in suspects)

    def _bodies_of(self, file: SourceFile) -> list[_Body]:
        if file not in self._bodies:
            declarations = parse_file(FileSet(), file).decls
            self._bodies[file] = [body for each in declarations for body in _bodies_in(each, self._methods)]
        return self._bodies[file]

    @cached_property
    def _bodiless(self) -> set[str]:
        return {body.name for file in self._files for body in self._bodies_of(file) if body.is_assembly}

    @cached_property
    def _start_up(self) -> set[str]:
        """The names that `init` and the initialisers lead to."""
        mentions: dict[str, set[str]] = {}
        for body in (body for file in self._files for body in self._bodies_of(file)):
            named = self._named_by_assembly(body.name) if body.is_assembly else body.mentioned
            mentions.setdefault(body.name, set()).update(named)
            for receiver in body.receivers:  # another package may call any method of a value that it is given
                mentions.setdefault(receiver, set()).add(body.name)
        reached, pending = {"init"}, ["init"]
        while pending:
            new = mentions.get(pending.pop(), set()) - reached
            reached |= new
            pending += new
        return reached


class _Body:
    """The names in one function, or in the declaration of one variable or type."""

    def __init__(self, name: str, root: nodes.Node, methods: Collection[str], is_code: bool = True) -> None:
        self.name = name
        self.is_code = is_code
        function = root if isinstance(root, nodes.FuncDecl) else None
        self.is_assembly = bool(function and not function.body)
        self.receivers = _names(function.recv.walk()) if function and function.recv else set()
        everything = list(root.walk())
        parameters = _parameters(function) if function else set()
        measured = [node.args[0] for node in everything if _is_measure(node) and isinstance(node, nodes.Call)]
        self.mentioned = _names(everything)
        self.used = _names(set(everything).difference(measured)) - parameters
        self.written = {_root(place) for node in everything for place in _exposed(node, methods)} - parameters


def _bodies_in(declaration: nodes.Node, methods: Collection[str]) -> Iterator[_Body]:
    if isinstance(declaration, nodes.FuncDecl):
        yield _Body(declaration.name.name, declaration, methods)
    for spec in declaration.specs if isinstance(declaration, nodes.GenDecl) else ():
        if isinstance(spec, nodes.TypeSpec):
            yield _Body(spec.name.name, spec.type, methods, is_code=False)
        elif isinstance(spec, nodes.ValueSpec):
            parts = [*spec.values, *filter(None, [spec.type])]
            yield from (_Body(name.name, part, methods, is_code=False) for name in spec.names for part in parts)
            calls = (node for node in spec.walk() if isinstance(node, nodes.Call | nodes.FuncLit))
            yield from (_Body("init", call, methods) for call in calls if not _is_pointer_conversion(call))


def _is_pointer_conversion(call: nodes.Node) -> bool:
    """Whether a call is `unsafe.Pointer(x)` or `(*T)(x)`, with a type that cannot be a function's name."""
    match nodes.unparen(call.func) if isinstance(call, nodes.Call) else None:
        case nodes.Selector(x=nodes.Ident(name="unsafe")):
            return True
        case nodes.Star(x=target):
            return not isinstance(nodes.unparen(target), nodes.Ident | nodes.Selector | nodes.Index | nodes.Star)
    return False


def _is_measure(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Call) and bool(node.args) and _root(node.func) in _ONLY_READING


def _names(found: Iterable[nodes.Node]) -> set[str]:
    return {node.name for node in found if isinstance(node, nodes.Ident)}


def _parameters(function: nodes.FuncDecl) -> set[str]:
    lists = (each for each in (function.recv, function.type.params, function.type.results) if each)
    return {ident.name for each in lists for field in each.fields for ident in field.names}


def _exposed(node: nodes.Node, methods: Collection[str]) -> Iterable[nodes.Expr | None]:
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
        case nodes.Selector() if node.name.name in methods:  # a method value may take its receiver's address
            return (node.x,)
    return ()


def _root(expression: nodes.Expr | None) -> str:
    """The variable that `x.f[i]` and the like are part of."""
    while isinstance(expression, nodes.Selector | nodes.Index | nodes.Paren | nodes.Star | nodes.Slice):
        expression = expression.x
    return expression.name if isinstance(expression, nodes.Ident) else ""
