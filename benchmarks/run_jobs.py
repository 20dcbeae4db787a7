"""Running."""

import itertools
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import unicorn
from measure import ARCHES, GOTOOL, ROOT, Cost, Row, fastest, goroot, process
from unicorn import arm64_const, ppc_const

import gotool

QEMU = {"arm64": "aarch64", "ppc64": "ppc64", "ppc64le": "ppc64le", "loong64": "loongarch64"}
_SUM_TEST = """package bytesum
import "testing"
func TestSum(t *testing.T) { if Sum([]byte("hello")) != 532 { t.Fail() } }
"""
_SHA256_DECLARATIONS = (
    "package p\ntype Digest struct{{ h [8]uint32 }}\nvar _K [64]uint32\nfunc {}(dig *Digest, p []byte)\n"
)
_SHA256_TEST = 'package p\nimport "testing"\nfunc TestBlock(t *testing.T) {{ {}(new(Digest), make([]byte, 64)) }}\n'
#: Five instructions a turn, with a load and a store, over the 32 KB at R4. R5 counts the turns.
_LOOPS = {
    "arm64": "loop: AND $0x7ff8, R5, R6; MOVD (R4)(R6), R7; MOVD R5, (R4)(R6); SUB $1, R5; CBNZ R5, loop",
    "ppc64": "MOVD R5, CTR; loop: ANDCC $0x7ff8, R5, R6; MOVD (R4)(R6), R7; MOVD R5, (R4)(R6); ADD $-1, R5; BDNZ loop",
}
_ONE_RUN = gotool.Conditions(guard="end")
_TURNS = 20_000_000
_CODE, _DATA = 0x1_0000, 0x10_0000


def editor(folder: Path) -> Callable[[], None]:
    """Changes every `.s` file's code, so that no cache can answer."""
    originals = {path: path.read_text(encoding="utf-8") for path in folder.glob("*.s")}
    numbers = itertools.count()

    def edit() -> None:
        for path, text in originals.items():
            path.write_text(f"{text}\nTEXT ·edited(SB),4,$0\nWORD ${next(numbers)}\nRET\n", encoding="utf-8")

    return edit


def edit_row(label: str, folder: Path, arch: str, call: list[str], cold: bool = False) -> Row:
    edit, caches = editor(folder), folder.parent / "caches"

    def before() -> None:
        edit()
        if cold:
            shutil.rmtree(caches, ignore_errors=True)

    env = {"GOARCH": arch} | ({"GOCACHE": caches / "go", "GOTOOL_CACHE": caches / "gotool"} if cold else {})
    go_test = ["go", "test", "-vet=off", "-exec", f"qemu-{QEMU[arch]}", "."]
    theirs = process(go_test, cwd=folder, env=env, before=before, repeats=1 if cold else 5)
    ours = process([GOTOOL, "run", ".", *call], cwd=folder, env=env, before=before)
    return Row(f"{label}, {arch}", ours, "`go test` under qemu", theirs)


def edit_rows(scratch: Path) -> Iterator[Row]:
    for arch in ARCHES:
        small = shutil.copytree(ROOT / "testdata/bytesum", scratch / f"small-{arch}")
        (small / "sum_test.go").write_text(_SUM_TEST)
        yield edit_row("Edit a `.s` file, then `gotool run`", small, arch, ["Sum", "hello"])
    small = shutil.copytree(ROOT / "testdata/bytesum", scratch / "cold")
    (small / "sum_test.go").write_text(_SUM_TEST)
    yield edit_row("The same with every cache empty", small, "arm64", ["Sum", "hello"], cold=True)
    for arch, file, name in (("ppc64le", "ppc64x", "blockPOWER"), ("loong64", "loong64", "block")):
        large = scratch / f"large-{arch}"
        large.mkdir()
        shutil.copyfile(goroot() / f"src/crypto/internal/fips140/sha256/sha256block_{file}.s", large / f"p_{arch}.s")
        (large / "go.mod").write_text("module p\ngo 1.26\n")
        (large / "p.go").write_text(_SHA256_DECLARATIONS.format(name))
        (large / "p_test.go").write_text(_SHA256_TEST.format(name))
        yield edit_row("The same for Go's unrolled SHA-256", large, arch, [name, "zero:32", "zero:64"])


def raw_engine(arch: str, code: bytes) -> tuple[unicorn.Uc, int]:
    """unicorn in the fastest set-up that we know, with no guards; and its number for R0."""
    if arch == "arm64":
        engine, r0 = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM), arm64_const.UC_ARM64_REG_X0
    else:
        mode = unicorn.UC_MODE_PPC64 | unicorn.UC_MODE_BIG_ENDIAN
        engine, r0 = unicorn.Uc(unicorn.UC_ARCH_PPC, mode), ppc_const.UC_PPC_REG_0
        engine.reg_write(ppc_const.UC_PPC_REG_MSR, 1 << 63)

    def fill(_engine: object, address: int, _access: int, entry: object, _user: object) -> bool:
        entry.paddr = address
        entry.perms = unicorn.UC_PROT_ALL if address < _DATA else unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE
        return True

    engine.ctl_set_tlb_mode(unicorn.UC_TLB_VIRTUAL)
    engine.hook_add(unicorn.UC_HOOK_TLB_FILL, fill)
    engine.mem_map(_CODE, 2 * _DATA - _CODE)
    engine.mem_write(_CODE, code)
    return engine, r0


def call_rows() -> Iterator[Row]:
    engine = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
    engine.mem_map(_CODE, 4096)
    engine.mem_write(_CODE, gotool.assemble("ADD $1, R0", arch="arm64").code)
    bare = fastest(lambda: engine.emu_start(_CODE, _CODE + 4), calls=5000)
    plain, arrays = (bytes(8), bytearray(8)), (np.zeros(8, np.uint8), np.zeros(8, np.uint8))
    for arch, label, slices in [*((arch, "slices", plain) for arch in ARCHES), ("arm64", "numpy arrays", arrays)]:
        function = gotool.load(ROOT / "testdata/bytesum", arch=arch).function("Sum", "func(p, q []byte)")
        ours = fastest(lambda: function(*slices), calls=3000)  # noqa: B023
        yield Row(f"A guarded call with two {label}, {arch}", ours, "bare `emu_start`", bare)
    one_run = fastest(lambda: function.call(plain, _ONE_RUN), calls=3000)
    yield Row('The same with two slices and `guard="end"`', one_run, "bare `emu_start`", bare)


def batch_rows() -> Iterator[Row]:
    """The whole of `batch` is timed, with the filling of its table and the copying of its results."""
    for arch, size, count in [*((arch, 32, 50_000) for arch in ARCHES), ("arm64", 4096, 2000), ("arm64", 32, 100)]:
        xor = gotool.load(ROOT / "testdata/bytesum", arch=arch)["Xor"]
        a, b = np.random.default_rng(1).integers(0, 256, (2, count, size), dtype=np.uint8)
        arguments, junk = [bytearray(size), a[0].tobytes(), b[0].tobytes()], _ONE_RUN.changed(junk=1)
        ours = Cost(fastest(partial(xor.batch, arguments, {"a": a, "b": b}, conditions=junk)).seconds / count)
        job = f"A batch of {count:,} guarded calls with three slices of {size:,} bytes, {arch}"
        single = fastest(partial(xor.call, arguments, junk), calls=500)
        yield Row(f"{job}: {1 / ours.seconds:,.0f} a second", ours, "one call at a time", single)


def guest_row(arch: str) -> Row:
    code = gotool.assemble(_LOOPS[arch], arch=arch).code
    engine, r0 = raw_engine(arch, code)

    def raw() -> None:
        engine.reg_write(r0 + 4, _DATA)
        engine.reg_write(r0 + 5, _TURNS)
        engine.emu_start(_CODE, _CODE + len(code))

    text = f"TEXT ·f(SB),4,$0\nMOVD p+0(FP), R4\nMOVD n+24(FP), R5\n{_LOOPS[arch]}\nRET"
    function = gotool.load(gotool.assemble(text, arch=arch)).function("f", "func(p []byte, n int)")
    ours = fastest(lambda: function.call((bytearray(1 << 15), _TURNS), _ONE_RUN))
    job = f"A load-and-store loop under guards, {arch}: {5 * _TURNS / ours.seconds / 1e6:,.0f} MIPS"
    return Row(job, ours, "unicorn at its best", fastest(raw))


def translation_rows() -> Iterator[Row]:
    data = bytes(1 << 20)
    for label, path, name, arguments in (
        ("MD5", goroot() / "src/crypto/md5", "block", (bytearray(96), data)),
        ("A sum of bytes", ROOT / "testdata/bytesum", "Sum", (data,)),
        ("`mulAddVWW`", goroot() / "src/math/big", "mulAddVWW", (bytearray(data), b"\xa7" * len(data), 3**40, 1)),
    ):

        def cost(arch: str, path: Path = path, name: str = name, arguments: tuple[object, ...] = arguments) -> Cost:
            function = gotool.load(path, arch=arch)[name]
            return fastest(lambda: function(*arguments))

        yield Row(f"{label} over 1 MB, loong64", cost("loong64"), "our arm64", cost("arm64"))


def entry_point_rows() -> Iterator[Row]:
    path = ROOT / "testdata/bytesum"
    yield Row("`gotool.load` and a first call", fastest(lambda: gotool.load(path, arch="arm64")["Sum"](b"a"), calls=10))
    yield Row("`gotool.run`, a snippet", fastest(lambda: gotool.run("MOVD $2, R4; ADD $3, R4", arch="arm64"), calls=10))
    total = gotool.load(path, arch="arm64")["Sum"]
    yield Row("A trace of 5,000 lines", fastest(lambda: total.trace(bytes(1000)), repeats=3))
    for megabytes in (100, 1000):
        command = [GOTOOL, "run", "--arch", "arm64", "--time-limit", "0", path, "Sum", f"zero:{megabytes << 20}"]
        yield Row(f"`gotool run`, a sum of {megabytes:,} MB", process(command, repeats=1))


def rows(scratch: Path) -> Iterator[Row]:
    yield from edit_rows(scratch)
    yield from call_rows()
    yield from batch_rows()
    yield from map(guest_row, _LOOPS)
    yield from translation_rows()
    yield from entry_point_rows()
