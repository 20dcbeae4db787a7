import pytest

import gotool


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """`tree({path: text})` writes files in the current folder, which is new and has an awkward name. There is no Go."""
    root = tmp_path / "my códe"
    root.mkdir()
    monkeypatch.chdir(root)
    for name in ("GOROOT", "GOWORK", "GOMODCACHE", "GO111MODULE", "GOEXPERIMENT", "GOPPC64", "GOARM64", "GOFLAGS"):
        monkeypatch.delenv(name, raising=False)
    for name in ("CGO_ENABLED", "CC", "GOTOOLCHAIN"):
        monkeypatch.delenv(name, raising=False)
    settings = {"PATH": "", "GOENV": "off", "GOPATH": str(root / "gopath"), "GOOS": "linux", "GOARCH": "arm64"}
    for name, value in settings.items():
        monkeypatch.setenv(name, value)

    def write(files):
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return root

    return write


@pytest.fixture
def messages():
    return lambda *paths, **options: [each.message for each in gotool.check(*paths, **options).diagnostics]
