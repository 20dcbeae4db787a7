import json
import os
import re
import subprocess
import zipfile

import pytest

from gotool import open_module, open_zip
from gotool.archive import module
from gotool.archive.module import module_problems
from gotool.modzip.diff import Comparison

PREFIX = "example.com/m@v1.0.0/"
GO_MOD = b"module example.com/m\n"

# The names beside go.mod, and what is wrong with them.
NAMES = [
    (["a.go", "sub/é 世界+(1)~1.go", ".hidden", "-x", "a..b", "conx.go", "com0", "ß", "ss"], None),
    (["a:b"], "character ':'"),
    (["a'b"], "character"),
    (["a\\b"], "character"),
    (["😀"], "character"),
    (["e\u0301"], "character"),
    (["sub/AUX.tar.gz"], "reserved name on Windows"),
    (["lpt1/a.go"], "reserved name on Windows"),
    (["a//b"], "empty element"),
    (["a/../b"], "ends in a dot"),
    (["trailing./b"], "ends in a dot"),
    (["README", "readme"], "differ only by case"),
    (["Dir/a", "dir/b"], "dir and Dir differ only by case"),
    (["k", "\u212a"], "differ only by case"),
    (["\u03c2", "\u03a3"], "differ only by case"),
    (["a", "a/b"], "both a file and a folder"),
    (["a", "a"], "two members"),
    (["sub/go.mod"], "only at the module's root"),
    (["sub/GO.mod"], "only at the module's root"),
]


def module_zip(make_zip, names, prefix=PREFIX):
    return make_zip([(prefix + "go.mod", GO_MOD), *((prefix + name, b"") for name in names)])


@pytest.mark.parametrize(("names", "problem"), NAMES)
def test_names(make_zip, names, problem):
    problems = module_problems(open_zip(module_zip(make_zip, names)))
    assert [names[-1] in found and problem in found for found in problems] == ([True] if problem else [])


@pytest.mark.parametrize(
    ("prefix", "problem"),
    [
        ("example.com/M/v2@v2.0.0-rc.1", None),
        ("example.com/m@v3.0.0+incompatible", None),
        ("example.com/m@v0.0.0-20200101000000-0123456789ab", None),
        ("gopkg.in/yaml.v3@v3.0.1", None),
        ("gopkg.in/check.v1@v0.0.0-20161208181325-20d25e280405", None),
        ("m@v1.0.0", "domain name"),
        ("Example.com/m@v1.0.0", "domain name"),
        ("example.com/a b@v1.0.0", "character ' '"),
        ("example.com/.m@v1.0.0", "starts with a dot"),
        ("example.com/m~1@v1.0.0", "short name"),
        ("example.com/m/v1@v1.0.0", "/v2 or higher"),
        ("gopkg.in/yaml@v1.0.0", r"\.vN"),
        ("example.com/m@v1.0.0+incompatible", "only for v2 and later"),
        ("example.com/m/v2@v2.0.0+incompatible", "only for v2 and later"),
        ("example.com/m@v1.0", "canonical"),
        ("example.com/m@v1.0.0+build", "canonical"),
        ("example.com/m@v2.0.0", "end in /v2"),
        ("example.com/m/v2@v3.0.0", "calls for v2"),
    ],
)
def test_paths_and_versions(make_zip, prefix, problem):
    problems = module_problems(open_zip(module_zip(make_zip, [], prefix + "/")))
    assert [bool(problem and re.search(problem, found)) for found in problems] == ([True] if problem else [])


def test_every_offender_is_named(make_zip, monkeypatch):
    monkeypatch.setattr(module, "MAX_MODULE_SIZE", 17 << 20)
    members = {"stray": b"", PREFIX + "Go.mod": bytes(2 << 20), PREFIX + "l": "a", PREFIX + "LICENSE": bytes(17 << 20)}
    expected = ["its files are", "stray: the name does not", "Go.mod: go.mod must", "l: symbolic", "LICENSE: it is"]
    for found, text in zip(module_problems(open_zip(make_zip(members))), expected, strict=True):
        assert text in found
    assert "not a module zip" in module_problems(open_zip(make_zip({"a/b": b""})))[0]


def test_go_agrees_on_verdicts_and_hashes(make_zip, go, tmp_path):
    """The go command downloads each zip from a proxy that is a folder."""
    proxy = tmp_path / "proxy" / "example.com" / "m" / "@v"
    proxy.mkdir(parents=True)
    zips = {f"v1.0.{n}": module_zip(make_zip, names, f"example.com/m@v1.0.{n}/") for n, (names, _) in enumerate(NAMES)}
    zips["v1.1.0"] = make_zip({"example.com/m@v1.1.0/no-go-mod.go": b"package m"})
    for version, data in zips.items():
        (proxy / f"{version}.zip").write_bytes(data)
        (proxy / f"{version}.mod").write_bytes(GO_MOD)
        (proxy / f"{version}.info").write_text(json.dumps({"Version": version}))
    settings = {"GOPROXY": (tmp_path / "proxy").as_uri(), "GOSUMDB": "off", "GOMODCACHE": str(tmp_path / "cache")}
    for version, data in zips.items():
        command = [go, "mod", "download", "-modcacherw", "-json", f"example.com/m@{version}"]
        answer = json.loads(
            subprocess.run(command, cwd=tmp_path, env=os.environ | settings, capture_output=True).stdout
        )
        archive = open_zip(data)
        assert bool(module_problems(archive)) == ("Error" in answer), answer
        if "Error" not in answer:
            assert [line.split()[2] for line in open_module(archive).sum_lines()] == [answer["Sum"], answer["GoModSum"]]


def test_gos_own_module(goroot):
    with open_zip(goroot / "lib/fips140/v1.26.0.zip") as archive:
        assert open_module(archive).hash() == "h1:dtoPX1ALGGp4rMLzyh6oqIkYRXnXxRkpPWu56l5DFpM="
        assert module_problems(archive) == []


@pytest.mark.parametrize(
    ("prefix", "go_mod", "problem"),
    [
        ("example.com/m@v1.0.0", b"module example.com/m // \xff\r\n\r\nunknown directive\r\n", None),
        ("example.com/m@v2.0.0+incompatible", None, None),
        ("gopkg.in/m.v2@v2.0.0", None, None),
        ("example.com/m/v2@v2.0.0", GO_MOD, "declares the module example.com/m, not example.com/m/v2"),
        ("example.com/m/v2@v2.0.0", None, "there is no go.mod"),
        ("example.com/m@v2.0.0+incompatible", GO_MOD, "only for a module that has no go.mod"),
        ("example.com/m@v1.0.0", GO_MOD + b"go 1.21-custom\n", None),
        ("example.com/m@v1.0.0", GO_MOD + b"go x\n", "usage: go"),
        ("example.com/m@v1.0.0", GO_MOD * 2, "repeated module statement"),
        ("example.com/m@v1.0.0", GO_MOD + b"/* note */\n", "must use // comments"),
        ("example.com/m@v1.0.0", GO_MOD + b"require example.com/n v2.0.0\n", "must then end in /v2"),
        ("example.com/m@v1.0.0", b"go 1.22\n", "missing module declaration"),
        ("example.com/m@v1.0.0", b"\xef\xbb\xbf" + GO_MOD, "byte order mark"),
        ("example.com/m@v1.0.0", GO_MOD + b"require example.com/n\n", "go.mod:2:1: usage: require"),
        ("example.com/m@v1.0.0", GO_MOD + b"require example.com/n main\n", "not a version"),
    ],
)
def test_go_mod(make_zip, prefix, go_mod, problem):
    files = {f"{prefix}/a.go": b"package m"} | ({f"{prefix}/go.mod": go_mod} if go_mod else {})
    assert [problem in found for found in open_module(make_zip(files)).verify()] == ([True] if problem else [])


def test_what_only_go_cannot_read(make_zip):
    files = {PREFIX + "go.mod": GO_MOD}
    for data, problem in [
        (make_zip({**files, PREFIX + "sub/": b""}), "go mod verify"),
        (make_zip(files, zipfile.ZIP_BZIP2), "Go reads only deflate"),
        (make_zip(files) + bytes(70_000), "70000 bytes follow"),
    ]:
        assert open_zip(data).verify() == []
        assert [problem in found for found in open_module(data).verify()] == [True]


def test_go_sum(make_zip, tmp_path):
    one, other = (open_module(module_zip(make_zip, [name])) for name in "ab")
    sums = tmp_path / "go.sum"
    sums.write_text("\r\n".join(["x.org/y v1.0.0 h1:abc=", "", "odd", *one.sum_lines()]))
    assert one.verify(sums) == []
    assert ["checksum mismatch" in problem for problem in other.verify(sums)] == [True]
    sums.write_text(one.sum_lines()[1])
    assert "has no hash" in one.verify(sums)[0]


def test_differences(make_zip, tmp_path):
    old = {"same": b"1", "edited": b"1", "crlf": b"a\nb\n", "gone": b""}
    new = {"same": b"1", "edited": b"2", "crlf": b"a\r\nb\r\n", "sub/added": b""}
    first = open_zip(make_zip({PREFIX + name: content for name, content in old.items()}))
    second = open_zip(make_zip({"example.com/m@v1.0.1/" + name: content for name, content in new.items()}))
    open_zip(make_zip({**new, ".hg/a": b"", "vendor/a/a.go": b"", "n/go.mod": b""})).extract(tmp_path / "checkout")
    for other, name in (second, "<bytes>"), (str(tmp_path / "checkout"),) * 2:
        assert dict(Comparison(first, other).differences) == {
            "crlf": "line endings differ",
            "edited": "contents differ",
            "gone": "only in <bytes>",
            "sub/added": f"only in {name}",
        }
    assert "the hashes differ in any case" in Comparison(first, second).notes[0]
    first.extract(tmp_path / "unpacked")
    assert Comparison(str(tmp_path / "unpacked"), first).differences == []


def test_an_unpacked_copy_counts_whole(make_zip, tmp_path):
    open_zip(module_zip(make_zip, ["vendor/a/a.go"])).extract(tmp_path)
    for folder in tmp_path, tmp_path / PREFIX:
        found = Comparison(open_zip(module_zip(make_zip, [])), str(folder)).differences
        assert found == [("vendor/a/a.go", f"only in {folder}")]


@pytest.mark.parametrize(
    ("extra", "name"),
    [(PREFIX + "sub/", "sub/"), (PREFIX, "./"), (PREFIX + "a", "a (copy 2)"), ("a", f"a (outside {PREFIX})")],
)
def test_each_difference_of_hashes_is_named(make_zip, extra, name):
    members = [(PREFIX + "go.mod", GO_MOD), (PREFIX + "a", b"")]
    one, other = open_zip(make_zip(members)), open_zip(make_zip([*members, (extra, b"")]))
    assert open_module(one).hash() != open_module(other).hash()
    assert [found for found, _ in Comparison(one, other).differences] == [name]


def test_one_name_in_two_encodings(make_zip):
    old = make_zip({"X": b""}, zipfile.ZIP_STORED).replace(b"X", "é".encode("cp437"))
    assert Comparison(open_zip(old), open_zip(make_zip({"é": b""}))).differences == [
        ("é", "the name is encoded differently")
    ]


def test_a_folder_with_an_at_sign_is_no_module(make_zip):
    opened = open_module(make_zip({"icons@2x/a.png": b""}))
    assert (opened.path, opened.hash()[:3]) == ("", "h1:")


def test_strays_are_named_even_if_they_are_most(make_zip):
    problems = module_problems(open_zip(make_zip(dict.fromkeys(["example.com/m@v1.0.0/a.go", "b", "c"], b""))))
    assert problems == [f"<bytes>: {name}: the name does not start with example.com/m@v1.0.0/" for name in "bc"]
