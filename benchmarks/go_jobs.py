"""Running Go."""

import itertools
import shutil
from collections.abc import Iterator
from pathlib import Path

from measure import ARCHES, GOTOOL, ROOT, Row, fastest, goroot, process
from run_jobs import QEMU

import gotool

_DATA = bytes(1 << 20)


def edit_row(scratch: Path, arch: str) -> Row:
    folder = shutil.copytree(ROOT / "testdata/primes", scratch / arch)
    text, numbers = (folder / "primes.go").read_text(), itertools.count(1001)

    def edit() -> None:
        (folder / "primes.go").write_text(text.replace("1000", str(next(numbers))))

    options = {"cwd": folder, "env": {"GOARCH": arch}, "before": edit}
    theirs = process(["go", "run", "-exec", f"qemu-{QEMU[arch]}", "."], **options)
    ours = process([GOTOOL, "run", ".", "main"], **options)
    return Row(f"Edit a Go file, then `gotool run`, {arch}", ours, "`go run` under qemu", theirs)


def fallback_row(name: str, package: str, function: str, arch: str) -> Row:
    once, path = gotool.Conditions(guard="end"), goroot() / "src" / package
    ours, theirs = (gotool.load(path, arch=arch, tags=tags, time_limit=None)[function] for tags in ("purego", ""))
    costs = [fastest(lambda each=each: each.call([_DATA], once), repeats=3) for each in (ours, theirs)]
    return Row(f"{name} of 1 MB by its compiled fallback, {arch}", costs[0], "its assembly", costs[1])


def rows(scratch: Path) -> Iterator[Row]:
    yield from (edit_row(scratch, arch) for arch in ARCHES)
    for name, package, function in ("MD5", "crypto/md5", "Sum"), ("SHA-256", "crypto/sha256", "Sum256"):
        yield from (fallback_row(name, package, function, arch) for arch in ARCHES)
