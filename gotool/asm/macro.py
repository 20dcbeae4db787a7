"""A macro's definition, and the substitution of its arguments."""

from __future__ import annotations

from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.obj.origin import Origin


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
