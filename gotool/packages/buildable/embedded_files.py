"""The files that a pattern of `//go:embed` stands for, as the documentation of package embed describes them."""

from __future__ import annotations

import os
import posixpath
import re

from gotool.archive.module import VERSION_CONTROL, bad_path_element

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.packages.folders import Folder

# The syntax of path.Match: a character, perhaps escaped, or a class of characters and ranges, or a wildcard.
_MEMBER = r"(?:[^\\\]-]|\\.)"
_TERM = re.compile(rf"[^\\\[]|\\.|\[\^?+(?:{_MEMBER}(?:-{_MEMBER})?)+\]")


class BadPattern(Exception):
    """A pattern that Go refuses. The message says why, in the words of the `go` command."""


def embedded_files(folder: Folder, pattern: str) -> list[str]:
    """The paths of the files that a pattern embeds, relative to the package's folder."""
    glob, takes_hidden = pattern.removeprefix("all:"), pattern.startswith("all:")
    matches = [""]
    for element in [_translate(each) for each in glob.split("/")]:
        matches = [
            posixpath.join(path, name)
            for path in matches
            for name in _names(folder.child(path))
            if element.fullmatch(name)
        ]
    if not matches:
        raise BadPattern("no matching files found")
    return [found for path in matches for found in _expand(folder, path, takes_hidden)]


def _translate(element: str) -> re.Pattern[str]:
    terms = _TERM.findall(element)
    if element in ("", ".", "..") or "".join(terms) != element:
        raise BadPattern("invalid pattern syntax")
    # What follows a star is matched at its first place, as in fnmatch, so that many stars cannot take long.
    first, *rest = "".join(map(_translate_term, terms)).split("\0")
    middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
    return re.compile(first + middle + "".join(f".*{part}" for part in rest[-1:]), re.DOTALL)


def _translate_term(term: str) -> str:
    """A regular expression for one character, or NUL for a star."""
    if term[0] != "[":
        return {"*": "\0", "?": "."}.get(term) or re.escape(term[-1])
    is_negated = term[1] == "^"
    pairs = re.findall(rf"({_MEMBER})(?:-({_MEMBER}))?", term[1 + is_negated : -1])
    bounds = [(low[-1], (high or low)[-1]) for low, high in pairs]
    members = "|".join(f"[{re.escape(low)}-{re.escape(high)}]" for low, high in bounds if low <= high) or "(?!)"
    return f"(?!{members})." if is_negated else f"(?:{members})"


def _names(folder: Folder) -> list[str]:
    return sorted([*folder.file_names(), *folder.folder_names()])


def _expand(root: Folder, path: str, takes_hidden: bool) -> list[str]:
    """The files that one match stands for."""
    is_file = root.has(path)
    subject = f"cannot embed {'file' if is_file else 'directory'} {path}"
    inner = path
    while inner:
        name = posixpath.basename(inner)
        if root.has(f"{inner}/go.mod"):
            raise BadPattern(f"{subject}: in different module")
        if _is_bad_name(name):
            raise BadPattern(f"{subject}: {'invalid name' if inner == path else 'in invalid directory'} {name}")
        inner = posixpath.dirname(inner)
    if _is_link(root, path):
        raise BadPattern(f"cannot embed irregular file {path}")
    files = [path] if is_file else list(_walk(root, path, takes_hidden))
    if not files:
        raise BadPattern(f"{subject}: contains no embeddable files")
    return files


def _walk(root: Folder, top: str, takes_hidden: bool) -> Iterator[str]:
    pending = [top]
    while pending:
        parent = pending.pop()
        folder = root.child(parent)
        for name in folder.file_names():
            if not _is_bad_name(name):
                if (takes_hidden or name[0] not in "._") and not _is_link(root, f"{parent}/{name}"):
                    yield f"{parent}/{name}"
            elif name[0] not in "._":
                raise BadPattern(f"cannot embed file {parent}/{name}: invalid name {name}")
        for name in folder.folder_names():
            if (takes_hidden or name[0] not in "._") and not _is_bad_name(name) and not folder.has(f"{name}/go.mod"):
                pending.append(f"{parent}/{name}")


def _is_bad_name(name: str) -> bool:
    """Whether a module's zip could not hold it."""
    return name in VERSION_CONTROL or bad_path_element(name) is not None


def _is_link(root: Folder, path: str) -> bool:
    parent, name = posixpath.split(path)
    return os.path.normpath(root.child(path).identity) != os.path.normpath(f"{root.child(parent).identity}/{name}")
