"""Coverage in LCOV's trace file format, as consistent as genhtml 2 demands."""

from __future__ import annotations

from bisect import bisect_right

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.analysis.coverage.files import FileCoverage


def trace_file(files: Sequence[FileCoverage]) -> str:
    return "".join(f"{record}\n" for file in files for record in _records(file))


def _records(file: FileCoverage) -> Iterator[str]:
    hits = {number: line.hits for number, line in file.lines.items()}
    functions = _functions(file, hits)
    for number, entered in functions.values():
        hits[number] = max(hits.get(number, 0), entered)  # A function's first line must have a count too.
    yield f"SF:{file.name}"
    yield from (f"FN:{number},{name}" for name, (number, _) in functions.items())
    yield from (f"FNDA:{entered},{name}" for name, (_, entered) in functions.items())
    yield f"FNF:{len(functions)}"
    yield f"FNH:{sum(entered > 0 for _, entered in functions.values())}"
    for number, line in sorted(file.lines.items()):
        for block, branch in enumerate(line.branches):
            yield from (f"BRDA:{number},{block},{n},{count if line.hits else '-'}" for n, count in enumerate(branch))
    yield "BRF:{1}\nBRH:{0}".format(*file.direction_counts)
    yield from (f"DA:{number},{hits[number]}" for number in sorted(hits))
    yield f"LF:{len(hits)}"
    yield f"LH:{sum(count > 0 for count in hits.values())}"
    yield "end_of_record"


def _functions(file: FileCoverage, hits: dict[int, int]) -> dict[str, tuple[int, int]]:
    """The functions that LCOV can describe.

    It takes a function to go on until the next one starts, and refuses one that was not entered if a line in that
    stretch was reached. A macro that is defined there can be such a line, and then the function is left out.
    """
    starts = sorted({number for number, _ in file.functions.values()})
    with_hits = {starts[index - 1] for number in hits if hits[number] and (index := bisect_right(starts, number))}
    return {name: (at, entered) for name, (at, entered) in file.functions.items() if entered or at not in with_hits}
