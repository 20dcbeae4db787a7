"""The manual's examples run, and its links lead somewhere."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gotool

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"


def blocks(language):
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        if page != TUTORIAL
        for number, text in enumerate(re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8")))
    ]


@pytest.mark.parametrize("program", blocks("python"))
def test_python_examples(program):
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def check_transcript(transcript, folder, goroot=""):
    """A command prints what follows it, where `...` stands for any text."""
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript):
        script = f'GOROOT="{goroot}"; gotool() {{ "{sys.executable}" -m gotool "$@"; }}; {{ {command}; }} 2>&1'
        printed = subprocess.run(["sh", "-c", script], cwd=folder, capture_output=True, encoding="utf-8").stdout
        assert re.fullmatch(".*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n|\.\.\.", shown))), printed, re.S), printed


@pytest.mark.parametrize("transcript", blocks("console"))
def test_transcripts(transcript, request):
    check_transcript(transcript, ROOT, request.getfixturevalue("goroot") if "$GOROOT" in transcript else "")


def test_the_tutorial_from_start_to_end(tmp_path, goroot):
    """Its commands run in a copy of its package, and its diffs are the reader's edits."""
    folder = shutil.copytree(ROOT / "testdata/checksum", tmp_path / "checksum")
    for language, text in re.findall(r"(?ms)^```(console|diff)\n(.*?)^```", TUTORIAL.read_text("utf-8")):
        if language == "console":
            check_transcript(text, folder, goroot)
            continue
        path = folder / text.split()[1]
        for old, new in re.findall(r"(?m)^-(\t.*)\n\+(.*)", text):
            assert old in path.read_text("utf-8")
            path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        if path.endswith(".png"):
            assert (page.parent / path).is_file()
            continue
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / path if path else page).read_text("utf-8"))
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_every_page_and_public_name_is_listed():
    readme, api = (ROOT / "README.md").read_text("utf-8"), (ROOT / "docs/python.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    assert [name for name in gotool.__all__ if f"`{name}" not in api or not getattr(gotool, name)] == []
