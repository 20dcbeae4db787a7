"""What `gotool zip list` prints. It comes in pieces, so that a million members take no more memory than a few."""

from __future__ import annotations

import stat
from itertools import islice

from gotool.cli.output import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gotool.archive.entry import Entry

_ROWS_AT_ONCE = 2000


def json_text(entries: Iterable[Entry]) -> Iterator[str]:
    import json

    yield "["
    for index, batch in enumerate(_batches(entries)):
        yield (", " if index else "") + json.dumps([_as_dict(entry) for entry in batch])[1:-1]
    yield "]\n"


def table_text(entries: Iterable[Entry]) -> Iterator[str]:
    yield _row("Mode", "Size", "Packed", "Method", "Modified", "Name")
    for batch in _batches(entries):
        times: dict[tuple[int, bytes], str] = {}  # neighbours tend to share one, and it is the dearest cell
        rows = []
        for entry in batch:
            stamp = entry.dos_time, entry.extra
            time = times.get(stamp) or times.setdefault(stamp, _time(entry))
            method = "encrypted" if entry.encrypted else entry.method_name
            name = entry.name if entry.name.isprintable() else printable(entry.name, keep="")
            rows.append(_row(_mode(entry), str(entry.size), str(entry.compressed_size), method, time, name))
        yield "".join(rows)


def _batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    rest = iter(entries)
    while batch := list(islice(rest, _ROWS_AT_ONCE)):
        yield batch


def _as_dict(entry: Entry) -> dict[str, object]:
    modified = entry.modified
    return {
        "name": entry.name,
        "size": entry.size,
        "compressed_size": entry.compressed_size,
        "method": entry.method_name,
        "crc32": entry.crc32,
        "modified": modified and modified.isoformat(),
        "mode": entry.mode,
        "type": "directory" if entry.is_dir else "symlink" if entry.is_symlink else "file",
        "encrypted": entry.encrypted,
    }


def _row(mode: str, size: str, packed: str, method: str, time: str, name: str) -> str:
    return f"{mode.ljust(10)} {size.rjust(11)} {packed.rjust(11)} {method.ljust(9)} {time.ljust(17)} {name}\n"


def _mode(entry: Entry) -> str:
    kind, mode = "d" if entry.is_dir else "l" if entry.is_symlink else "-", entry.mode
    return kind + stat.filemode(mode)[1:] if mode else kind


def _time(entry: Entry) -> str:
    modified = entry.modified
    return modified.isoformat(" ")[:16] + ("Z" if modified.tzinfo else "") if modified else "-"
