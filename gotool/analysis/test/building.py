"""Has the user's `go` build a package's tests. No other part of gotool runs Go."""

from __future__ import annotations

import json
import os
import shutil
from subprocess import DEVNULL, PIPE, STDOUT, Popen

from gotool.analysis.test.guards.addresses import TEXT_START
from gotool.errors import Error, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping


class BuildFailure(Error):
    """Its text is what Go printed."""


def find_go() -> str:
    if found := shutil.which("go"):
        return found
    raise UsageError("gotool test needs Go to build the tests, and no `go` is on PATH; `gotool verify` needs none")


def build_environment(arch: str) -> dict[str, str]:
    return {**os.environ, "GOOS": "linux", "GOARCH": arch, "CGO_ENABLED": "0"}


def build_tests(
    folder: str,
    arch: str,
    flags: Mapping[str, str],
    overlay: Mapping[str, str],
    output: str,
    meanwhile: Callable[[], object],
) -> bool:
    """Have Go build a package's tests, and return whether it has any. `overlay` has texts to replace files, by path."""
    # The guards' code goes below the program's. Nothing needs symbols or DWARF.
    linker = f"{flags.get('ldflags', '')} -s -T {TEXT_START:#x}".strip()
    options = {"vet": "off", **flags, "ldflags": linker, "buildmode": "exe", "o": output}
    if overlay:
        options["overlay"] = _write_overlay(overlay, output)
    command = [find_go(), "test", "-c", *(f"-{name}={value}" for name, value in options.items()), "."]
    environment = build_environment(arch) | {"PWD": os.path.abspath(folder)}
    with Popen(command, cwd=folder, env=environment, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT) as go:
        meanwhile()
        printed, _ = go.communicate()
    if go.returncode:
        raise BuildFailure(printed.decode(errors="replace"))
    return os.path.exists(output)


def _write_overlay(overlay: Mapping[str, str], stem: str) -> str:
    places = {os.path.abspath(path): f"{stem}.{index}.go" for index, path in enumerate(overlay)}
    texts = [*zip(places.values(), overlay.values(), strict=True), (f"{stem}.json", json.dumps({"Replace": places}))]
    for path, text in texts:
        with open(path, "w", encoding="utf-8", newline="") as file:
            file.write(text)
    return f"{stem}.json"
