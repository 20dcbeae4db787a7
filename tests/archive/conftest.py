import io
import stat
import warnings
import zipfile

import pytest

from gotool.archive import reader


@pytest.fixture(scope="session")
def make_zip():
    """`make_zip({name: bytes})`, or a list of pairs. A str in place of the bytes makes a symbolic link."""

    def make(members, method=zipfile.ZIP_DEFLATED, comment=b""):
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive, warnings.catch_warnings(action="ignore"):
            archive.comment = comment
            for name, content in members.items() if isinstance(members, dict) else members:
                info = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name, (2020, 5, 17, 12, 30, 44))
                if isinstance(content, str):
                    info.external_attr = (stat.S_IFLNK | 0o777) << 16
                archive.writestr(info, content, method)
        return file.getvalue()

    return make


@pytest.fixture(params=["plain", "numpy"])
def either_directory(request, monkeypatch):
    """Runs a test with each of the two directory readers."""
    for threshold in ("_ARRAYS", "_ARRAYS_WHEN_LOADED"):
        monkeypatch.setattr(reader, threshold, 0 if request.param == "numpy" else 1 << 40)
