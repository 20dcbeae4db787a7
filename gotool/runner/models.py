"""CPU models: which instructions a chosen one lacks, and what Go's feature flags say on it."""

from __future__ import annotations

from gotool.errors import UsageError
from gotool.runner.values.codecs import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.arch.base import Backend
    from gotool.link.program import Program
    from gotool.runner.values.codecs import Codec

#: The newest of each family that runs in full.
DEFAULTS = {"arm64": "max", "ppc64": "power9", "loong64": "la664"}

NOT_EMULATED = frozenset({"bf16", "i8mm", "sve2"})
_UNKNOWN = "illegal instruction, or one that gotool does not know"
#: The variables that hold AT_HWCAP or AT_HWCAP2, from which packages such as klauspost/cpuid work out their own flags.
_CAPABILITIES = {"internal/cpu.HWCap": 0, "gotool/os.hwcap": 0, "gotool/os.hwcap2": 1}
PUBLIC_FLAGS = "golang.org/x/sys/cpu"  #: the one that a program can import, and so can change
FLAG_PACKAGES = ("internal/cpu", PUBLIC_FLAGS, f"vendor/{PUBLIC_FLAGS}")
_FLAG_VARIABLES = {"arm64": "ARM64", "ppc64": "PPC64", "loong64": "Loong64"}
#: The feature of the instruction tables that each flag stands for; "" is the baseline. Other flags are false.
_FLAGS = {
    **dict.fromkeys(("HasCPUID", "HasFP", "HasASIMD", "IsPOWER8"), ""),
    "HasAES": "aes",
    "HasPMULL": "aes",
    "HasSHA1": "sha1",
    "HasSHA2": "sha2",
    "HasSHA512": "sha512",
    "HasSHA3": "sha3",
    "HasSM3": "sm3",
    "HasSM4": "sm4",
    "HasATOMICS": "lse",
    "HasDIT": "dit",
    "HasFPHP": "fp16",
    "HasASIMDHP": "fp16",
    "HasASIMDRDM": "rdm",
    "HasASIMDDP": "dotprod",
    "HasASIMDFHM": "fhm",
    "HasJSCVT": "jscvt",
    "HasFCMA": "fcma",
    "HasLRCPC": "rcpc",
    "HasSVE": "sve",
    "HasSVE2": "sve2",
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
    def __init__(self, backend: Backend, name: str | None) -> None:
        self._backend = backend
        self._family = backend.arch.removesuffix("le")
        self._given = name
        built_for = backend.level if backend.level == "power10" else None  # such a build does not look at the flags
        known = backend.cpu_named(name or built_for or DEFAULTS[self._family])
        if not known:
            raise UsageError(f"unknown CPU {name!r} for {backend.arch}: choose from {', '.join(backend.cpus)}")
        self.name = known
        self.features = backend.cpus[self.name]
        self.usable = self.features - NOT_EMULATED  #: what the guest is told of
        self.absent = frozenset().union(*backend.cpus.values()) - self.usable

    def flags(self, variable: str, codec: Codec) -> dict[str, bool] | int | None:
        """The value of a variable such as `internal/cpu.ARM64`, or None for any other."""
        package, _, name = variable.rpartition(".")
        if variable in _CAPABILITIES:
            from gotool.arch.linux import linux_of

            return linux_of(self._backend.arch).hardware_capabilities(self.usable)[_CAPABILITIES[variable]]
        if package not in FLAG_PACKAGES or name not in _FLAG_VARIABLES.values() or not isinstance(codec, Record):
            return None
        ours = name == _FLAG_VARIABLES[self._family]
        return {field: ours and self._has(field) for field, _, each in codec.fields if each.number_kind == "b"}

    def _has(self, flag: str) -> bool:
        return flag in _FLAGS and (not _FLAGS[flag] or not self.usable.isdisjoint(_FLAGS[flag].split()))

    def lacking(self, program: Program) -> dict[int, str]:
        """The address of each word that must not run, and why.

        Only a model that was asked for by name makes instructions illegal. A raw word that no row describes is always
        refused, since nothing has checked what unicorn makes of it.
        """
        text, fetch, lacking = program.text, self._backend.fetch, {}
        reasons: dict[int, str] = {}
        raw = set(_raw_words(program))
        for offset in range(0, len(text.data), 4) if self._given else raw:
            word = fetch(text.data, offset)
            if word not in reasons:
                reasons[word] = self._why_illegal(word)
            is_suffix = offset and fetch(text.data, offset - 4) >> 32
            if reasons[word] and not is_suffix and (offset in raw or reasons[word] != _UNKNOWN):
                lacking[text.start + offset] = reasons[word]
        return lacking

    def _why_illegal(self, word: int) -> str:
        """Why a word cannot run on this model, or "" if it can."""
        instruction = self._backend.table.decode(word) or self._backend.outline(word)
        if not instruction:
            return _UNKNOWN
        if self._given and instruction.row.cpu and instruction.row.cpu not in self.features:
            return f"illegal instruction on {self._given}, which lacks {instruction.row.cpu}"
        return ""


def _raw_words(program: Program) -> Iterator[int]:
    """The offset in the code of each word that was written with WORD or DWORD."""
    for function in program.functions:
        start = program.address_of[function] - program.text.start
        for prog in function.text:
            if prog.mnemonic in ("WORD", "DWORD"):
                yield from range(start + prog.pc, start + prog.pc + prog.size, 4)
