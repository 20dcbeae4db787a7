"""`gotool forms`."""

import json

import pytest

import gotool
from gotool.arch import backend
from gotool.asm.forms import forms_matching


def test_a_form_has_its_roles_ranges_name_and_cpu(cli):
    (form,) = json.loads(cli("forms", "--arch", "arm64", "--json", "vxar").stdout)
    assert (form["mnemonic"], form["name"], form["cpu"]) == ("VXAR", "xar", "v8.0+sha3")
    described = [(operand["form"], operand["role"], operand["values"]) for operand in form["operands"]]
    assert described == [("$n", "", "0 to 63"), *[("Vn.D2", role, "") for role in ("read", "read", "written")]]


@pytest.mark.parametrize(
    ("arch", "pattern", "wanted"),
    [
        ("ppc64", "vpmsum?", "VPMSUMW Vn, Vn, Vn"),
        ("ppc64", "ret", "RET name(SB)"),
        ("ppc64", "mr", "MOVD Rn, Rn"),
        ("ppc64", "ADDE", "reads CA; writes CA"),
        ("arm64", "sabd", "only as a WORD"),
        ("arm64", "REM", "sdiv, msub"),
        ("arm64", "MOVD", "MOVD $name(SB), Rn"),
        ("loong64", "vld", "loads 16 bytes, an offset of -2048 to 2047"),
    ],
)
def test_patterns(cli, arch, pattern, wanted):
    assert wanted in cli("forms", "--arch", arch, pattern).stdout


def test_no_match_suggests_a_mnemonic(cli):
    done = cli("forms", "--arch", "arm64", "vushrr")
    assert (done.returncode, done.stdout) == (1, "")
    assert "did you mean VUSHR" in done.stderr


@pytest.mark.parametrize("arch", ["arm64", "ppc64le", "loong64"])
def test_every_example_assembles(arch):
    forms = forms_matching(backend(arch), "*")
    assert [form.name for form in forms if not form.example] == []
    gotool.assemble("\n".join(form.example for form in forms if "(PC)" not in form.example), arch=arch)
