"""The syntax tree of a Go file.

A position is an integer that a `gotool.source.FileSet` turns into a file, line and column; 0 means none. A node's
`pos` is where its first token starts, and its `end` is just past its last token. Operators and keywords are their
own text, such as "&^" or "var". Nodes compare and hash by identity, so that side tables can use them as keys.

Types are expressions: in `a[b]` or `f(x)` only the checker can tell which is meant.
"""

# ruff: noqa: RUF023 (slots are in source order)
from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.source import SourceFile


class Node:
    """A node's `__slots__` list its children in source order, among its other attributes."""

    __slots__: tuple[str, ...] = ("pos",)
    pos: int

    @property
    def end(self) -> int:
        # A loop, since a chain of operators or of `else if` may be longer than Python's stack is deep.
        last = self._last()
        while isinstance(last, Node):
            last = last._last()
        return last

    def _last(self) -> Node | int:
        """The child that ends this node, or the end itself."""
        raise NotImplementedError

    def children(self) -> Iterator[Node]:
        for name in self.__slots__:
            value = getattr(self, name)
            if isinstance(value, Node):
                yield value
            elif isinstance(value, list):
                yield from (item for item in value if isinstance(item, Node))

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in source order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(list(node.children()))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self.pos}>"


class Expr(Node):
    __slots__ = ()


class Stmt(Node):
    __slots__ = ()


class Decl(Node):
    __slots__ = ()


# Expressions


class Ident(Expr):
    __slots__ = ("name",)

    def __init__(self, pos: int, name: str) -> None:
        self.pos = pos
        self.name = name

    def _last(self) -> Node | int:
        return self.pos + len(self.name)


class BasicLit(Expr):
    """`kind` is "int", "float", "imag", "rune" or "string". `text` is as written, and well formed."""

    __slots__ = ("kind", "text")

    def __init__(self, pos: int, kind: str, text: str) -> None:
        self.pos = pos
        self.kind = kind
        self.text = text

    def _last(self) -> Node | int:
        return self.pos + len(self.text)


class CompositeLit(Expr):
    """`type{elements}`; an inner literal may have no type."""

    __slots__ = ("type", "lbrace", "elements", "rbrace")

    def __init__(self, type: Expr | None, lbrace: int, elements: list[Expr], rbrace: int) -> None:
        self.pos = type.pos if type else lbrace
        self.type = type
        self.lbrace = lbrace
        self.elements = elements
        self.rbrace = rbrace

    def _last(self) -> Node | int:
        return self.rbrace + 1


class KeyValue(Expr):
    """`key: value`, in a composite literal."""

    __slots__ = ("key", "colon", "value")

    def __init__(self, key: Expr, colon: int, value: Expr) -> None:
        self.pos = key.pos
        self.key = key
        self.colon = colon
        self.value = value

    def _last(self) -> Node | int:
        return self.value


class FuncLit(Expr):
    __slots__ = ("type", "body")

    def __init__(self, type: FuncType, body: Block) -> None:
        self.pos = type.pos
        self.type = type
        self.body = body

    def _last(self) -> Node | int:
        return self.body


class Paren(Expr):
    __slots__ = ("x", "rparen")

    def __init__(self, pos: int, x: Expr, rparen: int) -> None:
        self.pos = pos
        self.x = x
        self.rparen = rparen

    def _last(self) -> Node | int:
        return self.rparen + 1


class Selector(Expr):
    """`x.name`"""

    __slots__ = ("x", "name")

    def __init__(self, x: Expr, name: Ident) -> None:
        self.pos = x.pos
        self.x = x
        self.name = name

    def _last(self) -> Node | int:
        return self.name


class Index(Expr):
    """`x[i]` or `x[A, B]`: there is at least one index."""

    __slots__ = ("x", "lbrack", "indices", "rbrack")

    def __init__(self, x: Expr, lbrack: int, indices: list[Expr], rbrack: int) -> None:
        self.pos = x.pos
        self.x = x
        self.lbrack = lbrack
        self.indices = indices
        self.rbrack = rbrack

    def _last(self) -> Node | int:
        return self.rbrack + 1


class Slice(Expr):
    """`x[low:high]` or `x[low:high:max]`"""

    __slots__ = ("x", "lbrack", "low", "high", "max", "rbrack")

    def __init__(
        self, x: Expr, lbrack: int, low: Expr | None, high: Expr | None, max: Expr | None, rbrack: int
    ) -> None:
        self.pos = x.pos
        self.x = x
        self.lbrack = lbrack
        self.low = low
        self.high = high
        self.max = max
        self.rbrack = rbrack

    def _last(self) -> Node | int:
        return self.rbrack + 1


class TypeAssert(Expr):
    """`x.(type)`; the type is None where the keyword `type` is written."""

    __slots__ = ("x", "lparen", "type", "rparen")

    def __init__(self, x: Expr, lparen: int, type: Expr | None, rparen: int) -> None:
        self.pos = x.pos
        self.x = x
        self.lparen = lparen
        self.type = type
        self.rparen = rparen

    def _last(self) -> Node | int:
        return self.rparen + 1


class Call(Expr):
    """A call or a conversion. `ellipsis` is the position of a final `...`, or 0."""

    __slots__ = ("func", "lparen", "args", "ellipsis", "rparen")

    def __init__(self, func: Expr, lparen: int, args: list[Expr], ellipsis: int, rparen: int) -> None:
        self.pos = func.pos
        self.func = func
        self.lparen = lparen
        self.args = args
        self.ellipsis = ellipsis
        self.rparen = rparen

    def _last(self) -> Node | int:
        return self.rparen + 1


class Star(Expr):
    """`*x`: an indirection or a pointer type."""

    __slots__ = ("x",)

    def __init__(self, pos: int, x: Expr) -> None:
        self.pos = pos
        self.x = x

    def _last(self) -> Node | int:
        return self.x


class Unary(Expr):
    """`op` is one of + - ! ^ & <- ~"""

    __slots__ = ("op", "x")

    def __init__(self, pos: int, op: str, x: Expr) -> None:
        self.pos = pos
        self.op = op
        self.x = x

    def _last(self) -> Node | int:
        return self.x


class Binary(Expr):
    """Also a union of constraint terms, with "|"."""

    __slots__ = ("x", "op_pos", "op", "y")

    def __init__(self, x: Expr, op_pos: int, op: str, y: Expr) -> None:
        self.pos = x.pos
        self.x = x
        self.op_pos = op_pos
        self.op = op
        self.y = y

    def _last(self) -> Node | int:
        return self.y


# Types


class Dots(Expr):
    """`...elem` as a parameter's type, or the bare `...` of `[...]T`."""

    __slots__ = ("elem",)

    def __init__(self, pos: int, elem: Expr | None) -> None:
        self.pos = pos
        self.elem = elem

    def _last(self) -> Node | int:
        return self.elem or self.pos + 3


class ArrayType(Expr):
    """`[length]elem`; a slice type has no length."""

    __slots__ = ("length", "elem")

    def __init__(self, pos: int, length: Expr | None, elem: Expr) -> None:
        self.pos = pos
        self.length = length
        self.elem = elem

    def _last(self) -> Node | int:
        return self.elem


class MapType(Expr):
    __slots__ = ("key", "value")

    def __init__(self, pos: int, key: Expr, value: Expr) -> None:
        self.pos = pos
        self.key = key
        self.value = value

    def _last(self) -> Node | int:
        return self.value


class ChanType(Expr):
    """`direction` is "chan", "chan<-" or "<-chan"."""

    __slots__ = ("direction", "elem")

    def __init__(self, pos: int, direction: str, elem: Expr) -> None:
        self.pos = pos
        self.direction = direction
        self.elem = elem

    def _last(self) -> Node | int:
        return self.elem


class Field(Node):
    """Struct fields, parameters or results that share a type; or a method, or an embedded element (no names)."""

    __slots__ = ("names", "type", "tag")

    def __init__(self, names: list[Ident], type: Expr, tag: BasicLit | None = None) -> None:
        self.pos = names[0].pos if names else type.pos
        self.names = names
        self.type = type
        self.tag = tag

    def _last(self) -> Node | int:
        return self.tag or self.type


class FieldList(Node):
    """Fields in brackets of some kind. `closing` is 0 for a lone result that has none."""

    __slots__ = ("fields", "closing")

    def __init__(self, pos: int, fields: list[Field], closing: int) -> None:
        self.pos = pos
        self.fields = fields
        self.closing = closing

    def _last(self) -> Node | int:
        return self.closing + 1 if self.closing else self.fields[-1]


class StructType(Expr):
    __slots__ = ("fields",)

    def __init__(self, pos: int, fields: FieldList) -> None:
        self.pos = pos
        self.fields = fields

    def _last(self) -> Node | int:
        return self.fields


class InterfaceType(Expr):
    """A method is a field with one name and a `FuncType`."""

    __slots__ = ("elements",)

    def __init__(self, pos: int, elements: FieldList) -> None:
        self.pos = pos
        self.elements = elements

    def _last(self) -> Node | int:
        return self.elements


class FuncType(Expr):
    """`pos` is that of `func`, or of the parameters in an interface's method."""

    __slots__ = ("type_params", "params", "results")

    def __init__(self, pos: int, type_params: FieldList | None, params: FieldList, results: FieldList | None) -> None:
        self.pos = pos
        self.type_params = type_params
        self.params = params
        self.results = results

    def _last(self) -> Node | int:
        return self.results or self.params


# Statements


class EmptyStmt(Stmt):
    """Only ever the statement of a label: lists of statements leave empty ones out."""

    __slots__ = ()

    def __init__(self, pos: int) -> None:
        self.pos = pos

    def _last(self) -> Node | int:
        return self.pos


class DeclStmt(Stmt):
    __slots__ = ("decl",)

    def __init__(self, decl: GenDecl) -> None:
        self.pos = decl.pos
        self.decl = decl

    def _last(self) -> Node | int:
        return self.decl


class Labeled(Stmt):
    __slots__ = ("label", "colon", "stmt")

    def __init__(self, label: Ident, colon: int, stmt: Stmt) -> None:
        self.pos = label.pos
        self.label = label
        self.colon = colon
        self.stmt = stmt

    def _last(self) -> Node | int:
        return self.stmt


class ExprStmt(Stmt):
    __slots__ = ("x",)

    def __init__(self, x: Expr) -> None:
        self.pos = x.pos
        self.x = x

    def _last(self) -> Node | int:
        return self.x


class Send(Stmt):
    """`channel <- value`"""

    __slots__ = ("channel", "arrow", "value")

    def __init__(self, channel: Expr, arrow: int, value: Expr) -> None:
        self.pos = channel.pos
        self.channel = channel
        self.arrow = arrow
        self.value = value

    def _last(self) -> Node | int:
        return self.value


class IncDec(Stmt):
    """`op` is "++" or "--"."""

    __slots__ = ("x", "op_pos", "op")

    def __init__(self, x: Expr, op_pos: int, op: str) -> None:
        self.pos = x.pos
        self.x = x
        self.op_pos = op_pos
        self.op = op

    def _last(self) -> Node | int:
        return self.op_pos + 2


class Assign(Stmt):
    """`op` is "=", ":=", or one such as "+=". The checker decides what may stand on the left."""

    __slots__ = ("lhs", "op_pos", "op", "rhs")

    def __init__(self, lhs: list[Expr], op_pos: int, op: str, rhs: list[Expr]) -> None:
        self.pos = lhs[0].pos
        self.lhs = lhs
        self.op_pos = op_pos
        self.op = op
        self.rhs = rhs

    def _last(self) -> Node | int:
        return self.rhs[-1]


class Go(Stmt):
    __slots__ = ("call",)

    def __init__(self, pos: int, call: Call) -> None:
        self.pos = pos
        self.call = call

    def _last(self) -> Node | int:
        return self.call


class Defer(Stmt):
    __slots__ = ("call",)

    def __init__(self, pos: int, call: Call) -> None:
        self.pos = pos
        self.call = call

    def _last(self) -> Node | int:
        return self.call


class Return(Stmt):
    __slots__ = ("results",)

    def __init__(self, pos: int, results: list[Expr]) -> None:
        self.pos = pos
        self.results = results

    def _last(self) -> Node | int:
        return self.results[-1] if self.results else self.pos + len("return")


class Branch(Stmt):
    """`keyword` is "break", "continue", "goto" or "fallthrough"."""

    __slots__ = ("keyword", "label")

    def __init__(self, pos: int, keyword: str, label: Ident | None) -> None:
        self.pos = pos
        self.keyword = keyword
        self.label = label

    def _last(self) -> Node | int:
        return self.label or self.pos + len(self.keyword)


class Block(Stmt):
    """A function's body that the parser was told to skip is a block with no statements."""

    __slots__ = ("stmts", "rbrace")

    def __init__(self, pos: int, stmts: list[Stmt], rbrace: int) -> None:
        self.pos = pos
        self.stmts = stmts
        self.rbrace = rbrace

    def _last(self) -> Node | int:
        return self.rbrace + 1


class If(Stmt):
    """`otherwise` is a `Block` or another `If`."""

    __slots__ = ("init", "cond", "body", "otherwise")

    def __init__(self, pos: int, init: Stmt | None, cond: Expr, body: Block, otherwise: Stmt | None) -> None:
        self.pos = pos
        self.init = init
        self.cond = cond
        self.body = body
        self.otherwise = otherwise

    def _last(self) -> Node | int:
        return self.otherwise or self.body


class CaseClause(Node):
    """`default` has no values."""

    __slots__ = ("values", "colon", "body")

    def __init__(self, pos: int, values: list[Expr], colon: int, body: list[Stmt]) -> None:
        self.pos = pos
        self.values = values
        self.colon = colon
        self.body = body

    def _last(self) -> Node | int:
        return self.body[-1] if self.body else self.colon + 1


class Switch(Stmt):
    __slots__ = ("init", "tag", "lbrace", "clauses", "rbrace")

    def __init__(
        self, pos: int, init: Stmt | None, tag: Expr | None, lbrace: int, clauses: list[CaseClause], rbrace: int
    ) -> None:
        self.pos = pos
        self.init = init
        self.tag = tag
        self.lbrace = lbrace
        self.clauses = clauses
        self.rbrace = rbrace

    def _last(self) -> Node | int:
        return self.rbrace + 1


class TypeSwitch(Stmt):
    """`guard` is `x.(type)` as an `ExprStmt`, or `v := x.(type)` as an `Assign`."""

    __slots__ = ("init", "guard", "lbrace", "clauses", "rbrace")

    def __init__(
        self, pos: int, init: Stmt | None, guard: Stmt, lbrace: int, clauses: list[CaseClause], rbrace: int
    ) -> None:
        self.pos = pos
        self.init = init
        self.guard = guard
        self.lbrace = lbrace
        self.clauses = clauses
        self.rbrace = rbrace

    def _last(self) -> Node | int:
        return self.rbrace + 1


class CommClause(Node):
    """`comm` is a `Send`, an `ExprStmt` or an `Assign`; `default` has none."""

    __slots__ = ("comm", "colon", "body")

    def __init__(self, pos: int, comm: Stmt | None, colon: int, body: list[Stmt]) -> None:
        self.pos = pos
        self.comm = comm
        self.colon = colon
        self.body = body

    def _last(self) -> Node | int:
        return self.body[-1] if self.body else self.colon + 1


class Select(Stmt):
    __slots__ = ("lbrace", "clauses", "rbrace")

    def __init__(self, pos: int, lbrace: int, clauses: list[CommClause], rbrace: int) -> None:
        self.pos = pos
        self.lbrace = lbrace
        self.clauses = clauses
        self.rbrace = rbrace

    def _last(self) -> Node | int:
        return self.rbrace + 1


class For(Stmt):
    __slots__ = ("init", "cond", "post", "body")

    def __init__(self, pos: int, init: Stmt | None, cond: Expr | None, post: Stmt | None, body: Block) -> None:
        self.pos = pos
        self.init = init
        self.cond = cond
        self.post = post
        self.body = body

    def _last(self) -> Node | int:
        return self.body


class Range(Stmt):
    """`for key, value op range x`. `op` is "=" or ":=", or "" (at position 0) where there is no key."""

    __slots__ = ("key", "value", "op_pos", "op", "x", "body")

    def __init__(
        self, pos: int, key: Expr | None, value: Expr | None, op_pos: int, op: str, x: Expr, body: Block
    ) -> None:
        self.pos = pos
        self.key = key
        self.value = value
        self.op_pos = op_pos
        self.op = op
        self.x = x
        self.body = body

    def _last(self) -> Node | int:
        return self.body


# Declarations


class ImportSpec(Node):
    """`name` may be "." or "_"."""

    __slots__ = ("name", "path")

    def __init__(self, name: Ident | None, path: BasicLit) -> None:
        self.pos = (name or path).pos
        self.name = name
        self.path = path

    def _last(self) -> Node | int:
        return self.path


class ValueSpec(Node):
    """One line of a `const` or `var` declaration. In a group, its index is its `iota`."""

    __slots__ = ("names", "type", "values")

    def __init__(self, names: list[Ident], type: Expr | None, values: list[Expr]) -> None:
        self.pos = names[0].pos
        self.names = names
        self.type = type
        self.values = values

    def _last(self) -> Node | int:
        return self.values[-1] if self.values else self.type or self.names[-1]


class TypeSpec(Node):
    """`assign` is the position of an alias's `=`, or 0."""

    __slots__ = ("name", "type_params", "assign", "type")

    def __init__(self, name: Ident, type_params: FieldList | None, assign: int, type: Expr) -> None:
        self.pos = name.pos
        self.name = name
        self.type_params = type_params
        self.assign = assign
        self.type = type

    def _last(self) -> Node | int:
        return self.type


class GenDecl(Decl):
    """`keyword` is "import", "const", "var" or "type". `rparen` is 0 unless the specs are a group."""

    __slots__ = ("keyword", "specs", "rparen")

    def __init__(self, pos: int, keyword: str, specs: list[ImportSpec | ValueSpec | TypeSpec], rparen: int) -> None:
        self.pos = pos
        self.keyword = keyword
        self.specs = specs
        self.rparen = rparen

    def _last(self) -> Node | int:
        return self.rparen + 1 if self.rparen else self.specs[0]


class FuncDecl(Decl):
    """A function or a method. One that is written in assembly has no body."""

    __slots__ = ("recv", "name", "type", "body")

    def __init__(self, recv: FieldList | None, name: Ident, type: FuncType, body: Block | None) -> None:
        self.pos = type.pos
        self.recv = recv
        self.name = name
        self.type = type
        self.body = body

    def _last(self) -> Node | int:
        return self.body or self.type


class File(Node):
    """`pos` is that of the keyword `package`. `gotool.syntax.comments` finds the comments, from `source`."""

    __slots__ = ("package", "decls", "source", "base", "go_version")

    def __init__(self, pos: int, package: Ident, decls: list[Decl], source: SourceFile, base: int) -> None:
        self.pos = pos
        self.package = package
        self.decls = decls  #: imports first
        self.source = source
        self.base = base  #: the position of the first character
        self.go_version = ""  #: the least version that the `//go:build` line asks for, such as "go1.21"

    @property
    def imports(self) -> list[ImportSpec]:
        groups = (decl for decl in self.decls if isinstance(decl, GenDecl) and decl.keyword == "import")
        return [spec for group in groups for spec in group.specs if isinstance(spec, ImportSpec)]

    def _last(self) -> Node | int:
        return self.decls[-1] if self.decls else self.package


def unparen(x: Expr) -> Expr:
    while isinstance(x, Paren):
        x = x.x
    return x
