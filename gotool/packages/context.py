"""The target of a build, and which files it takes."""

from __future__ import annotations

from gotool.errors import UsageError
from gotool.packages.ports import ARCHITECTURES, SYSTEMS, UNIX_SYSTEMS, complete_target
from gotool.packages.settings import go_flags, go_setting, quoted_words
from gotool.source import Diagnostic, SourceError
from gotool.syntax import constraints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.source import SourceFile

GO_MINOR = 27

# Go has no port to these, but reserves them as suffixes of file names.
_ARCHITECTURE_SUFFIXES = (
    *ARCHITECTURES,
    *("amd64p32", "arm64be", "armbe", "mips64p32", "mips64p32le", "ppc", "riscv", "s390", "sparc", "sparc64"),
)
_ALSO_MATCHES = {"android": "linux", "illumos": "solaris", "ios": "darwin"}
#: The first release that passes arguments in registers on each architecture.
_REGISTER_ABI = {"amd64": 17, "arm64": 18, "ppc64": 18, "ppc64le": 18, "riscv64": 19, "loong64": 23, "s390x": 26}
#: The first and last release in which each experiment is on by default.
_DEFAULT_EXPERIMENTS = {
    "coverageredesign": (20, 24),
    "allocheaders": (22, 22),
    "exectracer2": (22, 22),
    "spinbitmutex": (24, 24),
    **dict.fromkeys(("aliastypeparams", "swissmap", "synchashtriemap"), (24, 25)),
    "dwarf5": (25, GO_MINOR),
    **dict.fromkeys(("greenteagc", "randomizedheapbase64"), (26, GO_MINOR)),
    **dict.fromkeys(("jsonv2", "sizespecializedmalloc"), (27, GO_MINOR)),
}
_FLAGS_THAT_ARE_TAGS = ("asan", "msan", "race")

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
    """A target and its build tags.

    What is not given comes from Go's settings (GOOS, GOARCH, GOPPC64, GOFLAGS …), else from the host.
    `level` is the value of the architecture's feature variable, such as "power9".
    """

    __slots__ = ("cgo", "given_tags", "goarch", "goos", "level", "release", "tags")

    def __init__(
        self,
        goos: str | None = None,
        goarch: str | None = None,
        tags: str | Iterable[str] = (),
        level: str | None = None,
        *,
        cgo: bool = False,
        release: int | None = None,
    ) -> None:
        self.goos, self.goarch = goos, goarch = complete_target(goos, goarch)
        self.level = level
        self.cgo = cgo  #: whether files that import "C" are in the build
        #: 26 for Go 1.26. While it is None the tags are the latest release's, and a `SourcePackage` settles it.
        self.release = release
        self.given_tags = _given_tags(tags)
        experiments = _experiments(goos, goarch, release or GO_MINOR)
        self.tags = frozenset(
            [
                *(goos, _ALSO_MATCHES.get(goos, goos), goarch, "gc", *self.given_tags),
                *(["unix"] if goos in UNIX_SYSTEMS else []),
                *(["cgo"] if cgo else []),
                *(f"go1.{minor}" for minor in range(1, (release or GO_MINOR) + 1)),
                *(f"{goarch}.{feature}" for feature in _features(goarch, level)),
                *(f"goexperiment.{name}" for name in experiments),
                *experiments & {"boringcrypto"},  # its tag from before it was an experiment
            ]
        )

    def for_release(self, release: int) -> BuildContext:
        return BuildContext(self.goos, self.goarch, self.given_tags, self.level, cgo=self.cgo, release=release)

    def with_cgo(self) -> BuildContext:
        return BuildContext(self.goos, self.goarch, self.given_tags, self.level, cgo=True, release=self.release)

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
    return go_flags().get(name, "")


def _given_tags(tags: str | Iterable[str]) -> list[str]:
    """The tags that the caller names, or else those of `-tags` in GOFLAGS, and those that other flags there imply."""
    flags = go_flags()
    tags = tags or flags.get("tags", "")
    words = quoted_words(tags.replace(",", " "), "the list of tags") if isinstance(tags, str) else tags
    return [*words, *(name for name in _FLAGS_THAT_ARE_TAGS if flags.get(name, "").lower() in ("1", "t", "true"))]


def name_tags(name: str) -> list[str]:
    """The GOOS and GOARCH that a file's name restricts it to, if any."""
    _, *words = name.partition(".")[0].removesuffix("_test").split("_")
    if not words:
        return []
    if words[-1] in _ARCHITECTURE_SUFFIXES:
        return words[-2:] if len(words) > 1 and words[-2] in SYSTEMS else words[-1:]
    return words[-1:] if words[-1] in SYSTEMS else []


def _features(goarch: str, level: str | None) -> Iterable[str]:
    if goarch not in _FEATURES:
        return ("satconv", "signext") if goarch == "wasm" else ()
    variable, default, ladder = _FEATURES[goarch]
    level = (level or go_setting(variable) or default).partition(",")[0]
    if goarch == "arm64":
        v8, v9 = [f"v8.{minor}" for minor in range(10)], [f"v9.{minor}" for minor in range(6)]
        if level in v9:
            return v9[: v9.index(level) + 1] + v8[: v9.index(level) + 6]  # v9.0 includes v8.5
        ladder = (*v8, *v9)
    if ladder and level not in ladder:
        raise UsageError(f"invalid {variable} {level!r}: must be one of {', '.join(ladder)}")
    return ladder[: ladder.index(level) + 1] if ladder else (level,)


def _experiments(goos: str, goarch: str, release: int) -> set[str]:
    known = min(release, GO_MINOR)
    enabled = {name for name, (first, last) in _DEFAULT_EXPERIMENTS.items() if first <= known <= last}
    if goos in ("aix", "darwin", "ios"):
        enabled.discard("dwarf5")
    for name in filter(None, go_setting("GOEXPERIMENT").split(",")):
        if name == "none":
            enabled.clear()
        elif name.startswith("no"):
            enabled.discard(name.removeprefix("no"))
        else:
            enabled.add(name)
    has_register_abi = goarch in _REGISTER_ABI and release >= _REGISTER_ABI[goarch]
    return enabled | ({"regabiargs", "regabiwrappers"} if has_register_abi else set())
