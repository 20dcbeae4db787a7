"""An architecture's rows, with the one encoder and the one decoder. `row.py` describes a row.

A line can stand for a family of rows. All its `{a,b}` lists advance together, and so do all its `[a,b]` lists,
so this is eight rows:

    [v,xv]add.{b,h,w,d}  [V,XV]ADD{B,H,W,V}  700a0000+[0,4000000]+{0,8000,10000,18000}  [v,x]k [v,x]j? =[v,x]d

Rows are tried in table order. `#` starts a comment line. A row is parsed only when it is wanted.
"""

from __future__ import annotations

import marshal
from functools import cached_property
from operator import attrgetter
from zlib import crc32

from gotool import cache
from gotool.isa.instruction import Instruction
from gotool.isa.row import Row, parse_bits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator

    from gotool.isa.fields import Field
    from gotool.obj.addr import Addr

    _RowsByMask = dict[int, dict[int, list[int]]]

_FORMAT = 2  # of the entry in the cache
_KIND = attrgetter("kind")
_SCANS = 400
_MOST_REMEMBERED = 1 << 16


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


class _Index:
    """The text of every row, and the rows' numbers by each of the first three columns. This is kept in the cache."""

    def __init__(self, lines: list[str], opcode_mask: int) -> None:
        key = _FORMAT, crc32("\n".join(lines).encode()), opcode_mask
        columns = cache.load("rows", lines[0], key)
        if columns is None:
            cache.store("rows", lines[0], key, columns := _columns(lines, opcode_mask))
        self.texts: list[str] = columns[0].split("\n")
        self._packed: list[bytes] = columns[1:]  # few jobs need all three

    @cached_property
    def by_name(self) -> dict[str, list[int]]:
        return dict(marshal.loads(self._packed[0]))

    @cached_property
    def by_mnemonic(self) -> dict[str, list[int]]:
        return dict(marshal.loads(self._packed[1]))

    @cached_property
    def by_opcode(self) -> dict[int, dict[int, int]]:
        """With the fixed bits of each row. Aliases are left out."""
        return dict(marshal.loads(self._packed[2]))


def _opcode(bits: int, mask: int) -> int:
    return (bits >> 32 or bits) & mask


def _columns(lines: list[str], opcode_mask: int) -> tuple[object, ...]:
    texts = [" ".join(member.split()) for line in lines for member in expand_family(line)]
    by_name: dict[str, list[int]] = {}
    by_mnemonic: dict[str, list[int]] = {}
    by_opcode: dict[int, dict[int, int]] = {}
    for number, text in enumerate(texts):
        name, mnemonics, sum_of_bits, *rest = text.split()
        by_name.setdefault(name, []).append(number)
        for mnemonic in {*mnemonics.split(",")} - {"-"}:
            by_mnemonic.setdefault(mnemonic, []).append(number)
        if "alias" not in rest:
            bits = parse_bits(sum_of_bits)
            by_opcode.setdefault(_opcode(bits, opcode_mask), {})[number] = bits
    return "\n".join(texts), marshal.dumps(by_name), marshal.dumps(by_mnemonic), marshal.dumps(by_opcode)


class Table:
    def __init__(self, texts: Iterable[str], field_named: Callable[[str], Field], opcode_mask: int) -> None:
        """`opcode_mask` is some bits of the first word that are fixed in every row; the decoder sorts rows by them."""
        self._texts = texts
        self._field_named = field_named
        self._opcode_mask = opcode_mask
        self._rows: dict[int, Row] = {}
        self._by_mnemonic: dict[str, list[Row]] = {}
        self._by_name: dict[str, list[Row]] = {}
        self._by_shape: dict[tuple[str, ...], list[Row]] = {}
        self._by_opcode: dict[int, _RowsByMask] = {}
        self._decoded: dict[int, Instruction | None] = {}
        self._scans_left = _SCANS

    @cached_property
    def lines(self) -> list[str]:
        """The text of the rows, with their families not yet expanded."""
        lines = [line.strip() for text in self._texts for line in text.splitlines()]
        return [line for line in lines if line and line[0] != "#"]

    @cached_property
    def _index(self) -> _Index:
        return _Index(self.lines, self._opcode_mask)

    def _row(self, number: int) -> Row:
        if number not in self._rows:
            self._rows[number] = Row(self._index.texts[number], self._field_named)
        return self._rows[number]

    def __iter__(self) -> Iterator[Row]:
        return map(self._row, range(len(self._index.texts)))

    def mnemonics(self) -> Collection[str]:
        return self._index.by_mnemonic.keys()

    def names(self) -> Collection[str]:
        """The manual's names of all rows."""
        return self._index.by_name.keys()

    def rows(self, mnemonic: str) -> list[Row]:
        """The rows of a Go mnemonic."""
        if mnemonic not in self._by_mnemonic:
            self._by_mnemonic[mnemonic] = list(map(self._row, self._index.by_mnemonic.get(mnemonic, ())))
        return self._by_mnemonic[mnemonic]

    def named(self, name: str) -> list[Row]:
        """The rows with the manual's name."""
        if name not in self._by_name:
            self._by_name[name] = list(map(self._row, self._index.by_name.get(name, ())))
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
        for row in self._by_shape.get((mnemonic, *map(_KIND, operands))) or self.candidates(mnemonic, operands):
            word = row.encode(operands)
            if word is not None:
                return word
        return None

    def _fitting(self, word: int) -> Iterable[Row]:
        """The rows whose fixed bits a word has, in table order.

        Sorting an opcode's rows by their masks means parsing them all. That pays only for many words, so the first
        words are compared with each row's fixed ones instead, which rules out most rows unparsed.
        """
        opcode = _opcode(word, self._opcode_mask)
        groups = self._by_opcode.get(opcode)
        if groups is None:
            members = self._index.by_opcode.get(opcode, {})
            if self._scans_left:
                self._scans_left -= 1
                possible = (self._row(number) for number, ones in members.items() if word & ones == ones)
                return (row for row in possible if word & row.mask == row.bits & row.mask)
            groups = self._by_opcode[opcode] = {}
            for number in members:
                row = self._row(number)
                groups.setdefault(row.mask, {}).setdefault(row.bits & row.mask, []).append(number)
        found = [number for mask, rows in groups.items() if word & mask in rows for number in rows[word & mask]]
        return map(self._rows.__getitem__, sorted(found))

    def readings(self, word: int) -> Iterator[Instruction]:
        """Every row's reading of an instruction, in table order. A prefixed one is `prefix << 32 | suffix`."""
        for row in self._fitting(word):
            operands = row.decode(word)
            if operands is not None:
                yield Instruction(row, word, operands)

    def decode(self, word: int) -> Instruction | None:
        """The first reading. Code repeats its words, so equal ones share one `Instruction`."""
        if word not in self._decoded:
            if len(self._decoded) > _MOST_REMEMBERED:
                self._decoded.clear()
            self._decoded[word] = next(self.readings(word), None)
        return self._decoded[word]
