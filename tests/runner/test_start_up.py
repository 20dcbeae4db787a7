"""`gotool run` is mostly start-up, so it must not import what it does not need."""

import subprocess
import sys

HEAVY = """
    argparse numpy capstone unicorn ply.yacc typing dataclasses random hashlib json inspect subprocess threading zipfile
    gotool.analysis gotool.archive.reader gotool.compile gotool.process gotool.runner.reports.diagnosis
    gotool.runner.stand_ins gotool.runner.values.registers gotool.runner.guards.guest gotool.runner.batch
    gotool.arch.ppc64 gotool.arch.loong64 gotool.emu.ppc64 gotool.emu.loong64
""".split()  # noqa: SIM905
RUN = """
import sys
before = set(sys.modules)
from gotool.cli.main import main
try:
    main(["run", "--arch", "arm64", *sys.argv[1:]])
finally:
    print(*set(sys.modules) - before)
"""


def run(*arguments):
    for _ in range(2):  # the first run may build the parser's tables
        done = subprocess.run([sys.executable, "-c", RUN, *arguments], capture_output=True, text=True)
    return done


def test_run_imports_no_heavy_module(testdata):
    done = run(testdata / "bytesum", "Sum", "hello")
    assert done.stdout.startswith("ret = 532"), done.stderr
    assert not set(HEAVY).intersection(done.stdout.split())


def test_a_run_of_go_alone_imports_no_assembler_either(testdata):
    done = run(testdata / "primes", "main")
    assert done.stderr == "168 primes below 1000\n"
    assert {*HEAVY, "gotool.asm.parser"}.intersection(done.stdout.split()) == {"gotool.compile"}
