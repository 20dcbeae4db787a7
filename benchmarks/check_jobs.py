"""Type checking."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from measure import GOTOOL, Row, fastest, goroot, process

import gotool

CHECK, VET = [GOTOOL, "check"], ["go", "vet", "."]
_SMALL = """package p

import ("fmt"; "strings")

func Shout(words []string) (n int) {
	for _, word := range words {
		written, _ := fmt.Println(strings.ToUpper(word))
		n += written
	}
	return n
}
"""
_TEN_LINES = """func f%d(a, b int) int {
	x := a + b*3
	if x > 3 {
		return x
	}
	for i := range a {
		x += i
	}
	return x
}
"""


def module(folder: Path, files: dict[str, str]) -> Callable[[], None]:
    """Write a package, and return a function that edits it."""
    folder.mkdir()
    for name, text in {**files, "go.mod": "module p\n\ngo 1.27\n"}.items():
        (folder / name).write_text(text, encoding="utf-8")

    def edit() -> None:
        with (folder / max(files, key=lambda name: len(files[name]))).open("a", encoding="utf-8") as file:
            file.write(f"\nconst edit{time.time_ns()} = 1\n")

    return edit


def forget(folder: Path | str) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def edit_rows(peer: Path, scratch: Path) -> Iterator[Row]:
    sources = [path for path in (goroot() / "src/encoding/xml").glob("*.go") if not path.name.endswith("_test.go")]
    folder = scratch / "xml"
    edit = module(folder, {path.name: path.read_text(encoding="utf-8") for path in sources})
    subprocess.run(CHECK, cwd=folder, check=True)  # so that the peak memory is a warm run's too
    ours, types, vet = (process(command, cwd=folder, before=edit) for command in (CHECK, [peer], VET))
    yield Row("`gotool check` on encoding/xml after an edit", ours, "go/types, importing source", types)
    yield Row("The same", ours, "`go vet`, warm", vet)
    built, go_build = (process(command, cwd=folder, before=edit) for command in ([*CHECK, "--build"], ["go", "build"]))
    yield Row("The same, with `--build`", built, "`go build`, warm", go_build)
    cold = process(CHECK, cwd=folder, before=lambda: forget(os.environ["GOTOOL_CACHE"]), repeats=3)
    yield Row("The same, with gotool's cache empty", cold, "go/types, importing source", types)
    without_go = process(CHECK, cwd=folder, before=edit, env={"PATH": "", "GOROOT": ""})
    yield Row("The same, with no Go installed", without_go, "`go vet`", vet)


def with_tests_rows(scratch: Path) -> Iterator[Row]:
    """`go vet` takes a package's tests too."""
    sources = [path for path in (goroot() / "src/encoding/xml").glob("*.go") if not path.name.startswith("example")]
    folder = scratch / "xml-with-tests"
    edit = module(folder, {path.name: path.read_text(encoding="utf-8") for path in sources})
    time.sleep(2)  # both tools distrust the times of files that are younger
    commands = [*CHECK, "--tests"], VET
    ours, theirs = (process(command, cwd=folder) for command in commands)
    yield Row("`gotool check --tests` on encoding/xml, unchanged", ours, "`go vet`, warm", theirs)
    ours, theirs = (process(command, cwd=folder, before=edit) for command in commands)
    yield Row("The same, after an edit", ours, "`go vet`, warm", theirs)


def size_rows(peer: Path, scratch: Path) -> Iterator[Row]:
    module(scratch / "small", {"p.go": _SMALL})
    ours = fastest(lambda: gotool.check(source=_SMALL), calls=10)
    theirs = process([peer], cwd=scratch / "small")
    yield Row("`gotool.check` on ten lines that import fmt", ours, "starting go/types, importing source", theirs)
    ours, theirs = process([*CHECK, "-c", "http.Server"]), process(["go", "doc", "net/http.Server"])
    yield Row("`gotool check -c http.Server`", ours, "`go doc`", theirs)
    for path in (scratch / "small/p.go", goroot() / "src/net/http/server.go"):
        ours, theirs = fastest(partial(gotool.parse, path)), process([goroot() / "bin/gofmt", path])
        yield Row(f"`gotool.parse` on {path.stat().st_size:,} bytes", ours, "starting gofmt", theirs)
    for lines in (10_000, 100_000):
        folder = scratch / f"lines{lines}"
        edit = module(folder, {"p.go": "package p\n" + "".join(_TEN_LINES % n for n in range(lines // 10))})
        ours, theirs = (process(command, cwd=folder, before=edit, repeats=3) for command in (CHECK, [peer]))
        yield Row(f"`gotool check` on a file of {lines:,} lines, with no imports", ours, "go/types", theirs)


def library_row(scratch: Path) -> Row:
    """`go vet` takes minutes here, so it runs only once. It takes test files too, and so gotool is given those."""
    command = [*CHECK, "--tests", "./...", "vendor/..."]
    ours = process(command, cwd=goroot() / "src", before=lambda: forget(os.environ["GOTOOL_CACHE"]), repeats=1)
    env = {**os.environ, "CGO_ENABLED": "0", "GOCACHE": str(scratch / "empty-go-cache")}
    theirs = fastest(lambda: subprocess.run(["go", "vet", "std"], env=env, check=True), repeats=1)
    return Row("All of the standard library with its tests, caches empty", ours, "`go vet std`", theirs)


def rows(scratch: Path) -> Iterator[Row]:
    peer = scratch / "check_peer"
    subprocess.run(["go", "build", "-o", peer, Path(__file__).with_name("check_peer.go")], check=True)
    yield from edit_rows(peer, scratch)
    yield from with_tests_rows(scratch)
    yield from size_rows(peer, scratch)
    yield library_row(scratch)
