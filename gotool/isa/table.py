"""An architecture's rows, with the one encoder and the one decoder. `row.py` describes a row.

A line can stand for a family of rows. All its `{a,b}` lists advance together, and so do all its `[a,b]` lists,
so this is eight rows:

    [v,xv]add.{b,h,w,d}  [V,XV]ADD{B,H,W,V}  700a0000+[0,4000000]+{0,8000,10000,18000}  [v,x]k [v,x]j? =[v,x]d

Rows are tried in table order. `#` starts a comment line. A line is parsed only when one of its rows is wanted.
"""

from __future__ import annotations

from operator import attrgetter

from gotool.isa.instruction import Instruction
from gotool.isa.row import Row, parse_bits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator

    from gotool.isa.fields import Field
    from gotool.obj.addr import Addr

    _RowsByMask = dict[int, dict[int, list[tuple[int, Row]]]]

_KIND = attrgetter("kind")


def _vary(text: str, opening: str, closing: str) -> list[str]:
    head, *rest = text.split(opening)
    texts = [head]
    for piece in rest:
        choices, _, tail = piece.partition(closing)
        options = choices.split(",")
        starts = texts if len(texts) > 1 else texts * len(options)
        texts = [start + option + tail for start, option in zip(starts, options, strict=True)]
    return texts


def expand_family(text: str) -> list[str]:
    if "[" in text:
        return [member for variant in _vary(text, "[", "]") for member in _vary(variant, "{", "}")]
    return _vary(text, "{", "}") if "{" in text else [text]


class Table:
    def __init__(self, texts: Iterable[str], field_named: Callable[[str], Field], opcode_mask: int) -> None:
        """`opcode_mask` is some bits of the first word that are fixed in every row; the decoder sorts rows by them."""
        self._texts = texts
        self._field_named = field_named
        self._opcode_mask = opcode_mask
        self._lines: list[str] = []
        self._families: dict[str, list[Row]] = {}
        self._indexes: dict[int, dict[str, dict[str, None]]] = {}
        self._by_mnemonic: dict[str, list[Row]] = {}
        self._by_name: dict[str, list[Row]] = {}
        self._by_shape: dict[tuple[str, ...], list[Row]] = {}
        self._by_opcode: dict[int, _RowsByMask] = {}

    def lines(self) -> list[str]:
        """The text of the rows, with their families not yet expanded."""
        if not self._lines:
            lines = [line.strip() for text in self._texts for line in text.splitlines()]
            self._lines = [line for line in lines if line and line[0] != "#"]
        return self._lines

    def _rows_of(self, lines: Iterable[str]) -> Iterator[Row]:
        for line in lines:
            if line not in self._families:
                self._families[line] = [Row(member, self._field_named) for member in expand_family(line)]
            yield from self._families[line]

    def _index(self, column: int, keys: Callable[[str], Iterable[str]]) -> dict[str, dict[str, None]]:
        """The lines that have each key in one column."""
        if column not in self._indexes:
            index: dict[str, dict[str, None]] = {}
            for line in self.lines():
                for member in expand_family(line.split(None, column + 1)[column]):
                    for key in keys(member):
                        index.setdefault(key, {})[line] = None
            index.pop("-", None)
            self._indexes[column] = index
        return self._indexes[column]

    def _mnemonic_index(self) -> dict[str, dict[str, None]]:
        return self._index(1, lambda member: member.split(","))

    def _name_index(self) -> dict[str, dict[str, None]]:
        return self._index(0, lambda member: (member,))

    def __iter__(self) -> Iterator[Row]:
        return self._rows_of(self.lines())

    def mnemonics(self) -> Collection[str]:
        return self._mnemonic_index().keys()

    def names(self) -> Collection[str]:
        """The manual's names of all rows."""
        return self._name_index().keys()

    def rows(self, mnemonic: str) -> list[Row]:
        """The rows of a Go mnemonic."""
        if mnemonic not in self._by_mnemonic:
            candidates = self._rows_of(self._mnemonic_index().get(mnemonic, ()))
            self._by_mnemonic[mnemonic] = [row for row in candidates if mnemonic in row.mnemonics]
        return self._by_mnemonic[mnemonic]

    def named(self, name: str) -> list[Row]:
        """The rows with the manual's name."""
        if name not in self._by_name:
            candidates = self._rows_of(self._name_index().get(name, ()))
            self._by_name[name] = [row for row in candidates if row.name == name]
        return self._by_name[name]

    def choices(self, mnemonic: str) -> list[Row]:
        """The rows of a Go mnemonic or, in lower case, of the manual's name."""
        return self.named(mnemonic) if mnemonic[0].islower() else self.rows(mnemonic)

    def candidates(self, mnemonic: str, operands: tuple[Addr, ...]) -> list[Row]:
        """The `choices` that take operands of these kinds. A move has dozens of rows, and this leaves one or two."""
        shape = (mnemonic, *map(_KIND, operands))
        rows = self._by_shape.get(shape)
        if rows is None:
            rows = self._by_shape[shape] = [row for row in self.choices(mnemonic) if row.takes_kinds_of(operands)]
        return rows

    def encode(self, mnemonic: str, operands: tuple[Addr, ...]) -> int | None:
        """The first of the `choices` that the operands fit, encoded; None if there is none."""
        for row in self.candidates(mnemonic, operands):
            word = row.encode(operands)
            if word is not None:
                return word
        return None

    def _opcode(self, bits: int) -> int:
        return (bits >> 32 or bits) & self._opcode_mask

    def _with_opcode(self, opcode: int) -> _RowsByMask:
        if opcode not in self._by_opcode:
            index = self._index(2, lambda member: (str(self._opcode(parse_bits(member))),))
            by_mask: _RowsByMask = {}
            for order, row in enumerate(self._rows_of(index.get(str(opcode), ()))):
                if "alias" not in row.traits and self._opcode(row.bits) == opcode:
                    by_mask.setdefault(row.mask, {}).setdefault(row.bits & row.mask, []).append((order, row))
            self._by_opcode[opcode] = by_mask
        return self._by_opcode[opcode]

    def readings(self, word: int) -> Iterator[Instruction]:
        """Every row's reading of an instruction, in table order. A prefixed one is `prefix << 32 | suffix`."""
        groups = self._with_opcode(self._opcode(word))
        for _, row in sorted(entry for mask, rows in groups.items() for entry in rows.get(word & mask, ())):
            operands = row.decode(word)
            if operands is not None:
                yield Instruction(row, word, operands)

    def decode(self, word: int) -> Instruction | None:
        return next(self.readings(word), None)
