"""What each statement may be changed into, as Go assembly."""

from __future__ import annotations

import re

from gotool.obj.addr import CONSTANT, constant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.obj.addr import Addr

_SET_CARRY_PPC64 = "ADDC $-1, R1, R1; ADD $1, R1"  # No register is sure to be free, and R1 is never zero.

#: By family and mnemonic: each way to force a carry or a select. {all} stands for the operands, {last} for the
#: destination, and {0} and so on for one operand, where the destination also stands for a source that is left out.
_FORCED: dict[str, dict[str, tuple[str, ...]]] = {
    "arm64": {
        **{
            f"{name}{w}": tuple(each.replace("@", w).replace("MOVE", "MOVWU" if w else "MOVD") for each in ways)
            for w in ("", "W")
            for name, ways in {
                "ADC": ("ADD@ {all}", "ADD@ {all}; ADD@ $1, {last}"),
                "ADCS": ("ADDS@ {all}", "CMP ZR, ZR; ADCS@ {all}"),
                "SBC": ("SUB@ {all}", "SUB@ {all}; SUB@ $1, {last}"),
                "SBCS": ("SUBS@ {all}", "CMN ZR, ZR; SBCS@ {all}"),
                "NGC": ("NEG@ {all}", "MVN@ {all}"),
                "NGCS": ("NEGS@ {all}", "CMN ZR, ZR; NGCS@ {all}"),
                "CSEL": ("MOVE {1}, {last}", "MOVE {2}, {last}"),
                "CSINC": ("MOVE {1}, {last}", "MOVE {2}, {last}; ADD@ $1, {last}"),
                "CSINV": ("MOVE {1}, {last}", "MVN@ {2}, {last}"),
                "CSNEG": ("MOVE {1}, {last}", "NEG@ {2}, {last}"),
                "CINC": ("MOVE {1}, {last}", "MOVE {1}, {last}; ADD@ $1, {last}"),
                "CINV": ("MOVE {1}, {last}", "MVN@ {1}, {last}"),
                "CNEG": ("MOVE {1}, {last}", "NEG@ {1}, {last}"),
                "CSET": ("MOVD ZR, {last}", "MOVD $1, {last}"),
                "CSETM": ("MOVD ZR, {last}", "MVN@ ZR, {last}"),
            }.items()
        },
        **{f"FCSEL{size}": (f"FMOV{size} {{1}}, {{last}}", f"FMOV{size} {{2}}, {{last}}") for size in "SD"},
    },
    "ppc64": {
        **{
            name + dot: (f"ADDC $0, R1, R1; {name}{dot} {{all}}", f"{_SET_CARRY_PPC64}; {name}{dot} {{all}}")
            for name in ("ADDE", "ADDZE", "ADDME", "SUBE", "SUBZE", "SUBME")
            for dot in ("", "CC")
        },
        "ISEL": ("MOVD {1}, {last}", "MOVD {2}, {last}"),
        **dict.fromkeys(("SETBC", "SETBCR"), ("MOVD $0, {last}", "MOVD $1, {last}")),
        **dict.fromkeys(("VSEL", "XXSEL"), ("XXLOR {0}, {0}, {last}", "XXLOR {1}, {1}, {last}")),
    },
    "loong64": {
        **dict.fromkeys(("SGT", "SGTU"), ("MOVV $0, {last}", "MOVV $1, {last}")),
        **dict.fromkeys(("MASKEQZ", "MASKNEZ"), ("MOVV $0, {last}", "MOVV {1}, {last}")),
    },
}

_OPPOSITES = "BEQ BNE BLT BGE BGT BLE BLO BHS BCC BCS BHI BLS BMI BPL BVS BVC CBZ CBNZ CBZW CBNZW TBZ TBNZ BDNZ BDZ"
_OPPOSITES += " BLTU BGEU BLTZ BGEZ BGTZ BLEZ BFPT BFPF"
_OPPOSITE = {name: _OPPOSITES.split()[index ^ 1] for index, name in enumerate(_OPPOSITES.split())}  # They are in pairs.
_OPPOSITE_OPTIONS = {"12": "4", "4": "12", "16": "18", "18": "16"}  # The first operand of ppc64's BC.

#: Parts of mnemonics, each with one that does something else to the same operands. The first that fits is used.
_ALTERATIONS = (
    ("ADD", "SUB"),
    ("SUB", "ADD"),
    ("EOR", "ORR"),
    ("XOR", "OR"),
    ("AND", "ORR"),
    ("AND", "OR"),
    ("ORR", "AND"),
    ("OR", "AND"),
    ("UMULH", "MUL"),
    ("MULHDU", "MULLD"),
    ("MULHVU", "MULV"),
    ("LSL", "LSR"),
    ("LSR", "ASR"),
    ("ASR", "LSR"),
)
_ZEROS = ("ZR", "$0")


def forced(family: str, mnemonic: str, operands: Sequence[Addr]) -> Iterator[str]:
    texts = ["ZR" if family == "arm64" and str(each) == "$0" else str(each) for each in operands]
    for form in _FORCED[family].get(mnemonic, ()):
        yield form.format(*texts, texts[-1], all=", ".join(texts), last=texts[-1])


def inverted(text: str) -> str | None:
    """A conditional branch with the opposite condition."""
    mnemonic, _, operands = text.partition(" ")
    if mnemonic == "BC" and (option := re.match(r"\$?(\d+)", operands)) and option[1] in _OPPOSITE_OPTIONS:
        return f"BC {operands.replace(option[1], _OPPOSITE_OPTIONS[option[1]], 1)}"
    return f"{_OPPOSITE[mnemonic]} {operands}" if mnemonic in _OPPOSITE else None


def inversion_bit(family: str, word: int) -> int:
    """The bit that gives a conditional branch the opposite condition."""
    if family == "arm64":
        return 1 if word >> 24 == 0x54 else 1 << 24
    if family == "ppc64":
        return 1 << 22 if word >> 25 & 1 else 1 << 24  # One that tests only the counter, or a condition.
    return 1 << 8 if word >> 26 == 0x12 else 1 << 26


def altered(family: str, mnemonic: str, operands: tuple[Addr, ...]) -> Iterator[tuple[str, tuple[Addr, ...]]]:
    """Other mnemonics and operands, the best first. Not all of them are instructions."""
    texts = [str(each) for each in operands]
    sources = texts[:-1] if len(texts) > 2 else texts
    # With a zero or two equal sources, many operations are the same.
    if not {*_ZEROS, *["R0"] * (family != "arm64")}.intersection(sources) and len(set(sources)) == len(sources):
        for old, new in _ALTERATIONS:
            if old in mnemonic and "ROR" not in mnemonic:
                yield mnemonic.replace(old, new, 1), operands
    for index, operand in enumerate(operands):
        if operand.kind == CONSTANT:
            yield mnemonic, (*operands[:index], constant(operand.offset ^ 1), *operands[index + 1 :])
