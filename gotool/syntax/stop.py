"""The parser where it has stopped: what is on its stack, and what could have come next."""

from __future__ import annotations

from bisect import bisect_left

from gotool.syntax.scanner import CLOSERS, TYPE_PARAMS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.syntax.automaton import Automaton

CLOSER_OF = {"(": ")", "[": "]", "{": "}", TYPE_PARAMS: "]"}
_DECLARATION_KEYWORDS = ("const", "func", "import", "type", "var")


class Bracket:
    """One that is still open."""

    __slots__ = ("kind", "level", "pos")

    def __init__(self, kind: str, pos: int, level: int) -> None:
        self.kind = kind
        self.pos = pos
        self.level = level  #: its place on the stack


class Stop:
    def __init__(self, automaton: Automaton) -> None:
        self.automaton = automaton
        self.tokens = automaton.tokens
        self.index = automaton.index  #: of the token that does not fit
        self.kind = self.tokens.kinds[self.index]
        self.states = automaton.states[: automaton.top + 1]
        self.values = automaton.values[: automaton.top + 1]
        self.symbols = automaton.symbols()
        self.brackets: list[Bracket] = []  #: outermost first
        for level, symbol in enumerate(self.symbols):
            if symbol in CLOSER_OF:
                self.brackets.append(Bracket(symbol, self.values[level], level))
            elif symbol in CLOSERS:
                self.brackets.pop()
        #: The index of a keyword that seems to start a top-level declaration, although a bracket is open.
        self.stray_declaration = self._find_stray_declaration() if self.brackets else None

    def fits(self, kind: str) -> bool:
        """Whether a token of this kind could come next."""
        tables, states = self.automaton.tables, list(self.states)
        while (move := states[-1].get(kind)) is not None and move < 0:
            name, size, _ = tables.reductions[-move]
            del states[len(states) - size :]
            states.append(tables.rows[states[-1][name]])
        return move is not None

    @property
    def at_top_level(self) -> bool:
        return self.fits("import")

    def starts_declaration(self, index: int) -> bool:
        """Whether a token is the keyword of a declaration, in the first column."""
        tokens = self.tokens
        return tokens.kinds[index] in _DECLARATION_KEYWORDS and tokens.text[tokens.pos(index) - tokens.base - 1] == "\n"

    def _find_stray_declaration(self) -> int | None:
        """The start of a method reads as a function type, so the parser may stop well after its keyword."""
        tokens = self.tokens
        if self.starts_declaration(self.index):
            return self.index
        line = tokens.text.find("\nfunc ", self.brackets[0].pos - tokens.base, tokens.pos(self.index) - tokens.base)
        keyword = bisect_left(range(self.index), tokens.base + line + 1, key=tokens.pos)
        return keyword if line >= 0 and tokens.pos(keyword) == tokens.base + line + 1 else None
