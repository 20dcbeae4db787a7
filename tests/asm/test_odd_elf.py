"""ELF files that no linker would write."""

import json
import struct

import pytest

OBJECT, EXECUTABLE = 1, 2
BODY = 64  # the offset of what follows the header
TEXT = 0x10000
NAMES = b"\0.text\0f\0".ljust(64, b"\0")  # These bytes are also the code.


def write(path, kind=EXECUTABLE, *, segments=0, tables=1, size=4, name=b"f"):
    """A file for arm64 with one function, and with `segments` more for data."""
    symbol, names = struct.pack("<IBBHQQ", 1, 2, 0, 1, TEXT, size), b"\0" + name + b"\0"
    body = NAMES + symbol + names
    loads = [(5, TEXT), *((6, 2 * TEXT + 4096 * n) for n in range(segments))]
    headers = b"".join(struct.pack("<IIQQQQQQ", 1, flags, BODY, at, 0, 64, 64, 0) for flags, at in loads)
    sections = [(0, 3, 0, 0, BODY, 64, 0), (1, 1, 6, TEXT, BODY, 64, 0), (0, 3, 0, 0, BODY + 88, len(names), 0)]
    sections += [(0, 2, 0, 0, BODY + 64, 24, 2)] * tables
    places = TEXT, BODY + len(body), BODY + len(body) + len(headers)
    sizes = 64, 56, len(loads), 64, len(sections), 0
    header = struct.pack("<16sHHIQQQI6H", b"\x7fELF\2\1\1", kind, 183, 1, *places, 0, *sizes)
    path.write_bytes(header + body + headers + b"".join(struct.pack("<IIQQQQI20x", *each) for each in sections))
    return path


def functions(cli, path):
    return [line["function"] for line in json.loads(cli("objdump", "--json", path).stdout)]


def test_too_many_segments(cli, tmp_path):
    done = cli("exec", write(tmp_path / "a", segments=5000))
    assert (done.returncode, "limit of 64 segments" in done.stderr) == (1, True)


@pytest.mark.parametrize("kind", [OBJECT, EXECUTABLE])
def test_only_one_symbol_table_is_read(cli, tmp_path, kind):
    assert functions(cli, write(tmp_path / "a", kind, tables=1000)) == ["f"]


def test_a_function_ends_with_its_section(cli, tmp_path):
    assert functions(cli, write(tmp_path / "a", size=2**64 - 1)) == ["f"] * 16


def test_a_long_name_is_cut(cli, tmp_path):
    assert functions(cli, write(tmp_path / "a", name=b"n" * 100_000)) == ["n" * 4096]
