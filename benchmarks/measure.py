"""Timing that the groups of jobs share. A group is a module `*_jobs.py` whose `rows(scratch)` yields `Row`s."""

import functools
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GOTOOL = Path(sys.executable).with_name("gotool")
ARCHES = ("arm64", "ppc64", "ppc64le", "loong64")

# A child's peak memory starts at its parent's, so a command is started from a process that is as small as can be.
_PEAK_OF = """import os, sys
pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, 1, 0)])
print(os.wait4(pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024))"""


@dataclass
class Cost:
    seconds: float
    peak_bytes: int = 0  # known for whole processes only

    def __str__(self) -> str:
        scale, unit = next(pair for pair in ((1, "s"), (1e-3, "ms"), (0, "µs")) if self.seconds >= pair[0])
        memory = f", {self.peak_bytes / 2**20:.0f} MB" if self.peak_bytes else ""
        return f"{self.seconds / (scale or 1e-6):.3g} {unit}{memory}"


@dataclass
class Row:
    job: str
    ours: Cost
    peer: str = ""
    theirs: Cost | None = None

    def __str__(self) -> str:
        if not self.theirs:
            return f"| {self.job} | {self.ours} | | |"
        ratio = self.theirs.seconds / self.ours.seconds
        return f"| {self.job} | {self.ours} | {self.peer}: {self.theirs} | {ratio:.2f} |"


def fastest(work: Callable[[], object], repeats: int = 7, calls: int = 1, before: Callable[[], object] = int) -> Cost:
    """The least time of several, for one call. `before` is not timed."""
    times = []
    for _ in range(repeats):
        before()
        start = time.perf_counter()
        for _ in range(calls):
            work()
        times.append((time.perf_counter() - start) / calls)
    return Cost(min(times))


def process(
    command: Sequence[object],
    *,
    repeats: int = 7,
    before: Callable[[], object] = int,
    cwd: Path | None = None,
    env: Mapping[str, object] | None = None,
    status: int = 0,
) -> Cost:
    """A whole process. One more run comes first, to find its peak memory and to warm caches."""
    words = [str(word) for word in command]
    environment = {**os.environ, "CGO_ENABLED": "0", **{name: str(value) for name, value in (env or {}).items()}}
    run = functools.partial(subprocess.run, cwd=cwd, env=environment, stderr=subprocess.PIPE, check=False)

    def work() -> None:
        done = run(words, stdout=subprocess.DEVNULL)
        if done.returncode != status:
            sys.exit(f"{' '.join(words)}: exit status {done.returncode}\n{done.stderr.decode()}")

    before()
    peak = int(run([sys.executable, "-S", "-c", _PEAK_OF, *words], stdout=subprocess.PIPE).stdout)
    return Cost(fastest(work, repeats, before=before).seconds, peak)


@functools.cache
def goroot() -> Path:
    return Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip())
