"""What a function's machine code says about the inputs that are worth trying."""

from __future__ import annotations

from math import isfinite
from struct import unpack

from gotool.abi.convention import Convention
from gotool.abi.layout import Kind
from gotool.analysis.verify.inputs.paths import length_of, new_layouts
from gotool.arch.abi import abi_of
from gotool.obj.addr import ADDRESS, CONSTANT, FLOAT, MEMORY
from gotool.obj.symbol import Function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from gotool.arch.base import Backend
    from gotool.compile.compiled import CompiledFunction
    from gotool.runner.package import Package
    from gotool.types.model import Signature

_LARGEST_NUMBER = 256  # bytes of a data symbol that may be one or a few constants; a longer one is a table
_MOST_FLOATS, _MOST_INTEGERS = 48, 24  # thresholds
_SMALL = 8  # Integers up to this are common in any input.


def lengths_read(backend: Backend, functions: Sequence[Function], signature: Signature) -> list[str] | None:
    """The lengths of slices and strings that a function loads, as variables such as `len(dst)`.

    `functions` are it and then those that it calls. Gives None if it may use any, since it takes them in registers or
    takes the address of its arguments.
    """
    if functions[0].ref.abi != "ABI0":
        return None
    read: set[int] = set()
    sharing = [each for each in functions if each is functions[0] or each.ref.static]  # Helpers may use its FP.
    for offsets in (offsets for function in sharing for offsets in _argument_reads(backend, function)):
        if offsets is None:
            return None
        read.update(offsets)
    arguments = Convention(signature, abi_of(backend.arch), new_layouts()).arguments
    slices = (part for argument in arguments for part in argument.find(Kind.SLICE, Kind.STRING))
    return [
        length_of(part.expression) for part in slices if not read.isdisjoint(range(part.offset + 8, part.offset + 16))
    ]


def _argument_reads(backend: Backend, function: Function) -> Iterator[range | None]:
    for prog in function.text:
        for operand in prog.written[1] if prog.written and prog.size else ():
            if operand.space == "FP" and operand.kind == ADDRESS:
                yield None
            elif operand.space == "FP" and (last := backend.decode(function.data, prog.pc + prog.size - 4)):
                access = backend.effects(last).access
                yield range(operand.offset, operand.offset + (access.size if access and access.loads else 0))


def numbers_in(functions: Iterable[Function]) -> set[int]:
    """The constants and the offsets in some functions' instructions."""
    progs = (prog for function in functions for prog in function.text if prog is not function.text)
    operands = (operand for prog in progs if prog.written for operand in prog.written[1])
    return {each.offset for each in operands if each.kind == CONSTANT or (each.kind == MEMORY and not each.space)}


def constant_runs(package: Package, functions: Sequence[Function]) -> list[list[int]]:
    """The 64-bit words that some functions have one after the other, as those of a modulus are.

    Each small symbol or Go variable that they refer to is one run. So are the single words that a function loads.
    """
    runs: dict[str, list[int]] = {}
    for function in functions:
        loaded = runs[function.name] = []
        for mnemonic, operands in filter(None, (prog.written for prog in function.text)):
            for each in operands:
                if each.symbol and each.space == "SB" and each.symbol.name not in runs:
                    words = runs[each.symbol.name] = _words_of(package, each.symbol.name)
                    loaded += words if len(words) == 1 else ()
                elif each.kind == CONSTANT and mnemonic.startswith("MOV"):
                    loaded.append(each.offset % (1 << 64))
    return list(filter(None, runs.values()))


class Thresholds:
    """The numbers that a function may compare its input with."""

    def __init__(self, package: Package, assembly: Sequence[Function], twins: Sequence[CompiledFunction]) -> None:
        """`twins` are the Go routines that give its right answers."""
        written = (prog.written[1] for function in assembly for prog in function.text if prog.written)
        floats = [each for twin in twins for each in twin.floats]
        floats += [each.real for operands in written for each in operands if each.kind == FLOAT]
        floats += [each for run in constant_runs(package, assembly) for word in run for each in _as_floats(word)]
        #: Without their signs, and the twins' first.
        self.floats = list(dict.fromkeys(abs(each) for each in floats if each and isfinite(each)))[:_MOST_FLOATS]
        known = numbers_in(assembly)
        sides = (side for twin in twins for _, _, *both in twin.comparisons for side in both)
        compared = (each for each in sides if isinstance(each, int) and abs(each) > _SMALL and each not in known)
        #: Only those that the assembly lacks, since other inputs have its own.
        self.integers = list(dict.fromkeys(compared))[:_MOST_INTEGERS]


def _as_floats(word: int) -> list[float]:
    """What a word may stand for. As floats, most integers and masks are far too small or too large."""
    data = word.to_bytes(8, "little")
    return [each for each in (*unpack("<d", data), *unpack("<2f", data)) if 2.0**-64 < abs(each) < 2.0**64]


def _words_of(package: Package, name: str) -> list[int]:
    process, data = package.process, b""
    if symbols := [each for each in process.program.by_name.get(name, ()) if not isinstance(each, Function)]:
        data = bytes(symbols[0].data).ljust(min(symbols[0].size, _LARGEST_NUMBER + 1), b"\0")
    elif (place := package.variable_at(name)) and not place[1].type_layout.has_pointers:
        data = process.read_memory(place[0], min(place[1].size, _LARGEST_NUMBER + 1)) or b""
    starts = range(0, len(data) if len(data) <= _LARGEST_NUMBER else 0, 8)
    return [int.from_bytes(data[at : at + 8], process.backend.byte_order) for at in starts]
