"""Every build that a package's files tell apart is checked."""

import pytest

import gotool
from gotool.analysis.results import Result
from gotool.analysis.selection import select

GO = "package p\n\nfunc f()\n"
RET = "TEXT ·f(SB), 4, $0\n\tRET\n"


def guarded(macro, line="NOP"):
    return f"TEXT ·f(SB), 4, $0\n#ifdef {macro}\n\t{line}\n#endif\n\tRET\n"


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in "GOOS", "GOARCH", "GOARM64", "GOPPC64", "GOFLAGS":
        monkeypatch.delenv(name, raising=False)


def write(folder, files):
    for name, text in {"p.go": GO, **files}.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def builds(folder, tags=()):
    (found,) = select([folder], None, tags, Result())
    return [f"{each.backend.arch} {each.variant}".strip() for each in found]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"p_arm64.s": RET}, ["arm64"]),
        ({"p_arm64.s": RET, "other_darwin.go": "package p\nfunc g() {}\n"}, ["arm64"]),
        (
            {"p_arm64.s": RET, "other_darwin.go": "package p\nfunc g(a int,\nb int) (c, d int)\n"},
            ["arm64", "arm64 darwin"],
        ),
        ({"p_windows_arm64.s": RET}, ["arm64 windows"]),
        ({"p_arm64.s": "//go:build !linux\n\n" + RET}, ["arm64 darwin"]),
        ({"p_arm64.s": guarded("GOOS_openbsd")}, ["arm64", "arm64 openbsd"]),
        ({"p_arm64.s": guarded("GOARM64_LSE")}, ["arm64", "arm64 v8.1"]),
        ({"p_arm64.s": "//go:build arm64.v8.3\n\n" + RET}, ["arm64 v8.3"]),
        ({"p_ppc64le.s": guarded("GOPPC64_power10")}, ["ppc64le", "ppc64le power10"]),
        ({"p_ppc64.s": '#include "h.h"\n' + RET, "h.h": "#ifndef GOOS_aix\n#endif\n"}, ["ppc64", "ppc64 aix"]),
        ({"p_loong64.s": "//go:build (fast && !slow) || (a && b)\n\n" + RET}, ["loong64 fast"]),
        ({"p_loong64.s": "//go:build !purego\n\n" + RET, "gen_loong64.s": "//go:build ignore\n\n"}, ["loong64"]),
    ],
)
def test_builds(tmp_path, files, expected):
    assert builds(write(tmp_path, files)) == expected


def test_the_environment_pins_its_dimension(tmp_path, monkeypatch):
    write(tmp_path, {"p_ppc64.s": guarded("GOPPC64_power9") + "#ifdef GOOS_aix\n#endif\n"})
    assert builds(tmp_path) == ["ppc64", "ppc64 power9", "ppc64 aix", "ppc64 aix,power9"]
    monkeypatch.setenv("GOOS", "linux")
    monkeypatch.setenv("GOPPC64", "power8")
    assert builds(tmp_path) == ["ppc64"]


def test_a_finding_names_a_build_that_is_not_the_usual_one(tmp_path):
    (found,) = gotool.vet(write(tmp_path, {"p_arm64.s": guarded("GOOS_darwin", "MOVD $0, g")})).findings
    assert "in the build with GOOS=darwin" in found.notes
    (found,) = gotool.vet(
        write(tmp_path, {"p_arm64.s": guarded("GOOS_darwin").replace("RET", "MOVD $0, g; RET")})
    ).findings
    assert not any("build" in note for note in found.notes)


def test_a_level_raises_the_oldest_cpu(tmp_path):
    write(tmp_path, {"p_ppc64le.s": guarded("GOPPC64_power9", "CNTTZD R0, R4")})
    assert gotool.vet(tmp_path, cpu="power8").ok


def test_a_file_for_another_release_is_undecided(tmp_path):
    result = gotool.vet(
        write(tmp_path, {"p_arm64.s": "//go:build !go1.20\n\n" + RET, "x.s": "//go:build amd64 || amd64p32\n\n"})
    )
    assert [(each.file, each.code) for each in result.undecided] == [(str(tmp_path / "p_arm64.s"), "not-checked")]
    assert result.exit_status == 4


def test_a_function_that_the_builds_share_is_run_once(tmp_path):
    files = {"p.go": GO + "func g()\n", "p_arm64.s": guarded("GOOS_darwin", "MOVD $1, R4") + RET.replace("·f", "·g")}
    result = gotool.verify(write(tmp_path, files))
    assert sorted((each.name, each.machine) for each in result.functions) == [
        ("f", "arm64"),
        ("f", "arm64/darwin"),
        ("g", "arm64"),
    ]


def test_a_file_that_names_no_target_is_said_to_be_for_all(tmp_path):
    (tmp_path / "p.go").write_text("package p\n\nfunc f()\n")
    (tmp_path / "count.s").write_text("TEXT ·f(SB), 4, $0\n\tMOVV $1, R4\n\tRET\n", encoding="utf-8")
    first = gotool.vet(tmp_path).errors[0]
    assert first.notes[-1].startswith("Go builds this file for every target")
