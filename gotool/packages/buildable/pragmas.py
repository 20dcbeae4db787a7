"""The compiler's rules for where each directive may stand."""

from __future__ import annotations

from gotool.packages.buildable.subject import imports
from gotool.syntax.nodes import FuncDecl
from gotool.types.objects import Func, Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.packages.buildable.directives import Directive
    from gotool.packages.buildable.subject import Problem, Subject

_OF_THE_RUNTIME = ("nowritebarrier", "nowritebarrierrec", "systemstack", "yeswritebarrierrec")
_OF_FUNCTIONS = (
    *_OF_THE_RUNTIME,
    *("cgo_unsafe_args", "nocheckptr", "noescape", "noinline", "nointerface", "norace", "nosplit", "registerparams"),
    *("uintptrescapes", "uintptrkeepalive"),
)
#: The least and the most arguments that a directive takes, and their names.
_USAGES = {
    "linkname": (1, 2, "localname [linkname]"),
    "wasmimport": (2, 2, "importmodule importname"),
    "wasmexport": (1, 1, "exportname"),
}


def misused_directives(subject: Subject) -> Iterator[Problem]:
    for directive in subject.directives:
        target = directive.target
        if problem := _misplacement(directive) or _usage(directive) or _privilege(subject, directive):
            yield directive.pos, problem
        elif directive.verb == "noescape" and isinstance(target, FuncDecl) and target.body:
            yield target.name.pos, "can only use //go:noescape with external func implementations"


def misused_linknames(subject: Subject) -> Iterator[Problem]:
    scope, linked = subject.checked.package.scope, set()
    for directive in subject.directives:
        if directive.verb != "linkname" or not directive.arguments.strip() or _usage(directive):
            continue
        name = directive.arguments.split()[0]
        if {"unsafe", "C"}.isdisjoint(imports(directive.file)):
            yield directive.pos, '//go:linkname only allowed in Go files that import "unsafe"'
        elif not isinstance(scope.lookup(name), (Func, Var)):
            if subject.language >= 18 and not subject.uses_cgo:
                yield directive.pos, "//go:linkname must refer to declared function or variable"
        elif name in linked:
            yield directive.pos, f"duplicate //go:linkname for {name}"
        linked.add(name)


def _misplacement(directive: Directive) -> str:
    is_misplaced = (
        not directive.is_alone
        or (directive.verb in _OF_FUNCTIONS and not isinstance(directive.target, FuncDecl))
        or (directive.verb == "build" and directive.pos > directive.file.pos)
    )
    return "misplaced compiler directive" if is_misplaced else ""


def _usage(directive: Directive) -> str:
    verb, arguments = directive.verb, directive.arguments
    if verb == "debug" and directive.pos < directive.file.pos and "=" not in arguments:
        return "invalid //go:debug: missing key=value"
    if verb not in _USAGES or not arguments:  # the compiler does not recognise the bare verb
        return ""
    least, most, names = _USAGES[verb]
    return "" if least <= len(arguments.split()) <= most else f"usage: //go:{verb} {names}"


def _privilege(subject: Subject, directive: Directive) -> str:
    verb = directive.verb
    if subject.in_goroot:
        return ""
    if verb in _OF_THE_RUNTIME:
        return f"//go:{verb} only allowed in runtime"
    if verb == "uintptrkeepalive":
        return "//go:uintptrkeepalive is only allowed in the standard library"
    # Anyone may import a symbol from a shared library, and cgo copies the rest into files of its own.
    is_open = verb == "cgo_import_dynamic" and len(directive.arguments.split()) >= 3
    if verb.startswith("cgo_") and not is_open and not subject.uses_cgo:
        return f"{directive.text} only allowed in cgo-generated code"
    return ""
