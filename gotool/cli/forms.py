"""`gotool forms`."""

from __future__ import annotations

from gotool.arch import backend
from gotool.asm.forms import forms_matching
from gotool.asm.package import required_target
from gotool.cli import output
from gotool.errors import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

EXAMPLE = "gotool forms --arch arm64 VUSHR\n  gotool forms --arch ppc64le 'vpmsum*'"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("patterns", nargs="+", metavar="PATTERN", help="Go's mnemonic or the manual's, in any case; * and ? are wild")
    output.add_target_option(parser, "required")
    add("--json", action="store_true", help="print the forms as JSON")


def run(args: Namespace) -> int:
    target, forms = backend(required_target(args.arch)), []
    for pattern in args.patterns:
        if not (found := forms_matching(target, pattern)):
            if pattern.upper() in target.mnemonics:
                raise Error(f"Go knows {pattern.upper()}, but gotool cannot list its forms")
            from gotool.asm.advice import suggestion

            advice = suggestion(pattern.upper()[:40], target.mnemonics)
            raise Error("; ".join([f"{target.arch} has no form of {pattern}", *advice]))
        forms += found
    if args.json:
        output.print_json([form.as_dict() for form in forms])
    else:
        output.print_lines(line for form in forms for line in form.lines())
    return 0
