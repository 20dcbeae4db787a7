"""How a program and Linux talk to each other on a target. Each family's `linux` module has its `Linux`."""

from __future__ import annotations

from gotool.arch import TARGETS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping, Sequence

#: In `Linux.context`, the words that are not registers.
PC, FAULT_ADDRESS, UNUSED = "pc", "fault address", ""


class Linux:
    """The attributes' values are those of the kernel's generic interface, unless a target has its own."""

    # System calls.
    number_register: str
    arguments: Sequence[str]  #: the first also takes the result
    has_generic_numbers = True  #: if not, it has PowerPC's
    error_flag: tuple[str, int] | None = None  #: a register's bit that marks an error, in place of a negative result
    open_directory, open_no_follow = 0x1_0000, 0x2_0000
    #: `struct stat`: its format for `struct`, and the order of its fields up to the three times.
    stat_format = "QQIIIIQ8xqi4xq6q8x"
    stat_fields = "dev ino mode nlink uid gid rdev size blksize blocks"

    # Signals.
    has_restorer = True  #: whether `struct sigaction` has that field, before its mask
    context_offset = 176  #: where the registers start in `struct ucontext`
    context: Sequence[str]  #: what each word from there holds
    context_pointer: int | None = None  #: the offset of a word that points to them
    context_bytes: int
    entry_register: str | None = None  #: holds a function's own address as it is entered

    #: The bits of AT_HWCAP, and from bit 64 those of AT_HWCAP2, for each feature. "" is the baseline.
    capabilities: Mapping[str, Sequence[int]]

    def __init__(self, arch: str) -> None:
        self.machine = {"arm64": "aarch64", "loong64": "loongarch64"}.get(arch, arch)  #: as `uname` gives it

    def hardware_capabilities(self, features: Collection[str]) -> tuple[int, int]:
        bits = sum({1 << bit for name, bits in self.capabilities.items() if name in ("", *features) for bit in bits})
        return bits % (1 << 64), bits >> 64


def linux_of(arch: str) -> Linux:
    module = __import__(f"gotool.arch.{TARGETS[arch]}.linux", fromlist=["LINUX"])
    made: Linux = module.LINUX(arch)
    return made
