"""What it takes to change linked code: a target's jumps by their bits, and the statements that mutants are made of.

Each architecture's package has a module `patching` that fills this in.
"""

from __future__ import annotations

from gotool.arch.targets import TARGETS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class Patching:
    """Direct calls and jumps go by their bits, since a program has too many of them to decode."""

    #: The top bytes of the direct jump and of the direct call, with no displacement. Their opcodes have six bits.
    jump_bytes: tuple[int, ...]
    zeros: tuple[str, ...]  #: the operands that are always zero, the usual spelling first
    #: By mnemonic, each way to force a carry or a select. {all} stands for the operands, {last} for the destination,
    #: and {0} and so on for one operand, where the destination also stands for a source that is left out.
    forced: Mapping[str, tuple[str, ...]]
    opposites: str  #: the conditional branches, in pairs of opposites
    #: A statement that leaves the carry with one value, and the starts of the forced carries that would change nothing.
    constant_carries: Mapping[str, tuple[str, ...]]
    #: Parts of mnemonics, each with one that does something else to the same operands. The first that fits is used.
    alterations: tuple[tuple[str, str], ...]

    def displacement(self, word: int) -> int:
        """How many bytes a direct call or jump goes."""
        raise NotImplementedError

    def field(self, word: int, displacement: int) -> int:
        """The 26 bits after its opcode, for another displacement."""
        raise NotImplementedError

    def inversion_bit(self, word: int) -> int:
        """The bit that gives a conditional branch the opposite condition."""
        raise NotImplementedError

    def inverted(self, text: str) -> str | None:
        """A conditional branch with the opposite condition."""
        names, (mnemonic, _, operands) = self.opposites.split(), text.partition(" ")
        return f"{names[names.index(mnemonic) ^ 1]} {operands}" if mnemonic in names else None

    def split_indirect(self, word: int) -> tuple[int, int]:
        """For a conditional jump through a register: a branch by two words on its condition, and the plain jump."""
        raise NotImplementedError

    def jump_by(self, displacement: int) -> int | None:
        return self.redirected(self.jump_bytes[0] << 24, displacement)

    def redirected(self, word: int, displacement: int) -> int | None:
        """The same kind of call or jump to another place, or None if it cannot reach that."""
        changed = word & 0xFC00_0000 | self.field(word, displacement)
        return changed if self.displacement(changed) == displacement else None


def patching_of(arch: str) -> Patching:
    found: Patching = __import__(f"gotool.arch.{TARGETS[arch]}.patching", fromlist=["PATCHING"]).PATCHING
    return found
