import pytest

import gotool


@pytest.fixture
def module(tmp_path):
    """`module(text, **{"lib/lib.go": text})` writes a module whose root package is the text, and gives its folder."""

    def write(text, version="1.27", **others):
        files = {"go.mod": f"module example.com/m\ngo {version}\n", "main.go": text, **others}
        for name, contents in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(contents, encoding="utf-8")
        return tmp_path

    return write


@pytest.fixture
def load(module):
    """`load(declarations)` is a package p for arm64. The declarations start on line 2."""
    return lambda text, **others: gotool.load(module(f"package p\n{text}\n", **others), arch="arm64")


@pytest.fixture
def printed(capfd):
    """`printed(folder, arch)` runs a program."""

    def run(folder, arch):
        gotool.load(folder, arch=arch, time_limit=None)["main"]()
        return capfd.readouterr().err

    return run
