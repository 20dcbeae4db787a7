"""Go's settings, as the `go` command reads them: from the environment, or else as `go env -w` saved them."""

from __future__ import annotations

import os
import sys

from gotool.errors import UsageError
from gotool.packages import observations
from gotool.source import MAX_SOURCE_BYTES, SAVE_AS_UTF8

_SPACES = " \t\r\n"


def go_setting(name: str) -> str:
    """The value of a variable such as GOARCH, or ""."""
    return observations.variable(name) or saved_settings(_settings_file()).get(name, "")


def saved_settings(path: str) -> dict[str, str]:
    """The `NAME=value` lines of a file, if it exists. The last line for a name counts."""
    if not observations.is_file(path):
        return {}
    text = observations.read(path, MAX_SOURCE_BYTES).decode("utf-8-sig", "surrogateescape")
    if "\0" in text:
        raise UsageError(f"{path}: Go's settings cannot be read from this file; {SAVE_AS_UTF8}")
    if "\r" in text.replace("\r\n", "").rstrip():
        raise UsageError(f"{path}: lines here end in a bare carriage return; save the file with LF or CRLF")
    lines = (line.partition("=") for line in text.split("\n"))
    return {name: value.strip(_SPACES) for name, equals, value in lines if equals}


def _settings_file() -> str:
    if chosen := observations.variable("GOENV"):
        return "" if chosen == "off" else chosen
    if sys.platform == "win32":
        root = observations.variable("APPDATA")
    elif sys.platform == "darwin":
        root = in_home("Library/Application Support")
    else:
        root = observations.variable("XDG_CONFIG_HOME") or in_home(".config")
    return root and os.path.join(root, "go", "env")


def in_home(name: str) -> str:
    """A path in the user's home folder, or "" if there is none."""
    home = observations.variable("USERPROFILE" if sys.platform == "win32" else "HOME")
    return home and os.path.join(home, name)


def gopath() -> list[str]:
    return [entry for entry in (go_setting("GOPATH") or in_home("go")).split(os.pathsep) if entry]


def module_cache() -> str:
    return go_setting("GOMODCACHE") or os.path.join(next(iter(gopath()), os.devnull), "pkg", "mod")


def go_flags() -> dict[str, str]:
    """The flags in GOFLAGS, by their names without dashes. One that has no value is "true"."""
    flags = {}
    for word in quoted_words(go_setting("GOFLAGS"), "GOFLAGS"):
        name, equals, value = word.lstrip("-").partition("=")
        if not word.startswith("-") or not name:
            advice = "write each flag as -name=value, and put quotes around a whole flag that has spaces"
            raise UsageError(f"GOFLAGS has {word!r}, which is no flag: {advice}")
        flags[name] = value if equals else "true"
    return flags


def quoted_words(text: str, source: str) -> list[str]:
    """Split at spaces. As in Go, a quotation mark counts only at the start of a word, and nothing is escaped."""
    words = []
    while text := text.lstrip(_SPACES):
        if text[0] in "'\"":
            word, closing, text = text[1:].partition(text[0])
            if not closing:
                raise UsageError(f"{source} has a quotation mark that is not closed")
        else:
            end = next((index for index, character in enumerate(text) if character in _SPACES), len(text))
            word, text = text[:end], text[end:]
        words.append(word)
    return words


def find_program(name: str) -> str:
    """The path of a program on PATH, or ""."""
    name += ".exe" if os.name == "nt" else ""
    paths = (os.path.join(folder, name) for folder in observations.variable("PATH").split(os.pathsep) if folder)
    return next(filter(observations.is_file, paths), "")
