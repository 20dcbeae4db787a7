"""The machine code of the guest's guard: `guard.go`, compiled, and the gate that leads into it and out again.

Both are cached.
"""

from __future__ import annotations

import os
from functools import cache as remembered

from gotool import cache
from gotool.runner.guards.plans import VECTOR_BANKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

    from gotool.arch.abi import Abi

#: The offsets in the gate of its ways in, and of the word where it stops for Python. The first two are for ABI0;
#: the word after each is for ABIInternal, whose arguments and results must be saved too.
RETURN_GATE, ENTRY_GATE, BATCH_GATE, ALARM = 0, 8, 16, 20
GATE_BYTES = 4096  #: the room for the gate
REGISTER_SPACING = 32  #: in the table of junk for registers

_PLAIN_TEXT = "TEXT gate(SB), 516, $0"  # NOSPLIT and NOFRAME


class Compiled:
    """`guard.go` for one target and address."""

    def __init__(self, code: bytes, dispatch: int, numbers: dict[str, int]) -> None:
        self.code = code
        self.dispatch = dispatch  #: the address of that function
        #: By name: each constant, the size of each struct, and the offset of each field, such as `state.batch.row`.
        self.numbers = numbers


@remembered
def compiled(arch: str, address: int) -> Compiled:
    source = with_copying(_read("guard.go"))
    key = source, cache.version("compile")
    parts = cache.load("guard", f"{arch} {address}", key)
    if not parts:
        parts = *_compile(source, arch, address), _numbers(source, arch)
        cache.store("guard", f"{arch} {address}", key, parts)
    return Compiled(*parts)


def with_copying(source: str) -> str:
    """A Go file that imports unsafe, with the functions of `copying.go` added."""
    return source + _read("copying.go").partition('import "unsafe"')[2]


def _read(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        return file.read()


def _compile(source: str, arch: str, address: int) -> tuple[bytes, int]:
    from gotool.compile.freestanding import freestanding

    code, addresses = freestanding(source, arch, address)
    return code, addresses["dispatch"]


def _numbers(source: str, arch: str) -> dict[str, int]:
    from gotool.abi.layout import Layouts
    from gotool.packages.api import check_packages
    from gotool.packages.context import BuildContext
    from gotool.types.objects import Const, TypeName

    numbers, layouts = {}, Layouts(arch)
    scope = check_packages([BuildContext("linux", arch)], source=source).package.scope
    for declared in map(scope.lookup, scope):
        if isinstance(declared, Const) and isinstance(declared.value, int):
            numbers[declared.name] = declared.value
        elif isinstance(declared, TypeName):
            whole = layouts.part(declared.type, declared.name)
            numbers |= {part.expression: part.offset for part in whole.walk(0)} | {declared.name: whole.size}
    return numbers


def gate_code(arch: str, abi: Abi, state: int, numbers: Mapping[str, int], junked: Iterable[str]) -> bytes:
    """The gate for a state at an address. `junked` are the registers in its table of junk, in order."""
    base, reason = abi.scratch
    writer, find_state = Writer(abi, numbers), address_code(abi, state, base)
    returning, starting = (f"{abi.move} ${numbers[name]}, {reason}" for name in ("returning", "startingBatch"))
    lines = ["JMP returning", "JMP returningValues", "JMP save", "JMP saveValues", "JMP batch", "WORD $0"]
    lines += [f"returningValues: {returning}", f"saveValues: {find_state}", *writer.save_arguments(), "JMP save"]
    lines += [f"batch: {starting}", "JMP save", f"returning: {returning}"]
    lines += [f"save: {find_state}", *writer.save_context(), *writer.dispatch(), find_state]
    lines += [
        *writer.unless_zero("loadsJunk", writer.load_junk(junked)),
        *writer.unless_zero("loadsArguments", writer.load_arguments()),
    ]
    text = "\n".join([*lines, *writer.go_on()])
    code: bytes | None = cache.load("gate", f"{arch} {state}", text)
    if not code:
        code = _assemble(text, arch)
        cache.store("gate", f"{arch} {state}", text, code)
    return code


def entry_code(arch: str, abi: Abi, site: int, gate: int, internal: bool) -> bytes:
    """Code that enters the gate at an address for a site."""
    base, reason = abi.scratch
    jump = abi.jump_through.format(base)
    return _assemble(
        f"{address_code(abi, site, reason)}; {address_code(abi, gate + ENTRY_GATE + 4 * internal, base)}; {jump}", arch
    )


def address_code(abi: Abi, address: int, register: str) -> str:
    return abi.load_address.format(register, high=address >> 30, low=address % (1 << 30))


def _assemble(text: str, arch: str) -> bytes:
    from gotool.asm.api import assemble

    (function,) = assemble(f"{_PLAIN_TEXT}\n{text}\n", arch=arch).symbols
    assert not any(each.size for each in function.relocations)
    return bytes(function.data)


class Writer:
    """The parts of the gate. `_base` points to the state, and `_other` is free once the reason has been passed on."""

    def __init__(self, abi: Abi, numbers: Mapping[str, int]) -> None:
        self._abi = abi
        self._numbers = numbers
        self._base, self._other = abi.scratch
        self._move = abi.move

    def _field(self, name: str, index: int = 0) -> str:
        return f"{self._numbers[f'state.{name}'] + 8 * index}({self._base})"

    def _arguments(self) -> Iterator[tuple[str, str, str]]:
        """The mnemonic, the register and the place in the state of each register that can hold an argument."""
        abi = self._abi
        yield from ((abi.move, each, self._field("integers", n)) for n, each in enumerate(abi.integer_arguments))
        yield from ((abi.float_move, each, self._field("floats", n)) for n, each in enumerate(abi.float_arguments))

    def _context(self) -> list[tuple[str, str]]:
        """The other registers that are saved, each with its place. Not all can be loaded or stored directly."""
        abi = self._abi
        fields = {"sp": abi.stack_pointer, "link": abi.link, "g": "g", "closure": abi.closure}
        fields |= {"framePointer": abi.frame_pointer} if abi.frame_pointer else {}
        return [(register, self._field(name)) for name, register in fields.items()]

    def save_arguments(self) -> Iterator[str]:
        return (f"{move} {register}, {place}" for move, register, place in self._arguments())

    def save_context(self) -> Iterator[str]:
        spare = self._abi.integer_arguments[0]
        yield self._abi.restore_fixed
        for register, place in self._context():
            yield f"{self._move} {register}, {spare}; {self._move} {spare}, {place}"

    def dispatch(self) -> Iterator[str]:
        first, second = self._abi.integer_arguments[:2]
        yield f"{self._move} {self._base}, {first}; {self._move} {self._other}, {second}"
        yield self._load(self._abi.stack_pointer, self._field("ownStack"))
        yield f"{self._move} {self._field('dispatch')}, {self._other}; {self._abi.call_through.format(self._other)}"

    def _load(self, register: str, place: str) -> str:
        return f"{self._move} {place}, {self._other}; {self._move} {self._other}, {register}"

    def unless_zero(self, field: str, lines: Iterable[str]) -> Iterator[str]:
        yield f"{self._move} {self._field(field)}, {self._other}"
        yield self._abi.branch_if_zero.format(self._other, f"after_{field}")
        yield from lines
        yield f"after_{field}:"

    def load_junk(self, registers: Iterable[str], with_vectors: bool = False) -> Iterator[str]:
        """The integer registers come last, since the others' loads may need a spare one.

        Unless `with_vectors` is set, the state says whether the vector registers get junk.
        """
        abi, spare = self._abi, self._abi.integer_arguments[0]
        find_table = f"{self._move} {self._field('junkRegisters')}, {self._other}"
        vectors, flags, integers = [find_table], [find_table], []
        for index, name in enumerate(registers):
            bank, at = name.rstrip("0123456789"), REGISTER_SPACING * index
            if bank in abi.loads:
                load = abi.loads[bank].format(n=name[len(bank) :], at=at, base=self._other, spare=spare)
                (vectors if bank in VECTOR_BANKS else flags).append(load)
            elif bank == "R" and name not in abi.scratch:
                integers.append(f"{self._move} {at}({self._other}), R({name[1:]})")
        yield from vectors if with_vectors else self.unless_zero("loadsVectors", vectors)
        yield from (*flags, *integers)

    def load_arguments(self) -> Iterator[str]:
        return (f"{move} {place}, {register}" for move, register, place in self._arguments())

    def go_on(self) -> Iterator[str]:
        yield from (self._load(register, place) for register, place in self._context())
        yield f"{self._move} {self._field('target')}, {self._other}; {self._abi.jump_through.format(self._other)}"
