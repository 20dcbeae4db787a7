"""Fixtures that make small packages, written once for all targets."""

import re

import dialect
import pytest

import gotool


@pytest.fixture(params=dialect.TARGETS)
def arch(request):
    return request.param


@pytest.fixture
def spell(arch):
    """Turns the tests' words into the target's. `ARG8` is the place of a callee's argument at offset 8."""
    header = int(dialect.spell("HEADER", arch))

    def spell(text):
        return dialect.spell(re.sub(r"\bARG(\d+)", lambda match: f"{header + int(match[1])}(SP_)", text), arch)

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
