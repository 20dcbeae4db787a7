"""Sets the parser going again after a syntax error, to find the next.

It resumes after the statement, field or spec that has the error, if the brackets up to there match; and otherwise at
the next declaration that starts a line. Missing an error is better than inventing one.
"""

from __future__ import annotations

from gotool.syntax.automaton import TooDeep
from gotool.syntax.expectations import explain
from gotool.syntax.scanner import CLOSERS, END, MAX_MISTAKES, NAME, Mistake
from gotool.syntax.stop import CLOSER_OF, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.syntax.automaton import Automaton
    from gotool.syntax.nodes import Decl, Ident
    from gotool.syntax.scanner import Tokens

    #: The position of a file's keyword `package`, the package's name, and the declarations.
    Parts = tuple[int, Ident, list[Decl]]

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
            if automaton.symbols()[-1] != _TOP_LEVEL:  # a misplaced import leaves the declarations before it sound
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


def salvage(automaton: Automaton) -> Parts | None:
    """What `find_mistakes` parsed of a file, wherever it stopped. None if it did not get past the package clause."""
    whole, keyword, name, _, decls = (automaton.values + [None] * 5)[1:6]
    if whole is not None:
        parts: Parts = whole
        return parts
    symbols = automaton.symbols()
    if symbols[2:4] != ["package", NAME]:
        return None
    last = [automaton.values[6]] if _end_of_items(symbols, 5) > 5 else []
    return keyword, name, [*(decls or ()), *last]


def _end_of_items(symbols: list[str], level: int) -> int:
    """The level of a list, or the top of the stack if only a whole item and its semicolon lie above the list.

    That item is sound. It has not joined the list yet only because the token after it did not fit.
    """
    return level + 2 if symbols[level + 2 :] == [";"] and symbols[level + 1].startswith("<") else level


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
            return stop.automaton.resume(_end_of_items(stop.symbols, level), following) if following >= floor else 0
        if stop.starts_declaration(index) or (kind in CLOSERS and kind != awaited.pop()):
            break
        if kind in CLOSER_OF:
            awaited.append(CLOSER_OF[kind])
    return 0


def _resume_at_top_level(stop: Stop, floor: int) -> int:
    first = max(floor, stop.stray_declaration or stop.index)
    index = next(filter(stop.starts_declaration, range(first, len(stop.tokens.kinds))), 0)
    if not index or _TOP_LEVEL not in stop.symbols:
        return 0
    return stop.automaton.resume(_end_of_items(stop.symbols, stop.symbols.index(_TOP_LEVEL)), index)


def _first_of_each_line(mistakes: list[Mistake], tokens: Tokens) -> list[Mistake]:
    """The scanner's come first in the list, and so win: they are the cause of what the parser finds there."""
    by_line: dict[int, Mistake] = {}
    for mistake in mistakes:
        by_line.setdefault(tokens.text.rfind("\n", 0, mistake.pos - tokens.base), mistake)
    return [by_line[line] for line in sorted(by_line)]
