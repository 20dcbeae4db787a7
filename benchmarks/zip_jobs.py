"""Reading zip archives."""

import functools
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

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


def in_process(label: str, job: str, path: Path, peer: Path) -> Iterator[Row]:
    """One job beside Go's archive/zip and Python's zipfile. Each opens the archive afresh."""
    with gotool.open_zip(path) as archive:
        last = archive[-1].name

    def ours() -> object:
        with gotool.open_zip(path) as archive:
            jobs = {"list": archive.names, "find": lambda: archive.read(last), "verify": archive.verify}
            return (jobs | {"walk": lambda: sum(map(len, archive.iter_names()))})[job]()

    def pythons() -> object:
        with zipfile.ZipFile(path) as archive:
            jobs = {"list": archive.namelist, "find": lambda: archive.read(last), "verify": archive.testzip}
            return (jobs | {"walk": lambda: sum(map(len, archive.namelist()))})[job]()

    cost = fastest(ours, _REPEATS)
    go = Cost(float(subprocess.check_output([peer, job, path, str(_REPEATS)])))
    yield Row(label, cost, "Go's archive/zip", go)
    yield Row(label, cost, "`zipfile`", fastest(pythons, 2))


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


def nested(inner: Path, outer: Path) -> Row:
    """Reads members of an archive that is itself a compressed member, in an order that keeps going back."""
    with zipfile.ZipFile(outer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(inner, "inner.zip")
    with gotool.open_zip(inner) as archive:
        names = archive.names()[:: -len(archive) // 20]

    def read(open_archive: Callable[[Any], Any]) -> object:
        with open_archive(outer) as archive, archive.open("inner.zip") as member, open_archive(member) as within:
            return [within.read(name) for name in names]

    ours, theirs = fastest(lambda: read(gotool.open_zip), 3), fastest(lambda: read(zipfile.ZipFile), 2)
    return Row(f"Read {len(names)} members of a nested archive, backwards", ours, "`zipfile`", theirs)


def before_tagging(package: str, scratch: Path) -> Iterator[Row]:
    """A repository made of part of Go's source. Without gotool, one tags it and has `go` fetch the tag."""
    root, cache, module = scratch / package.replace("/", "-"), scratch / "modules", "example.com/m.git"
    shutil.copytree(goroot() / "src" / package, root, ignore=shutil.ignore_patterns("go.mod"))
    (root / "go.mod").write_text(f"module {module}\n")
    git = ["git", "-C", str(root), "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    for arguments in ["init"], ["add", "-A"], ["commit", "-m", "all"], ["tag", "v1.0.0"]:
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    local = {"GIT_CONFIG_KEY_0": f"url.{root.as_uri()}.insteadOf", "GIT_CONFIG_VALUE_0": "https://example.com/m"}
    local |= {"GIT_CONFIG_COUNT": "1", "GIT_ALLOW_PROTOCOL": "file", "GOINSECURE": "example.com"}
    local |= {"GOPROXY": "direct", "GOSUMDB": "off", "GOMODCACHE": str(cache)}
    download = ["go", "mod", "download", "-modcacherw", f"{module}@v1.0.0"]
    go = process(download, repeats=3, cwd=scratch, env=local, before=lambda: shutil.rmtree(cache, ignore_errors=True))

    def in_python() -> str:
        with gotool.open_module(root, "v1.0.0") as opened:
            return opened.hash()

    what, peer = f"a repository of `{package}`", "`go mod download`"
    for action in ["hash", "--version", "v1.0.0"], ["verify", "--module"]:
        yield Row(f"`gotool zip {action[0]}` on {what}", process([GOTOOL, "zip", *action, root], repeats=3), peer, go)
    yield Row(f"`open_module(...).hash()` on {what}", fastest(in_python, 3), peer, go)
    packed = cache / "cache/download" / module / "@v/v1.0.0.zip"
    yield Row(f"`gotool zip diff` of its zip and {what}", process([GOTOOL, "zip", "diff", packed, root], repeats=3))


def rows(scratch: Path) -> Iterator[Row]:
    path, peer = scratch / "input.zip", scratch / "peer.exe"
    subprocess.run(["go", "build", "-o", peer, Path(__file__).with_name("zip_peer.go")], check=True)
    write_entries(path, 100_000)
    yield from in_process("Open and list 100,000 entries", "list", path, peer)
    yield from in_process("Open them and go through `iter_names()`", "walk", path, peer)
    yield from in_process("Open them and read one", "find", path, peer)
    write_entries(path, 1_000_000)
    yield from in_process("Open and list a million entries", "list", path, peer)
    write_go_sources(path)
    yield from in_process("Verify an archive of Go's source tree", "verify", path, peer)
    yield from commands(path, scratch / "out")
    yield nested(path, scratch / "outer.zip")
    for package in ("encoding/xml", "crypto") if shutil.which("git") else ():
        yield from before_tagging(package, scratch)
