"""ppc64's own syntax, in which a register may be a bare number."""

from __future__ import annotations

import re

from gotool.arch.native import Syntax, numbers_in, operands_of, plain
from gotool.arch.ppc64 import registers
from gotool.arch.ppc64.fields import ANY_32, run_of_ones
from gotool.obj.addr import BRANCH, CONSTANT, branch, constant, signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from gotool.arch.native import Statement, Value
    from gotool.isa.fields import Field
    from gotool.isa.row import Row
    from gotool.obj.addr import Addr, Register

_BANKS = {
    "r": registers.GENERAL,
    "f": registers.FLOATS,
    "v": registers.VECTORS,
    "vs": registers.VECTOR_SCALARS,
    "acc": registers.ACCUMULATORS,
    "cr": registers.CR_FIELDS,
}
_BITS = {"lt": 0, "gt": 1, "eq": 2, "so": 3, "un": 3}
_CONDITION_BIT = re.compile(r"(?:(?:4\s*\*\s*cr([0-7])|cr([0-7])\s*\*\s*4)\s*\+\s*)?\b(lt|gt|eq|so|un)\b")
#: The manual's extended mnemonics for rotates. Each gives its instruction's numbers, after the two registers.
_ROTATES: dict[str, tuple[str, int, Callable[..., tuple[int, ...]]]] = {
    "extldi": ("rldicr", 2, lambda n, b: (b, n - 1)),
    "extrdi": ("rldicl", 2, lambda n, b: ((b + n) % 64, 64 - n)),
    "insrdi": ("rldimi", 2, lambda n, b: (64 - b - n, b)),
    "rotrdi": ("rldicl", 1, lambda n: (-n % 64, 0)),
    "srdi": ("rldicl", 1, lambda n: (-n % 64, n)),
    "sldi": ("rldicr", 1, lambda n: (n, 63 - n)),
    "clrldi": ("rldicl", 1, lambda n: (0, n)),
    "clrrdi": ("rldicr", 1, lambda n: (0, 63 - n)),
    "clrlsldi": ("rldic", 2, lambda b, n: (n, b - n)),
    "extlwi": ("rlwinm", 2, lambda n, b: (b, 0, n - 1)),
    "extrwi": ("rlwinm", 2, lambda n, b: ((b + n) % 32, 32 - n, 31)),
    "inslwi": ("rlwimi", 2, lambda n, b: (-b % 32, b, b + n - 1)),
    "insrwi": ("rlwimi", 2, lambda n, b: (32 - b - n, b, b + n - 1)),
    "rotrwi": ("rlwinm", 1, lambda n: (-n % 32, 0, 31)),
    "srwi": ("rlwinm", 1, lambda n: (-n % 32, n, 31)),
    "slwi": ("rlwinm", 1, lambda n: (n, 0, 31 - n)),
    "clrlwi": ("rlwinm", 1, lambda n: (0, n, 31)),
    "clrrwi": ("rlwinm", 1, lambda n: (0, 0, 31 - n)),
    "clrlslwi": ("rlwinm", 2, lambda b, n: (n, b - n, 31 - n)),
}
_SUBTRACTIONS = {"subf": "sub", "subfo": "subo", "subfc": "subc", "subfco": "subco"}
_EXCHANGED = _SUBTRACTIONS | {alias: name for name, alias in _SUBTRACTIONS.items()}
_VRSAVE = 256
_NEGATED = {"subi": "addi", "subis": "addis", "subic": "addic"}
_RENAMED = {"hwsync": "sync", "bnl": "bge", "bng": "ble", "bun": "bso", "bnu": "bns"}
#: The bits of BO that say how likely a branch is, for one that tests a condition and for one that counts.
_HINTS = {"": (0, 0), "+": (0b00011, 0b01001), "-": (0b00010, 0b01000)}
_NAMES: dict[str, Value] = {
    **{f"{bank}{n}": (bank, n) for bank, members in _BANKS.items() for n in range(len(members))},
    **{f"vsp{n}": ("vs", n) for n in range(64)},
    **{f"fp{n}": ("f", n) for n in range(32)},
    "sp": ("r", 1),
    "rtoc": ("r", 2),
}


def _bit_number(match: re.Match[str]) -> str:
    return str(4 * int(match[1] or match[2] or 0) + _BITS[match[3]])


def _storage(value: Value) -> Value:
    """Fn and Vn are other names for VSX registers."""
    bank, n = value
    return ("vs", n + 32) if bank == "v" else ("vs", n) if bank == "f" else value


def _is_same(written: str | Value, printed: str | Value) -> bool:
    if isinstance(written, str) or isinstance(printed, str):
        return written == printed
    if not written[0] or (not printed[0] and written == ("r", 0)):
        return written[1] == printed[1]
    return _storage(written) == _storage(printed)


def _with_other_operands(stem: str, dot: str, operands: list[Value]) -> Iterator[Statement]:
    """Aliases, and ways to write a number, that GNU's assembler takes and capstone does not print."""
    match stem, operands:
        case "lis" | "addis", [*others, ("", int(value))] if 0x8000 <= value <= 0xFFFF:
            yield plain(stem + dot, *others, signed(value, 16))
        case "rlwinm" | "rlwnm" | "rlwimi", [to, source, count, ("", int(mask))] if mask in ANY_32:
            if run := run_of_ones(mask, 32):
                yield plain(stem + dot, to, source, count, *run)
        case "xxmr" | "xxlnot", [to, source]:
            yield plain("xxlor" if stem == "xxmr" else "xxlnor", to, source, source)
        case "mfvrd", [to, ("" | "v", int(n))] if 0 <= n < 32:
            yield plain("mfvsrd", to, 32 + n)
        case "mtvrd", [("" | "v", int(n)), source] if 0 <= n < 32:
            yield plain("mtvsrd", 32 + n, source)
        case "mfvrsave" | "mtvrsave", [register]:
            yield plain("mfspr", register, _VRSAVE) if stem[1] == "f" else plain("mtspr", _VRSAVE, register)
        case "addpcis", [to, ("", int(value))] if -0x8000 <= value < 0:
            yield plain(stem + dot, to, value + 0x10000)
        case "xxspltib", [to, ("", int(value))] if -128 <= value < 0:
            yield plain(stem + dot, to, value + 256)
        case "cmp" | "cmpi" | "cmpl" | "cmpli", [field, ("", (0 | 1) as is_wide), *sources]:
            width, ending = "d" if is_wide else "w", "i" if stem[-1] == "i" else ""
            yield plain(stem.removesuffix("i") + width + ending, field, *sources)
        case "fcmpu" | "fcmpo", [first, second]:
            yield plain(stem + dot, 0, first, second)


class Ppc64Syntax(Syntax):
    names = _NAMES

    def normalize(self, mnemonic: str, operands: str) -> tuple[str, str]:
        if mnemonic == "xsiexpqp":  # capstone names the wrong bank for its last operand
            operands = operands.replace("f", "v")
        return mnemonic, _CONDITION_BIT.sub(_bit_number, operands.replace("%", ""))

    def agree(self, written: Statement, printed: Statement) -> bool:
        return len(written) == len(printed) and all(map(_is_same, written, printed))

    def registers(self, value: Value) -> Sequence[Register | None]:
        bank, n = value
        if not isinstance(n, int):
            return ()
        if bank:
            scalar = _storage(value)[1] if bank in ("f", "v", "vs") else -1
            return _BANKS[bank][n], _member(registers.VECTOR_SCALARS, int(scalar))
        banks = [members for name, members in _BANKS.items() if name != "v"] + [registers.CR_BITS, registers.VECTORS]
        return [*(_member(members, n) for members in banks), registers.special_purpose(n) if 0 <= n < 1024 else None]

    def synonyms(self, statement: Statement) -> Iterator[Statement]:
        stem, dot, _ = str(statement[0]).partition(".")
        if stem in _RENAMED:
            yield _RENAMED[stem], *statement[1:]
        match stem, operands_of(statement):
            case _, [to, source, *counts] if stem in _ROTATES and len(counts) == _ROTATES[stem][1]:
                name, _, compute = _ROTATES[stem]
                if all(not bank and 0 <= n < (64 if "d" in name else 32) for bank, n in counts):
                    yield plain(name + dot, to, source, *compute(*numbers_in(statement)[2:]))
            case _, [to, first, second] if stem in _EXCHANGED:
                yield plain(_EXCHANGED[stem] + dot, to, second, first)
            case _, [to, source, ("", int(value))] if stem in _NEGATED:
                yield plain(_NEGATED[stem] + dot, to, source, -value)
            case _, [*operands]:
                yield from _with_other_operands(stem, dot, operands)
            case "la", None if len(statement) == 7 and statement[4::2] == ("(", ")"):
                yield "addi", statement[1], ",", statement[5], ",", statement[3]

    def encode(self, statement: Statement, address: int) -> int | None:
        """capstone shows a conditional branch by BO and a bit's number. The table has the usual names."""
        name, values = str(statement[0]).rstrip("+-"), operands_of(statement)
        hint = _HINTS.get(str(statement[0])[len(name) :])
        if values is None or hint is None or name[:1] != "b":
            return None
        for row in self.backend.table.named(name):
            is_conditional = row.traits.get("flow") == "branch" or "conditional" in row.traits
            given: list[Value] = [("cr", 0)] if not values and row.field_names[:1] == ["bfa"] else values
            if "flow" in row.traits and (is_conditional or not any(hint)):
                word = self._encode_branch(row, given, address)
                if word is not None:
                    return word | hint[name.startswith("bd")] << 21
        return None

    def _encode_branch(self, row: Row, values: list[Value], address: int) -> int | None:
        """A branch has its operands in Go's order, but does not name LR or CTR."""
        if len(values) != sum(bool(field.mask) for field in row.fields):
            return None
        rest = iter(values)
        operands = [
            self._operand(field, next(rest), address) if field.mask else field.decode(0) for field in row.fields
        ]
        return row.encode(tuple(filter(None, operands))) if all(operands) else None

    def _operand(self, field: Field, value: Value, address: int) -> Addr | None:
        if field.kind in (BRANCH, CONSTANT) and not value[0]:
            return constant(int(value[1])) if field.kind == CONSTANT else branch(int(value[1]) - address)
        return next((each.operand for each in self.registers(value) if each and field.resembles(each.operand)), None)


def _member(bank: list[Register], n: int) -> Register | None:
    return bank[n] if 0 <= n < len(bank) else None


SYNTAX = Ppc64Syntax
