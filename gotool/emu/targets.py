"""What differs between targets for a caller: the registers that Go gives a role, and the CPU."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal

    from gotool.emu.cpu import Cpu


class Target:
    """Go's internal ABI on one architecture."""

    def __init__(
        self,
        name: str,
        *,
        stack_pointer: str,
        link: str,
        g: str,
        closure: str,
        integers: Iterable[int],
        floats: Iterable[int],
        fixed: Iterable[str],
    ) -> None:
        self.name = name
        self.family = name.removesuffix("le")
        self.byte_order: Literal["little", "big"] = "big" if name == "ppc64" else "little"
        self.order = ">" if name == "ppc64" else "<"  #: the same, as `struct` spells it
        self.stack_pointer = stack_pointer
        self.link = link
        self.g = g
        self.closure = closure
        self.integers = [f"R{n}" for n in integers]  #: those that carry arguments and results, in order
        self.floats = [f"F{n}" for n in floats]
        #: Registers whose value a function may rely on at entry.
        self.fixed = frozenset((stack_pointer, link, g, *fixed))
        #: Bytes between a caller's stack pointer and the arguments that it passes.
        self.frame_header = 32 if self.family == "ppc64" else 8

    def new_cpu(self) -> Cpu:
        if self.family == "arm64":
            from gotool.emu.arm64.cpu import Arm64

            return Arm64()
        if self.family == "ppc64":
            from gotool.emu.ppc64.cpu import Ppc64

            return Ppc64(self.byte_order)
        from gotool.emu.loong64.cpu import Loong64

        return Loong64()


def target(arch: str) -> Target:
    if arch == "arm64":
        fixed = ["R29", "FPCR", "FPSR"]
        return Target(
            arch,
            stack_pointer="RSP",
            link="R30",
            g="R28",
            closure="R26",
            integers=range(16),
            floats=range(16),
            fixed=fixed,
        )
    if arch == "loong64":
        fixed = ["R0", "R2", "FCSR0"]
        return Target(
            arch,
            stack_pointer="R3",
            link="R1",
            g="R22",
            closure="R29",
            integers=range(4, 20),
            floats=range(16),
            fixed=fixed,
        )
    integers, fixed = [*range(3, 11), *range(14, 18)], ["R0", "R2", "R13", "FPSCR", "VSCR"]
    return Target(
        arch, stack_pointer="R1", link="LR", g="R30", closure="R11", integers=integers, floats=range(1, 13), fixed=fixed
    )
