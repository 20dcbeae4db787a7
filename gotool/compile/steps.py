"""The steps of a package's initialisation: what each one reaches, and the order that they run in."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import groupby

from gotool.checker.components import components
from gotool.compile.usage import Usage
from gotool.source import SourceError
from gotool.syntax import nodes
from gotool.syntax.scanner import COMMENT_PATTERN, QUOTED_PATTERN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import TypeVar

    from gotool.compile.sources import Unit
    from gotool.packages.buildable.directives import Directive
    from gotool.types.objects import Func, Var

    Node = TypeVar("Node")

NAME = re.compile(rf"(?:{COMMENT_PATTERN}|{QUOTED_PATTERN}|\d\w*)|(\w+)")


class Code:
    """A function, a method or an initialiser."""

    def __init__(
        self, unit: Unit, node: nodes.Node, variables: Sequence[Var] = (), function: Func | None = None
    ) -> None:
        self.unit = unit
        self.node = node
        self.variables = variables  #: those that an initialiser sets
        self.function = function
        self.value = node if isinstance(node, nodes.Expr) else None
        self.text = unit.text(node)
        self.may_call = "(" in self.text  #: if not, it sets only its own variables
        self.embeds: list[Directive] = []  #: the `//go:embed` lines that take the place of an initialiser

    @cached_property
    def names(self) -> set[str]:
        return set(NAME.findall(self.text))

    @cached_property
    def is_valid(self) -> bool:
        """Whether the code has no errors. It is type-checked when this is first asked."""
        try:
            if isinstance(self.node, nodes.FuncDecl):
                self.unit.body(self.node)
            elif self.value:
                self.unit.check_value(self.variables[0], self.value)
        except SourceError:
            return False
        return not self.unit.errors_in(self.node)

    @cached_property
    def usage(self) -> Usage | None:
        """How the code uses variables. None if it has errors, so that what it does is unknown."""
        if not self.is_valid:
            return None
        usage = Usage(self.unit.info, lambda type: type)
        if self.function and isinstance(self.node, nodes.FuncDecl):
            if body := self.unit.body(self.node):
                usage.walk_function(self.node, self.function.type, body)
        else:
            usage.visit(self.node)
        return usage

    @cached_property
    def runs_code(self) -> bool:
        """Whether it calls anything. An initialiser without a call may name functions, but runs none."""
        return bool(self.function or (self.may_call and (not self.usage or self.node in self.usage.with_calls)))

    def changes(self, name: str) -> bool:
        return name in self.names and (not self.usage or any(each.name == name for each in self.usage.changed))

    def leaks(self, name: str) -> bool:
        return name in self.names and (not self.usage or any(each.name == name for each in self.usage.leaked))


Step = Code  #: an initialiser or an `init` function, as one step of a `Plan`


def _groups(roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]]) -> list[list[Node]]:
    """The strongly connected components that the roots lead to, each after those that it leads to."""
    numbers = components(roots, successors)
    return [list(members) for _, members in groupby(numbers, numbers.__getitem__)]


class Reach:
    """Which of the steps that may call something can come to each name and each piece of code.

    A set of steps is an integer with a bit for each, so that one pass over the graph serves them all.
    """

    def __init__(self, steps: Iterable[Step], successors: Callable[[Code | str], Iterable[Code | str]]) -> None:
        self._steps = [step for step in steps if step.may_call]
        self.bits = {step: 1 << number for number, step in enumerate(self._steps)}
        self.sets: dict[Code | str, int] = {step: bit for step, bit in self.bits.items()}  # noqa: C416
        self.users: dict[str, list[Code]] = {}  #: the code among that which has each name in its text
        for group in reversed(_groups(list(self.sets), successors)):
            reaching = 0
            for node in group:
                reaching |= self.sets.get(node, 0)
            for node in group:
                for each in (node, *successors(node)):
                    self.sets[each] = self.sets.get(each, 0) | reaching
                    if isinstance(node, Code) and isinstance(each, str):
                        self.users.setdefault(each, []).append(node)

    def has(self, step: Step, name: str) -> bool:
        return bool(self.sets.get(name, 0) & self.bits[step])

    def set_of(self, steps: Iterable[Step]) -> int:
        return sum(map(self.bits.__getitem__, steps))

    def members(self, steps: int) -> Iterator[Step]:
        while steps:
            lowest = steps & -steps
            steps ^= lowest
            yield self._steps[lowest.bit_length() - 1]


class Order:
    """The spec's order of variables: repeatedly take the earliest one that waits for no other.

    That order is given by a rank for each variable, which depends only on what the variable refers to. Once the last
    of those is set, the variable waits only for earlier variables that are ready too. So its rank is that of the last,
    without the positions that are before its own, and then its own position:

        var a = b  // at 1, with the rank (3, 1)
        var c = 0  // at 2, with the rank (2,)
        var b = 0  // at 3, with the rank (3,)

    A function has the rank of the last variable that it refers to.
    """

    def __init__(self, referenced: Callable[[Code], Iterable[Code]]) -> None:
        self._referenced = referenced
        self._ranks: dict[Code, tuple[int, ...]] = {}

    def sort(self, steps: list[Step]) -> None:
        ranks = self._ranks
        for group in _groups([step for step in steps if step not in ranks], self._unranked):
            rank = max((ranks.get(each, ()) for code in group for each in self._referenced(code)), default=())
            # A group with a variable and anything else is a cycle, which Go refuses.
            for pos in sorted(code.variables[0].pos for code in group if code.value):
                kept = len(rank)
                while kept and rank[kept - 1] < pos:
                    kept -= 1
                rank = (*rank[:kept], pos)
            ranks.update(dict.fromkeys(group, rank))
        steps.sort(key=ranks.__getitem__)

    def _unranked(self, code: Code) -> Iterator[Code]:
        return (each for each in self._referenced(code) if each not in self._ranks)
