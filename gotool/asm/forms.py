"""Lists the operands that a mnemonic takes: those of its rows, and those that the assembler expands."""

from __future__ import annotations

import random
from fnmatch import fnmatchcase

from gotool.arch.disassembler import disassembler
from gotool.asm.listing import go_syntax
from gotool.asm.native.aliases import parts_of, row_names
from gotool.asm.native.search import syntax_of
from gotool.isa.fields import Keyword
from gotool.isa.row import MERGE, READ, READ_WRITE, WRITE
from gotool.obj.addr import ADDRESS, FLOAT, MEMORY, REGISTER, Addr, SymbolRef, constant, format_instruction, memory
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.arch.base import Backend
    from gotool.isa.fields import Field
    from gotool.isa.row import Row

_ROLES = {READ: "read", WRITE: "written", READ_WRITE: "read and written", MERGE: "written in part"}
_UPDATES = {"pre": "updates the base first", "post": "updates the base afterwards"}
_NAMES_SHOWN = 16
_ATTEMPTS = 3000
#: The shapes of line that are tried for a mnemonic that the assembler expands: R is a register, and X any other.
_SHAPES = ("", "X", "XX", "RR", "RRR", "XR", "RX", "XRR", "RXR", "XXR", "XRXR")
#: The statements that the parser or the frame pass takes, and no encoder sees. Each form has an example.
_STATEMENTS = {
    "RET": {"": "", "Rn": "R4", "name(SB)": "x(SB)"},
    "GETCALLERPC": {"Rn": "R4"},
    "PCDATA": {"$index, $value": "$0, $-1"},
    "FUNCDATA": {"$index, name(SB)": "$1, x(SB)"},
}


class Operand:
    __slots__ = ("form", "is_optional", "role", "values")

    def __init__(self, form: str, role: str = "", values: str = "", is_optional: bool = False) -> None:
        self.form = form  #: such as `offset(Rn)`
        self.role = role  #: what the instruction does with a register or with memory
        self.values = values  #: the numbers or names that fit
        self.is_optional = is_optional

    def as_dict(self) -> dict[str, object]:
        return {"form": self.form, "role": self.role, "values": self.values, "optional": self.is_optional}

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.role, self.values, "may be left out" if self.is_optional else ""]))


class Form:
    """One way to write an instruction. Where Go has no mnemonic for it, `mnemonic` is empty."""

    __slots__ = ("cpu", "example", "implicit", "mnemonic", "name", "native_example", "operands")

    def __init__(self, mnemonic: str, name: str, operands: list[Operand], cpu: str) -> None:
        self.mnemonic, self.name, self.operands, self.cpu = mnemonic, name, operands, cpu
        self.implicit = ""  #: the registers that it uses without naming them
        self.example = self.native_example = ""

    def as_dict(self) -> dict[str, object]:
        names = ("mnemonic", "name", "cpu", "implicit", "example", "native_example")
        return {**{name: getattr(self, name) for name in names}, "operands": [each.as_dict() for each in self.operands]}

    def lines(self) -> Iterator[str]:
        heading = f"{self.mnemonic or self.name} {', '.join(operand.form for operand in self.operands)}"
        name = self.name if self.mnemonic else "only as a WORD"
        yield f"{heading:<59} {name}, on {self.cpu}"
        facts = [f"{number}: {each}" for number, each in enumerate(self.operands, 1) if str(each)]
        if facts or self.implicit:
            yield "    " + " | ".join(filter(None, [*facts, self.implicit]))
        yield f"    {self.example:<52} // {self.native_example}".removesuffix("// ").rstrip()


def forms_matching(backend: Backend, pattern: str) -> list[Form]:
    """The forms of each Go mnemonic that a shell pattern matches, and of each of the manual's names, in any case."""
    table, wanted = backend.table, pattern.upper()
    mnemonics = {backend.aliases.get(each, each) for each in backend.mnemonics if fnmatchcase(each, wanted)}
    found = [form for mnemonic in sorted(mnemonics) for form in _forms_of(backend, mnemonic)]
    names = {name for name in table.names() if any(fnmatchcase(n.upper(), wanted) for n in (name, name.split(".")[0]))}
    if not mnemonics and not names:
        aliases = row_names(syntax_of(backend))
        names = {name for alias in aliases if fnmatchcase(alias.upper(), wanted) for name in aliases[alias]}
    for row in (row for name in sorted(names) for row in table.named(name)):
        if mnemonics.isdisjoint(row.mnemonics) and "alias" not in row.traits:
            found.append(_row_form(backend, row, next(iter(row.mnemonics), "")))
    return found


def _forms_of(backend: Backend, mnemonic: str) -> Iterator[Form]:
    rows = [row for row in backend.table.rows(mnemonic) if "misread" not in row.traits]
    yield from (_row_form(backend, row, mnemonic) for row in rows)
    if mnemonic in backend.expansions:
        yield from _expanded_forms(backend, mnemonic)
    for operands, example in _STATEMENTS.get(mnemonic, {}).items():
        if not (rows and mnemonic == "RET" and not operands):
            described = [Operand(each) for each in operands.split(", ") if each]
            kind = "expanded" if "Rn" in operands or mnemonic == "RET" else "a directive"
            form = Form(mnemonic, kind, described, backend.minimum_cpu(set()))
            form.example = f"{mnemonic} {example}".rstrip()
            yield form


def _row_form(backend: Backend, row: Row, mnemonic: str) -> Form:
    operands = [
        Operand(field.form(), _role(row, field, role), _values(field), at == row.optional)
        for at, (field, role) in enumerate(zip(row.fields, row.roles, strict=True))
    ]
    form = Form(mnemonic, row.name, operands, backend.minimum_cpu({row.cpu} - {""}))
    units = {verb: ", ".join(filter(None, row.traits.get(verb, "").split(","))) for verb in ("reads", "writes")}
    form.implicit = "; ".join(f"{verb} {names}" for verb, names in units.items() if names)
    if example := _example(row):
        word, values = example
        form.example = go_syntax(backend, word)
        if mnemonic and not form.example.startswith(f"{mnemonic} ") and "(PC)" not in form.example:
            form.example = format_instruction(mnemonic, values)
        form.native_example = disassembler(backend).text(backend.to_bytes(word))
    return form


def _role(row: Row, field: Field, role: str) -> str:
    if field.kind == MEMORY:
        moves = [f"{verb}s {row.traits[verb]} bytes" for verb in ("load", "store") if int(row.traits.get(verb, 0))]
        return ", ".join(filter(None, [*moves, _UPDATES.get(row.traits.get("update", ""))]))
    return _ROLES[role] if any(part.kind == REGISTER for part in field.parts()) else ""


def _values(field: Field) -> str:
    if isinstance(field, Keyword):
        names = list(field.values)
        shown = " ".join(names[:_NAMES_SHOWN])
        return f"{shown} and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else shown
    return "" if field.accepted() == field.form() else field.accepted()


def _example(row: Row) -> tuple[int, tuple[Addr, ...]] | None:
    """A word of a row and its operands, with small numbers and different registers if the row allows."""
    rng, (parts, others) = random.Random(0), parts_of(row)
    small = row.bits
    for number, part in enumerate(parts, 3):
        lowest = part.mask & -part.mask
        small |= lowest * (number if part.kind == REGISTER else 2) & part.mask
    if row.size == 8:
        small &= ~(1 << 52) | row.mask  # a prefixed access with a base register is not relative
    for attempt in range(_ATTEMPTS):
        noise = rng.getrandbits(8 * row.size)
        word = small | noise & others if attempt < 30 else row.bits | noise & ~row.mask
        if all(decoded := [field.decode(word) for field in row.fields]):
            operands = tuple(filter(None, decoded))
            if (encoded := row.encode(operands)) is not None:
                return encoded, operands
    return None


def _probes(backend: Backend) -> Iterator[tuple[list[Operand], tuple[Addr, ...]]]:
    """Lines to try: each shape, with each kind of register and of other operand."""
    base, symbol = backend.registers["R3"], SymbolRef("x")
    others = [
        (Operand("$n"), constant(16)),
        (Operand("$n", values="a constant of 32 bits"), constant(0x12345679)),
        (Operand("$n", values="a constant of 64 bits"), constant(0x123456789ABCDEF1)),
        (Operand("$float"), Addr(FLOAT, real=0.1)),
        (Operand("offset(Rn)", values="a larger offset"), memory(base, 0x123450)),
        (Operand("$offset(Rn)", values="a larger offset"), Addr(ADDRESS, base, 0x123450)),
        (Operand("name(SB)"), Addr(MEMORY, space="SB", symbol=symbol)),
        (Operand("$name(SB)"), Addr(ADDRESS, space="SB", symbol=symbol)),
    ]
    for bank in "RFV":
        registers = [(Operand(f"{bank}n"), backend.registers[f"{bank}{4 + at}"].operand) for at in range(4)]
        for shape in _SHAPES:
            for other in others if "X" in shape else others[:1]:
                pairs = [other if letter == "X" else registers[at] for at, letter in enumerate(shape)]
                if "R" in shape or bank == "R":
                    yield [described for described, _ in pairs], tuple(operand for _, operand in pairs)


def _expanded_forms(backend: Backend, mnemonic: str) -> Iterator[Form]:
    """The forms that no row has. Expansions are code, so these are found by trying."""
    for described, operands in _probes(backend):
        if backend.table.encode(mnemonic, operands) is not None:
            continue
        try:
            code = backend.encode(mnemonic, operands)
        except AsmError:
            continue
        if not code.surprise:
            data = b"".join(map(backend.to_bytes, code.words))
            instructions = list(filter(None, (backend.decode(data, at) for at in range(0, len(data), 4))))
            is_directive = mnemonic.endswith("WORD") or not instructions
            features = set() if is_directive else {each.row.cpu for each in instructions} - {""}
            form = Form(
                mnemonic, "a directive" if is_directive else "expanded", described, backend.minimum_cpu(features)
            )
            form.example = format_instruction(mnemonic, operands)
            form.native_example = "" if is_directive else ", ".join(each.row.name for each in instructions)
            yield form
