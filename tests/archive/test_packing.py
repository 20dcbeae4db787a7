"""Folders as Go would pack them. The `go` command fetches each from a local repository, for comparison."""

import json
import os
import shutil
import subprocess

import pytest

from gotool import ZipError, open_module, open_zip
from gotool.modzip.diff import Comparison

PATH = "example.com/m.git"  # The suffix spares `go` from asking a server where the repository is.
TREE = [
    *("a.go", "é ü/b.go", ".hidden", "_x/y", "testdata/t", ".hg_archival.txt", "sub/.hg_archival.txt"),
    *("vendor/modules.txt", "vendor/v.go", "vendor/p/p.go", "a/vendor/v.go", "a/vendor/p/p.go", "vendors/p/p.go"),
    *("nested/go.mod", "nested/deep/aux.go", "upper/GO.MOD", "upper/u.go", "nestedx/n.go", "odd/go.mod/file"),
]


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


class Repository:
    def __init__(self, home, go):
        self.root, self._home, self._go = home / "my répo", home, go
        self.root.mkdir()
        self.git("init")

    def git(self, *arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.run(command, cwd=self.root, check=True, capture_output=True).stdout

    def commit(self, files):
        write(self.root, files)
        self.git("add", "-A")
        self.git("commit", "-m", "files")

    def download(self, folder=""):
        """Tags v1.0.0, and gives what `go mod download` says of it."""
        self.git("tag", f"{folder}/v1.0.0".lstrip("/"))
        settings = {
            "GOPROXY": "direct",
            "GOSUMDB": "off",
            "GOMODCACHE": str(self._home / "cache"),
            "GOINSECURE": "example.com",
            "GIT_ALLOW_PROTOCOL": "file",
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_VALUE_0": "https://example.com/m",
            "GIT_CONFIG_KEY_0": f"url.{self.root.as_uri()}.insteadOf",
        }
        command = [self._go, "mod", "download", "-modcacherw", "-json", f"{PATH}/{folder}".rstrip("/") + "@v1.0.0"]
        return json.loads(
            subprocess.run(command, cwd=self._home, env=os.environ | settings, capture_output=True).stdout
        )


@pytest.fixture
def repository(tmp_path, go, monkeypatch):
    if not shutil.which("git"):
        pytest.skip("needs git")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return Repository(tmp_path, go)


def assert_packed_alike(folder, answer):
    with open_module(folder, "v1.0.0") as module, open_zip(answer["Zip"]) as archive:
        assert Comparison(archive, str(folder)).differences == module.verify() == []
        assert [line.split()[2] for line in module.sum_lines()] == [answer["Sum"], answer["GoModSum"]]


@pytest.mark.parametrize("go_line", ["", "go 1.23.9", "go 1.24rc1"])
def test_go_chooses_the_same_files(repository, tmp_path, go_line):
    (repository.root / "link").symlink_to("a.go")
    repository.commit({"go.mod": f"module {PATH}\n{go_line}\n", **dict.fromkeys(TREE, "x\n")})
    answer = repository.download()
    assert_packed_alike(repository.root, answer)
    shutil.rmtree(repository.root / ".git")
    assert_packed_alike(repository.root, answer)


def test_git_decides_what_a_commit_holds(repository):
    attributes = "*.bat eol=crlf\n*.txt text\nkept export-ignore\nstamp export-subst\n"
    files = {"a.bat": "1\n", "a.txt": "1\r\n", "raw": "1\r\n", "kept": "", "stamp": "$Format:%H$", "aux.log": ""}
    repository.commit({"go.mod": f"module {PATH}\n", ".gitattributes": attributes, ".gitignore": "*.log\n", **files})
    write(repository.root, {"raw": "edited", "new/con.go": ""})
    (repository.root / "kept").rename(repository.root / "moved")
    repository.git("add", "moved")
    before = {path: path.read_bytes() for path in repository.root.rglob("*") if path.is_file()}
    with open_module(repository.root, "v1.0.0") as module:
        predicted = module.hash()
        assert [note.partition(": ")[2] for note in module.notes] == ["kept, moved, raw", "new/"]
    assert before == {path: path.read_bytes() for path in repository.root.rglob("*") if path.is_file()}
    repository.git("commit", "-am", "more")
    assert predicted == repository.download()["Sum"]


@pytest.mark.parametrize("own", [{}, {"sub/LICENSE": "own"}])
def test_a_module_in_a_subfolder(repository, own):
    files = {"LICENSE": "top", ".gitattributes": "* eol=crlf\nsub/a.go export-ignore\n", "sub/a.go": "package a\n"}
    repository.commit({"sub/go.mod": f"module {PATH}/sub\n", "other.go": "", **files, **own})
    assert_packed_alike(repository.root / "sub", repository.download("sub"))


@pytest.mark.parametrize(("name", "is_link"), [("aux.go", False), ("a'b", False), ("nul", True)])
def test_what_go_refuses_to_pack(repository, name, is_link):
    (repository.root / name).symlink_to("go.mod") if is_link else (repository.root / name).touch()
    repository.commit({"go.mod": f"module {PATH}\n"})
    assert name in repository.download()["Error"]
    with open_module(repository.root, "v1.0.0") as module:
        assert [name in problem for problem in module.verify()] == [True]
        with pytest.raises(ZipError, match=name):
            module.hash()


def test_a_folder_that_git_knows_nothing_of(repository):
    repository.commit({"other": ""})
    write(repository.root / "m", {"go.mod": "module example.com/m\n", "vendor/p/p.go": "", "n/go.mod": ""})
    with open_module(repository.root / "m") as module:
        assert (module.path, module.names(), module.verify()) == ("example.com/m", ["go.mod"], [])
        assert module.omitted == {"n/go.mod": "n is another module", "vendor/p/p.go": "it is vendored"}
