"""Which of a package's Go declarations mention which others.

That is told from the names in each declaration's text, so no function body is parsed, and an error in one does not
matter. It can find mentions that the type checker would not. That is safe, since a caller only counts for a function
once it has been seen to reach it. But each caller takes time to run, so where several methods have one name, the
checker may be asked which of them a caller means.
"""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from gotool.source import SourceError
from gotool.syntax import nodes
from gotool.syntax.parser import parse_body
from gotool.syntax.scanner import COMMENT_PATTERN, QUOTED_PATTERN
from gotool.types.objects import is_exported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

_NOT_CODE = re.compile(f"{COMMENT_PATTERN}|{QUOTED_PATTERN}")
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*|(?<=\.\.\.)[^\W\d]\w*")
_SELECTED = re.compile(r"(\w*)\.\s*([^\W\d]\w*)")
_NAMES = r"(\w++(?:, *\w++)*+)"
_LOCALS = re.compile(rf"\bvar +{_NAMES}|\b(?<!,)(?<!, ){_NAMES} *:=")  # A table's row is only tried from its start.


class Declaration:
    """A function, a method or a variable. A method's name is `T.m`."""

    def __init__(self, name: str, file: nodes.File, node: nodes.FuncDecl | nodes.ValueSpec) -> None:
        self.name = name
        self.file = file
        self.node = node
        self.receiver, _, self.short_name = name.rpartition(".")
        self.function = node if isinstance(node, nodes.FuncDecl) else None
        self.is_exported = is_exported(self.short_name)

    @property
    def has_body(self) -> bool:
        return bool(self.function and self.function.body)

    @property
    def may_initialise(self) -> bool:
        """Whether it is an `init`, or a variable whose initial value has a call."""
        return self.name == "init" or (not self.function and "(" in self.code)

    @cached_property
    def text(self) -> str:
        """A function's body, or a variable's initial value."""
        node, base = self.node, self.file.base
        parts = node.values if isinstance(node, nodes.ValueSpec) else [node.body] if node.body else []
        return self.file.source.text[parts[0].pos - base : parts[-1].end - base] if parts else ""

    @cached_property
    def code(self) -> str:
        """The text without its comments and strings, on the same lines."""
        return _NOT_CODE.sub(lambda match: "\n" * match[0].count("\n") or " ", self.text)

    def parts(self) -> list[nodes.Node]:
        """All that is in a function's body or a variable's value. Code with a syntax error cannot be run anyway."""
        node = self.node
        try:
            roots = [parse_body(self.file, node)] if isinstance(node, nodes.FuncDecl) else node.values
        except SourceError:
            return []
        return [each for root in roots if root for each in root.walk()]

    @cached_property
    def passed(self) -> set[str]:
        """The names in the arguments of its calls."""
        arguments = (each for call in self.parts() if isinstance(call, nodes.Call) for each in call.args)
        return {each.name for argument in arguments for each in argument.walk() if isinstance(each, nodes.Ident)}

    def calls_of(self, name: str, is_selected: bool) -> list[int]:
        """The position of the parenthesis of each call of a name, or of one of its instances or elements."""
        before = r"\.\s*" if is_selected else r"(?<![\w.])"
        matches = re.finditer(rf"{_NOT_CODE.pattern}|{before}{name}(?:\[[^(\n]*\])?(?P<call>\()", self.text)
        start = self.node.end - len(self.text)
        return [start + match.start("call") for match in matches if match["call"]]

    @cached_property
    def parameters(self) -> set[str]:
        """The names of a function's receiver and parameters."""
        lists = (self.function.recv, self.function.type.params) if self.function else ()
        return {name.name for fields in lists if fields for field in fields.fields for name in field.names}

    @cached_property
    def words(self) -> set[str]:
        """The names in the code that follow no dot."""
        return set(_NAME.findall(self.code))

    @cached_property
    def globals(self) -> set[str]:
        """Those of the words that may mean something at package level. One that is called always may."""
        declared = {name.strip() for lists in _LOCALS.findall(self.code) for name in "".join(lists).split(",")}
        return self.words - {name for name in declared if f"{name}(" not in self.code} - self.parameters

    @cached_property
    def selected(self) -> set[str]:
        """The fields and methods that the code selects, which leaves out the names in imported packages."""
        imports = self.file.imports
        packages = {spec.name.name if spec.name else spec.path.text[1:-1].rpartition("/")[2] for spec in imports}
        return {name for before, name in _SELECTED.findall(self.code) if before not in packages - self.parameters}

    def mentions(self, other: Declaration) -> bool:
        if other.short_name not in self.text or other is self:
            return False
        return other.short_name in (self.selected if other.receiver else self.globals)

    def __repr__(self) -> str:
        return f"<Declaration {self.name}>"


class Mentions:
    """The declarations of one build of a package."""

    def __init__(
        self, files: Sequence[nodes.File], may_select: Callable[[nodes.FuncDecl, nodes.FuncDecl], bool] | None = None
    ) -> None:
        """`may_select` says whether a function may call a method whose name it has."""
        self._may_select = may_select
        self.everything = [declaration for file in files for declaration in _declarations(file)]
        self.declarations = {declaration.name: declaration for declaration in self.everything}
        self._methods: dict[str, list[Declaration]] = defaultdict(list)
        for declaration in self.everything:
            if declaration.receiver:
                self._methods[declaration.short_name].append(declaration)

    def mentioning(self, callee: Declaration) -> list[Declaration]:
        return [each for each in self.everything if each.mentions(callee) and self._means(each, callee)]

    def selecting(self, field: str) -> list[Declaration]:
        return [each for each in self.everything if field in each.text and field in each.selected]

    def _means(self, caller: Declaration, callee: Declaration) -> bool:
        is_ambiguous = callee.receiver and len(self._methods[callee.short_name]) > 1
        if not (is_ambiguous and self._may_select and caller.function and callee.function):
            return True
        return self._may_select(caller.function, callee.function)

    def callees(self, caller: Declaration) -> list[Declaration]:
        found = [self.declarations[name] for name in sorted(caller.globals) if name in self.declarations]
        return found + [method for name in sorted(caller.selected) for method in self._methods.get(name, ())]


def _declarations(file: nodes.File) -> Iterator[Declaration]:
    for decl in file.decls:
        if isinstance(decl, nodes.FuncDecl):
            yield Declaration(f"{_receiver_type(decl)}.{decl.name.name}".removeprefix("."), file, decl)
        elif isinstance(decl, nodes.GenDecl) and decl.keyword == "var":
            specs = (spec for spec in decl.specs if isinstance(spec, nodes.ValueSpec))
            yield from (Declaration(name.name, file, spec) for spec in specs for name in spec.names)


def _receiver_type(decl: nodes.FuncDecl) -> str:
    below = decl.recv.fields[0].type.walk() if decl.recv and decl.recv.fields else ()
    return next((node.name for node in below if isinstance(node, nodes.Ident)), "")
