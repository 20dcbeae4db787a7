"""Whatever `go vet` reports in assembly, `gotool vet` reports too. The functions are generated, each with one slip."""

import os
import random
import re
import subprocess

import pytest
from dialect import spell

import gotool
from gotool.abi.convention import Convention
from gotool.abi.layout import Layouts
from gotool.arch.abi import abi_of

FUNCTIONS = int(os.environ.get("GOTOOL_VET_FUNCTIONS", 200))
TYPES = [
    "bool",
    "int8",
    "uint16",
    "int32",
    "uint64",
    "float32",
    "float64",
    "complex64",
    "complex128",
    "string",
    "[]byte",
    "*int",
    "error",
    "any",
    "func()",
]
TYPES += ["[2]int32", "[3]byte", "[1]int64", "struct{ a, b int32 }", "struct{ a int64; s []int }", "struct{}"]
#: For each size, the moves to and from an integer register.
MOVES = {
    "arm64": {1: "MOVB", 2: "MOVH", 4: "MOVW", 8: "MOVD"},
    "ppc64le": {1: "MOVBZ", 2: "MOVH", 4: "MOVW", 8: "MOVD"},
    "loong64": {1: "MOVB", 2: "MOVH", 4: "MOVW", 8: "MOVV"},
}
SLIPS = [
    "none",
    "name",
    "blank",
    "offset",
    "width",
    "whole",
    "size",
    "wrapper",
    "unwritten",
    "stack",
    "address",
    "beyond",
    "unreached",
    "pointer",
]


def signature(rng):
    def group(stem, count):
        style = rng.choice(("named", "named", "unnamed", "blank"))
        names = [
            {"named": f"{stem}{n} ", "unnamed": "", "blank": "_ " if n == 0 else f"{stem}{n} "}[style]
            for n in range(count)
        ]
        return ", ".join(name + rng.choice(TYPES) for name in names)

    return f"({group('x', rng.randint(1, 3))}) ({group('y', rng.randint(0, 2))})"


def body(rng, arch, name, convention, slip):
    """The lines of a function that reads every argument and writes every result, but for the slip."""
    rows, flags, size = [], "4", convention.declared_size
    for whole in convention.on_stack:
        for part in whole.scalars():
            spelled = part.name.replace(whole.name, whole.variable.name or whole.name, 1)
            rows.append([whole in convention.results, MOVES[arch][part.size], spelled, part.offset, whole, part])
    row = rng.choice(rows) if rows else [False, "", "", 0, None, None]
    header, extra = abi_of(arch).frame_header, []
    if slip == "name":
        row[2] = rng.choice(("q", "ret", "arg", row[2] + "_len"))
    elif slip == "blank" and rows:
        row[2] = row[5].name
    elif slip == "offset":
        row[3] += rng.choice((-8, 1, 4, 8))
    elif slip == "width":
        row[1] = rng.choice(list(MOVES[arch].values()))
    elif slip == "whole" and rows:
        row[1:4] = rng.choice(list(MOVES[arch].values())), row[4].variable.name or row[4].name, row[4].offset
    elif slip in ("size", "wrapper"):
        size, flags = (
            max(size + rng.choice((-8, 1, 8)), 0),
            rng.choice(("0", "NOSPLIT")) + "|WRAPPER" * (slip != "size"),
        )
    elif slip == "unwritten":
        rows = [each for each in rows if not each[0]]
    elif slip in ("stack", "address", "beyond"):
        extra = [
            f"MOV {'$' * (slip == 'address')}{header + (size + 16 & -8 if slip == 'beyond' else row[3] & -8)}(SP_), R6"
        ]
    elif slip == "pointer":
        extra = ["MOVD R5, R29"] * (arch == "arm64")
    if arch == "ppc64le" and row[1] in ("MOVW", "MOVD"):  # These take no other offsets.
        row[3] &= -4
    lines = [f"{move} R5, {n}+{at}(FP)" if stores else f"{move} {n}+{at}(FP), R6" for stores, move, n, at, *_ in rows]
    after = [f"{MOVES[arch][rng.choice((1, 2))]} {row[2]}+{row[3]}(FP), R6", "RET"] * (
        slip == "unreached" and bool(rows)
    )
    return [
        f"TEXT ·{name}(SB), {flags.replace('4', 'NOSPLIT')}, $0-{size}",
        "MOV $0, R5",
        *lines,
        *extra,
        "RET",
        *after,
    ]


@pytest.mark.parametrize("arch", MOVES)
def test_all_that_go_vet_reports(go, tmp_path, arch):
    rng = random.Random(f"{arch} {FUNCTIONS}")
    (tmp_path / "go.mod").write_text("module m\ngo 1.26\n")
    (tmp_path / "m.go").write_text("package m\n" + "".join(f"func f{n}{signature(rng)}\n" for n in range(FUNCTIONS)))
    (tmp_path / "m.s").touch()
    scope, lines, slips = gotool.check(tmp_path).package.scope, ['#include "textflag.h"'], [None, None]
    for n in range(FUNCTIONS):
        convention, slip = Convention(scope.lookup(f"f{n}").type, abi_of(arch), Layouts(arch)), rng.choice(SLIPS)
        more = body(rng, arch, f"f{n}", convention, slip)
        lines, slips = lines + more, slips + [(n, slip)] * len(more)
    (tmp_path / f"m_{arch}.s").write_text(spell("\n\t".join(lines) + "\n", arch).replace("\tTEXT", "TEXT"), "utf-8")
    environment = {**os.environ, "GOOS": "linux", "GOARCH": arch, "CGO_ENABLED": "0"}
    printed = subprocess.run([go, "vet", "."], cwd=tmp_path, env=environment, capture_output=True, text=True).stderr
    theirs = {int(line): text for line, text in re.findall(r"\.s:(\d+):\d+: (.*)", printed)}
    result = gotool.vet(tmp_path, arch=arch)
    ours = {each.line for each in result.everything()}
    assert all(each.code for each in result.findings), str(result)
    assert len(theirs) > FUNCTIONS // 4, printed
    # go vet knows only the last parameter that is called `_`, and wants `ret` named even if it takes no bytes or has
    # been written under another name.
    ours |= {at for at, text in theirs.items() if re.search("expected _|0-byte ret", text)}
    reported = {slips[at] for at in ours}
    ours |= {at for at, text in theirs.items() if "without writing" in text and slips[at] in reported}
    assert not "\n".join(f"{lines[at - 1]}: {text}" for at, text in theirs.items() if at not in ours)
    assert [each for each in result.findings if slips[each.line][1] == "none"] == []


@pytest.mark.parametrize(
    ("files", "text"),
    [
        ({"m.go": "", "m_test.go": "func f(x int)"}, "TEXT ·f(SB),4,$0-8\nMOVD x+0(FP), R0\nRET\n"),
        ({"m.go": "func f(x [5000]int32)"}, "TEXT ·f(SB),4,$0-20000\nMOVW x_4999+19996(FP), R0\nRET\n"),
        ({"m.go": "func f()", "body_arm64.s": "MOVD $1, R0\n"}, 'TEXT ·f(SB),4,$0\n#include "body_arm64.s"\nRET\n'),
    ],
)
def test_what_go_vet_rightly_passes(tmp_path, files, text):
    for name, contents in {**files, "m_arm64.s": text}.items():
        (tmp_path / name).write_text("package m\n" * name.endswith(".go") + contents, "utf-8")
    assert list(gotool.vet(tmp_path).everything()) == []
