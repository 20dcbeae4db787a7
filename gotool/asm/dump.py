"""What `asm -S` prints, in Go's layout: for each symbol a header, its Progs, its bytes and its relocations."""

from __future__ import annotations

from gotool.obj import symbol as flags
from gotool.obj.addr import BRANCH
from gotool.obj.symbol import Function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.asm.assembler import Object
    from gotool.obj.prog import Prog, Relocation
    from gotool.obj.symbol import Symbol

_FLAG_NAMES = {
    flags.DUPOK: "DUPOK",
    flags.NOSPLIT: "NOSPLIT",
    flags.WRAPPER: "WRAPPER",
    flags.NEEDCTXT: "NEEDCTXT",
    flags.NOFRAME: "NOFRAME",
    flags.TOPFRAME: "TOPFRAME",
}
_VISIBLE = bytes(byte if 32 <= byte < 127 else ord(".") for byte in range(256))


def dump(made: Object) -> Iterator[str]:
    for symbol in made.symbols:
        yield from _dump_symbol(symbol, made.arch)


def format_relocation(relocation: Relocation, arch: str) -> str:
    # For ppc64 alone, Go prints the addend in hexadecimal.
    addend = f"{relocation.addend % (1 << 64):x}" if arch.startswith("ppc64") else relocation.addend
    name = relocation.symbol.name if relocation.symbol else ""
    return f"rel {relocation.offset}+{relocation.size} t={relocation.kind} {name}+{addend}"


def _dump_symbol(symbol: Symbol, arch: str) -> Iterator[str]:
    yield _header(symbol)
    if isinstance(symbol, Function):
        for prog in symbol.text:
            operands = _text_operands(symbol) if prog is symbol.text else _operands(prog)
            yield f"\t{prog.pc:#06x} {prog.pc:05} ({prog.origin.outermost()})\t{prog.mnemonic}\t{operands}".rstrip()
    for at in range(0, len(symbol.data), 16):
        row = symbol.data[at : at + 16]
        yield f"\t{at:#06x} {row.hex(' '):47}  {row.translate(_VISIBLE).decode()}"
    for relocation in sorted(symbol.relocations, key=lambda relocation: relocation.offset):
        yield "\t" + format_relocation(relocation, arch)


def _header(symbol: Symbol) -> str:
    words = [symbol.name, symbol.kind, *_present(static=symbol.ref.static, dupok=symbol.flags & flags.DUPOK)]
    if not isinstance(symbol, Function):
        return " ".join([*words, f"size={symbol.size}"])
    words += _present(nosplit=symbol.flags & flags.NOSPLIT, topframe=symbol.flags & flags.TOPFRAME)
    words += [f"asm size={symbol.size} args={symbol.args_size % (1 << 64):#x} locals={symbol.stack_size:#x}"]
    return " ".join([*words, f"funcid=0x0 align={symbol.align:#x}", *_present(leaf=symbol.leaf)])


def _present(**attributes: int) -> list[str]:
    return [name for name, is_set in attributes.items() if is_set]


def _text_operands(function: Function) -> str:
    names = "|".join(name for flag, name in _FLAG_NAMES.items() if function.flags & flag)
    arguments = "" if function.args_size == flags.ARGS_SIZE_UNKNOWN else f"-{function.args_size}"
    return ", ".join(filter(None, [f"{function.ref}(SB)", names, f"${function.frame_size}{arguments}"]))


def _operands(prog: Prog) -> str:
    return ", ".join([str(prog.target.pc if prog.target and o.kind == BRANCH else o) for o in prog.operands])
