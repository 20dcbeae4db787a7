"""Go's assembly preprocessor: includes, conditionals and macros. It yields statements, each with its origin.

As in Go, a macro's arguments are substituted unexpanded and the result is read again; tokens are never pasted;
and a continued line in a macro's body ends a statement.
"""

from __future__ import annotations

import functools

from gotool.asm.headers import Headers
from gotool.asm.macro import Macro, constants_in
from gotool.asm.tokens import END, check_literals, has_unfinished_line, is_name, scan, tokenize
from gotool.obj.origin import AsmError, Origin
from gotool.packages.folders import DiskFolder
from gotool.source import SourceError, SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from gotool.asm.tokens import Line

    #: A statement's tokens joined by spaces, and where it came from.
    Statement = tuple[str, Origin]

MAX_INCLUDE_DEPTH = 50
MAX_INCLUDES = 10_000
MAX_MACRO_DEPTH = 100
MAX_EXPANDED_TOKENS = 10_000_000


#: What the table of macros holds for the tokens that end a statement, so that one look-up classifies any token.
#: They are `;` and, in a macro's body, a line break: a newline and the number of the line that follows.
_SEPARATOR = Macro("", None, [], Origin(SourceFile("", ""), 0))


class _Use:
    """A macro that is being read: its tokens are those above `height` on the stack."""

    __slots__ = ("height", "macro", "origin")

    def __init__(self, height: int, macro: Macro, origin: Origin) -> None:
        self.height, self.macro, self.origin = height, macro, origin


class Preprocessor:
    def __init__(self, headers: Headers, defines: Mapping[str, str], *, is_snippet: bool = False) -> None:
        """A snippet is typed on one line, so it needs no final newline and may have a directive after a `;`."""
        self._is_snippet = is_snippet
        self._headers = headers
        self._macros = {";": _SEPARATOR, END: _SEPARATOR}
        self._statements: list[Statement] = []
        # For each open #ifdef: whether its present arm is taken, whether the lines around it are, and where it is.
        self._conditions: list[tuple[bool, bool, Origin]] = []
        self._unfinished_header = ""  # the header just included, if its last line has no newline
        self._active = True
        self._saw_directive = False
        self._sources: list[SourceFile] = []
        self._depth = 0
        self._expanded = 0
        self._uses_go_declarations = False
        self._define_all(defines, "<command line>")

    def run(self, source: SourceFile) -> list[Statement]:
        self._read(source)
        if self._conditions:
            raise SourceError([self._conditions[-1][2].diagnostic("unclosed #ifdef or #ifndef")])
        return self._statements

    def _define_all(self, defines: Mapping[str, str], home: str) -> None:
        origin = Origin(SourceFile(home, ""), 1)
        for name, value in defines.items():
            self._macros.setdefault(name, Macro(name, None, tokenize(value), origin))

    def _note(self, source: SourceFile) -> None:
        self._sources.append(source)
        if self._uses_go_declarations:
            self._define_all(self._headers.go_declarations([source]), "go_asm.h")

    def _read(self, source: SourceFile) -> None:
        if advice := source.advice_on_saving():  # or a file that starts with a comment would assemble to nothing
            raise SourceError([Origin(source, 1).diagnostic(advice[0])])
        self._note(source)
        names, add = self._macros.keys(), self._statements.append
        lines = scan(source.text, marks_end=not (self._depth or self._is_snippet))
        for number, line, tokens in lines:
            if not tokens and "//go:build" not in line:
                continue
            origin = Origin(source, number)
            try:
                if not tokens or tokens[0] == "#" or not self._active:
                    self._other_line(line, tokens, origin, lines)
                elif names.isdisjoint(tokens):
                    add((" ".join(tokens), origin))
                elif names.isdisjoint(renamed := self._with_synonyms(tokens)):
                    add((" ".join(renamed), origin))
                else:
                    self._expand(tokens, origin)
            except AsmError as error:
                from gotool.asm.advice import advise

                raise SourceError([advise(error, " ".join(tokens)).diagnostic(origin)]) from None

    def _other_line(self, line: str, tokens: list[str], origin: Origin, lines: Iterator[Line]) -> None:
        """A build constraint, a directive, or a line in an arm that is not taken."""
        if not tokens:
            if self._active and (self._statements or self._saw_directive) and line.lstrip().startswith("//go:build"):
                raise AsmError("misplaced //go:build comment")
            return
        if self._active:  # in an arm that is not taken, Go reads each line by itself
            tokens = _continued(tokens, lines)
        check_literals(tokens)
        if tokens[0] != "#":
            return
        if tokens[-1] == END:
            if len(tokens) != 4 or tokens[1] != "define":
                raise _no_final_newline()
            tokens = tokens[:-1]
        self._saw_directive = True
        self._directive(tokens, origin, line)
        header, self._unfinished_header = self._unfinished_header, ""
        if header and next(lines, (0, "", []))[2]:
            raise AsmError(f"{header} does not end with a newline, so Go joins its last line with the next one here")

    def _with_synonyms(self, tokens: list[str]) -> list[str]:
        """Most macros only give a name to a register or a number, and need none of the work of `_expand`."""
        macros = self._macros
        return [macros[token].synonym or token if token in macros else token for token in tokens]

    def _directive(self, tokens: list[str], origin: Origin, line: str = "") -> None:
        word, *rest = tokens[1:] or [""]
        if word in ("ifdef", "ifndef"):
            taken = (_lone_name(word, rest) in self._macros) == (word == "ifdef")
            self._conditions.append((taken, self._active, origin))
            self._active &= taken
        elif word in ("else", "endif"):
            if not self._conditions:
                raise AsmError(f"unmatched #{word}")
            if rest:
                raise AsmError(f"expected newline after #{word}, found {rest[0].strip() or 'a continued line'}")
            taken, self._active, opening = self._conditions.pop()
            if word == "else":
                self._conditions.append((not taken, self._active, opening))
                self._active &= not taken
        elif not self._active:
            return
        elif word == "define":
            self._define(rest, origin, line)
        elif word == "undef":
            if not self._macros.pop(_lone_name(word, rest), None):
                raise AsmError(f"#undef for undefined macro: {rest[0]}")
        elif word == "include":
            self._include(rest)
        elif word == "line":  # checked and no more: diagnostics name the lines that were really read
            if len(rest) != 2 or not rest[0].isdigit() or not rest[1].startswith('"'):
                raise AsmError('expected a number and a quoted name after #line, as in #line 12 "f.s"')
        else:
            raise AsmError(
                f"unexpected token after '#': {word}", ["Go has #define, #undef, #ifdef, #ifndef and #include"]
            )

    def _define(self, tokens: list[str], origin: Origin, line: str) -> None:
        name, body = _lone_name("define", tokens[:1]), tokens[1:]
        if earlier := self._macros.get(name):
            raise AsmError(f"redefinition of macro: {name}", [f"first defined at {earlier.source.name}:{earlier.line}"])
        parameters = None
        # `F(x)` takes an argument; `F (x)` does not.
        if body[:1] == ["("] and (not line or line.split("define", 1)[1].lstrip().startswith(f"{name}(")):
            listed = body[1 : body.index(")")] if ")" in body else ["("]
            parameters = listed[::2]
            if set(listed[1::2]) - {","} or not all(map(is_name, parameters)) or len(set(parameters)) < len(parameters):
                raise AsmError(f"bad parameter list in the definition of macro {name}")
            body = body[len(listed) + 2 :]
        if "\\" in " ".join(body).replace("\\ \\", "").split(" "):
            raise AsmError(f"can only escape \\ or \\n in definition for macro: {name}")
        self._macros[name] = Macro(name, parameters, body, origin)
        for token in body:
            if token[0] == "\n":
                self._macros[token] = _SEPARATOR

    def _include(self, tokens: list[str]) -> None:
        if len(tokens) != 1 or not tokens[0].startswith('"'):
            raise AsmError('expected a quoted name after #include, as in #include "textflag.h"')
        name = tokens[0][1:-1]
        if self._depth >= MAX_INCLUDE_DEPTH or len(self._sources) > MAX_INCLUDES:
            limits = f"{MAX_INCLUDE_DEPTH} deep and {MAX_INCLUDES} in all"
            raise AsmError(f"#include of {name} is past the limit of {limits}: does a file include itself?")
        header = self._headers.find(name)
        if header is None:
            self._uses_go_declarations = True
            self._define_all(self._headers.go_declarations(self._sources), name)
            return
        known = _definitions_in(header.name, header.text)
        if known and "//go:build" not in header.text and not any(map(is_name, known.keys() & self._macros.keys())):
            self._note(header)
            self._macros |= known
        else:
            self._depth += 1
            self._read(header)
            self._depth -= 1
        if not self._is_snippet and has_unfinished_line(header.text):
            self._unfinished_header = name

    def _expand(self, tokens: list[str], line: Origin) -> None:
        """Read one line's tokens from the top of a stack, pushing each macro's body in place of its name."""
        macros = self._macros
        stack = [";", *reversed(tokens)]
        uses = [_Use(-1, _SEPARATOR, line)]
        statement: list[str] = []
        origin, separator = line, ""
        while stack:
            token = stack.pop()
            macro = macros.get(token)
            while statement and (not macro or (macro.synonym and macro.synonym not in macros)):  # most tokens
                statement.append(macro.synonym if macro else token)
                token = stack.pop()
                macro = macros.get(token)
            while uses[-1].height > len(stack):
                uses.pop()
            use = uses[-1]
            if not statement:
                origin = use.origin
            if macro is _SEPARATOR:
                if statement and self._active:
                    if token == END and statement[-1] != ":":
                        raise _no_final_newline()
                    self._statements.append((" ".join(statement), origin))
                statement, separator = [], token
                if token not in (";", END):
                    use.origin = Origin(use.macro.source, int(token), use.macro.name, use.origin.parent)
            elif token == "#":
                self._expanded_directive(stack, separator, origin)
            elif not macro or not self._active or (body := macro.substitute(stack)) is None:
                statement.append(token)
            else:
                self._account_for(macro, len(body), len(uses))
                uses.append(_Use(len(stack), macro, Origin(macro.source, macro.line, macro.name, use.origin)))
                stack += body

    def _expanded_directive(self, stack: list[str], separator: str, origin: Origin) -> None:
        """Take a directive off the stack. `separator` ended the statement before it."""
        if separator == ";" and not self._is_snippet:
            raise AsmError("'#' must be first item on line")
        directive = ["#"]
        while self._macros.get(stack[-1]) is not _SEPARATOR:
            directive.append(stack.pop())
        self._directive(directive, origin)

    def _account_for(self, macro: Macro, size: int, depth: int) -> None:
        if depth > MAX_MACRO_DEPTH:
            raise AsmError(f"recursive macro invocation: {macro.name} is nested over {MAX_MACRO_DEPTH} deep")
        self._expanded += size + 4  # an empty macro takes time too
        if self._expanded > MAX_EXPANDED_TOKENS:
            raise AsmError(f"macros expand to more than the limit of {MAX_EXPANDED_TOKENS:,} tokens, at {macro.name}")


def _continued(tokens: list[str], lines: Iterator[Line]) -> list[str]:
    """A directive's tokens, with those of its continuation lines."""
    joined = list(tokens)
    while joined[-1] == "\\":
        number, _, more = next(lines, (0, "", []))
        joined[-1:] = [f"\n{number}", *more]
    return joined


def _no_final_newline() -> AsmError:
    return AsmError("unexpected EOF", ["Go needs a newline at the end of the file's last line"])


def _lone_name(directive: str, tokens: list[str]) -> str:
    if len(tokens) != 1 or not is_name(tokens[0]):
        raise AsmError(f"expected one name after #{directive}")
    return tokens[0]


@functools.lru_cache(maxsize=32)
def _definitions_in(name: str, text: str) -> dict[str, Macro] | None:
    """The macros of a header that does nothing but define some. Many files share such a header, and it is long."""
    header = SourceFile(name, text)
    if constants := constants_in(header):
        return constants
    if text.count("#") != text.count("#define"):
        return None
    alone = Preprocessor(Headers(DiskFolder(".")), {}, is_snippet=True)
    try:
        return None if alone.run(header) else alone._macros
    except SourceError:
        return None
