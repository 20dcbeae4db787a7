"""Finds out which lengths and integers a Go function takes, by trying them.

A sweep gives all slices one length, and integers any value. A function such as `New(key, nonce []byte)` refuses all of
those inputs. So one parameter at a time gets values of its own. A value that has the call refused in a new way has
probably passed a check, and is kept while the next parameter is tried. What worked in the end becomes a requirement of
the sweep, such as `len(key) == 32`.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from itertools import chain, combinations, islice, product

from gotool.analysis.verify.inputs import contents
from gotool.analysis.verify.inputs.shapes import Extent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Sequence

    from gotool.analysis.verify.inputs.shapes import Variable
    from gotool.analysis.verify.inputs.sweep import Input, Sweep

    Pinned = tuple[Input, Sequence[Variable]]  # An input, and those of its variables that have values of their own.

TOO_LONG = "too long"  #: The refusal of a call that has reached its limit.

_ROOMY = 256  # Elements of a slice: whole blocks of any cipher, and past the threshold of most vector code.
_SHORT = 4  # The same, for a function that takes too long on those.
_AMPLE = 16 * _ROOMY + 1  # Elements of an output. It is odd, so that it is no size that a function lists.
_USUAL_LENGTHS = (32, 16, 12, 64, 24, 8, 4096, 128, 48, 20, 4, 1, 0)
_USUAL_COUNTS = (2, 3, 4, 6, 8, 10, 1)  # of the slices in a slice
_USUAL_INTEGERS = (1, 16, _ROOMY, 0, 2, 4, 8, 64)
_SIZE = re.compile(r"(?i)(size|len|length)\d*$")  # the name of an integer for which 1 is too little
_BLOCK_SIZES = (2, 4, 8, 16, 32, 64, 128)
_CONTENTS = (contents.RANDOM, contents.RANDOM, contents.RANDOM, contents.ZEROS, contents.ONES)
_TEXTS = (contents.TWO_LETTERS, contents.DIGITS, contents.UNICODE)
_MOST_PROBES = 500
_LONGEST = 8192  # of the lengths that are taken from constants
_MOST_INTEGERS = 12
_MOST_MODES = 12
_MOST_VALUES = 8  # in one requirement
_ONE_MORE_TEST = 4  # blocks


class Reply:
    """What a function has made of an input."""

    def __init__(self, *, works: bool, refusal: str = "", cost: int = 0) -> None:
        self.works = works  #: Whether it was accepted, and has reached the assembly if it had to.
        self.refusal = refusal  #: What tells one check that refuses inputs from another. Empty if none did.
        self.cost = cost  #: The blocks that it took to refuse it.


class Probe:
    """The search for one function."""

    def __init__(
        self,
        sweep: Sweep,
        constants: Sequence[int],
        ask: Callable[[Input], Reply],
        settled: Input | None,
        bound: Collection[str],
    ) -> None:
        """`constants` are those of the Go code. `settled` has the values of the first parameters, which are known.

        `bound` are the names of those that have requirements already.
        """
        known: Collection[str] = settled.variables if settled else ()
        variables = {name: each for name, each in sweep.parameters.variables.items() if name not in known}
        common, free = (
            [variables[n] for n in names if n in variables] for names in (sweep.solver.common, sweep.solver.free)
        )
        self._sweep = sweep
        self._constants = constants
        self._ask = ask
        self._settled = settled
        self._lengths = [each for each in common if each.is_length]
        self._items = [each for each in variables.values() if each.kind is Extent.ITEMS]
        self._integers = [each for each in free if each.is_integer][:_MOST_INTEGERS]
        # A seed chooses no code, and what it seeds is often slow.
        loose = (name for name in sweep.solver.free if name in known and name not in bound and "seed" not in name)
        self._modes = [each for each in map(sweep.parameters.variables.__getitem__, loose) if each.is_integer]
        self._probes_left = _MOST_PROBES
        self._refusals: set[str] = set()
        self._has_accepted = False
        self.example: Input | None = None  #: An input that works, once `requirements` has found one.

    def requirements(self) -> list[str] | None:
        """Conditions under which inputs are likely to work. None if no input was found to."""
        found = self._search()
        if not found:
            return None
        given, pinned = found
        conditions, others = [], self._lengths
        for output in self._lengths if len(self._lengths) > 1 and not {*pinned}.isdisjoint(self._lengths) else ():
            if room := self._room_in(output, given, pinned):
                (given, pinned), conditions = room[0], [room[1]]
                others = [each for each in others if each is not output]
                break
        self.example, shared = given, [each for each in others if each not in pinned]
        conditions += [condition for variable in pinned for condition in self._choices(given, variable)]
        conditions += [self._range(given, each, shared) for each in self._integers if each not in pinned]
        return list(filter(None, [*conditions, self._whole_blocks(given, shared)]))

    def _room_in(self, output: Variable, start: Input, pinned: Sequence[Variable]) -> tuple[Pinned, str] | None:
        """If lengths were only pinned because an output must grow with them, a freer input, and that condition."""
        given = start.with_variables({output.name: _AMPLE})
        if not self._ask(given).works:
            return None
        inputs = [each for each in self._lengths if each is not output]
        inputs = [each for each in inputs if each not in pinned or self._works_with(given, each, _ROOMY)]

        def with_length(length: int) -> Input:
            return given.with_variables({each.name: length for each in inputs})

        def needed(length: int) -> int:
            base = with_length(length)
            return bisect_left(range(_AMPLE), True, key=lambda room: self._works_with(base, output, room))

        whole = needed(_ROOMY) if inputs else _AMPLE
        growth = 2 * (whole - needed(_ROOMY // 2)) if whole < _AMPLE else 0
        if growth <= 0 or not self._ask(with_length(_ROOMY).with_variables({output.name: whole - 1})).refusal:
            return None
        needs = {_ROOMY: whole, _ROOMY - 3: needed(_ROOMY - 3)}  # A last, partial block often takes a whole one's room.
        extra = max(need - length * growth // _ROOMY for length, need in needs.items() if need < _AMPLE)
        example = with_length(_ROOMY).with_variables({output.name: growth + extra})
        condition = f"{output.name} >= {inputs[0].name}*{growth}/{_ROOMY} + {extra}"
        return (example, [each for each in pinned if each is not output and each not in inputs]), condition

    def _search(self) -> Pinned | None:
        firsts: dict[str, tuple[Input, Reply]] = {}
        for given in self._starts():
            if (reply := self._try(given)).works:
                return given, ()
            if reply.refusal == TOO_LONG and self._lengths:
                shorter = given.with_variables({each.name: _SHORT for each in self._lengths})
                return (shorter, self._lengths) if self._try(shorter).works else None
            firsts.setdefault(reply.refusal, (given, reply))
        self._refusals.update(firsts)
        climbs = (self._climb(given, reply, ()) for given, reply in firsts.values())
        pairs = (self._try_pairs(given) for given, _ in islice(firsts.values(), 1))
        modes = map(self._try_modes, [firsts[""][0]] if "" in firsts else ())
        texts = (self._try_texts(given) for given, _ in islice(firsts.values(), 1))
        return next(filter(None, chain(modes, climbs, pairs, texts)), None)

    def _try_texts(self, start: Input) -> Pinned | None:
        """Contents that a parser may insist on. They come last, since a slow function has only a few probes."""
        texts = (start.changed(pattern=pattern) for pattern in _TEXTS if self._lengths)
        return next(((given, ()) for given in texts if self._ask(given).works), None)

    def _try_modes(self, start: Input) -> Pinned | None:
        """A constructor that takes any integer may choose the assembly only for a few, such as a CRC's polynomials."""
        for variable, value in product(self._modes, self._constants[:_MOST_MODES]):
            if value <= variable.high and self._try(given := start.with_variables({variable.name: value})).works:
                return given, [variable]
        return None

    def _starts(self) -> Iterator[Input]:
        """Inputs whose slices have one roomy length: with each usual integer, and then with other contents."""
        lengths = (*range(_ROOMY, self._sweep.top), *range(_ROOMY - 1, -1, -1))
        length = next((each for each in lengths if self._sweep.input(each, contents.RANDOM)), None)
        for variant, pattern in enumerate(_CONTENTS if self._sweep.parameters.memories else _CONTENTS[:1]):
            if length is None or not (base := self._sweep.input(length, pattern, variant)):
                continue
            base = base.with_variables({each.name: 16 if _SIZE.search(each.name) else 1 for each in self._integers})
            if settled := self._settled:
                base = base.with_variables(settled.variables)
                if variant:  # The call may need an object of other contents, such as an odd modulus.
                    yield base
                base = base.changed(contents={name: data for name, (_, data) in settled.memories.items()})
            yield base
            for number in _USUAL_INTEGERS if self._integers and not variant else ():
                yield base.with_variables({each.name: min(number, each.high) for each in self._integers})

    def _climb(self, start: Input, before: Reply, pinned: Sequence[Variable]) -> Pinned | None:
        """Try the values of each variable that is not pinned yet, and go on from those that get further."""
        for variable in (each for each in self._variables if each not in pinned):
            for value in self._values(variable):
                reply = self._try(given := start.with_variables({variable.name: value}))
                if reply.works:
                    return given, [*pinned, variable]
                if self._is_further(reply, before) and (found := self._climb(given, reply, [*pinned, variable])):
                    return found
        return None

    def _is_further(self, reply: Reply, before: Reply) -> bool:
        """Whether an input is refused in a new way, or by the same `if` after one more of its tests."""
        has_passed_test = reply.refusal == before.refusal != "" and 0 < reply.cost - before.cost <= _ONE_MORE_TEST
        key = f"{reply.refusal} {reply.cost}" if has_passed_test else reply.refusal
        is_new = key not in self._refusals
        self._refusals.add(key)
        return is_new

    def _try_pairs(self, start: Input) -> Pinned | None:
        """Values that only pass together, as two lengths that must be equal do."""
        equal = ([(each, length) for each in self._lengths] for length in _USUAL_LENGTHS if len(self._lengths) > 1)
        pairs = (
            list(zip(pair, values, strict=True))
            for pair in (() if self._has_accepted else combinations(self._variables, 2))
            for values in product(*(self._values(variable)[:6] for variable in pair))
        )
        for group in islice(chain(equal, pairs), max(self._probes_left, 0)):
            if self._try(given := start.with_variables({variable.name: value for variable, value in group})).works:
                return given, [variable for variable, _ in group]
        return None

    def _try(self, given: Input) -> Reply:
        self._probes_left -= 1
        if self._probes_left < 0:
            return Reply(works=False)
        reply = self._ask(given)
        self._has_accepted |= not reply.refusal
        return reply

    @property
    def _variables(self) -> list[Variable]:
        return [*self._items, *self._lengths, *self._integers]

    def _values(self, variable: Variable) -> list[int]:
        if variable.kind is Extent.ITEMS:
            return list(_USUAL_COUNTS)
        usual = _USUAL_LENGTHS if variable.is_length else (*_USUAL_INTEGERS, 12)
        high = min(variable.high, _LONGEST) if variable.is_length else variable.high
        return [value for value in dict.fromkeys((*usual, *self._constants)) if variable.low <= value <= high]

    def _choices(self, given: Input, variable: Variable) -> list[str]:
        """The values that a variable may have. If it has only one, that may be a size which a constructor was given."""
        alone, variables = self._working(given, variable, ()), self._sweep.parameters.variables
        sizes = (name for name in self._sweep.solver.free if variables[name].is_integer and name != variable.name)
        for name in sizes if len(alone) == 1 and variable.is_length else ():
            if given.variables[name] == alone[0] and len(together := self._working(given, variable, [name])) > 1:
                return [_one_of(variable.name, together), f"int({name}) == {variable.name}"]
        return [_one_of(variable.name, alone)]

    def _working(self, given: Input, variable: Variable, alike: Sequence[str]) -> list[int]:
        """Some values that work for a variable, when some others have the same."""
        trials = (dict.fromkeys((variable.name, *alike), value) for value in self._values(variable))
        working = (each[variable.name] for each in trials if self._ask(given.with_variables(each)).works)
        return sorted({given.variables[variable.name], *islice(working, _MOST_VALUES)})

    def _range(self, given: Input, variable: Variable, lengths: Sequence[Variable]) -> str:
        """A bound for an integer that is an index or a count, and "" for one that may have any value."""
        name = variable.name
        if variable.high <= _ROOMY or self._works_with(given, variable, variable.high // 3):
            return ""
        if self._works_with(given, variable, 3 * _ROOMY) or not lengths:
            most = next((each for each in (_ROOMY, 64, 16) if self._works_with(given, variable, each - 1)), 0)
            least = -1 if variable.low else 0
            return f"{least} <= {name} && {name} <= {most or max(8, given.variables[name])}"
        return f"0 <= int({name}) && int({name}) <= {lengths[0].name}"

    def _whole_blocks(self, given: Input, lengths: Sequence[Variable]) -> str:
        """That a slice must hold whole blocks, if one is refused with an element less but not with a block less."""
        for variable in (each for each in reversed(lengths) if given.variables[each.name] == _ROOMY):
            is_strict = self._ask(given.with_variables({variable.name: _ROOMY - 1})).refusal not in ("", TOO_LONG)
            for size in _BLOCK_SIZES if is_strict else ():
                if self._works_with(given, variable, _ROOMY - size):
                    return f"{variable.name}%{size} == 0"
        return ""

    def _works_with(self, given: Input, variable: Variable, value: int) -> bool:
        return self._ask(given.with_variables({variable.name: value})).works


def _one_of(name: str, values: Sequence[int]) -> str:
    return " || ".join(f"{name} == {value}" for value in values)
