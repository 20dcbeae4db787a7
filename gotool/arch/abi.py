"""What Go's calling conventions fix on a target. Each architecture's package has a module `abi` that fills this in."""

from __future__ import annotations

from gotool.arch.targets import TARGETS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping


class Abi:
    """Registers go by their plain names, so g is R28 on arm64."""

    integer_arguments: tuple[str, ...]  #: ABIInternal passes integers and pointers in these, in order
    float_arguments: tuple[str, ...]
    stack_pointer: str
    link: str  #: holds the return address on entry
    g: str  #: points to the current goroutine
    closure: str  #: points to the function value, in a call through one
    frame_pointer: str | None = None  #: on entry it points to the word below the stack pointer
    #: The other registers whose value a function may rely on at entry. No register is preserved across a call.
    fixed: tuple[str, ...]
    frame_header = 8  #: the bytes between a caller's stack pointer and the arguments that it passes
    widens_float32 = False  #: whether a float32 in a register has the format of a float64

    # How generated assembly spells what it needs. `{0}` is a register, and `{1}` a label.
    scratch: tuple[str, str]  #: two registers that hold nothing at a call or a return, and that no expansion uses
    move: str  #: moves a word
    float_move: str  #: moves a float64
    branch_if_zero: str
    #: Sets a register to `{high} << 30 | {low}`, with nothing for a linker to do.
    load_address: str
    call_through = "CALL ({0})"
    jump_through = "JMP ({0})"
    restore_fixed = ""  #: gives the fixed registers that code may borrow their values again
    #: By bank: how to load all of register number `{n}` from the offset `{at}` from `{base}`. It may use `{spare}`.
    loads: Mapping[str, str]
    high_word_first = False  #: whether those loads take a vector's most significant word from the lowest address

    @property
    def set_on_entry(self) -> frozenset[str]:
        """All registers that mean something on entry to any function."""
        return frozenset(filter(None, (self.stack_pointer, self.link, self.g, self.frame_pointer, *self.fixed)))


def numbered(bank: str, numbers: Iterable[int]) -> tuple[str, ...]:
    return tuple(f"{bank}{number}" for number in numbers)


def abi_of(arch: str) -> Abi:
    """The conventions of a target, such as ppc64le."""
    found: Abi = __import__(f"gotool.arch.{TARGETS[arch]}.abi", fromlist=["ABI"]).ABI
    return found
