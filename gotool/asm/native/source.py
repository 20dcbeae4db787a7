"""Turns a text in the CPU's own syntax into Go assembly, one statement for each instruction."""

from __future__ import annotations

import re

from gotool.asm.expressions import Cursor
from gotool.asm.listing import go_syntax
from gotool.asm.native.aliases import row_names
from gotool.asm.native.search import find_word, syntax_of
from gotool.asm.native.unlisted import find_unlisted
from gotool.asm.tokens import tokenize
from gotool.obj.addr import BRANCH
from gotool.obj.origin import AsmError, Origin
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.arch.base import Backend
    from gotool.source import Diagnostic, SourceFile

MAX_LINE_LENGTH = 1000
_MOST_PROBLEMS = 100  # a line that is no instruction costs far more than one that is
_LABEL = re.compile(r"\s*([A-Za-z_.$][\w.$]*|\d+):(?!\w+:)").match
_TARGET = re.compile(r"(?<![^\s,])(?:\.\s*([-+]\s*\d\w*)?|[A-Za-z_.$][\w.$]*|\d+[bf])$").search
_SUM = re.compile(r"(?<![\w.)])(?:\(\s*{0}\s*\)|{0})(?![\w.])".format(r"-?\d\w*(?:\s*(?:[-+*]|<<)\s*\d\w*)+")).sub
_DATA = (".inst", ".long", ".word")
#: The directives that a C compiler writes around a function, and that do not change its instructions.
_IGNORED = re.compile(
    r"\.(text|section|glob[a]?l|local|weak|hidden|type|size|file|loc|ident|cfi_\w+|(p2|b)?align|arch\w*|cpu|machine"
    r"|abiversion|localentry|gnu_attribute|addrsig\w*)"
).fullmatch


class _Statement:
    """An instruction or a word of data, with the labels before it."""

    __slots__ = ("address", "labels", "origin", "text")

    def __init__(self, text: str, labels: list[str], origin: Origin) -> None:
        self.text, self.labels, self.origin = text, labels, origin
        self.address = 0


def to_go(source: SourceFile, backend: Backend) -> str:
    """Go assembly, with the original instruction and its bytes in a comment on each line. Raises SourceError."""
    return _Translator(source, backend).translate()


def go_register(backend: Backend, name: str) -> str:
    """Go's name for a register that has the CPU's own name for it. Any other name stays as it is."""
    syntax = syntax_of(backend)
    value = syntax.names.get(name.lstrip("$%"))
    if value is None:
        return name
    registers = [register for register in syntax.registers(value) if register]
    return next((each for each in registers if value[0] in "vq" and each.bank == "V"), registers[0]).name


class _Translator:
    def __init__(self, source: SourceFile, backend: Backend) -> None:
        self._backend, self._syntax = backend, syntax_of(backend)
        self._problems: list[Diagnostic] = []
        self._statements = list(self._split(source))
        #: For each label, the statements that it stands before. Only a numbered label may stand before several.
        self._places: dict[str, list[int]] = {}
        self._go_labels: dict[int, str] = {}
        self._taken: set[str] = set()
        address = 0
        for index, statement in enumerate(self._statements):
            statement.address = address
            address += self._size(statement.text)
            for label in statement.labels:
                if label in self._places and not label.isdecimal():
                    self._problems.append(statement.origin.diagnostic(f'label "{label}" multiply defined'))
                self._places.setdefault(label, []).append(index)

    def _split(self, source: SourceFile) -> Iterator[_Statement]:
        """The statements of a text. The last is empty, and has the labels at the end."""
        marker = re.escape(self._syntax.comment)
        comments = rf"(?m)/\*[\s\S]*?(?:\*/|\Z)|(?://|{marker}|^[ \t]*#).*"
        if advice := source.advice_on_saving():  # The text is then one line, which a comment could swallow whole.
            raise SourceError([Origin(source, 1).diagnostic(advice[0])])
        text = re.sub(comments, lambda match: " " + "\n" * match[0].count("\n"), source.text)
        labels: list[str] = []
        for number, line in enumerate(text.split("\n"), 1):
            for piece in line.split(";"):
                at = 0
                while label := _LABEL(piece, at):
                    labels.append(label[1])
                    at = label.end()
                words = piece[at:].split()
                if words and not _IGNORED(words[0]):
                    yield _Statement(" ".join(words), labels, Origin(source, number))
                    labels = []
        yield _Statement("", labels, Origin(source, 1))

    def _size(self, text: str) -> int:
        mnemonic = text.partition(" ")[0].lower()
        if mnemonic in _DATA:
            return 4 * (text.count(",") + 1)
        return max((row.size for row in self._backend.table.named(mnemonic)), default=4) if mnemonic else 0

    def translate(self) -> str:
        lines: list[list[str]] = []
        for index, statement in enumerate(self._statements[:-1]):
            try:
                lines.append(self._go_lines(index, statement))
            except AsmError as error:
                self._problems.append(error.diagnostic(statement.origin))
                if len(self._problems) >= _MOST_PROBLEMS:
                    break
        if self._problems:
            raise SourceError(self._problems)
        lines.append([])
        for index, label in self._go_labels.items():
            lines[index].insert(0, f"{label}:")
        return "".join(f"{line}\n" for each in lines for line in each)

    def _go_lines(self, index: int, statement: _Statement) -> list[str]:
        backend, text = self._backend, statement.text
        if len(text) > MAX_LINE_LENGTH:
            raise AsmError(f"the statement is longer than the limit of {MAX_LINE_LENGTH} characters")
        mnemonic, _, operands = text.partition(" ")
        if mnemonic.lower() in _DATA:
            return [f"\tWORD ${_word_of_data(each):#010x}" for each in operands.split(",")]
        if mnemonic[0] == ".":
            raise AsmError(f"gotool does not read the directive {mnemonic}", ["write data with Go's DATA and GLOBL"])
        operands, target = self._with_address(index, mnemonic, operands)
        line = f"{mnemonic} {_SUM(_evaluated, operands)}"
        is_unlisted = self._syntax.unlisted_group(line)
        word = find_unlisted(self._syntax, line) if is_unlisted else find_word(backend, line, statement.address)
        if word is None:
            raise _refusal(backend, mnemonic.lower(), text)
        go = re.sub(r"(?<=\$)-?\d{5,}\b(?!\()", lambda large: f"{int(large[0]):#x}", go_syntax(backend, word))
        if target and mnemonic.lower() == "adr":  # Go can write its target only as a label
            go = f"ADR 0(PC), {go_register(backend, operands.partition(',')[0].strip().lower())}"
        if target and "(PC)" in go:
            go = re.sub(r"-?\d+\(PC\)", self._go_label(*target), go)
        return [f"\t{go:<39} // {text} // {backend.to_bytes(word).hex()}"]

    def _with_address(self, index: int, mnemonic: str, operands: str) -> tuple[str, tuple[int, str] | None]:
        """The operands with an address in place of a label, and that label's statement and name."""
        found = _TARGET(operands)
        name = found[0] if found else ""
        if not found or not self._takes_address(mnemonic.lower()) or name.lower().lstrip("$") in self._syntax.names:
            return operands, None
        if name[0] == "." and not name[1:2].isalnum() and name[1:2] not in ("_", "."):
            return f"{operands[: found.start()]}{self._statements[index].address}{found[1] or ''}", None
        places = self._places.get(name, [])
        if name[0].isdigit():
            numbered = self._places.get(name[:-1], [])
            later, earlier = [at for at in numbered if at > index], [at for at in numbered if at <= index]
            places = later if name[-1] == "f" else earlier[-1:]
        if not places:
            raise AsmError(f"undefined label {name}", ["to reach a symbol, write that line in Go's syntax"])
        return f"{operands[: found.start()]}{self._statements[places[0]].address}", (places[0], name)

    def _takes_address(self, mnemonic: str) -> bool:
        rows = self._backend.table.named(mnemonic)
        if mnemonic == "ldr" or (mnemonic[0] == "b" and not rows):  # a literal's load and many branches are aliases
            return True
        return any(field.kind == BRANCH for row in rows for field in row.fields)

    def _go_label(self, index: int, name: str) -> str:
        if index not in self._go_labels:
            label = re.sub(r"\W", "_", name.lstrip("."), flags=re.ASCII)
            label = "local" + label[:-1] if name[0].isdigit() else label
            is_reserved = label in self._backend.registers or self._backend.is_keyword(label)
            if is_reserved or not label[:1].isalpha() or label in ("SB", "FP", "SP", "PC"):
                label = "label_" + label
            while label in self._taken:
                label = f"{label}_{index}"
            self._taken.add(label)
            self._go_labels[index] = label
        return self._go_labels[index]


def _integer(text: str) -> int:
    cursor = Cursor(tokenize(text))
    value = cursor.integer()
    cursor.expect("")
    return value


def _evaluated(expression: re.Match[str]) -> str:
    """Go's and GNU's assemblers agree on sums, products and left shifts. `1e+2` is no sum."""
    try:
        return str(_integer(expression[0]))
    except AsmError:
        return expression[0]


def _word_of_data(text: str) -> int:
    value = _integer(text)
    if 1 << 32 <= value < (1 << 64) - (1 << 31):
        raise AsmError(f"{text.strip()} is out of range: a word has 32 bits")
    return value & 0xFFFFFFFF


def _refusal(backend: Backend, mnemonic: str, text: str) -> AsmError:
    if re.search(r"(?i)%[a-z_]+\d*\(|:\w+:|@(toc|got|ha|l|pcrel)\b|=", text):
        return AsmError(f"{text}: only a linker knows this value", ["write that line in Go's syntax"])
    syntax = syntax_of(backend)
    if syntax.unlisted_group(text):
        advice = "spell it as a disassembler would, or give its word, as in .inst 0x04200000"
        return AsmError(f"{text}: found no such SVE instruction", [advice])
    if syntax.normalize(mnemonic, "")[0] not in row_names(syntax):
        if backend.table.named(mnemonic):
            advice = f"write it without --native, as {mnemonic.upper()} with its operands in Go's order"
            return AsmError(f"capstone does not know {mnemonic}, so gotool cannot read it in this syntax", [advice])
        return AsmError(f'unrecognized instruction "{mnemonic[:80]}" in {backend.arch}\'s own syntax')
    advice = f"`gotool forms --arch {backend.arch} {mnemonic}` lists its forms, with their ranges"
    return AsmError(f"{text}: {mnemonic} does not take these operands", [advice])
