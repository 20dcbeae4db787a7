"""Small packages for the runner's tests, written once for all targets."""

import re

import pytest

import gotool

# The tests write these words, and R4 to R10, which are free everywhere.
DIALECTS = {
    "arm64": {"MOV": "MOVD", "LOADB": "MOVBU", "SP_": "RSP", "IFZERO": "CBZ R5,", "SYSCALL": "SVC", "FMOV": "FMOVD"},
    "ppc64": {"MOV": "MOVD", "LOADB": "MOVBZ", "SP_": "R1", "IFZERO": "CMP R5, $0; BEQ", "FMOV": "FMOVD"},
    "loong64": {"MOV": "MOVV", "LOADB": "MOVBU", "ADD": "ADDV", "SP_": "R3", "IFZERO": "BEQ R5,", "FMOV": "MOVD"},
}
HEADERS = {"arm64": 8, "ppc64": 32, "loong64": 8}


@pytest.fixture(params=["arm64", "ppc64", "ppc64le", "loong64"])
def arch(request):
    return request.param


@pytest.fixture
def spell(arch):
    """Turns the tests' words into the target's. `ARG8` is the place of a callee's argument at offset 8."""
    family = arch.removesuffix("le")

    def spell(text):
        text = re.sub(r"\bARG(\d+)", lambda match: f"{HEADERS[family] + int(match[1])}(SP_)", text)
        return re.sub(r"\w+", lambda match: DIALECTS[family].get(match[0], match[0]), text)

    return spell


@pytest.fixture
def build(arch, spell, tmp_path):
    """`build(go, assembly...)` loads a package with one file for each text."""

    def build(go, *assembly, **options):
        (tmp_path / "p.go").write_text(f"package p\n{go}\n", encoding="utf-8")
        for number, text in enumerate(assembly):
            (tmp_path / f"p{number}_{arch}.s").write_text(f'#include "textflag.h"\n{spell(text)}\n', encoding="utf-8")
        return gotool.load(tmp_path, arch=arch, **options)

    return build


@pytest.fixture
def function(build):
    """`function("(p []byte) int", body)` is one function, whose body starts on line 3."""
    return lambda signature, body, go="", frame=0, **options: build(
        f"{go}\nfunc f{signature}", f"TEXT ·f(SB), ${frame}\n{body}\nRET", **options
    )["f"]
