"""Go's rules for a module zip, as golang.org/x/mod documents them."""

from __future__ import annotations

import re
import stat
from itertools import pairwise

from gotool.archive.portable import is_reserved
from gotool.archive.records import END

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.archive.entry import Entry
    from gotool.archive.reader import Archive

MAX_MODULE_SIZE = 500 << 20
MAX_FILE_SIZES = {"go.mod": 16 << 20, "LICENSE": 16 << 20}
VERSION_CONTROL = (".bzr", ".git", ".hg", ".svn")  #: the folders that are left out of a module

_MAX_TRAILER = 65 * 1024 - END.size  # Go looks for the end record in the last 65 KB.
_FILE_PUNCTUATION = " !#$%&()+,-.=@[]^_{}~0123456789"
_COMMON = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" + _FILE_PUNCTUATION
_NUMBER = "(?:0|[1-9][0-9]*)"
_LABEL = f"(?:{_NUMBER}|[0-9]*[A-Za-z-][0-9A-Za-z-]*)"
_VERSION = rf"v({_NUMBER})\.{_NUMBER}\.{_NUMBER}(?:-{_LABEL}(?:\.{_LABEL})*)?(\+incompatible)?"


class Module:
    """A module's path and version."""

    __slots__ = ("path", "version")

    def __init__(self, path: str, version: str) -> None:
        self.path = path
        self.version = version

    @property
    def prefix(self) -> str:
        return f"{self.path}@{self.version}/"


def find_module(archive: Archive) -> Module | None:
    """The `module@vN.../` that at least half of the names start with. A folder such as `icons@2x/` is none."""
    module, count = _likeliest_module(archive)
    return module if module and module.version.startswith("v") and 2 * count >= len(archive) else None


def _likeliest_module(archive: Archive) -> tuple[Module | None, int]:
    """What most names seem to claim, however malformed, and how many do."""
    votes: dict[tuple[str, str], int] = {}
    for name in archive.names():
        path, _, rest = name.partition("@")
        version, slash, _ = rest.partition("/")
        if path and slash and version.removeprefix("v")[:1].isdigit():
            votes[path, version] = votes.get((path, version), 0) + 1
    winner = max(votes, key=votes.__getitem__, default=None)
    return (Module(*winner), votes[winner]) if winner else (None, 0)


def module_problems(archive: Archive) -> list[str]:
    """Each way in which the archive breaks the rules. Contents are not read."""
    return [f"{archive.name}: {problem}" for problem in _problems(archive)]


def _problems(archive: Archive) -> Iterator[str]:
    module, _ = _likeliest_module(archive)
    if module is None:
        example = "".join(f", as {name} does not" for name in archive.names()[:1])
        yield f"not a module zip: its names must start with module@version/{example}"
        return
    yield from identity_problems(module)
    yield from size_problems("the archive is", archive.size)
    yield from size_problems("its files are", archive.total_size())
    if archive.trailing_bytes > _MAX_TRAILER:
        yield f"{archive.trailing_bytes} bytes follow the archive, so Go does not find its directory"
    clashes = collisions([entry.raw_name.decode(errors="replace").removeprefix(module.prefix) for entry in archive])
    for index, entry in enumerate(archive):
        if problem := _member_problem(entry, module.prefix, clashes.get(index)):
            yield f"{entry.name}: {problem}"


def identity_problems(module: Module) -> Iterator[str]:
    """What is wrong with the path, or else with the version if there is one."""
    if problem := _path_problem(module.path):
        yield f"malformed module path {module.path}: {problem}"
    elif module.version and (problem := _version_problem(module)):
        yield f"invalid version {module.version}: {problem}"


def size_problems(subject: str, size: int) -> Iterator[str]:
    if size > MAX_MODULE_SIZE:
        yield f"{subject} {size} bytes, past the limit of {MAX_MODULE_SIZE >> 20} MB"


def _member_problem(entry: Entry, prefix: str, collision: str | None) -> str | None:
    name = entry.raw_name.decode(errors="surrogateescape")  # Go takes the bytes as they are
    if not name.startswith(prefix):
        return f"the name does not start with {prefix}"
    if name.endswith("/"):  # Its name is part of the zip's hash, but not of the unpacked copy's.
        return "a directory entry makes `go mod verify` fail; `zip -D` leaves those out"
    if problem := file_problem(name.removeprefix(prefix), entry.size, collision):
        return problem
    if stat.S_IFMT(entry.mode or 0) not in (0, stat.S_IFREG):
        return "symbolic links and other irregular files are not allowed"
    if entry.method_name not in ("stored", "deflate"):
        return f"it is compressed by {entry.method_name}, and Go reads only deflate"
    return None


def file_problem(path: str, size: int, collision: str | None) -> str | None:
    """What keeps a module from having this file. Bytes of its path that are not UTF-8 are given as surrogates."""
    if not path.isascii() and re.search("[\udc80-\udcff]", path):
        return "the name is not UTF-8"
    if problem := bad_path_element(path) or collision:
        return problem
    if fold(path.rpartition("/")[2]) == "go.mod" and path != "go.mod":
        return "go.mod is allowed only at the module's root" if "/" in path else "go.mod must be in lower case"
    if size > MAX_FILE_SIZES.get(path, size):
        return f"it is {size} bytes, past the limit of {MAX_FILE_SIZES[path] >> 20} MB"
    return None


def bad_path_element(path: str) -> str | None:
    """What keeps a module from having a file at this path, if anything does."""
    for element in path.split("/"):
        if not element:
            return "the path has an empty element"
        if element.endswith("."):
            return f"the path element {element} ends in a dot"
        for character in element.strip(_COMMON):
            if not character.isalpha() and character not in _FILE_PUNCTUATION:
                return f"the character {character!r} is not allowed"
        if is_reserved(element):
            return f"{element} is a reserved name on Windows"
    return None


def fold(text: str) -> str:
    """Unicode's simple case folding, which unlike `casefold` never makes one letter two."""
    if text.isascii():
        return text.lower()
    return "".join(next(form for form in (c.casefold(), c.lower(), c) if len(form) == 1) for c in text)


def collisions(names: list[str]) -> dict[int, str]:
    """What is wrong with each name that clashes with another, by its index.

    Sorted by their folded forms, the names below one folder stand together, so only neighbours need comparing. To
    record every folder on the way instead would take memory that grows with the square of a name's length.
    """
    keys = [fold(name).replace("/", "\0") for name in names]
    found = {}
    for pair in pairwise(sorted(range(len(names)), key=keys.__getitem__)):
        earlier, later = sorted(pair)
        if problem := _clash(names[later], names[earlier]):
            found[later] = problem
    return found


def _clash(name: str, other: str) -> str | None:
    own, others = name.split("/"), other.split("/")
    depth = 0
    for depth, (element, rival) in enumerate(zip(own, others, strict=False), 1):
        if element != rival:
            if fold(element) != fold(rival):
                return None
            return f"{'/'.join(own[:depth])} and {'/'.join(others[:depth])} differ only by case"
    if not own[depth - 1]:  # both stand for one folder
        return None
    if len(own) == len(others):
        return "the archive has two members of this name"
    return f"{'/'.join(own[:depth])} is both a file and a folder"


def _path_problem(path: str) -> str | None:
    if stray := re.search(r"[^A-Za-z0-9._~/-]", path):
        return f"the character {stray[0]!r} is not allowed"
    if problem := bad_path_element(path):
        return problem
    elements = path.split("/")
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]*\.[a-z0-9.-]+", elements[0]):
        return "it must start with a domain name, in lower case"
    for element in elements:
        if element.startswith("."):
            return f"the path element {element} starts with a dot"
        if re.match(r"[^.]*~[0-9]+(\.|$)", element):
            return f"{element} looks like a Windows short name"
    if elements[0] == "gopkg.in":
        return None if re.search(rf"\.v{_NUMBER}(-unstable)?$", path) else "a gopkg.in path must end in .vN"
    if re.search(r"/v[0-9.]+$", path) and not re.search(r"/v([2-9]|[1-9][0-9]+)$", path):
        return "a major version suffix must be /v2 or higher"
    return None


def _version_problem(module: Module) -> str | None:
    version = re.fullmatch(_VERSION, module.version)
    if not version:
        return "it must be canonical, such as v1.2.3"
    major, incompatible = version.groups()
    if incompatible and (major_suffix(module.path) or major in ("0", "1")):
        return "+incompatible is only for v2 and later, of a path that has no major version"
    return major_problem(module.path, module.version)


def major_problem(path: str, version: str) -> str | None:
    """How a module's path disagrees with the first number of a version."""
    suffix, major = major_suffix(path), version[1:].partition(".")[0]
    if not suffix:
        needs_none = major in ("0", "1") or version.endswith("+incompatible")
        return None if needs_none else f"the module's path must then end in /v{major}"
    # Early pseudo-versions of gopkg.in's .v1 modules were numbered v0.0.0.
    if suffix == major or (suffix == "1" and version.startswith("v0.0.0-")):
        return None
    return f"the module's path calls for v{suffix}"


def major_suffix(path: str) -> str:
    """The major version that a module's path ends in, such as "2", or ""."""
    suffix = re.search(r"\.v([0-9]+)(?:-unstable)?$" if path.startswith("gopkg.in/") else r"/v([0-9]+)$", path)
    return suffix[1] if suffix else ""
