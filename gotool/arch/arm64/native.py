"""arm64's own syntax."""

from __future__ import annotations

import re

from gotool.arch.arm64.registers import RSP, ZR, F, R, V
from gotool.arch.native import Syntax, number, operands_of, plain
from gotool.obj.addr import constant, signed
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.arch.native import Statement, Value
    from gotool.obj.addr import Register

_GENERAL = [*R, ZR, RSP]
_CONDITIONS = {"cs": "hs", "cc": "lo"}
_BRANCH = re.compile(r"b\.?(eq|ne|cs|hs|cc|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le|al)").fullmatch
_OPPOSITES = {"add": "sub", "adds": "subs", "cmp": "cmn", "sub": "add", "subs": "adds", "cmn": "cmp"}
_INVERTED = {"bic": "and", "bics": "ands", "orn": "orr", "eon": "eor"}
_MASKS = ("mov", "and", "ands", "orr", "eor", "tst")
_BIT_FIELDS = ("bfm", "sbfm", "ubfm", "bfi", "bfxil", "sbfiz", "sbfx", "ubfiz", "ubfx")
#: What capstone calls an instruction that the manual gives two names.
_RENAMED = {
    **dict.fromkeys(("ins", "umov", "dup"), "mov"),
    **{f"{shift}v": shift for shift in ("lsl", "lsr", "asr", "ror")},
    **{f"{kind}r{size}": f"{kind}ur{size}" for kind in ("ld", "st") for size in ("", "b", "h", "sb", "sh", "sw")},
    "not": "mvn",
    "prfm": "prfum",
    "rev64": "rev",
}
_UNSHIFTED = {"uxtl": "ushll", "uxtl2": "ushll2", "sxtl": "sshll", "sxtl2": "sshll2"}
#: Comparisons that are others with their sources exchanged.
_REVERSED = {"cmle": "cmge", "cmlt": "cmgt", "cmls": "cmhs", "cmlo": "cmhi", "fcmle": "fcmge", "fcmlt": "fcmgt"}
_SVE_GROUP = 0x04000000, 0x1E000000
_LOOKS_LIKE_SVE = re.compile(r"((add|rd)[vp]l|(cnt|([su]q)?(inc|dec))[bhwd]|setffr|cterm..)\b|.* .*\b[pz]\d\d?\b").match
_NO_SHIFT = re.compile(r",\s*lsl\s+0+\b(?!\.)|(?<=xt[bhwx])\s+0+\b|,\s*0+\s*(?=\](?!!))")
_RANGE = re.compile(r"([vz])(\d\d?)(\.\w+)\s*-\s*\1(\d\d?)\3")
_NAMES: dict[str, Value] = {
    **{f"{bank}{n}": (bank, n) for bank in "xwbhsdqv" for n in range(31 if bank in "xw" else 32)},
    "xzr": ("x", 31),
    "wzr": ("w", 31),
    "sp": ("x", 32),
    "wsp": ("w", 32),
    "ip0": ("x", 16),
    "ip1": ("x", 17),
    "fp": ("x", 29),
    "lr": ("x", 30),
}


def _listed(match: re.Match[str]) -> str:
    first, count = int(match[2]), (int(match[4]) - int(match[2])) % 32 + 1
    return ", ".join(f"{match[1]}{(first + step) % 32}{match[3]}" for step in range(count))


class Arm64Syntax(Syntax):
    names = _NAMES
    comment = "//"

    def normalize(self, mnemonic: str, operands: str) -> tuple[str, str]:
        if mnemonic[:1] == "b" and (branch := _BRANCH(mnemonic)):
            mnemonic = "b." + _CONDITIONS.get(branch[1], branch[1])
        operands = _NO_SHIFT.sub("", operands.replace("#", " "))
        if operands[-2:] in _CONDITIONS and operands[-3:-2] in ", ":
            operands = operands[:-2] + _CONDITIONS[operands[-2:]]
        if "z" in operands:  # the braces around a single SVE register may be left out
            operands = re.sub(r"\{\s*(z\d+\.\w)\s*\}", r"\1", operands)
        return mnemonic, _RANGE.sub(_listed, operands) if "{" in operands else operands

    def read(self, text: str) -> Statement:
        """A constant is one number: with its shift applied, and signed if it fills a 32-bit register."""
        statement = super().read(text)
        match statement:
            case (mnemonic, *others, ("", int(value)), ",", "lsl", ("", 12)) if mnemonic in _OPPOSITES:
                return mnemonic, *others, number(value << 12)
            case (mnemonic, ("w", _), *_, ("", int(value))) if mnemonic in _MASKS and 0 <= value < 1 << 32:
                return *statement[:-1], number(signed(value, 32))
        return statement

    def registers(self, value: Value) -> Sequence[Register | None]:
        if not value[0]:
            return ()
        n = int(value[1])
        return (_GENERAL[n],) if value[0] in "xw" else (F[n], V[n])

    def synonyms(self, statement: Statement) -> Iterator[Statement]:
        mnemonic, *rest = statement
        if mnemonic in _RENAMED:
            yield _RENAMED[mnemonic], *rest
        if mnemonic in _UNSHIFTED:
            yield _UNSHIFTED[mnemonic], *rest, ",", number(0)
        if mnemonic in _REVERSED and len(rest) == 8:
            yield _REVERSED[mnemonic], *rest[:3], *rest[6:], ",", *rest[3:5]
        match statement:
            case (_, *others, ("", int(value))) if mnemonic in _OPPOSITES and value < 0:
                yield _OPPOSITES[mnemonic], *others, number(-value)
            case (_, (("x" | "w") as bank, _), *_, ("", int(value))) if mnemonic in _INVERTED:
                yield _INVERTED[mnemonic], *rest[:-1], number(signed(~value, 32 if bank == "w" else 64))
            case ("movz" | "movn", (str(bank), int(n)), ",", ("", int(value)), *shift) if 0 <= value <= 0xFFFF:
                yield from _wide_move(mnemonic == "movn", (bank, n), value, tuple(shift))
            case ("uxtw", ("x", int(destination)), ",", ("w", int(source))):
                yield plain("mov", ("w", destination), ("w", source))
            case ("bfc", (str(bank), int(n)), *field):
                yield "bfi", (bank, n), ",", (bank, 31), *field

    def unlisted_group(self, text: str) -> tuple[int, int] | None:
        return _SVE_GROUP if _LOOKS_LIKE_SVE(text.lower()) else None

    def encode(self, statement: Statement, address: int) -> int | None:
        """capstone shows a bit-field move by whichever alias its numbers suit. Go has a mnemonic for each."""
        match statement[0] in _BIT_FIELDS and operands_of(statement):
            case [(("x" | "w") as bank, int(to)), (other, int(source)), ("", int(a)), ("", int(b))] if other == bank:
                mnemonic = str(statement[0]).upper() + ("W" if bank == "w" else "")
                operands = constant(a), _GENERAL[source].operand, constant(b), _GENERAL[to].operand
                try:
                    code = self.backend.encode(mnemonic, operands)
                except AsmError:
                    return None
                return None if code.surprise else code.words[0]
        return None


def _wide_move(is_inverted: bool, register: Value, value: int, shift: Statement) -> Iterator[Statement]:
    width = 32 if register[0] == "w" else 64
    for position in range(0, width, 16):
        if shift == ((",", "lsl", number(position)) if position else ()):
            yield plain("mov", register, signed(value << position ^ -is_inverted, width))


SYNTAX = Arm64Syntax
