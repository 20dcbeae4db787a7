"""Comparisons with an installed Go, on the instruction lines of its own tests and on its standard library."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from go_assembler import ARCHES, GoAssembler, summarize

import gotool


@pytest.mark.parametrize("arch", ARCHES)
def test_instruction_forms(goroot, tmp_path, arch):
    bodies = {}
    for path in sorted((goroot / "src/cmd/asm/internal/asm/testdata").glob(f"{arch.removesuffix('le')}*.s")):
        if "sve" in path.name:  # Go assembles these only under an experiment
            continue
        for line in path.read_text(encoding="utf-8").splitlines():
            line = " ".join(line.partition("//")[0].split())
            if re.match(r"(?!(TEXT|DATA|GLOBL|END)\b)[A-Z]", line):
                label = re.search(r"^ADRP? ([a-z_]\w+),", line) or re.search(r"[\s,]([a-z_]\w+)$", line)
                bodies[f"{line}; RET; RET; {label[1] + ':' if label else ''} RET"] = None
    assert len(bodies) > 500
    assert GoAssembler(goroot, tmp_path, arch).differences(list(bodies)) == []


@pytest.mark.parametrize("arch", ARCHES)
def test_standard_library(go, goroot, tmp_path, arch):
    """gotool gets no flags. Go's assembler gets the go_asm.h that its own build wrote."""
    env = {**os.environ, "GOOS": "linux", "GOARCH": arch, "CGO_ENABLED": "0"}
    template = "{{range .SFiles}}{{$.ImportPath}} {{.}}\n{{end}}"
    listed = subprocess.run([go, "list", "-f", template, "std"], env=env, capture_output=True, text=True, check=True)
    files = [line.split() for line in listed.stdout.splitlines()]
    assert len(files) > 30
    theirs = GoAssembler(goroot, tmp_path, arch)
    for package, name in files:
        path, headers = goroot / "src" / package / name, tmp_path / package
        if not (headers / "go_asm.h").exists() and "go_asm.h" in path.read_text(encoding="utf-8"):
            write_go_asm_header(go, env, package, headers)
        want = theirs.run(path, "-p", package, "-I", headers, "-I", path.parent)
        assert summarize(gotool.assemble(path, arch=arch)) == want, path


def write_go_asm_header(go, env, package, folder):
    folder.mkdir(parents=True, exist_ok=True)
    done = subprocess.run(
        [go, "build", "-work", f"-gcflags=-D={folder}", package], env=env, capture_output=True, check=True
    )
    work = Path(done.stderr.decode().split("WORK=")[1].splitlines()[0])  # the unusual flag defeats Go's build cache
    shutil.copy(work / "b001/go_asm.h", folder)
    shutil.rmtree(work)
