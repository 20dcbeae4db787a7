"""One row of an instruction table. A row is a line of text:

    name    mnemonics   bits      operands         | traits
    add.d   ADDV,ADDVU  00108000  rk rj? =rd       | op=add
    ld.d    MOVV        28c00000  offset12 =rd     | load=8

name       the ISA manual's. Rows may share one.
mnemonics  Go's, the usual one first; `-` for an instruction that Go can only write as a WORD.
bits       the fixed bits in hexadecimal, or a sum of such with `+`. A prefixed instruction has sixteen digits.
operands   the names of fields, in Go's order. An operand is read, unless its name is marked:
             =rd  written      +rd  read and written      ~rd  written in part; the rest is kept
             rj?  may be left out, and then repeats the last operand
traits     cpu=F           the feature that it needs, beyond the architecture's baseline
           reads=A,B       register units that it reads without naming them, flags included; likewise writes=
           load=N store=N  bytes that it moves through its memory operand; an atomic has both
           update=pre      the address is written back to the base; with update=post, the access is at the old base
           align=N         the hardware clears the address's low bits, down to a multiple of N
           flow=F          jump, branch (conditional), call, return, trap (does not continue) or syscall;
                           the flag `conditional` makes any of them so
           op=add          the 64-bit result is the sum of the sources; with one source, it is a move
           op=sub          the 64-bit result is the second source minus the first
           cancels         with the same register as both sources, the result does not depend on it
           selects         the result is made of chosen parts of the sources, so one may not matter at all
           copies          the result is a part of the source, so that saving an unset one is harmless
           opaque          it stores to memory, through operands that are not decoded
           privileged      not for user code
           alias           only encodes: another row describes the same bits
           Any other trait is the architecture's own.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.isa.fields import Field
    from gotool.obj.addr import Addr

READ, WRITE, READ_WRITE, MERGE = "", "=", "+", "~"


def parse_bits(text: str) -> int:
    return sum(int(term, 16) for term in text.split("+"))


class Row:
    """One machine instruction, in one of the forms that Go writes it in."""

    __slots__ = (
        "_shares_bits",
        "bits",
        "field_names",
        "fields",
        "mask",
        "mnemonics",
        "name",
        "optional",
        "roles",
        "size",
        "traits",
    )

    def __init__(self, line: str, field_named: Callable[[str], Field]) -> None:
        columns, _, traits = line.partition("|")
        self.name, mnemonics, bits, *operands = columns.split()
        self.mnemonics = [] if mnemonics == "-" else mnemonics.split(",")
        self.bits = parse_bits(bits)
        self.size = 8 if self.bits >> 32 else 4
        self.roles = [operand[0] if operand[0] in "=+~" else READ for operand in operands]
        self.optional = next((at for at, operand in enumerate(operands) if operand[-1] == "?"), None)
        self.field_names = [operand.strip("=+~?") for operand in operands]
        self.fields = [field_named(name) for name in self.field_names]
        self.traits = {key: value for key, _, value in (trait.partition("=") for trait in traits.split())}
        self.mask = (1 << 8 * self.size) - 1  #: the fixed bits
        self._shares_bits = False
        for field in self.fields:
            self._shares_bits |= bool(field.mask & ~self.mask)
            self.mask &= ~field.mask

    @property
    def cpu(self) -> str:
        return self.traits.get("cpu", "")

    def complete(self, operands: tuple[Addr, ...]) -> tuple[Addr, ...] | None:
        """An operand for each field, or None if the count is wrong."""
        missing = len(self.fields) - len(operands)
        if missing == 1 and self.optional is not None and operands:
            return (*operands[: self.optional], operands[-1], *operands[self.optional :])
        return None if missing else operands

    def takes_kinds_of(self, operands: tuple[Addr, ...]) -> bool:
        """Whether the operands are right in number and kind, whatever their values."""
        complete = self.complete(operands)
        return complete is not None and all(f.takes(each.kind) for f, each in zip(self.fields, complete, strict=True))

    def encode(self, operands: tuple[Addr, ...]) -> int | None:
        """The instruction, or None if these operands do not fit this row."""
        fields = self.fields
        complete = operands if len(operands) == len(fields) else self.complete(operands)
        if complete is None:
            return None
        if self._shares_bits:
            return self._encode_agreeing(complete)
        word = self.bits
        for field, operand in zip(fields, complete):  # noqa: B905 (the lengths are equal, and this is hot)
            if (bits := field.encode(operand)) is None:
                return None
            word |= bits
        return word

    def _encode_agreeing(self, operands: tuple[Addr, ...]) -> int | None:
        word = owned = 0
        for field, operand in zip(self.fields, operands, strict=True):
            bits = field.encode(operand)
            if bits is None or (word ^ bits) & owned & field.mask:
                return None
            word |= bits
            owned |= field.mask
        return word | self.bits

    def decode(self, word: int) -> tuple[Addr, ...] | None:
        """The operands that encode to this word, if there are any."""
        decoded = [field.decode(word) for field in self.fields]
        operands = tuple(operand for operand in decoded if operand)
        return operands if len(operands) == len(decoded) and self.encode(operands) == word else None

    def __repr__(self) -> str:
        return f"<Row {self.name} {','.join(self.mnemonics) or '-'} {self.bits:08x} {' '.join(self.field_names)}>"
