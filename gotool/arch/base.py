"""What a back end provides, and the passes that take a function from Progs to bytes.

Every architecture's package uses the same names for the same jobs:

    backend.py      `BACKEND`, its subclass of `Backend`
    registers.py    the registers, by Go's names
    rows/           one row for each machine instruction; `fields.py` has their operands, and `table.py` joins them
    effects.py      what an instruction does that its row cannot say
    expansions.py   the mnemonics that need more than a row; most are in `moves.py`, `constants.py`, `branches.py`
                    and `directives.py`
    frames.py       the stack check, the prologue and the epilogues
"""

from __future__ import annotations

from functools import cached_property

from gotool.arch.abi import abi_of
from gotool.arch.emitter import Align, Emitter, emit_branch
from gotool.obj import layout
from gotool.obj.addr import BRANCH
from gotool.obj.origin import AsmError
from gotool.obj.prog import NOT_ENCODED, Code
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping, Sequence
    from typing import Literal

    from gotool.isa.instruction import Effects, Instruction
    from gotool.isa.table import Table
    from gotool.obj.addr import Addr, Register
    from gotool.obj.symbol import Function

    #: Writes the machine code of one Prog, or raises AsmError. It sees nothing else, so its result can be reused.
    Expansion = Callable[[Emitter, str, tuple[Addr, ...]], None]

#: These tell the runtime about the code, and take no space.
MARKERS = frozenset({"TEXT", "PCDATA", "FUNCDATA", "END"})
#: The frame pass replaces these.
_FRAME_MNEMONICS = ("RET", "GETCALLERPC")
_EMPTY = Code()
_MOST_REMEMBERED = 1 << 16
_KEPT_BETWEEN_FILES = 1 << 9


def numbered(bank: Sequence[Register]) -> Callable[[int], Register | None]:
    """A value for `Backend.register_prefixes`."""
    return dict(enumerate(bank)).get


class Backend:
    """One target's syntax, encodings and conventions. A subclass sets the attributes, and overrides what differs."""

    # Syntax.
    registers: Mapping[str, Register]
    #: The `R` of `R(3)`, and the like: each gives the register with a number, if there is one.
    register_prefixes: Mapping[str, Callable[[int], Register | None]]
    aliases: Mapping[str, str]  #: mnemonics that the parser replaces, such as BL with CALL
    branches: Collection[str]  #: mnemonics whose last operand, if it is a bare name, is a label
    label_loads: Collection[str] = ()  #: likewise for the first operand, as in ADR
    sums_registers = False  #: whether (R1+R2) may stand for (R1)(R2)

    # Encoding.
    table: Table
    #: Mnemonics that need more than their rows, or have none. Each is an `Expansion`, which tries the rows itself.
    expansions: Mapping[str, Callable[..., None]]
    byte_order: Literal["little", "big"] = "little"
    return_word: int  #: what RET is in a function that has no frame
    size_multiple = 4  #: a function's size is rounded up to this

    # Go's conventions.
    stack_pointer: Register
    link_register: Register
    goroutine: Register
    temporary: Register  #: the one that expansions overwrite
    reserved: Mapping[str, str]  #: register units that assembly must not change, each with what it holds
    kept_zero: tuple[str, ...] = ()  #: those of them that may be borrowed, if they are zero again in time
    #: The caller's words that a function must leave alone, by their offsets from SP on entry.
    callers_slots: dict[int, str] = {0: "the caller's saved return address"}
    records_pushes = False  #: whether Go tells its runtime of a load or store that moves SP
    stack_alignment = 1  #: the hardware refuses an access through SP unless SP is a multiple of this
    #: The names that `--cpu` takes, oldest first, each with the `cpu=` features of the rows that it runs.
    cpus: Mapping[str, frozenset[str]]
    #: For each feature whose vectors have no fixed length, the CPUs that differ from the usual one only in that.
    vector_lengths: Mapping[str, tuple[str, ...]] = {}

    def __init__(self, arch: str, goos: str, level: str) -> None:
        """`level` is GOARM64 or GOPPC64, or empty for Go's default. A subclass raises UsageError for a bad one."""
        self.arch, self.goos, self.level = arch, goos, level
        self.abi = abi_of(arch)
        self._encodings: dict[tuple[str, tuple[Addr, ...]], Code] = {}

    def predefined_macros(self) -> list[str]:
        """What `go build` defines for this target."""
        return [f"GOOS_{self.goos}", f"GOARCH_{self.arch}"]

    def cpu_named(self, name: str) -> str | None:
        """The key in `cpus` for what a user typed, such as ARMv8.0."""
        return next((key for key in self.cpus if key == name.lower().removeprefix("arm")), None)

    def promised_features(self) -> frozenset[str]:
        """What every CPU has that a program built for this system and level runs on."""
        return self.cpus.get(self.level, frozenset())

    def minimum_cpu(self, features: set[str]) -> str:
        return next((name for name, has in self.cpus.items() if features <= has), "+".join(sorted(features)))

    @cached_property
    def mnemonics(self) -> set[str]:
        """All that a line may start with."""
        return {*self.table.mnemonics(), *self.expansions, *self.aliases, *MARKERS, *_FRAME_MNEMONICS}

    def is_keyword(self, name: str) -> bool:
        """Whether Go reads this name as an operand wherever it stands, although it is not in `registers`."""
        return False

    def experimental(self, mnemonic: str, operands: str) -> AsmError | None:
        """For a line that is not an instruction: the refusal, if Go would take it under a GOEXPERIMENT."""
        return None

    def assemble(self, function: Function) -> None:
        """Run the passes. Raises SourceError with every Prog that cannot be encoded."""
        try:
            layout.thread_jumps(function)
            self.build_frame(function)
            self.encode_new_progs(function)
            self.arrange(function)
            layout.lay_out(function, self.encode_new_progs)
            layout.emit(function, self.byte_order, self.size_multiple)
        except AsmError as error:
            raise SourceError([error.diagnostic(function.origin)]) from None

    def end_file(self) -> None:
        """Forget a large file's encodings. Few would be used again, and every collection would walk them all."""
        if len(self._encodings) > _KEPT_BETWEEN_FILES:
            self._encodings.clear()

    def build_frame(self, function: Function) -> None:
        """Fill in the function's stack layout, add its prologue and stack check, and turn each RET into an epilogue."""
        raise NotImplementedError

    def arrange(self, function: Function) -> None:
        """With every Prog encoded: add literal pools and loop alignment, and call `encode_new_progs` for them."""

    def encode_new_progs(self, function: Function) -> None:
        problems = []
        remembered = self._encodings
        for prog in function.text:
            if prog.code is NOT_ENCODED:
                try:
                    code = remembered.get((prog.mnemonic, prog.operands))
                    prog.code = code = code or self._encode_in(function, prog.mnemonic, prog.operands)
                except AsmError as error:
                    problems.append(error.diagnostic(prog.origin))
                    continue
                except Exception as bug:
                    bug.add_note(f"at {prog.origin.outermost()}")
                    raise
                if code.fixup and isinstance(code.fixup, Align):
                    function.align = max(function.align, code.fixup.boundary)
        if problems:
            raise SourceError(problems)

    def _encode_in(self, function: Function, mnemonic: str, operands: tuple[Addr, ...]) -> Code:
        if mnemonic in MARKERS:
            return _EMPTY
        for operand in operands:
            if operand.space in ("FP", "SP"):
                return self._encode_on_stack(function, mnemonic, operands)
        code = self.encode(mnemonic, operands)
        if not code.fixup:
            if len(self._encodings) > _MOST_REMEMBERED:
                self._encodings.clear()
            self._encodings[mnemonic, operands] = code
        return code

    def _encode_on_stack(self, function: Function, mnemonic: str, operands: tuple[Addr, ...]) -> Code:
        """A Prog with an FP or SP operand, whose code depends on the function's frame."""
        return self.encode(mnemonic, tuple([self.on_stack(function, each) for each in operands]))

    def on_stack(self, function: Function, operand: Addr) -> Addr:
        """An FP or SP operand with the hardware's base register and offset; any other as it is."""
        if operand.space not in ("FP", "SP"):
            return operand
        start = function.arguments_at if operand.space == "FP" else function.locals_end
        return operand.based(self.stack_pointer, start + operand.offset)

    def encode(self, mnemonic: str, operands: tuple[Addr, ...]) -> Code:
        """The machine code of one Prog."""
        code = Emitter(self.table)
        if expansion := self.expansions.get(mnemonic):
            expansion(code, mnemonic, operands)
        elif operands and operands[-1].kind == BRANCH:
            emit_branch(code, mnemonic, operands)
        elif (word := self.table.encode(mnemonic, operands)) is not None:
            code.words.append(word)
        else:
            raise code.mismatch(mnemonic, *operands)
        return code

    def fetch(self, data: bytes | bytearray, offset: int) -> int:
        """The instruction at an offset, as `Table.decode` takes it. A prefixed one has more than 32 bits."""
        return int.from_bytes(data[offset : offset + 4], self.byte_order)

    def to_bytes(self, word: int) -> bytes:
        """An instruction in memory order. This undoes `fetch`."""
        low = (word & 0xFFFFFFFF).to_bytes(4, self.byte_order)
        return (word >> 32).to_bytes(4, self.byte_order) + low if word >> 32 else low

    def decode(self, data: bytes | bytearray, offset: int = 0) -> Instruction | None:
        return self.table.decode(self.fetch(data, offset))

    def outline(self, word: int) -> Instruction | None:
        """For a word of an extension that has no rows: an instruction with its feature and its registers."""
        return None

    def effects(self, instruction: Instruction) -> Effects:
        """What an instruction reads and writes, and where it leads. The result is shared, so do not change it."""
        effects = instruction.effects = instruction.effects or self.find_effects(instruction)
        return effects

    def find_effects(self, instruction: Instruction) -> Effects:
        """Each back end's `effects.py` works this out."""
        raise NotImplementedError

    def capstone_mode(self) -> tuple[str, tuple[str, ...]]:
        """The names of capstone's constants for this target: its architecture, and its modes."""
        raise NotImplementedError
