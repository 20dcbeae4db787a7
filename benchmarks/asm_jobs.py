"""Assembling."""

import itertools
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import GOTOOL, Row, fastest, goroot, process

import gotool
from gotool.arch import backend

ARCHES = ("arm64", "ppc64le", "loong64")
_SPELLINGS = {"arm64": ("MOVD", "ADD", "EOR"), "ppc64le": ("MOVD", "ADD", "XOR"), "loong64": ("MOVV", "ADDV", "XOR")}
_LIBRARY = """import sys, gotool
for path, package, header in zip(sys.argv[2::3], sys.argv[3::3], sys.argv[4::3]):
    gotool.assemble(path, arch=sys.argv[1], package=package, include=[header])"""


def instructions(arch: str, numbers: Iterator[int]) -> Iterator[str]:
    """Endless lines, of which most have not come before."""
    move, add, xor = _SPELLINGS[arch]
    for n in numbers:
        a, b, c = (f"R{4 + n // step % 9}" for step in (1, 9, 81))
        yield from (f"{move} {n % 250 * 8}({a}), {b}", f"{add} ${n % 2000}, {b}, {c}", f"{xor} {a}, {b}, {c}")
        yield from (f"{add} {c}, {a}", f"{move} {c}, {n % 241 * 8}({b})")


def function(arch: str, size: int, numbers: Iterator[int]) -> str:
    return "\n".join(["TEXT ·f(SB),4,$0", *itertools.islice(instructions(arch, numbers), size - 1), "RET\n"])


def go_asm(scratch: Path, *arguments: object) -> list[object]:
    return [next(goroot().glob("pkg/tool/*/asm")), "-o", scratch / "out.o", *arguments]


def library(arch: str, scratch: Path) -> list[tuple[str, str, str]]:
    """Each of the standard library's files, with its package and the folder of the go_asm.h that Go wrote."""
    env = {**os.environ, "GOOS": "linux", "GOARCH": arch, "CGO_ENABLED": "0"}
    template = "{{range .SFiles}}{{$.ImportPath}} {{.}}\n{{end}}"
    files = []
    for line in subprocess.check_output(["go", "list", "-f", template, "std"], env=env, text=True).splitlines():
        package, name = line.split()
        path, headers = goroot() / "src" / package / name, scratch / arch / package
        if "go_asm.h" in path.read_text(encoding="utf-8") and not (headers / "go_asm.h").exists():
            command = ["go", "build", "-work", f"-gcflags=-D={headers}", package]  # the odd flag defeats Go's cache
            work = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stderr.strip()[5:]
            headers.mkdir(parents=True, exist_ok=True)
            shutil.copy(Path(work, "b001/go_asm.h"), headers)
            shutil.rmtree(work)
        files.append((str(path), package, str(headers)))
    return files


def snippet_rows(arch: str, scratch: Path) -> Iterator[Row]:
    env, numbers, source = {"GOARCH": arch}, itertools.count(0, 7), scratch / "f.s"
    source.write_text(function(arch, 10, numbers), encoding="utf-8")
    theirs = process(go_asm(scratch, "-p", "p", source), env=env, repeats=20)
    texts = iter([function(arch, 10, numbers).split("\n", 1)[1] for _ in range(300)])
    ours = fastest(lambda: gotool.assemble(next(texts), arch=arch), repeats=3, calls=100)
    yield Row(f"`gotool.assemble`, a new ten-line snippet, {arch}", ours, "starting Go's asm", theirs)
    if arch == "arm64":
        yield Row("`gotool asm` on that, whole process", process([GOTOOL, "asm", source], env=env), "Go's asm", theirs)


def library_rows(arch: str, scratch: Path) -> Iterator[Row]:
    files = library(arch, scratch)
    defines = [f"-D={name}" for name in backend(arch).predefined_macros()]

    def go() -> None:
        for path, package, headers in files:
            command = go_asm(scratch, "-p", package, "-I", headers, "-I", goroot() / "pkg/include", *defines, path)
            subprocess.run(list(map(str, command)), env={"GOOS": "linux", "GOARCH": arch}, check=True)

    ours = process([sys.executable, "-c", _LIBRARY, arch, *itertools.chain(*files)])
    job = f"The standard library's {len(files)} files in one new process, {arch}"
    yield Row(job, ours, "Go's asm, a process a file", fastest(go))


def large_rows(scratch: Path) -> Iterator[Row]:
    source, env = scratch / "large_arm64.s", {"GOARCH": "arm64"}
    for size in (20_000, 200_000):
        source.write_text(function("arm64", size, itertools.count()), encoding="utf-8")
        ours = process([GOTOOL, "asm", "-o", scratch / "large.o", source], repeats=2)
        theirs = process(go_asm(scratch, "-p", "p", source), env=env, repeats=2)
        yield Row(f"`gotool asm -o`, a function of {size:,} instructions", ours, "Go's asm", theirs)


def disassembly_rows(scratch: Path) -> Iterator[Row]:
    source = goroot() / "src/crypto/internal/fips140/nistec/p256_asm_arm64.s"
    subprocess.run(
        list(map(str, go_asm(scratch, "-p", "p", "-I", goroot() / "pkg/include", source))),
        env={"GOARCH": "arm64"},
        check=True,
    )
    theirs = process(["go", "tool", "objdump", scratch / "out.o"])
    yield Row(
        "`gotool objdump` on P-256, from source", process([GOTOOL, "objdump", source]), "`go tool objdump`", theirs
    )


def executable_rows(scratch: Path) -> Iterator[Row]:
    for arch in ("arm64", "ppc64le"):  # loong64 links no generic block function
        program, env = scratch / f"sha256_{arch}.test", {**os.environ, "GOOS": "linux", "GOARCH": arch}
        subprocess.run(["go", "test", "-c", "-o", program, "crypto/sha256"], env=env, check=True)
        for job, pattern in ("one function", r"sha256\.blockGeneric$"), ("the runtime", r"^runtime\."):
            if job == "one function" or arch == "arm64":
                theirs = process(["go", "tool", "objdump", "-s", pattern, program])
                ours = process([GOTOOL, "objdump", "-s", pattern, program])
                yield Row(f"`gotool objdump -s`, {job} of a test binary, {arch}", ours, "`go tool objdump -s`", theirs)


def native_rows(scratch: Path) -> Iterator[Row]:
    """There is no peer: Go has no such tool, and GNU's assembler gives bytes, not Go's syntax."""
    line = "umull v0.8h, v1.8b, v2.8b"
    yield Row("`gotool asm --native`, one line", process([GOTOOL, "asm", "--arch", "arm64", "--native", "-c", line]))
    lines = [f"umull v{n % 32}.8h, v{n // 32}.8b, v2.8b" for n in range(300)]
    cost = fastest(lambda: gotool.assemble(lines.pop(), arch="arm64", native=True), repeats=3, calls=100)
    yield Row("`gotool.assemble(native=True)`, a new line", cost)
    code = gotool.assemble(goroot() / "src/crypto/internal/fips140/nistec/p256_asm_arm64.s").code
    lines = [each.native for each in gotool.disassemble(code, arch="arm64")]
    (scratch / "p256.S").write_text("\n".join(lines))
    ours = process([GOTOOL, "asm", "--arch", "arm64", "--native", scratch / "p256.S"], repeats=2)
    yield Row(f"`gotool asm --native`, the {len(lines):,} instructions of P-256", ours)
    yield Row("`gotool forms`, one mnemonic", process([GOTOOL, "forms", "--arch", "arm64", "MOVD"]))
    yield Row("`gotool forms`, all of arm64's", process([GOTOOL, "forms", "--arch", "arm64", "*"], repeats=1))


def rows(scratch: Path) -> Iterator[Row]:
    for arch in ARCHES:
        yield from snippet_rows(arch, scratch)
    for arch in ARCHES:
        yield from library_rows(arch, scratch)
    yield from large_rows(scratch)
    yield from disassembly_rows(scratch)
    yield from executable_rows(scratch)
    yield from native_rows(scratch)
