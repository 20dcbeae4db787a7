import io
import random
import zipfile

import numpy as np
import pytest

from gotool import ZipError, open_zip
from gotool.archive import stream

DATA = random.Random(1).randbytes(1 << 20)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("in_memory", [1, 1 << 30])
def test_seeks_as_a_file_does(make_zip, monkeypatch, method, in_memory):
    monkeypatch.setattr(stream, "_COPY_IN_MEMORY", in_memory)
    archive, model, chance = open_zip(make_zip({"a": DATA}, method)), io.BytesIO(DATA), random.Random(2)
    passes, chunks = [], archive.chunks
    archive.chunks = lambda entry: passes.append(entry) or chunks(entry)
    with archive.open("a") as member:
        for _ in range(300):
            whence, count = chance.randrange(3), chance.choice([0, 1, 999, 300_000, -1])
            offset = chance.randrange(len(DATA) + 9999) - (0, model.tell(), len(DATA))[whence]
            assert member.seek(offset, whence) == model.seek(offset, whence)
            assert (member.read(count), member.tell()) == (model.read(count), model.tell())
        with pytest.raises(OSError, match="Invalid"):
            member.seek(-1)
    assert len(passes) == 3


def test_numpy_and_nested_archives(make_zip):
    file = io.BytesIO()
    np.savez_compressed(file, a=np.frombuffer(DATA, np.uint8))
    with open_zip(make_zip({"inner.npz": file.getvalue()})).open("inner.npz") as inner:
        assert np.load(open_zip(inner).open("a.npy")).tobytes() == DATA
        assert zipfile.ZipFile(inner).testzip() is None


def test_seeking_past_damage_does_not_hide_it(make_zip):
    member = open_zip(make_zip({"a": DATA}, zipfile.ZIP_STORED).replace(DATA[:8], bytes(8))).open("a")
    member.seek(-1, io.SEEK_END)
    with pytest.raises(ZipError, match="CRC"):
        member.read()


def test_names_one_at_a_time(make_zip, either_directory, monkeypatch):
    monkeypatch.setattr("gotool.archive.directory._NAMES_AT_ONCE", 2)
    names = ["a", "é", "b/c", "dd", "e"]
    assert list(open_zip(make_zip(dict.fromkeys(names, b""))).iter_names()) == names
