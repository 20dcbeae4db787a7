"""Whole programs, which must print what they print when Go compiles them."""

import re
import subprocess
from functools import cache
from pathlib import Path

import pytest
import random_go
import random_initialisers

import gotool

PROGRAMS = Path(__file__).parent / "programs"


@cache
def by_go(go, text, folder):
    folder.mkdir(exist_ok=True)
    (folder / "go.mod").write_text("module example.com/m\ngo 1.27\n")
    (folder / "main.go").write_text(text, encoding="utf-8")
    return subprocess.run([go, "run", "."], cwd=folder, capture_output=True, encoding="utf-8", check=True).stderr


@pytest.fixture
def expected(go, tmp_path_factory):
    return lambda text: by_go(go, text, tmp_path_factory.getbasetemp() / "by-go")


def test_a_random_program(arch, module, printed, expected):
    text = random_go.program(seed=arch, functions=6)
    assert printed(module(text), arch) == expected(text)


def test_initialisers_that_run_on_demand(go, module):
    packages = {f"p{seed}": random_initialisers.Package(seed, f"example.com/m/p{seed}") for seed in range(150)}
    imports = "".join(f'import {name} "example.com/m/{name}"\n' for name in packages)
    calls = "".join(f"print({name}.{call}(), ` `)\n" for name, each in packages.items() for call in each.calls)
    files = {f"{name}/{file}": text for name, each in packages.items() for file, text in each.files.items()}
    folder = module(f"package main\n{imports}func main() {{\n{calls}}}\n", **files)
    # Where Go inlines an initialiser, that may see a variable as it was before an earlier step, against the spec.
    command = [go, "run", "-gcflags=example.com/m/...=-l", "."]
    wanted = iter(subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=True).stderr.split())
    for name, each in packages.items():
        package = gotool.load(folder / name, arch="arm64")
        assert [package[call]() for call in each.calls] == [int(next(wanted)) for _ in each.calls], each.files


def test_the_corners_of_the_language(arch, module, printed, expected):
    text = (PROGRAMS / "language.go").read_text(encoding="utf-8")
    assert printed(module(text), arch) == expected(text)


def test_our_versions_of_standard_packages(arch, module, printed, expected):
    text = (PROGRAMS / "library.go").read_text(encoding="utf-8")
    assert printed(module(text), arch) == expected(text)


def test_they_need_no_go(module, printed, expected, monkeypatch):
    text = (PROGRAMS / "library.go").read_text(encoding="utf-8")
    wanted = expected(text)
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("GOROOT", raising=False)
    assert printed(module(text), "arm64") == wanted


def keeps_to_the_subset(text):
    code = re.sub(r"//.*|/\*[\s\S]*?\*/", "", text)
    imports = re.findall(r'"([^"]+)"', " ".join(re.findall(r'import\s*(?:\([^)]*\)|[\w.]*\s*"[^"]+")', code)))
    is_plain = text.startswith("// run\n") and "//go:build" not in text and set(imports) <= {"unsafe", "math/bits"}
    return is_plain and not re.search(r"\b(go|chan|select|map|recover)\b", code)


@pytest.mark.parametrize(
    ("folder", "arch"), [(".", "ppc64"), ("ken", "loong64"), ("typeparam", "arm64"), ("abi", "ppc64le")]
)
def test_the_programs_that_test_gos_own_compiler(goroot, folder, arch, module, printed):
    texts = {path: path.read_text(errors="replace") for path in sorted((goroot / "test" / folder).glob("*.go"))}
    programs = {path: text for path, text in texts.items() if keeps_to_the_subset(text)}
    if not programs:
        pytest.skip("this Go has no test folder")
    for path, text in programs.items():
        output = path.with_suffix(".out")
        assert printed(module(text), arch) == (output.read_text() if output.exists() else ""), path


def test_the_standard_library_compiles_from_its_source(goroot, module, capfd):
    folder = module("""package main
import ("crypto"; _ "crypto/sha256"; "fmt"; "io"; "math/big"; "strings")
func main() {
	digest := crypto.SHA256.New()
	digest.Write([]byte(strings.ToLower("ABC")))
	fmt.Printf("%x %s ", digest.Sum(nil)[:4], new(big.Int).Lsh(big.NewInt(1), 70).String())
	fmt.Println(fmt.Errorf("%d: %w", 1, io.EOF))
}""")
    gotool.load(folder, time_limit=None)["main"]()
    assert capfd.readouterr().out == f"ba7816bf {1 << 70} 1: EOF\n"
