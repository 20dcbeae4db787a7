"""Hints: what `//gotool:` comments on a Go declaration, or flags, say about how a function may be called."""

from __future__ import annotations

import re

from gotool.analysis.codes import CODES
from gotool.analysis.verify.inputs import expressions
from gotool.analysis.verify.inputs.expressions import HintError
from gotool.analysis.verify.inputs.shapes import length_of
from gotool.checker.operand import CONSTANT, VALUE, VARIABLE
from gotool.source import SourceError, SourceFile
from gotool.syntax.comments import doc_comments
from gotool.syntax.parser import parse_expr
from gotool.types import model
from gotool.types.objects import Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.analysis.verify.inputs.expressions import Expression
    from gotool.analysis.verify.inputs.shapes import Parameters
    from gotool.packages.declarations import Declarations
    from gotool.source import Position
    from gotool.syntax import nodes

#: Each kind of hint, and what follows its name.
KINDS = {
    "require": "CONDITION",
    "buffer": "POINTER[,POINTER] LENGTH",
    "align": "BUFFER[,BUFFER] BYTES",
    "readonly": "BUFFER[,BUFFER]",
    "overlap": "OUTPUT INPUT[,INPUT]",
    "secret": "NAME[,NAME]",
    "ignore": "CODE[,CODE]",
    "skip": "REASON",
}
_PREFIX = "//gotool:"
_LARGEST_ALIGNMENT = 4096


class Hint:
    """One hint, not yet checked. One from a flag has no position, and may name its function: `block: len(p) > 0`."""

    __slots__ = ("function", "kind", "position", "text")

    def __init__(self, kind: str, text: str, position: Position | None = None) -> None:
        named = None if position else re.match(r"\s*(\w+)\s*:", text)
        self.kind = kind
        self.function = named[1] if named else ""
        self.text = (text[named.end() :] if named else text).strip()
        self.position = position

    def __str__(self) -> str:
        if self.position:
            return f"{_PREFIX}{self.kind} {self.text}"
        return f"--{self.kind} '{self.function}{': ' * bool(self.function)}{self.text}'"


def written_hints(declarations: Declarations, name: str) -> tuple[list[Hint], nodes.File | None]:
    """The hints above a function's declaration, and the file that it is in."""
    for file, declaration in declarations.functions():
        if declaration.name.name == name and not declaration.recv:
            hints = []
            for comment in doc_comments(file, declaration) if "gotool:" in file.source.text else ():
                if found := re.match(r"//\s*gotool:(\w+)(.*?)(?://.*)?$", comment.text):
                    hints.append(Hint(found[1], found[2], declarations.fileset.position(comment.pos)))
            return hints, file
    return [], None


class Hints:
    """The checked hints of one function."""

    def __init__(
        self, declarations: Declarations, file: nodes.File | None, names: Sequence[str], types: Sequence[model.Type]
    ) -> None:
        self.requirements: list[Expression] = []
        self.sized: set[str] = set()  #: pointers whose length a requirement gives
        self.alignments: dict[str, int] = {}
        self.read_only: set[str] = set()
        self.overlaps: list[tuple[str, str]] = []  #: an output, and an input that may be the same buffer
        self.secrets: list[str] = []
        self.ignored: set[str] = set()
        self.skip = ""
        self.given: list[Hint] = []
        self._uses: list[tuple[Hint, list[str]]] = []
        self._declarations = declarations
        self._file = file
        self._types = dict(zip(names, types, strict=True))
        assert declarations.info
        self._translator = expressions.Translator(declarations.info, declarations.sizes)

    @property
    def mentions_capacity(self) -> bool:
        return self._translator.mentions_capacity

    def add(self, hint: Hint) -> None:
        """Raises `HintError`, and then nothing of the hint is kept."""
        if hint.kind not in KINDS:
            raise HintError(f"there is no such hint; there are {', '.join(KINDS)}")
        first, rest = _first_word(hint.text)
        two_parts = " " in KINDS[hint.kind]
        if not first or (two_parts and not rest):
            raise HintError(f"it takes {KINDS[hint.kind]}")
        read: Callable[..., None] = getattr(self, f"_add_{hint.kind}")
        known = len(self.requirements)
        read(*((first.split(","), rest) if two_parts else (hint.text,)))
        self._uses.append((hint, [name for each in self.requirements[known:] for name in each.names]))
        self.given.append(hint)

    def unknown_variables(self, parameters: Parameters) -> list[tuple[Hint, str]]:
        """Each hint that names something that inputs do not choose, such as a package's variable."""
        return [
            (hint, f"verify does not choose {name}: only parameters, their fields and their lengths")
            for hint, names in self._uses
            for name in dict.fromkeys(names)
            if name not in parameters.variables
        ]

    def _add_require(self, text: str) -> None:
        e, type = self._check(text)
        if not type.underlying.flags & model.BOOLEAN:
            raise HintError(f"{text} is not a condition")
        self.requirements += [self._translator.translate(part) for part in expressions.conjuncts(e)]

    def _add_buffer(self, names: list[str], text: str) -> None:
        paths = [self._buffer(name) for name in names]
        e, type = self._check(text)
        if not type.underlying.flags & model.INTEGER:
            raise HintError(f"{text} is not an integer")
        length = self._translator.translate(e)
        self.sized.update(paths)
        self.requirements += [expressions.compare(expressions.variable(length_of(p)), "==", length) for p in paths]

    def _add_align(self, names: list[str], text: str) -> None:
        paths = [self._buffer(name) for name in names]
        expression = self._translator.translate(self._check(text)[0])
        size = 0 if expression.names else expression.evaluate({})
        if type(size) is not int or not 0 < size <= _LARGEST_ALIGNMENT or size & size - 1:
            raise HintError(f"{text} is not a constant power of two, up to {_LARGEST_ALIGNMENT}")
        self.alignments |= dict.fromkeys(paths, size)

    def _add_readonly(self, text: str) -> None:
        self.read_only.update([self._parameter(name) for name in _words(text)])

    def _add_overlap(self, outputs: list[str], text: str) -> None:
        self.overlaps += [(self._parameter(a), self._parameter(b)) for a in outputs for b in _words(text) if a != b]

    def _add_secret(self, text: str) -> None:
        self.secrets += [self._path(name)[0] for name in _words(text)]

    def _add_ignore(self, text: str) -> None:
        codes = _first_word(text)[0].split(",")
        if unknown := [code for code in codes if code not in CODES]:
            raise HintError(f"no finding has the code {unknown[0]}")
        self.ignored.update(codes)

    def _add_skip(self, text: str) -> None:
        self.skip = text

    def _check(self, text: str) -> tuple[nodes.Expr, model.Type]:
        checker = self._declarations.checker
        variables = [Var(name, type) for name, type in self._types.items()]
        known = set(checker.diagnostics)
        try:
            e = parse_expr(self._declarations.fileset, SourceFile("<hint>", text))
        except SourceError as error:
            raise HintError(error.diagnostics[0].message) from None
        operand = checker.evaluate(e, variables, self._file)
        if new := [each for each in checker.diagnostics if each not in known]:
            raise HintError(new[0].message)
        if operand.mode not in (CONSTANT, VARIABLE, VALUE):
            raise HintError(f"{text} is not a value")
        return e, operand.type

    def _path(self, text: str) -> tuple[str, model.Type]:
        if text.partition(".")[0] not in self._types:
            raise HintError(f"there is no parameter {text}")
        e, type = self._check(text)
        return self._translator.path_of(e), type

    def _buffer(self, text: str) -> str:
        path, type = self._path(text)
        underlying = type.underlying
        is_reference = isinstance(underlying, model.Pointer | model.Slice) or underlying is model.UNSAFE_POINTER
        if not is_reference and not underlying.flags & model.STRING:
            raise HintError(f"{path} is not a pointer, a slice or a string")
        return path

    def _parameter(self, text: str) -> str:
        if "." in text:
            raise HintError(f"{text} is a field, and this hint takes whole parameters")
        return self._buffer(text)


def _first_word(text: str) -> tuple[str, str]:
    """A list with commas is one word, even with spaces after them."""
    found = re.match(r"([^\s,]+(?:\s*,\s*[^\s,]+)*)\s*(.*)", text, re.DOTALL)
    return ("".join(found[1].split()), found[2]) if found else ("", "")


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()
