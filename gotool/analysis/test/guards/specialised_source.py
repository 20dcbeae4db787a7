"""Writes the Go source of a guard for one signature. `specialised` loads it.

It checks what `guard.go` checks, but takes only the plainest calls: each buffer is small, is not nil, and lies apart
from the others or is the very same. What `guard.go` reads from tables is a constant here, and there are hardly any
branches, since a branch costs the emulator as much as five loads. For `func double(p *[2]uint64)`, in outline:

    func enter(...) { p0 := arguments[0]; if bad < 0 { decline }; t0 := slot - 16; canary; copy; arguments[0] = t0 }
    func leave(...) { if the canary has changed { alarm }; if the copy differs { copy it back } }

A condition is a number whose sign bit says whether it holds, so that `|` joins any number of them.
"""

from __future__ import annotations

from itertools import combinations

from gotool.runner.guards.gate import with_copying

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from gotool.arch.abi import Abi
    from gotool.runner.guards.plans import Plan, Reference

MOST_BUFFERS = 8

#: The words of a function's record. Python sets the first two rows. The rest describe the call in progress.
FIELDS = (
    *("code", "door", "general", "isSampled", "slot", "scatter", "calls"),
    *(f"note{n}" for n in range(MOST_BUFFERS)),
    *("link", "sp", "g", "framePointer"),
    *(f"{name}{n}" for n in range(MOST_BUFFERS) for name in ("pointer", "start", "size", "copy")),
)

_MOST_UNROLLED = 256  # The bytes of the largest buffer that is copied with no loop.
_HEAD = f"""package guard
import "unsafe"
type words = [1 << 20]uintptr
type record struct {{ {", ".join(FIELDS)} uintptr }}
"""


def can_specialise(plan: Plan) -> bool:
    convention, references = plan.convention, plan.references
    is_flat = not any(each.parent for each in references) and not plan.result_places
    is_small = len(references) <= MOST_BUFFERS and convention.spill_offset - convention.results_offset <= _MOST_UNROLLED
    return is_flat and is_small and not convention.internal


def _at(address: str) -> str:
    return f"(*words)(unsafe.Pointer({address}))"


def _overlap(start: str, end: str, other_start: str, other_end: str) -> str:
    return f"({start} - ({other_end})) & ({other_start} - ({end}))"


class Source:
    """Buffer number n has its pointer in `pn`, its start in `an`, its size in `nn`, and its copy at `tn`."""

    def __init__(self, plan: Plan, abi: Abi, numbers: Mapping[str, int], largest: int, stride: int) -> None:
        """`numbers` are those of `guard.go`, whose state and whose slots, a `stride` apart, this uses too."""
        self._plan, self._abi, self._numbers, self._largest, self._stride = plan, abi, numbers, largest, stride
        self._buffers = dict(enumerate(each for each in plan.references if each.extent))
        self._canary_words = numbers["canaryBytes"] // 8

    def text(self) -> str:
        """Both functions return where to go on, with the stack pointer and the return address to go there with."""
        results = "(uintptr, uintptr, uintptr) {"
        lines = [f"func enter(s *words, r *record, sp, link, g, framePointer uintptr) {results}", *self._enter(), "}"]
        lines += [f"func leave(s *words, r *record, sp uintptr) {results}", *self._leave(), "}"]
        source = _HEAD + "\n".join(lines) + "\n"
        return source if all(map(self._is_unrolled, self._buffers.values())) else with_copying(source)

    def _state(self, field: str) -> str:
        return f"s[{self._numbers[f'state.{field}'] // 8}]"

    def _argument(self, place: str | int) -> str:
        assert isinstance(place, int)
        return f"{_at('sp')}[{(self._abi.frame_header + place) // 8}]"

    def _is_unrolled(self, buffer: Reference) -> bool:
        extent = buffer.extent
        is_fixed = extent and not extent.count and not extent.note
        return bool(is_fixed and extent and extent.constant <= _MOST_UNROLLED and not extent.constant % 8)

    def _enter(self) -> Iterator[str]:
        yield f"bad, shape, scatter := -{self._state('barred')}, r.code, r.scatter; _ = scatter"
        if self._plan.stack_check is not None:
            yield f"limit := {_at('g')}[2]; bad |= limit | (sp - {self._plan.stack_check + 1} - limit)"
        for n, buffer in self._buffers.items():
            yield from self._measure(n, buffer)
        yield from self._find_overlaps()
        yield "if int(bad) < 0 { return r.general, sp, link }"
        yield f"shape = shape * scatter >> 20 & {self._numbers['shapeCount'] - 1}"
        yield f"if r.isSampled | uintptr(*(*byte)(unsafe.Pointer({self._state('shapes')} + shape))) == 0 {{"
        yield f"{self._state('shape')} = shape; return r.door, sp, link }}"
        yield "r.calls++; r.link, r.sp, r.g, r.framePointer = link, sp, g, framePointer"
        for n, buffer in self._buffers.items():
            yield f"r.pointer{n}, r.copy{n} = p{n}, t{n}"
            yield "" if self._is_unrolled(buffer) else f"r.start{n}, r.size{n} = a{n}, n{n}"
        yield f"{self._state('specialised')} = uintptr(unsafe.Pointer(r))"
        for n, buffer in self._buffers.items():
            yield from self._copy_in(n, buffer)
        yield from self._set_junk()
        yield "return r.code, sp, 0"

    def _measure(self, n: int, buffer: Reference) -> Iterator[str]:
        extent = buffer.extent
        assert extent
        yield f"p{n} := {self._argument(buffer.place)}; a{n}, n{n} := p{n}, uintptr({extent.constant})"
        if extent.note:
            yield f"note{n} := {_at(f'r.note{n}')}; a{n}, n{n} = note{n}[1], note{n}[2]"
            yield f"bad |= (note{n}[0] - p{n}) | (p{n} - note{n}[0]) | (p{n} - a{n}) | (a{n} + n{n} - p{n})"
        elif extent.count:
            yield f"n{n} = {self._argument(buffer.count_place)}"
        yield f"bad |= (p{n} - 1) | n{n} | ({self._largest // max(extent.scale, 1)} - n{n})"
        yield f"n{n} *= {extent.scale}" if extent.count else ""
        yield f"t{n} := r.slot + {n * self._stride} - n{n}"
        yield f"bad |= -((a{n} + n{n}) & {buffer.alignment - 1})" if buffer.alignment > 1 else ""
        yield f"shape = (shape + n{n}) * scatter" if extent.count or extent.note else ""

    def _find_overlaps(self) -> Iterator[str]:
        """Writable buffers that are the very same share a copy. Any other overlap is bad."""
        for (i, first), (j, second) in combinations(self._buffers.items(), 2):
            overlap = _overlap(f"a{i}", f"a{i} + n{i}", f"a{j}", f"a{j} + n{j}")
            if first.is_read_only or second.is_read_only:
                yield f"bad |= {overlap}"
            else:
                yield f"{{ x := (a{i} ^ a{j}) | (n{i} ^ n{j}); differs := uintptr(int(x | -x) >> 63)"
                yield f"bad |= {overlap} & differs; t{j} = t{i} ^ (t{i} ^ t{j}) & differs"
                yield "shape = (shape + differs) * scatter }"
        for other in (each for each in self._plan.references if not each.extent):
            pointer = self._argument(other.place)
            start = pointer if other.name else f"{pointer} - 1"  # A number may also mark a buffer's end.
            for n in self._buffers:
                yield f"bad |= {_overlap(f'a{n}', f'a{n} + n{n}', start, f'{pointer} + {other.least_size}')}"

    def _junk(self, start: str, count: int, form: str) -> Iterator[str]:
        """A statement for each of some words, with `{0}` for the word and `{1}` for junk that depends on its place."""
        yield f"{{ w, step := {_at(start)}, ({start}) * scatter; junk := step ^ step >> 29"
        for index in range(count):
            yield f"junk += step; {form.format(f'w[{index}]', 'junk')}"
        yield "}"

    def _copy_in(self, n: int, buffer: Reference) -> Iterator[str]:
        yield from self._junk(f"t{n} - {8 * self._canary_words}", self._canary_words, "{0} = {1}")
        yield self._copy(buffer, f"t{n}", f"a{n}", f"n{n}")
        yield f"{self._argument(buffer.place)} = t{n} + p{n} - a{n}"
        yield f"note{n}[0] = 0" if buffer.extent and buffer.extent.note else ""

    def _copy(self, buffer: Reference, to: str, start: str, size: str) -> str:
        if not (buffer.extent and self._is_unrolled(buffer)):
            return f"copyBytes({to}, {start}, {size})"
        return "; ".join(f"{_at(to)}[{k}] = {_at(start)}[{k}]" for k in range(buffer.extent.constant // 8))

    def _differs(self, n: int, buffer: Reference) -> str:
        """A number that is 0 if a copy is as its original."""
        if not (buffer.extent and self._is_unrolled(buffer)):
            return f"differ(t{n}, a{n}, r.size{n})"
        words = range(buffer.extent.constant // 8)
        return " | ".join(f"({_at(f't{n}')}[{k}] ^ {_at(f'a{n}')}[{k}])" for k in words) or "0"

    def _set_junk(self) -> Iterator[str]:
        abi, convention, depth = self._abi, self._plan.convention, self._plan.junk_depth & -8
        if depth:
            yield from self._junk(f"sp - {8 * bool(abi.frame_pointer) + depth}", depth // 8, "{0} = {1}")
        if count := (convention.spill_offset - convention.results_offset) // 8:
            yield from self._junk(f"sp + {abi.frame_header + convention.results_offset}", count, "{0} = {1}")

    def _leave(self) -> Iterator[str]:
        """Nothing is copied back unless all is well, so that Python can make the call again."""
        alarm, problem = f"return {self._state('alarm')}, sp, 0", self._state("problem")
        yield "harm, scatter := uintptr(0), r.scatter; _ = scatter"
        for n, buffer in self._buffers.items():
            yield f"t{n}, a{n} := r.copy{n}, r.{'pointer' if self._is_unrolled(buffer) else 'start'}{n}; _ = a{n}"
            yield from self._junk(f"t{n} - {8 * self._canary_words}", self._canary_words, "harm |= {0} ^ {1}")
            yield f"harm |= {self._differs(n, buffer)}" if buffer.is_read_only else ""
        yield f"if harm | (sp ^ r.sp) != 0 {{ {problem} = harm; {alarm} }}"
        for n, buffer in self._buffers.items():
            if not buffer.is_read_only:
                copy = self._copy(buffer, f"a{n}", f"t{n}", f"r.size{n}")
                yield f"if {self._differs(n, buffer)} != 0 {{ {copy} }}"
        yield f"{self._state('specialised')} = 0"
        yield "return r.link, sp, r.link"
