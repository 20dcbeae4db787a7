"""Sets the parser going again after a syntax error, to find the next.

It resumes after the statement, field or spec that has the error, if the brackets up to there match; and otherwise at
the next declaration that starts a line. Missing an error is better than inventing one.
"""

from __future__ import annotations

from gotool.syntax.automaton import TooDeep
from gotool.syntax.expectations import explain
from gotool.syntax.scanner import CLOSERS, END, MAX_MISTAKES, Mistake
from gotool.syntax.stop import CLOSER_OF, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.syntax.automaton import Automaton
    from gotool.syntax.scanner import Tokens

# After one of these on the stack, the parser stands between the items of a list.
_TOP_LEVEL = "<decls>"
_LISTS = (_TOP_LEVEL, "<stmts>", "_ended>")


def find_mistakes(automaton: Automaton) -> list[Mistake]:
    """The scanner's mistakes and the parser's, in order, and at most one a line."""
    found = list(automaton.tokens.mistakes)
    resumed = 0
    dropped_part = False  # of this declaration, which may have held a brace too many or too few
    for _ in range(MAX_MISTAKES):
        refusal = None
        try:
            if automaton.run():
                break
        except TooDeep as mistake:
            found.append(mistake)
            break
        except Mistake as mistake:
            refusal = mistake
            automaton.top -= 1  # drop the construct that its rule refused
        stop = Stop(automaton)
        unbalanced = stop.stray_declaration is not None
        if refusal and not unbalanced:
            found.append(refusal)
        elif not ((found and stop.kind == END) or (dropped_part and (unbalanced or stop.at_top_level))):
            found.append(explain(stop))
        in_list = _resume_in_list(stop, resumed + 1)
        dropped_part = bool(in_list)
        if not (resumed := in_list or _resume_at_top_level(stop, resumed + 1)):
            break
    return _first_of_each_line(found, automaton.tokens)[:MAX_MISTAKES]


def _resume_in_list(stop: Stop, floor: int) -> int:
    """The index of the token from which the parser goes on, no lower than `floor`; 0 if there is no safe one."""
    level = max((level for level, symbol in enumerate(stop.symbols) if symbol.endswith(_LISTS)), default=0)
    if not level or stop.symbols[level] == _TOP_LEVEL or stop.stray_declaration is not None:
        return 0
    awaited = [CLOSER_OF[bracket.kind] for bracket in stop.brackets if bracket.level > level]
    for index in range(stop.index, len(stop.tokens.kinds)):
        kind = stop.tokens.kinds[index]
        # A semicolon that is written out will not do: it may be in the header of a `for` or an `if`.
        if not awaited and (kind in CLOSERS or stop.tokens.is_newline(index)):
            following = index + (kind == ";")
            return stop.automaton.resume(level, following) if following >= floor else 0
        if stop.starts_declaration(index) or (kind in CLOSERS and kind != awaited.pop()):
            break
        if kind in CLOSER_OF:
            awaited.append(CLOSER_OF[kind])
    return 0


def _resume_at_top_level(stop: Stop, floor: int) -> int:
    first = max(floor, stop.stray_declaration or stop.index)
    index = next(filter(stop.starts_declaration, range(first, len(stop.tokens.kinds))), 0)
    return stop.automaton.resume(stop.symbols.index(_TOP_LEVEL), index) if index and _TOP_LEVEL in stop.symbols else 0


def _first_of_each_line(mistakes: list[Mistake], tokens: Tokens) -> list[Mistake]:
    """The scanner's come first in the list, and so win: they are the cause of what the parser finds there."""
    by_line: dict[int, Mistake] = {}
    for mistake in mistakes:
        by_line.setdefault(tokens.text.rfind("\n", 0, mistake.pos - tokens.base), mistake)
    return [by_line[line] for line in sorted(by_line)]
