"""Symbols: the functions and data that a file defines."""

from __future__ import annotations

from bisect import bisect_right

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.obj.addr import SymbolRef
    from gotool.obj.origin import Origin
    from gotool.obj.prog import Prog, Relocation

# The flags of textflag.h that change what is assembled.
DUPOK = 2
NOSPLIT = 4
RODATA = 8
NOPTR = 16
WRAPPER = 32
NEEDCTXT = 64
TLSBSS = 256
NOFRAME = 512
TOPFRAME = 2048

ARGS_SIZE_UNKNOWN = -0x80000000


def natural_alignment(size: int) -> int:
    """How Go's linker aligns data: by its size, up to 32."""
    return min(32, 1 << (size // 2).bit_length())


class Symbol:
    """Named bytes. `data` may be shorter than `size`; the rest is zero."""

    __slots__ = ("align", "data", "flags", "origin", "ref", "relocations", "size")

    def __init__(self, ref: SymbolRef, origin: Origin, flags: int = 0) -> None:
        self.ref = ref
        self.origin = origin
        self.flags = flags
        self.size = 0
        self.align = 0  #: what its address must be a multiple of, where the code asks for more than usual
        self.data = bytearray()
        self.relocations: list[Relocation] = []

    @property
    def name(self) -> str:
        return self.ref.name

    @property
    def is_constant(self) -> bool:
        """Whether the assembler has made it, for a float or a wide integer. Its name then spells its value."""
        return self.name.startswith("$")

    @property
    def may_repeat(self) -> bool:
        """Whether other files may define it too. The linker keeps one."""
        return bool(self.flags & DUPOK) or self.is_constant

    @property
    def natural_alignment(self) -> int:
        return natural_alignment(self.size)

    @property
    def kind(self) -> str:
        """Go's name for the section that it belongs to."""
        if self.flags & RODATA:
            return "SRODATA"
        if self.flags & TLSBSS:
            return "STLSBSS"
        return ("SNOPTR" if self.flags & NOPTR else "S") + ("DATA" if self.data else "BSS")

    def as_dict(self) -> dict[str, object]:
        """The form that `--json` prints."""
        relocations = [relocation.as_dict() for relocation in self.relocations]
        return {
            "name": self.name,
            "kind": self.kind,
            "size": self.size,
            "bytes": self.data.hex(),
            "relocations": relocations,
        }

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.ref}, {self.size} bytes>"


class Function(Symbol):
    """A TEXT symbol. The frame pass fills in the stack layout, as offsets from the hardware SP after the prologue."""

    __slots__ = (
        "_placed",
        "args_size",
        "arguments_at",
        "frame_size",
        "leaf",
        "locals_end",
        "saved_slots",
        "stack_size",
        "text",
    )

    def __init__(self, ref: SymbolRef, text: Prog, flags: int, frame_size: int, args_size: int) -> None:
        super().__init__(ref, text.origin, flags)
        self.text = text  #: the TEXT Prog, which heads the list
        self.frame_size = frame_size  #: as declared
        self.args_size = args_size  #: as declared, or ARGS_SIZE_UNKNOWN
        self.leaf = False
        self.stack_size = 0  #: how far the prologue lowers SP
        self.locals_end = 0  #: where `x+0(SP)` is
        self.arguments_at = 0  #: where `x+0(FP)` is
        #: The words that the function must leave alone, such as {0: "the saved return address"}.
        self.saved_slots: dict[int, str] = {}
        self._placed: list[Prog] = []

    @property
    def kind(self) -> str:
        return "STEXT"

    @property
    def progs(self) -> list[Prog]:
        return list(self.text)

    def prog_at(self, pc: int) -> Prog:
        """The Prog whose machine code holds this offset, or the last one before it."""
        if not self._placed:
            self._placed = [self.text, *(prog for prog in self.text if prog.size)]
        return self._placed[max(bisect_right(self._placed, pc, key=lambda prog: prog.pc) - 1, 0)]
