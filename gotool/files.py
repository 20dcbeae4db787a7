"""Writing a file so that no source is lost, and so that nobody ever meets half of it."""

from __future__ import annotations

import os

from gotool.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

_SOURCE_ENDINGS = (".go", ".s", ".sx", ".h", ".inc", ".c", ".cc", ".cpp", ".zip", "go.mod", "go.sum", "go.work")


def check_outputs(outputs: Mapping[str, str | None], inputs: Iterable[str] = ()) -> None:
    """Refuse to let an output replace a source file, an input or another output.

    `outputs` has the path that each option names, or None. An option that takes a path is easily typed as if it took
    none, as in `--sarif sum_arm64.s`.
    """
    taken: dict[str, str] = {}
    read = [path for path in inputs if os.path.isfile(path)]
    for option, path in outputs.items():
        if path is None:
            continue
        if not path:
            raise UsageError(f"{option} has an empty value")
        target = os.path.realpath(path)
        if os.path.isdir(target) or not os.path.isdir(os.path.dirname(target)):
            raise UsageError(f"{option} {path}: {'is a folder' if os.path.isdir(target) else 'no such folder'}")
        is_device = os.path.exists(target) and not os.path.isfile(target)
        if not is_device and (other := taken.setdefault(target, option)) != option:
            raise UsageError(f"{other} and {option} name the same file, {path}")
        if os.path.isfile(target) and any(name.lower().endswith(_SOURCE_ENDINGS) for name in (path, target)):
            raise UsageError(f"{option} {path} would replace a source file")
        if os.path.isfile(target) and any(os.path.samefile(target, each) for each in read):
            raise UsageError(f"{option} {path} would replace an input")


def write_atomically(path: str, data: bytes) -> None:
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe must stay what it is
        with open(path, "wb") as file:
            file.write(data)
        return
    target = os.path.realpath(path)
    partial = f"{target}.{os.urandom(8).hex()}"
    try:
        with open(partial, "xb") as file:
            file.write(data)
        os.replace(partial, target)
    except OSError as error:
        error.filename = path
        raise
    finally:
        if os.path.exists(partial):
            os.unlink(partial)
