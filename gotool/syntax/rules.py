"""A notation for grammar rules, and their LALR(1) tables, which ply.yacc builds and the cache keeps.

A rule is written `name: symbols | symbols`, with terminals that are not in capitals in quotes. Its action is a function
that takes one argument for each symbol. An alternative may end with `%prec TERMINAL`, as in yacc.

A rule whose text has `@` in it stands for two: one with the `@` removed, and one with `header_` in its place.
"""

from __future__ import annotations

from functools import cached_property

from gotool import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any, TypeVar

    Action = Callable[..., object]
    AnyAction = TypeVar("AnyAction", bound=Action)
    Precedence = Sequence[tuple[str, ...]]
    #: What a state does on each token kind or `<rule>`: go to the state n, or reduce by the production -n.
    Row = dict[str, int]

_TABLE_FORMAT = 2


class Rules:
    """The rules of one part of a grammar."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.actions: list[Action | None] = []

    def __call__(self, *texts: str) -> Callable[[AnyAction], AnyAction]:
        """Decorates the action of some rules."""

        def add(action: AnyAction) -> AnyAction:
            self.texts += texts
            self.actions += [action] * len(texts)
            return action

        return add

    def passing(self, *texts: str) -> None:
        """Adds rules whose value is that of their first symbol, or None if they are empty."""
        self.texts += texts
        self.actions += [None] * len(texts)


class Tables:
    """An LR automaton. State 0 is the first, and reduction 0 accepts."""

    def __init__(self, parts: Sequence[Rules], precedence: Precedence) -> None:
        """The first rule is the start. `precedence` lists an associativity and terminals, loosest first."""
        texts = [text for part in parts for text in part.texts]
        actions = [action for part in parts for action in part.actions]
        key = (_TABLE_FORMAT, texts, precedence)
        built = cache.load("grammar", "go", key)
        if built is None:
            built = _build(texts, precedence)
            cache.store("grammar", "go", key, built)
        self.rows: list[Row] = built[0]
        #: the name, the number of symbols and the action of each production
        self.reductions: list[tuple[str, int, Any]] = [(name, size, actions[rule]) for name, size, rule in built[1]]

    @cached_property
    def symbols(self) -> dict[int, str]:
        """The one symbol that leads to each state, by the `id` of its row."""
        return {id(self.rows[move]): symbol for row in self.rows for symbol, move in row.items() if move > 0}


def _productions(text: str) -> Iterator[tuple[str, list[str]]]:
    for variant in dict.fromkeys([text.replace("@", ""), text.replace("@", "header_")]):
        name, *words = variant.split()
        symbols: list[str] = []
        for word in [*words, "|"]:
            if word == "|":
                yield name.removesuffix(":"), symbols
                symbols = []
            else:
                symbols.append(word)


def _build(texts: list[str], precedence: Precedence) -> tuple[list[Row], list[tuple[str, int, int]]]:
    from sys import intern

    from ply import yacc

    productions = [(rule, *production) for rule, text in enumerate(texts) for production in _productions(text)]
    words = {word for _, _, symbols in productions for word in symbols}
    # ply takes only identifiers as the names of terminals.
    aliases = {word: "T_" + word.encode().hex() for word in words if word[0] == "'"}
    grammar = yacc.Grammar([*aliases.values(), *(word for word in words if word.isupper())])
    for level, (associativity, *terminals) in enumerate(precedence, 1):
        for terminal in terminals:
            grammar.set_precedence(aliases.get(terminal, terminal), associativity, level)
    for rule, name, symbols in productions:
        grammar.add_production(name, [aliases.get(word, word) for word in symbols], line=rule)
    grammar.set_start()
    table = yacc.LRGeneratedTable(grammar, "LALR")
    assert not table.sr_conflicts and not table.rr_conflicts, (table.sr_conflicts, table.rr_conflicts)

    keys = {name: f"<{name}>" for name in grammar.Nonterminals}
    keys |= {alias: word.strip("'") for word, alias in aliases.items()}
    rows = [
        {intern(keys.get(symbol, symbol)): move for symbol, move in (moves | table.lr_goto[state]).items()}
        for state, moves in table.lr_action.items()
    ]
    return rows, [(intern(f"<{each.name}>"), each.len, each.line) for each in grammar.Productions]
