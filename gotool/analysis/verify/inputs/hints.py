"""Hints: what `//gotool:` comments, or flags, say about how a function may be called."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from gotool.abi.layout import Kind
from gotool.analysis.codes import CODES, dynamic
from gotool.analysis.findings import finding_at
from gotool.analysis.verify.inputs import expressions
from gotool.analysis.verify.inputs.compiled import GoFile
from gotool.analysis.verify.inputs.conditions import Condition
from gotool.analysis.verify.inputs.expressions import NeedsGo, Translator
from gotool.analysis.verify.inputs.paths import EACH, capacity_of, length_of
from gotool.analysis.verify.inputs.refusals import HintError, NotRun
from gotool.analysis.verify.inputs.scope import Scope
from gotool.errors import UsageError
from gotool.types import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any

    from gotool.analysis.findings import Finding
    from gotool.analysis.verify.inputs.compiled import Loader
    from gotool.analysis.verify.inputs.expressions import Expression
    from gotool.packages.declarations import Declarations
    from gotool.source import Position
    from gotool.syntax import nodes

#: Each kind of hint, and what follows its name.
KINDS = {
    "require": "CONDITION",
    "buffer": "POINTER[,POINTER] LENGTH",
    "modulus": "NUMBER[,NUMBER] MODULUS",
    "align": "BUFFER[,BUFFER] BYTES",
    "readonly": "BUFFER[,BUFFER]",
    "overlap": "OUTPUT INPUT[,INPUT]",
    "secret": "NAME[,NAME]",
    "twin": "FUNCTION",
    "tolerance": "SHARE",
    "ignore": "CODE[,CODE]",
    "skip": "REASON",
    "verify": "",
}
#: The kinds that are also flags, each with its help.
FLAGS = {
    "require": "call it only with arguments that meet this Go condition",
    "buffer": "these pointers point to that many elements",
    "modulus": "these hold numbers, of one or more words, that are less than that",
    "align": "these buffers start at a multiple of that",
    "readonly": "it must not write to these",
    "overlap": "it must also work with the two as one buffer",
    "secret": "no branch and no address may depend on these",
    "twin": "this function gives the right answer",
    "tolerance": "floats may differ by this share of their value",
    "ignore": "accept these findings of the calls",
    "skip": "do not call it",
}
_LONGEST = 10_000  # Characters of a hint. The largest modulus takes about half as many.
_LARGEST_ALIGNMENT = 4096
_BIG_ENDIAN = " big-endian"
# What names a flag's functions. A slice or a literal in a condition has a colon too, but only after a bracket.
_FUNCTIONS = re.compile(r"\s*([^\s:,(\[{]+(?:\s*,\s*[^\s:,(\[{]+)*)\s*:")
_FUNCTIONS_TO_SKIP = re.compile(r"\s*([^\s:,]+(?:\s*,\s*[^\s:,]+)*)\s*:")


class Hint:
    """One hint, not yet checked. One from a flag has no position, and may name its functions: `block*: len(p) > 0`."""

    __slots__ = ("function", "kind", "position", "text")

    def __init__(self, kind: str, text: str, position: Position | None = None) -> None:
        named = None if position else (_FUNCTIONS_TO_SKIP if kind == "skip" else _FUNCTIONS).match(text)
        self.kind = kind
        self.function = named[1] if named else ""  #: Names or shell patterns, with commas between.
        self.text = (text[named.end() :] if named else text).strip()
        self.position = position

    def applies_to(self, name: str) -> bool:
        return not self.function or any(fnmatchcase(name, pattern) for pattern in _words(self.function))

    def __str__(self) -> str:
        if self.position:
            return f"//gotool:{self.kind} {self.text}".rstrip()
        return f"--{self.kind} '{self.function}{': ' * bool(self.function)}{self.text}'"


class Modulus:
    """A bound on the numbers in a buffer. Each takes as many words as the bound does, the least significant first."""

    __slots__ = ("big_endian", "value")

    def __init__(self, value: int, *, big_endian: bool) -> None:
        self.value = value
        self.big_endian = big_endian  #: Whether the most significant word comes first instead.


class BadHints(NotRun):
    def __init__(self, mistakes: Sequence[tuple[Hint, str]]) -> None:
        """Raises `UsageError` for a mistake in a flag."""
        super().__init__("a hint has a mistake")
        self.findings: list[Finding] = []
        for hint, message in mistakes:
            if not hint.position:
                raise UsageError(f"{hint}: {message}")
            self.findings.append(finding_at(hint.position, dynamic.BAD_HINT, f"//gotool:{hint.kind}: {message}"))


class Hints:
    """The checked hints of one function."""

    def __init__(
        self,
        declarations: Declarations,
        file: nodes.File | None,
        names: Sequence[str],
        types: Sequence[model.Type],
        load: Loader | None = None,
    ) -> None:
        """`load` is only called if a part of a hint must be compiled."""
        self.requirements: list[Expression] = []  #: Conditions on scalars, lengths and single elements.
        self.elementwise: dict[str, list[Expression]] = {}  #: Conditions on each element, by a path such as `a[i]`.
        self.conditions: list[Condition] = []  #: The other conditions, which are compiled.
        self.moduli: dict[str, Modulus] = {}
        self.sized: set[str] = set()  #: The pointers whose length a requirement gives.
        self.alignments: dict[str, int] = {}
        self.read_only: set[str] = set()
        self.overlaps: list[tuple[str, str]] = []  #: An output, and an input that may be the same buffer.
        self.secrets: list[str] = []
        self.twin = ""
        self.tolerance: float | None = None
        self.ignored: set[str] = set()
        self.skip = ""
        self.given: list[Hint] = []
        self.stated: dict[Hint, list[Expression]] = {}  #: What each hint has added to the first two of these.
        self.scope = Scope(declarations, file, dict(zip(names, types, strict=True)))
        self._file = GoFile(self.scope, load)
        self._translator = Translator(self.scope, self._file)
        self.stated_moduli: dict[str, Hint] = {}  #: The hint that gave each modulus.

    @property
    def mentioned(self) -> set[str]:
        """The variables in the requirements."""
        return {name for stated in self.stated.values() for each in stated for name in each.names}

    @property
    def mentions_capacity(self) -> bool:
        return any(name.startswith("cap(") for name in self.mentioned)

    @property
    def states_preconditions(self) -> bool:
        """Whether the user has said which inputs are allowed."""
        return bool(self.stated or self.conditions or self.moduli)

    def add(self, hint: Hint) -> None:
        """Check a hint and take it in. Raises `HintError`, and then nothing of the hint is kept."""
        if hint.kind not in KINDS:
            raise HintError(f"there is no such hint; there are {', '.join(KINDS)}")
        if len(hint.text) > _LONGEST:
            raise HintError(f"a hint may have up to {_LONGEST:,} characters")
        form, (first, rest) = KINDS[hint.kind], _first_word(hint.text)
        if form and (not first or (" " in form and not rest)):
            raise HintError(f"it takes {form}")
        read: Callable[..., None] = getattr(self, f"_add_{hint.kind}")
        read(hint, *((first.split(","), rest) if " " in form else (hint.text,)))
        self.given.append(hint)

    def _state(self, hint: Hint, requirements: list[Expression]) -> None:
        names = {name for each in requirements for name in each.names}
        for path in sorted(name[4:-1] for name in names if name.startswith("cap(")):
            capacity, length = expressions.variable(capacity_of(path)), expressions.variable(length_of(path))
            requirements.append(expressions.compare(capacity, ">=", length))
        for requirement in requirements:
            each = next((name for name in requirement.names if f"[{EACH}]" in name), None)
            (self.elementwise.setdefault(each, []) if each else self.requirements).append(requirement)
            self.stated.setdefault(hint, []).append(requirement)

    def _add_require(self, hint: Hint, text: str) -> None:
        e, type = self.scope.check(text)
        if not type.underlying.flags & model.BOOLEAN:
            raise HintError(f"{text} is not a condition")
        translated, compiled = [], []
        for part in expressions.conjuncts(e):
            try:
                translated.append(self._translator.condition(part))
            except NeedsGo:
                compiled.append(Condition(str(hint), part, self.scope, self._file))
        self.conditions += compiled
        self._state(hint, translated)

    def _add_buffer(self, hint: Hint, names: list[str], text: str) -> None:
        paths = [self._buffer(name) for name in names]
        e, type = self.scope.check(text)
        if not type.underlying.flags & model.INTEGER:
            raise HintError(f"{text} is not an integer")
        length = self._translator.translate(e)
        self.sized.update(paths)
        self._state(hint, [expressions.compare(expressions.variable(length_of(path)), "==", length) for path in paths])

    def _add_modulus(self, hint: Hint, names: list[str], text: str) -> None:
        value = self.scope.large_integer(text.removesuffix(_BIG_ENDIAN))
        if value < 2:
            raise HintError("a modulus is at least 2")
        resolved = dict(map(self.scope.paths.resolve, names))
        self._state(hint, list(_below([path for path in resolved if resolved[path].kind in _INTEGERS], value)))
        for path in (path for path in resolved if resolved[path].kind not in _INTEGERS):
            self.moduli[path], self.stated_moduli[path] = Modulus(value, big_endian=text.endswith(_BIG_ENDIAN)), hint

    def _add_align(self, _: Hint, names: list[str], text: str) -> None:
        paths = [self._buffer(name) for name in names]
        size = self._constant(text)
        if type(size) is not int or not 0 < size <= _LARGEST_ALIGNMENT or size & size - 1:
            raise HintError(f"{text} is not a constant power of two, up to {_LARGEST_ALIGNMENT}")
        self.alignments |= dict.fromkeys(paths, size)

    def _add_readonly(self, _: Hint, text: str) -> None:
        self.read_only.update([self._parameter(name) for name in _words(text)])

    def _add_overlap(self, _: Hint, outputs: list[str], text: str) -> None:
        self.overlaps += [(self._parameter(a), self._parameter(b)) for a in outputs for b in _words(text) if a != b]

    def _add_secret(self, _: Hint, text: str) -> None:
        self.secrets += [self.scope.paths.resolve(name)[0] for name in _words(text)]

    def _add_twin(self, _: Hint, text: str) -> None:
        if not re.fullmatch(r"\w+(\.\w+)?", text):
            raise HintError(f"{text} is not the name of a function")
        self.twin = text

    def _add_tolerance(self, _: Hint, text: str) -> None:
        share = self._constant(text)
        if type(share) not in (int, float) or not 0 <= share < 1:
            raise HintError(f"{text} is not a constant from 0 up to 1, such as 1e-6")
        self.tolerance = float(share)

    def _add_ignore(self, _: Hint, text: str) -> None:
        codes = _first_word(text)[0].split(",")
        if unknown := [code for code in codes if code not in CODES]:
            raise HintError(f"no finding has the code {unknown[0]}")
        self.ignored.update(codes)

    def _add_skip(self, _: Hint, text: str) -> None:
        self.skip = text

    def _add_verify(self, _: Hint, _text: str) -> None:
        """It marks a driver, which `PackageHints.drivers` lists, and says nothing of the inputs."""

    def _constant(self, text: str) -> Any:
        """The value of an expression, or None if it has variables."""
        expression = self._translator.translate(self.scope.check(text)[0])
        try:
            return None if expression.names else expression.evaluate({})
        except (ArithmeticError, ValueError):
            raise HintError(f"{text} panics") from None

    def _buffer(self, text: str) -> str:
        path, layout = self.scope.paths.resolve(text)
        if layout.kind is Kind.ARRAY or not (layout.element or layout.type.underlying is model.UNSAFE_POINTER):
            raise HintError(f"{text} is not a pointer, a slice or a string")
        return path

    def _parameter(self, text: str) -> str:
        if not text.isidentifier():
            raise HintError(f"{text} is a part of a parameter, and this hint takes whole ones")
        return self._buffer(text)


_INTEGERS = (Kind.INT, Kind.UINT)


def _below(paths: list[str], bound: int) -> Iterator[Expression]:
    for path in paths:
        yield expressions.compare(expressions.variable(path), ">=", expressions.number(0))
        yield expressions.compare(expressions.variable(path), "<", expressions.number(bound))


def _first_word(text: str) -> tuple[str, str]:
    """The first word, and the rest. A list with commas is one word, even with spaces after them."""
    found = re.match(r"([^\s,]+(?:\s*,\s*[^\s,]+)*)\s*(.*)", text, re.DOTALL)
    return ("".join(found[1].split()), found[2]) if found else ("", "")


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()
