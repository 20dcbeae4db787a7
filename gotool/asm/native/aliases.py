"""Which rows capstone may show under each mnemonic, as it shows `or` as `mr`.

This is learnt by showing it words from every row, with the operands at the special values that aliases depend on. That
takes a second or so, and is kept in the cache.
"""

from __future__ import annotations

import functools
import os
import random
from zlib import crc32

from gotool import cache
from gotool.arch.disassembler import disassembler, library_path
from gotool.isa.fields import Keyword, RegisterField

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.arch.native import Syntax
    from gotool.isa.fields import Field
    from gotool.isa.row import Row

_FORMAT = 1  # of the entry in the cache
_MOST_TRIED = 10  # a field of up to so many bits is tried with every value
_RANDOM_WORDS = 3


def values_of(mask: int) -> list[int]:
    """Every value of some bits, in place."""
    values = [0]
    while mask:
        lowest = mask & -mask
        values += [value | lowest for value in values]
        mask ^= lowest
    return values


@functools.cache
def parts_of(row: Row) -> tuple[list[Field], int]:
    """The fields of a row's single registers, numbers and keywords, and the free bits that none of them owns."""
    parts = [part for field in row.fields for part in field.parts() if part.mask]
    others = ~row.mask & (1 << 8 * row.size) - 1
    for part in parts:
        others &= ~part.mask
    return parts, others


def is_plain_register(part: Field) -> bool:
    """Whether a part holds a register of data. Conditions and special registers are often spelt in the mnemonic."""
    return isinstance(part, RegisterField) and any(each and each.size >= 8 for each in part.registers)


def _special_values(part: Field, rng: random.Random) -> list[int]:
    if isinstance(part, Keyword):
        return [part.bits.insert(value) for value in part.values.values()]
    if is_plain_register(part):
        return [0, part.mask, part.mask & -part.mask, part.mask & part.mask - 1]
    if part.mask.bit_count() <= _MOST_TRIED:
        return values_of(part.mask)
    return [0, part.mask, *(rng.getrandbits(64) & part.mask for _ in range(20))]


def _samples(row: Row, rng: random.Random) -> Iterator[int]:
    parts, others = parts_of(row)
    registers = [part for part in parts if isinstance(part, RegisterField)]
    starts = [row.bits, row.bits | ~row.mask & (1 << 8 * row.size) - 1 & ~others]
    starts += [row.bits | rng.getrandbits(8 * row.size) & ~row.mask for _ in range(_RANDOM_WORDS)]
    yield from (start & ~others | bits for start in starts for bits in values_of(others))
    for part in parts:
        values = _special_values(part, rng)
        for start in starts[:3] if part in registers or len(values) <= 64 else starts[2:3]:
            yield from (start & ~part.mask | value for value in values)


def _learn(syntax: Syntax) -> dict[str, list[str]]:
    backend, rng = syntax.backend, random.Random(0)
    text_of = disassembler(backend).text
    names: dict[str, dict[str, None]] = {}
    for row in backend.table:
        if "alias" not in row.traits:
            for mnemonic in {text_of(backend.to_bytes(word)).partition(" ")[0] for word in set(_samples(row, rng))}:
                names.setdefault(syntax.normalize(mnemonic, "")[0], {})[row.name] = None
    return {mnemonic: list(found) for mnemonic, found in names.items() if mnemonic}


@functools.cache
def row_names(syntax: Syntax) -> dict[str, list[str]]:
    """The names of the rows, by each mnemonic that capstone has for them."""
    backend = syntax.backend
    key = _FORMAT, crc32("".join(backend.table.lines).encode()), os.path.getsize(library_path())
    names: dict[str, list[str]] | None = cache.load("aliases", backend.arch, key)
    if names is None:
        cache.store("aliases", backend.arch, key, names := _learn(syntax))
    return names
