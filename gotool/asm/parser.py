"""Turns statements into symbols: functions as lists of Progs with their branches resolved, and data."""

from __future__ import annotations

from gotool.arch.emitter import Emitter
from gotool.asm.data import write_data
from gotool.asm.expressions import Cursor, integer_literal
from gotool.asm.operands import OperandParser, selector_refusal, split_operands
from gotool.asm.tokens import is_name, tokenize
from gotool.obj import addr
from gotool.obj.addr import Addr, SymbolRef
from gotool.obj.origin import AsmError
from gotool.obj.prog import Prog
from gotool.obj.symbol import ARGS_SIZE_UNKNOWN, NOFRAME, NOSPLIT, Function, Symbol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import ClassVar

    from gotool.arch.base import Backend
    from gotool.asm.preprocessor import Statement
    from gotool.obj.origin import Origin
    from gotool.source import Diagnostic

    #: A mnemonic and its operands, as `Prog.written` holds them.
    _Written = tuple[str, tuple[Addr, ...]]

SNIPPET = "snippet"
_MOST_SUGGESTED = 50


class Parser:
    def __init__(self, backend: Backend, package: str, *, allow_snippet: bool, is_included: bool = False) -> None:
        """With `allow_snippet`, instructions before any TEXT form a function that has no frame.

        In a file that `is_included` by another, they belong to a function there, and are dropped here as Go drops them.
        """
        self._is_included = is_included
        self.functions: list[Function] = []
        self.data: list[Symbol] = []  #: in the order of their GLOBLs
        self.snippet: Function | None = None
        self.diagnostics: list[Diagnostic] = []
        self._backend = backend
        self._allow_snippet = allow_snippet
        self._operands = OperandParser(backend, package, is_snippet=allow_snippet)
        self._parsed: dict[str, tuple[_Written, Addr | None]] = {}  # each text's instruction and BRANCH operand
        self._declared: dict[SymbolRef, Origin] = {}
        self._data_symbols: dict[SymbolRef, Symbol] = {}
        # The function being read.
        self._progs: list[Prog] = []
        self._labels: dict[str, int] = {}
        self._branches: list[tuple[int, Addr]] = []

    def parse(self, statements: Iterable[Statement]) -> None:
        for text, origin in statements:
            try:
                self._statement(text, origin)
            except AsmError as error:
                from gotool.asm.advice import advise

                self.diagnostics.append(advise(error, text).diagnostic(origin))
            except Exception as bug:
                bug.add_note(f"at {origin.outermost()}")
                raise
        self._end_function()

    @property
    def _suggests(self) -> bool:
        """Whether an error still gets a guess at what was meant. Each guess goes through all mnemonics or labels."""
        return len(self.diagnostics) < _MOST_SUGGESTED

    def _statement(self, text: str, origin: Origin) -> None:
        parsed = self._parsed.get(text)
        if not parsed:
            word, _, rest = text.partition(" ")
            while rest[:1] == ":" and is_name(word):
                self._label(word, origin)
                text = rest[2:]
                word, _, rest = text.partition(" ")
            if not word:
                return
            if word in self._DIRECTIVES:
                self._DIRECTIVES[word](self, split_operands(rest), origin)
                return
            parsed = self._parsed[text] = self._instruction(word, rest)
        written, target = parsed
        if not self._progs and self._is_included:
            return
        progs = self._progs or self._start_snippet(origin)
        prog = progs[-1].link = Prog(written[0], written[1], origin)
        prog.written = written
        if target:
            self._branches.append((len(progs), target))
        progs.append(prog)

    def _instruction(self, mnemonic: str, rest: str) -> tuple[_Written, Addr | None]:
        backend = self._backend
        if rest[:2] == ". ":
            suffix, _, rest = rest[2:].partition(" ")
            mnemonic = f"{mnemonic}.{suffix}"
        mnemonic = backend.aliases.get(mnemonic, mnemonic)
        if mnemonic not in backend.mnemonics:
            from gotool.asm.advice import unknown_instruction

            raise unknown_instruction(mnemonic, rest, backend, suggests=self._suggests)
        operands = self._operands.parse_all(rest)
        if mnemonic in ("PCDATA", "FUNCDATA"):
            _check_annotation(mnemonic, operands)
        target = None
        if operands and (mnemonic in backend.branches or mnemonic in backend.label_loads):
            at = 0 if mnemonic in backend.label_loads else len(operands) - 1
            if operands[at].kind == addr.NAME:
                self._check_label(operands[at].suffix)
                operands = (*operands[:at], Addr(addr.BRANCH, suffix=operands[at].suffix), *operands[at + 1 :])
            # Go leaves the n(PC) of ADR unresolved.
            is_resolved = operands[at].kind == addr.BRANCH and (operands[at].suffix or mnemonic in backend.branches)
            target = operands[at] if is_resolved else None
        return (mnemonic, operands), target

    def _check_label(self, name: str) -> None:
        """Go lets a label have any name, but cannot branch to some."""
        if not self._allow_snippet:
            self._operands.check_name(name, "a label")
            if "·" in name or "∕" in name:
                raise AsmError(f"undefined label {name}", ["Go cannot branch to a label with a · or ∕ in its name"])

    def _label(self, name: str, origin: Origin) -> None:
        if not self._progs and self._allow_snippet:
            self._start_snippet(origin)
        if name in self._labels:
            raise AsmError(f'label "{name}" multiply defined')
        self._labels[name] = len(self._progs)

    def _start_snippet(self, origin: Origin) -> list[Prog]:
        if not self._allow_snippet:
            raise AsmError("instruction outside any function: a TEXT must come first")
        self.snippet = self._start_function(self._operands.parse(f"·{SNIPPET} ( SB )"), NOSPLIT | NOFRAME, 0, 0, origin)
        return self._progs

    def _start_function(self, name: Addr, flags: int, frame_size: int, args_size: int, origin: Origin) -> Function:
        assert name.symbol
        text = Prog("TEXT", (name,), origin)
        text.written = "TEXT", text.operands
        self._progs = [text]
        self.functions.append(Function(name.symbol, text, flags, frame_size, args_size))
        return self.functions[-1]

    def _end_function(self) -> None:
        progs = self._progs
        self._check_function_data()
        targets = [self._labels.get(to.suffix, -1) if to.suffix else at + to.offset for at, to in self._branches]
        in_snippet = bool(progs) and self.functions[-1] is self.snippet
        if in_snippet and len(progs) in targets:
            progs.append(progs[-1].append("END"))  # a snippet may branch to its own end
        for (at, operand), target in zip(self._branches, targets, strict=True):
            if (1 if in_snippet else 0) <= target < len(progs):  # a snippet's TEXT is not one of its lines
                progs[at].target = progs[target]
            elif not in_snippet or operand.suffix or not self._leave_snippet(progs[at], operand):
                from gotool.asm.advice import missing_target

                error = missing_target(operand, self._labels, suggests=self._suggests)
                self.diagnostics.append(error.diagnostic(progs[at].origin))
        self._progs, self._labels, self._branches = [], {}, []

    def _check_function_data(self) -> None:
        first: dict[int, Prog] = {}
        for prog in [prog for prog in self._progs if prog.mnemonic == "FUNCDATA"]:
            if first.setdefault(prog.operands[0].offset, prog) is not prog:
                self.diagnostics.append(prog.origin.diagnostic(f"multiple definitions for FUNCDATA {prog.operands[0]}"))

    def _leave_snippet(self, prog: Prog, target: Addr) -> bool:
        """Outside a snippet, `n(PC)` counts words, so that a disassembled branch reads back."""
        prog.code = code = Emitter(self._backend.table)
        return code.try_emit(prog.mnemonic, *[addr.branch(4 * o.offset) if o is target else o for o in prog.operands])

    def _text(self, operands: list[str], origin: Origin) -> None:
        """TEXT name(SB), [flags,] $frame[-arguments]"""
        self._end_function()
        # If the rest is wrong, the body still gets a function of its own, and its own errors.
        self._start_function(addr.external(""), NOSPLIT, 0, 0, origin)
        name, flags = self._name_and_flags("TEXT", operands)
        sizes = Cursor(tokenize(operands[-1]))
        sizes.expect("$")
        sign = -1 if sizes.accept("-") else 1
        if not sizes.token[:1].isdigit():
            raise AsmError(f"TEXT {name.symbol}: frame size must be an immediate constant")
        frame_size = sign * sizes.integer_literal()
        args_size = sizes.integer_literal() if sizes.accept("-") else ARGS_SIZE_UNKNOWN
        if sizes.token:
            raise AsmError(f"TEXT {name.symbol}: argument size must be of form -integer")
        self.functions.pop()
        function = self._start_function(name, flags, frame_size, args_size, origin)
        self._declare(function.ref, origin)
        if function.ref.abi == "ABIInternal" and not flags & NOSPLIT:
            raise AsmError(f'TEXT "{function.name}": ABIInternal requires NOSPLIT')

    def _globl(self, operands: list[str], origin: Origin) -> None:
        """GLOBL name(SB), [flags,] $size"""
        name, flags = self._name_and_flags("GLOBL", operands)
        size = self._operands.parse(operands[-1])
        if size.kind != addr.CONSTANT or size.offset < 0:
            raise AsmError("GLOBL: size must be an immediate constant")
        symbol = self._data_symbol(name, origin)
        self._declare(symbol.ref, origin)
        symbol.origin, symbol.size = origin, size.offset
        symbol.flags = symbol.ref.flags = flags
        self.data.append(symbol)

    def _data(self, operands: list[str], origin: Origin) -> None:
        """DATA name+offset(SB)/width, $value"""
        if len(operands) != 2:
            raise AsmError("expect two operands for DATA")
        place, _, width = operands[0].rpartition(" / ")
        if not place or not width[:1].isdigit() or " " in width:
            raise AsmError("expect /size for DATA argument")
        name, value = self._symbol("DATA", place), self._operands.parse(operands[1])
        self._refuse_selector(value)
        write_data(
            self._data_symbol(name, origin), name.offset, integer_literal(width), value, self._backend.byte_order
        )

    # Not bound methods, whose cycle would leave the parser and all that it made to the collector.
    _DIRECTIVES: ClassVar = {"TEXT": _text, "DATA": _data, "GLOBL": _globl}

    def _name_and_flags(self, directive: str, operands: list[str]) -> tuple[Addr, int]:
        if len(operands) not in (2, 3):
            raise AsmError(f"expect two or three operands for {directive}")
        name = self._symbol(directive, operands[0])
        if name.offset:
            raise AsmError(f'{directive} symbol "{name.symbol}" must not be offset from SB')
        flags = Cursor(tokenize(operands[1]) if len(operands) == 3 else ["0"])
        if is_name(flags.token):
            advice = 'the flags are defined by #include "textflag.h"'
            raise AsmError(f"{directive} {name.symbol}: {flags.token} is not defined", [advice])
        value = flags.integer()
        flags.expect("")
        return name, value

    def _symbol(self, directive: str, text: str) -> Addr:
        name = self._operands.parse(text)
        if name.kind != addr.MEMORY or name.space != "SB":
            raise AsmError(f"{directive} symbol must be a symbol(SB), not {name}")
        return name

    def _data_symbol(self, name: Addr, origin: Origin) -> Symbol:
        assert name.symbol
        self._refuse_selector(name)
        if name.symbol not in self._data_symbols:
            self._data_symbols[name.symbol] = Symbol(name.symbol, origin)
        return self._data_symbols[name.symbol]

    def _refuse_selector(self, operand: Addr) -> None:
        """Code may use `<ABIInternal>` in any package, so that it can be run. Data has no such need."""
        if operand.symbol and operand.symbol.abi != "ABI0" and not self._operands.allows_selectors:
            raise AsmError(selector_refusal(operand.symbol.name))

    def _declare(self, symbol: SymbolRef, origin: Origin) -> None:
        if symbol in self._declared:
            raise AsmError(
                f"symbol {symbol.name} redeclared", [f"the other is at {self._declared[symbol].outermost()}"]
            )
        self._declared[symbol] = origin


def _check_annotation(mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """PCDATA $index, $value and FUNCDATA $index, name(SB)."""
    if len(operands) != 2 or operands[0].kind != addr.CONSTANT:
        raise AsmError(f"expect two operands for {mnemonic}, the first a constant")
    value = operands[1]
    if mnemonic == "PCDATA" and value.kind != addr.CONSTANT:
        raise AsmError(f"PCDATA: expected immediate constant; found {value}")
    if mnemonic == "FUNCDATA" and (value.kind, value.space) != (addr.MEMORY, "SB"):
        raise AsmError(f"FUNCDATA symbol must be a symbol(SB), not {value}")
