"""The CPU's own syntax, as its manual, GNU's assembler and capstone write it.

A line is read into a `Statement`, in a form that hides differences of mere spelling. `gotool.asm.native` then looks
for the word of which capstone says the same. Each back end has a `native.py`, whose `SYNTAX` is its `Syntax`.
"""

from __future__ import annotations

import re

from gotool.obj.addr import signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from gotool.arch.base import Backend
    from gotool.obj.addr import Register

    #: A register's bank and number, or no bank and a number.
    Value = tuple[str, int | float]
    #: A mnemonic, and then its operands' values, keywords and punctuation.
    Statement = tuple[str | Value, ...]

_tokenize = re.compile(r"[-+]?\d[\w.]*(?:(?<=\de)[-+]\d+)?|[a-z_]\w*|\.\w+|\S").findall
_is_float = re.compile(r"[-+]?\d+(\.\d*)?(e[-+]?\d+)?").fullmatch


def number(value: int | float) -> Value:
    return "", value


def numbers_in(statement: Statement) -> list[int]:
    """The integers and the registers' numbers, in order."""
    return [token[1] for token in statement if isinstance(token, tuple) and isinstance(token[1], int)]


def operands_of(statement: Statement) -> list[Value] | None:
    """The operands, if each is one register or one integer."""
    values = [token for token in statement[1::2] if isinstance(token, tuple) and isinstance(token[1], int)]
    is_plain = len(statement) == max(2 * len(values), 1) and set(statement[2::2]) <= {","}
    return values if is_plain else None


def plain(mnemonic: str, *operands: Value | int) -> Statement:
    """A statement whose operands are registers and integers."""
    values = [number(operand) if isinstance(operand, int) else operand for operand in operands]
    tokens: list[str | Value] = [token for value in values for token in (",", value)]
    return mnemonic, *tokens[1:]


def _literal(token: str) -> str | Value:
    digits = token.lstrip("+-")
    try:
        value = int(token, 8 if digits[0] == "0" and digits.isdigit() else 0)
    except ValueError:
        return number(float(token)) if _is_float(token) else token
    return number(signed(value)) if -1 << 63 <= value < 1 << 64 else token


class Syntax:
    """How one architecture's instructions are written. A subclass sets `names`, and overrides what it needs."""

    names: Mapping[str, Value]  #: each name of a register
    comment = "#"  #: what starts a comment anywhere in a line, besides `//`

    def __init__(self, backend: Backend) -> None:
        self.backend = backend

    def read(self, text: str) -> Statement:
        mnemonic, operands = self.normalize(*[*text.lower().split(None, 1), "", ""][:2])
        names = self.names
        return mnemonic, *[
            _literal(token) if token.lstrip("+-")[:1].isdigit() else names.get(token, token)
            for token in _tokenize(operands)
        ]

    def normalize(self, mnemonic: str, operands: str) -> tuple[str, str]:
        """Choose one of the ways to spell a line. This is done both to the user's lines and to capstone's."""
        return mnemonic, operands

    def agree(self, written: Statement, printed: Statement) -> bool:
        """Whether the user's statement says what capstone's does."""
        return written == printed

    def registers(self, value: Value) -> Sequence[Register | None]:
        """The registers that a value may stand for, by Go's names. Values of one bank give equally many."""
        raise NotImplementedError

    def synonyms(self, statement: Statement) -> Iterator[Statement]:
        """Other ways to write an alias that capstone does not print."""
        return iter(())

    def unlisted_group(self, text: str) -> tuple[int, int] | None:
        """If a line looks like one of an extension that has no rows: the bits that its words share, and their mask."""
        return None

    def encode(self, statement: Statement, address: int) -> int | None:
        """The word, for the few instructions whose operands capstone recasts, and that the table takes as written."""
        return None
