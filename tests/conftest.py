"""Fixtures for the command line and for the tools that gotool is compared with."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest_plugins = ["package_fixtures"]

QEMU_NAMES = {"arm64": "aarch64", "ppc64": "ppc64", "ppc64le": "ppc64le", "loong64": "loongarch64"}


def lacking(what):
    """Skips the test. CI installs every tool, so there it fails instead."""
    (pytest.fail if os.environ.get("GOTOOL_REQUIRE_TOOLS") else pytest.skip)(f"needs {what}")


def require(program, version_argument, wanted):
    """The path of a program at the version that gotool follows."""
    path = shutil.which(program)
    if path and wanted in subprocess.run([path, version_argument], capture_output=True, text=True).stdout:
        return path
    return lacking(f"{program}: {wanted}")


@pytest.fixture(scope="session")
def tool():
    """`require`, for the tests of one area."""
    return require


@pytest.fixture(scope="session")
def go():
    """The path of the `go` command."""
    return require("go", "version", "go1.27")


@pytest.fixture(scope="session")
def goroot(go):
    return Path(subprocess.run([go, "env", "GOROOT"], capture_output=True, text=True, check=True).stdout.strip())


@pytest.fixture(scope="session")
def older_goroot():
    """The tree of the release before the one that gotool follows, which `OLDER_GOROOT` names."""
    root = os.environ.get("OLDER_GOROOT")
    return Path(root) if root and Path(root, "VERSION").is_file() else lacking("Go 1.26 in OLDER_GOROOT")


@pytest.fixture(scope="session")
def qemu():
    """`qemu(arch)` is the path of qemu-user for a target."""
    return lambda arch: require(f"qemu-{QEMU_NAMES[arch]}", "--version", "version 10.")


@pytest.fixture(scope="session")
def testdata():
    return Path(__file__).parent.parent / "testdata"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests neither read nor fill the user's cache."""
    os.environ["GOTOOL_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session", autouse=True)
def no_annotations():
    """Commands print the same under GitHub Actions as anywhere else."""
    os.environ.pop("GITHUB_ACTIONS", None)


@pytest.fixture(scope="session")
def cli():
    """`cli("asm", "-c", ...)` runs the command in a process of its own, and checks that it did not crash."""

    def run(*args, cwd=None, env=None, stdin=None, text=True):
        done = subprocess.run(
            [sys.executable, "-m", "gotool", *map(str, args)],
            cwd=cwd,
            env={**os.environ, "PYTHONDONTWRITEBYTECODE": "", **(env or {})},
            input=stdin,
            capture_output=True,
            encoding="utf-8" if text else None,
            timeout=300,
        )
        assert "Traceback" not in str(done.stderr), done.stderr
        assert "bug in gotool" not in str(done.stderr), done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def go_program(go, tmp_path_factory):
    """`go_program(path)` builds a Go file, and returns a function from its lines of input to its lines of output."""
    built = {}

    def build(source):
        if source not in built:
            built[source] = tmp_path_factory.mktemp("go") / "program.exe"
            subprocess.run([go, "build", "-o", built[source], source], check=True)

        def ask(lines):
            text = "".join(f"{line}\n" for line in lines)
            done = subprocess.run([built[source]], input=text, capture_output=True, encoding="utf-8", check=True)
            return done.stdout.split("\n")[:-1]

        return ask

    return build
