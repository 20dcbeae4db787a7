"""Many inputs of one shape at once, with the words that make rare carries happen.

Random words almost never carry out of a long sum, or land a number between a modulus and the next power of two. Words
drawn from 0, 1, 2⁶³, 2⁶⁴-1 and the neighbours of the modulus's own words often do.
"""

from __future__ import annotations

import re
from functools import cached_property, reduce
from itertools import pairwise
from random import Random

import numpy as np

from gotool.abi.layout import Kind
from gotool.analysis.verify.inputs import contents
from gotool.analysis.verify.inputs.bounds import likely_bounds, write_near
from gotool.analysis.verify.inputs.flips import write_flips
from gotool.analysis.verify.inputs.rules import cells, limbs_of
from gotool.analysis.verify.inputs.solver import random_value
from gotool.analysis.verify.inputs.texts import text_rows
from gotool.analysis.verify.settings import CALLS
from gotool.runner.values.base import NUMBER_KINDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from numpy.typing import NDArray

    from gotool.analysis.verify.inputs.conditions import Condition
    from gotool.analysis.verify.inputs.contents import Element
    from gotool.analysis.verify.inputs.rules import Rows
    from gotool.analysis.verify.inputs.shapes import Memory, Variable
    from gotool.analysis.verify.inputs.sweep import Input, Sweep


_BYTES_A_CALL = 1024  # Larger inputs get fewer calls.
_MOST_ROWS, _MOST_BYTES = 10_000, 4 << 20  # of one batch
_WANTED_BYTES = (16, 32, 72, 256)  # of the widest buffer whose length varies
_MOST_SHAPES = 3  # of parents, beside the usual ones
_SOLUTIONS = 24
_SHARE_OF_TEXT = _SHARE_OF_FLIPS = 3  # rows for each that is text, and for each that is uniform but for a bit
_SHARE_OF_BOUNDS = 5  # rows for each that is near a number in the code
_SHARES_OF_RANDOM = (0.0, 0.0, 0.1, 0.25, 0.5, 1.0)  # Each row has one of these shares of random words.
#: The rows whose random words each have a width of their own, and those in which they share one.
_NARROWED = slice(0, None, 7), slice(3, None, 7)
#: The width and the byte order of the words in each part of the rows of a buffer of bytes.
_WORDS_IN_BYTES = (
    (8, 1, slice(0, None, 2)),
    (8, -1, slice(1, None, 4)),
    (4, 1, slice(3, None, 8)),
    (1, 1, slice(7, None, 8)),
)


class Batch:
    """Inputs that have the lengths of a template."""

    def __init__(self, template: Input, count: int, buffers: dict[str, Rows], scalars: dict[str, NDArray[Any]]) -> None:
        self.template = template
        self.buffers = buffers  #: The little-endian contents of each buffer, a row for each input.
        self.scalars = scalars
        self._count = count

    def __len__(self) -> int:
        return self._count

    def input(self, row: int) -> Input:
        variables = self.template.variables | {name: values[row].item() for name, values in self.scalars.items()}
        given = {name: rows[row].tobytes() for name, rows in self.buffers.items()}
        return self.template.changed(variables=variables, contents=given)

    def only(self, mask: NDArray[np.bool_] | Sequence[bool]) -> Batch:
        """The rows that a mask chooses."""
        kept = np.asarray(mask, bool)
        buffers = {name: rows[kept] for name, rows in self.buffers.items()}
        return Batch(self.template, int(kept.sum()), buffers, {name: each[kept] for name, each in self.scalars.items()})


def swapped_rows(rows: Rows, element: Element) -> Rows:
    """Rows of elements in the other byte order."""
    if not rows.size or element.widths <= {1}:
        return rows
    return rows.reshape(len(rows), -1, element.size).take(element.swapped_order, axis=2).reshape(rows.shape)


def batches(
    sweep: Sweep, count: int = CALLS, parents: Sequence[Input] = (), runs: Sequence[Sequence[int]] = ()
) -> Iterator[Batch]:
    """About `count` inputs that meet the hints: fewer if they are large, and none if there is nothing to vary.

    `parents` are inputs that have reached something rare, so that a part of the rows are variations of them. `runs`
    are the words that the function has one after the other, in its data or its code.
    """
    templates = [each for each in _templates(sweep) if each.memories or sweep.solver.edges]
    shapes = {(*each.sizes.values(),): each for each in parents if each.contents and not each.unequal}
    new_shapes = [each for each in shapes.values() if all(each.sizes != known.sizes for known in templates)]
    templates += new_shapes[-_MOST_SHAPES:]
    for index, template in enumerate(templates):
        size = sum(len(data) for _, data in template.memories.values()) or 1
        left = max(count * min(size, _BYTES_A_CALL) // size // len(templates), 1)
        maker = _Maker(template, parents, runs, (sweep.seed % 2**32, index))
        while left > 0:
            batch = maker.make(rows := min(left, _MOST_ROWS, max(_MOST_BYTES // size, 1)))
            left -= rows
            if len(batch := meeting_conditions(batch)):
                yield batch


def meeting_conditions(batch: Batch) -> Batch:
    """The rows that meet all compiled conditions."""
    return reduce(_meeting, batch.template.sweep.hints.conditions, batch)


def _meeting(batch: Batch, condition: Condition) -> Batch:
    """The rows that meet a compiled condition."""
    template, function = batch.template, condition.function
    if any("[]" in name for name in batch.scalars):  # No one column stands for a scalar in each of several items.
        return batch.only([function.call(batch.input(row).arguments_of(condition)) for row in range(len(batch))])
    in_buffers = {each.name for shape, _ in template.memories.values() for _, each in shape.fields}
    columns = {name: values for name, values in batch.scalars.items() if name not in in_buffers}
    for name, rows in batch.buffers.items():
        columns[name] = swapped_rows(rows, template.memories[name][0].element) if function.big_endian else rows
    columns = {name: each for name, each in columns.items() if re.split(r"\W", name)[0] in condition.parameters}
    if not (columns and len(batch)):
        return batch
    result = function.batch(template.arguments_of(condition), columns, len(batch))
    return batch.only(~result.faulted & (result.results["ret"][:, 0] != 0))


def _templates(sweep: Sweep) -> list[Input]:
    """An input for each shape to try. A function of fixed size has one."""
    if not sweep.solver.has_length:
        found = (sweep.input(0, pattern, n) for n, pattern in enumerate((contents.RANDOM, contents.ZEROS) * 4))
        return list({each.weight: each for each in found if each}.values())[: len(_WANTED_BYTES)]
    width = max((sweep.parameters.variables[name].size for name in sweep.solver.common), default=1)
    is_length = all(sweep.parameters.variables[name].is_length for name in sweep.solver.common)
    templates: dict[int, Input] = {}
    for wanted in _WANTED_BYTES:
        least = max(wanted // (width if is_length else 8 * 4), max(templates, default=0) + 1)
        allowed = (sweep.input(length, contents.RANDOM) for length in range(least, sweep.top + 1))
        if template := next(filter(None, allowed), None):
            templates[template.length] = template
    if templates:
        return list(templates.values())
    for length in (*range(15, -1, -1), *sorted(sweep.lengths_in_hints())):
        if template := sweep.input(length, contents.RANDOM):
            return [template]
    return []


class _Maker:
    """Makes the batches of one template."""

    def __init__(
        self, template: Input, parents: Sequence[Input], runs: Sequence[Sequence[int]], seed: Sequence[int]
    ) -> None:
        self._template = template
        self._sweep = template.sweep
        self._runs = runs
        self._constants = [*template.sweep.constants, *(word for run in runs for word in run)]
        self._random = np.random.default_rng(seed)
        self._parents = [each for each in parents if each.sizes == template.sizes]
        self._flipped = 0  # rows

    def make(self, count: int) -> Batch:
        template, sweep = self._template, self._sweep
        shares = self._random.choice(_SHARES_OF_RANDOM, count)
        buffers = {name: self._rows(shape, len(data), shares) for name, (shape, data) in template.memories.items()}
        scalars = self._scalars(shares)
        self._repeat_buffers(buffers)
        self._write_texts(buffers, count)
        self._write_flips(buffers, count)
        self._write_bounds(buffers, count)
        self._vary_parents(buffers, count)
        for name, (shape, _) in template.memories.items():
            for place, variable in shape.fields:
                if variable.name not in sweep.solver.free and (view := cells(buffers[name], place)).size:
                    values = scalars[variable.name].astype(f"<{contents.format_of(place.layout)}")
                    view[:, 0] = values.view(np.uint8).reshape(count, -1)
            sweep.rules.apply(buffers[name], shape, template.variables)
        return Batch(template, count, buffers, scalars)

    def _rows(self, shape: Memory, size: int, shares: NDArray[np.float64]) -> Rows:
        element, count = shape.element, len(shares)
        width = max(element.widths, default=1)
        moduli = [limbs_of(each, width)[:: -1 if each.big_endian else 1] for _, each in shape.moduli]
        if width == 1 and size > 1 and not moduli:
            rows = self._bytes(size, shares)
        else:
            rows = self._words(size, width, shares, moduli[0] if moduli else [])
        for offset, kind, scalar_size in element.not_integers if size else ():
            view = rows.reshape(count, -1, element.size)[:, :, offset : offset + scalar_size]
            view[:] = view & 1 if kind is Kind.BOOL else self._floats(view.shape[:2], scalar_size, shares)
        return rows

    def _bytes(self, size: int, shares: NDArray[np.float64]) -> Rows:
        """Code often reads bytes as words, in either order, so most rows are made of those."""
        rows = np.empty((len(shares), size), np.uint8)
        for width, order, part in _WORDS_IN_BYTES:
            words = self._words(size + -size % width, width, shares[part], [])
            if words.size:
                rows[part] = words.reshape(len(words), -1, width)[:, :, ::order].reshape(words.shape)[:, :size]
        return rows

    def _words(self, size: int, width: int, shares: NDArray[np.float64], modulus: Sequence[int]) -> Rows:
        """Rows of words: edges, neighbours of constants and of the modulus's word in that position, and random ones."""
        random, shape, pool = self._random, (len(shares), size // width), self._pool(width)
        words = pool[random.integers(len(pool), size=shape, dtype=np.int32)]
        if modulus and words.size:
            steps = random.choice([0, 0, 1, -1], shape).astype(pool.dtype)
            near = np.resize(np.array(modulus, pool.dtype), shape[1]) + steps
            np.copyto(words, near, where=self._chosen(shape, random.choice([0.1, 0.3, 0.8], shape[0])))
        noise = np.frombuffer(bytearray(random.bytes(words.nbytes)), pool.dtype).reshape(shape)
        for part, columns in zip(_NARROWED if width > 1 else (), (shape[1], 1), strict=False):
            noise[part] >>= random.integers(8 * width, size=(len(noise[part]), columns), dtype=np.uint8)
        np.copyto(words, noise, where=self._chosen(shape, shares))
        return words.view(np.uint8)

    def _chosen(self, shape: tuple[int, int], shares: NDArray[np.float64]) -> NDArray[np.bool_]:
        """A mask that has a given share of each row."""
        draws = np.frombuffer(self._random.bytes(shape[0] * shape[1]), np.uint8).reshape(shape)
        return draws >> 1 < (128 * shares).astype(np.uint8)[:, None]

    def _pool(self, width: int) -> NDArray[Any]:
        """The words to draw from, each as often as it should come up."""
        bits = 8 * width
        sign, half = 1 << bits - 1, 1 << bits // 2
        edges = [0] * 4 + [-1] * 4 + [1, 1, -2, 2, sign, sign, sign - 1, sign + 1, half, half - 1, -half, -half - 1]
        wide = [number for number in self._constants if width < 4 or not -256 <= number <= 4096]
        parts = {number >> shift for number in wide for shift in range(0, 64, bits)}
        near = sorted({(each + step) % (1 << bits) for part in parts for each in (part, -part) for step in (-1, 0, 1)})
        pool = edges * (1 + 3 * len(near) // len(edges)) + near
        return np.array([each % (1 << bits) for each in pool], f"<u{width}")

    def _floats(self, shape: tuple[int, ...], size: int, shares: NDArray[np.float64]) -> Rows:
        """Floats whose sums are exact, and in the rows with no random words also the special ones."""
        most, unit = contents.float_grid(size)
        values = self._random.integers(-most, most + 1, shape) / unit
        is_special = (shares[:, None] == 0) & (self._random.random(shape) < 0.3)
        values = np.where(is_special, self._random.choice(contents.SPECIAL_FLOATS, shape), values)
        return values.astype(f"<f{size}")[:, :, None].view(np.uint8)

    def _scalars(self, shares: NDArray[np.float64]) -> dict[str, NDArray[Any]]:
        """A column for each scalar. A free one has values of its own; the others come from solutions of the hints."""
        solver, variables = self._sweep.solver, self._sweep.parameters.variables
        chosen = self._random.integers(len(self._solutions), size=len(shares))
        return {
            name: self._free_values(variables[name], shares)
            if name in solver.free
            else np.array([each[name] for each in self._solutions], dtype_of(variables[name]))[chosen]
            for name in solver.edges
        }

    def _free_values(self, variable: Variable, shares: NDArray[np.float64]) -> NDArray[Any]:
        edges, random = self._sweep.solver.edges[variable.name], Random(self._template.seed)
        pool = np.array([*edges, *(random_value(variable, random) for _ in range(2 * len(edges)))], dtype_of(variable))
        values = self._random.choice(pool, len(shares))
        if not variable.is_integer:
            return values
        words = self._words(variable.size, variable.size, shares, []).view(pool.dtype)[:, 0]
        return np.where(self._random.random(len(shares)) < 0.2, values, words)

    @cached_property
    def _solutions(self) -> list[dict[str, Any]]:
        """Values for the variables that agree with the template in its lengths, and in what elements depend on."""
        template, sweep = self._template, self._sweep
        fixed = [*(each.name for each in sweep.lengths), *sweep.solver.bounds.intersection(template.variables)]
        seeds = range(_SOLUTIONS if sweep.hints.requirements else 0)
        found = (sweep.solver.solve(template.length, template.seed + n, True) for n in seeds)
        same = (each for each in found if each and all(each[name] == template.variables[name] for name in fixed))
        return [template.variables, *same]

    def _write_bounds(self, buffers: dict[str, Rows], count: int) -> None:
        """The last rows of each buffer of integers are near the numbers that it may be compared with, in turn."""
        for name, (shape, data) in self._template.memories.items():
            usable = () if shape.element.not_integers else self._runs
            bounds = likely_bounds(usable, len(data), may_be_big_endian=shape.element.size == 1)
            for turn, (words, is_big_endian) in enumerate(bounds):
                rows = buffers[name][count - count // _SHARE_OF_BOUNDS + turn :: len(bounds)]
                write_near(rows, words, is_big_endian, self._random)

    def _repeat_buffers(self, buffers: dict[str, Rows]) -> None:
        """In a few rows a buffer is the same as the one before it, as in x-x or in the doubling of a point."""
        kinds = {name: (len(data), shape.element.scalars) for name, (shape, data) in self._template.memories.items()}
        for before, name in pairwise(buffers):
            if kinds[before] == kinds[name]:
                same = self._random.random(len(buffers[name])) < 0.04
                buffers[name][same] = buffers[before][same]

    def _write_texts(self, buffers: dict[str, Rows], count: int) -> None:
        """The last rows of each slice of bytes, and of each string, are text."""
        shapes = {name: shape for name, (shape, data) in self._template.memories.items() if data and shape.length}
        texts = [buffers[name] for name, shape in shapes.items() if _may_be_text(shape)]
        first = count - count // _SHARE_OF_TEXT
        made = text_rows([rows.shape[1] for rows in texts], count - first, self._random)
        for rows, text in zip(texts, made, strict=True):
            rows[first:] = text

    def _write_flips(self, buffers: dict[str, Rows], count: int) -> None:
        """For a function that may test its integers for zero or for equality, the rows before those have flips."""
        stop, rows = count - count // _SHARE_OF_TEXT, count // _SHARE_OF_FLIPS
        shapes = self._template.memories.items() if self._sweep.may_scan else ()
        if names := [name for name, (shape, data) in shapes if data and not shape.element.not_integers]:
            write_flips([buffers[name][stop - rows : stop] for name in names], self._flipped, self._random)
            self._flipped += rows

    def _vary_parents(self, buffers: dict[str, Rows], count: int) -> None:
        """Make a part of the rows copies of parents, but for a few words. It is most of them if the template is one."""
        if not self._parents:
            return
        varied = count * 7 // 8 if self._template.contents else count // 4
        chosen = self._random.integers(len(self._parents), size=varied)
        for name, (shape, data) in self._template.memories.items():
            if data and (unit := shape.element.size):
                theirs = np.array([np.frombuffer(each.memories[name][1], np.uint8) for each in self._parents])
                is_copied = self._random.random((varied, len(data) // unit)) > min(0.15, 2 * unit / len(data))
                np.copyto(buffers[name][:varied], theirs[chosen], where=is_copied.repeat(unit, axis=1))


def _may_be_text(shape: Memory) -> bool:
    return shape.element.size == 1 and not (shape.element.not_integers or shape.moduli)


def dtype_of(variable: Variable) -> str:
    assert isinstance(variable.kind, Kind)
    return f"<{NUMBER_KINDS[variable.kind]}{variable.size}"
