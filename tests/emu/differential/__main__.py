"""The differential test as a command. From the folder `tests`: python -m emu.differential --help"""

import argparse
import shutil
import sys

from conftest import QEMU_NAMES
from emu.differential import report as reporting

parser = argparse.ArgumentParser(prog="python -m emu.differential", description="Compare instructions with qemu-user.")
parser.add_argument("arch", nargs="*", default=list(reporting.TARGETS))
parser.add_argument("--cases", type=int, default=20, help="for each row")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--only", default="*", help="the manual's names, as shell patterns with spaces between")
parser.add_argument("--show", type=int, default=1, help="failing cases for each instruction")
parser.add_argument("--names", action="store_true", help="list the instructions that are emulated, or not verified")
args = parser.parse_args()

failed = False
for arch in args.arch:
    qemu = shutil.which(f"qemu-{QEMU_NAMES[arch]}") or sys.exit(f"qemu-{QEMU_NAMES[arch]} is not on PATH")
    report = reporting.compare(arch, qemu, args.cases, args.seed, [args.only])
    if report.failures:
        failed = True
        print(report.describe_failures(args.show))
        print("failing:", *[f"{name}({len(texts)})" for name, texts in report.failures.items()])
    counts = [f"{len(report.names(verdict))} {verdict}" for verdict in reporting.VERDICTS]
    emulated = report.emulated()
    print(f"{arch}: {report.cases} cases; {', '.join(counts)}; {len(emulated)} of those verified are emulated")
    for verdict in (reporting.UNTESTED, reporting.NOT_COMPARED, reporting.REFUSED) if args.names else ():
        print(f"  {verdict}:", *report.names(verdict))
    if args.names:
        print("  emulated:", *emulated)
sys.exit(failed)
