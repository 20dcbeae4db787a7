"""What a caller must know of a target beyond what its back end says: Go's internal ABI, and the CPU."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.base import Backend
    from gotool.emu.cpu import Cpu

#: By family: the numbers of the integer and the floating-point registers that carry arguments, in order.
_ARGUMENTS = {
    "arm64": (range(16), range(16)),
    "ppc64": ((*range(3, 11), *range(14, 18)), range(1, 13)),
    "loong64": (range(4, 20), range(16)),
}
_CLOSURE = {"arm64": "R26", "ppc64": "R11", "loong64": "R29"}
_FIXED = {"arm64": "R29 FPCR FPSR", "ppc64": "R0 R2 R13 FPSCR VSCR", "loong64": "R0 R2 FCSR0"}


class Target:
    """Registers are named as `Cpu.read` takes them."""

    def __init__(self, backend: Backend) -> None:
        self.name = backend.arch
        self.family = family = backend.arch.removesuffix("le")
        self.byte_order = backend.byte_order
        self.order = ">" if self.byte_order == "big" else "<"  #: the same, as `struct` spells it
        self.stack_pointer = backend.stack_pointer.name
        self.link = backend.link_register.name
        self.g = f"R{backend.goroutine.number}"
        self.closure = _CLOSURE[family]
        integers, floats = _ARGUMENTS[family]
        self.integers = [f"R{n}" for n in integers]
        self.floats = [f"F{n}" for n in floats]
        #: Registers whose value a function may rely on at entry.
        self.fixed = frozenset((self.stack_pointer, self.link, self.g, *_FIXED[family].split()))
        #: Bytes between a caller's stack pointer and the arguments that it passes.
        self.frame_header = 32 if family == "ppc64" else 8

    def new_cpu(self) -> Cpu:
        if self.family == "arm64":
            from gotool.emu.arm64.cpu import Arm64

            return Arm64()
        if self.family == "ppc64":
            from gotool.emu.ppc64.cpu import Ppc64

            return Ppc64(self.byte_order)
        from gotool.emu.loong64.cpu import Loong64

        return Loong64()
