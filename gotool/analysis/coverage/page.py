"""Coverage as one HTML page, with no script and nothing to fetch."""

from __future__ import annotations

from html import escape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.analysis.coverage.lines import FileCoverage, Line

_MOST_LINKS = 12

_STYLE = """
:root { color-scheme: light dark; --ink: #1d2330; --dim: #626b7b; --paper: #fff; --panel: #f4f6f9; --rule: #d9dee6;
  --link: #0b5cad; --full: #e4f5e9; --part: #fff2c7; --none: #fde2e0; --good: #1f8a4c; --warn: #8a5d00; --bad: #bd2b21 }
@media (prefers-color-scheme: dark) { :root { --ink: #e3e7ee; --dim: #98a2b3; --paper: #14171c; --panel: #1d222a;
  --rule: #323945; --link: #7ab8f5; --full: #16301f; --part: #3b3110; --none: #431c1a; --good: #4cc07c;
  --warn: #e8bd52; --bad: #ff8f85 } }
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 72rem;
  margin: 0 auto; padding: 1.5rem 1rem 4rem }
h1 { font-size: 1.5rem; margin: 0 }
p { color: var(--dim); margin: .3rem 0 1.2rem }
a { color: var(--link); text-decoration: none }
a:hover { text-decoration: underline }
table { border-collapse: collapse; width: 100% }
.scroll { overflow-x: auto }
.files th { text-align: left; color: var(--dim); font-weight: 600; font-size: .85rem }
.files th, .files td { padding: .45rem .9rem .45rem 0; border-bottom: 1px solid var(--rule) }
.files td:first-child { overflow-wrap: anywhere; min-width: 10rem }
.share { white-space: nowrap; font-variant-numeric: tabular-nums }
.share b { display: inline-block; width: 3.4em; text-align: right; margin-right: .5em }
.share small { color: var(--dim) }
.bar { display: inline-block; width: 5rem; height: .5rem; border-radius: .25rem; background: var(--bad);
  overflow: hidden }
.bar i { display: block; height: 100%; background: var(--good) }
@media (max-width: 44rem) { .bar { display: none } .share b { text-align: left } .share small { display: block } }
.key { margin-top: 1rem }
.key span { padding: .15rem .55rem; border-radius: .25rem; color: var(--ink); white-space: nowrap }
section { border: 1px solid var(--rule); border-radius: .4rem; margin-top: 1.5rem }
h2 { position: sticky; top: 0; margin: 0; padding: .55rem .8rem; font-size: .95rem; background: var(--panel);
  border-bottom: 1px solid var(--rule); border-radius: .4rem .4rem 0 0; overflow-wrap: anywhere }
.source { font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace; tab-size: 8 }
.source td { padding: 0 .6rem; white-space: pre; vertical-align: top }
.source td:nth-child(-n+2) { width: 1%; text-align: right; color: var(--dim); user-select: none }
.source td:nth-child(2) { border-right: 1px solid var(--rule) }
.source em { font: 600 12px system-ui, sans-serif; color: var(--warn); margin-left: 1.5rem; user-select: none }
.source tr { scroll-margin-top: 30vh }
.source tr:target { outline: 2px solid var(--link); outline-offset: -2px }
.full { background: var(--full) } .part { background: var(--part) } .none { background: var(--none) }
.source .none td:nth-child(2) { color: var(--bad); font-weight: 700 }
"""
_HEAD = f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Assembly coverage</title><style>{_STYLE}</style></head><body>
<h1>Assembly coverage</h1>"""
_KEY = """<p class="key"><span class="full">reached</span> <span class="part">reached in part</span>
<span class="none">never reached</span> The second column counts how often a line ran.</p>"""


def coverage_page(files: Sequence[FileCoverage]) -> str:
    lines = [sum(counts) for counts in zip((0, 0), *(file.line_counts for file in files), strict=True)]
    directions = [sum(counts) for counts in zip((0, 0), *(file.direction_counts for file in files), strict=True)]
    parts = [
        _HEAD,
        "<p>gotool verify reached {:,} of {:,} lines and {:,} of {:,} branch directions.</p>".format(
            *lines, *directions
        ),
        '<div class="scroll"><table class="files"><tr><th>File<th>Lines<th>Branch directions<th>Gaps, by line</tr>',
        *(_summary_row(index, file) for index, file in enumerate(files)),
        "</table></div>",
        _KEY,
        *(part for index, file in enumerate(files) for part in _section(index, file)),
        "</body></html>\n",
    ]
    return "\n".join(parts)


def _summary_row(index: int, file: FileCoverage) -> str:
    numbers = sorted(file.lines)
    # Only the first line of each gap.
    starts = [
        number
        for before, number in zip([None, *numbers], numbers, strict=False)
        if not file.lines[number].is_complete and (before is None or file.lines[before].is_complete)
    ]
    links = " ".join(f'<a href="#f{index}-{number}">{number}</a>' for number in starts[:_MOST_LINKS])
    more = f" and {len(starts) - _MOST_LINKS} more" if len(starts) > _MOST_LINKS else ""
    name = f'<a href="#f{index}">{_text(file.name)}</a>'
    return f"<tr><td>{name}{_share(*file.line_counts)}{_share(*file.direction_counts)}<td>{links or 'none'}{more}</tr>"


def _share(reached: int, total: int) -> str:
    if not total:
        return '<td class="share"><small>no branches</small>'
    percent = 100 * reached // total
    bar = f'<span class="bar"><i style="width:{percent}%"></i></span>'
    return f'<td class="share">{bar}<b>{percent}%</b><small>{reached:,} of {total:,}</small>'


def _section(index: int, file: FileCoverage) -> Iterator[str]:
    yield f'<section id="f{index}"><h2>{_text(file.name)}</h2><div class="scroll"><table class="source">'
    for number, text in enumerate(file.text.removesuffix("\n").split("\n"), 1):
        line, source = file.lines.get(number), _text(text.removesuffix("\r"))
        if not line:
            yield f"<tr><td>{number}<td><td>{source}</tr>"
            continue
        state = "full" if line.is_complete else "part" if line.hits else "none"
        remark = f"<em>{_missing(line)}</em>" if state == "part" else ""
        yield f'<tr id="f{index}-{number}" class="{state}"><td>{number}<td>{line.hits:,}<td>{source}{remark}</tr>'
    yield "</table></div></section>"


def _missing(line: Line) -> str:
    if unreached := line.statements.count(0):
        return f"{unreached} of {len(line.statements)} instructions never ran"
    if len(line.branches) == 1:
        return "always taken" if line.branches[0][0] else "never taken"
    return f"{sum(not all(branch) for branch in line.branches)} of {len(line.branches)} branches went only one way"


def _text(text: str) -> str:
    """Users' text stays text, and cannot hide or reorder itself with control characters."""
    return escape("".join(c if c.isprintable() or c == "\t" else c.encode("unicode_escape").decode() for c in text))
