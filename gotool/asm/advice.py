"""Works out what a statement that failed was meant to be. Imported only when there is an error."""

from __future__ import annotations

import difflib
import re
import unicodedata

from gotool.asm.tokens import END
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from gotool.arch.base import Backend
    from gotool.obj.addr import Addr

_LOOKS_LIKE_MIDDLE_DOT = "•∙⋅・‧"


def _suggestion(word: str, choices: Collection[str]) -> list[str]:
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


def unknown_instruction(mnemonic: str, operands: str, backend: Backend) -> AsmError:
    if refusal := backend.experimental(mnemonic, operands):
        return refusal
    notes = _native_advice(mnemonic, backend) or _suggestion(mnemonic[:40], backend.mnemonics)
    if not notes and (operands.startswith("(") or "_" in mnemonic):
        notes = ["if it is a macro, it needs an #include or a #define"]
    return AsmError(f'unrecognized instruction "{mnemonic[:80]}" for {backend.arch}', notes)


def missing_target(target: Addr, labels: Collection[str]) -> AsmError:
    if not target.suffix:
        return AsmError(f"branch to {target} leaves the function")
    if target.suffix in labels:
        return AsmError(f"undefined label {target.suffix}", ["a label needs an instruction after it"])
    return AsmError(f"undefined label {target.suffix}", _suggestion(target.suffix, labels))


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
