"""A file as people save it works like the clean one, or gets a message that names the cause."""

import pytest

import gotool

PACKAGE = {
    "go.mod": '// café\nmodule "example.com/m"\n\ngo 1.22\n',
    "m.go": "//go:build arm64\n\n// café\npackage m\n\n"
    'const Step = len(`a\nb`) + len("cde") - 1\n\nfunc Add(x int) int\n',
    "defs.h": "// café\n#define BUMP(r) \\\n\tADD $const_Step, r \\\n\tADD $1, r\n",
    "m_arm64.s": '//go:build arm64\n\n#include "textflag.h"\n#include "go_asm.h"\n#include "defs.h"\n\n// café\n'
    "TEXT ·Add(SB), NOSPLIT, $0-16\n\tMOVD x+0(FP), R0\n\tBUMP(R0)\n\tMOVD R0, ret+8(FP)\n\tRET\n",
}
EVERY_FILE = tuple(PACKAGE)

ACCEPTED = {
    "byte order mark": (EVERY_FILE, lambda text: "\ufeff" + text),
    "CRLF": (EVERY_FILE, lambda text: text.replace("\n", "\r\n")),
    "mixed line ends": (EVERY_FILE, lambda text: text.replace("\n", "\r\n", 4)),
    "blank lines at the end": (EVERY_FILE, lambda text: text + " \n\n"),
    "no final line end": (("go.mod", "m.go", "defs.h"), str.rstrip),
    "trailing spaces": (("go.mod", "defs.h", "m_arm64.s"), lambda text: text.replace("\n", " \n")),
    "no-break space in a comment": (EVERY_FILE, lambda text: text.replace(" café", "\xa0café")),
    "Latin-1 in a comment": (("go.mod",), lambda text: text.encode("latin-1")),
}

REFUSED = {
    "UTF-16": (EVERY_FILE, lambda text: text.encode("utf-16"), "not UTF-16"),
    "UTF-16 without a mark": (EVERY_FILE, lambda text: text.replace("é", "e").encode("utf-16-le"), "not UTF-16"),
    "Latin-1": (("m.go", "defs.h", "m_arm64.s"), lambda text: text.encode("latin-1"), "Latin-1"),
    "Latin-1 in a path": (("go.mod",), lambda text: text.replace("/m", "/é").encode("latin-1"), "Latin-1"),
    "Latin-1 after slashes": (("go.mod",), lambda text: text.replace("/m", "//é").encode("latin-1"), "Latin-1"),
    "bare CR": (EVERY_FILE, lambda text: text.replace("\n", "\r"), "LF or CRLF"),
    "no-break spaces": (EVERY_FILE, lambda text: text.replace(" ", "\xa0"), r"U\+00A0"),
    "no-break indentation": (("defs.h", "m_arm64.s"), lambda text: text.replace("\t", "\xa0"), "NO-BREAK SPACE"),
    "curly quotes": (("go.mod", "m.go", "m_arm64.s"), lambda text: text.replace('"', "\u201c"), "(?i)quotation mark"),
    "en dash": (("m.go", "m_arm64.s"), lambda text: text.replace("-", "\u2013"), "(?i)en dash"),
    "full stop": (("m_arm64.s",), lambda text: text.replace("·", "."), "middle dot"),
    "bullet": (("m_arm64.s",), lambda text: text.replace("·", "•"), r"dot is U\+00B7"),
}


def cases(forms):
    return [(form, name) for form, (names, *_) in forms.items() for name in names]


def write_package(folder, changed="", save=str):
    folder.mkdir(exist_ok=True)
    for name, text in PACKAGE.items():
        saved = save(text) if name == changed else text
        (folder / name).write_bytes(saved if isinstance(saved, bytes) else saved.encode())
    return folder


def outcome(folder):
    checked = gotool.check(folder, arch="arm64")
    if problems := checked.diagnostics or gotool.vet(folder).findings:
        raise gotool.SourceError(problems)
    return checked.package.path, gotool.load(folder)["Add"](1)


CLEAN = "example.com/m", 7


@pytest.mark.parametrize(("form", "name"), cases(ACCEPTED))
def test_an_accepted_form_gives_the_clean_result(tmp_path, form, name):
    assert outcome(write_package(tmp_path, name, ACCEPTED[form][1])) == CLEAN


@pytest.mark.parametrize(("form", "name"), cases(REFUSED))
def test_a_refused_form_is_named(tmp_path, form, name):
    _, save, cause = REFUSED[form]
    with pytest.raises(gotool.SourceError, match=cause) as refusal:
        outcome(write_package(tmp_path, name, save))
    assert name in str(refusal.value)


@pytest.mark.parametrize("name", ["My files (copy 2)", "café-痹柜", "100% [x]"])
def test_an_awkward_folder_name(tmp_path, name):
    assert outcome(write_package(tmp_path / name)) == CLEAN


def test_what_editors_leave_behind_is_passed_over(tmp_path):
    write_package(tmp_path)
    for name in ("m.go~", "._m.go", "._m_arm64.s", ".m.go.swp"):
        (tmp_path / name).write_bytes(b"\0\5\xff")
    (tmp_path / ".#m.go").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to("loop")
    assert outcome(tmp_path) == CLEAN


@pytest.mark.parametrize(
    ("function", "name"),
    [("check", "n.go"), ("load", "n.s"), ("vet", "n.s"), ("verify", "n.s"), ("assemble", "n.s")],
)
def test_a_source_file_that_cannot_be_read_is_a_usage_error(tmp_path, function, name):
    (write_package(tmp_path) / name).symlink_to("nowhere")
    with pytest.raises(gotool.UsageError, match=f"{name}: No such file"):
        getattr(gotool, function)(tmp_path, arch="arm64")
