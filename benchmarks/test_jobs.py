"""Running Go's tests."""

import itertools
import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measure import ARCHES, GOTOOL, Cost, Row, fastest, goroot, process
from run_jobs import QEMU

import gotool

_PEER = "`go test` under qemu, with no guards"
#: Go's vendored packages have no tests. Each of these compares every length with the generic code.
_TESTS = {
    "chacha20": """package chacha20
import ("bytes"; "testing")
func TestLengths(t *testing.T) {
	key := []byte("0123456789abcdefghijklmnopqrstuv")
	for n := 0; n <= 1024; n += 8 {
		a, _ := NewUnauthenticatedCipher(key, key[8:20])
		b, data := *a, bytes.Repeat(key, 40)
		got, want := make([]byte, n), make([]byte, len(data))
		a.XORKeyStream(got, data[:n])
		if b.xorKeyStreamBlocksGeneric(want, data); !bytes.Equal(got, want[:n]) { t.Fatal(n) }
	}
}
""",
    "internal/poly1305": """package poly1305
import ("bytes"; "testing")
func TestLengths(t *testing.T) {
	key := [32]byte([]byte("0123456789abcdefghijklmnopqrstuv"))
	for n := 0; n <= 1024; n += 8 {
		var got, want [16]byte
		data := bytes.Repeat(key[:], 40)[:n]
		Sum(&got, data, &key)
		if sumGeneric(&want, data, &key); got != want { t.Fatal(n) }
	}
}
""",
}
#: Tests that start `go`, and the five of math/big that take 30 of its 35 seconds under qemu.
_LEFT_OUT = "Inlining|Linker|Escape|^Test(AddVV|SubVV|AddMulVVWW|MulAddVWW|NatDiv)$"
_EDITS = itertools.count()


def vendored(folder: Path) -> None:
    """A module with Go's vendored ChaCha20 and Poly1305."""
    vendor = goroot() / "src/vendor/golang.org/x/crypto"
    for name in (*_TESTS, "internal/alias"):
        shutil.copytree(vendor / name, folder / name, copy_function=shutil.copyfile)
    (folder / "go.mod").write_text("module golang.org/x/crypto\n\ngo 1.24\n", encoding="utf-8")
    for name, text in _TESTS.items():
        (folder / name / "lengths_test.go").write_text(text, encoding="utf-8")


def edit(folder: Path) -> None:
    """So that no cache can answer."""
    for path in folder.glob("*.s"):
        with path.open("a", encoding="utf-8") as file:
            file.write(f"GLOBL edited{next(_EDITS)}<>(SB), 8, $8\n")


def under_qemu(arch: str) -> list[str]:
    return ["go", "test", "-exec", f"qemu-{QEMU[arch]}", "."]


def edited(scratch: Path) -> Iterator[Row]:
    vendored(scratch)
    for arch in ARCHES:
        name, path = ("Poly1305", "internal/poly1305") if arch == "loong64" else ("ChaCha20", "chacha20")
        options = {"cwd": scratch / path, "before": partial(edit, scratch / path), "repeats": 5}
        theirs = process(under_qemu(arch), env={"GOARCH": arch}, **options)  # type: ignore[arg-type]
        ours = process([GOTOOL, "test", "--arch", arch], **options)  # type: ignore[arg-type]
        yield Row(f"Edit {name}'s assembly, then `gotool test`, {arch}", ours, _PEER, theirs)
        if arch == "arm64":
            call = partial(gotool.test, scratch / path, arch=arch)
            yield Row(
                "`gotool.test` on that", fastest(call, 3, before=partial(edit, scratch / path)), "the same", theirs
            )
        command = [GOTOOL, "test", "--arch", arch, "--mutate", "--json"]
        started = time.perf_counter()
        mutants = json.loads(subprocess.check_output(command, cwd=scratch / path))["mutants"]
        tried = sum(each["status"] != "not-reached" for each in mutants)
        each = Cost((time.perf_counter() - started) / tried)
        yield Row(f"`gotool test --mutate` on that: one of {tried} mutants", each, "a rebuild", theirs)


def real_suite(package: str, arch: str, repeats: int) -> Row:
    """Go's own tests of a package. Its files cannot be edited, so a new flag each time has it assembled again."""
    flags, folder = ["-short", f"-skip={_LEFT_OUT}"], goroot() / "src" / package

    def cost(*command: object) -> Cost:
        def run(*more: str) -> None:
            words = [*map(str, command), *flags, *more, f"-asmflags=-D=EDITED{time.time_ns()}"]
            environment = {**os.environ, "GOARCH": arch, "CGO_ENABLED": "0"}
            done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, check=False)
            assert done.stdout.startswith(b"ok"), done

        run("-run=NatMul")  # It warms the caches.
        return fastest(run, repeats)

    theirs = cost(*under_qemu(arch), "-count=1")
    return Row(f"Go's own tests of `{package}`, assembled anew, {arch}", cost(GOTOOL, "test", "--"), _PEER, theirs)


def executed(scratch: Path, package: str, arch: str, repeats: int) -> Row:
    program = scratch / re.sub(r"\W", "-", f"{package}-{arch}")
    environment = {**os.environ, "GOARCH": arch, "CGO_ENABLED": "0"}
    subprocess.run(["go", "test", "-c", "-o", program, package], env=environment, check=True)
    options = {"cwd": goroot() / "src" / package, "repeats": repeats}
    arguments = [program, "-test.short", "-test.skip=Inlining"]
    theirs = process([f"qemu-{QEMU[arch]}", *arguments], **options)  # type: ignore[arg-type]
    ours = process([GOTOOL, "exec", *arguments], **options)  # type: ignore[arg-type]
    return Row(f"`gotool exec`, the tests of `{package}`, {arch}", ours, "qemu", theirs)


def rows(scratch: Path) -> Iterator[Row]:
    yield from edited(scratch)
    yield from (real_suite("crypto/md5", arch, repeats=3) for arch in ARCHES)
    yield real_suite("math/big", "arm64", repeats=1)
    yield from (executed(scratch, "encoding/hex", arch, repeats=3) for arch in ARCHES)
    yield from (executed(scratch, "strconv", arch, repeats=1) for arch in ("arm64", "loong64"))
    yield executed(scratch, "math/rand/v2", "ppc64le", repeats=1)
