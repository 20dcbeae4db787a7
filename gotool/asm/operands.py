"""Parses operands. The grammar is the same for every architecture; a back end refuses the kinds that it lacks."""

from __future__ import annotations

import functools
import re

from gotool.asm.expressions import Cursor, integer_literal, is_float, unquote
from gotool.asm.tokens import is_name, tokenize
from gotool.obj import addr
from gotool.obj.addr import Addr, Register, SymbolRef, signed
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.base import Backend

_PSEUDO_REGISTERS = ("SB", "FP", "SP", "PC")
_SHIFTS = ("<<", ">>", "->", "@>")
_MOST_REMEMBERED = 1 << 16
_is_integer = re.compile("0x[0-9a-fA-F]+|[0-9]+").fullmatch
#: The packages that Go builds as part of its runtime. Only they may use ABI selectors and GOEXPERIMENT macros.
_RUNTIME_PACKAGES = ("runtime", "reflect", "syscall", "internal/bytealg", "internal/chacha8rand")
_RUNTIME_PREFIXES = ("internal/runtime/maps", "internal/runtime/syscall/", "internal/runtime/startlinetest")


def is_runtime_package(path: str) -> bool:
    return path in _RUNTIME_PACKAGES or path.startswith(_RUNTIME_PREFIXES)


def selector_refusal(name: str) -> str:
    return f'ABI selector only permitted when compiling runtime, reference was to "{name}"'


def symbol_prefix(package: str) -> str:
    """An import path as it appears in symbol names, where a dot in its last element would be ambiguous."""
    folder, slash, last = package.rpartition("/")
    escaped = "".join(chr(b) if 32 < b < 127 and b not in b'%"' else f"%{b:02x}" for b in last.encode())
    return folder + slash + escaped.replace(".", "%2e")


@functools.cache
def _common_operands(backend: Backend) -> dict[str, Addr]:
    """Operands that mean the same in any file, by their text. Sharing them lets the back end reuse encodings."""
    return {}


class OperandParser:
    """Parses the operands of one file."""

    def __init__(self, backend: Backend, package: str, *, is_snippet: bool = False) -> None:
        self._backend = backend
        self.allows_selectors = is_snippet or is_runtime_package(package)
        self._prefix = symbol_prefix(package)
        self._common = _common_operands(backend)
        if len(self._common) > _MOST_REMEMBERED:
            self._common.clear()
        self._names: dict[str, str] = {}  # each symbol's name as the linker spells it
        self._with_symbols: dict[str, Addr] = {}
        self.symbols: dict[tuple[str, bool, str], SymbolRef] = {}  #: one for each symbol that the file names

    def parse_all(self, text: str) -> tuple[Addr, ...]:
        """The operands in a statement's text, whose tokens are one space apart."""
        known = self._common
        try:
            return tuple(map(known.__getitem__, text.split(" , ")))  # a known piece is a whole operand
        except KeyError:
            return tuple([known.get(piece) or self.parse(piece) for piece in split_operands(text)])

    def parse(self, text: str) -> Addr:
        operand = self._with_symbols.get(text)
        if not operand:
            if not text:
                raise AsmError("missing operand")
            tokens = tokenize(text) if '"' in text or "'" in text else text.split(" ")
            operand = self._plain(tokens) or self._whole(tokens)
            (self._with_symbols if operand.space == "SB" else self._common)[text] = operand
        return operand

    def _plain(self, tokens: list[str]) -> Addr | None:
        """The commonest forms, which need no cursor."""
        match tokens:
            case ["$", number] if _is_integer(number):
                return addr.constant(signed(integer_literal(number)))
            case [name] if name in self._backend.registers:
                return self._backend.registers[name].operand
            case [name] if self._is_symbol(name):
                return Addr(addr.NAME, suffix=name)
            case [name, "(", "SB", ")"] if self._is_symbol(name):
                return self._named(addr.MEMORY, name, 0, "SB")
            case [number, "(", base, ")"] if _is_integer(number) and base in self._backend.registers:
                return addr.memory(self._backend.registers[base], signed(integer_literal(number)))
            case [name, "+", number, "(", "SB" | "FP" as space, ")"] if _is_integer(number) and self._is_symbol(name):
                return self._named(addr.MEMORY, name, signed(integer_literal(number)), space)
            case [name, "<", ">", "+", number, "(", "SB", ")"] if _is_integer(number) and self._is_symbol(name):
                return self._named(addr.MEMORY, name, signed(integer_literal(number)), "SB", static=True)
        return None

    def _is_symbol(self, token: str) -> bool:
        return is_name(token) and token not in self._backend.registers

    def _whole(self, tokens: list[str]) -> Addr:
        cursor = Cursor(tokens)
        operand = self._operand(cursor, tokens)
        if cursor.token:
            raise AsmError(f"unexpected {cursor.token} after the operand {operand}", ["is a comma missing?"])
        return operand

    def _operand(self, cursor: Cursor, tokens: list[str]) -> Addr:
        if cursor.accept("$"):
            return self._immediate(cursor, tokens)
        if cursor.accept("["):
            return Addr(addr.LIST, items=self._registers_until(cursor, "]"))
        cursor.accept("*")  # CALL *R1 is CALL R1
        if self._at_register(cursor):
            return self._register_operand(cursor)
        if len(tokens) == 1 and is_name(cursor.token):
            return Addr(addr.NAME, suffix=cursor.take())
        if tokens[0] == "(" and "," in tokens:
            cursor.take()
            return Addr(addr.PAIR, items=self._registers_until(cursor, ")"))
        return self._place(cursor, addr.MEMORY)

    def _immediate(self, cursor: Cursor, tokens: list[str]) -> Addr:
        if cursor.token[:1] == '"' and len(cursor.token) > 1:
            return Addr(addr.STRING, data=unquote(cursor.take()))
        if any(map(is_float, tokens)):
            return Addr(addr.FLOAT, real=cursor.real())
        if self._at_register(cursor):
            raise AsmError(f"prefix $ not allowed for register: ${cursor.token}")
        place = self._place(cursor, addr.ADDRESS)
        return place if place.reg or place.space or place.kind == addr.BRANCH else addr.constant(place.offset)

    def _place(self, cursor: Cursor, kind: str) -> Addr:
        """`symbol+offset(SB)`, `offset(base)(index)` and their shorter forms, or `n(PC)`."""
        if is_name(cursor.token) and cursor.following in ("(", "<", "+", "-"):
            return self._symbolic(cursor, kind)
        starts_with_base = cursor.token == "(" and is_name(cursor.following)
        offset = 0 if starts_with_base else signed(cursor.integer())
        if not cursor.accept("("):
            return Addr(kind, None, offset)
        if cursor.token in _PSEUDO_REGISTERS:
            if (space := cursor.take()) != "PC":
                raise AsmError(f"cannot reference {space} without a symbol", [f"write name{offset:+}({space})"])
            cursor.expect(")")
            return addr.branch(offset)
        base, index = self._register(cursor), None
        if self._backend.sums_registers and cursor.accept("+"):
            index = self._register(cursor).operand
        cursor.expect(")")
        if not index and cursor.accept("("):
            index = self._register_operand(cursor, is_index=True)
            if cursor.accept("*") and cursor.integer_literal() != 1:
                raise AsmError(f"{self._backend.arch} doesn't support scaled register format")
            cursor.expect(")")
        return Addr(kind, base, offset, index=index)

    def _symbolic(self, cursor: Cursor, kind: str) -> Addr:
        written, static, abi = cursor.take(), False, "ABI0"
        if cursor.accept("<"):
            static = cursor.token == ">"
            if not static and (abi := cursor.take()) not in ("ABI0", "ABIInternal"):
                raise AsmError(f"malformed ABI selector {abi}: want ABI0 or ABIInternal")
            cursor.expect(">")
            if abi == "ABI0" and not static and not self.allows_selectors:
                raise AsmError(selector_refusal(self._full_name(written)))
        offset = signed(cursor.integer()) if cursor.token in ("+", "-") else 0
        if kind == addr.MEMORY and offset and not cursor.token:  # ppc64's BC takes `name+1`, with the name undefined
            return Addr(addr.NAME, None, offset, f"{written}{offset:+}")
        if cursor.token != "(" or cursor.following not in _PSEUDO_REGISTERS[:3]:
            advice = "if it is meant as a number, it needs an #include or a #define"
            raise AsmError(f"{written} is not a macro, so it must be followed by (SB), (FP) or (SP)", [advice])
        cursor.take()
        space = cursor.take()
        cursor.expect(")")
        return self._named(kind, written, offset, space, static, abi)

    def _named(self, kind: str, written: str, offset: int, space: str, static: bool = False, abi: str = "ABI0") -> Addr:
        name = self._names.get(written)
        if not name:
            self.check_name(written, "a symbol")
            name = self._names[written] = self._full_name(written)
        symbol = self.symbols.get((name, static, abi)) if space == "SB" else SymbolRef(name, static, abi)
        if not symbol:
            symbol = self.symbols[name, static, abi] = SymbolRef(name, static, abi)
        return Addr(kind, None, offset, "", None, space, symbol)

    def _full_name(self, written: str) -> str:
        return (self._prefix if written[0] == "·" else "") + written.replace("·", ".").replace("∕", "/")

    def check_name(self, name: str, use: str) -> None:
        """Refuse a name that Go reads as something else, or does not read as a name."""
        if name[0].isupper() and (name in _PSEUDO_REGISTERS or self._backend.is_keyword(name)):
            raise AsmError(f"{name} cannot name {use}: Go reads it as a register or a keyword", ["choose another name"])
        if not name.replace("·", "").isascii():
            for character in name:
                if not (character.isalpha() or character.isdecimal() or character in "_·∕"):
                    raise AsmError(f"invalid character U+{ord(character):04X} in the name {name}")

    def _at_register(self, cursor: Cursor) -> bool:
        backend = self._backend
        return cursor.token in backend.registers or (
            cursor.token in backend.register_prefixes and cursor.following == "("
        )

    def _register(self, cursor: Cursor) -> Register:
        backend = self._backend
        if cursor.token in backend.register_prefixes and cursor.following == "(":
            prefix = cursor.take()
            cursor.take()
            number = cursor.integer_literal()
            cursor.expect(")")
            if numbered := backend.register_prefixes[prefix](number):
                return numbered
            raise AsmError(f"illegal register {prefix}({number})")
        if cursor.token not in backend.registers:
            raise cursor.unexpected(f"a register of {backend.arch}")
        return backend.registers[cursor.take()]

    def _register_operand(self, cursor: Cursor, *, is_index: bool = False) -> Addr:
        """A register, with any shift, extension, arrangement or element."""
        register = self._register(cursor)
        if cursor.token in _SHIFTS:
            count = cursor.integer_literal if is_index else cursor.integer
            return Addr(addr.SHIFT, register, suffix=cursor.take(), offset=signed(count()))
        if not cursor.accept("."):
            return register.operand
        if not is_name(cursor.token):
            raise cursor.unexpected("an arrangement or an extension")
        suffix = cursor.take()
        if suffix.startswith(("UXT", "SXT")):
            return Addr(addr.EXTEND, register, cursor.integer_literal() if cursor.accept("<<") else 0, suffix)
        if not cursor.accept("["):
            return Addr(addr.VECTOR, register, suffix=suffix)
        element = Addr(addr.ELEMENT, register, cursor.integer_literal(), suffix)
        cursor.expect("]")
        return element

    def _registers_until(self, cursor: Cursor, closing: str) -> tuple[Addr, ...]:
        items = [self._register_operand(cursor)]
        while cursor.accept(",") and cursor.token != "]":
            items.append(self._register_operand(cursor))
        cursor.expect(closing)
        return tuple(items)


def split_operands(text: str) -> list[str]:
    """Cut at the commas that are outside brackets and strings."""
    if not text:
        return []
    pieces = text.split(" , ")
    if '"' not in text and (("(" not in text and "[" not in text) or all(map(_is_balanced, pieces))):
        return pieces
    operands: list[list[str]] = [[]]
    depth = 0
    for token in tokenize(text):
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if token == "," and not depth:
            operands.append([])
        else:
            operands[-1].append(token)
    return [" ".join(tokens) for tokens in operands]


def _is_balanced(text: str) -> bool:
    return text.count("(") == text.count(")") and ("[" in text) == ("]" in text)
