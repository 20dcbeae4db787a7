"""Running Go's tests."""

import itertools
import json
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import GOTOOL, Cost, Row, fastest, goroot, process
from run_jobs import QEMU

import gotool

ARCHES = ("arm64", "ppc64le", "loong64")
_PEER = "`go test` under qemu, with no guards"


def chacha20(folder: Path) -> None:
    """A module with Go's vendored ChaCha20, and a test of every length against the generic code."""
    vendor = goroot() / "src/vendor/golang.org/x"
    for name in ("crypto/chacha20", "crypto/internal/alias"):
        shutil.copytree(vendor / name, folder / name.removeprefix("crypto/"), copy_function=shutil.copyfile)
    (folder / "go.mod").write_text("module golang.org/x/crypto\n\ngo 1.24\n", encoding="utf-8")
    test = """package chacha20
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
"""
    (folder / "chacha20/lengths_test.go").write_text(test, encoding="utf-8")


def rows(scratch: Path) -> Iterator[Row]:
    chacha20(scratch)
    folder, numbers = scratch / "chacha20", itertools.count()

    def edit() -> None:
        """So that no cache can answer."""
        for path in folder.glob("*.s"):
            with path.open("a", encoding="utf-8") as file:
                file.write(f"GLOBL edited{next(numbers)}<>(SB), 8, $8\n")

    rebuilt = {}
    for arch in ("arm64", "ppc64le"):
        peer = ["go", "test", "-exec", f"qemu-{QEMU[arch]}", "."]
        rebuilt[arch] = process(peer, cwd=folder, env={"GOARCH": arch}, before=edit, repeats=5)
        ours = process([GOTOOL, "test", "--arch", arch], cwd=folder, before=edit, repeats=5)
        yield Row(f"Edit ChaCha20's assembly, then `gotool test`, {arch}", ours, _PEER, rebuilt[arch])
    in_python = fastest(lambda: gotool.test(folder, arch="arm64"), repeats=3, before=edit)
    yield Row("`gotool.test` on that, arm64", in_python, "the same", rebuilt["arm64"])
    for arch, theirs in rebuilt.items():
        command = [GOTOOL, "test", "--arch", arch, "--mutate", "--json"]
        mutants = json.loads(subprocess.check_output(command, cwd=folder))["mutants"]
        tried = sum(each["status"] != "not-reached" for each in mutants)
        each = Cost(process(command, cwd=folder, repeats=1).seconds / tried)
        yield Row(f"`gotool test --mutate` on that, {arch}: one of {tried} mutants", each, "a rebuild", theirs)
    for package, arch in itertools.product(("encoding/hex", "strconv"), ARCHES):
        program = scratch / re.sub(r"\W", "-", f"{package}-{arch}")
        process(["go", "test", "-c", "-o", program, package], env={"GOARCH": arch}, repeats=1)
        options = {"cwd": goroot() / "src" / package, "repeats": 3}
        arguments = [program, "-test.short", "-test.skip=Inlining"]
        theirs = process([f"qemu-{QEMU[arch]}", *arguments], **options)  # type: ignore[arg-type]
        ours = process([GOTOOL, "exec", *arguments], **options)  # type: ignore[arg-type]
        yield Row(f"`gotool exec`, the tests of `{package}`, {arch}", ours, "qemu", theirs)
