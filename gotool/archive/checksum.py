"""Go's `h1:` hash of a module, and the go.sum lines that hold it."""

from __future__ import annotations

from binascii import b2a_base64

from gotool.archive.errors import ZipError, about_member
from gotool.archive.members import digest
from gotool.archive.module import find_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.archive.reader import Archive, Progress


def _h1(files: Iterable[tuple[bytes, str]]) -> str:
    """The hash of what `sha256sum` would print for (name, digest) pairs, in order of name."""
    summary = digest(b"%s  %s\n" % (content.encode(), name) for name, content in sorted(files))
    return "h1:" + b2a_base64(bytes.fromhex(summary), newline=False).decode()


def archive_hash(archive: Archive, progress: Progress | None = None) -> str:
    """It covers names and contents only, so it does not depend on how the archive was made."""
    files = archive.map(lambda entry: (entry.raw_name, digest(archive.chunks(entry, progress))))
    last = dict(files)  # Go hashes the last of two members of one name, twice
    for name in last:
        if b"\n" in name:
            raise ZipError(
                about_member(archive.name, name.decode(errors="replace"), "Go hashes no name with a newline")
            )
    return _h1((name, last[name]) for name, _ in files)


def sum_lines(archive: Archive, progress: Progress | None = None) -> list[str]:
    """The two go.sum lines of a module zip. Any other archive has just a hash."""
    module, whole = find_module(archive), archive_hash(archive, progress)
    if module is None:
        return [whole]
    name = module.prefix + "go.mod"
    # For a module from before go.mod, Go makes one up.
    chunks = archive.chunks(name) if name in archive else [f"module {module.path}\n".encode()]
    head = f"{module.path} {module.version}"
    return [f"{head} {whole}", f"{head}/go.mod {_h1([(b'go.mod', digest(chunks))])}"]


def sum_problems(archive: Archive, sum_name: str, sum_text: str, progress: Progress | None = None) -> list[str]:
    """Compare with a go.sum file, which must list the module. The go.mod line is compared if it is there."""
    if find_module(archive) is None:
        return [f"{archive.name}: not a module zip, so {sum_name} cannot list it"]
    listed = [line.split() for line in sum_text.splitlines()]
    problems = []
    for line in sum_lines(archive, progress):
        *key, have = line.rsplit(" ", 2)
        wanted = [fields[2] for fields in listed if fields[:-1] == key and fields[2].startswith("h1:")]
        subject = f"{archive.name}: {' '.join(key)}"
        if not wanted and not key[1].endswith("/go.mod"):
            problems.append(f"{subject}: {sum_name} has no hash for it")
        mismatch = f"{subject}: checksum mismatch: it is {have}, but {sum_name} has"
        problems += [f"{mismatch} {other}" for other in wanted if other != have]
    return problems
