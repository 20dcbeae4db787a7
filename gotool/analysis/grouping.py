"""Reports one mistake once, however often a line, a macro or an idiom repeats it."""

from __future__ import annotations

from gotool.analysis.findings import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

    from gotool.source import Diagnostic

_MOST_TEXTS = 4
_MOST_PLACES = 8


def grouped(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    """From distinct diagnostics in source order, the first of each group, with notes on the others."""
    by_line = map(_merge_line, _groups(diagnostics, _line_of))
    return list(map(_merge_places, _groups(by_line, _cause_of)))


def _groups(diagnostics: Iterable[Diagnostic], key: Callable[[Finding], Hashable]) -> Iterator[list[Diagnostic]]:
    """A finding whose key is None stays alone, as does any diagnostic that is no finding."""
    groups: dict[Hashable, list[Diagnostic]] = {}
    for each in diagnostics:
        shared = (each.code, each.level, found) if isinstance(each, Finding) and (found := key(each)) else each
        groups.setdefault(shared, []).append(each)
    return iter(groups.values())


def _line_of(found: Finding) -> Hashable:
    return (found.file, found.line) if found.origin else None


def _cause_of(found: Finding) -> Hashable:
    """The idiom, or else the line of the innermost macro."""
    if found.idiom is not None:
        return found.file, found.idiom
    return (found.origin.source.name, found.origin.line) if found.origin and found.origin.parent else None


def _merge_line(group: list[Diagnostic]) -> Diagnostic:
    first, *rest = group
    if not (rest and isinstance(first, Finding)):
        return first
    notes = [f"also: {each.text}" for each in rest[:_MOST_TEXTS] if isinstance(each, Finding)]
    if len(rest) > _MOST_TEXTS:
        notes.append(f"and {len(rest) - _MOST_TEXTS:,} more on this line")
    return first.noting(*notes)


def _merge_places(group: list[Diagnostic]) -> Diagnostic:
    first, *rest = group
    if not (rest and isinstance(first, Finding)):
        return first
    places = [f"{each.line}" if each.file == first.file else f"{each.file}:{each.line}" for each in rest[:_MOST_PLACES]]
    if len(rest) > _MOST_PLACES:
        places.append("...")
    noun = "lines" if len(rest) > 1 else "line"
    merged = first.noting(f"{len(group):,} times in all: also at {noun} {', '.join(places)}")
    merged.others = tuple(each.position for each in rest)
    return merged
