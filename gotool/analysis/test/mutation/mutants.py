"""Mutants: statements with other machine code, and what has become of each."""

from __future__ import annotations

from collections import Counter
from enum import StrEnum
from functools import lru_cache
from itertools import islice

from gotool.analysis.coverage.profile import statements
from gotool.analysis.test.mutation import changes
from gotool.arch.patching import patching_of
from gotool.asm.api import assemble
from gotool.errors import Error
from gotool.isa.instruction import Flow
from gotool.obj.addr import format_instruction
from gotool.runner.reports.inspection import as_written

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.arch.base import Backend
    from gotool.obj.addr import Addr
    from gotool.obj.prog import Prog
    from gotool.obj.symbol import Function


class Fate(StrEnum):
    KILLED = "killed"  #: A test failed, crashed or ran for too long.
    SURVIVED = "survived"
    NOT_REACHED = "not-reached"


class Mutant:
    def __init__(self, target: str, symbol: Function, prog: Prog, replacement: str, code: bytes) -> None:
        self.target = target
        self.symbol = symbol
        self.prog = prog
        self.replacement = replacement
        self.code = code  #: It is empty if the statement is dropped, and may be longer than the statement's.
        self.status = Fate.NOT_REACHED
        position = prog.origin.position()
        self.file, self.line, self.original = position.file, position.line, as_written(prog)

    def as_dict(self) -> dict[str, object]:
        """The form that `--json` prints."""
        origin, names = self.prog.origin, ("file", "line", "target", "original", "replacement", "status")
        macro = {"name": origin.macro, "file": origin.source.name, "line": origin.line} if origin.parent else None
        function = self.symbol.name.rpartition(".")[2]
        return {name: getattr(self, name) for name in names} | {"function": function, "macro": macro}

    def __str__(self) -> str:
        origin = self.prog.origin
        return f"{self.original}  ->  {self.replacement}" + f"  (in {origin.macro}, at {origin})" * bool(origin.parent)


def mutants_of(backend: Backend, symbol: Function) -> Iterator[Mutant]:
    before, targets = "", {prog.target for prog in symbol.text}
    for prog in statements(symbol):
        original = bytes(symbol.data[prog.pc : prog.pc + prog.size])
        useless = () if prog in targets else patching_of(backend.arch).constant_carries.get(before, ())
        seen = {original}
        for text, code in _candidates(backend, symbol, prog):
            code = b"" if _does_nothing(backend, code) else code
            if code not in seen and not (useless and text.startswith(useless) and _has_forced(backend, prog)):
                seen.add(code)
                yield Mutant(backend.arch, symbol, prog, text, code)
        before = str(prog)


def _has_forced(backend: Backend, prog: Prog) -> bool:
    return any(changes.forced(patching_of(backend.arch), prog.mnemonic, prog.operands))


def _candidates(backend: Backend, symbol: Function, prog: Prog) -> Iterator[tuple[str, bytes]]:
    assert prog.written
    facts, instruction = patching_of(backend.arch), backend.decode(symbol.data, prog.pc + prog.size - 4)
    if prog.inserted or not instruction or _does_nothing(backend, bytes(symbol.data[prog.pc : prog.pc + prog.size])):
        return
    if (effects := backend.effects(instruction)).flow is not Flow.NEXT:
        text = facts.inverted(as_written(prog)) if effects.conditional and prog.size == 4 else None
        if text and effects.displacement != 4:
            word = instruction.word ^ facts.inversion_bit(instruction.word)
            yield text, word.to_bytes(4, backend.byte_order)
        return
    if not any(each.space or each.symbol for each in prog.written[1]):  # The others need their function or a linker.
        forced = [(text, _code_of(text, backend.arch)) for text in changes.forced(facts, *prog.written)]
        valid = (
            format_instruction(*each) for each in changes.altered(facts, *prog.written) if _encodes(backend, *each)
        )
        altered = ((text, _code_of(text, backend.arch)) for text in valid)
        usable = (each for each in forced or altered if each[1])
        yield from usable if forced else islice(usable, 1)
    yield "NOP", b""


def _encodes(backend: Backend, mnemonic: str, operands: tuple[Addr, ...]) -> bool:
    """Whether a mnemonic and its operands are an instruction.

    Asking the back end is quick, where the assembler would look for advice on a bad line.
    """
    try:
        return mnemonic.partition(".")[0] in backend.mnemonics and bool(backend.encode(mnemonic, operands).words)
    except Error:
        return False


@lru_cache(4096)
def _code_of(text: str, arch: str) -> bytes:
    """The machine code of some text. It is empty unless that is plain instructions, which can run anywhere."""
    try:
        (function,) = assemble(f"TEXT mutant(SB), 516, $0\n{text}\n", arch=arch).functions
    except Error:
        return b""
    progs = [prog for prog in function.text if prog.size]
    if function.relocations or any(prog.pool or prog.code.surprise for prog in progs):
        return b""
    return bytes(function.data[: sum(prog.size for prog in progs if prog.written)])


def _does_nothing(backend: Backend, code: bytes) -> bool:
    """Whether it is a hint, a barrier, a prefetch, or a move of a register to itself."""
    instruction = backend.decode(code) if len(code) == 4 else None
    if not instruction or (effects := backend.effects(instruction)).flow is not Flow.NEXT:
        return False
    if effects.access:
        return not (effects.access.stores or effects.all_writes)
    names = {str(each) for each in instruction.operands} - set(patching_of(backend.arch).zeros)
    is_move = instruction.row.name in ("or", "orr", "ori", "mr", "xxlor") and "W" not in str(instruction).split()[0]
    return not effects.writes or (is_move and len(names) <= 1 and effects.writes <= effects.reads)


def survivor_lines(mutants: Sequence[Mutant]) -> Iterator[str]:
    """A line for each survivor, with the targets that it survives on, and then the totals."""
    targets: dict[tuple[str, int, str], dict[str, None]] = {}
    for each in mutants:
        if each.status is Fate.SURVIVED:
            targets.setdefault((each.file, each.line, str(each)), {})[each.target] = None
    for (file, line, change), names in sorted(targets.items(), key=lambda entry: entry[0][:2]):
        yield f"{file}:{line}: survived on {' '.join(names)}: {change}"
    counts = Counter(each.status for each in mutants)
    yield f"mutants: {', '.join(f'{counts[fate]:,} ' + fate.replace('-', ' ') for fate in Fate)}"
