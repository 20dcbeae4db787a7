"""`gotool run`."""

from __future__ import annotations

import re
import sys
from itertools import count

from gotool.cli import output
from gotool.emu.engine import library_path
from gotool.errors import UsageError
from gotool.libraries import preload
from gotool.runner.conditions import GUARDS, Conditions
from gotool.runner.faults import ArgumentError, Exited, Fault
from gotool.runner.loader import load
from gotool.runner.process import DEFAULT_TIME_LIMIT
from gotool.runner.values import notation
from gotool.source import MAX_SOURCE_BYTES, SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from collections.abc import Collection, Mapping
    from typing import Any

    from gotool.runner.process import Process
    from gotool.runner.reports.trace import Step
    from gotool.runner.snippet import Registers

EXAMPLE = """gotool run --arch arm64 internal/bytealg CountString banana 97
  gotool run --arch ppc64 -c 'MOVD $2, R4; ADD R3, R4' R3=40

An argument is a Go literal, text, hex:00ff, zero:BYTES, repeat:BYTES:00ff, @FILE,
[1,2,3], {field:1}, or same:ARG for the buffer of an earlier argument."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "gotool run [options] PATH FUNC [ARG...]\n       gotool run [options] -c TEXT [REGISTER=VALUE...]"
    parser._negative_number_matcher = re.compile(r"-(\.?\d|[iI]nf)")  # argparse takes -0x10 and -1e9 for options
    add = parser.add_argument
    add("words", nargs="*", metavar="PATH FUNC ARG", help="a package or a .s file, a function, and its arguments")
    add("-c", dest="snippet", metavar="TEXT", help="run these instructions, and print the registers that they write")
    add("--native", action="store_true", help="the snippet is in the CPU's own syntax; -c - reads standard input")
    output.add_target_option(parser)
    add("--cpu", help="an older CPU, such as v8.0, power8 or la64: newer instructions are illegal")
    add("--tags", default="", help="build tags, separated by commas")
    add("--tests", action="store_true", help="add the package's own _test.go files")
    add("--files-of", metavar="GOARCH", help="take the Go files that another architecture would, and no assembly")
    add("--signature", metavar="FUNC", help="for a function with no Go declaration, such as 'func(p []byte) int'")
    add("--set", action="append", default=[], metavar="VAR=VALUE", help="set a Go variable before the call")
    add("--trace", action="store_true", help="print each line that runs, with what it changes")
    add("--count", action="store_true", help="print how many instructions ran")
    add("--time-limit", type=float, default=DEFAULT_TIME_LIMIT, metavar="SECONDS", help="default: 10; 0 for none")
    add("--guard", choices=GUARDS, default="both", help="the side of each buffer that touches unmapped memory")
    add("--gap", action="append", default=[], metavar="ARG=BYTES", help="move a buffer away from its guard")
    add("--read-only", action="append", default=[], metavar="ARG", help="make a write to this buffer a fault")
    add("--spare", type=int, default=0, metavar="N", help="make each slice's capacity its length plus N")
    add("--junk", type=int, default=0, metavar="SEED", help="fill unset registers and stack with junk, not zeros")
    add("--json", action="store_true", help="print the outcome as JSON")


def run(args: argparse.Namespace) -> int:
    preload(library_path())
    report = _Report(args)
    try:
        (_call_function if args.snippet is None else _run_snippet)(args, report)
    except Fault as fault:
        output.print_diagnostics([fault.diagnostic])
        report.finish(fault)
        return 1
    except Exited as exited:
        return exited.status % 256
    report.finish(None)
    return 0


def _call_function(args: argparse.Namespace, report: _Report) -> None:
    if args.native:
        raise UsageError("--native is for a snippet, which -c gives")
    if not args.words:
        raise UsageError("run needs a package and a function, or -c and a snippet")
    path, *rest = args.words
    options = {"arch": args.arch, "cpu": args.cpu, "tags": args.tags, "tests": args.tests, "files_of": args.files_of}
    package = load(path, **options, time_limit=args.time_limit or None)
    if not rest:
        raise UsageError(f"name the function to run: {', '.join(package) or ', '.join(package.go.functions)}")
    name, *texts = rest
    function = package.function(name, args.signature)
    reader = notation.Reader(package.go)
    for variable, text in _pairs(args.set, "--set takes VAR=VALUE"):
        package[variable] = reader.read(text, package.codec_of(variable), variable)
    parameters, results = function.convention.arguments, function.convention.results
    try:
        arguments = reader.read_all(texts, parameters, args.read_only)
    except ArgumentError as error:
        raise function.refusal(error) from None
    before = [notation.snapshot(argument) for argument in arguments]
    returned = function.call(arguments, report.conditions(package.process, parameters.names))
    values = [returned] if len(results.names) == 1 else returned or []
    report.add("results", dict(zip(results.names, values, strict=True)))
    after = zip(parameters.names, parameters.codecs, before, arguments, strict=True)
    changed = {name: notation.typed(new, codec) for name, codec, old, new in after if old != notation.snapshot(new)}
    report.add("buffers", changed)


def _run_snippet(args: argparse.Namespace, report: _Report) -> None:
    from gotool.runner.snippet import LoadedSnippet

    text = args.snippet
    if text == "-":
        text = SourceFile.decode("<stdin>", sys.stdin.buffer.read(MAX_SOURCE_BYTES + 1)).text
    snippet = LoadedSnippet(text, args.arch, args.cpu, args.time_limit or None, args.native)
    given = _pairs(args.words, "after a snippet come registers, such as R4=10")
    pairs = [(snippet.register_named(name), value) for name, value in given]
    registers = {name: notation.read_register(text, name) for name, text in pairs}
    before = {name: notation.snapshot(value) for name, value in registers.items()}
    final = snippet.run(registers, report.conditions(snippet.process, registers))
    _report_registers(final, snippet.process.register_widths, report)
    changed = {f"({name})": new for name, new in registers.items() if notation.snapshot(new) != before[name]}
    report.add("buffers", changed)


def _report_registers(final: Registers, widths: Mapping[str, int], report: _Report) -> None:
    from gotool.runner.values.registers import is_float_register, shortest

    shown, lanes, flags = {}, {}, {}
    for name, value in final.written.items():
        reading = ""
        if (names := final.flags_in(name)) is not None:
            flags[name], reading = names, f"({' '.join(names) or 'no flag'})"
        elif (widths[name] > 64 or is_float_register(name)) and (lane_type := final.lane_type(name)):
            lanes[name] = [shortest(each, lane_type) for each in final.lanes(name)]
            reading = notation.as_text(lanes[name]) if widths[name] > 64 else f"({lanes[name][0]})"
        shown[name] = notation.Bits(value, widths[name], reading)
    report.add("registers", shown)
    for section, values in ("lanes", lanes), ("flags", flags):
        if values:
            report.add_to_json(section, values)


def _pairs(texts: list[str], complaint: str) -> list[tuple[str, str]]:
    pairs = [text.partition("=") for text in texts]
    if not all(name and equals for name, equals, _ in pairs):
        raise UsageError(complaint)
    return [(name, value) for name, _, value in pairs]


class _Report:
    """Prints text as it comes, or gathers it for one JSON object."""

    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._json: dict[str, Any] = {"trace": []} if args.trace else {}
        self._instructions = count()

    def conditions(self, process: Process, arguments: Collection[str]) -> Conditions:
        args = self._args
        gaps = _pairs(args.gap, "--gap takes ARG=BYTES")
        if not all(size.isdecimal() for _, size in gaps):
            raise UsageError("--gap takes ARG=BYTES")
        for name, _ in gaps:
            if name.replace("[", ".").partition(".")[0] not in arguments:  # a buffer may be d.key or p[0]
                raise UsageError(f"--gap: there is no argument {name}")
        conditions = Conditions(
            guard=args.guard, gaps={name: int(size) for name, size in gaps}, junk=args.junk, spare=args.spare
        )
        if args.count:
            conditions.observer = lambda pc: next(self._instructions)
        if args.trace:
            from gotool.runner.reports.trace import Tracer

            conditions.stepper = Tracer(process, self._add_step)
        return conditions

    def _add_step(self, step: Step) -> None:
        if self._args.json:
            self._json["trace"].append(step.as_dict())
        else:
            print(output.printable(str(step)))

    def add_to_json(self, section: str, values: dict[str, Any]) -> None:
        self._json[section] = notation.as_json(values)

    def add(self, section: str, values: dict[str, Any]) -> None:
        if self._args.json:
            self.add_to_json(section, values)
        else:
            for name, value in values.items():
                print(output.printable(f"{name} = {notation.as_text(value)}"))

    def finish(self, fault: Fault | None) -> None:
        if fault:
            self._json["fault"] = fault.as_dict()
        if self._args.count:
            self._json["instructions"] = next(self._instructions)
        if self._args.json:
            output.print_json(self._json)
        elif self._args.count:
            print(f"{self._json['instructions']} instructions")
