"""Times gotool's zip reader beside Go's archive/zip and Python's zipfile, each inside its own running process.

    python benchmarks/zip_jobs.py [--million]

Needs Go on PATH. The archives are made afresh in a temporary folder.
"""

import argparse
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import gotool

REPEATS = 7
Row = tuple[str, float, float, float]  # the job, and the seconds of gotool, Go and zipfile


def fastest(work: Callable[[], object], repeats: int = REPEATS) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def write_entries(path: Path, count: int) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(count):
            archive.writestr(f"example.com/module@v1.0.0/package{number // 100}/file_{number}.go", b"package p\n")


def write_go_sources(path: Path) -> None:
    goroot = Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted((goroot / "src").rglob("*")):
            archive.write(file, file.relative_to(goroot))


def measure(label: str, job: str, path: Path, peer: Path) -> Row:
    with gotool.open_zip(path) as archive:
        last = archive[-1].name

    def ours() -> object:
        with gotool.open_zip(path) as archive:
            return {"list": archive.names, "find": lambda: archive.read(last), "verify": archive.verify}[job]()

    def pythons() -> object:
        with zipfile.ZipFile(path) as archive:
            return {"list": archive.namelist, "find": lambda: archive.read(last), "verify": archive.testzip}[job]()

    go = float(subprocess.check_output([peer, job, path, str(REPEATS)]))
    return label, fastest(ours), go, fastest(pythons, 2)


def rows(counts: tuple[int, ...] = (100_000,)) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path, peer = Path(folder, "input.zip"), Path(folder, "peer.exe")
        subprocess.run(["go", "build", "-o", peer, Path(__file__).with_name("zip_peer.go")], check=True)
        for count in counts:
            write_entries(path, count)
            yield measure(f"Open and list {count:,} entries", "list", path, peer)
            yield measure(f"Open and read one of {count:,}", "find", path, peer)
        write_go_sources(path)
        yield measure("Verify Go's source tree", "verify", path, peer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--million", action="store_true", help="also time an archive of a million entries")
    counts = (100_000, 1_000_000) if parser.parse_args().million else (100_000,)
    print("| Job | gotool | Go's archive/zip | zipfile |\n| --- | --- | --- | --- |")
    for label, ours, *peers in rows(counts):
        cells = [f"{seconds * 1e3:.0f} ms ({seconds / ours:.1f} times)" for seconds in peers]
        print(f"| {label} | {ours * 1e3:.1f} ms | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
