"""Runs LR tables over tokens. It does the job of ply's own driver, in a fraction of the time."""

from __future__ import annotations

from operator import length_hint

from gotool.syntax.scanner import END, Mistake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gotool.syntax.rules import Row, Tables
    from gotool.syntax.scanner import Tokens

#: Symbols on the stack. A level of nesting takes from one of them to about ten.
MAX_DEPTH = 10_000


class Automaton:
    """`states[: top + 1]` is the stack, and `values[i]` belongs to the symbol that led to `states[i]`."""

    __slots__ = ("_kinds", "_values", "states", "tables", "tokens", "top", "values")

    def __init__(self, tables: Tables, tokens: Tokens, goal: str) -> None:
        self.tables = tables
        self.tokens = tokens
        start = tables.rows[0]
        # Full-size lists, since indexing beats appending and an IndexError then enforces the limit for free.
        size = min(MAX_DEPTH, 3 * len(tokens.kinds) + 3)
        self.states: list[Row] = [start] * size
        self.values: list[Any] = [None] * size
        self.top = 1
        self.states[1] = tables.rows[start[goal]]
        self._kinds = iter(tokens.kinds)
        self._values = iter(tokens.values)

    @property
    def index(self) -> int:
        """Which token was read last."""
        return len(self.tokens.kinds) - length_hint(self._kinds) - 1

    def symbols(self) -> list[str]:
        """The token kind or `<rule>` at each level of the stack."""
        return [self.tables.symbols.get(id(state), "") for state in self.states[: self.top + 1]]

    def resume(self, top: int, index: int) -> int:
        """Cut the stack down to `top`, and make the token at `index` the next to be read. Returns the index."""
        self.top = top
        for iterator in self._kinds, self._values:
            iterator.__setstate__(index)  # type: ignore[union-attr]
        return index

    def run(self) -> bool:
        """Go on until the goal is in `values[1]`, or return False at a token that does not fit."""
        rows, reductions = self.tables.rows, self.tables.reductions
        states, values, top = self.states, self.values, self.top
        state = states[top]
        try:
            for kind, value in zip(self._kinds, self._values, strict=False):
                while (move := state[kind]) < 0:
                    name, size, action = reductions[-move]
                    if size == 1:
                        if action is not None:
                            values[top] = action(values[top])
                    elif size == 3:
                        top -= 2
                        if action is not None:
                            values[top] = action(values[top], values[top + 1], values[top + 2])
                    else:
                        top -= size - 1
                        if action is not None:
                            values[top] = action(*values[top : top + size])
                        elif not size:
                            values[top] = None
                    state = states[top] = rows[states[top - 1][name]]
                top += 1
                state = states[top] = rows[move]
                values[top] = value
        except KeyError:
            return False
        except IndexError:
            raise TooDeep(self.tokens.pos(self.index), "exceeded max nesting depth", _DEPTH_NOTE) from None
        finally:
            self.top = top
        return kind == END


class TooDeep(Mistake):
    """The stack is full."""


_DEPTH_NOTE = f"the limit is {MAX_DEPTH:,} open brackets, operators and other unfinished parts"
