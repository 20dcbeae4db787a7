"""The options and output that `vet`, `verify` and `test` share."""

from __future__ import annotations

import os
import sys
from argparse import Action

from gotool.analysis.codes import CODES
from gotool.analysis.reports import summary
from gotool.analysis.results import MIN_COVER
from gotool.cli import output
from gotool.errors import UsageError
from gotool.files import check_outputs, write_atomically
from gotool.packages.settings import go_setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Mapping

    from gotool.analysis.reports.baseline import Baseline
    from gotool.analysis.results import Result

#: The options and variables that narrow a run, so that it cannot judge the baseline's entries of a run without them.
_NARROWING_OPTIONS = ("arch", "cpu", "tags", "function")
_NARROWING_VARIABLES = ("GOARCH", "GOOS", "GOARM64", "GOPPC64")


class _Explain(Action):
    """Like `--help`, it prints and exits."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, name: object, option: str | None = None) -> None:
        from difflib import get_close_matches
        from textwrap import fill

        if name is None:
            output.print_lines(f"{code:22} {code.level:10} {code.summary}" for code in sorted(CODES.values()))
        elif code := CODES.get(str(name).strip("[]()")):
            paragraphs = f"{code} ({code.level}): {code.explanation()}".split("\n\n")
            print("\n\n".join(fill(each, 100, break_on_hyphens=False) for each in paragraphs))
        else:
            advice = "".join(f"did you mean {each}? " for each in get_close_matches(str(name), CODES, 1))
            raise UsageError(f"no finding has the code {name!r}; {advice}--explain alone lists them")
        parser.exit()


def add_options(parser: ArgumentParser) -> None:
    """Add the options that choose what to check, and those of the reports."""
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a package, a .s file, folder/..., a module zip, or - (default: .)")
    output.add_target_option(parser, "all that the package has assembly for")
    add("--cpu", help="the oldest CPU to support, such as v8.0, power8 or la64; one a target, with commas between")
    add("--tags", default="", help="build tags, separated by commas")
    add("--strict", action="store_true", help="exit with 1 for warnings and for the undecided too")
    output.add_diagnostic_options(parser)
    add("--sarif", metavar="FILE", help="also write SARIF 2.1, for code scanning; - is standard output")
    add("--baseline", metavar="FILE", help="accept the findings and the undecided functions that this file has")
    add("--update-baseline", action="store_true", help="first write all that this run finds to the baseline")
    add("--explain", action=_Explain, nargs="?", metavar="CODE", help="say why a finding matters and how to mend it")
    parser.set_defaults(cover=False, lcov=None, html=None, min_cover=MIN_COVER, command=parser.prog.split()[-1])


def add_coverage_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--cover", action="store_true", help="print which share of the lines and branch directions was reached")
    add("--lcov", metavar="FILE", help="write that coverage as LCOV")
    add("--html", metavar="FILE", help="write that coverage as a page of annotated source")
    add(
        "--min-cover",
        type=float,
        default=MIN_COVER,
        metavar="PERCENT",
        help="a function is undecided if fewer of its lines are reached (default: %(default)g)",
    )


def wants_coverage(args: Namespace) -> bool:
    return bool(args.cover or args.lcov or args.html)


def check_options(args: Namespace) -> None:
    """Refuse options that cannot work. A command calls this before it starts on its work."""
    for option in "arch", "cpu", "baseline":
        if getattr(args, option) == "":
            raise UsageError(f"--{option} has an empty value")
    if args.json and args.sarif == "-":
        raise UsageError("--json and --sarif - both need standard output; give --sarif a file")
    if args.update_baseline and not args.baseline:
        raise UsageError("--update-baseline needs --baseline FILE")
    if not 0 <= args.min_cover <= 100:
        raise UsageError("--min-cover takes a percentage from 0 to 100")
    inputs = [*args.paths, args.baseline] if args.baseline and not args.update_baseline else args.paths
    check_outputs(_outputs(args), inputs)
    _baseline(args)


def prints_text(args: Namespace) -> bool:
    """Whether standard output is free for lines of text. Otherwise it holds one JSON document."""
    return not args.json and args.sarif != "-"


def report(args: Namespace, result: Result, more: Mapping[str, object] | None = None) -> int:
    """Print and write the result as the options ask, and give the exit status. `more` goes into the JSON."""
    check_outputs(_outputs(args), result.sources)
    if baseline := _baseline(args):
        if args.update_baseline and not baseline.update(result, _name_of_run(args)):
            output.print_error(f"{args.baseline} is left as it was, since some code does not build")
        baseline.apply(result, _name_of_run(args))
    _write_files(args, result)
    if args.json:
        output.print_json(result.as_dict() | dict(more or {}))
    else:
        output.print_diagnostics(result.diagnostics, show_all=args.all_errors)
    if prints_text(args):
        output.print_lines(summary.lines(result))
        if result.is_idle and not result.diagnostics:
            print("nothing to do: no package there has assembly for these targets")
    if os.environ.get("GITHUB_ACTIONS") == "true":
        from gotool.analysis.reports.annotations import workflow_commands

        # The runner reads both streams, and standard output may be taken by JSON.
        sys.stderr.writelines(f"{output.printable(line)}\n" for line in workflow_commands(result))
    return result.exit_status


def _outputs(args: Namespace) -> dict[str, str | None]:
    """The files that the command will write, by option."""
    sarif, baseline = None if args.sarif == "-" else args.sarif, args.baseline if args.update_baseline else None
    return {"--sarif": sarif, "--lcov": args.lcov, "--html": args.html, "--baseline": baseline}


def _baseline(args: Namespace) -> Baseline | None:
    if not args.baseline:
        return None
    from gotool.analysis.reports.baseline import Baseline

    return Baseline(args.baseline, may_be_missing=args.update_baseline)


def _name_of_run(args: Namespace) -> str:
    """Such as `verify --arch arm64`."""
    words = [f"{name}={go_setting(name)}" for name in _NARROWING_VARIABLES if go_setting(name)] + [args.command]
    for option in _NARROWING_OPTIONS:
        if value := getattr(args, option, None):
            words += f"--{option}", value if isinstance(value, str) else ",".join(value)
    return " ".join(words)


def _write_files(args: Namespace, result: Result) -> None:
    if coverage := result.coverage:
        for path, render in (args.lcov, coverage.lcov), (args.html, coverage.html):
            if path:
                write_atomically(path, render().encode(errors="surrogateescape"))
    if args.sarif:
        import json

        from gotool.analysis.reports.sarif import sarif_log

        if args.sarif == "-":
            output.print_json(sarif_log(result))
        else:
            write_atomically(args.sarif, json.dumps(sarif_log(result), indent=1).encode())
