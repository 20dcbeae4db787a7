"""Vetting and verifying."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from measure import GOTOOL, ROOT, Cost, Row, fastest, goroot, process
from run_jobs import QEMU
from test_jobs import vendored

import gotool

ARCHES = ("arm64", "ppc64le", "loong64")  # verify also takes ppc64, which shares its source with ppc64le
#: What a maintainer would write instead. It has no guards, and so finds only wrong results.
_TEST = """package bytesum
import "testing"
func TestLengths(t *testing.T) {
	for n := 0; n <= 260; n++ {
		p, q, want := make([]byte, n), make([]byte, n), uint64(0)
		for i := range p { p[i] = byte(7*i); want += uint64(p[i]) }
		Xor(q, p, q); Xor2(q, q, p)
		if Sum(p) != want || Sum2(p) != want || Sum3(q) != 0 { t.Fail() }
	}
}
"""
_TEST_OF_ONE = """func TestSum(t *testing.T) {
	for n := 0; n <= 260; n++ {
		p := make([]byte, n)
		for i := range p { p[i] = byte(7*i) }
		if Sum(p) != SumGeneric(p) { t.Fail() }
	}
}
"""
_TWINS = """package bytesum
func SumGeneric(p []byte) (sum uint64) {
	for _, b := range p { sum += uint64(b) }
	return
}
func XorGeneric(dst, a, b []byte) {
	for i := range dst { dst[i] = a[i] ^ b[i] }
}
"""


def five_functions(folder: Path) -> None:
    """The example's two functions, and three copies of them."""
    shutil.copytree(ROOT / "testdata/bytesum", folder)
    for path in folder.glob("*.s"):
        text = path.read_text(encoding="utf-8")
        _, first, second = text.split("TEXT ")
        copies = (first.replace("·Sum", "·Sum2"), first.replace("·Sum", "·Sum3"), second.replace("·Xor", "·Xor2"))
        path.write_text("TEXT ".join([text, *copies]), encoding="utf-8")
    with (folder / "bytesum.go").open("a", encoding="utf-8") as file:
        file.write("func Sum2(p []byte) uint64\nfunc Sum3(p []byte) uint64\nfunc Xor2(dst, a, b []byte)\n")
    (folder / "bytesum_test.go").write_text(_TEST, encoding="utf-8")


def _with_twin(folder: Path) -> None:
    """The example, with a twin in Go for its own two functions."""
    five_functions(folder)
    (folder / "twins.go").write_text(_TWINS, encoding="utf-8")


def _lengthen(paths: Iterable[Path], function: str = r"\w+") -> None:
    """Put one more instruction into some functions, so that no cache has their verdicts."""
    for path in paths:
        no_op = "OR R4, R4" if "ppc64" in path.name else "NOOP"
        text = re.sub(rf"(?m)^TEXT ·{function}\(.*\n", rf"\g<0>\t{no_op}\n", path.read_text(encoding="utf-8"))
        path.write_text(text, encoding="utf-8")


def _forget_verdicts() -> None:
    shutil.rmtree(Path(os.environ["GOTOOL_CACHE"], "verdicts"), ignore_errors=True)


def _batches(folder: Path) -> Row:
    """The cost of a further call is the difference between a long search and a short one."""
    work = partial(gotool.verify, folder, arch="arm64", functions="Sum", jobs=1)
    few, many = (fastest(partial(work, calls=calls), 3, before=_forget_verdicts) for calls in (10_000, 510_000))
    each = Cost((many.seconds - few.seconds) / 500_000)
    return Row("One guarded call of `Sum` on 16 to 256 bytes, compared with its twin", each)


def _edit_and_verify(folder: Path) -> Iterator[Row]:
    """ChaCha20 for arm64. Its twin is reached through the package's constructor."""
    vendored(folder)
    source = folder / "chacha20/chacha_arm64.s"
    edit = partial(_lengthen, [source])
    options = {"cwd": source.parent, "env": {"GOARCH": "arm64"}, "before": edit, "repeats": 3}
    go_test = process(["go", "test", "-exec", f"qemu-{QEMU['arm64']}", "."], **options)
    ours = process([GOTOOL, "verify"], **options)
    yield Row("Edit ChaCha20, then `gotool verify` it with its twin", ours, "`go test` under qemu", go_test)


def _edit_one_of_many(folder: Path) -> Iterator[Row]:
    """Forty copies of the example's `Sum` for arm64, each with a twin and a test."""
    folder.mkdir()
    head, body, _ = (ROOT / "testdata/bytesum/bytesum_arm64.s").read_text(encoding="utf-8").split("TEXT ")
    names, twin = [f"Sum{number}x" for number in range(40)], _TWINS.split("func ")[1]
    declared = (f"func {name}(p []byte) uint64\nfunc {twin.replace('Sum', name)}" for name in names)
    tests = (_TEST_OF_ONE.replace("Sum", name) for name in names)
    files = {
        "go.mod": "module sums\n\ngo 1.24\n",
        "sums_arm64.s": "TEXT ".join([head, *(body.replace("·Sum", f"·{name}") for name in names)]),
        "sums.go": "\n".join(["package sums", *declared]),
        "sums_test.go": "\n".join(["package sums", 'import "testing"', *tests]),
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    options = {"cwd": folder, "env": {"GOARCH": "arm64"}, "repeats": 3}
    edit = partial(_lengthen, [folder / "sums_arm64.s"], names[0])
    go_test = process(["go", "test", "-exec", f"qemu-{QEMU['arm64']}", "."], before=edit, **options)
    ours = process([GOTOOL, "verify"], before=edit, **options)
    yield Row("Edit one of 40 functions with twins, then `gotool verify`", ours, "`go test` under qemu", go_test)
    yield Row("The same with all 40 run again", process([GOTOOL, "verify"], before=_forget_verdicts, **options))


def rows(scratch: Path) -> Iterator[Row]:
    five_functions(folder := scratch / "five")
    edit = partial(_lengthen, list(folder.glob("*.s")))

    def on_each_target(*command: str, before: Callable[[], object] = edit) -> Cost:
        costs = [
            process(
                [word.format(QEMU[arch]) for word in command],
                cwd=folder,
                env={"GOARCH": arch},
                before=before,
                repeats=3,
            )
            for arch in ARCHES
        ]
        return Cost(sum(cost.seconds for cost in costs), max(cost.peak_bytes for cost in costs))

    go_vet, go_test = on_each_target("go", "vet", "."), on_each_target("go", "test", "-exec", "qemu-{}", ".")
    job, peer = "five small functions, three architectures", "`go test` under qemu, with no guards"
    yield Row(f"`gotool vet`, {job}", process([GOTOOL, "vet"], cwd=folder, before=edit), "`go vet` on each", go_vet)
    yield Row("`gotool.vet` on that", fastest(lambda: gotool.vet(folder)), "the same", go_vet)
    crypto = [GOTOOL, "vet", "--arch", "arm64", goroot() / "src/crypto/..."]
    yield Row("`gotool vet` on Go's `crypto/...`, for arm64", process(crypto, repeats=3))
    yield Row(f"`gotool verify`, {job}", process([GOTOOL, "verify"], cwd=folder, before=edit, repeats=3), peer, go_test)
    yield Row("`gotool.verify` on that", fastest(lambda: gotool.verify(folder), 3, before=edit), "the same", go_test)
    covered = process([GOTOOL, "verify", "--cover"], cwd=folder, before=edit, repeats=2)
    yield Row("`gotool verify --cover` on that", covered)
    repeated = on_each_target("go", "test", "-exec", "qemu-{}", ".", before=int)
    process([GOTOOL, "verify"], cwd=folder, repeats=1)
    yield Row("`gotool verify` on that, unchanged", process([GOTOOL, "verify"], cwd=folder), peer, repeated)
    twinned = scratch / "twinned"
    _with_twin(twinned)
    yield _batches(twinned)
    yield from _edit_and_verify(scratch / "edited")
    yield from _edit_one_of_many(scratch / "many")
    aes = [GOTOOL, "verify", "--arch", "arm64", goroot() / "src/crypto/internal/fips140/aes"]
    anew = process(aes, before=_forget_verdicts, repeats=2)
    yield Row("`gotool verify` on Go's AES for arm64: seven functions, through their callers", anew)
