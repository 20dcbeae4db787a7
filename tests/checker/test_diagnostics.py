"""Each file in cases/ is a package. A comment `//! column: message` names an error on its line; no other may occur."""

import os
import random
import re
import subprocess
from pathlib import Path

import pytest

import gotool

HERE = Path(__file__).parent
CASES = sorted((HERE / "cases").glob("*.go"))
GO_EXPECTATION = re.compile(r"/\* ERRORx? .*?\*/|// ERRORx? .*")


def language(path):
    return path.stem if path.stem.startswith("go1.") else "go1.27"


def expected(path):
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    return {f"{path.name}:{number}:{note.strip()}" for number, line in lines for note in line.split("//!")[1:]}


def diagnose(name, text, version="go1.27", record=False):
    source = {"go.mod": f"module p\n\ngo {version[2:]}\n", name: text}
    result = gotool.check(source=source, arch="arm64", os="linux", record=record)
    return {f"{each.position}: {each.message} [{each.code}]" for each in result.diagnostics}


def without_codes(errors):
    return {error.rpartition(" [")[0] for error in errors}


@pytest.fixture(scope="module")
def go_types(go, tmp_path_factory):
    """`go_types(folder, {name: version})` gives go/types' diagnostics for each of those files that parses."""
    oracle = tmp_path_factory.mktemp("oracle") / "oracle"
    subprocess.run([go, "build", "-o", oracle, HERE / "oracle.go"], check=True)

    def run(folder, versions):
        arguments = [f"{name}={version}" for name, version in versions.items()]
        env = {**os.environ, "GOOS": "linux", "GOARCH": "arm64", "CGO_ENABLED": "0"}
        output = subprocess.run([oracle, *arguments], cwd=folder, env=env, capture_output=True, check=True).stdout
        found = {}
        for line in output.decode().splitlines():
            name, _, rest = line.partition(":")
            found.setdefault(name, set()).update([line] if rest else [])
        return found

    return run


@pytest.mark.parametrize("record", [False, True], ids=["plain", "recording"])
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case(path, record):
    assert expected(path)
    found = diagnose(path.name, path.read_text(encoding="utf-8"), language(path), record)
    assert without_codes(found) == expected(path)


def test_the_cases_have_the_messages_and_codes_of_go_types(go_types):
    found = go_types(HERE / "cases", {path.name: language(path) for path in CASES})
    assert found == {path.name: diagnose(path.name, path.read_text(encoding="utf-8"), language(path)) for path in CASES}


def test_agrees_with_go_types_on_its_own_test_inputs(go_types, goroot, tmp_path):
    texts, versions = {}, {}
    for path in sorted((goroot / "src/internal/types/testdata").glob("*/*.go")):
        text = GO_EXPECTATION.sub("", path.read_text(encoding="utf-8"))
        if not re.search(r'"C"|-goexperiment|//go:build', text):
            name, version = f"{path.parent.name}-{path.name}", re.search(r"-lang=(go[\d.]+)", text)
            texts[name], versions[name] = text, version[1] if version else "go1.27"
            (tmp_path / name).write_text(text, encoding="utf-8")
    wanted = go_types(tmp_path, versions)
    differing = {
        name
        for name, errors in wanted.items()
        if comparable(diagnose(name, texts[name], versions[name])) != comparable(errors)
    }
    assert len(wanted) > 300
    # docs/checker-conformance.md gives the cause of each.
    assert differing == {f"fixedbugs-issue{number}.go" for number in (48529, 52915, 58612)}


def comparable(errors):
    """Why an import failed is for the importer to say."""
    return {re.sub(r"(could not import \S+) .*( \[\w+\])", r"\1\2", error) for error in errors}


def test_agrees_with_go_types_after_a_name_is_mistaken(go_types, goroot, tmp_path):
    rng = random.Random(1)
    originals = [goroot / "src" / name for name in ("container/list/list.go", "container/ring/ring.go", "maps/iter.go")]
    texts = {}
    for index in range(90):
        text = re.sub("//.*", "", originals[index % 3].read_text(encoding="utf-8"))
        names = list(re.finditer(r"\b[A-Za-z]\w*", text))[4:]
        victim, replacement = rng.choice(names), rng.choice(names)[0]
        texts[f"m{index}.go"] = text[: victim.start()] + replacement + text[victim.end() :]
        (tmp_path / f"m{index}.go").write_text(texts[f"m{index}.go"], encoding="utf-8")
    wanted = go_types(tmp_path, dict.fromkeys(texts, "go1.27"))
    assert sum(map(bool, wanted.values())) > 30
    assert {name: diagnose(name, texts[name]) for name in wanted} == wanted


def test_notes_point_to_the_other_place():
    [error] = gotool.check(source={"a.go": "package p\n\nvar x int\nvar x string\n"}).diagnostics
    assert str(error) == "a.go:4:5: x redeclared in this block\n\ta.go:3:5: other declaration of x"


def test_a_wrong_call_shows_what_it_has_and_wants():
    [error] = gotool.check(source="package p\nfunc f(int, ...string) { f() }\n").diagnostics
    assert error.notes == ("have ()", "want (int, ...string)")


def test_a_build_line_sets_the_language_of_its_file():
    loop = "package p\nfunc _() { for range 3 {} }\n"
    source = {"go.mod": "module p\ngo 1.21\n", "old.go": loop, "new.go": "//go:build go1.22\n\n" + loop}
    assert [error.file for error in gotool.check(source=source).diagnostics] == ["old.go"]


@pytest.mark.parametrize(
    ("line", "use"),
    [
        ('"example.com/yaml.v3"', "yaml.Marshal"),
        ('"example.com/go-sqlite3/v2"', "sqlite3.Open"),
        ('"example.com/grpc/tags"', "ctxtags.Extract"),
        ('. "example.com/matchers"', "Equal"),
    ],
)
def test_a_failed_import_is_one_error(program, line, use):
    checker = program(p=f"package p\nimport {line}\nvar _ = {use}(1)\nvar _ = slip\n").checker()
    checker.check()
    assert [error.message.split(" e")[0] for error in checker.diagnostics] == ["could not import", "undefined: slip"]
