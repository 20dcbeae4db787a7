"""The codes of what running the code shows."""

from gotool.analysis.codes.code import Code, Level

OUT_OF_BOUNDS = Code(
    "out-of-bounds",
    Level.ERROR,
    "A read or a write is before the start or past the end of a buffer or a variable",
    "a read there crashes when the buffer lies at the edge of a page, and a write corrupts other data",
    "Handle the last, partial block separately. If every caller does leave room, say so with //gotool:require.",
)
READ_ONLY = Code(
    "read-only",
    Level.ERROR,
    "A write goes to a string, to read-only data, or to a parameter that is only an input",
    "the caller's data changes, or the program crashes if that is a constant or a mapped file",
    "Work on a copy in registers or in the frame, or write to the output.",
)
NIL_POINTER = Code(
    "nil-pointer",
    Level.ERROR,
    "An access is near address 0",
    "the program panics",
    "Test the length before the first load, since an empty slice may be nil.",
)
WILD_POINTER = Code(
    "wild-pointer",
    Level.ERROR,
    "An access is near nothing at all",
    "the program crashes, or corrupts other data",
    "Run the finding's command with --trace to see where the address comes from.",
)
CALLER_FRAME = Code(
    "caller-frame",
    Level.ERROR,
    "A store goes into the caller's frame, outside the arguments",
    "this memory belongs to the caller",
    "Correct the offset, or enlarge the frame on the TEXT line.",
)
STACK_OVERFLOW = Code(
    "stack-overflow",
    Level.ERROR,
    "The stack runs out",
    "the program dies",
    "Bound the recursion, or remove NOSPLIT so that the stack can grow.",
)
BAD_JUMP = Code(
    "bad-jump",
    Level.ERROR,
    "A jump or a return goes to what is no instruction",
    "the program crashes",
    "Check the index of the jump table, and that the link register survives until RET.",
)
ILLEGAL_INSTRUCTION = Code(
    "illegal-instruction",
    Level.ERROR,
    "An instruction is undefined or privileged, or the CPU lacks it",
    "the program dies with SIGILL",
    "Check a WORD against the CPU's manual, and test the CPU's flags before you use an optional instruction.",
)
MISALIGNED = Code(
    "misaligned",
    Level.ERROR,
    "The hardware refuses an access at this alignment",
    "the program dies with SIGBUS",
    "Use an access that needs no alignment. If every caller does align the buffer, say so with //gotool:align.",
)
TRAP = Code(
    "trap",
    Level.ERROR,
    "A breakpoint runs, or a trap whose condition holds",
    "the program dies with SIGTRAP",
    "Remove it. If it guards a precondition, state that with //gotool:require.",
)
TIME_LIMIT = Code(
    "time-limit",
    Level.ERROR,
    "A call does not return",
    "a goroutine in assembly cannot be preempted, so the whole program hangs",
    "Check the loop's exit for a count of zero, and for one that is no multiple of the stride.",
)
UNINITIALISED = Code(
    "uninitialised",
    Level.ERROR,
    "An output depends on an unset register, flag or stack slot, or on bytes outside a buffer",
    "the value is whatever earlier code left there, which is often harmless only by luck",
    "Set the value before this line, or mask off the lanes and bytes that are not a part of the input.",
)
ALIGNMENT = Code(
    "alignment",
    Level.ERROR,
    "An output depends on where the buffers lie",
    "the allocator and the caller's slicing decide where a buffer lies",
    "Use loads and stores that ignore no address bits. If every caller does align, say so with //gotool:align.",
)
CAPACITY = Code(
    "capacity",
    Level.ERROR,
    "An output depends on a slice's capacity",
    "the elements between a slice's length and its capacity are not a part of it",
    "Load the length, which is 8 bytes into the slice's header. The capacity is 16 bytes into it.",
)
BAD_BOOL = Code(
    "bad-bool",
    Level.ERROR,
    "A bool result is neither 0 nor 1",
    "Go tests a bool by its lowest bit in some places and by its whole byte in others",
    "Reduce the value to 0 or 1 before you store it.",
)
TARGET_MISMATCH = Code(
    "target-mismatch",
    Level.ERROR,
    "An output differs between targets",
    "the same program gives different answers on different machines",
    "Run the finding's commands to compare them. For a table in a layout of each target's own, use //gotool:ignore.",
)
WRONG_RESULT = Code(
    "wrong-result",
    Level.ERROR,
    "An output differs from that of the twin or the reference",
    "the function does not do what its twin or its reference does",
    "Run the finding's command with --trace. If callers never pass such an input, say so with //gotool:require.",
)
UNCONFIRMED_RESULT = Code(
    "unconfirmed-result",
    Level.UNDECIDED,
    "An output differs from its oracle's, on an input that may not count",
    "if the program can pass such an input, the answer is wrong",
    "Say which inputs are allowed, with //gotool:require, modulus or a driver, or give floats a tolerance.",
)
OVERLAP = Code(
    "overlap",
    Level.ERROR,
    "An output is wrong only when it shares memory with an input",
    "callers that work in place get a wrong answer",
    "Load all that you need of the input before you store over it.",
)
SECRET_BRANCH = Code(
    "secret-branch",
    Level.ERROR,
    "A branch depends on a secret",
    "the time that the call takes tells about the secret",
    "Compute both values, and choose one with a mask or a conditional select.",
)
SECRET_ADDRESS = Code(
    "secret-address",
    Level.ERROR,
    "An address depends on a secret",
    "the cache lines that the call touches tell about the secret",
    "Read every entry of the table and choose one with a mask, or look it up within vector registers.",
)
BAD_HINT = Code(
    "bad-hint",
    Level.ERROR,
    "A //gotool: comment has a mistake, or is in a place where it has no effect",
    "what the hint asks for is not checked until it can be understood",
    "Correct the comment. A function's hints go directly above its Go declaration.",
)
