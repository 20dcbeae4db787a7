import json
import shutil
import subprocess
import zipfile

import pytest
from go_assembler import ARCHES

import gotool

PORTABLE = """#include "textflag.h"
#include "go_asm.h"
#ifdef GOARCH_loong64
#define MOVD MOVV
#endif
DATA table<>+0(SB)/8, $·f(SB)
GLOBL table<>(SB), RODATA, $8
GLOBL ·zeros(SB), NOPTR, $64
TEXT ·f(SB), NOSPLIT, $0
	MOVD $(const_Limit+pair_second_half+pair__size), R4
	MOVD $table<>(SB), R5
	CALL ·elsewhere(SB)
	RET
"""
DECLARATIONS = "package p\nconst Limit = 100\ntype pair struct { a byte; second_half int32 }\nvar broken = nothing\n"


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "pâte feuilletée"
    folder.mkdir()
    (folder / "go.mod").write_text("module example.com/m\n")
    (folder / "p.go").write_text(DECLARATIONS)
    (folder / "f.s").write_text(PORTABLE, encoding="utf-8-sig", newline="\r\n")
    return folder


def test_a_package_needs_no_flags(package):
    function = gotool.assemble(package / "f.s", arch="arm64")["f"]
    assert function.name == "example.com/m.f"
    assert [str(prog) for prog in function.progs if prog.origin.line == 10] == ["MOVD $112, R4"]


def test_an_error_in_a_declaration_that_go_asm_h_needs_is_reported(package):
    (package / "p.go").write_text(DECLARATIONS.replace("a byte", "a unknown"))
    with pytest.raises(gotool.SourceError, match="undefined: unknown"):
        gotool.assemble(package, arch="arm64")


def test_the_target_comes_from_the_flag_then_goarch_then_the_name(cli, tmp_path):
    (tmp_path / "f_loong64.s").write_text("TEXT f(SB),4,$0\nRET\n")
    (tmp_path / "f.s").write_text("TEXT f(SB),4,$0\nRET\n")

    def target(*args, goarch=""):
        done = cli("asm", "--json", *args, cwd=tmp_path, env={"GOARCH": goarch})
        return json.loads(done.stdout)["arch"] if not done.returncode else done.returncode

    assert target("f_loong64.s") == "loong64"
    assert target("f_loong64.s", goarch="ppc64") == "ppc64"
    assert target("f_loong64.s", "--arch", "arm64", goarch="ppc64") == "arm64"
    assert target("f.s") == target("f.s", goarch="amd64") == target("absent.s") == 2


def test_a_package_in_a_module_zip(cli, package, tmp_path):
    with zipfile.ZipFile(tmp_path / "m.zip", "w") as archive:
        for path in package.iterdir():
            archive.write(path, f"example.com/m@v1.0.0/{path.name}")
    assert "MOVD\t$112, R4" in cli("asm", "--arch", "arm64", "-S", tmp_path / "m.zip").stdout


def test_include_define_and_package_flags(cli, tmp_path):
    (tmp_path / "extra.h").write_text("#define B 40\n")
    text = '#include "extra.h"\nTEXT ·f(SB),4,$0\nMOVD $(A+B+C), R4\n'
    done = cli("asm", "--arch", "arm64", "-S", "-I", tmp_path, "-D", "A", "-D", "C=1", "-p", "q", "-", stdin=text)
    assert done.stdout.startswith("q.f STEXT") and "$42, R4" in done.stdout


def test_abi_selectors_are_refused_under_an_ordinary_package_path(cli):
    text = "TEXT ·f<ABIInternal>(SB),4,$0\nRET\n"
    assert "only permitted when compiling runtime" in cli("asm", "--arch", "arm64", "-p", "q", "-", stdin=text).stderr
    assert cli("asm", "--arch", "arm64", "-p", "runtime", "-", stdin=text).returncode == 0
    assert gotool.assemble(text, arch="arm64")["f"].ref.abi == "ABIInternal"


def test_ten_errors_are_shown_unless_all_are_asked_for(cli):
    text = "TEXT f(SB),4,$0\n" + "FOO\n" * 12
    for flags, count in ([], 10), (["-e"], 12):
        done = cli("asm", "--arch", "ppc64", *flags, "-", stdin=text)
        assert (done.returncode, done.stderr.count("unrecognized instruction")) == (1, count)


@pytest.mark.parametrize("arch", ARCHES)
def test_an_elf_object_reads_back(cli, package, tmp_path, arch):
    assert cli("asm", "--arch", arch, "-o", tmp_path / "f.o", package).returncode == 0
    lines = json.loads(cli("objdump", "--json", tmp_path / "f.o").stdout)
    assert "".join(line["bytes"] for line in lines) == gotool.assemble(package, arch=arch).code.hex()
    assert {line["function"] for line in lines} == {"example.com/m.f"}
    if not shutil.which("readelf"):
        return
    report = subprocess.run(["readelf", "-Wa", tmp_path / "f.o"], capture_output=True, text=True, check=True)
    assert report.stderr == ""
    assert "example.com/m.elsewhere + 0" in report.stdout and "example.com/m.zeros" in report.stdout


def test_flat_code(cli, tmp_path):
    out = tmp_path / "f.bin"
    assert cli("asm", "--arch", "arm64", "-c", "ADD $1, R4", "--format", "bin", "-o", out).returncode == 0
    assert out.read_bytes().hex() == "84040091"
    assert "ADD $1, R4, R4" in cli("objdump", "--arch", "arm64", out).stdout
    for text, message in ("CALL f(SB)", "cannot refer to the symbol f"), ("FOO", "unrecognized"):
        done = cli("asm", "--arch", "arm64", "-c", text, "--format", "bin", "-o", out)
        assert done.returncode == 1 and message in done.stderr
        assert out.read_bytes().hex() == "84040091"
    assert list(tmp_path.iterdir()) == [out]


def test_objdump_of_hex_and_of_damaged_files(cli, tmp_path):
    assert "add x4, x4, #1" in cli("objdump", "--arch", "arm64", "--hex", "84 04 00 91").stdout
    assert "add x4, x4, #1" in cli("objdump", "--arch", "arm64", "--hex", "0x91000484").stdout
    assert cli("objdump", "--arch", "arm64", "--hex", "84 04").returncode == 1
    assert cli("objdump", "--arch", "arm64", "--hex", "zz").returncode == 2
    (tmp_path / "cut.o").write_bytes(b"\x7fELF\x02\x01")
    assert "cut short or damaged" in cli("objdump", tmp_path / "cut.o").stderr


def test_the_listing_marks_what_was_inserted_and_decodes_words():
    listing = gotool.assemble("TEXT f(SB),4,$16\nWORD $0x91000484\nRET", arch="arm64").listing
    written = [line for line in listing if not line.inserted]
    assert (written[0].origin.line, written[0].go) == (2, "ADD $1, R4, R4")
    assert listing[0].inserted and listing[0].native.startswith("str x30")
