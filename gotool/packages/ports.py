"""The systems and architectures that Go knows, and how a user's choice of them is completed."""

from __future__ import annotations

import os
import sys

from gotool.errors import UsageError
from gotool.packages.settings import go_setting

#: The architectures that each system runs on. The first is the default on a machine that has none of them.
PORTS = {
    "aix": ("ppc64",),
    "android": ("arm64", "386", "amd64", "arm"),
    "darwin": ("arm64", "amd64"),
    "dragonfly": ("amd64",),
    "freebsd": ("amd64", "386", "arm", "arm64", "riscv64"),
    "illumos": ("amd64",),
    "ios": ("arm64", "amd64"),
    "js": ("wasm",),
    "linux": (
        *("amd64", "386", "arm", "arm64", "loong64", "mips", "mips64", "mips64le", "mipsle", "ppc64", "ppc64le"),
        *("riscv64", "s390x"),
    ),
    "netbsd": ("amd64", "386", "arm", "arm64"),
    "openbsd": ("amd64", "386", "arm", "arm64", "ppc64", "riscv64"),
    "plan9": ("amd64", "386", "arm"),
    "solaris": ("amd64",),
    "wasip1": ("wasm",),
    "windows": ("amd64", "386", "arm64"),
}
UNIX_SYSTEMS = (
    *("aix", "android", "darwin", "dragonfly", "freebsd", "hurd", "illumos", "ios", "linux", "netbsd", "openbsd"),
    "solaris",
)
SYSTEMS = (*UNIX_SYSTEMS, "js", "nacl", "plan9", "wasip1", "windows", "zos")
ARCHITECTURES = (*PORTS["linux"], "wasm")

#: What `uname`, C compilers and Linux distributions call Go's architectures.
_OTHER_NAMES = {
    **dict.fromkeys(("x86_64", "x86-64", "x64"), "amd64"),
    **dict.fromkeys(("i386", "i686", "x86"), "386"),
    **dict.fromkeys(("armv6l", "armv7l", "armv8l"), "arm"),
    **dict.fromkeys(("powerpc64le", "ppc64el"), "ppc64le"),
    "aarch64": "arm64",
    "loongarch64": "loong64",
    "powerpc64": "ppc64",
}


def go_architecture(name: str) -> str:
    """Go's name for an architecture: "arm64" for "aarch64". A name that is not known stays as it is."""
    return _OTHER_NAMES.get(name, name)


def host() -> tuple[str, str]:
    """This machine's GOOS and GOARCH."""
    system = sys.platform.rstrip("0123456789")
    machine = os.environ.get("PROCESSOR_ARCHITECTURE", "") if sys.platform == "win32" else os.uname().machine
    goos = {"win": "windows", "cygwin": "windows", "sunos": "solaris"}.get(system, system)
    return goos, go_architecture(machine.lower())


def complete_target(goos: str | None, goarch: str | None) -> tuple[str, str]:
    """Fill in a missing GOOS or GOARCH from Go's settings, or else from this machine if Go has such a port."""
    host_system, host_architecture = host()
    goos, goarch = goos or go_setting("GOOS"), go_architecture(goarch or go_setting("GOARCH"))
    if not goarch:
        choices = PORTS.get(goos, (host_architecture,))
        goarch = host_architecture if host_architecture in choices else choices[0]
    goos = goos or next((each for each in (host_system, "linux", "js") if goarch in PORTS.get(each, ())), "linux")
    for what, value, known in ("GOOS", goos, SYSTEMS), ("GOARCH", goarch, ARCHITECTURES):
        if value not in known:
            raise UsageError(f"unknown {what} {value!r}; Go has {', '.join(sorted(known))}")
    return goos, goarch


def list_targets(systems: str | None, architectures: str | None) -> list[tuple[str, str]]:
    """Each of the systems with each of the architectures, where Go has that port. Commas separate the names.

    An architecture may bring a system of its own, as in "windows/386".
    """
    targets: dict[tuple[str, str], None] = {}
    goos_names = _names(systems)
    for name in _names(architectures):
        own_system, _, goarch = name.rpartition("/")
        pairs = [complete_target(goos, goarch) for goos in ([own_system] if own_system else goos_names)]
        targets |= dict.fromkeys([pair for pair in pairs if pair[1] in PORTS.get(pair[0], ())] or pairs)
    if unused := [goos for goos in goos_names if goos and all(goos != each for each, _ in targets)]:
        raise UsageError(f"Go has no port of {unused[0]} to {architectures or go_setting('GOARCH')}")
    return list(targets)


def _names(text: str | None) -> list[str]:
    return (text or "").replace(",", " ").split() or [""]
