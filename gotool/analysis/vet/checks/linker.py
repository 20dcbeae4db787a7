"""Checks of what Go's linker refuses, or links into a program that does something else than was meant.

The linker first drops what nothing uses, so a fault is only a warning in code that no Go declaration leads to.
"""

from __future__ import annotations

from gotool.abi.layout import Kind
from gotool.analysis.codes import Level, static
from gotool.analysis.findings import finding, finding_at
from gotool.analysis.flow import components
from gotool.analysis.vet.dataflow.values import Values
from gotool.obj.addr import SymbolRef
from gotool.obj.symbol import DUPOK, NOPTR, RODATA, TLSBSS, Function
from gotool.packages.locations import ASSEMBLY
from gotool.syntax import nodes
from gotool.types.objects import is_exported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.codes import Code
    from gotool.analysis.findings import Finding
    from gotool.analysis.flow import Node
    from gotool.analysis.vet.package import AsmFunction, Build
    from gotool.obj.origin import Origin
    from gotool.obj.symbol import Symbol

_NOSPLIT_BYTES = 800  # The runtime keeps this much below the stack's limit for functions that do not check it.
_DOUBLE_NOSPLIT = ("aix", "openbsd")
_WORD = 8
#: Names without a package that the runtime or the linker defines.
_PROVIDED = ("_", "crosscall", "setg_gcc", "gogo", "main")


def _sees_whole_package(build: Build) -> bool:
    """A definition may be in a file that was not named, or in Go's own tree be pushed in from another package."""
    source = build.package.source
    return ASSEMBLY not in source.location.named and not (source.module and source.module.in_goroot)


def _references(symbol: Symbol) -> Iterator[tuple[SymbolRef, Origin]]:
    if not isinstance(symbol, Function):
        yield from ((each.symbol, symbol.origin) for each in symbol.relocations if each.symbol)
        return
    for prog in symbol.text:
        if prog.code.relocations:
            yield from ((each.symbol, prog.origin) for each in prog.operands if each.symbol and each.space == "SB")


def _live_symbols(build: Build) -> set[Symbol]:
    """The symbols that Go code, or another package, may lead to."""
    go, roots = build.go, []
    for symbol in build.symbols:
        is_own = symbol.ref.static or symbol.name.startswith(go.prefix)
        if not is_own or not go.has_files or go.declares(symbol.ref):
            roots.append(symbol)
    return build.reached_from(roots)


def _refusal(build: Build, symbol: Symbol, origin: Origin, code: Code, text: str) -> Finding:
    found = finding(origin, code, text, function=build.go.name(symbol.ref) if isinstance(symbol, Function) else "")
    return found if symbol in build.fact(_live_symbols) else _harmless(found, build.spelling(symbol.ref))


def _harmless(found: Finding, unused: str) -> Finding:
    found.level = Level.WARNING
    return found.noting(f"the program links only because nothing uses {unused}")


def missing_bodies(build: Build) -> Iterator[Finding]:
    go = build.go
    if not _sees_whole_package(build) or not build.functions:
        return  # An empty .s file is the way to declare functions that the linker supplies.
    defined = {function.go_name for function in build.functions}
    for name, (_, declared) in go.functions.items():
        if not declared.body and name not in defined and name != "_" and name not in go.linked_names:
            text = f"{name} has no body, and no assembly for {build.backend.arch} defines it"
            position = build.package.declarations.fileset.position(declared.name.pos)
            found = finding_at(position, static.NO_BODY, text, function=name)
            if any(function.name == name for function in build.functions):
                found = found.noting(f"the TEXT line needs a middle dot before the name: TEXT ·{name}(SB)")
            yield _harmless(found, name) if _is_left_over(build, name) else found


def _is_left_over(build: Build, name: str) -> bool:
    """Whether nothing can call a declaration, in a package whose assembly is all declared and is in use."""
    go, own = build.go, [each for each in build.functions if not each.symbol.ref.static]
    is_in_use = all(go.declares(each.symbol.ref) for each in own) and any(go.mentions(each.go_name) for each in own)
    is_called = any(go.name(ref) == name for symbol in build.symbols for ref, _ in _references(symbol))
    return is_in_use and not (is_exported(name) or go.mentions(name) or is_called)


def undefined_symbols(build: Build) -> Iterator[Finding]:
    for symbol in build.symbols:
        for ref, origin in _references(symbol):
            if not build.definitions(ref) and (why := _why_undefined(build, ref)):
                found = _refusal(build, symbol, origin, static.UNDEFINED_SYMBOL, why)
                found.idiom = ref.name
                yield found


def _why_undefined(build: Build, ref: SymbolRef) -> str:
    """The message for a symbol that the package's assembly lacks. It is empty if other code may define the symbol."""
    go, shown = build.go, build.spelling(ref)
    # The linker knows some of the runtime's functions by name alone, and finds those even as `name<>`.
    if ref.name.startswith("runtime.") if ref.static else _may_be_elsewhere(build, ref):
        return ""
    namesake = build.fact(_by_plain_name).get(ref.name.removeprefix(go.prefix))
    if not namesake:
        return f"nothing defines {shown}" + (" in this file" if ref.static else "")
    other = f"{build.spelling(namesake.ref)}, at {namesake.origin.outermost()},"
    is_local = namesake.ref.static and ref.static
    return f"nothing defines {shown}: {other} is " + ("local to its own file" if is_local else "another symbol")


def _by_plain_name(build: Build) -> dict[str, Symbol]:
    return {symbol.name.removeprefix(build.go.prefix): symbol for symbol in build.symbols}


def _may_be_elsewhere(build: Build, ref: SymbolRef) -> bool:
    go, source = build.go, build.package.source
    if not _sees_whole_package(build) or not go.has_files or ref.name in go.linked_names:
        return True
    if name := go.name(ref):
        return go.declares(ref) or name in go.linked_names
    path, _, name = ref.name.rpartition(".")
    if not path:
        return name.startswith(_PROVIDED) or any(each.endswith(".syso") for each in source.folder.file_names())
    # Export data lists the exported names of another package, and says nothing of the others.
    is_listed = name[:1].isupper() and build.package.declarations.imported(path.replace("%2e", "."))
    return not is_listed or go.lookup(ref) is not None


def duplicate_symbols(build: Build) -> Iterator[Finding]:
    for symbol in build.symbols:
        first = build.definitions(symbol.ref)[0]
        if first is not symbol and _clash(first, symbol):
            text = f"{build.spelling(symbol.ref)} is also defined at {first.origin.outermost()}"
        elif other := _go_definition(build, symbol):
            text = f"{build.spelling(symbol.ref)} is also {other}, for {build.backend.arch}"
        else:
            continue
        yield finding(symbol.origin, static.DUPLICATE_SYMBOL, text, function=build.go.name(symbol.ref))


def _has_content(symbol: Symbol) -> bool:
    return bool(symbol.data or symbol.flags & RODATA)


def _clash(one: Symbol, other: Symbol) -> bool:
    """The linker merges a variable that is only reserved with any other of its name."""
    if one.may_repeat or other.may_repeat:
        return False
    if isinstance(one, Function) and isinstance(other, Function):
        return one.ref.abi == other.ref.abi
    return isinstance(one, Function) or isinstance(other, Function) or (_has_content(one) and _has_content(other))


def _go_definition(build: Build, symbol: Symbol) -> str:
    """What Go code defines under the same name, if the two cannot be one thing."""
    go, name = build.go, build.go.name(symbol.ref)
    if not name or build.is_runtime:
        return ""
    if isinstance(symbol, Function):
        return "a function with a body in Go" if go.has_body(name) else "a Go variable" if name in go.variables else ""
    if name in go.functions:
        return "the name of a Go function"
    spec = go.variables.get(name)
    is_set = spec and any(map(_is_nonzero_literal, spec.values))
    return "a Go variable with an initial value" if is_set and _has_content(symbol) and not symbol.flags & DUPOK else ""


def _is_nonzero_literal(value: nodes.Expr) -> bool:
    if isinstance(value, nodes.CompositeLit):
        return any(map(_is_nonzero_literal, value.elements))
    if isinstance(value, nodes.KeyValue):
        return _is_nonzero_literal(value.value)
    return isinstance(value, nodes.BasicLit) and bool(value.text.strip('0x._"`'))


def untyped_data(build: Build) -> Iterator[Finding]:
    """The collector scans writable data, so the linker needs its Go type, or a promise that it has no pointers."""
    for symbol in build.symbols:
        if isinstance(symbol, Function) or symbol.flags & (NOPTR | RODATA | TLSBSS | DUPOK) or not symbol.size:
            continue
        is_undeclared = build.go.name(symbol.ref) and build.go.has_files and not build.go.declares(symbol.ref)
        if symbol.ref.static or symbol.data or is_undeclared:  # With DATA, it replaces a Go variable, type and all.
            text = f"{build.spelling(symbol.ref)} is neither NOPTR nor RODATA, and the linker has no Go type for it"
            yield _refusal(build, symbol, symbol.origin, static.UNTYPED_DATA, text)


def variable_accesses(function: AsmFunction) -> Iterator[Finding]:
    values = function.fact(Values)
    # A line that reaches a variable through a table loads from that table first.
    accesses = {node.prog: node for node in function.graph.nodes if node.effects.access}
    for node in accesses.values():
        ref, offset = values.address(node) or ("", 0)
        if isinstance(ref, SymbolRef):
            yield from _variable_access(function, node, ref, offset)


def _variable_access(function: AsmFunction, node: Node, ref: SymbolRef, offset: int) -> Iterator[Finding]:
    build, access, name = function.build, node.effects.access, function.build.spelling(ref)
    assert access
    defined = [each for each in build.definitions(ref) if not isinstance(each, Function)]
    variable = build.go.variable(ref)
    size = max((each.size for each in (*defined, variable) if each), default=None)
    start, what = offset - offset % access.align, f"{'store' if access.stores else 'load'} of {access.size} bytes"
    if access.stores and any(each.flags & RODATA for each in defined):
        yield function.finding(node.prog, static.VARIABLE_ACCESS, f"{what} to {name}, which is read-only")
    elif size is not None and (start < 0 or start + access.size > size):
        text = f"{what} at offset {start} of {name}, which has {size} byte{'' if size == 1 else 's'}"
        yield function.finding(node.prog, static.VARIABLE_ACCESS, text)
    elif variable and start and 1 < access.size <= _WORD and (part := variable.at(start)):
        is_flag = part.kind is Kind.BOOL and part.parent and part.parent.kind is Kind.STRUCT
        if is_flag:
            yield function.finding(node.prog, static.VARIABLE_ACCESS, f"{what} at {part.expression}, which is a bool")


def nosplit_chains(build: Build) -> Iterator[Finding]:
    """Functions with no stack check share a fixed reserve, so the frames of each chain of them must fit in it."""
    limit = _NOSPLIT_BYTES * (1 + (build.backend.goos in _DOUBLE_NOSPLIT)) - _WORD * bool(build.abi.frame_pointer)
    unchecked = [function for function in build.functions if not function.has_stack_check]
    depths: dict[AsmFunction, tuple[int, Node | None]] = {}
    for group in components(unchecked, lambda each: [callee for callee in each.callees if not callee.has_stack_check]):
        function = min(group, key=lambda each: each.symbol.origin.outermost().line)
        if len(group) > 1 or function in function.callees:
            text = f"{function.name} can call itself with no stack check on the way"
        else:
            depth, call = depths[function] = _deepest(function, depths)
            callee = build.defining(call.callee) if call else None
            if depth <= limit or (callee in depths and depths[callee][0] > limit):  # Only the innermost is to blame.
                continue
            text = f"{_chain(function, depths)} needs {depth} bytes with no stack check, and the limit is {limit}"
        yield _refusal(build, function.symbol, function.symbol.origin, static.NOSPLIT_OVERFLOW, text)


def _deepest(function: AsmFunction, depths: dict[AsmFunction, tuple[int, Node | None]]) -> tuple[int, Node | None]:
    """The most stack that a function uses before a check, and the call at which it does."""
    deepest: tuple[int, Node | None] = function.symbol.stack_size, None
    for call in function.calls:
        callee = function.build.defining(call.callee)
        below = depths.get(callee, (0,))[0] if callee else _wrapper_frame(function.build, call.callee)
        depth = below + (0 if call.is_tail_call else function.symbol.stack_size)
        deepest = (depth, call) if depth > deepest[0] else deepest
    return deepest


def _wrapper_frame(build: Build, ref: SymbolRef | None) -> int:
    """Assembly calls a Go function through a NOSPLIT wrapper, which moves the arguments into registers."""
    area = build.go.area(ref) if ref and ref.abi == "ABI0" and build.go.has_body(build.go.name(ref)) else None
    if not area or area.is_empty:
        return 0
    inner = build.go.convention(area.convention.signature, internal=True)
    size = build.abi.frame_header + inner.size + _WORD * bool(build.abi.frame_pointer)
    return size + -size % build.backend.stack_alignment


def _chain(function: AsmFunction, depths: dict[AsmFunction, tuple[int, Node | None]]) -> str:
    names, inner = [function.name], function
    while call := depths[inner][1]:
        names.append(function.build.spelling(call.callee))
        if (callee := function.build.defining(call.callee)) not in depths or not callee:
            break
        inner = callee
    return " calling ".join(names if len(names) < 6 else [*names[:3], "...", names[-1]])
