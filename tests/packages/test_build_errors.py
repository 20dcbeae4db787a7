"""`check --build`, on the modules of build_cases.txt."""

import os
import re
import subprocess
from pathlib import Path

import pytest

import gotool

GO_MOD = "module example.com/m\ngo 1.27\n"


class Case:
    def __init__(self, text):
        head, *files = text.split("\n-- ")
        self.name, *self.errors = head.split("\n=> ")
        self.files = {"go.mod": GO_MOD} | dict(f"{file}\n".split("\n", 1) for file in files)
        self.arch = self.name.split()[-1] if self.name.endswith((" 386", " wasm")) else "arm64"
        self.os = "wasip1" if self.arch == "wasm" else "linux"

    def diagnose(self, **options):
        first = gotool.check(source=self.files, arch=self.arch, os=self.os, **options).packages[0]
        return [str(each) for each in first.diagnostics]


TEXT = Path(__file__).with_name("build_cases.txt").read_text(encoding="utf-8")
CASES = [Case(text.rstrip("\n")) for text in TEXT.split("\n== ")[1:]]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tree):
    assert case.diagnose() == []
    assert case.diagnose(build=True) == case.errors


def test_go_build_has_the_same_verdicts_and_lines(go, tmp_path):
    """Go stops at the first phase that finds errors, so it may name fewer lines."""
    for number, case in enumerate(CASES):
        folder = tmp_path / str(number)
        for name, text in case.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        if len({name.lower() for name in case.files}) < len(case.files):
            continue  # not every file system can hold these
        env = {**os.environ, "GOOS": case.os, "GOARCH": case.arch, "CGO_ENABLED": "0"}
        command = [go, "build", "-buildvcs=false", "-o", tmp_path / "out", "."]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        assert bool(done.returncode) == bool(case.errors), (case.name, done.stderr)
        assert lines(done.stderr) <= lines("\n".join(case.errors)), case.name


def lines(errors):
    return set(re.findall(r"\w+\.go:\d+", errors))


def test_a_link_cannot_be_embedded(tree, messages):
    text = 'package p\nimport "embed"\n//go:embed data data/link\nvar files embed.FS\n'
    (tree({"go.mod": GO_MOD, "p.go": text, "data/file": ""}) / "data/link").symlink_to("file")
    assert messages(".", build=True) == ["pattern data/link: cannot embed irregular file data/link"]


def test_a_cached_module_needs_its_checksum(tree, messages):
    cached = "gopath/pkg/mod/example.org/!big@v1.2.0"
    tree({f"{cached}/go.mod": "module example.org/Big\n", f"{cached}/sub/a.go": "package sub\n"})
    tree(
        {"m/go.mod": GO_MOD + "require example.org/Big v1.2.0\n", "m/p.go": 'package p; import _ "example.org/Big/sub"'}
    )
    tree({"m/go.sum": "example.org/Big v1.2.0/go.mod h1:x=\n"})
    assert messages("m", build=True) == ["missing go.sum entry for module providing package example.org/Big/sub"]
    tree({"m/go.sum": "example.org/Big v1.2.0 h1:x=\r\n"})
    assert messages("m", build=True) == []


def test_c_files_need_cgo_where_it_is_on(tree, messages, monkeypatch):
    tree({"go.mod": GO_MOD, "p.go": "package p\n", "a.c": "", "b_windows.c": "", "c.c": "//go:build ignore\n"})
    monkeypatch.setenv("CGO_ENABLED", "1")
    assert messages(".", build=True) == ["C source files not allowed when not using cgo or SWIG: a.c"]


def test_the_command_notices_when_an_embedded_file_comes(tree, cli):
    tree({"go.mod": GO_MOD, "p.go": 'package p\nimport _ "embed"\n//go:embed data/*\nvar s string\n'})
    assert (cli("check").returncode, cli("check", "--build").returncode) == (0, 1)
    tree({"data/a": ""})
    assert cli("check", "--build").returncode == 0
