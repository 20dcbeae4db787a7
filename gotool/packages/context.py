"""The target of a build, and which files it takes."""

from __future__ import annotations

import os
import sys

from gotool.errors import UsageError
from gotool.source import Diagnostic, SourceError
from gotool.syntax import constraints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.source import SourceFile

GO_MINOR = 27

UNIX_SYSTEMS = (
    *("aix", "android", "darwin", "dragonfly", "freebsd", "hurd", "illumos", "ios", "linux", "netbsd", "openbsd"),
    "solaris",
)
SYSTEMS = (*UNIX_SYSTEMS, "js", "nacl", "plan9", "wasip1", "windows", "zos")
ARCHITECTURES = (
    *("386", "amd64", "arm", "arm64", "loong64", "mips", "mips64", "mips64le", "mipsle", "ppc64", "ppc64le"),
    *("riscv64", "s390x", "wasm"),
)
# Go has no port to these, but reserves them as suffixes of file names.
_ARCHITECTURE_SUFFIXES = (
    *ARCHITECTURES,
    *("amd64p32", "arm64be", "armbe", "mips64p32", "mips64p32le", "ppc", "riscv", "s390", "sparc", "sparc64"),
)
_ALSO_MATCHES = {"android": "linux", "illumos": "solaris", "ios": "darwin"}
_REGISTER_ABI = ("amd64", "arm64", "loong64", "ppc64", "ppc64le", "riscv64", "s390x")
_HOST_ARCHITECTURES = {
    "x86_64": "amd64",
    "i386": "386",
    "i686": "386",
    "x86": "386",
    "aarch64": "arm64",
    "loongarch64": "loong64",
    "armv6l": "arm",
    "armv7l": "arm",
    "armv8l": "arm",
}

# The variable that sets a feature level, its default, and the levels where each implies those before it.
_FEATURES: dict[str, tuple[str, str, tuple[str, ...]]] = {
    "386": ("GO386", "sse2", ()),
    "amd64": ("GOAMD64", "v1", ("v1", "v2", "v3", "v4")),
    "arm": ("GOARM", "7", ("5", "6", "7")),
    "arm64": ("GOARM64", "v8.0", ()),
    **dict.fromkeys(("mips", "mipsle"), ("GOMIPS", "hardfloat", ())),
    **dict.fromkeys(("mips64", "mips64le"), ("GOMIPS64", "hardfloat", ())),
    **dict.fromkeys(("ppc64", "ppc64le"), ("GOPPC64", "power8", ("power8", "power9", "power10"))),
    "riscv64": ("GORISCV64", "rva20u64", ("rva20u64", "rva22u64", "rva23u64")),
}


class BuildContext:
    """A target and its build tags, as with `CGO_ENABLED=0`.

    What is not given comes from the environment (GOOS, GOARCH, GOPPC64, GOFLAGS …), else from the host.
    `level` is the value of the architecture's feature variable, such as "power9".
    """

    __slots__ = ("goarch", "goos", "tags")

    def __init__(
        self,
        goos: str | None = None,
        goarch: str | None = None,
        tags: str | Iterable[str] = (),
        level: str | None = None,
    ) -> None:
        self.goos = goos or os.environ.get("GOOS") or _host_system()
        self.goarch = goarch or os.environ.get("GOARCH") or _host_architecture()
        for what, value, known in ("GOOS", self.goos, SYSTEMS), ("GOARCH", self.goarch, ARCHITECTURES):
            if value not in known:
                raise UsageError(f"unknown {what} {value!r}; Go has {', '.join(sorted(known))}")
        tags = tags or go_flag("tags")
        if isinstance(tags, str):
            tags = tags.replace(",", " ").split()
        self.tags = frozenset(
            [
                *(self.goos, _ALSO_MATCHES.get(self.goos, self.goos), self.goarch, "gc", *tags),
                *(["unix"] if self.goos in UNIX_SYSTEMS else []),
                *(f"go1.{minor}" for minor in range(1, GO_MINOR + 1)),
                *(f"{self.goarch}.{feature}" for feature in _features(self.goarch, level)),
                *(f"goexperiment.{name}" for name in _experiments(self.goos, self.goarch)),
            ]
        )

    def takes_name(self, name: str) -> bool:
        """Whether a file's name, with its `_GOOS_GOARCH` suffixes, lets it into the build."""
        return name[0] not in "._" and self.tags.issuperset(name_tags(name))

    def takes_source(self, source: SourceFile) -> bool:
        """Whether a file's build constraint is satisfied."""
        try:
            constraint = constraints.file_constraint(source.text)
        except constraints.ConstraintError as error:
            problem = Diagnostic(source.position(error.offset), str(error), source.advice_on_saving())
            raise SourceError([problem]) from None
        return constraint is None or constraints.satisfied(constraint, self.tags)

    def __str__(self) -> str:
        return f"{self.goos}/{self.goarch}"


def go_flag(name: str) -> str:
    """The value of `-name=value` in GOFLAGS, or ""."""
    flags = (word.strip("'\"").lstrip("-").partition("=") for word in os.environ.get("GOFLAGS", "").split())
    return {flag: value for flag, _, value in flags}.get(name, "")


def name_tags(name: str) -> list[str]:
    """The GOOS and GOARCH that a file's name restricts it to, if any."""
    _, *words = name.partition(".")[0].removesuffix("_test").split("_")
    if not words:
        return []
    if words[-1] in _ARCHITECTURE_SUFFIXES:
        return words[-2:] if len(words) > 1 and words[-2] in SYSTEMS else words[-1:]
    return words[-1:] if words[-1] in SYSTEMS else []


def _host_system() -> str:
    name = sys.platform.rstrip("0123456789")
    return {"win": "windows", "cygwin": "windows", "sunos": "solaris"}.get(name, name)


def _host_architecture() -> str:
    machine = os.environ.get("PROCESSOR_ARCHITECTURE", "") if sys.platform == "win32" else os.uname().machine
    return _HOST_ARCHITECTURES.get(machine.lower(), machine.lower())


def _features(goarch: str, level: str | None) -> Iterable[str]:
    if goarch not in _FEATURES:
        return ("satconv", "signext") if goarch == "wasm" else ()
    variable, default, ladder = _FEATURES[goarch]
    level = (level or os.environ.get(variable) or default).partition(",")[0]
    if goarch == "arm64":
        v8, v9 = [f"v8.{minor}" for minor in range(10)], [f"v9.{minor}" for minor in range(6)]
        if level in v9:
            return v9[: v9.index(level) + 1] + v8[: v9.index(level) + 6]  # v9.0 includes v8.5
        ladder = (*v8, *v9)
    if ladder and level not in ladder:
        raise UsageError(f"invalid {variable} {level!r}: must be one of {', '.join(ladder)}")
    return ladder[: ladder.index(level) + 1] if ladder else (level,)


def _experiments(goos: str, goarch: str) -> set[str]:
    enabled = {"greenteagc", "jsonv2", "randomizedheapbase64", "sizespecializedmalloc"}
    if goos not in ("aix", "darwin", "ios"):
        enabled.add("dwarf5")
    for name in filter(None, os.environ.get("GOEXPERIMENT", "").split(",")):
        if name == "none":
            enabled.clear()
        elif name.startswith("no"):
            enabled.discard(name.removeprefix("no"))
        else:
            enabled.add(name)
    return enabled | ({"regabiargs", "regabiwrappers"} if goarch in _REGISTER_ABI else set())
