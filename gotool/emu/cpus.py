"""The CPU of each target. Only the one that is asked for is imported."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.cpu import Cpu


def new_cpu(arch: str) -> Cpu:
    if arch == "arm64":
        from gotool.emu.arm64.cpu import Arm64

        return Arm64()
    if arch == "loong64":
        from gotool.emu.loong64.cpu import Loong64

        return Loong64()
    from gotool.emu.ppc64.cpu import Ppc64

    return Ppc64("little" if arch == "ppc64le" else "big")
