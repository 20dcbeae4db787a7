"""Regenerates the standard library's export data: `python -m gotool.packages.ship GOROOT`."""

from __future__ import annotations

import os
import sys

from gotool.packages import shipped
from gotool.packages.context import BuildContext
from gotool.packages.loader import Loader
from gotool.packages.locations import find_locations
from gotool.packages.selection import SourcePackage


def export_library(goroot: str, target: str) -> dict[str, bytes]:
    """The export data of every standard package that a target has, by import path."""
    goos, goarch = target.split("/")
    loader = Loader(BuildContext(goos, goarch))
    roots = [os.path.join(goroot, "src", "..."), os.path.join(goroot, "src", "vendor", "...")]
    packages = [SourcePackage(location, loader.context) for location in find_locations(roots)]
    return {
        package.import_path: loader.exports(package).load(package.import_path, package.folder).data
        for package in packages
        if package.go_files and package.name != "main" and package.import_path not in ("builtin", "unsafe")
    }


def main(goroot: str) -> None:
    with open(os.path.join(goroot, "VERSION"), encoding="utf-8") as file:
        version = file.readline().strip()
    contents = shipped.pack(version, {target: export_library(goroot, target) for target in shipped.TARGETS})
    with open(shipped.PATH, "wb") as output:
        output.write(contents)
    print(f"{shipped.PATH}: {version}, {len(contents):,} bytes")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
