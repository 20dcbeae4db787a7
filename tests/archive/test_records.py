"""Archives that can be read, but whose records disagree."""

import io
import shutil
import subprocess
import zipfile

import pytest

from gotool import ZipError, open_zip
from gotool.archive.records import CENTRAL, END, LOCAL


def changed(data, record, **fields):
    data, start = bytearray(data), data.index(record.signature)
    for name, value in fields.items():
        at, size = start + record.offsets[name], {"H": 2, "I": 4}[record.codes[name]]
        data[at : at + size] = value.to_bytes(size, "little")
    return bytes(data)


def streamed(wide=False):
    class Unseekable(io.BytesIO):
        def seek(self, *args):
            raise OSError

    file = Unseekable()
    with zipfile.ZipFile(file, "w") as archive, archive.open("name", "w", force_zip64=wide) as member:
        member.write(b"contents")
    return file.getvalue()


DAMAGE = {
    "another name, nome": lambda data: data.replace(b"name", b"nome", 1),
    "disagree on its CRC-32": lambda data: changed(data, LOCAL, crc32=1),
    "disagree on its method": lambda data: changed(data, LOCAL, method=8),
    "disagree on its compressed size and size": lambda data: changed(data, LOCAL, size=7, compressed_size=7),
    "has the flags": lambda data: changed(data, LOCAL, flags=1),
    "descriptor is missing": lambda data: changed(changed(data, LOCAL, flags=8), CENTRAL, flags=8),
    "descriptor and the directory disagree": lambda _: streamed().replace(b"PK\7\x08w", b"PK\7\x08x"),
    "directory entry, and has data": lambda data: data.replace(b"name", b"nam/"),
    "3 bytes come before": lambda data: b"#!\n" + data,
    "contradicts itself": lambda data: changed(data, END, first_disk=1),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_verify_names_what_reading_forgives(make_zip, message):
    archive = open_zip(DAMAGE[message](make_zip({"name": b"contents"}, zipfile.ZIP_STORED)))
    assert archive.read(archive[0]) == b"contents"
    assert [message in problem for problem in archive.verify()] == [True]


@pytest.mark.parametrize("wide", [False, True])
def test_sound_descriptors(wide):
    assert open_zip(streamed(wide)).verify() == []


@pytest.mark.skipif(not shutil.which("unzip"), reason="needs unzip")
def test_whatever_unzip_refuses_is_reported(make_zip, tmp_path):
    data, path = make_zip({"name": b"contents" * 3}), tmp_path / "a.zip"
    missed = []
    for at in range(len(data)):
        path.write_bytes(damaged := data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
        if subprocess.run(["unzip", "-tq", "-P", "x", path], capture_output=True).returncode:
            try:
                missed += [] if open_zip(damaged).verify() else [at]
            except ZipError:
                continue
    assert missed == []
