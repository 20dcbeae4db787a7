"""Prints an expression on one line, in the shortened form that go/types uses in its messages."""

from __future__ import annotations

from gotool.syntax import nodes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    Piece = str | nodes.Node


def expr_string(x: nodes.Expr) -> str:
    """The bodies of function literals and the elements of composite literals are left out."""
    if type(x) is nodes.Ident:
        return x.name
    out: list[str] = []
    pending: list[Piece] = [x]  # not recursion: a sum may have more terms than Python's stack has frames
    while pending:
        piece = pending.pop()
        if isinstance(piece, str):
            out.append(piece)
        else:
            pending += reversed(_pieces(piece))
    return "".join(out)


def _pieces(x: nodes.Node) -> list[Piece]:
    match x:
        case nodes.Ident():
            return [x.name]
        case nodes.BasicLit():
            return [x.text.replace("\r", "") if x.text[0] == "`" else x.text]
        case nodes.Selector():
            return [x.x, ".", x.name]
        case nodes.Call():
            return [x.func, "(", *_joined(x.args, ", "), "...)" if x.ellipsis else ")"]
        case nodes.Binary():
            return [x.x, f" {x.op} ", x.y]
        case nodes.Unary():
            return [x.op, x.x]
        case nodes.Star():
            return ["*", x.x]
        case nodes.Paren():
            return ["(", x.x, ")"]
        case nodes.Index():
            return [x.x, "[", *_joined(x.indices, ", "), "]"]
        case nodes.Slice():
            return [x.x, "[", x.low or "", ":", x.high or "", ":" if x.max else "", x.max or "", "]"]
        case nodes.TypeAssert():
            return [x.x, ".(", x.type or "type", ")"]
        case nodes.CompositeLit():
            return [x.type or "", "{…}" if x.elements else "{}"]
        case nodes.KeyValue():
            return [x.key, ": ", x.value]
        case nodes.FuncLit():
            return ["(", x.type, " literal)"]
    return _type_pieces(x)


def _type_pieces(x: nodes.Node) -> list[Piece]:
    match x:
        case nodes.Dots():
            return ["...", x.elem or ""]
        case nodes.ArrayType():
            return ["[", x.length or "", "]", x.elem]
        case nodes.MapType():
            return ["map[", x.key, "]", x.value]
        case nodes.ChanType():
            return [x.direction, " ", x.elem]
        case nodes.StructType():
            return ["struct{", *_joined(x.fields.fields, "; "), "}"]
        case nodes.FuncType():
            return ["func", *_signature(x)]
        case nodes.Field():
            return [*_joined(x.names, ", "), " " if x.names else "", x.type]
        case nodes.InterfaceType():
            pieces: list[Piece] = []
            for element in x.elements.fields:
                if element.names and isinstance(element.type, nodes.FuncType):
                    pieces += ["; ", element.names[0], *_signature(element.type)]
                else:
                    pieces += ["; ", element]
            return ["interface{", *pieces[1:], "}"]
    return ["(bad expr)"]


def _signature(x: nodes.FuncType) -> list[Piece]:
    pieces: list[Piece] = ["(", *_joined(x.params.fields, ", "), ")"]
    results = x.results.fields if x.results else []
    if len(results) == 1 and not results[0].names:
        pieces += [" ", results[0]]
    elif results:
        pieces += [" (", *_joined(results, ", "), ")"]
    return pieces


def _joined(items: Iterable[nodes.Node], separator: str) -> list[Piece]:
    return [piece for item in items for piece in (separator, item)][1:]
