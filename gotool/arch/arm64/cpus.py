"""Which features each version of the architecture, and some common CPUs, are sure to have."""

from __future__ import annotations

from gotool.errors import UsageError

_CRYPTO = frozenset({"aes", "sha1", "sha2"})
_V81 = frozenset({"crc", "lse", "rdm"})
_V83 = _V81 | {"fcma", "jscvt", "rcpc"}
_V84 = _V83 | {"dit", "dotprod", "flagm", "rcpc2"}
_V85 = _V84 | {"frintts", "sb"}
_V86 = _V85 | {"bf16", "i8mm"}
_RECENT_OPTIONS = _CRYPTO | {"fhm", "fp16", "sha3", "sha512"}
_ALL = _V86 | _RECENT_OPTIONS | {"sm3", "sm4", "sve", "sve2"}

#: `vl16`, `vl32` and `vl64` are no instructions' features. They give the bytes in an SVE vector.
CPUS = {
    "v8.0": frozenset[str](),
    "raspberry-pi-4": frozenset({"crc"}),
    "cortex-a72": _CRYPTO | {"crc"},
    "v8.1": _V81,
    "v8.2": _V81,
    "neoverse-n1": _V81 | _CRYPTO | {"dotprod", "fp16", "rcpc"},
    "v8.3": _V83,
    "v8.4": _V84,
    "v8.5": _V85,
    "apple-m1": _V85 | _RECENT_OPTIONS,
    "v8.6": _V86,
    "neoverse-v1": _V84 | _RECENT_OPTIONS | {"bf16", "i8mm", "sm3", "sm4", "sve", "vl32"},
    "neoverse-v2": _V86 | _RECENT_OPTIONS | {"sve", "sve2", "vl16"},
    "sve128": _ALL | {"vl16"},
    "sve512": _ALL | {"vl64"},
    "max": _ALL | {"vl32"},
}

_VERSIONS = [*[f"v8.{minor}" for minor in range(10)], *[f"v9.{minor}" for minor in range(6)]]
_OPTIONS = {"lse": frozenset({"lse"}), "crypto": _CRYPTO}
_OLDEST_OF_SYSTEM = {"darwin": CPUS["apple-m1"], "ios": _CRYPTO}


def promised_features(goarm64: str, goos: str = "linux") -> frozenset[str]:
    """What a value of GOARM64, such as `v8.0,lse`, promises, and what all of a system's machines have."""
    version, *options = (goarm64 or "v8.0").split(",")
    if version not in _VERSIONS or not _OPTIONS.keys() >= set(options):
        raise UsageError(
            f"invalid GOARM64 {goarm64!r}: want v8.0 to v8.9 or v9.0 to v9.5, optionally with ,lse or ,crypto"
        )
    minor = min(int(version[-1]) + 5 * version.startswith("v9"), 6)  # v9.0 includes v8.5.
    return CPUS[f"v8.{minor}"].union(*map(_OPTIONS.__getitem__, options), _OLDEST_OF_SYSTEM.get(goos, ()))
