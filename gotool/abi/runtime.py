"""What is known of the routines of Go's runtime that assembly calls. Each takes only words, which go by position."""

from __future__ import annotations

from gotool.types import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    #: Which argument is the address of some bytes, and which is their number.
    Stretch = tuple[int, int]

#: A caller tells the guards of a pointer's extent in a *note* of three words: the pointer, and the start and the size
#: of the object that it points into.
NOTE_BYTES = 24


class RuntimeRoutine:
    """A routine's signature, and the memory that it uses."""

    __slots__ = ("reads", "result", "words", "writes")

    def __init__(
        self, words: int, reads: Sequence[Stretch] = (), writes: Stretch | None = None, result: model.Type | None = None
    ) -> None:
        self.words = words  #: how many arguments it takes
        self.reads = reads  #: with a result, it compares these
        self.writes = writes  #: it gets a copy of what is read, or zeros if nothing is
        self.result = result


ROUTINES = {
    "runtime.memmove": RuntimeRoutine(3, reads=[(1, 2)], writes=(0, 2)),
    "runtime.memclrNoHeapPointers": RuntimeRoutine(2, writes=(0, 1)),
    "runtime.memclrHasPointers": RuntimeRoutine(2, writes=(0, 1)),
    "runtime.memequal": RuntimeRoutine(3, reads=[(0, 2), (1, 2)], result=model.BOOL),
    "runtime.cmpstring": RuntimeRoutine(4, reads=[(0, 1), (2, 3)], result=model.INT),
    "runtime.entersyscall": RuntimeRoutine(0),
    "runtime.exitsyscall": RuntimeRoutine(0),
}

_PANICS = ("runtime.gopanic", "runtime.throw", "runtime.fatal")
#: The runtime has a routine for each check that can fail, such as `panicdivide` and `goPanicIndex`.
_PANIC_FAMILIES = ("runtime.panic", "runtime.goPanic")


def is_panic(name: str) -> bool:
    """Whether a full name is that of a routine of the runtime that starts a panic or ends the program."""
    return name in _PANICS or name.startswith(_PANIC_FAMILIES)
