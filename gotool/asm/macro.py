"""A macro's definition, and the substitution of its arguments."""

from __future__ import annotations

import re

from gotool.asm.tokens import tokenize
from gotool.obj.origin import AsmError, Origin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.source import SourceFile


class Macro:
    """Unread tokens are kept on a stack, with the next one on top. So bodies and arguments are in reverse order."""

    __slots__ = ("body", "line", "name", "parameters", "slots", "source", "synonym")

    def __init__(self, name: str, parameters: list[str] | None, body: list[str], origin: Origin) -> None:
        self.name = name
        self.parameters = parameters
        self.body = body[::-1]  #: reversed, ready to go on the stack of unread tokens
        self.synonym = body[0] if parameters is None and len(body) == 1 else ""  #: its only token
        self.source, self.line = origin.source, origin.line
        #: Where in `body` each parameter is used, and which; last first, so that splicing keeps the rest valid.
        self.slots: list[tuple[int, int]] = []
        if parameters:
            numbers: dict[str, int] = {parameter: number for number, parameter in enumerate(parameters)}
            self.slots = [(at, numbers[token]) for at, token in enumerate(self.body) if token in numbers][::-1]

    def substitute(self, stack: list[str]) -> list[str] | None:
        """The body, with arguments taken off the stack. A name without `(` after it is no use of the macro."""
        if self.parameters is None:
            return self.body
        if stack[-1] != "(":
            return None
        arguments = self._take_arguments(stack)
        wanted = len(self.parameters)
        if len(arguments) != wanted and (wanted or arguments != [[]]):
            raise AsmError(f"wrong arg count for macro {self.name}: want {wanted}, got {len(arguments)}")
        body = self.body.copy()
        for at, number in self.slots:
            body[at : at + 1] = arguments[number] or [self.parameters[number]]  # Go leaves the name for an empty one
        return body

    def _take_arguments(self, stack: list[str]) -> list[list[str]]:
        arguments: list[list[str]] = []
        at = end = len(stack) - 1
        depth = 1
        while depth:
            at -= 1
            if at < 0 or (token := stack[at])[0] == "\n":
                raise AsmError(f"unterminated arg list invoking macro: {self.name}")
            depth += (token == "(") - (token == ")")
            if not depth or (depth == 1 and token == ","):
                arguments.append(stack[at + 1 : end])
                end = at
        del stack[at:]
        return arguments


class _Constant(Macro):
    """A macro whose body stays text until it is first used."""

    __slots__ = ("_text",)

    def __init__(self, name: str, text: str, source: SourceFile, line: int) -> None:
        self.name, self._text, self.source, self.line = name, text, source, line

    def __getattr__(self, unset: str) -> object:
        """Python calls this only for a slot that has no value yet."""
        super().__init__(self.name, None, tokenize(self._text), Origin(self.source, self.line))
        return self.__getattribute__(unset)


def constants_in(header: SourceFile) -> dict[str, Macro] | None:
    """The macros of a header that only names numbers and strings. A go_asm.h has thousands, and few are used."""
    lines = re.findall(r'(?ma)^(?:#define ([A-Za-z_]\w*) (-?\w+|"(?:\\.|[^"\\\n])*")|//.*|)$', header.text)
    if len(lines) <= header.text.count("\n"):
        return None
    macros: dict[str, Macro] = {
        name: _Constant(name, text, header, number) for number, (name, text) in enumerate(lines, 1) if name
    }
    is_redefined = len(macros) + lines.count(("", "")) < len(lines)
    return None if is_redefined else macros
