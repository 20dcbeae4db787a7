"""Says what was expected where the parser has stopped, in go/parser's words.

The tables know nothing of messages, so the place is recognised by what could come next: `return` fits only where a
statement may start, a literal only where an operand may, and `map` without a literal only where a type may.
"""

from __future__ import annotations

from gotool.syntax.nodes import BasicLit, FuncDecl, Ident
from gotool.syntax.scanner import CLOSERS, END, LITERAL, NAME, STRING, TYPE_PARAMS, Mistake
from gotool.syntax.stop import CLOSER_OF

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.syntax.stop import Stop

_LONGEST_QUOTE = 60
_SPELLINGS = {NAME: "IDENT", END: "EOF", TYPE_PARAMS: "["}

# What a list with commas is called, by the rule of its items.
_LIST_NAMES = {
    "<items>": "composite literal",
    "<param_list>": "parameter list",
    "<type_param_list>": "parameter list",
    "<types>": "type argument list",
}


def explain(stop: Stop) -> Mistake:
    stray, notes = stop.stray_declaration, _notes(stop)
    if stray is not None and stray < stop.index - 1:
        return Mistake(stop.tokens.pos(stray), f"expected '{CLOSER_OF[stop.brackets[0].kind]}', found 'func'", *notes)
    message = _familiar_slip(stop) or _missing_comma(stop) or f"expected {_expected(stop)}, found {_found(stop)}"
    return Mistake(stop.tokens.pos(stop.index), message, *notes)


def _familiar_slip(stop: Stop) -> str:
    """The message for a mistake that has a name of its own."""
    fits, last = stop.fits, stop.symbols[-1]
    match stop.kind:
        case "{" if stop.at_top_level and any(isinstance(each, FuncDecl) and not each.body for each in stop.values):
            return "unexpected semicolon or newline before {"
        case "=" if fits("COMPARE"):
            return "expected '==', found '='"
        case "var" if last in ("if", "for", "switch"):
            return f"var declaration not allowed in {last} initializer"
        case ":" if "<stmt>" in stop.states[-2] and fits("STEP"):
            return "illegal label declaration"
        case "[" if last == "func" and not fits(NAME):
            return "function type must have no type parameters"
        case "]" if last == "[" and "<type_param>" in stop.states[-1]:
            return "empty type parameter list"
        case "]" if last == "[" and "<types>" in stop.states[-1]:
            return "expected type argument list"
        case "]" if fits("~") and fits(",") and not fits(LITERAL):
            return "missing type constraint"
        case kind if kind != END and fits(STRING) and not fits(LITERAL) and not fits(";"):
            return "import path must be a string" if kind == LITERAL else "missing import path"
    return ""


def _missing_comma(stop: Stop) -> str:
    if not stop.brackets or not stop.fits(",") or stop.fits(LITERAL) or stop.fits(";"):
        return ""
    bracket = stop.brackets[-1]
    inside = stop.states[bracket.level]
    names = ["argument list"] if bracket.kind == "(" and "<exprs>" in inside else []
    names += [name for rule, name in _LIST_NAMES.items() if rule in inside]
    place = " before newline" if stop.tokens.is_newline(stop.index) else ""
    return f"missing ','{place} in {names[0]}" if names else ""


def _expected(stop: Stop) -> str:
    """Of all that could come next, the likeliest to have been meant."""
    fits, last = stop.fits, stop.symbols[-1]
    closer = next(filter(fits, CLOSERS), None)
    if stop.at_top_level:
        return "declaration"
    if fits("return"):
        return "'}'" if stop.kind in (END, "case", "default") else "statement"
    if last == "else":
        return "if statement or block"
    if last == "." and fits("("):
        return "selector or type assertion"
    if closer and stop.kind == END and not fits(";"):
        return _quote(closer)
    if fits(LITERAL):
        return "operand"
    if fits(";"):
        return "';'"
    if last in ("func", "<params>") and fits(NAME):
        return _quote(NAME)
    if last == "func" or (last == NAME and fits("(") and not fits(".") and not fits("map")):
        return "'('"
    if fits("map") and not closer:
        return "type"
    return _quote(closer or next(filter(fits, ("package", ":", NAME, "{", "=", "(", "[", "chan")), END))


def _found(stop: Stop) -> str:
    value = stop.tokens.values[stop.index]
    if isinstance(value, (Ident, BasicLit)):
        text = value.name if isinstance(value, Ident) else value.text
        start = text.partition("\n")[0][:_LONGEST_QUOTE]
        return start if start == text else start + "…"
    if stop.tokens.is_newline(stop.index):
        return "newline"
    return _quote(value[1] if isinstance(value, tuple) else stop.kind)


def _quote(kind: str) -> str:
    return f"'{_SPELLINGS.get(kind, kind)}'"


def _notes(stop: Stop) -> list[str]:
    tokens = stop.tokens
    if stop.kind == "else" and tokens.is_newline(stop.index - 1):
        return ["'else' must be on the same line as the '}' before it"]
    if stop.brackets and (stop.kind == END or stop.stray_declaration is not None):
        bracket = stop.brackets[-1 if stop.kind == END else 0]
        line = tokens.text.count("\n", 0, bracket.pos - tokens.base) + 1
        return [f"the {_quote(bracket.kind)} on line {line} is still open here"]
    return []
