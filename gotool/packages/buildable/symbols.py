"""Functions that must be defined somewhere: `main`, and those that are declared without a body."""

from __future__ import annotations

import re

from gotool.syntax import nodes
from gotool.syntax.scanner import COMMENT_PATTERN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.packages.buildable.subject import Problem, Subject
    from gotool.types.objects import Object


def missing_main(subject: Subject) -> Iterator[Problem]:
    package, source = subject.checked.package, subject.source
    if package.name == "main" and "main" not in package.scope and source.go_files and not subject.uses_cgo:
        yield subject.clause, "function main is undeclared in the main package"


def missing_bodies(subject: Subject) -> Iterator[Problem]:
    """The compiler takes a body on trust if the package has any assembly. The linker needs those that are called."""
    if subject.in_goroot or subject.uses_cgo or any(name.endswith(".syso") for name in subject.other_files):
        return
    bodiless = _bodiless(subject)
    if not subject.source.assembly_files:
        yield from ((decl.name.pos, "missing function body") for decl in bodiless)
    elif bodiless and subject.checked.package.name == "main" and "TEXT" in (assembly := _assembly(subject)):
        # A macro may stand for the TEXT, so any mention will do.
        mentioned, called = set(re.findall(r"·(\w+)", assembly)), _called_from_main(subject)
        for decl in bodiless:
            if decl in called and decl.name.name not in mentioned:
                yield decl.name.pos, f"relocation target main.{decl.name.name} not defined"


def _bodiless(subject: Subject) -> list[nodes.FuncDecl]:
    """The functions that neither a body nor a directive defines."""
    linked, imported = set(), set()
    for directive in subject.directives:
        if directive.verb in ("linkname", "linknamestd"):
            linked.update(directive.arguments.split()[:1])
        elif directive.verb == "wasmimport" and subject.source.context.goarch == "wasm":
            imported.add(directive.target)
    declared = (decl for decl in subject.functions if decl.body is None and decl not in imported)
    return [decl for decl in declared if decl.name.name != "_" and (decl.recv or decl.name.name not in linked)]


def _assembly(subject: Subject) -> str:
    """The text of the package's assembly and of the files that it includes, without comments."""
    folder, included = subject.source.folder, set()
    texts = [file.text for file in subject.source.assembly_files]
    for text in texts:
        for name in re.findall(r'#\s*include\s*"([^"\n]+)"', text):
            if name not in included and folder.has(name):
                included.add(name)
                texts.append(folder.source(name, errors="replace").text)
    return re.sub(COMMENT_PATTERN, "", "\n".join(texts))


def _called_from_main(subject: Subject) -> set[nodes.FuncDecl]:
    """The functions that `main` and `init` lead to by calls that name them."""
    info = subject.info
    declarations: dict[Object | None, nodes.FuncDecl] = {info.defs[decl.name]: decl for decl in subject.functions}
    pending = [decl for decl in subject.functions if decl.name.name in ("main", "init") and not decl.recv]
    reached = set(pending)
    while pending:
        for node in subject.compiled_nodes(pending.pop()):
            callee = nodes.unparen(node.func) if isinstance(node, nodes.Call) else None
            name = callee.name if isinstance(callee, nodes.Selector) else callee
            decl = declarations.get(info.uses.get(name)) if isinstance(name, nodes.Ident) else None
            if decl and decl not in reached:
                reached.add(decl)
                pending.append(decl)
    return reached
