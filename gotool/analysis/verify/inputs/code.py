"""What a function's machine code says about the inputs that are worth trying."""

from __future__ import annotations

from gotool.abi.convention import Convention
from gotool.abi.layout import Kind
from gotool.analysis.verify.inputs.paths import length_of, new_layouts
from gotool.arch.abi import abi_of
from gotool.obj.addr import ADDRESS, CONSTANT, MEMORY
from gotool.obj.symbol import Function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from gotool.arch.base import Backend
    from gotool.asm.package import AssemblyPackage
    from gotool.types.model import Signature

_LARGEST_NUMBER = 256  # bytes of a data symbol that may be one or a few constants; a longer one is a table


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


def data_words(build: AssemblyPackage, functions: Iterable[Function]) -> list[int]:
    """The 64-bit words of the small data symbols that some functions refer to, such as a modulus's."""
    names = {each.symbol.name for function in functions for each in function.relocations if each.symbol}
    symbols = (symbol for made in build.objects for symbol in made.symbols if not isinstance(symbol, Function))
    blobs = [each.data for each in symbols if each.name in names and len(each.data) <= _LARGEST_NUMBER]
    words = (data[at : at + 8] for data in blobs for at in range(0, len(data), 8))
    return sorted({int.from_bytes(word, build.backend.byte_order) for word in words})
