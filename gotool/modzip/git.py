"""The files that Go would take from a git repository.

Go packs a commit, not a working tree: without ignored files and submodules, with the line endings that
`.gitattributes` asks for, and with no regard for `export-ignore`. Only git can say what that comes to, so this module
asks it. All that git writes goes to a scratch repository, which borrows the objects of the real one.
"""

from __future__ import annotations

import os
import shutil
import subprocess
from tempfile import TemporaryDirectory

from gotool.archive.reader import open_zip
from gotool.errors import UsageError
from gotool.modzip.files import File, archive_files, files_below

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import ExitStack

_NO_SIDE_EFFECTS = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", "-c", "core.splitIndex=false")
#: A proxy has none of this user's settings, such as the filter of Git LFS.
_NO_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
_AS_ON_A_PROXY = ("-c", "core.autocrlf=input", "-c", "core.eol=lf", "-c", f"core.attributesFile={os.devnull}")
#: Inside a hook these are set, and may lead to another repository than the folder's.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


class Commit:
    """What `git commit -a` would record of a folder. Its files can be read until `resources` is closed."""

    def __init__(self, folder: str, resources: ExitStack) -> None:
        self._folder = folder
        self._scratch = resources.enter_context(TemporaryDirectory(prefix="gotool-"))
        questions = ("--show-prefix", "--show-object-format", "--git-path", "index", "--git-path", "objects")
        self._prefix, hashing, index, objects = os.fsdecode(_git(folder, "rev-parse", *questions)).split("\n")[:4]
        self._make_scratch(hashing, os.path.join(folder, index), os.path.realpath(os.path.join(folder, objects)))
        self._in_work_tree("add", "--update", ".")
        self._tree = self._in_work_tree("write-tree").decode().strip()
        self.uncommitted, self.untracked = self._changes()
        path = os.path.join(self._scratch, "tree.zip")
        self._in_scratch("archive", "--format=zip", "-0", "-o", path, self._tree, "--", self._prefix or ".")
        files = files_below(archive_files(resources.enter_context(open_zip(path))), self._prefix)
        self.files = [each for each in files if each.name and not each.name.endswith("/")]
        # A module in a subfolder gets the repository's LICENSE if it has none of its own.
        if self._prefix and all(each.name != "LICENSE" for each in self.files):
            self.files += filter(None, [self._as_stored("", "LICENSE")])
        self.go_mod = self._as_stored(self._prefix, "go.mod")  #: for its own hash, which Go takes without conversion

    def _make_scratch(self, hashing: str, index: str, objects: str) -> None:
        self._in_scratch("init", "--bare", "--template=", f"--object-format={hashing}")
        shutil.copy2(index, os.path.join(self._scratch, "index"))  # git judges files' times by the index's own
        settings = {"objects/info/alternates": objects, "info/attributes": "* -export-subst -export-ignore"}
        for name, line in settings.items():
            path = os.path.join(self._scratch, name)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(os.fsencode(line) + b"\n")

    def _changes(self) -> tuple[list[str], list[str]]:
        """The names that differ from the last commit, and those that git neither tracks nor ignores."""
        listing = self._in_work_tree("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", ".")
        lines = os.fsdecode(listing).split("\0")[:-1]
        changes = [(line[0], line[3:].removeprefix(self._prefix)) for line in lines]
        return [name for state, name in changes if state not in " ?"], [name for state, name in changes if state == "?"]

    def _as_stored(self, prefix: str, name: str) -> File | None:
        """A file with the bytes that the repository holds, whatever `.gitattributes` says of its line endings."""
        match self._in_scratch("ls-tree", self._tree, "--", prefix + name).split()[1:3]:
            case [b"blob", identity]:
                data = self._in_scratch("cat-file", "blob", identity.decode())
                return File(name, name.encode(), len(data), False, lambda: iter([data]))
        return None

    def _in_work_tree(self, *arguments: str) -> bytes:
        index, objects = (os.path.join(self._scratch, name) for name in ("index", "objects"))
        return _git(self._folder, *arguments, GIT_INDEX_FILE=index, GIT_OBJECT_DIRECTORY=objects)

    def _in_scratch(self, *arguments: str) -> bytes:
        options = ("--literal-pathspecs", *_AS_ON_A_PROXY)
        return _git(self._folder, *options, *arguments, GIT_DIR=self._scratch, **_NO_SETTINGS)


def tracks_files(folder: str) -> bool:
    """Whether git tracks anything in a folder that lies in a working tree."""
    return bool(_git(folder, "ls-files", "-z"))


def _git(folder: str, *arguments: str, **variables: str) -> bytes:
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATIONS} | variables
    command = ["git", "-C", folder, *_NO_SIDE_EFFECTS, *arguments]
    try:
        done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except FileNotFoundError:
        raise UsageError(f"{folder} is in a git repository, so git must be installed to choose its files") from None
    if done.returncode:
        raise UsageError(f"{folder}: git failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
