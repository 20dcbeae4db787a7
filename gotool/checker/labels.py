"""Labels, and the jumps to them. A label's scope is the whole body of its function."""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.checker.operand import INVALID_TYPE
from gotool.checker.termination import BREAKABLE, LOOPS, nested_statements
from gotool.syntax import nodes
from gotool.types.objects import Label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.checker.context import Context


class _Site:
    """Where a statement stands: at an index of a list, which lies inside the statement at another site."""

    __slots__ = ("index", "last_declaration", "outer", "stmts")

    def __init__(self, stmts: Sequence[nodes.Stmt], index: int, outer: _Site | None, last_declaration: int) -> None:
        self.stmts = stmts
        self.index = index
        self.outer = outer
        self.last_declaration = last_declaration  #: the index of the nearest one of a variable above, or -1

    def outwards(self) -> Iterator[_Site]:
        site: _Site | None = self
        while site is not None:
            yield site
            site = site.outer


def check_labels(cx: Context, body: nodes.Block) -> None:
    labels: dict[str, tuple[Label, nodes.Labeled, _Site]] = {}
    jumps = []
    for s, site in _statements(body):
        if isinstance(s, nodes.Branch) and s.label is not None:
            jumps.append((s.keyword, s.label, site))
        elif isinstance(s, nodes.Labeled) and s.label.name != "_":
            label = Label(s.label.name, INVALID_TYPE, cx.package, s.pos)
            holder = labels.setdefault(label.name, (label, s, site))[0]
            if holder is not label:
                cx.redeclared(s.pos, Code.DUPLICATE_LABEL, "label %s already declared", label.name, holder)
            elif cx.info is not None:
                cx.info.defs[s.label] = label
    for keyword, name, site in jumps:
        target = labels.get(name.name)
        if keyword != "goto" and not (target and _may_leave(keyword, site, *target[1:])):
            cx.error(name.pos, Code.MISPLACED_LABEL, "invalid %s label %s", keyword, name)
        elif target is None:
            cx.error(name.pos, Code.UNDECLARED_LABEL, "label %s not declared", name)
        else:
            target[0].used = True
            if cx.info is not None:
                cx.info.uses[name] = target[0]
            if keyword == "goto":
                _check_goto(cx, name, site, target[2])
    for label, _, _ in labels.values():
        if not label.used:
            cx.error(label.pos, Code.UNUSED_LABEL, "label %s declared and not used", label.name)


def _statements(body: nodes.Block) -> Iterator[tuple[nodes.Stmt, _Site]]:
    """Every statement, in source order. One with a label shares the label's site."""
    pending = _sites(body.stmts, None)[::-1]
    while pending:
        site = pending.pop()
        s = site.stmts[site.index]
        while isinstance(s, nodes.Labeled):
            yield s, site
            s = s.stmt
        yield s, site
        for inner in reversed(nested_statements(s)):
            pending += reversed(_sites(inner, site))


def _sites(stmts: Sequence[nodes.Stmt], outer: _Site | None) -> list[_Site]:
    sites, last_declaration = [], -1
    for index, s in enumerate(stmts):
        sites.append(_Site(stmts, index, outer, last_declaration))
        if _declares_variable(s):
            last_declaration = index
    return sites


def _may_leave(keyword: str, site: _Site, labeled: nodes.Labeled, target: _Site) -> bool:
    return isinstance(labeled.stmt, BREAKABLE if keyword == "break" else LOOPS) and target in site.outwards()


def _check_goto(cx: Context, name: nodes.Ident, site: _Site, target: _Site) -> None:
    start = next((outer for outer in site.outwards() if outer.stmts is target.stmts), None)
    if start is None:
        cx.error(name.pos, Code.JUMP_INTO_BLOCK, "goto %s jumps into block", name)
    elif start.index < target.last_declaration:
        line = cx.unit.reporter.fileset.position(_unlabeled(target.stmts[target.last_declaration]).pos).line
        cx.error(name.pos, Code.JUMP_OVER_DECL, "goto %s jumps over variable declaration at line %d", name, line)


def _unlabeled(s: nodes.Stmt) -> nodes.Stmt:
    while isinstance(s, nodes.Labeled):
        s = s.stmt
    return s


def _declares_variable(s: nodes.Stmt) -> bool:
    s = _unlabeled(s)
    if isinstance(s, nodes.DeclStmt):
        return s.decl.keyword == "var"
    return isinstance(s, nodes.Assign) and s.op == ":="
