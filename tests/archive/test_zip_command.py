import io
import json
import os

import pytest

from gotool.cli import progress
from gotool.cli.zip import EXAMPLE

PREFIX = "example.com/m@v1.0.0/"


@pytest.fixture
def run(cli, make_zip, tmp_path):
    """Runs `gotool zip` in a folder that has m.zip and odd.zip."""
    files = {"go.mod": b"module example.com/m\n", "sub/a[1].go": b"\xff\r\n"}
    (tmp_path / "m.zip").write_bytes(make_zip({PREFIX + name: content for name, content in files.items()}))
    (tmp_path / "odd.zip").write_bytes(make_zip({"../\x1b[2J\nx\u202e": b"x"}))
    return lambda *args, **options: cli("zip", *args, cwd=tmp_path, **options)


def test_list(run):
    header, *rows = (line.split() for line in run("list", "m.zip", "*.mod").stdout.splitlines())
    assert header == ["Mode", "Size", "Packed", "Method", "Modified", "Name"]
    assert rows == [["-rw-------", "21", "23", "deflate", "2020-05-17", "12:30", PREFIX + "go.mod"]]
    for pattern in (PREFIX + "sub", PREFIX + "sub/a[1].go", "*/sub/"):
        [entry] = json.loads(run("list", "--json", "m.zip", pattern).stdout)
        assert (entry["name"], entry["size"], entry["type"]) == (PREFIX + "sub/a[1].go", 3, "file")


def test_cat_from_a_pipe(run, tmp_path):
    done = run("cat", "-", PREFIX + "sub/a[1].go", stdin=(tmp_path / "m.zip").read_bytes(), text=False)
    assert (done.returncode, done.stdout) == (0, b"\xff\r\n")


def test_cat_with_globs(run):
    assert run("cat", "m.zip", "*/sub/*", "*.mod", text=False).stdout == b"\xff\r\nmodule example.com/m\n"


def test_the_examples_work_in_a_users_module(run, tmp_path):
    (tmp_path / "go.mod").write_text("module example.com/m\n")
    for line in EXAMPLE.splitlines():
        done = run(*line.split()[2:])
        assert (done.returncode, done.stderr, "example.com/m" in done.stdout) == (0, "", True)


def test_extract_and_diff(run, tmp_path):
    assert [run("extract", "m.zip", "-d", "out", *more).returncode for more in ([], [], ["--overwrite"])] == [0, 1, 0]
    assert run("diff", "m.zip", "out").returncode == 0
    assert run("extract", "m.zip", "-d", "part", "*.mod").returncode == 0
    done = run("diff", "m.zip", "part")
    assert (done.returncode, done.stdout) == (1, "sub/a[1].go: only in m.zip\n")


def test_hash_and_verify(run, tmp_path):
    sums = run("hash", "m.zip").stdout
    (tmp_path / "go.sum").write_text("\ufeff" + sums, encoding="utf-8")
    assert run("verify", "--module", "--sum", "go.sum", "m.zip").stdout == "m.zip: ok, 2 members\n"
    (tmp_path / "go.sum").write_text(sums.replace("h1:", "h1:x", 1))
    done = run("verify", "--sum", "go.sum", "m.zip")
    assert (done.returncode, "checksum mismatch" in done.stderr) == (1, True)


@pytest.mark.parametrize("args", [["list"], ["extract"], ["verify", "--module"], ["hash"], ["diff", "m.zip"]])
def test_names_cannot_drive_the_terminal(run, args):
    done = run(*args, "odd.zip")
    assert "\\x1b[2J\\nx\\u202e" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["list", "absent.zip"], 2, "absent.zip"),
        (["list", "."], 2, "."),
        (["list", "cut.zip"], 1, "cut off"),
        (["list", "m.zip", "*.c"], 1, "no member matches *.c"),
        (["cat", "m.zip", "go.mod"], 1, "no member is named go.mod"),
        (["verify", "--max-size", "1", "m.zip"], 1, "past the limit of 1"),
        (["verify", "--max-size", "lots", "m.zip"], 2, "not a size"),
        (["verify", "--sum", "absent.sum", "m.zip"], 2, "absent.sum"),
        (["cat", "m.zip", "*.c"], 1, "no member matches *.c"),
        (["verify", "."], 2, "--module checks it"),
        (["verify", "--module", "."], 1, "there is no go.mod"),
        (["hash", "."], 2, "--version"),
        (["hash", "--version", "", "."], 2, "version is empty"),
        (["hash", "--version", "v1.0.0", "m.zip"], 2, "for a folder"),
        (["hash", "--version", "1.0", "--path", "example.com/m", "."], 1, "canonical"),
        ([], 2, "usage"),
    ],
)
def test_errors(run, tmp_path, args, status, message):
    (tmp_path / "cut.zip").write_bytes((tmp_path / "m.zip").read_bytes()[:-30])
    done = run(*args)
    assert (done.returncode, message in done.stderr) == (status, True)


def test_gos_time_zones(run, goroot):
    assert run("cat", goroot / "lib/time/zoneinfo.zip", "Europe/Paris", text=False).stdout.startswith(b"TZif")


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_shows_only_on_a_terminal(monkeypatch, terminal):
    screen = io.StringIO()
    screen.isatty, screen.fileno = lambda: terminal, lambda: 2
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(os, "get_terminal_size", lambda descriptor: os.terminal_size((80, 24)))
    monkeypatch.setattr(progress, "_DELAY", 0)
    with progress.Progress("verify", 4) as bar:
        bar.advance(1, "a\nb")
    assert screen.getvalue() == ("\rverify [#####               ]  25% a\\nb\x1b[K\r\x1b[K" if terminal else "")


@pytest.mark.parametrize("arguments", [("verify", "--sum", ""), ("extract", "-d", ""), ("verify", "--max-size", "")])
def test_an_empty_value_is_refused(cli, make_zip, tmp_path, arguments):
    (tmp_path / "m.zip").write_bytes(make_zip({"a": b"x"}))
    assert cli("zip", *arguments, "m.zip", cwd=tmp_path).returncode == 2
    assert not (tmp_path / "a").exists()


def test_very_deep_names(cli, make_zip, tmp_path):
    deep = "d/" * 20_000
    (tmp_path / "m.zip").write_bytes(make_zip({f"a.b/m@v1.0.0/{deep}{name}.go": b"" for name in "fgF"}))
    (problem,) = cli("zip", "verify", "--module", tmp_path / "m.zip").stderr.splitlines()
    assert problem.endswith("f.go differ only by case")
    assert "the limit" in cli("check", tmp_path / "m.zip").stderr
