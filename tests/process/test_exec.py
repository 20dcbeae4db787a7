"""`gotool exec`, on programs that Go has built."""

import os
import random
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from gotool.cli.main import main
from gotool.errors import Error
from gotool.link.executable import Executable
from gotool.process.machine import Machine

SOURCE = Path(__file__).with_name("system.go")
TOGETHER = """\
Jell 4 -rw------- 1000000000000005000
[d c/ L link] c/é f a
open missing: no such file or directory remove c: directory not empty mkdir c: file exists
true
300000
true
0 2
5
user defined signal 1
address family not supported by protocol
true
"""


@pytest.fixture(scope="module")
def built(go, tmp_path_factory):
    @cache
    def build(arch, **more):
        path = tmp_path_factory.mktemp("built") / "system"
        environment = {**os.environ, "GOOS": "linux", "GOARCH": arch, "CGO_ENABLED": "0", **more}
        subprocess.run([go, "build", "-ldflags=-s", "-o", path, SOURCE], env=environment, check=True)
        return path

    return build


@pytest.mark.parametrize("arch", ["arm64", "ppc64", "ppc64le", "loong64"])
def test_files_pipes_threads_memory_and_signals(arch, built, cli, tmp_path):
    done = cli("exec", built(arch), "together", cwd=tmp_path)
    assert (done.stdout, done.stderr, done.returncode) == (TOGETHER, "", 0)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("arch", ["arm64", "ppc64le", "loong64"])
def test_a_loop_is_preempted_although_go_declines_where_its_blocks_start(arch, built, cli):
    done = cli("exec", built(arch), "preempt")
    assert (done.stdout, done.stderr, done.returncode) == ("collected\n", "", 0)


def test_arguments_environment_input_output_and_status_are_passed_on(built, cli):
    done = cli("exec", built("arm64"), "echo", "--cpu", "é b", "--", "-h", env={"GREETING": "hi"}, stdin="text")
    assert (done.stdout, done.stderr, done.returncode) == ("--cpu|é b|--|-h hi text\n", "to stderr\n", 42)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_signal_from_outside_reaches_the_program(built):
    command = [sys.executable, "-m", "gotool", "exec", built("arm64"), "wait"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        assert child.stdout.readline() == "ready\n"
        child.send_signal(signal.SIGQUIT)
        assert "SIGQUIT: quit" in child.stderr.read()
    assert child.returncode == 2


def test_the_cpu_sets_what_the_program_sees_and_may_use(built, cli):
    atomics = [
        int(cli("exec", "--cpu", cpu, built("arm64"), "capabilities").stdout) >> 8 & 1 for cpu in ("v8.0", "v8.1")
    ]
    assert atomics == [0, 1]
    machine = Machine(Executable(built("arm64")), "v8.0")
    (adder, *_) = [each for each in machine.executable.functions if each.name.startswith("main.spin.func")]
    assert {machine.lacking.get(pc) for pc in range(adder.entry, adder.end, 4)} == {None, "lse"}


def test_a_stripped_program_still_has_its_lines(built):
    executable = Executable(built("ppc64"))
    (function,) = executable.functions.named("main.pipes")
    assert not executable.symbols
    assert function.line_at(function.entry) == (
        SOURCE.as_posix(),
        SOURCE.read_text().split("\n").index("func pipes() {") + 1,
    )
    assert "runtime.memmove" in [each.name for each in executable.functions.assembly()]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: b"", "not an ELF file"),
        (lambda data: data[:40], "cut short"),
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: data[:18] + b"\x3e" + data[19:], "it is for amd64"),
        (lambda data: b"\xcf\xfa\xed\xfe" + data, "GOOS=linux"),
        (lambda data: data[:16] + b"\3" + data[17:], "linked dynamically"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused(change, message, built, tmp_path, capsys):
    (tmp_path / "program").write_bytes(change(built("arm64").read_bytes()))
    assert main(["exec", str(tmp_path / "program")]) == 1
    assert message in capsys.readouterr().err


def test_damaged_headers_give_an_error_or_load(built, tmp_path):
    rng, data, refused = random.Random(1), built("loong64").read_bytes(), 0
    table = data.index(bytes(Executable(built("loong64")).sections[".gopclntab"].data[:72]))
    for _ in range(60):
        changed = bytearray(data)
        changed[rng.choice([rng.randrange(500), table + rng.randrange(72)])] = rng.randrange(256)
        (tmp_path / "program").write_bytes(changed)
        try:
            Machine(Executable(tmp_path / "program"))
        except Error:
            refused += 1
    assert 0 < refused < 60
