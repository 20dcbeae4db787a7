"""Input past a limit is refused with a message that names it, under a cap on memory and processor time."""

import subprocess
import sys
import zipfile

import pytest

MEMORY, SECONDS = 1 << 30, 20
EMULATOR_MEMORY = 1 << 30  # which unicorn reserves for translated code, and hardly touches
MANY = 2_000_000
TEXT = "TEXT ·f(SB), 4, $0\n"

CAPPED = """
import resource, sys
from gotool.cli.main import main
resource.setrlimit(resource.RLIMIT_DATA, ({memory}, {memory}))
resource.setrlimit(resource.RLIMIT_CPU, ({seconds}, {seconds}))
sys.exit(main())
"""


@pytest.fixture
def refusal(tmp_path):
    """`refusal({name: text}, *arguments)` is what the command says of files that it must refuse."""

    def run(files, *arguments, status=1):
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        program = CAPPED.format(memory=MEMORY + EMULATOR_MEMORY * (arguments[0] == "run"), seconds=SECONDS)
        command = [sys.executable, "-c", program, *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=300)
        assert done.returncode == status, done.stderr[-2000:]
        assert len(done.stderr) < 5000
        return done.stderr

    return run


def chain(count, template):
    return "".join(template.format(i=i, j=i + 1) + "\n" for i in range(count))


GO = {
    "brackets": ("var _ = " + "(" * MANY, "the limit is 10,000 open brackets"),
    "blocks": ("func f() " + "{" * MANY, "the limit is 10,000 open brackets"),
    "types": ("type T " + "[]" * MANY, "the limit is 10,000 open brackets"),
    "tokens": ("var _ = []int{" + "1," * 5_000_001 + "}", "the limit of 10,000,000 tokens"),
    "shift": ("const _ = 1 << 9999999999", "invalid shift count 9999999999"),
    "exponent": ("const _ = 1e999999999", "malformed constant: 1e999999999"),
    "digits": ("const _ = " + "9" * MANY, "excessively long constant"),
    "squares": ("const c0 = 3\n" + chain(60, "const c{j} = c{i} * c{i}"), "constant multiplication overflow"),
    "string": ('const c0 = "ab"\n' + chain(60, "const c{j} = c{i} + c{i}"), "constant string is longer than"),
    "union": ("type U interface{ " + " | ".join(f"[{n}]int" for n in range(101)) + " }", "more than 100 union terms"),
    "alias": ("type A0 = int\n" + chain(60, "type A{j} = struct{{ a, b A{i} }}"), "more than 20000 parts"),
    "endless generic": ("type T[P any] struct{ next *T[[]P] }", "instantiation cycle"),
    "instances": (
        'import "unsafe"\ntype T0[P any] [1]P\nconst _ = unsafe.Sizeof(T40[int]{})\n'
        + chain(40, "type T{j}[P any] struct{{ a T{i}[T{i}[P]] }}"),
        "instances",
    ),
}

ASSEMBLY = {
    "brackets": (TEXT + "MOVD $" + "(" * MANY, "deeper than the limit of 100"),
    "exponent": (TEXT + "FMOVD $1e999999999, F0", "out of range for a float64"),
    "macro that names itself": ("#define A A\n" + TEXT + "A", "recursive macro invocation"),
    "macro that grows": ("#define A(x) A(x x)\n" + TEXT + "A(1)", "the limit of 10,000,000 tokens"),
    "file that includes itself": ('#include "f.s"\n#include "f.s"', "does a file include itself?"),
    "data": ("DATA x+4000000000(SB)/8, $1\nGLOBL x(SB), 8, $8", "the limit of 256 MB"),
    "frame": ("TEXT f(SB), $2000000000\nRET", "want -10000 to 1100000000"),
}

RUNS = {
    "time": (TEXT + "again: B again", ["func()"], 1, "the time limit of 0.2 s"),
    "data": (TEXT + "MOVD $x(SB), R0\nRET\nGLOBL x(SB), 16, $1999999999", ["func()"], 1, "the limit of 256 MB"),
    "buffer": (TEXT + "RET", ["func(p []byte)", "zero:9000000000"], 2, "the limit of 8 GB"),
    "endless file": (TEXT + "RET", ["func(p []byte)", "@/dev/zero"], 2, "may never end"),
    "results": (TEXT + "RET", ["func() [1 << 30]byte"], 2, "the limit of 16 MB"),
}


@pytest.mark.parametrize("name", GO)
def test_go(refusal, name):
    text, message = GO[name]
    assert message in refusal({"f.go": f"package p\n{text}\n"}, "check", "f.go")


def test_build_line(refusal):
    assert "too large" in refusal({"f.go": f"//go:build {'(' * MANY}\npackage p\n"}, "check", ".")


@pytest.mark.parametrize("name", ASSEMBLY)
def test_assembly(refusal, name):
    text, message = ASSEMBLY[name]
    assert message in refusal({"f.s": f"{text}\n"}, "asm", "--arch", "arm64", "f.s")


@pytest.mark.parametrize("name", RUNS)
def test_running(refusal, name):
    text, (signature, *arguments), status, message = RUNS[name]
    options = "--arch", "arm64", "--time-limit", "0.2", "--signature", signature
    assert message in refusal({"f.s": f"{text}\n"}, "run", *options, "f.s", "f", *arguments, status=status)


def test_endless_recursion(refusal):
    files = {"f_arm64.s": "TEXT ·f(SB), $4096\nCALL ·f(SB)\nRET\n"}
    assert "stack overflow" in refusal(files, "run", "--signature", "func()", "f_arm64.s", "f")


@pytest.mark.parametrize(("command", "name"), [("check", "f.go"), ("asm", "f_arm64.s")])
def test_source_size(refusal, tmp_path, command, name):
    with open(tmp_path / name, "wb") as file:
        file.truncate(2 * MEMORY)  # a hole, which takes no room
    assert "larger than the limit of 256 MB" in refusal({}, command, name)


def test_archive_depth(refusal, tmp_path):
    with zipfile.ZipFile(tmp_path / "deep.zip", "w") as archive:
        archive.writestr("a/" * 1001 + "f", "")
    assert "1000" in refusal({}, "zip", "extract", "deep.zip").replace(",", "")
    assert not (tmp_path / "a").exists()


def test_archive_dictionary(refusal, tmp_path):
    path = tmp_path / "lzma.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr("f", "text")
        archive.getinfo("f").file_size = 3 << 30
    data = bytearray(path.read_bytes())
    data[22:26] = (3 << 30).to_bytes(4, "little")  # the local header's copy of that size
    size_field = data.index(b"\5\0\x5d") + 3  # after the length of the properties, and their first byte
    data[size_field : size_field + 4] = b"\xff" * 4
    path.write_bytes(data)
    assert "the limit of 2 GB" in refusal({}, "zip", "verify", "lzma.zip")


@pytest.mark.parametrize("action", [["verify"], ["extract", "-d", "out"]])
def test_archive_expansion(refusal, tmp_path, action):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("zeros", bytes(1 << 20))
        archive.getinfo("zeros").file_size = 1 << 40
    assert "limit" in refusal({}, "zip", *action, "bomb.zip")
    assert not (tmp_path / "out" / "zeros").exists()
