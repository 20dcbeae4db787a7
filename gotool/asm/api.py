"""`gotool.assemble`."""

from __future__ import annotations

import os

from gotool.arch import backend
from gotool.asm.assembler import Object, assemble_source
from gotool.asm.headers import Headers, read_file
from gotool.source import SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence


def assemble(
    source: str | os.PathLike[str],
    *,
    arch: str | None = None,
    package: str | None = None,
    include: Sequence[str] = (),
    defines: Mapping[str, str] | None = None,
) -> Object:
    """Assemble a text, or the file at a path object."""
    file = SourceFile("<text>", source) if isinstance(source, str) else read_file(os.fspath(source))
    assert file
    folder = os.path.dirname(file.name)
    headers = Headers(lambda name: read_file(os.path.join(folder, name)), include)
    target = backend(arch or os.environ["GOARCH"], os.environ.get("GOOS") or "linux")
    return assemble_source(
        file, target, package or "main", headers, defines or {}, allow_snippet=isinstance(source, str)
    )
