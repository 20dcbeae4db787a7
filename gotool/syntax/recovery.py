"""Says what is wrong where the parser stops."""

from __future__ import annotations

from gotool.syntax.scanner import Mistake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.syntax.automaton import Automaton


def find_mistakes(automaton: Automaton) -> list[Mistake]:
    tokens = automaton.tokens
    try:
        if tokens.mistakes or automaton.run():
            return tokens.mistakes
    except Mistake as mistake:
        return [mistake]
    return [Mistake(tokens.pos(automaton.index), f"syntax error: unexpected {tokens.kinds[automaton.index]}")]
