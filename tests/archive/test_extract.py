import os
import random
import shutil
import stat
import subprocess
import zipfile
from pathlib import Path

import pytest

from gotool import ZipError, open_zip


def tree(root):
    """Files as bytes, links as str, and folders as None."""
    found = {}
    for path in root.rglob("*"):
        content = os.readlink(path) if path.is_symlink() else None if path.is_dir() else path.read_bytes()
        found[path.relative_to(root).as_posix()] = content
    return found


def with_mode(name, mode):
    info = zipfile.ZipInfo(name, (2001, 2, 3, 4, 5, 6))
    info.external_attr = mode << 16
    return info


def test_files_folders_and_links(make_zip, tmp_path):
    members = {"./a/b/c.txt": b"c", "empty/": b"", "link": "a/b", "/": b""}
    open_zip(make_zip(members)).extract(tmp_path / "new" / "out")
    assert tree(tmp_path / "new" / "out") == {"a": None, "a/b": None, "a/b/c.txt": b"c", "empty": None, "link": "a/b"}


def test_modes_and_times(make_zip, tmp_path):
    members = [(with_mode("d/", 0o40500), b""), (with_mode("d/tool", 0o104700), b"x")]
    archive = open_zip(make_zip(members))
    archive.extract(tmp_path)
    for entry, mode in zip(archive, (0o40500, 0o100700), strict=True):
        status = (tmp_path / entry.name).stat()
        assert (status.st_mode, status.st_mtime) == (mode, entry.modified.timestamp())


def test_a_folder_that_only_its_dos_attribute_marks(make_zip, tmp_path):
    folder = zipfile.ZipInfo("docs")
    folder.create_system, folder.external_attr = 0, stat.FILE_ATTRIBUTE_DIRECTORY
    open_zip(make_zip([(folder, b""), ("docs/a", b"a")])).extract(tmp_path)
    assert tree(tmp_path) == {"docs": None, "docs/a": b"a"}


def test_backslashes_from_windows_separate_folders(make_zip, tmp_path):
    infos = [zipfile.ZipInfo(name) for name in ("a\\", "a\\b", "..\\evil")]
    for info in infos:
        info.create_system = 0
    archive = open_zip(make_zip([(info, b"") for info in infos]))
    archive.extract(tmp_path, ["a\\", "a\\b"])
    assert tree(tmp_path) == {"a": None, "a/b": b""}
    with pytest.raises(ZipError, match=r"has a \.\. in it"):
        archive.extract(tmp_path / "a")


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ([("../evil", b"x")], r"has a \.\. in it"),
        ([("a/../../evil", b"x")], r"has a \.\. in it"),
        ([("{outside}/evil", b"x")], "absolute"),
        ([("C:/evil", b"x")], "absolute"),
        ([("link", ".."), ("link/evil", b"x")], "under link, which is a symbolic link"),
        ([("link/deep/evil", b"x"), ("./link", "..")], "symbolic link"),
        ([("file", b"x"), ("file/evil", b"x")], "which is a file"),
        ([("file", b"x"), ("file/", b"")], "both a file and a folder"),
        ([("twice", b"1"), ("twice", b"2")], "another member of this name"),
        ([("same crc", b"plumless"), ("same crc", b"buckeroo")], "another member of this name"),
        ([("link", "../out")], "may lead out"),
        ([("link", "/")], "may lead out"),
        ([("a/link", "../../x")], "may lead out"),
        ([("far", "here/../x"), ("here", ".")], "may lead out"),
        ([("a/up", ".."), ("far", "a/up/..")], "may lead out"),
        ([("far", "later/../x")], "may lead out"),
        ([(f"{n}/" + "d/" * 998, b"") for n in range(22)], "depths add up"),
        ([(".", b"x")], "no file can have this name"),
        ([("d/" * 1001 + "f", b"x")], "deeper than the limit"),
    ],
)
def test_unsafe_archives_write_nothing(make_zip, tmp_path, members, message):
    members = [("fine", b"x"), *((name.format(outside=tmp_path), content) for name, content in members)]
    with pytest.raises(ZipError, match=message):
        open_zip(make_zip(members)).extract(tmp_path / "out")
    assert tree(tmp_path) == {}


def test_links_on_disk_are_never_followed(make_zip, tmp_path):
    (tmp_path / "precious").write_bytes(b"mine")
    out = tmp_path / "out"
    open_zip(make_zip({"up": "..", "file": "../precious"})).extract(out, outside_links=True)
    with pytest.raises(ZipError, match="is a symbolic link, not a folder"):
        open_zip(make_zip({"up/precious": b"theirs"})).extract(out, overwrite=True)
    open_zip(make_zip({"file": b"theirs"})).extract(out, overwrite=True)
    assert tree(tmp_path) == {"precious": b"mine", "out": None, "out/up": "..", "out/file": b"theirs"}


def test_links_that_stay_inside_are_made(make_zip, tmp_path):
    links = {"a/b/up": "../../f", "chain": "a/b/up", "round": "a/../f", "a/top": "..", "via": "a/top/f"}
    open_zip(make_zip({"f": b"x", "dangling": "gone", "loop": "loop"} | links)).extract(tmp_path)
    assert [(tmp_path / name).read_bytes() for name in links if name != "a/top"] == [b"x"] * 4


@pytest.mark.parametrize("members", [{"far": "old/exit/x"}, {"far": "near/exit/x", "near": "old"}])
def test_no_link_leads_out_through_one_that_was_there(make_zip, tmp_path, members):
    (tmp_path / "out" / "old").mkdir(parents=True)
    (tmp_path / "out" / "old" / "exit").symlink_to(tmp_path)
    with pytest.raises(ZipError, match="far: the link may lead out"):
        open_zip(make_zip(members)).extract(tmp_path / "out")
    assert not (tmp_path / "out" / "far").is_symlink()


def test_the_archive_never_replaces_itself(make_zip, tmp_path):
    path, data = tmp_path / "m.zip", make_zip({"a": b"x", "m.zip": b"inner"})
    path.write_bytes(data)
    with path.open("rb") as file:
        for source in path, file:
            with open_zip(source) as archive, pytest.raises(ZipError, match="is the archive itself"):
                archive.extract(tmp_path, overwrite=True)
    assert tree(tmp_path) == {"m.zip": data}


def test_members_of_one_name_are_told_apart_by_their_contents(make_zip, tmp_path):
    archive = open_zip(make_zip([("same", b"x"), ("same", b"x"), ("crc", b"plumless"), ("crc", b"buckeroo")]))
    with pytest.raises(ZipError, match="2 different members"):
        archive.read("crc")
    archive.extract(tmp_path, [archive[0], archive[1]])
    assert tree(tmp_path) == {"same": archive.read("same")}


def test_nothing_is_overwritten_unless_asked(make_zip, tmp_path):
    (tmp_path / "b").write_bytes(b"old")
    archive = open_zip(make_zip({"a": b"new", "b": b"new"}))
    with pytest.raises(ZipError, match="b exists"):
        archive.extract(tmp_path)
    assert tree(tmp_path) == {"b": b"old"}
    archive.extract(tmp_path, overwrite=True)
    assert tree(tmp_path) == {"a": b"new", "b": b"new"}


def test_a_damaged_member_leaves_no_trace(make_zip, tmp_path):
    (tmp_path / "bad").write_bytes(b"old")
    data = make_zip({"bad": bytes(600_000) + b"tail", "good": b"x"}, zipfile.ZIP_STORED).replace(b"tail", b"TAIL")
    with pytest.raises(ZipError, match="bad: its CRC-32"):
        open_zip(data).extract(tmp_path, overwrite=True)
    assert tree(tmp_path) == {"bad": b"old", "good": b"x"}


def test_an_interruption_leaves_no_trace(make_zip, tmp_path):
    def interrupt(count):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        open_zip(make_zip({"a": b"x"})).extract(tmp_path, progress=interrupt)
    assert tree(tmp_path) == {}


def test_too_little_room_is_noticed_first(make_zip, tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=10)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(ZipError, match="has 10 free"):
        open_zip(make_zip({"a": bytes(11)})).extract(tmp_path)


@pytest.fixture
def source(tmp_path):
    root = tmp_path / "source"
    (root / "sub dir" / "é").mkdir(parents=True)
    (root / "sub dir" / "é" / "世界.txt").write_bytes(b"text\r\n" * 50_000)
    (root / "noise").write_bytes(random.Random(1).randbytes(300_000))
    (root / "empty").touch()
    return root


def test_gits_archive(source, tmp_path):
    (source / "link").symlink_to("noise")
    expected = tree(source)
    git = ["git", "-C", source, "-c", "core.autocrlf=false"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "add", "."], check=True)
    written = subprocess.run([*git, "write-tree"], check=True, capture_output=True, text=True).stdout.strip()
    data = subprocess.run([*git, "archive", "--format=zip", written], check=True, capture_output=True).stdout
    open_zip(data).extract(tmp_path / "out")
    assert tree(tmp_path / "out") == expected


def test_gos_archive(source, tmp_path, go_program):
    [data] = go_program(Path(__file__).with_name("writer.go"))([source])
    open_zip(bytes.fromhex(data)).extract(tmp_path / "out")
    assert tree(tmp_path / "out") == tree(source)


ARCHIVERS = {
    "zip": "zip -qry ARCHIVE .",
    "zip, stored": "zip -qry -0 ARCHIVE .",
    "zip, bzip2": "zip -qry -Z bzip2 ARCHIVE .",
    "zip, zip64": "zip -qry -fz ARCHIVE .",
    "zip, descriptors": "zip -qry -fd ARCHIVE .",
    **{f"7z, {method}": f"7z a -mm={method} ARCHIVE ." for method in ("deflate", "deflate64", "bzip2", "lzma", "xz")},
    "jar": "jar cfM ARCHIVE .",
    "jar, stored": "jar cf0M ARCHIVE .",
}
#: The option that makes each say what it is, and what it then says.
IDENTITIES = {"zip": ("-v", "Info-ZIP"), "7z": ("i", "7-Zip"), "jar": ("--version", "jar")}


@pytest.mark.parametrize("archiver", ARCHIVERS)
def test_other_archivers(source, tmp_path, tool, archiver):
    program, *words = ARCHIVERS[archiver].split()
    (source / "empty folder").mkdir()
    if program == "zip" and "-fd" not in words:  # some builds of zip refuse to give a link a descriptor
        (source / "link").symlink_to("noise")
    path = tmp_path / "made.zip"
    command = [tool(program, *IDENTITIES[program]), *(path if word == "ARCHIVE" else word for word in words)]
    subprocess.run(command, cwd=source, env={**os.environ, "LC_ALL": "C.UTF-8"}, check=True, capture_output=True)
    with open_zip(path) as archive:
        archive.extract(tmp_path / "out")
    assert tree(tmp_path / "out") == tree(source)
