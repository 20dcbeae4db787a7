"""What the checks look at: a package's assembly functions, each with its graph, its Go declaration and its callees."""

from __future__ import annotations

from functools import cached_property

from gotool.analysis.findings import finding
from gotool.analysis.flow import Graph, components
from gotool.analysis.vet.symbols import GoSymbols
from gotool.arch.idioms import idioms_of
from gotool.isa.instruction import Flow
from gotool.obj.symbol import ARGS_SIZE_UNKNOWN, NEEDCTXT, RODATA, WRAPPER, Function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, Self, TypeVar

    from gotool.analysis.codes import Code, Level
    from gotool.analysis.findings import Finding
    from gotool.analysis.flow import Decoded, Node
    from gotool.analysis.vet.signature import ArgumentArea
    from gotool.asm.package import AssemblyPackage
    from gotool.obj.addr import SymbolRef
    from gotool.obj.prog import Prog
    from gotool.obj.symbol import Symbol

    Fact = TypeVar("Fact")

# These implement goroutines, signals and calls to C, so Go's conventions are theirs to break.
_RUNTIME = ("runtime/", "internal/runtime/", "reflect/", "syscall/")
_CGO_ENTRIES = ("crosscall", "_cgo_")
_ANY_UNIT = "*"  # Among the units that a function writes, this stands for those that we cannot see.


class _HasFacts:
    def __init__(self) -> None:
        self._facts: dict[object, Any] = {}

    def fact(self, analysis: Callable[[Self], Fact]) -> Fact:
        """The result of an analysis that several checks share, computed once."""
        if analysis not in self._facts:
            self._facts[analysis] = analysis(self)
        found: Fact = self._facts[analysis]
        return found


class Build(_HasFacts):
    """A package for one target."""

    def __init__(self, package: AssemblyPackage, cpu: str | None) -> None:
        """Raises `SourceError` if the package does not assemble."""
        super().__init__()
        self.package = package
        self.cpu = cpu  #: The oldest CPU that the code must run on, if the user named one.
        self.backend = package.backend
        self.idioms = idioms_of(self.backend.arch)
        self.go = GoSymbols(package)
        self.abi = self.go.abi
        self.is_runtime = f"{package.path}/".startswith(_RUNTIME)
        self.decoded: Decoded = {}
        self.unit_bits: dict[str, int] = {}  #: Each register unit's place in a bit set, given as it is first met.
        self.symbols = [symbol for made in package.objects for symbol in made.symbols]
        self.functions = [AsmFunction(self, symbol) for symbol in self.symbols if isinstance(symbol, Function)]
        self._by_symbol = {_key(function.symbol.ref): function for function in self.functions}
        self._gathered: dict[object, dict[AsmFunction, frozenset[Any]]] = {}

    def defining(self, symbol: SymbolRef | None) -> AsmFunction | None:
        """The assembly function behind a symbol."""
        return self._by_symbol.get(_key(symbol)) if symbol else None

    def definitions(self, ref: SymbolRef) -> list[Symbol]:
        """The functions and data that the package's assembly defines under a name."""
        return self._definitions.get(ref if ref.static else ref.name, [])

    @cached_property
    def _definitions(self) -> dict[object, list[Symbol]]:
        found: dict[object, list[Symbol]] = {}
        for symbol in self.symbols:
            found.setdefault(symbol.ref if symbol.ref.static else symbol.name, []).append(symbol)
        return found

    @cached_property
    def writable_data(self) -> set[str]:
        return {each.name for each in self.symbols if not isinstance(each, Function) and not each.flags & RODATA}

    def spelling(self, symbol: SymbolRef | None) -> str:
        """A symbol's name as the source has it."""
        name, prefix = str(symbol), self.go.prefix
        return f"·{name.removeprefix(prefix)}" if name.startswith(prefix) else name

    @cached_property
    def call_order(self) -> list[list[AsmFunction]]:
        """The functions in groups that call each other, each group after all that it calls."""
        return components(self.functions, lambda function: function.callees)

    @cached_property
    def recursive(self) -> set[AsmFunction]:
        return {each for group in self.call_order for each in group if len(group) > 1 or each in each.callees}

    def gather(self, own: Callable[[AsmFunction], Iterable[Fact]]) -> dict[AsmFunction, frozenset[Fact]]:
        """For each function, the union of `own` over it and all the assembly that it can lead to."""
        if own not in self._gathered:
            found: dict[AsmFunction, frozenset[Fact]] = {}
            for group in self.call_order:
                below = (found[callee] for each in group for callee in each.callees if callee in found)
                found |= dict.fromkeys(group, frozenset().union(*map(own, group), *below))
            self._gathered[own] = found
        return self._gathered[own]

    @cached_property
    def referenced(self) -> set[AsmFunction]:
        """The functions that other assembly calls, jumps to, or takes the address of."""
        uses = ((symbol, self.defining(r.symbol)) for symbol in self.symbols for r in symbol.relocations)
        return {used for user, used in uses if used and used.symbol is not user}

    @cached_property
    def called_from_c(self) -> set[AsmFunction]:
        """The functions that no Go function leads to, but whose addresses are handed out, and those that they call."""
        undeclared = [each for each in self.functions if not each.go_name]
        if not undeclared:
            return set()
        from_go = self.reached_from(each.symbol for each in self.functions if each.go_name)
        data = [each for each in self.symbols if not isinstance(each, Function) and not each.ref.static]
        named = [each.symbol for each in undeclared if each.symbol.name in self.go.linked_names]
        foreign = self.reached_from([*data, *named]) - from_go
        return {each for each in undeclared if each.symbol in foreign or each.symbol.name.startswith(_CGO_ENTRIES)}

    def reached_from(self, roots: Iterable[Symbol]) -> set[Symbol]:
        """Some symbols, and all that they refer to at any remove."""
        pending = list(roots)
        reached = set(pending)
        while pending:
            refs = (each.symbol for each in pending.pop().relocations if each.symbol)
            new = {each for ref in refs for each in self.definitions(ref)} - reached
            reached |= new
            pending += new
        return reached

    def units(self, names: Iterable[str]) -> set[str]:
        """The storage behind some registers."""
        registers = self.backend.registers
        return {unit for name in names for unit in (registers[name].units if name in registers else (name,))}

    @cached_property
    def fixed_units(self) -> set[str]:
        """What every function may rely on at entry, and keeps across calls."""
        return self.units(self.abi.set_on_entry) | {*self.backend.reserved, *self.backend.goroutine.units}

    @cached_property
    def integer_units(self) -> set[str]:
        return {unit for each in self.backend.registers.values() if each.bank == "R" for unit in each.units}


def _key(symbol: SymbolRef) -> object:
    """Static symbols are told apart by identity, since each file has its own."""
    return symbol if symbol.static else (symbol.name, symbol.abi)


class AsmFunction(_HasFacts):
    """One function that is written in assembly."""

    def __init__(self, build: Build, symbol: Function) -> None:
        super().__init__()
        self.build = build
        self.backend = build.backend
        self.symbol = symbol
        self.go_name = build.go.name(symbol.ref)

    def with_callees(self, own: Callable[[AsmFunction], Iterable[Fact]]) -> frozenset[Fact]:
        """The union of `own` over this function and all the assembly that it can lead to."""
        return self.build.gather(own)[self]

    def finding(self, at: Prog, code: Code, text: str, see: Prog | None = None, level: Level | None = None) -> Finding:
        """A finding at a line of this function. `see` is another line that has a part in it."""
        other = see.origin.outermost() if see else None
        notes = [f"see {other}: {other.excerpt}"] if other else []
        found = finding(at.origin, code, text, notes, self.go_name or self.name)
        found.level = level or found.level
        return found

    @property
    def name(self) -> str:
        return self.build.spelling(self.symbol.ref)

    def register_name(self, unit: str, node: Node | None = None) -> str:
        """Go's name for a unit: the one that a node's line uses, if it has one."""
        operands = [*(node.prog.operands if node else ()), *(node.instruction.operands if node else ())]
        registers = [part.reg for each in operands for part in (each, each.index, *each.items) if part and part.reg]
        registers += self.backend.registers.values()
        return next((register.name for register in registers if register.units == (unit,)), unit)

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.symbol, self.backend, self.build.decoded)

    @cached_property
    def area(self) -> ArgumentArea | None:
        """Its arguments and results, if Go declares it."""
        return self.build.go.area(self.symbol.ref)

    @cached_property
    def is_helper(self) -> bool:
        """Whether it has a convention of its own, and so may take any register and reach into its caller's frame."""
        if (self.area and not self.area.is_empty) or self.go_name in self.build.go.broken:
            return False
        return not self.go_name or self in self.build.referenced or self.build.is_runtime

    @property
    def is_system(self) -> bool:
        """Whether Go's rules on registers and pointers do not bind it: it is the runtime's, or C code calls it."""
        return self.build.is_runtime or self in self.build.called_from_c

    @cached_property
    def argument_bytes(self) -> int | None:
        """How much of the caller's frame belongs to this function, if that is known."""
        if self.is_helper or self.symbol.flags & WRAPPER:
            return None
        if self.area:
            return self.area.convention.size
        return None if self.symbol.args_size in (ARGS_SIZE_UNKNOWN, 0) else self.symbol.args_size

    @cached_property
    def set_on_entry(self) -> set[str] | None:
        """The register units that hold something when it is called. None means that any may."""
        if self.is_helper or self.build.is_runtime:
            return None
        abi, names = self.build.abi, []
        if self.area:
            names = [register for each in self.area.convention.arguments for register in each.registers]
        elif self.symbol.ref.abi != "ABI0":
            names = [*abi.integer_arguments, *abi.float_arguments]
        if self.symbol.flags & NEEDCTXT:
            names.append(abi.closure)
        return self.build.fixed_units | self.build.units(names)

    @cached_property
    def has_stack_check(self) -> bool:
        """Whether its prologue may call the runtime, which grows the stack and lets the collector scan it."""
        return any(node.effects.flow is Flow.CALL and not node.prog.written for node in self.graph.nodes)

    @cached_property
    def calls(self) -> list[Node]:
        """The calls and tail calls in its source."""
        return [n for n in self.graph.nodes if (n.effects.flow is Flow.CALL and n.prog.written) or n.is_tail_call]

    @cached_property
    def callees(self) -> list[AsmFunction]:
        """The package's assembly functions that it calls or jumps to."""
        return list(dict.fromkeys(filter(None, (self.build.defining(node.callee) for node in self.calls))))

    def helper_called(self, node: Node) -> AsmFunction | None:
        """The helper that a node calls or jumps to, if we can follow it to its end."""
        helper = self.build.defining(node.callee)
        is_followed = helper and helper.is_helper and not self.build.is_runtime and helper not in self.build.recursive
        return helper if is_followed else None

    def area_of_callee(self, node: Node) -> ArgumentArea | None:
        """The arguments and results of a call or jump to a function of this package that takes them as Go's do."""
        if not node.callee or node.callee.abi != "ABI0" or self.build.is_runtime:
            return None
        callee = self.build.defining(node.callee)
        return None if callee and callee.is_helper else self.build.go.area(node.callee)

    def changed_by_call(self, node: Node) -> frozenset[str] | None:
        """The register units that a callee may write. None means all but the fixed ones, as for a Go function."""
        callee = self.build.defining(node.callee)
        return callee.all_writes if callee else None

    @property
    def all_writes(self) -> frozenset[str] | None:
        """The register units that a call to it may write. None means that it leads to code that we cannot see into."""
        units = self.with_callees(_own_writes)
        return None if _ANY_UNIT in units else units

    @property
    def may_store(self) -> bool:
        return self.all_writes is None or any(self.with_callees(_own_stores))


def _own_writes(function: AsmFunction) -> set[str]:
    graph = function.graph
    calls_out = not all(function.build.defining(node.callee) for node in function.calls)
    if calls_out or graph.undecoded:
        return {_ANY_UNIT}
    return {unit for effects in {node.effects for node in graph.nodes} for unit in effects.all_writes}


def _own_stores(function: AsmFunction) -> set[bool]:
    written = ((node, node.effects.access) for node in function.graph.nodes if not node.prog.inserted)
    return {any(n.effects.flow is Flow.SYSCALL or n.is_opaque or (access and access.stores) for n, access in written)}
