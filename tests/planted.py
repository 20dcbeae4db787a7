"""Packages for the tests of `verify`. A body's steps are separated by `|`, and `!` marks the line of a planted bug."""

import contextlib
import io
import shlex

from dialect import spell

from gotool.cli.main import main

# Sums p. Afterwards R4 is just past its end, R5 is 0, R6 is the sum, R8 is its start and R9 its length.
SUM = """MOV p_base+0(FP), R4 | MOV p_len+8(FP), R5 | MOV R4, R8 | MOV R5, R9 | MOV $0, R6
    | loop: | IFZERO done | LOADB (R4), R7 | ADD R7, R6 | ADD $1, R4 | ADD $-1, R5 | JMP loop | done:"""
# Sets dst[i] to a[i] ^ b[i].
XOR = """MOV dst+0(FP), R4 | MOV dst_len+8(FP), R5 | MOV a+24(FP), R6 | MOV b+48(FP), R7 | loop: | IFZERO done
    | LOADB (R6), R8 | LOADB (R7), R9 | XOR R9, R8 | MOVB R8, (R4)
    | ADD $1, R4 | ADD $1, R6 | ADD $1, R7 | ADD $-1, R5 | JMP loop | done:"""


def summing(planted=""):
    """The body of `func f(p []byte) uint64`."""
    return f"{SUM} | {planted} | fine: | MOV R6, ret+24(FP)"


def write_package(folder, declarations, bodies, frame=16, after=""):
    """Writes `f`, with a body for each target. Gives the name and number of each marked line."""
    folder.mkdir(exist_ok=True)
    imports = 'import "unsafe"\n' * ("unsafe." in declarations)
    (folder / "p.go").write_text(f"package p\n{imports}{declarations}\n", encoding="utf-8")
    marked = []
    for arch, body in bodies.items():
        steps = [step.strip() for step in f"TEXT ·f(SB), 4, ${frame} | {body} | RET | {after}".split("|")]
        marked += [(f"p_{arch}.s", number) for number, step in enumerate(steps, 1) if step.startswith("!")]
        text = "".join(f"\t{step.removeprefix('! ')}\n" for step in steps)
        (folder / f"p_{arch}.s").write_text(spell(text, arch), encoding="utf-8")
    return marked


def places(findings):
    return [(finding.position.file.replace("\\", "/").rpartition("/")[2], finding.line) for finding in findings]


def paste(finding):
    """Runs each command in a finding. Gives the exit status and the output of each."""
    outcomes = []
    for note in finding.notes:
        if note.startswith("gotool run "):
            with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.redirect_stderr(printed):
                outcomes.append((main(shlex.split(note)[1:]), printed.getvalue()))
    return outcomes
