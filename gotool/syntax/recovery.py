"""Sets the parser going again after a syntax error, to find the next.

It resumes after the statement, field or spec that has the error, if the brackets up to there match; and otherwise at
the next declaration that starts a line. Missing an error is better than inventing one.
"""

from __future__ import annotations

from gotool.syntax.automaton import TooDeep
from gotool.syntax.expectations import CLOSER_OF, Stop
from gotool.syntax.scanner import CLOSERS, END, MAX_MISTAKES, Mistake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.syntax.automaton import Automaton
    from gotool.syntax.scanner import Tokens

# After one of these on the stack, the parser stands between the items of a list.
_TOP_LEVEL = "<decls>"
_LISTS = (_TOP_LEVEL, "<stmts>", "_ended>")


def find_mistakes(automaton: Automaton) -> list[Mistake]:
    """The scanner's mistakes and the parser's, in order, and at most one a line."""
    tokens = automaton.tokens
    found = list(tokens.mistakes)
    resumed = 0
    trust_braces = True  # which a dropped statement may have had one too many or too few of
    for _ in range(MAX_MISTAKES):
        try:
            if automaton.run():
                break
            stop = Stop(automaton)
            if (trust_braces and not (found and stop.kind == END)) or not stop.suggests_unbalanced_braces():
                found.append(stop.explain())
        except TooDeep as mistake:
            found.append(mistake)
            break
        except Mistake as mistake:
            automaton.top -= 1  # drop the construct that was refused
            stop = Stop(automaton)
            if stop.at_declaration is None or trust_braces:
                found.append(mistake if stop.at_declaration is None else stop.explain())
        in_list = _resume_in_list(stop, resumed + 1)
        trust_braces = not in_list
        if not (resumed := in_list or _resume_at_top_level(stop, resumed + 1)):
            break
    return _first_of_each_line(found, tokens)[:MAX_MISTAKES]


def _resume_in_list(stop: Stop, floor: int) -> int:
    """The index of the token from which the parser goes on, no lower than `floor`; 0 if there is no safe one."""
    automaton, kinds = stop.automaton, stop.tokens.kinds
    top = automaton.top
    while top and not stop.symbol(top).endswith(_LISTS):
        top -= 1
    if not top or stop.symbol(top) == _TOP_LEVEL or stop.at_declaration is not None:
        return 0
    awaited = [CLOSER_OF[stop.symbol(at)] for at in stop.open_brackets(top + 1)]
    for index in range(stop.index, len(kinds)):
        kind = kinds[index]
        # A semicolon that is written out will not do: it may be in the header of a `for` or an `if`.
        if not awaited and (kind in CLOSERS or stop.tokens.is_newline(index)):
            resume = index + (kind == ";")
            return automaton.resume(top, resume) if resume >= floor else 0
        if stop.starts_declaration(index) or (kind in CLOSERS and kind != awaited.pop()):
            break
        if kind in CLOSER_OF:
            awaited.append(CLOSER_OF[kind])
    return 0


def _resume_at_top_level(stop: Stop, floor: int) -> int:
    automaton = stop.automaton
    top = next((at for at in range(automaton.top + 1) if stop.symbol(at) == _TOP_LEVEL), None)
    first = max(floor, stop.index if stop.at_declaration is None else stop.at_declaration)
    index = next(filter(stop.starts_declaration, range(first, len(stop.tokens.kinds))), None)
    return 0 if top is None or index is None else automaton.resume(top, index)


def _first_of_each_line(mistakes: list[Mistake], tokens: Tokens) -> list[Mistake]:
    """The scanner's come first in the list, and so win: they are the cause of what the parser finds there."""
    by_line: dict[int, Mistake] = {}
    for mistake in mistakes:
        by_line.setdefault(tokens.text.rfind("\n", 0, mistake.pos - tokens.base), mistake)
    return [by_line[line] for line in sorted(by_line)]
