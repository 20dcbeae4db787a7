"""Reading zip archives."""

import functools
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from measure import GOTOOL, Cost, Row, fastest, goroot, process

import gotool

_REPEATS = 7


def write_entries(path: Path, count: int) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(count):
            archive.writestr(f"example.com/module@v1.0.0/package{number // 100}/file_{number}.go", b"package p\n")


def write_go_sources(path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted((goroot() / "src").rglob("*")):
            archive.write(file, file.relative_to(goroot()))


def in_process(label: str, job: str, path: Path, peer: Path, targets: tuple[int | None, int | None]) -> Iterator[Row]:
    """One job beside Go's archive/zip and Python's zipfile. Each opens the archive afresh."""
    with gotool.open_zip(path) as archive:
        last = archive[-1].name

    def ours() -> object:
        with gotool.open_zip(path) as archive:
            return {"list": archive.names, "find": lambda: archive.read(last), "verify": archive.verify}[job]()

    def pythons() -> object:
        with zipfile.ZipFile(path) as archive:
            return {"list": archive.namelist, "find": lambda: archive.read(last), "verify": archive.testzip}[job]()

    cost = fastest(ours, _REPEATS)
    go = Cost(float(subprocess.check_output([peer, job, path, str(_REPEATS)])))
    yield Row(label, cost, "Go's archive/zip", go, targets[0])
    yield Row(label, cost, "`zipfile`", fastest(pythons, 2), targets[1])


def commands(path: Path, out: Path) -> Iterator[Row]:
    """Whole processes, beside Info-ZIP's where that is installed, and else beside Python's."""
    timed = functools.partial(process, repeats=3, before=lambda: shutil.rmtree(out, ignore_errors=True))
    member = "src/fmt/print.go"
    ours = {"list": [], "cat": [member], "verify": [], "extract": ["-d", out], "hash": []}
    if shutil.which("unzip"):
        peer, program = "`unzip`", ["unzip"]
        theirs = {"list": ["-l"], "cat": ["-p", member], "verify": ["-tq"], "extract": ["-q", "-d", out]}
    else:
        peer, program = "`python -m zipfile`", [sys.executable, "-m", "zipfile"]
        theirs = {"list": ["-l"], "verify": ["-t"], "extract": ["-e", out]}
    for action, arguments in ours.items():
        row = Row(f"`gotool zip {action}` on Go's source tree", timed([GOTOOL, "zip", action, path, *arguments]))
        if action in theirs:
            flag, *rest = theirs[action]
            row.peer, row.theirs = peer, timed([*program, flag, path, *rest])
        yield row


def rows(scratch: Path) -> Iterator[Row]:
    path, peer = scratch / "input.zip", scratch / "peer.exe"
    subprocess.run(["go", "build", "-o", peer, Path(__file__).with_name("zip_peer.go")], check=True)
    write_entries(path, 100_000)
    yield from in_process("Open and list 100,000 entries", "list", path, peer, (2, 15))
    yield from in_process("Open them and read one", "find", path, peer, (None, None))
    write_entries(path, 1_000_000)
    yield from in_process("Open and list a million entries", "list", path, peer, (None, None))
    write_go_sources(path)
    yield from in_process("Verify an archive of Go's source tree", "verify", path, peer, (2, None))
    yield from commands(path, scratch / "out")
