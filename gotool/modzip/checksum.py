"""Go's `h1:` hash of a module, and the go.sum lines that hold it."""

from __future__ import annotations

from binascii import b2a_base64

from gotool.archive.errors import ZipError, about_member
from gotool.archive.members import digest
from gotool.archive.parallel import map_by_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gotool.archive.module import Module
    from gotool.modzip.files import File


def files_hash(owner: str, files: list[File], prefix: str = "") -> str:
    """The `h1:` hash of some files' names and contents. `prefix` goes before each name, and `owner` is for messages."""
    for file in files:
        if b"\n" in file.raw_name:
            raise ZipError(about_member(owner, file.name, "Go hashes no name with a newline"))
    digests = map_by_size(lambda index: digest(files[index].chunks()), [each.size for each in files])
    names = [prefix.encode() + each.raw_name for each in files]
    last = dict(zip(names, digests, strict=True))  # Go hashes the last of two members of one name, twice
    return _h1((name, last[name]) for name in names)


def go_mod_hash(file: File | None, module: Module) -> str:
    """The `h1:` hash of a module's go.mod. For a module that has none, Go makes one up."""
    return _h1([(b"go.mod", digest(file.chunks() if file else [f"module {module.path}\n".encode()]))])


def _h1(files: Iterable[tuple[bytes, str]]) -> str:
    """The hash of what `sha256sum` would print for (name, digest) pairs, in order of name."""
    summary = digest(b"%s  %s\n" % (content.encode(), name) for name, content in sorted(files))
    return "h1:" + b2a_base64(bytes.fromhex(summary), newline=False).decode()


def sum_problems(lines: list[str], sum_name: str, sum_text: str) -> Iterator[str]:
    """Compare a module's lines with a go.sum file, which must list it. The go.mod line is compared if it is there."""
    listed = [line.split() for line in sum_text.splitlines()]
    for line in lines:
        *key, have = line.rsplit(" ", 2)
        wanted = [fields[2] for fields in listed if fields[:-1] == key and fields[2].startswith("h1:")]
        if not wanted and not key[1].endswith("/go.mod"):
            yield f"{' '.join(key)}: {sum_name} has no hash for it"
        mismatch = f"{' '.join(key)}: checksum mismatch: it is {have}, but {sum_name} has"
        yield from (f"{mismatch} {other}" for other in wanted if other != have)
