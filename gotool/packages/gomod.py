"""Reads `go.mod` and `go.work` files."""

from __future__ import annotations

import re

from gotool.packages.context import GO_MINOR
from gotool.source import SAVE_AS_UTF8, Diagnostic, SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.packages.folders import Folder
    from gotool.source import SourceFile

_NEXT_GO = f"1.{GO_MINOR + 1}"
_UNUSED_DIRECTIVES = ("godebug", "retract", "tool")
_ALWAYS_READ = ("module", "go", "require")  #: Go refuses these if they are malformed even in a dependency.
_USAGES = {
    "module": "module module/path",
    "go": "go 1.23.0",
    "toolchain": "toolchain go1.23.0",
    "require": "require module/path v1.2.3",
    "exclude": "exclude module/path v1.2.3",
    "ignore": "ignore ./local/dir",
    "use": "use local/dir",
    "replace": "replace module/path [v1.2.3] => other/module v1.4.5, or => ../local/directory",
}


class ModuleFile:
    """What a `go.mod` or `go.work` file says about finding packages."""

    __slots__ = ("excluded", "go_version", "ignored", "path", "replacements", "requirements", "toolchain", "uses")

    def __init__(self, path: str = "") -> None:
        self.path = path  #: of the module
        self.go_version = ""  #: such as "1.21"
        self.toolchain = ""  #: such as "go1.22.3"
        self.requirements: dict[str, str] = {}  #: versions, by module path
        #: From a path and version ("" for any) to another. A folder is a path with no version.
        self.replacements: dict[tuple[str, str], tuple[str, str]] = {}
        self.excluded: set[tuple[str, str]] = set()  #: paths and versions
        self.ignored: list[str] = []  #: folders that `...` passes over
        self.uses: list[str] = []  #: the folders of a workspace

    def is_at_least(self, go_version: str) -> bool:
        """Whether it has a `go` line, for this version or a later one."""
        release = self.go_version.partition("rc")[0].partition("beta")[0]
        return version_order(release or "1") >= version_order(go_version)


def module_source(folder: Folder, name: str) -> SourceFile:
    """Read a go.mod or a go.work. Go takes any bytes in their comments, so parsing is left to refuse bad ones."""
    return folder.source(name, errors="surrogateescape")


def parse_module_file(source: SourceFile, *, strict: bool = True) -> ModuleFile:
    """Parse a go.mod or a go.work. Raises `SourceError`.

    Only a main module's file is read strictly, and only if it is for a Go that we know.
    """
    file = ModuleFile()
    for offset, words in _directives(source):
        match words:
            case [verb, *_] if (verb == "module" and file.path) or (verb == "go" and file.go_version):
                raise _error(source, offset, f"repeated {verb} statement")
            case ["module", path]:
                file.path = path
            case ["go", version] if re.fullmatch(r"[1-9][0-9]{0,8}\.[0-9]{1,9}(\.[0-9]+)?([a-z]+[0-9]+)?", version):
                file.go_version = version
            case ["go", version] if not strict and (release := re.match(r"v?([1-9][0-9]{0,8}\.[0-9]{1,9})\D", version)):
                file.go_version = release[1]  # In a dependency, Go passes over whatever follows the release.
            case ["toolchain", name]:
                file.toolchain = name
            case ["require", path, version]:
                file.requirements[path] = max(version, file.requirements.get(path, version), key=version_order)
            case ["exclude", path, version]:
                file.excluded.add((path, version))
            case ["ignore", folder]:
                file.ignored.append(folder)
            case ["use", folder]:
                file.uses.append(folder)
            case ["replace", path, "=>", *new] if _is_replacement(new):
                file.replacements[path, ""] = new[0], "".join(new[1:])
            case ["replace", path, version, "=>", *new] if _is_replacement(new):
                file.replacements[path, version] = new[0], "".join(new[1:])
            case [verb, *_] if (strict or verb in _ALWAYS_READ) and verb not in _UNUSED_DIRECTIVES:
                if file.is_at_least(_NEXT_GO):
                    continue
                problem = f"usage: {_USAGES[verb]}" if verb in _USAGES else f"unknown directive: {verb}"
                raise _error(source, offset, problem)
    return file


def parse_go_mod(source: SourceFile, *, strict: bool = True) -> ModuleFile:
    """Like `parse_module_file`, for a file that must declare its module's path."""
    file = parse_module_file(source, strict=strict)
    if not file.path:
        raise _error(source, 0, "missing module declaration")
    return file


def _is_replacement(words: list[str]) -> bool:
    return len(words) == 2 or (len(words) == 1 and bool(re.match(r"\.{0,2}[/\\]|\.\.?$|[A-Za-z]:", words[0])))


def _directives(source: SourceFile) -> Iterator[tuple[int, list[str]]]:
    """Each directive's offset and words, with the verb of a block repeated on each of its lines."""
    block: list[str] = []
    offset = block_offset = 0
    for line in source.text.split("\n"):
        words = _words(line, source, offset)
        if not block and words[1:] == ["("]:
            block, block_offset = words[:1], offset
        elif block and words == [")"]:
            block = []
        elif words and words[1:] != ["(", ")"]:
            yield offset, block + words
        offset += len(line) + 1
    if block:
        raise _error(source, block_offset, f"syntax error (unterminated {block[0]} block)")


def _words(line: str, source: SourceFile, offset: int) -> list[str]:
    code = line.partition("//")[0]
    if not code.replace("\t", "").rstrip("\r").isprintable() or "\u201c" in code:
        odd = next(each for each in code if each == "\u201c" or not (each.isprintable() or each == "\t"))
        raise _error(source, offset + code.index(odd), _describe_odd(odd))
    if "/*" in re.split('["`]', code)[0]:
        raise _error(source, offset + code.index("/*"), "mod files must use // comments (not /* */ comments)")
    if '"' not in code and "`" not in code:
        return code.replace("(", " ( ").replace(")", " ) ").split()

    from gotool.syntax.literals import LiteralError, string_value

    words = []
    for word in re.findall(r'//.*|"(?:[^"\\]|\\.)*"?|`[^`]*`?|[()]|(?:(?!//)[^\s()"`])+', line):
        try:
            if not word.startswith("//"):
                words.append(string_value(word).decode(errors="replace") if word[0] in '"`' else word)
        except LiteralError as error:
            raise _error(source, offset, str(error)) from None
        except UnicodeEncodeError:  # after a `//` inside the quotes
            raise _error(source, offset, _describe_odd("\udc80")) from None
    if any("\0" in word for word in words):
        raise _error(source, offset, "unexpected input character U+0000")
    return words


def _describe_odd(character: str) -> str:
    if "\udc80" <= character <= "\udcff":
        return f"illegal UTF-8 encoding; {SAVE_AS_UTF8}"
    if character == "\ufeff":
        return "unexpected input character U+FEFF; Go takes no byte order mark here, so save the file without one"
    advice = {"\r": "; end lines with LF or CRLF", "\u201c": "; type a neutral quotation mark instead"}.get(character)
    advice = advice or ("; type a plain space instead" if character.isspace() else "")
    return f"unexpected input character U+{ord(character):04X}{advice}"


def _error(source: SourceFile, offset: int, message: str) -> SourceError:
    return SourceError([Diagnostic(source.position(offset), message, source.advice_on_saving())])


def version_order(version: str) -> tuple[object, ...]:
    """A key that sorts semantic versions: numbers by value, and a pre-release before its release."""
    release, _, prerelease = version.removeprefix("v").partition("+")[0].partition("-")

    def fields(text: str) -> list[tuple[int, int, str]]:
        return [(0, len(field), field) if field.isdigit() else (1, 0, field) for field in text.split(".")]

    return fields(release), not prerelease, fields(prerelease)
