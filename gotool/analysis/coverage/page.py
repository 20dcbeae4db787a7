"""Coverage as one HTML page, with no script and nothing to fetch."""

from __future__ import annotations

from html import escape
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.analysis.coverage.files import FileCoverage

_MOST_LINKS = 12
#: Each measure's heading, the attribute of a file that has its counts, and its words in the totals.
_MEASURES = (
    ("Lines", "line_counts", "lines were reached"),
    ("Branch directions", "direction_counts", "branch directions were taken"),
    ("Carries and selects", "decision_counts", "carries and selects went both ways"),
)
_HEAD = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Assembly coverage</title><style>{}</style></head><body>
<h1 id="top">Assembly coverage</h1>"""


def coverage_page(files: Sequence[FileCoverage], *, has_counts: bool) -> str:
    measures = [each for each in _MEASURES if any(getattr(file, each[1])[1] for file in files)]
    survivors = sum(len(mutants) for file in files for mutants in file.survivors.values())
    totals = [
        "{:,} of {:,} {}".format(*map(sum, zip(*(getattr(file, counts) for file in files), strict=True)), words)
        for _, counts, words in measures
    ]
    if survivors:
        totals.append(f"{survivors:,} mutant{'s' * (survivors > 1)} survived")
    parts = [
        _HEAD.format(Path(__file__).with_suffix(".css").read_text(encoding="utf-8")),
        f"<p>{'; '.join(totals) or 'There is no assembly'}.</p>",
        f'<table class="files"><thead><tr><th>File{"".join(f"<th>{each[0]}" for each in measures)}<th>Gaps</thead>',
        *(_summary_row(index, file, measures) for index, file in enumerate(files)),
        "</table>",
        _key(has_counts=has_counts, has_survivors=bool(survivors)),
        *(part for index, file in enumerate(files) for part in _section(index, file, has_counts=has_counts)),
        "</body></html>\n",
    ]
    return "\n".join(parts)


def _key(*, has_counts: bool, has_survivors: bool) -> str:
    colours = {"full": "reached", "part": "reached in part", "none": "never reached"}
    colours |= {"mutant": "surviving mutant"} if has_survivors else {}
    spans = " ".join(f'<span class="{name}">{meaning}</span>' for name, meaning in colours.items())
    return f'<p class="key">{spans}{" The second column counts how often a line ran." if has_counts else ""}</p>'


def _summary_row(index: int, file: FileCoverage, measures: Sequence[tuple[str, str, str]]) -> str:
    gaps = _starts_of_gaps(file)
    links = " ".join(f'<a href="#f{index}-{number}">{number}</a>' for number in gaps[:_MOST_LINKS])
    more = f" and {len(gaps) - _MOST_LINKS} more" if len(gaps) > _MOST_LINKS else ""
    shares = "".join(_share(heading, *getattr(file, counts)) for heading, counts, _ in measures)
    name = f'<a href="#f{index}">{_text(file.name)}</a>'
    return f'<tr><td>{name}{shares}<td class="gaps" data-name="Gaps">{links or "none"}{more}</tr>'


def _starts_of_gaps(file: FileCoverage) -> list[int]:
    """The first line of each run of lines that are not complete, or that have a surviving mutant."""
    starts, was_gap = [], False
    for number, line in sorted(file.lines.items()):
        is_gap = not line.is_complete or number in file.survivors
        starts += [number] * (is_gap and not was_gap)
        was_gap = is_gap
    return starts


def _share(heading: str, reached: int, total: int) -> str:
    if not total:
        return f'<td class="share" data-name="{heading}">&ndash;'
    percent = 100 * reached // total
    bar = f'<span class="bar"><i style="width:{percent}%"></i></span>'
    return f'<td class="share" data-name="{heading}"><b>{percent}%</b><small>{reached:,} of {total:,}</small>{bar}'


def _section(index: int, file: FileCoverage, *, has_counts: bool) -> Iterator[str]:
    yield f'<section id="f{index}"><h2>{_text(file.name)} <a href="#top">All files</a></h2><table class="source">'
    for number, text in enumerate(file.text.removesuffix("\n").split("\n"), 1):
        line, source = file.lines.get(number), _text(text.removesuffix("\r"))
        if not line:
            yield f"<tr><td>{number}<td><td>{source}</tr>"
            continue
        state = "full" if line.is_complete else "part" if line.hits else "none"
        remark = f"<em>{line.describe_gap()}</em>" if state == "part" else ""
        count = f"{line.hits:,}" if has_counts or not line.hits else ""
        yield f'<tr id="f{index}-{number}" class="{state}"><td>{number}<td>{count}<td>{source}{remark}</tr>'
        for mutant in file.survivors.get(number, ()):
            yield f'<tr class="mutant"><td><td><td><em>the tests still pass with</em>{_text(mutant)}</tr>'
    yield "</table></section>"


def _text(text: str) -> str:
    """Users' text stays text, and cannot hide or reorder itself with control characters."""
    return escape("".join(c if c.isprintable() or c == "\t" else c.encode("unicode_escape").decode() for c in text))
