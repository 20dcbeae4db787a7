"""A short cut through Python's search for gotool's own modules.

A short run imports some 250 small modules, and Python's general machinery takes longer to find one than to load it.
This reads the same bytecode files, and checks them against their sources in the same way. Whatever is not the usual
case, such as a stale file or one that is checked by its hash, is left to Python.
"""

from __future__ import annotations

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader  # importlib's own names for these cost more
from _imp import _fix_co_filename  # type: ignore[attr-defined]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType, ModuleType

_SUFFIX = f".{sys.implementation.cache_tag}.pyc"


class _Loader(SourceFileLoader):
    code: CodeType | None = None

    def get_code(self, fullname: str) -> CodeType | None:
        code, self.code = self.code, None
        return code or super().get_code(fullname)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not path or not name.startswith("gotool."):
            return None
        folder, stem = path[0], name.rpartition(".")[2]
        return _compiled(name, folder, stem) or _compiled(name, f"{folder}/{stem}", "__init__")


def _compiled(name: str, folder: str, stem: str) -> ModuleSpec | None:
    """The module of a source file, if its bytecode is up to date. PEP 552 describes the header."""
    source, bytecode = f"{folder}/{stem}.py", f"{folder}/__pycache__/{stem}{_SUFFIX}"
    try:
        status = os.stat(source)
        descriptor = os.open(bytecode, os.O_RDONLY)
        try:
            data = os.read(descriptor, os.fstat(descriptor).st_size)
        finally:
            os.close(descriptor)
        stamp = (int(status.st_mtime) & 0xFFFFFFFF) << 32 | status.st_size << 64
        header = MAGIC_NUMBER + stamp.to_bytes(12, "little")
        if not data.startswith(header):
            return None
        code = marshal.loads(data[len(header) :])
    except (OSError, EOFError, ValueError):
        return None
    _fix_co_filename(code, source)  # the installation may have been moved
    loader = _Loader(name, source)
    loader.code = code
    spec = ModuleSpec(name, loader, origin=source)
    spec.has_location, spec.cached = True, bytecode
    if stem == "__init__":
        spec.submodule_search_locations = [folder]
    return spec


def install() -> None:
    is_plain_install = type(__spec__.loader) is SourceFileLoader and os.name == "posix"
    if is_plain_install and not sys.pycache_prefix and not sys.flags.optimize:
        sys.meta_path.insert(0, _Finder)
