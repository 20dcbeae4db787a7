"""Says what was expected where the parser has stopped, in go/parser's words."""

from __future__ import annotations

from bisect import bisect_left

from gotool.syntax.nodes import BasicLit, FuncDecl, Ident
from gotool.syntax.scanner import CLOSERS, END, LITERAL, NAME, STRING, TYPE_PARAMS, Mistake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.syntax.automaton import Automaton

CLOSER_OF = {"(": ")", "[": "]", "{": "}", TYPE_PARAMS: "]"}
_DECLARATION_KEYWORDS = ("const", "func", "import", "type", "var")
_LONGEST_QUOTE = 60

# What a list with commas is called, by the rule of its items.
_LIST_NAMES = {
    "<items>": "composite literal",
    "<param_list>": "parameter list",
    "<type_param_list>": "parameter list",
    "<types>": "type argument list",
}


class Stop:
    """The parser's stack, and the token that does not fit."""

    def __init__(self, automaton: Automaton) -> None:
        self.automaton = automaton
        self.tokens = automaton.tokens
        self.index = automaton.index
        self.kind = self.tokens.kinds[self.index]
        #: The index of the keyword, if this is the start of what looks like a top-level declaration inside a bracket.
        self.at_declaration = self._find_declaration_in_brackets()

    def symbol(self, at: int) -> str:
        """The token kind or `<rule>` at a place on the stack."""
        return self.automaton.tables.symbols.get(id(self.automaton.states[at]), "")

    def open_brackets(self, start: int = 1) -> list[int]:
        """The places on the stack, from `start` up, of the brackets that are not closed."""
        places = []
        for at in range(start, self.automaton.top + 1):
            if self.symbol(at) in CLOSER_OF:
                places.append(at)
            elif self.symbol(at) in CLOSERS and places:
                places.pop()
        return places

    def starts_declaration(self, index: int) -> bool:
        tokens = self.tokens
        return tokens.kinds[index] in _DECLARATION_KEYWORDS and tokens.text[tokens.pos(index) - tokens.base - 1] == "\n"

    def suggests_unbalanced_braces(self) -> bool:
        return self.kind == END or self.at_declaration is not None or self._fits("import")

    def explain(self) -> Mistake:
        pos, kind, fits = self.tokens.pos(self.index), self.kind, self._fits
        if self.at_declaration is not None and self.at_declaration < self.index - 1:
            closer = CLOSER_OF[self.symbol(self.open_brackets()[0])]
            return Mistake(self.tokens.pos(self.at_declaration), f"expected '{closer}', found 'func'", *self._notes())
        if message := self._familiar_slip():
            return Mistake(pos, message)
        if kind == "else" and self.tokens.is_newline(self.index - 1):
            return Mistake(pos, "expected statement, found 'else'", "`else` must be on the same line as the `}`")
        if kind == "=" and fits("COMPARE"):
            return Mistake(pos, "expected '==', found '='")
        if fits(",") and not (fits(LITERAL) or fits(";")) and (where := self._list_name()):
            place = " before newline" if self._found() == "newline" else ""
            return Mistake(pos, f"missing ','{place} in {where}", *self._notes())
        return Mistake(pos, f"expected {self._expected()}, found {self._found()}", *self._notes())

    def _familiar_slip(self) -> str:
        """The message for a mistake that has a name of its own."""
        kind, fits, top = self.kind, self._fits, self.automaton.top
        last, state = self.symbol(top), self.automaton.states[top]
        if kind == "{" and fits("import") and self._follows_bodyless_function():
            return "unexpected semicolon or newline before {"
        if kind == "var" and last in ("if", "for", "switch"):
            return f"var declaration not allowed in {last} initializer"
        if kind == ":" and "<stmt>" in self.automaton.states[top - 1] and fits("STEP"):
            return "illegal label declaration"
        if kind == "[" and last == "func" and not fits(NAME):
            return "function type must have no type parameters"
        if kind == "]" and "<type_param>" in state and last != ",":
            return "empty type parameter list"
        if kind == "]" and fits("~") and fits(",") and not fits(LITERAL):
            return "missing type constraint"
        if kind == "]" and last == "[" and "<types>" in state:
            return "expected type argument list"
        if fits(STRING) and not (fits(LITERAL) or fits(";") or kind == END):
            return "missing import path" if kind != LITERAL else "import path must be a string"
        return ""

    def _follows_bodyless_function(self) -> bool:
        stack = self.automaton.values[: self.automaton.top + 1]
        return any(isinstance(value, FuncDecl) and value.body is None for value in stack)

    def _find_declaration_in_brackets(self) -> int | None:
        """The start of a method reads as a function type, so the parser may stop well after its keyword."""
        tokens, brackets = self.tokens, self.open_brackets()
        if not brackets:
            return None
        if self.starts_declaration(self.index):
            return self.index
        line = tokens.text.find("\nfunc ", self._pos(brackets[0]) - tokens.base, tokens.pos(self.index) - tokens.base)
        keyword = bisect_left(range(self.index), tokens.base + line + 1, key=tokens.pos)
        return keyword if line >= 0 and tokens.pos(keyword) == tokens.base + line + 1 else None

    def _pos(self, at: int) -> int:
        """Where a bracket on the stack is."""
        return int(self.automaton.values[at])

    def _fits(self, kind: str) -> bool:
        """Whether a token of this kind could come next."""
        tables = self.automaton.tables
        states = self.automaton.states[: self.automaton.top + 1]
        while (move := states[-1].get(kind)) is not None and move < 0:
            name, size, _ = tables.reductions[-move]
            del states[len(states) - size :]
            states.append(tables.rows[states[-1][name]])
        return move is not None

    def _list_name(self) -> str:
        """What the innermost bracket holds, if that is a list with commas."""
        brackets = self.open_brackets()
        if not brackets:
            return ""
        at = brackets[-1]
        inside = self.automaton.states[at]
        if self.symbol(at) == "(" and "<exprs>" in inside:
            return "argument list"
        return next((name for rule, name in _LIST_NAMES.items() if rule in inside), "")

    def _expected(self) -> str:
        fits, last = self._fits, self.symbol(self.automaton.top)
        if fits("package"):
            return "'package'"
        if fits("import"):
            return "declaration"
        if fits("return"):
            return "'}'" if self.kind in (END, "case", "default") else "statement"
        if last == "else":
            return "if statement or block"
        if last == "." and fits("("):
            return "selector or type assertion"
        closer = next(filter(fits, CLOSERS), None)
        if closer and self.kind == END and not fits(";"):
            return f"'{closer}'"
        if fits(LITERAL):
            return "operand"
        if fits(";"):
            return "'{'" if self._in_header() and not fits("}") and self.kind == ";" else "';'"
        if last in ("func", "<params>") and fits(NAME):
            return "'IDENT'"
        if last == "func" or (fits("(") and last == NAME and not fits(".") and not fits("map")):
            return "'('"
        if fits("map") and not closer:
            return "type"
        if fits("case"):
            return "'}'"
        kind = closer or next(filter(fits, (":", NAME, "{", "=", "(", "[", "chan", END)), ";")
        return {NAME: "'IDENT'", END: "'EOF'"}.get(kind, f"'{kind}'")

    def _in_header(self) -> bool:
        start = max(self.open_brackets(), default=0) + 1
        return any(self.symbol(at) in ("if", "for", "switch") for at in range(start, self.automaton.top + 1))

    def _found(self) -> str:
        tokens = self.tokens
        value = tokens.values[self.index]
        if isinstance(value, (Ident, BasicLit)):
            text = value.name if isinstance(value, Ident) else value.text
            first_line = text.partition("\n")[0][:_LONGEST_QUOTE]
            return first_line if first_line == text else first_line + "…"
        if tokens.is_newline(self.index):
            return "newline"
        text = value[1] if isinstance(value, tuple) else {END: "EOF", TYPE_PARAMS: "["}.get(self.kind, self.kind)
        return f"'{text}'"

    def _notes(self) -> list[str]:
        brackets = self.open_brackets()
        if not brackets or (self.kind != END and self.at_declaration is None):
            return []
        at = brackets[-1] if self.kind == END else brackets[0]
        line = self.tokens.text.count("\n", 0, self._pos(at) - self.tokens.base) + 1
        return [f"the '{self.symbol(at).replace(TYPE_PARAMS, '[')}' on line {line} is still open here"]
