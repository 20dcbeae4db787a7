"""CPU models: which instructions a chosen one lacks, and what Go's feature flags say on it."""

from __future__ import annotations

from gotool.emu.values import Record
from gotool.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.base import Backend
    from gotool.emu.link import Program
    from gotool.emu.values import Codec

#: The newest of each family that runs in full.
DEFAULTS = {"arm64": "max", "ppc64": "power9", "loong64": "la664"}

_FLAG_PACKAGES = ("internal/cpu", "golang.org/x/sys/cpu", "vendor/golang.org/x/sys/cpu")
_FLAG_VARIABLES = {"arm64": "ARM64", "ppc64": "PPC64", "loong64": "Loong64"}
#: The feature of the instruction tables that each flag stands for; "" is the baseline. Other flags are false.
_FLAGS = {
    **dict.fromkeys(("HasFP", "HasASIMD", "IsPOWER8"), ""),
    "HasAES": "aes",
    "HasPMULL": "aes",
    "HasSHA1": "sha1",
    "HasSHA2": "sha2",
    "HasSHA512": "sha512",
    "HasSHA3": "sha3",
    "HasSM3": "sm3",
    "HasSM4": "sm4",
    "HasATOMICS": "lse",
    "HasDIT": "flagm",
    "HasFPHP": "fp16",
    "HasASIMDHP": "fp16",
    "HasASIMDRDM": "rdm",
    "HasASIMDDP": "dotprod",
    "HasASIMDFHM": "fhm",
    "HasJSCVT": "jscvt",
    "HasFCMA": "fcma",
    "HasLRCPC": "rcpc",
    "HasI8MM": "i8mm",
    "HasCRC32": "crc crc32",
    "IsPOWER9": "power9",
    "HasDARN": "power9",
    "IsPOWER10": "power10",
    "HasLSX": "lsx",
    "HasLASX": "lasx",
    "HasLAMCAS": "lamcas",
    "HasLAM_BH": "lam_bh",
}


class Model:
    """Only a model that was asked for by name makes instructions illegal."""

    def __init__(self, backend: Backend, name: str | None) -> None:
        self._backend = backend
        self._family = backend.arch.removesuffix("le")
        self._given = name
        built_for = backend.level if backend.level == "power10" else None  # such a build does not look at the flags
        self.name = name.lower().removeprefix("arm") if name else built_for or DEFAULTS[self._family]
        if self.name not in backend.cpus:
            raise UsageError(f"unknown CPU {name!r} for {backend.arch}: choose from {', '.join(backend.cpus)}")
        self.features = backend.cpus[self.name]

    def flags(self, variable: str, codec: Codec) -> dict[str, bool] | None:
        """The value of a variable such as `internal/cpu.ARM64`, or None for any other."""
        package, _, name = variable.rpartition(".")
        if package not in _FLAG_PACKAGES or name not in _FLAG_VARIABLES.values() or not isinstance(codec, Record):
            return None
        ours = name == _FLAG_VARIABLES[self._family]
        return {field: ours and self._has(field) for field, _, each in codec.fields if each.number_kind == "b"}

    def _has(self, flag: str) -> bool:
        return flag in _FLAGS and (not _FLAGS[flag] or not self.features.isdisjoint(_FLAGS[flag].split()))

    def lacking(self, program: Program) -> dict[int, str]:
        """The address of each instruction that this model cannot run, and the words that say so."""
        if not self._given:
            return {}
        text, lacking = program.text, {}
        features: dict[int, str] = {}
        for offset in range(0, len(text.data), 4):
            word = self._backend.fetch(text.data, offset)
            if word not in features:
                instruction = self._backend.table.decode(word)
                features[word] = instruction.row.cpu if instruction else ""
            is_suffix = offset and self._backend.fetch(text.data, offset - 4) >> 32
            if features[word] and features[word] not in self.features and not is_suffix:
                lacking[text.start + offset] = f"illegal instruction on {self._given}, which lacks {features[word]}"
        return lacking
