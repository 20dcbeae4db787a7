"""What all the commands share: help, exit statuses, JSON, pipes, signals and terminals."""

import importlib
import json
import os
import pty
import shlex
import shutil
import signal
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest

import gotool
from gotool import cache
from gotool.cli.main import COMMANDS

GOTOOL = [sys.executable, "-m", "gotool"]
ERASE = "\x1b[2J"

#: Each prints something. PATH is a package, or an archive for `zip`.
JOBS = {
    "run": "run --arch arm64 PATH Sum hello",
    "asm": "asm --arch arm64 -S PATH",
    "objdump": "objdump --arch arm64 PATH",
    "check": "check --arch arm64 -c Sum PATH",
    "vet": "vet --minimum-cpu PATH",
    "verify": "verify --arch arm64 --function Sum PATH",
    "zip": "zip list PATH",
}


@pytest.fixture
def home(tmp_path, testdata, monkeypatch):
    """The current folder, with the example package and an archive."""
    shutil.copytree(testdata / "bytesum", tmp_path / "testdata" / "bytesum")
    with zipfile.ZipFile(tmp_path / "m.zip", "w") as archive:
        archive.writestr(f"a{ERASE}.txt", "text")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def job(command, path=None):
    return JOBS[command].replace("PATH", path or ("m.zip" if command == "zip" else "testdata/bytesum")).split()


def on_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    with subprocess.Popen([*GOTOOL, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # which is how Linux ends it
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    return shown.decode().splitlines()


def test_version(cli):
    assert cli("--version").stdout == f"gotool {gotool.__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(cli, command):
    done = cli(command, "--help")
    assert done.returncode == 0
    assert f"gotool {command}" in done.stdout.partition("example:\n")[2]
    assert "testdata" not in done.stdout


@pytest.mark.parametrize("arguments", [[], ["help"], ["--help"], ["help", "help"]])
def test_the_commands_are_listed(cli, arguments):
    done = cli(*arguments)
    assert (done.returncode, done.stderr) == (0, "")
    assert [name for name in COMMANDS if f"\n  {name} " not in done.stdout] == []


def test_help_on_a_command(cli):
    assert cli("help", "zip", "cat").stdout == cli("zip", "cat", "--help").stdout != ""
    assert "did you mean verify?" in cli("help", "verfy").stderr


@pytest.mark.parametrize("command", [name for name in COMMANDS if name not in ("exec", "test", "zip")])
def test_the_examples_work_in_a_users_module(cli, home, goroot, command):
    lines = importlib.import_module(f"gotool.cli.{command}").EXAMPLE.partition("\n\n")[0].splitlines()
    for line in lines:
        done = cli(*shlex.split(line)[1:], cwd=home / "testdata" / "bytesum", env={"GOROOT": str(goroot)})
        assert (done.returncode, done.stderr) == (0, ""), line


@pytest.mark.parametrize("command", ["asm", "check", "objdump", "run", "verify"])
def test_other_names_of_architectures(cli, home, command):
    for name in ("aarch64", "loongarch64"):
        assert cli(*(word.replace("arm64", name) for word in job(command))).returncode == 0


@pytest.mark.parametrize("options", [["-tags", "x"], ["-tags=x"], ["-json", "-tags", "y,x"]])
def test_options_with_one_dash(cli, tmp_path, options):
    (tmp_path / "a.go").write_text("//go:build x\npackage p\n")
    assert cli("check", *options, tmp_path).returncode == 0


@pytest.mark.parametrize("command", ["asm", "objdump"])
def test_tags_select_assembly(cli, tmp_path, command):
    (tmp_path / "a_arm64.s").write_text("//go:build x\n\nTEXT ·f(SB), 4, $0\n\tRET\n", encoding="utf-8")
    assert [cli(command, *tags, tmp_path).returncode for tags in (["-tags", "x"], [])] == [0, 2]


def test_saved_settings_choose_the_target(cli, tmp_path):
    (tmp_path / "saved").write_text("GOARCH=ppc64le\n")
    done = cli("asm", "--json", "-c", "ADD R3, R4", env={"GOENV": str(tmp_path / "saved"), "GOARCH": ""})
    assert json.loads(done.stdout)["arch"] == "ppc64le"


@pytest.mark.parametrize("command", ["asm", "objdump", "vet", "verify"])
def test_no_assembly_is_nothing_to_do_only_under_a_pattern(cli, tmp_path, command):
    (tmp_path / "a.go").write_text("package p\n")
    assert [cli(command, path, cwd=tmp_path).returncode for path in ("./...", ".")] == [0, 2]


@pytest.mark.parametrize("arguments", [["--json"], ["build"], ["zip"], ["run"], ["asm"], ["vet", f"--{ERASE}"]])
def test_wrong_usage(cli, arguments):
    done = cli(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "gotool" in done.stderr
    assert ERASE not in done.stderr


def test_a_flag_of_go_test_is_told_where_to_stand(cli):
    assert "go after --" in cli("test", "-v").stderr


def test_a_verdict_says_that_nothing_was_compared(cli, home):
    done = cli("verify", "--arch", "arm64", "--calls", "0", "--function", "Sum", "testdata/bytesum")
    assert "checked for faults only" in done.stdout


def test_options_may_stand_between_paths(cli, home):
    (home / "a.go").write_text("package p\nvar A = B\n")
    (home / "b.go").write_text("package p\nvar B int\n")
    assert cli("check", "a.go", "--arch", "arm64", "b.go").returncode == 0


@pytest.mark.parametrize("command", JOBS)
def test_json_on_success_and_on_failure(cli, home, command):
    done = cli(*job(command), "--json")
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)
    done = cli(*job(command, "missing"), "--json")
    assert done.returncode == 2
    assert json.loads(done.stdout)["failures"][0].lower() == "missing: no such file or directory"


@pytest.mark.parametrize("command", [name for name in JOBS if name != "zip"])
def test_errors_in_the_input(cli, home, command):
    package = home / "testdata" / "bytesum"
    (package / f"a{ERASE}.go").write_text(f'package bytesum\nvar _ = "{ERASE}" ?\n')
    (package / f"a{ERASE}_arm64.s").write_text(f'TEXT ·f(SB), $0\n\tFOO "{ERASE}"\n', encoding="utf-8")
    done = cli(*job(command), "--json")
    assert done.returncode == 1
    assert json.loads(done.stdout)["diagnostics"][0]["line"] == 2
    shown = "\n".join(on_terminal(*job(command)))
    assert r"a\x1b[2J" in shown
    assert ERASE not in shown


@pytest.mark.parametrize("command", [*JOBS, "--help"])
def test_a_closed_pipe_ends_quietly(home, command):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = job(command) if command in JOBS else [command]
    environment = {**os.environ, "PYTHONUNBUFFERED": ""}
    done = subprocess.run([*GOTOOL, *arguments], stdout=writer, stderr=subprocess.PIPE, env=environment)
    assert (done.returncode, done.stderr) == (141, b"")
    assert subprocess.run([*GOTOOL, "check", "missing"], stderr=writer).returncode == 141
    os.close(writer)


def test_output_that_cannot_be_written(home):
    with open("m.zip", "rb") as read_only:
        environment = {**os.environ, "PYTHONUNBUFFERED": "1"}
        done = subprocess.run(
            [*GOTOOL, *job("vet"), "--json"], stdout=read_only, stderr=subprocess.PIPE, env=environment
        )
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


def test_streams_that_the_shell_closed(home):
    assert subprocess.run(f"{shlex.join(GOTOOL + job('run'))} <&- >&- 2>&-", shell=True).returncode == 0


@pytest.mark.parametrize("command", JOBS)
def test_ctrl_c_ends_quietly(home, command):
    with subprocess.Popen(
        [*GOTOOL, *job(command, "-")],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits "ignore"
    ) as process:
        process.stdin.write(bytes(1 << 20))  # more than a pipe holds, so the command is reading by now
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 130)


def test_a_terminal_gets_colour_and_a_caret(home):
    (home / "a.go").write_text('package p\n\tvar _ = "世e\u0301" + x\n', encoding="utf-8")
    message, line, caret = on_terminal("check", "a.go")
    assert message == "\x1b[1ma.go:2:21:\x1b[0m \x1b[1;31mundefined: x\x1b[0m"
    assert line == '\t\tvar _ = "世e\u0301" + x'
    assert caret == "\t\t" + " " * 16 + "\x1b[1;31m^\x1b[0m"
    for variables in {"NO_COLOR": "1"}, {"TERM": "dumb"}:
        assert on_terminal("check", "a.go", **variables)[::2] == ["a.go:2:21: undefined: x", "\t\t" + " " * 16 + "^"]


def test_a_terminal_shows_a_faulting_line_once():
    shown = on_terminal("run", "--arch", "arm64", "-c", "MOVD (R0), R1")
    assert shown.count("\tMOVD (R0), R1") == 1


def test_an_ascii_locale(cli, home):
    (home / "a.go").write_text("package p\nvar _ = é\n", encoding="utf-8")
    done = cli("check", "a.go", env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert done.stderr == "a.go:2:9: undefined: é\n"


def test_with_no_home_nothing_is_cached_in_the_current_folder(home, monkeypatch):
    for name in ("GOTOOL_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(os.path, "expanduser", str)
    cache.store("kind", "name", "key", "value")
    assert sorted(os.listdir()) == ["m.zip", "testdata"]
