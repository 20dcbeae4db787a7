"""A result as lines for a terminal."""

from __future__ import annotations

from gotool.analysis.results import Status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.coverage.lines import Coverage
    from gotool.analysis.results import Result, Verdict

_MOST_ONE_WAY = 10


def lines(result: Result) -> Iterator[str]:
    """The functions' rows, the coverage and the totals. There is nothing to say of a clean result with no functions."""
    yield from _function_rows(result.functions)
    if result.coverage:
        yield from _coverage_rows(result.coverage)
    if result.functions or any(result.everything()):
        yield result.summary()


def _function_rows(functions: list[Verdict]) -> Iterator[str]:
    """A row for each function, and one more where its builds did not fare alike."""
    rows: dict[tuple[str, ...], list[Verdict]] = {}
    for each in sorted(functions, key=lambda verdict: (verdict.package, verdict.name)):
        rows.setdefault((each.package, each.name, each.status, each.reason, *each.hints), []).append(each)
    several = len({verdict.package for verdict in functions}) > 1
    width = max((len(verdict.name) for verdict in functions), default=0)
    package = None
    for verdicts in rows.values():
        first = verdicts[0]
        if several and first.package != package:
            yield f"# {(package := first.package)}"
        machines = " ".join(verdict.machine for verdict in verdicts)
        details = "; ".join(_details(verdicts))
        yield f"{first.status:8} {first.name:{width}}  {machines}" + (f": {details}" if details else "")
        yield from (f"\tadd {hint}" for hint in first.hints)


def _details(verdicts: list[Verdict]) -> Iterator[str]:
    """What the verdicts of one row rest on. Where the builds differ in a figure, this gives the weakest."""
    first = verdicts[0]
    if first.reason:
        yield f"also undecided: {first.reason}" if first.status is Status.FAILED else first.reason
    if first.status in (Status.NOT_RUN, Status.SKIPPED) or not (calls := sum(each.calls for each in verdicts)):
        return
    longest = min(verdict.longest or 0 for verdict in verdicts)
    figures = [f"{calls:,} call{'s' * (calls > 1)}", *([f"lengths up to {longest:,}"] if longest else [])]
    if shares := [100 * each.lines[0] // each.lines[1] for each in verdicts if each.lines and each.lines[1]]:
        figures.append(f"{min(shares)}% of lines")
    yield ", ".join(figures)
    machines = {each.machine for each in verdicts}
    names = (name for each in verdicts for name in each.compared_with)
    if oracles := dict.fromkeys("each other" if name in machines else name for name in names):
        agreed = sum(each.agreed for each in verdicts)
        yield f"compared with {', '.join(oracles)}" + (
            f" ({agreed:,} input{'s' * (agreed > 1)} agreed)" if agreed else ""
        )
    elif first.status is Status.PASSED:
        yield "checked for faults only"
    if assumptions := dict.fromkeys(text for each in verdicts for text in each.assumptions):
        yield f"assumed {', '.join(assumptions)}"


def _coverage_rows(coverage: Coverage) -> Iterator[str]:
    for file in coverage.sorted_files():
        counts = (
            ("lines", *file.line_counts),
            ("branch directions", *file.direction_counts),
            ("carries and selects both ways", *file.decision_counts),
        )
        shares = [f"{part} of {total} {what} ({100 * part // total}%)" for what, part, total in counts if total]
        yield f"coverage {file.name}: {', '.join(shares)}"
        one_way = [(number, line) for number, line in sorted(file.lines.items()) if line.one_way]
        yield from (f"\t{file.name}:{number}: {line.describe_decisions()}" for number, line in one_way[:_MOST_ONE_WAY])
        if len(one_way) > _MOST_ONE_WAY:
            yield f"\tand {len(one_way) - _MOST_ONE_WAY} more lines; --html and --json show all"
