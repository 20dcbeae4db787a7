"""What the checks look at: each function of a package, with its graph, its Go declaration, and what they imply."""

from __future__ import annotations

from functools import cached_property

from gotool.analysis.flow import Graph
from gotool.analysis.vet.signature import ArgumentArea
from gotool.asm.operands import symbol_prefix
from gotool.isa.instruction import Flow
from gotool.obj.symbol import ARGS_SIZE_UNKNOWN, NEEDCTXT, WRAPPER
from gotool.runner.arguments import Convention
from gotool.runner.targets import Target
from gotool.runner.values.codecs import Codecs
from gotool.types.model import Signature
from gotool.types.objects import Func

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    from gotool.analysis.flow import Node
    from gotool.asm.assembler import Object
    from gotool.asm.package import AssemblyPackage
    from gotool.obj.addr import SymbolRef
    from gotool.obj.prog import Prog
    from gotool.obj.symbol import Function

    #: What a check yields: the line to blame, a code from `analysis.codes`, the message, and perhaps a line to see.
    Problem = tuple[Prog, str, str] | tuple[Prog, str, str, Prog]
    Fact = TypeVar("Fact")

# These implement goroutines, signals and calls to C, so Go's conventions are theirs to break.
_RUNTIME = ("runtime/", "internal/runtime/", "reflect/", "syscall/")
_MOST_HELPERS = 50  # a call that can lead to more functions than this is not followed


class Build:
    """A package for one target."""

    def __init__(self, package: AssemblyPackage, cpu: str | None) -> None:
        self.cpu = cpu  #: the oldest that must be supported
        self.unit_bits: dict[str, int] = {}  #: each register unit's place in a bit set, as they are met
        self.package = package
        self.backend = package.backend
        self.target = Target(self.backend)
        self.codecs = Codecs(self.target)
        self.prefix = symbol_prefix(package.path) + "."
        self.is_runtime = f"{package.path}/".startswith(_RUNTIME)
        self._areas: dict[SymbolRef, ArgumentArea | None] = {}
        self.subjects = [Subject(self, made, function) for made in package.objects for function in made.functions]
        # Static symbols are told apart by identity, since each file has its own.
        self._by_symbol = {_key(subject.function.ref): subject for subject in self.subjects}

    def go_name(self, symbol: SymbolRef) -> str:
        """A symbol's name in this package's Go files; empty if it cannot have one."""
        name = symbol.name.removeprefix(self.prefix)
        return name if not symbol.static and name != symbol.name and name.isidentifier() else ""

    def convention(self, symbol: SymbolRef) -> Convention | None:
        """None without a Go declaration."""
        declared = self.package.declarations.lookup(name) if (name := self.go_name(symbol)) else None
        if not isinstance(declared, Func) or not isinstance(declared.type, Signature) or declared.type.type_params:
            return None
        return Convention(declared.type, symbol.abi != "ABI0", self.target, self.codecs)

    def area(self, symbol: SymbolRef) -> ArgumentArea | None:
        if symbol not in self._areas:
            convention = self.convention(symbol)
            self._areas[symbol] = ArgumentArea(convention, self.codecs.sizes) if convention else None
        return self._areas[symbol]

    def defining(self, symbol: SymbolRef | None) -> Subject | None:
        return self._by_symbol.get(_key(symbol)) if symbol else None

    @cached_property
    def referenced(self) -> set[Subject]:
        """The functions that other assembly calls, jumps to, or takes the address of."""
        symbols = (symbol for made in self.package.objects for symbol in made.symbols)
        uses = ((symbol, self.defining(r.symbol)) for symbol in symbols for r in symbol.relocations)
        return {used for user, used in uses if used and used.function is not user}

    @cached_property
    def with_go_bodies(self) -> set[str]:
        return {each.name.name for _, each in self.package.declarations.functions() if each.body and not each.recv}

    def units(self, names: Iterable[str]) -> set[str]:
        registers = self.backend.registers
        return {unit for name in names for unit in (registers[name].units if name in registers else (name,))}

    @cached_property
    def fixed_units(self) -> set[str]:
        """What every function may rely on at entry, and keeps across calls."""
        return self.units(self.target.fixed) | {*self.backend.reserved, *self.backend.goroutine.units}


def _key(symbol: SymbolRef) -> object:
    return symbol if symbol.static else (symbol.name, symbol.abi)


class Subject:
    """One function."""

    def __init__(self, build: Build, made: Object, function: Function) -> None:
        self.build = build
        self.backend = build.backend
        self.object = made
        self.function = function
        self._facts: dict[object, Any] = {}

    def fact(self, analysis: Callable[[Subject], Fact]) -> Fact:
        """The result of an analysis that several checks share, computed once."""
        if analysis not in self._facts:
            self._facts[analysis] = analysis(self)
        found: Fact = self._facts[analysis]
        return found

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.function, self.backend)

    @cached_property
    def go_name(self) -> str:
        return self.build.go_name(self.function.ref)

    @cached_property
    def convention(self) -> Convention | None:
        return self.build.convention(self.function.ref)

    @cached_property
    def area(self) -> ArgumentArea | None:
        return self.build.area(self.function.ref)

    def helper_called(self, node: Node) -> Subject | None:
        """The helper that a node calls or jumps to, if we can follow it to its end."""
        helper = self.build.defining(node.callee)
        if not helper or not helper.has_private_convention or self.build.is_runtime:
            return None
        return None if self in helper.with_callees or len(helper.with_callees) > _MOST_HELPERS else helper

    def callee_name(self, node: Node) -> str:
        """As the source spells it."""
        name = str(node.callee)
        return f"·{name.removeprefix(self.build.prefix)}" if name.startswith(self.build.prefix) else name

    def area_of_callee(self, node: Node) -> ArgumentArea | None:
        """For a call or jump to a function of this package that takes its arguments as Go's do."""
        if not node.callee or node.callee.abi != "ABI0" or self.build.is_runtime:
            return None
        callee = self.build.defining(node.callee)
        return None if callee and callee.has_private_convention else self.build.area(node.callee)

    @cached_property
    def has_private_convention(self) -> bool:
        """Whether it is a helper, which may take any register from its caller and reach into the caller's frame."""
        if self.convention and (self.convention.arguments.names or self.convention.results.names):
            return False
        return not self.go_name or self in self.build.referenced or self.build.is_runtime

    @cached_property
    def argument_bytes(self) -> int | None:
        """How much of the caller's frame belongs to this function, if that is known."""
        if self.has_private_convention or self.function.flags & WRAPPER:
            return None
        if self.convention:
            return self.convention.size
        return None if self.function.args_size in (ARGS_SIZE_UNKNOWN, 0) else self.function.args_size

    @cached_property
    def set_on_entry(self) -> set[str] | None:
        """The register units that hold something; None if any may."""
        if self.has_private_convention:
            return None
        build, names = self.build, []
        if self.convention:
            names = [register for _, register, _ in self.convention.arguments.registers]
        elif self.function.ref.abi != "ABI0":
            names = [*build.target.integers, *build.target.floats]
        if self.function.flags & NEEDCTXT:
            names.append(build.target.closure)
        return build.fixed_units | build.units(names)

    def changed_by_call(self, node: Node) -> set[str] | None:
        """The register units that a callee may write. None if that is all but the fixed ones, as for a Go function."""
        callee = self.build.defining(node.callee)
        return callee.all_writes if callee else None

    @cached_property
    def callees(self) -> set[Subject | None]:
        """None stands for code outside the package's assembly."""
        calls = (n for n in self.graph.nodes if (n.effects.flow is Flow.CALL and n.prog.written) or n.is_tail_call)
        return {self.build.defining(node.callee) for node in calls}

    @cached_property
    def with_callees(self) -> set[Subject | None]:
        """Itself and all that it can lead to."""
        seen: set[Subject | None] = {self}
        pending = [self]
        while pending:
            new = pending.pop().callees - seen
            seen |= new
            pending += filter(None, new)
        return seen

    def reachable_nodes(self) -> list[Node] | None:
        """Every instruction that a call to it may run; None if there are some that we cannot see into."""
        graphs = [each.graph for each in self.with_callees if each and not each.graph.undecoded]
        nodes = [node for graph in graphs for node in graph.nodes]
        return None if len(graphs) < len(self.with_callees) or any(node.is_opaque for node in nodes) else nodes

    @cached_property
    def all_writes(self) -> set[str] | None:
        nodes = self.reachable_nodes()
        return None if nodes is None else {unit for node in nodes for unit in node.effects.all_writes}

    @cached_property
    def may_store(self) -> bool:
        if (nodes := self.reachable_nodes()) is None:
            return True
        written = (node.effects for node in nodes if not node.prog.inserted)
        return any(effects.flow is Flow.SYSCALL or (effects.access and effects.access.stores) for effects in written)


def register_name(subject: Subject, unit: str, node: Node | None = None) -> str:
    """Go's name for a unit: the one that a node's line uses, if it has one."""
    operands = [*(node.prog.operands if node else ()), *(node.instruction.operands if node else ())]
    registers = [part.reg for each in operands for part in (each, each.index, *each.items) if part and part.reg]
    registers += subject.backend.registers.values()
    return next((register.name for register in registers if register.units == (unit,)), unit)
