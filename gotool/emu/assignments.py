"""Whether a package's Go code may change one of its variables. It goes by names, and errs towards yes."""

from __future__ import annotations

from gotool.syntax import nodes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_ONLY_READING = ("len", "cap")


class Assignments:
    def __init__(self, files: Iterable[nodes.File]) -> None:
        """The files must have their function bodies."""
        self._bodies: dict[str, list[nodes.Node]] = {"init": []}
        for declaration in (declaration for file in files for declaration in file.decls):
            if isinstance(declaration, nodes.FuncDecl) and declaration.body:
                self._bodies.setdefault(declaration.name.name, []).append(declaration)
            elif isinstance(declaration, nodes.GenDecl) and declaration.keyword == "var":
                # An initialiser that calls nothing can only take a variable's address, which changes nothing.
                self._bodies["init"] += [
                    call for call in declaration.walk() if isinstance(call, nodes.Call | nodes.FuncLit)
                ]

    def may_change(self, name: str, is_reference: bool, at_start_up: bool) -> bool:
        """`at_start_up` looks only at what runs before `main`. Code can write through any copy of a reference."""
        bodies = self._start_up() if at_start_up else (body for bodies in self._bodies.values() for body in bodies)
        return any(
            _root(place) == name
            for body in bodies
            if not _has_parameter(body, name)
            for node in body.walk()
            for place in _exposed(node, is_reference)
        )

    def _start_up(self) -> Iterator[nodes.Node]:
        reached = ["init"]
        for function in reached:
            for body in self._bodies[function]:
                yield body
                names = {node.name for node in body.walk() if isinstance(node, nodes.Ident)}
                reached += sorted(names.intersection(self._bodies).difference(reached))


def _has_parameter(body: nodes.Node, name: str) -> bool:
    """Then the name does not mean the variable there."""
    if not isinstance(body, nodes.FuncDecl):
        return False
    lists = (each for each in (body.recv, body.type.params, body.type.results) if each)
    return any(ident.name == name for each in lists for field in each.fields for ident in field.names)


def _exposed(node: nodes.Node, is_reference: bool) -> Iterable[nodes.Expr | None]:
    """The expressions that a node assigns to, or lets other code assign to."""
    match node:
        case nodes.Assign():
            return [*(node.lhs if node.op != ":=" else ()), *(_names(node.rhs) if is_reference else ())]
        case nodes.Range(op="="):
            return node.key, node.value
        case nodes.IncDec() | nodes.Unary(op="&") | nodes.Slice():
            return (node.x,)
        case nodes.Call() if _root(node.func) not in _ONLY_READING:
            receiver = node.func.x if isinstance(node.func, nodes.Selector) else None
            return [receiver, *(_names(node.args) if is_reference else ())]
    return ()


def _names(expressions: Iterable[nodes.Expr]) -> list[nodes.Expr]:
    return [expression for expression in expressions if isinstance(expression, nodes.Ident)]


def _root(expression: nodes.Expr | None) -> str:
    """The variable that `x.f[i]` and the like are part of."""
    while isinstance(expression, nodes.Selector | nodes.Index | nodes.Paren | nodes.Star | nodes.Slice):
        expression = expression.x
    return expression.name if isinstance(expression, nodes.Ident) else ""
