import io
import mmap
import random
import struct
import subprocess
import sys
import tracemalloc
import types
import zipfile
import zlib
from datetime import UTC, datetime

import inflate64
import pytest

from gotool import UsageError, ZipError, open_zip
from gotool.archive.records import CENTRAL, END

pytestmark = pytest.mark.usefixtures("either_directory")

FILES = {"a.txt": b"alpha\n" * 50, "dir/": b"", "dir/b.bin": random.Random(1).randbytes(300), "empty": b""}
LARGE = bytes(random.Random(2).choices(b"abcd", k=4000)) * 150 + random.Random(3).randbytes(300_000)
METHODS = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]


def contents(source):
    with open_zip(source) as archive:
        return {name: archive.read(name) for name in archive.names()}


def patched(data, index=0, record=CENTRAL, **fields):
    """With other values in one of the archive's records."""
    data, at = bytearray(data), -1
    for _ in range(index + 1):
        at = data.index(record.signature, at + 1)
    for name, value in fields.items():
        struct.pack_into("<" + record.codes[name], data, at + record.offsets[name], value)
    return bytes(data)


def with_extra(name, tag, block):
    info = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
    info.extra = struct.pack("<HH3x", 0xCAFE, 3) + struct.pack("<HH", tag, len(block)) + block
    return info


@pytest.mark.parametrize("method", METHODS)
def test_methods(make_zip, method):
    files = {**FILES, "large": LARGE}
    assert contents(make_zip(files, method)) == files


def compress_with(method, data):
    import lzma

    if method == 9:
        deflater = inflate64.Deflater()
        return deflater.deflate(data) + deflater.flush()
    zstd = __import__("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd", fromlist=["_"])
    compress = lzma.compress if method == 95 else zstd.compress
    return compress(data[:1000]) + compress(data[1000:])


@pytest.mark.parametrize("method", [9, 93, 95])
def test_methods_that_zipfile_lacks(make_zip, method):
    stored = make_zip({"large": compress_with(method, LARGE)}, zipfile.ZIP_STORED)
    archive = patched(stored, method=method, size=len(LARGE), crc32=zlib.crc32(LARGE))
    assert contents(archive) == {"large": LARGE}
    with pytest.raises(ZipError):
        contents(archive[:60] + bytes(200) + archive[260:])


def test_a_missing_codec_names_the_extra(make_zip, monkeypatch):
    monkeypatch.setitem(sys.modules, "inflate64", None)
    with pytest.raises(ZipError, match=r"a.txt: deflate64 needs .*package inflate64.*codecs extra"):
        contents(patched(make_zip(FILES), method=9))


def test_sources(make_zip, tmp_path):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    data, path = make_zip(FILES), tmp_path / "ü x.zip"
    path.write_bytes(data)
    with path.open("rb") as file:
        for source in (path, str(path), data, bytearray(data), memoryview(data), file, Pipe(data)):
            assert contents(source) == FILES
        assert not file.closed
    with pytest.raises(UsageError, match=r"absent\.zip"):
        open_zip(tmp_path / "absent.zip")


@pytest.mark.parametrize("zip64", [False, True])
def test_surroundings(make_zip, monkeypatch, zip64):
    if zip64:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 200)
    data = make_zip(FILES)
    other = make_zip({name.upper(): content for name, content in FILES.items()})
    for before, after in [(b"", b""), (b"#!/bin/sh\n", b""), (b"", bytes(100_000)), (other, b"PK\5\6" + b"junk" * 9)]:
        assert contents(before + data + after) == FILES
    assert contents(patched(data, record=END, size=70)) == FILES


def test_comments(make_zip):
    for comment in (b"x" * 0xFFFF, b"PK\5\6" + b"\1" * 40):
        archive = open_zip(make_zip(FILES, comment=comment))
        assert (archive.comment, archive.names()) == (comment, list(FILES))
    # The bytes can equally be read as an archive with a prefix, and Go reads them so.
    assert contents(make_zip({"outer": b""}, comment=make_zip(FILES))) == FILES


def test_an_empty_end_record_hides_no_archive(make_zip):
    for decoy in (make_zip({}), b"PK\5\6" + bytes(30)):
        assert contents(make_zip(FILES, comment=decoy)) == contents(make_zip(FILES) + decoy) == FILES


def test_things_that_are_only_partly_files(make_zip):
    data = make_zip(FILES)
    with mmap.mmap(-1, len(data)) as mapped:
        mapped.write(data)
        assert contents(mapped) == FILES
    assert contents(types.SimpleNamespace(read=io.BytesIO(data).read)) == FILES
    with pytest.raises(TypeError, match="a path, bytes or a binary file, not NoneType"):
        open_zip(None)


def test_entries_by_place_and_by_name(make_zip):
    archive = open_zip(make_zip({"a": b"1", "b": b"22"}))
    assert archive[-1].size == archive["b"].size == 2
    assert b"a" not in archive
    with pytest.raises(TypeError, match="a str, not bytes"):
        archive.read(b"a")


def test_a_link_and_a_file_of_one_name_differ(make_zip):
    with pytest.raises(ZipError, match="2 different members"):
        open_zip(make_zip([("a", "target"), ("a", b"target")])).entry("a")


def test_empty_archive(make_zip):
    assert open_zip(make_zip({})).verify() == open_zip(b"prefix" + make_zip({})).names() == []


def test_data_descriptors():
    class Unseekable(io.BytesIO):
        def seek(self, *args):
            raise OSError

    file = Unseekable()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, wide in (("narrow", False), ("wide", True)):
            with archive.open(name, "w", force_zip64=wide) as member:
                member.write(b"streamed")
    assert contents(file.getvalue()) == {"narrow": b"streamed", "wide": b"streamed"}


def test_names(make_zip):
    def unicode_path(name, checked_name):
        return with_extra(name, 0x7075, b"\1" + struct.pack("<I", zlib.crc32(checked_name)) + "€uro".encode())

    names = ["世界", "PK\1\2" + "x" * 50, unicode_path("?uro", b"?uro"), unicode_path("renamed", b"old"), "mac@@"]
    data = make_zip([(name, b"") for name in names]).replace(b"mac@@", "macé".encode())
    expected = ["世界", names[1], "€uro", "renamed", "macé"]
    assert list(contents(data)) == [entry.name for entry in open_zip(data)] == expected
    assert "?uro" not in open_zip(data)
    assert open_zip(data.replace(b"renamed", b"ren\x81med")).names()[3] == "renümed"
    assert open_zip(data.replace(b"renamed", b"ren\0med")).names()[3] == "ren\0med"


def test_finding_names(make_zip):
    members = [("ab", b"1"), ("a", b"2"), ("same", b"3"), ("same", b"3"), ("twice", b"4"), ("twice", b"5")]
    archive = open_zip(make_zip(members))
    for _ in range(5):  # the first few are searches, and later ones use an index
        assert [archive.read(name) for name in ("a", "ab", "same")] == [b"2", b"1", b"3"]
        with pytest.raises(ZipError, match="twice: 2 different members"):
            archive.read("twice")
        with pytest.raises(KeyError, match="no member is named b"):
            archive.read("b")
    assert [archive.read(entry) for entry in archive] == [content for _, content in members]


def test_times_and_modes(make_zip):
    moment = datetime(2021, 3, 4, 5, 6, 7, tzinfo=UTC)
    seconds = int(moment.timestamp())
    infos = [
        with_extra("unix", 0x5455, struct.pack("<BI", 1, seconds)),
        with_extra("old", 0x5855, struct.pack("<II", 0, seconds)),
        with_extra("ntfs", 0xA, struct.pack("<4xHH3Q", 1, 24, (seconds + 11_644_473_600) * 10**7, 0, 0)),
    ]
    *precise, link = open_zip(make_zip([*((info, b"") for info in infos), ("link", "target")]))
    assert [entry.modified for entry in precise] == [moment] * 3
    assert (link.modified, link.is_symlink, link.mode) == (datetime(2020, 5, 17, 12, 30, 44), True, 0o120777)
    assert open_zip(patched(make_zip(FILES), dos_time=0))[0].modified is None


def test_streams(make_zip):
    archive = open_zip(make_zip({"large": LARGE, **FILES}))
    with archive.open("large") as large, archive.open("a.txt") as small:
        assert (large.read(10), small.readline(), large.tell(), large.read()) == (
            LARGE[:10],
            b"alpha\n",
            10,
            LARGE[10:],
        )
    stream = open_zip(patched(make_zip({"large": LARGE}), crc32=1)).open("large")
    for _ in range(2):
        with pytest.raises(ZipError, match="CRC-32"):
            stream.read(len(LARGE))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"crc32": 1}, "its CRC-32 is"),
        ({"size": 10}, "it expands beyond its declared size"),
        ({"size": 999}, "it has 300 bytes, not the 999"),
        ({"compressed_size": 5}, "the compressed data is damaged"),
        ({"compressed_size": 100}, "it overlaps another"),
        ({"offset": 1}, "its local header is missing"),
        ({"offset": 1 << 30}, "its local header is missing"),
        ({"flags": 1}, "it is encrypted"),
        ({"method": 98}, "compression by ppmd is not supported"),
    ],
)
def test_bad_members_are_listed_and_refused(make_zip, fields, message):
    archive = open_zip(patched(make_zip(FILES), **fields))
    assert archive.names() == list(FILES)
    with pytest.raises(ZipError, match=f"a.txt: {message}"):
        archive.read("a.txt")
    assert len(archive.verify()) == 1


def test_two_entries_may_not_share_data(make_zip):
    archive = open_zip(patched(make_zip({"a": b"same", "b": b"same"}), 1, offset=0))
    assert ["overlaps" in problem for problem in archive.verify()] == [True, True]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_cut_off_archive_is_not_taken_for_one_inside_it(make_zip, method):
    inner = make_zip({"noise": random.Random(4).randbytes(100_000)})
    data = make_zip({"inner.zip": inner, **FILES}, method, b"comment")
    for length in range(len(data) - 900, len(data), 7):
        with pytest.raises(ZipError, match="cut off"):
            open_zip(data[:length])


def test_what_is_no_archive(make_zip):
    for data, message in [
        (b"", "empty"),
        (b"text" * 100, "not a zip archive"),
        (patched(make_zip(FILES), record=END, disk=2), "split"),
        (patched(make_zip(FILES), record=END, count=9), "4 of 9 entries"),
    ]:
        with pytest.raises(ZipError, match=message):
            open_zip(data)


def test_limits_on_expansion(make_zip, monkeypatch, tmp_path):
    archive = open_zip(make_zip(FILES), max_size=400)
    assert archive.read("a.txt") == FILES["a.txt"]
    for job in (archive.verify, lambda: archive.extract(tmp_path)):
        with pytest.raises(ZipError, match="past the limit of 400"):
            job()
    with pytest.raises(ZipError, match="open it as a stream"):
        open_zip(patched(make_zip(FILES), size=3 << 30)).read("a.txt")
    bomb = make_zip({f"{n}": b"" for n in range(5)})
    for index in range(5):
        bomb = patched(bomb, index, size=0xFFFFFFF0)
    with pytest.raises(ZipError, match="past the limit"):
        open_zip(bomb).verify()


def test_a_member_over_4_gb_streams_in_bounded_memory(make_zip):
    from zlib_ng import zlib_ng

    block, count, checksum = bytes(1 << 24), 257, 0
    compressor, block_checksum = zlib.compressobj(wbits=-15), zlib.crc32(block)
    piece = compressor.compress(block) + compressor.flush(zlib.Z_FULL_FLUSH)
    for _ in range(count):
        checksum = zlib_ng.crc32_combine(checksum, block_checksum, len(block))
    info = with_extra("huge", 1, struct.pack("<Q", count * len(block)))
    stored = make_zip([(info, piece * count + compressor.flush())], zipfile.ZIP_STORED)
    archive = open_zip(patched(stored, method=8, size=0xFFFFFFFF, crc32=checksum))
    tracemalloc.start()
    total, peak = sum(map(len, archive.chunks("huge"))), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (total, peak < 8 << 20) == (count * len(block), True)


def test_more_entries_than_16_bits_count(make_zip):
    data = make_zip({"a": b""})
    start, end = data.index(CENTRAL.signature), data.index(END.signature)
    many = data[:start] + data[start:end] * 70_000 + data[end:]
    assert (
        open_zip(patched(many, record=END, count=70_000 & 0xFFFF, size=(end - start) * 70_000)).names()
        == ["a"] * 70_000
    )


@pytest.mark.parametrize("method", METHODS)
def test_random_damage_gives_the_right_bytes_or_a_clear_error(make_zip, monkeypatch, method):
    rng, plain = random.Random(method), make_zip(FILES, method, b"comment")
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 200)
    originals, refusals = [plain, make_zip(FILES, method)], 0
    for _ in range(1000):
        data = bytearray(rng.choice(originals))
        for _ in range(rng.randint(1, 3)):
            at, width = rng.randrange(len(data) + 1), rng.choice([1, 1, 2, 4, 8, 200])
            data[at : at + width] = rng.choice([rng.randbytes(width), b"\xff" * width, bytes(width), b"", b"PK\1\2"])
        try:
            archive = open_zip(data)
            assert archive.names() == [entry.name for entry in archive]
            for entry in archive:
                assert entry.modified is None or entry.modified.year >= 1601
                content = archive.read(entry)
                # No checksum covers the directory, so an entry can lose its name, or be zeroed into an empty file.
                assert content == FILES.get(entry.name, content) or entry.crc32 == entry.size == 0
        except ZipError:
            refusals += 1
    assert 300 < refusals < 1000


def test_a_small_archive_imports_neither_numpy_nor_zipfile(make_zip):
    code = "import sys, gotool; gotool.open_zip(sys.stdin.buffer.read()).read('a.txt'); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], input=make_zip(FILES), capture_output=True, check=True)
    assert not {b"numpy", b"zipfile"} & set(done.stdout.split())
