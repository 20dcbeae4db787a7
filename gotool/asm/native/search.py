"""Finds the word for one instruction in the CPU's own syntax.

capstone only disassembles, and our rows only know Go's syntax. But a row says where each register and number goes. So
we put the line's values into the fields of the rows that its mnemonic suggests, in every order, until capstone reads
the word back as the line. Three kinds of search follow each other, the cheapest first:

1. Each value goes into at most one field. That finds most instructions.
2. The same, with stand-ins for the values, which are then exchanged for the real ones. That finds `or 3,4,4`, which
   capstone shows as `mr 3,4`, by way of `or 7,2,10`.
3. A value may go into several fields, and a field may hold what the line only implies. That finds `mr 3,4`.
"""

from __future__ import annotations

import functools
from itertools import islice

from gotool.arch import TARGETS
from gotool.arch.disassembler import disassembler
from gotool.asm.native.aliases import is_plain_register, parts_of, row_names, values_of
from gotool.isa.fields import Immediate, Keyword
from gotool.obj.addr import BRANCH, CONSTANT, FLOAT, MEMORY, REGISTER, Addr, branch, constant, signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from gotool.arch.base import Backend
    from gotool.arch.native import Statement, Syntax
    from gotool.isa.fields import Field
    from gotool.isa.row import Row

    #: The bits that one field gets, the place in the statement that they come from, and which reading of it they are.
    _Choice = tuple[int, int, int]

_MOST_TOKENS = 32
_MOST_WORDS = 70_000  # tried in one search of one row
_SMALL_ROW = 13  # free bits
_NOWHERE = -1
_STAND_INS = (7, 2, 10, 13, 20, 24)
_PAGE = 4096


@functools.cache
def syntax_of(backend: Backend) -> Syntax:
    made: Syntax = __import__(f"gotool.arch.{TARGETS[backend.arch]}.native", fromlist=["SYNTAX"]).SYNTAX(backend)
    return made


@functools.lru_cache(maxsize=1 << 14)
def find_word(backend: Backend, text: str, address: int = 0) -> int | None:
    """The instruction that a line stands for, or None. A branch's target is an address, as capstone shows it."""
    syntax = syntax_of(backend)
    written = syntax.read(text)
    if len(written) > _MOST_TOKENS or not str(written[0])[:1].isalpha():
        return None
    statements = [written, *syntax.synonyms(written)]
    for statement in statements:
        if (word := syntax.encode(statement, address)) is not None:
            return word
    searches = [_Search(syntax, statement, address) for statement in statements]
    methods = (_Search.directly, _Search.under_alias, _Search.with_stand_ins, _Search.with_implied_values)
    return next((word for method in methods for search in searches if (word := method(search)) is not None), None)


def is_text_of(backend: Backend, word: int, text: str, address: int = 0) -> bool:
    """Whether a line is capstone's for a word, but for its spelling. This is quick, and needs no row."""
    syntax, printed = syntax_of(backend), disassembler(backend).text(backend.to_bytes(word), address)
    return bool(printed) and syntax.agree(syntax.read(text), syntax.read(printed))


def rows_for(backend: Backend, mnemonic: str) -> list[Row]:
    """The rows that capstone may show under a mnemonic."""
    names = dict.fromkeys([mnemonic, *row_names(syntax_of(backend)).get(mnemonic, ())])
    return [row for name in names for row in backend.table.named(name) if "alias" not in row.traits]


class _Search:
    def __init__(self, syntax: Syntax, statement: Statement, address: int) -> None:
        self._syntax, self._statement, self._address = syntax, statement, address
        self._backend, self._mnemonic = syntax.backend, str(statement[0])
        self._text_of = disassembler(syntax.backend).text
        #: The places of the registers, each of which must go into some field. Only the first of a list does.
        self._registers = {at for at, token in enumerate(statement) if isinstance(token, tuple) and token[0]}
        if "{" in statement and "}" in statement:
            self._registers -= set(range(statement.index("{") + 2, statement.index("}")))
        #: What capstone's text must contain. Looking for these spares reading most texts.
        self._clues = [token for token in statement[1:] if isinstance(token, str) and token not in ("hs", "lo", "lsl")]

    def directly(self) -> int | None:
        """Search the rows of the mnemonic's own name, which are known without the cache."""
        return self._first(row for row in self._backend.table.named(self._mnemonic) if "alias" not in row.traits)

    def under_alias(self) -> int | None:
        return self._first(row for row in rows_for(self._backend, self._mnemonic) if row.name != self._mnemonic)

    def with_stand_ins(self) -> int | None:
        for statement in self._with_stand_ins():
            other = _Search(self._syntax, statement, self._address)
            for row in rows_for(self._backend, self._mnemonic):
                for word, choices in other._matches(row, other._choices(row), is_exclusive=True):
                    if (exchanged := self._exchange(row, word, choices, statement)) is not None:
                        return exchanged
        return None

    def with_implied_values(self) -> int | None:
        for row in rows_for(self._backend, self._mnemonic):
            for choices in self._wider_choices(row):
                for word, _ in self._matches(row, choices, is_exclusive=False):
                    return word
        return None

    def _first(self, rows: Iterable[Row]) -> int | None:
        return next((word for row in rows for word, _ in self._matches(row, self._choices(row), True)), None)

    def _with_stand_ins(self) -> Iterator[Statement]:
        """The statement with its first values replaced: as many as can be, and then fewer."""
        tokens, statements = list(self._statement), []
        places = [at for at, token in enumerate(tokens) if isinstance(token, tuple)]
        for at, stand_in in zip(places, _STAND_INS, strict=False):
            bank = tokens[at][0]
            if (bank, stand_in) in self._syntax.names.values() or not bank:
                tokens[at] = bank, stand_in
                statements.append(tuple(tokens))
        return reversed(statements)

    def _exchange(self, row: Row, word: int, choices: Sequence[_Choice], found: Statement) -> int | None:
        """A word that was found for a statement with stand-ins, with the real values in their places."""
        replaced = {at for at, token in enumerate(found) if token != self._statement[at]}
        if not replaced <= {place for _, place, _ in choices}:
            return None
        for part, (_, place, reading) in zip(parts_of(row)[0], choices, strict=True):
            if place in replaced:
                operands = self._readings(part, place)
                operand = operands[reading] if reading < len(operands) else None
                if not operand or (bits := part.encode(operand)) is None:
                    return None
                word = word & ~part.mask | bits
        return word if row.decode(word) is not None and self._text_of(self._backend.to_bytes(word)) else None

    def _readings(self, part: Field, place: int) -> Sequence[Addr | None]:
        """The operands that a token may be, for a field."""
        token = self._statement[place]
        if isinstance(token, str):
            names = part.values if isinstance(part, Keyword) else ()
            return [Addr(part.kind, suffix=name) for name in names if name.lower() == token]
        if part.kind == REGISTER:
            return [register.operand if register else None for register in self._syntax.registers(token)]
        bank, value = token
        if part.kind == FLOAT and not bank:
            return [Addr(FLOAT, real=float(value))]
        if bank or not isinstance(value, int):
            return ()
        if part.kind == BRANCH:
            return branch(value - self._address), branch(value - self._address // _PAGE * _PAGE)
        # capstone shows some numbers of 16 or 32 bits as signed and some as unsigned.
        readings = value, value & 0xFFFFFFFF, signed(value, 32), signed(value, 16)
        return list(map(constant, readings)) if part.kind == CONSTANT else ()

    def _given(self, part: Field) -> list[_Choice]:
        choices: dict[tuple[int, int], _Choice] = {}
        for place in range(1, len(self._statement)):
            for reading, operand in enumerate(self._readings(part, place)):
                if operand and (bits := part.encode(operand)) is not None:
                    choices.setdefault((bits, place), (bits, place, reading))
        return list(choices.values())

    def _choices(self, row: Row) -> list[list[_Choice]]:
        """For each part of a row, what the statement offers. A number that is left out is zero."""
        zero = [(0, _NOWHERE, 0)]
        return [self._given(part) + (zero if part.kind == CONSTANT else []) for part in parts_of(row)[0]]

    def _wider_choices(self, row: Row) -> Iterator[list[list[_Choice]]]:
        """Any part may also be all zeros or all ones. Then each number in turn may be anything."""
        parts = parts_of(row)[0]
        choices = [[*self._given(part), (0, _NOWHERE, 0), (part.mask, _NOWHERE, 0)] for part in parts]
        yield choices
        for at, part in enumerate(parts):
            if _may_be_recast(part, row):
                yield [*choices[:at], [(bits, _NOWHERE, 0) for bits in values_of(part.mask)], *choices[at + 1 :]]

    def _matches(
        self, row: Row, choices: list[list[_Choice]], is_exclusive: bool
    ) -> Iterator[tuple[int, tuple[_Choice, ...]]]:
        """The words that capstone reads as the statement, each with the choices that made it."""
        parts, others = parts_of(row)
        endings, seen = values_of(others), set()
        # capstone shows a few of Go's numbers as registers. Such a row is small, and needs no pruning.
        required = self._registers if row.mask.bit_count() < 8 * row.size - _SMALL_ROW else set()
        made = _combine(row.bits, 0, (), list(zip(parts, choices, strict=True)), required, is_exclusive)
        for start, chosen in islice(made, _MOST_WORDS // len(endings)):
            if start not in seen:
                seen.add(start)
                for word in (start | bits for bits in endings):
                    # capstone also has a text for some words that are not valid, such as `mfocrf` with a full mask.
                    if self._is_match(word) and row.decode(word) is not None:
                        yield word, chosen

    def _is_match(self, word: int) -> bool:
        text = self._text_of(self._backend.to_bytes(word), self._address).lower()
        if not text.startswith(self._mnemonic) or not all(map(text.__contains__, self._clues)):
            return False
        return self._syntax.agree(self._statement, self._syntax.read(text))


def _may_be_recast(part: Field, row: Row) -> bool:
    """Whether capstone may show a part as something other than its value: in the mnemonic, say, or as a name."""
    in_addresses = [each for field in row.fields if field.kind == MEMORY for each in field.parts()]
    if is_plain_register(part) or part.kind == BRANCH or part in in_addresses:
        return False
    is_system_operand = len(row.fields) <= 2 and (isinstance(part, Immediate) or part.kind == REGISTER)
    return part.mask.bit_count() <= (15 if is_system_operand else 8)


def _combine(
    word: int,
    owned: int,
    chosen: tuple[_Choice, ...],
    rest: list[tuple[Field, list[_Choice]]],
    unused: set[int],
    is_exclusive: bool,
) -> Iterator[tuple[int, tuple[_Choice, ...]]]:
    """Each way to take one choice for every part, so that no place stays `unused`. Shared bits must agree."""
    if len(unused) > sum(part.kind == REGISTER for part, _ in rest):
        return
    if not rest:
        yield word, chosen
        return
    (part, choices), *rest = rest
    taken = {place for _, place, _ in chosen} - {_NOWHERE} if is_exclusive else ()
    for choice in choices:
        bits, place, _ = choice
        if place not in taken and not (word ^ bits) & owned & part.mask:
            yield from _combine(word | bits, owned | part.mask, (*chosen, choice), rest, unused - {place}, is_exclusive)
