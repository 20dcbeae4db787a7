"""Sorts `go test`'s flags into those for building and those for the test program, as `go test` itself does."""

from __future__ import annotations

from gotool.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# A name that ends in = takes a value.
_FOR_BUILDING = """
    a asmflags= buildvcs cover covermode= coverpkg= gcflags= installsuffix= ldflags= mod= modcacherw modfile= p= pgo=
    pkgdir= tags= toolexec= trimpath vet= work x
"""
_FOR_TESTING = """
    artifacts bench= benchmem benchtime= blockprofile= blockprofilerate= count= coverprofile= cpu= cpuprofile= failfast
    fullpath list= memprofile= memprofilerate= mutexprofile= mutexprofilefraction= outputdir= parallel= run= short
    shuffle= skip= timeout= trace= v
"""
_REFUSED = {
    **dict.fromkeys(("race", "msan", "asan", "linkshared", "buildmode", "compiler"), "it runs only static Go programs"),
    **dict.fromkeys(("c", "o", "n", "C", "exec", "overlay"), "it builds and runs the tests itself"),
    **dict.fromkeys(("fuzz", "fuzztime", "fuzzminimizetime"), "fuzzing needs other processes"),
    "json": "give gotool --json, before the --",
}


class GoFlags:
    def __init__(self, words: Sequence[str]) -> None:
        self.building: dict[str, str] = {}  #: By name. A flag that was given without a value has "true".
        self.testing: dict[str, str] = {"timeout": "10m0s"}
        self.others: list[str] = []  #: What only the test program knows.
        pending = list(words)
        while pending:
            if (word := pending.pop(0)) in ("-args", "--args"):
                self.others += pending
                break
            self._take(word, pending)
        if "coverprofile" in self.testing:
            self.building.setdefault("cover", "true")

    def _take(self, word: str, pending: list[str]) -> None:
        name, equals, value = word.lstrip("-").removeprefix("test.").partition("=")
        if word.startswith("-") and name in _REFUSED:
            raise UsageError(f"gotool test does not take -{name}: {_REFUSED[name]}")
        for names, flags in (_FOR_TESTING.split(), self.testing), (_FOR_BUILDING.split(), self.building):
            if word.startswith("-") and (name in names or f"{name}=" in names):
                if not equals and name not in names and not pending:
                    raise UsageError(f"-{name} needs a value")
                flags[name] = value if equals else "true" if name in names else pending.pop(0)
                return
        if not word.startswith("-") and not self.others:
            raise UsageError(f"{word} is no flag of go test; name the packages before the --")
        self.others.append(word)

    @property
    def shows_output(self) -> bool:
        """Whether the output of tests that pass is wanted."""
        return any(self.testing.get(name, "false") != "false" for name in ("v", "bench", "list"))

    def arguments(self, skipped: Sequence[str] = (), **changes: str) -> list[str]:
        """The test program's arguments, which also tell it to leave out the `skipped` tests."""
        if skipped:
            changes["skip"] = "|".join([*filter(None, [self.testing.get("skip")]), *(f"^{name}$" for name in skipped)])
        flags = {"paniconexit0": "true", **self.testing, **changes}
        return [*(f"-test.{name}={value}" for name, value in flags.items()), *self.others]
