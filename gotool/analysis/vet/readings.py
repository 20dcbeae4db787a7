"""Reads the comment beside a WORD as an instruction, in Go's syntax or the CPU's own, if it is one."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import chain

from gotool.arch.idioms import idioms_of
from gotool.asm.listing import native_syntax
from gotool.asm.native.search import find_word, is_text_of, syntax_of
from gotool.asm.operands import OperandParser
from gotool.asm.tokens import tokenize
from gotool.obj.addr import BRANCH
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.arch.base import Backend
    from gotool.arch.native import Statement

_GROUP = r"(?:\[[^][]*\]|\{[^{}]*\}|\([\w, .<]*\))"
_OPERAND = rf"(?:(?i:lsl|lsr|asr|ror|msl|mul|[su]xt[bhwx]) +)?(?:[\w#$%.<>@/!+-]|{_GROUP})++"
#: A mnemonic and its operands. A remark may follow, but only after a gap or a mark that sets it apart.
_INSTRUCTION = re.compile(
    rf"\s*(?P<mnemonic>[A-Za-z][\w.]*)\s+(?P<operands>{_OPERAND}(?:\s*,\s*{_OPERAND})*+)"
    r"(?:\s*$|\s\s|\t|\s*(?:[(;:=]|->|--|- |/[/*]|\*/|\\))"
)
_WINDOW = 5  # This many neighbouring bits are changed at a time, which is the width of a register's field.
_MOST_SLIPS = 4


class Comment:
    """A comment that has the shape of an instruction."""

    def __init__(self, mnemonic: str, operands: list[str]) -> None:
        self.mnemonic = mnemonic
        self.operands = operands

    @classmethod
    def parse(cls, text: str) -> Comment | None:
        match = _INSTRUCTION.match(text)
        return cls(match["mnemonic"], re.findall(_OPERAND, match["operands"])) if match else None

    def __str__(self) -> str:
        return f"{self.mnemonic} {', '.join(self.operands)}"

    def reordered(self, *order: int) -> Comment:
        return Comment(self.mnemonic, [self.operands[index] for index in order])


@lru_cache(maxsize=1 << 14)
def meant_word(backend: Backend, word: int, text: str) -> tuple[str, int] | None:
    """The instruction in a comment and its encoding, if that is another instruction than the word beside it."""
    comment = Comment.parse(text)
    if not comment or is_text_of(backend, word, str(comment)):
        return None
    in_go = _in_go_syntax(backend, comment)
    if any(_is_same(backend, word, each) for each in chain([in_go], _other_orders(backend, comment))):
        return None
    native = _in_native_syntax(backend, comment, word)  # It comes last, since a search that finds nothing is slow.
    meant = native if in_go is None else in_go
    if meant is None or _is_same(backend, word, native) or _is_relative(backend, meant):
        return None
    return str(comment), meant


def _is_relative(backend: Backend, word: int) -> bool:
    """Whether a word counts from its own address. Comments give such targets in many ways."""
    instruction = backend.table.decode(word)
    if not instruction:
        return False
    is_branch = any(operand.kind == BRANCH for operand in instruction.operands)
    return is_branch or instruction.row.name.startswith(idioms_of(backend.arch).relative)


def _other_orders(backend: Backend, comment: Comment) -> Iterator[int | None]:
    """Authors often write Go's mnemonics with the operands in the manual's order, which has the result first."""
    count = len(comment.operands)
    for order in (range(count)[::-1], [*range(1, count), 0]):
        yield _in_go_syntax(backend, comment.reordered(*order))


def _is_same(backend: Backend, word: int, other: int | None) -> bool:
    """Whether two words do the same: they are one instruction or one move, or differ in an order that is free."""
    if other is None or word == other:
        return word == other
    if (total := _sum_of(backend, word)) and total == _sum_of(backend, other):
        return True
    first, second = (Comment.parse(shown(backend, each)) for each in (word, other))
    if not first or not second or first.mnemonic != second.mnemonic:
        return False
    if first.operands == second.operands:
        return True
    is_swapped = len(first.operands) == 3 and first.reordered(0, 2, 1).operands == second.operands
    return is_swapped and bool(re.fullmatch(idioms_of(backend.arch).commutative, first.mnemonic))


def _sum_of(backend: Backend, word: int) -> tuple[set[str], list[str]] | None:
    """What a move or a sum writes, and its terms but zero. There are several ways to move one value to a register."""
    instruction = backend.table.decode(word)
    if not instruction:
        return None
    effects = backend.effects(instruction)
    if effects.op != "add" and instruction.row.name not in idioms_of(backend.arch).other_moves:
        return None
    return effects.writes, sorted(str(each) for each in effects.sources if each.units() or each.offset)


def _in_go_syntax(backend: Backend, comment: Comment) -> int | None:
    mnemonic = backend.aliases.get(comment.mnemonic, comment.mnemonic)
    if mnemonic not in backend.mnemonics or mnemonic in backend.branches or mnemonic.endswith("WORD"):
        return None
    try:
        tokens = tokenize(", ".join(comment.operands))
        operands = OperandParser(backend, "main", is_snippet=True).parse_all(" ".join(tokens))
        code = None if any(each.space for each in operands) else backend.encode(mnemonic, operands)
    except AsmError:
        return None
    return code.words[0] if code and len(code.words) == 1 and not (code.fixup or code.surprise) else None


def _in_native_syntax(backend: Backend, comment: Comment, word: int) -> int | None:
    if (pattern := idioms_of(backend.arch).without_rows) and re.search(pattern, str(comment).lower()):
        return _search(backend, _tokens(backend, str(comment)), word)
    found = find_word(backend, str(comment))
    return None if found is None or found >> 32 else found  # A prefixed instruction takes two WORDs.


def shown(backend: Backend, word: int) -> str:
    """A word in the CPU's own syntax."""
    return native_syntax(backend, word.to_bytes(4, backend.byte_order))


def _tokens(backend: Backend, text: str) -> Statement:
    """Assemblers let the braces round a single register be left out."""
    return syntax_of(backend).read(re.sub("[{}]", "", text))


def _search(backend: Backend, wanted: Statement, word: int) -> int | None:
    """The word that capstone shows as some tokens, if a few changes of fields lead there from another word.

    This serves extensions that we cannot assemble. It finds a wrong register, size, constant or operation.
    """

    def distance(candidate: int) -> int:
        text = shown(backend, candidate)
        tokens = _tokens(backend, text) if text.partition(" ")[0] == wanted[0] else ()
        return sum(a != b for a, b in zip(tokens, wanted, strict=True)) if len(tokens) == len(wanted) else len(wanted)

    left = distance(word)
    for _ in range(_MOST_SLIPS if left else 0):
        neighbours = {word ^ bits << shift for shift in range(32 - _WINDOW + 1) for bits in range(1, 1 << _WINDOW)}
        nearest, word = min((distance(each), each) for each in neighbours)
        if not nearest or nearest >= left:
            return None if nearest else word
        left = nearest
    return None
