"""Works out what a statement that failed was meant to be. Imported only when there is an error."""

from __future__ import annotations

import difflib
import re
import unicodedata

from gotool.arch.disassembler import disassembler
from gotool.asm.listing import go_syntax
from gotool.asm.native.search import find_word
from gotool.asm.operands import OperandParser
from gotool.asm.tokens import END, tokenize
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from gotool.arch.base import Backend
    from gotool.obj.addr import Addr

_MOST_STATEMENTS = 8
_LOOKS_LIKE_MIDDLE_DOT = "•∙⋅・‧"


def suggestion(word: str, choices: Collection[str]) -> list[str]:
    near = [word.upper()] if word.upper() in choices else difflib.get_close_matches(word, sorted(choices), 8, 0.7)
    near = sorted(near, key=lambda choice: choice[0] != word[0])[:3]  # a slip is seldom in the first letter
    return [f"did you mean {' or '.join(near)}?"] if near else []


def _native_advice(mnemonic: str, backend: Backend) -> list[str]:
    """For a name from the CPU's manual, perhaps with the V that Go puts before a vector instruction."""
    name = mnemonic.lower()
    if not name.replace(".", "").isalnum() or mnemonic.upper() in backend.mnemonics:
        return []
    if rows := backend.table.named(name):
        spellings = list(dict.fromkeys(row.mnemonics[0] for row in rows if row.mnemonics))
        if spellings:
            return [f"Go writes {name} as {' or '.join(spellings[:8])}"]
    if any(not row.mnemonics for row in rows or backend.table.named(name.removeprefix("v"))):
        return ["the CPU has this instruction, but Go has no mnemonic for it: write its encoding as a WORD"]
    return []


def unknown_instruction(mnemonic: str, operands: str, backend: Backend, *, suggests: bool) -> AsmError:
    if refusal := backend.experimental(mnemonic, operands):
        return refusal
    notes = _native_advice(mnemonic, backend) or suggestion(mnemonic[:40], backend.mnemonics if suggests else ())
    if not notes and (operands.startswith("(") or "_" in mnemonic):
        notes = ["if it is a macro, it needs an #include or a #define"]
    return AsmError(f'unrecognized instruction "{mnemonic[:80]}" for {backend.arch}', notes)


def line_to_use(line: str, backend: Backend) -> list[str]:
    """For a line that failed: Go's line for it, if it is in the CPU's own syntax or has a mnemonic that Go lacks."""
    for statement in line.partition("//")[0].split(";")[:_MOST_STATEMENTS]:
        text = " ".join(re.sub(r"^\s*\w+:", "", statement).split())
        mnemonic, _, operands = text.partition(" ")
        word = _in_gos_order(mnemonic, operands, backend)
        if word is None and not _looks_like_go(mnemonic, operands, backend):
            word = find_word(backend, text)
        if word is not None and "(PC)" not in (go := go_syntax(backend, word)):
            return [f"write: {go} // {disassembler(backend).text(backend.to_bytes(word)) or text}"]
    return []


def _looks_like_go(mnemonic: str, operands: str, backend: Backend) -> bool:
    """Whether a line has Go's mnemonic and Go's registers, so that it has Go's order too."""
    names = re.findall(r"(?<![\w.])[A-Za-z]\w*(?!\w|\.\d)", operands)
    has_go_registers = all(name in backend.registers for name in names) and not re.search(r"\.\d+[A-Za-z]", operands)
    return mnemonic.upper() in backend.mnemonics and bool(names) and has_go_registers


def _spellings(name: str) -> set[str]:
    """What Go would call an instruction: CC for a final dot, V for loong64's `.d`, and a V before arm64's vectors."""
    stem, *suffixes = (name[:-1] + "cc" if name[-1] == "." else name).upper().split(".")
    joined = stem + "".join(suffixes)
    return {joined, stem + "".join(suffixes).replace("D", "V"), "V" + joined}


def _in_gos_order(mnemonic: str, operands: str, backend: Backend) -> int | None:
    """The word for a line that is written as Go would write it, if it had the mnemonic."""
    if not mnemonic.isupper() or mnemonic in backend.mnemonics:
        return None
    try:
        parsed = OperandParser(backend, "main").parse_all(" ".join(tokenize(operands)))
    except AsmError:
        return None
    names = [name for name in backend.table.names() if mnemonic in _spellings(name)]
    rows = (row for name in names for row in backend.table.named(name) if "alias" not in row.traits)
    words = {row.encode(parsed) for row in rows} - {None}
    return words.pop() if len(words) == 1 else None  # `LDR (R1), R2` does not say its size


def missing_target(target: Addr, labels: Collection[str], *, suggests: bool) -> AsmError:
    if not target.suffix:
        return AsmError(f"branch to {target} leaves the function")
    if target.suffix in labels:
        return AsmError(f"undefined label {target.suffix}", ["a label needs an instruction after it"])
    return AsmError(f"undefined label {target.suffix}", suggestion(target.suffix, labels if suggests else ()))


def advise(error: AsmError, statement: str) -> AsmError:
    """The error, or a better one if the cause is a character that should not be there."""
    statement = statement.removesuffix(END)
    unquoted = re.sub(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", "", statement)
    if stray := re.search(r"[^\w ·∕!-~]", unquoted):
        character = stray[0]
        name = unicodedata.name(character, "a control character")
        if character in _LOOKS_LIKE_MIDDLE_DOT:
            return AsmError(f"invalid character U+{ord(character):04X} ({name})", ["a symbol's dot is U+00B7: ·"])
        return AsmError(f"invalid character U+{ord(character):04X} ({name})")
    if re.search(r"\. \w+ (< \w* ?> )?([-+] \w+ )?\( SB \)", unquoted):
        return AsmError("a symbol's name has the middle dot · (U+00B7), not a full stop")
    if re.match(r"\. [a-z]", unquoted):
        return AsmError("this is a directive of the GNU assembler, and gotool reads Go's assembly language")
    if "/ *" in unquoted:
        return AsmError("comment not terminated")
    if '"' in unquoted:
        return AsmError("string not terminated")
    return error
