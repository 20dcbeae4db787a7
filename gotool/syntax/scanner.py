"""Turns Go source into tokens.

One regular expression cuts the text into lexemes, each with the blanks that follow it, so that their lengths add up
to their positions. A file repeats few distinct lexemes many times, and each is classified and validated only once.

A token is a kind, which is a terminal of the grammar, and a value:

| Kind                                 | Value                                |
| ------------------------------------ | ------------------------------------ |
| NAME                                 | an `Ident`                           |
| STRING, and LITERAL for the others   | a `BasicLit`                         |
| an operator, or a class of operators | an `Operator`: its position and text |
| a keyword or punctuation, as written | its position                         |
"""

from __future__ import annotations

import re
from itertools import accumulate, islice

from gotool.syntax import literals
from gotool.syntax.nodes import BasicLit, Ident, Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    Operator = tuple[int, str]
    Value = Ident | BasicLit | Operator | int

MAX_TOKENS = 10_000_000
MAX_MISTAKES = 100

NAME, STRING, LITERAL, END = "NAME", "STRING", "LITERAL", "$end"
TYPE_PARAMS = "TYPE_PARAMS"  #: the `[` that opens the type parameters of a type declaration

KEYWORDS = (
    *("break", "case", "chan", "const", "continue", "default", "defer", "else", "fallthrough", "for", "func", "go"),
    *("goto", "if", "import", "interface", "map", "package", "range", "return", "select", "struct", "switch"),
    *("type", "var"),
)
PUNCTUATION = ("(", ")", "[", "]", "{", "}", ",", ";", ":", ".", "...")
#: Operators that the grammar treats alike share a kind, which keeps its tables small.
OPERATORS = {
    **{operator: operator for operator in ("||", "&&", "|", "&", "*", "<-", "!", "~", "=", ":=")},
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), "COMPARE"),
    **dict.fromkeys(("+", "-", "^"), "ADD"),
    **dict.fromkeys(("/", "%", "<<", ">>", "&^"), "MULTIPLY"),
    **dict.fromkeys(("+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "&^="), "UPDATE"),
    **dict.fromkeys(("++", "--"), "STEP"),
}
OPENERS, CLOSERS = ("(", "[", "{", TYPE_PARAMS), (")", "]", "}")

# The end of a line after one of these is a semicolon.
_ENDS_STATEMENT = frozenset((NAME, STRING, LITERAL, "STEP", *CLOSERS, "break", "continue", "fallthrough", "return"))
_STARTS_CONSTRAINT = frozenset((NAME, "[", "~", "<-", ",", "chan", "func", "interface", "map", "struct"))

# The patterns accept malformed literals and comments too, so that each gets one precise message.
COMMENT_PATTERN = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
QUOTED_PATTERN = r""""(?:[^"\\\n]+|\\.)*+"?|'(?:[^'\\\n]+|\\.)*+'?|`[^`]*`?"""
LEXEME = re.compile(
    r"(?:[^\W\d]\w*|[(),{}\[\];]"
    rf"|(?:[ \t\r\n]+|{COMMENT_PATTERN})++"
    r"|0[xX](?:[pP][+-]|[\w.])*|\.?[0-9](?:[eEpP][+-]|[\w.])*"
    r"|\.\.\.|&&|\|\||<-|\+\+|--|(?:<<|>>|&\^|[-+*/%&|^<>=!:])=?"
    rf"|{QUOTED_PATTERN}|.)[ \t]*"
)

# How a lexeme's token is made.
_PLAIN, _NAME, _OPERATOR, _LITERAL, _NEWLINE, _BLANK, _MALFORMED = range(7)


class Mistake(Exception):
    """A syntax error at a position."""

    def __init__(self, pos: int, message: str, *notes: str) -> None:
        self.pos = pos
        self.message = message
        self.notes = notes


class Tokens:
    """The tokens of a text, as two lists in step, and the mistakes found in them."""

    __slots__ = ("_closers", "base", "kinds", "mistakes", "text", "values")

    def __init__(self, text: str, base: int, spans: Iterable[tuple[int, int]]) -> None:
        """Scan the given spans of `text`, whose first character has the position `base`."""
        self.text = text
        self.base = base
        self.kinds: list[str] = []
        self.values: list[Value] = []
        self.mistakes: list[Mistake] = []
        self._closers: dict[int, int] = {}
        if len(text) > MAX_TOKENS and (excess := next(islice(LEXEME.finditer(text), MAX_TOKENS, None), None)):
            raise Mistake(base + excess.start(), f"file has more than the limit of {MAX_TOKENS:,} tokens")
        for character, message in ("\0", "illegal character NUL"), ("\ufeff", "illegal byte order mark"):
            if character in text:
                self.mistakes.append(Mistake(base + text.index(character), message))
        lexicon = _Lexicon()
        for start, stop in spans:
            self._scan(LEXEME.findall(text, start, stop), base + start, lexicon)
        if self.kinds and self.kinds[-1] in _ENDS_STATEMENT:
            self.kinds.append(";")
            self.values.append(base + len(text))
        self.kinds.append(END)
        self.values.append(base + len(text))
        self._mark_type_parameters()

    def pos(self, index: int) -> int:
        value = self.values[index]
        return value.pos if isinstance(value, Node) else value if isinstance(value, int) else value[0]

    def is_newline(self, index: int) -> bool:
        """Whether a token is a semicolon that stands for the end of a line."""
        return self.kinds[index] == ";" and not self.text.startswith(";", self.pos(index) - self.base)

    def _scan(self, lexemes: list[str], start: int, lexicon: _Lexicon) -> None:
        kinds, values = self.kinds, self.values
        positions = accumulate(map(len, lexemes), initial=start)
        for (form, kind, text), pos in zip(map(lexicon.__getitem__, lexemes), positions, strict=False):
            if form == _PLAIN:
                values.append(pos)
            elif form == _NAME:
                values.append(Ident(pos, text))
            elif form == _NEWLINE:
                if not kinds or kinds[-1] not in _ENDS_STATEMENT:
                    continue
                values.append(pos + len(text))
            elif form == _OPERATOR:
                values.append((pos, text))
            elif form == _LITERAL:
                values.append(BasicLit(pos, kind, text))
                kind = STRING if kind == "string" else LITERAL
            elif form == _BLANK:
                continue
            else:
                if len(self.mistakes) < MAX_MISTAKES:
                    mistake = lexicon.mistakes[text]
                    self.mistakes.append(Mistake(pos + mistake.pos, mistake.message, *mistake.notes))
                if not kind:
                    continue
                values.append(Ident(pos, text) if kind == NAME else BasicLit(pos, "string", text))
            kinds.append(kind)

    def _closing(self, opener: int) -> int:
        """The index of the bracket that closes the one at `opener`, or else of the last token."""
        kinds, closers = self.kinds, self._closers
        if opener not in closers:
            pending = [opener]
            for at in range(opener + 1, len(kinds)):
                if kinds[at] in OPENERS:
                    pending.append(at)
                elif kinds[at] in CLOSERS:
                    closers[pending.pop()] = at
                    if not pending:
                        break
            closers.update(dict.fromkeys(pending, len(kinds) - 1))
        return closers[opener]

    def _find_outside_brackets(self, kind: str, opener: int) -> list[int]:
        """The indices of the tokens of a kind that are directly inside the bracket at `opener`."""
        found, at = [], opener + 1
        while at < len(self.kinds) and self.kinds[at] not in CLOSERS:
            if self.kinds[at] == kind:
                found.append(at)
            at = self._closing(at) + 1 if self.kinds[at] in OPENERS else at + 1
        return found

    def _mark_type_parameters(self) -> None:
        """Tell `type T[P any] …` from `type T [N]int`, which takes more lookahead than the grammar has.

        `[P *C]` and `[P (C)]` are lengths unless a comma follows or C must be a type. The grammar sees to that.
        """
        kinds = self.kinds
        keyword = -1
        for _ in range(kinds.count("type")):
            keyword = kinds.index("type", keyword + 1)
            before_specs = [keyword]
            if kinds[keyword + 1] == "(":
                before_specs = [keyword + 1, *self._find_outside_brackets(";", keyword + 1)]
            for at in before_specs:
                if kinds[at + 1 : at + 4] == [NAME, "[", NAME] and (
                    kinds[at + 4] in _STARTS_CONSTRAINT or self._find_outside_brackets(",", at + 2)
                ):
                    kinds[at + 2] = TYPE_PARAMS


class _Lexicon(dict[str, tuple[int, str, str]]):
    """Each lexeme's form, kind and text. For a line's end, the text is what comes before the newline."""

    def __init__(self) -> None:
        self.mistakes: dict[str, Mistake] = {}  #: by text, with positions counted from its start

    def __missing__(self, lexeme: str) -> tuple[int, str, str]:
        text = lexeme.rstrip(" \t")
        try:
            entry = _classify(text)
        except literals.LiteralError as error:
            self.mistakes[text] = Mistake(error.offset, str(error))
            entry = _MALFORMED, STRING, text
        except Mistake as mistake:
            self.mistakes[text] = mistake
            entry = _MALFORMED, NAME if text[0].isalpha() else "", text
        self[lexeme] = entry
        return entry


def _classify(text: str) -> tuple[int, str, str]:
    if text in _FIXED:
        return _FIXED[text]
    if text.isidentifier() and text.isascii():
        return _NAME, NAME, text
    first = text[:1]
    if first in " \t\r\n/":
        if "/*" in text:
            _check_comments_end(text)
        before, newline, _ = text.partition("\n")
        return (_NEWLINE, ";", before) if newline else (_BLANK, "", "")
    if first in '"`':
        literals.string_value(text)
        return _LITERAL, "string", text
    if first == "'":
        literals.rune_value(text)
        return _LITERAL, "rune", text
    if first in "0123456789.":
        return _LITERAL, literals.number_kind(text), text
    for offset, character in enumerate(text):
        if not (character.isalpha() or character == "_" or (offset and character.isdecimal())):
            raise _illegal_character(offset, character)
    return _NAME, NAME, text


def _check_comments_end(blank: str) -> None:
    *_, last = re.finditer(COMMENT_PATTERN, blank)
    if last[0].startswith("/*") and not last[0].endswith("*/", 2):
        raise Mistake(last.start(), "comment not terminated")


def _illegal_character(offset: int, character: str) -> Mistake:
    import unicodedata

    if character in "\u201c\u201d":
        return Mistake(offset, f"curly quotation mark '{character}' (use neutral '\"')")
    message = f"illegal character {literals.describe_character(character)}"
    name = unicodedata.name(character, "").lower()
    if character.isascii() or not name:
        return Mistake(offset, message)
    advice = "type a plain space instead" if character.isspace() else "remove it, or retype it in ASCII"
    return Mistake(offset, message, f"this {name} may have come with pasted text; {advice}")


_FIXED = {
    **{text: (_PLAIN, text, text) for text in KEYWORDS + PUNCTUATION},
    **{text: (_OPERATOR, kind, text) for text, kind in OPERATORS.items()},
}
