"""The codes of what reading the machine code shows."""

from gotool.analysis.codes.code import Code, Level

ARGUMENT_NAME = Code(
    "argument-name",
    Level.WARNING,
    "An FP operand's name is not in the Go declaration, or an argument is reached through SP",
    "the name is not in the Go declaration, so the operand may be a different argument than meant",
    "Check that the offset is that of the argument you mean, and use the name that the Go declaration gives it.",
)
ARGUMENT_OFFSET = Code(
    "argument-offset",
    Level.ERROR,
    "An FP operand's name belongs to another offset",
    "the offset decides which bytes are used, whatever the name says",
    "Use the offset that the message gives, or the name of the argument that does lie at this offset.",
)
ARGUMENT_WIDTH = Code(
    "argument-width",
    Level.ERROR,
    "An access to an argument or a result is wider or narrower than the value",
    "the instruction moves more or fewer bytes than the value has",
    "Use the load or store that has the size of the Go type, such as MOVWU for a uint32 on arm64.",
)
ARGUMENT_SIZE = Code(
    "argument-size",
    Level.ERROR,
    "The size of the arguments on the TEXT line is wrong",
    "the runtime copies and scans the arguments by this size",
    "Write the size that the message gives after the dash, as in $16-32.",
)
NO_DECLARATION = Code(
    "no-declaration",
    Level.WARNING,
    "An assembly function has no Go declaration, and no other assembly uses it",
    "without a Go declaration, nothing can call the function or check its arguments",
    "Declare it in Go without a body, under the same build constraints as the .s file, or delete it.",
)
NO_BODY = Code(
    "no-body",
    Level.ERROR,
    "A Go declaration has no body and no assembly for the target",
    "a program that calls it does not link for this target",
    "Define the function for this target, or give the Go file the build constraints of the assembly.",
)
RESULT_UNWRITTEN = Code(
    "result-unwritten",
    Level.ERROR,
    "A path returns without writing all of the results",
    "the caller gets whatever was on the stack",
    "Store every result before each RET, on the early exits too.",
)
RESERVED_REGISTER = Code(
    "reserved-register",
    Level.ERROR,
    "A register that the runtime reserves is written",
    "a signal can arrive at any instruction, and its handler relies on this register",
    "Use another register. Saving and restoring this one does not help, since a signal can come in between.",
)
RUNTIME_STATE = Code(
    "runtime-state",
    Level.ERROR,
    "A store goes through g",
    "the scheduler and the garbage collector rely on it, and its layout changes between releases",
    "Keep the value in the function's frame, or in memory that the caller passes.",
)
TEMPORARY_DESTROYED = Code(
    "temporary-destroyed",
    Level.ERROR,
    "The assembler's temporary register is read after an expansion has overwritten it",
    "the assembler expands this line into several instructions, using its temporary register",
    "Keep the value in another register, or load the large constant or offset into a register yourself.",
)
UNSET_REGISTER = Code(
    "unset-register",
    Level.ERROR,
    "A register or a flag is used before it is set",
    "the value is whatever the caller left there, which is often zero only by luck",
    "Set it on every path to this line. A call to Go code leaves no register as it was.",
)
UNSET_STACK = Code(
    "unset-stack",
    Level.ERROR,
    "A local or a result is read before it is set, or a call is made before its arguments are",
    "the value is whatever an earlier call left there, which is often zero only by luck",
    "Store to the slot on every path to this line. Go does not clear an assembly function's frame.",
)
SAVED_SLOT = Code(
    "saved-slot",
    Level.ERROR,
    "A store hits a saved return address or frame pointer",
    "returning, profiling and tracebacks rely on this word",
    "Address the locals as name-N(SP), or start above the frame's header, and make the frame large enough.",
)
OUTSIDE_FRAME = Code(
    "outside-frame",
    Level.ERROR,
    "A stack access is outside the function's locals and arguments",
    "this memory belongs to the caller, or a signal or call can overwrite it",
    "Enlarge the frame on the TEXT line, or correct the offset. Go has no red zone below the stack pointer.",
)
STACK_POINTER = Code(
    "stack-pointer",
    Level.ERROR,
    "The stack pointer is moved without the assembler's knowledge, or is wrong or misaligned",
    "the runtime finds frames from the sizes that the assembler recorded",
    "Leave the stack pointer alone, and declare the room that you need as the frame size on the TEXT line.",
)
MISASSEMBLED = Code(
    "misassembled",
    Level.ERROR,
    "Go assembles the line into something other than what it says",
    "the machine code that Go ships does something else than the line says",
    "Write the operation in another way. `gotool asm -c TEXT` shows the instructions that a line becomes.",
)
RETURN_ADDRESS = Code(
    "return-address",
    Level.ERROR,
    "The link register is overwritten in a function that does not reload it",
    "the function returns to the wrong place",
    "Use another register, or give the function a frame so that the prologue saves the link register.",
)
NO_RETURN = Code(
    "no-return",
    Level.ERROR,
    "Execution can run off the end of the function",
    "the CPU goes on into padding, data or the next function",
    "End every path in a RET or a jump.",
)
ABI_SELECTOR = Code(
    "abi-selector",
    Level.ERROR,
    "A symbol has an ABI selector outside Go's runtime",
    "Go refuses to assemble this outside its runtime",
    "Remove the selector, and take the arguments from FP.",
)
UNKNOWN_INSTRUCTION = Code(
    "unknown-instruction",
    Level.UNDECIDED,
    "A reachable WORD is no instruction that gotool knows",
    "it may be illegal, and nothing after it on this path is checked",
    "Check the word against the CPU's manual. If it is right, accept it with //gotool:ignore on its line.",
)
MINIMUM_CPU = Code(
    "minimum-cpu",
    Level.ERROR,
    "An instruction is newer than the oldest CPU that the code must run on",
    "the program dies with an illegal instruction on that CPU",
    "Test the CPU's flags before the call, or use older instructions.",
)
NO_STACK_MAP = Code(
    "no-stack-map",
    Level.ERROR,
    "A function can be on the stack when the runtime scans it, and has no map of its locals or arguments",
    'the program dies with "missing stackmap" if the stack grows or the collector runs during the call',
    'Include "funcdata.h", write NO_LOCAL_POINTERS after the TEXT line, and keep no pointer in the locals across the '
    "call. Arguments get their map from the Go declaration.",
)
HIDDEN_POINTER = Code(
    "hidden-pointer",
    Level.ERROR,
    "A pointer is kept across a call to Go where the runtime cannot see it",
    "during the call its object may be freed, or move with the stack",
    "Load it from its argument again after the call. A result keeps a pointer only after GO_RESULTS_INITIALIZED, and "
    "an argument only if the TEXT line gives the size of the arguments.",
)
WRITE_BARRIER = Code(
    "write-barrier",
    Level.ERROR,
    "A pointer outside the stack is changed with no write barrier",
    "a collection that is under way misses the change, and can free an object that is still in use",
    "Return the pointer, or an index, and let Go code store it.",
)
TORN_POINTER = Code(
    "torn-pointer",
    Level.ERROR,
    "A pointer outside the stack is written in pieces",
    "the collector runs at the same time, and can follow a mixture of the old pointer and the new",
    "Let Go code copy values that hold pointers.",
)
ESCAPE = Code(
    "escape",
    Level.ERROR,
    "A //go:noescape argument, or an address in the frame, reaches a result or the heap",
    "the object stays on the stack, so the pointer outlives it",
    "Remove //go:noescape from the declaration, or return an offset in place of the pointer.",
)
NOSPLIT_OVERFLOW = Code(
    "nosplit-overflow",
    Level.ERROR,
    "A chain of NOSPLIT functions needs more stack than the runtime keeps for them",
    "Go's linker refuses the program",
    "Remove NOSPLIT from the function with the large frame, or make the frames smaller.",
)
UNDEFINED_SYMBOL = Code(
    "undefined-symbol",
    Level.ERROR,
    "Nothing defines a symbol that the assembly uses",
    "Go's linker refuses the program",
    "Check its spelling. ·name belongs to the package, name<> to one file, and DATA needs a GLOBL.",
)
DUPLICATE_SYMBOL = Code(
    "duplicate-symbol",
    Level.ERROR,
    "A name is defined twice, in assembly or in Go",
    "Go refuses the program, or links every use to one of the two",
    "Rename one, make it local to its file as name<>, or give the files build constraints that exclude each other.",
)
UNTYPED_DATA = Code(
    "untyped-data",
    Level.ERROR,
    "Writable data has no Go type, and is not marked as free of pointers",
    "Go's linker refuses the program",
    "Give the GLOBL the flag RODATA or NOPTR. A variable that holds pointers belongs in Go.",
)
VARIABLE_ACCESS = Code(
    "variable-access",
    Level.ERROR,
    "An access is wider than its variable or outside it, or is a store to read-only data",
    "it reads or changes whatever the linker puts next to the variable, or crashes",
    "Use the load or store that has the size of the variable, such as MOVBU for a bool, or enlarge the GLOBL.",
)
CONTROL_STATE = Code(
    "control-state",
    Level.ERROR,
    "The floating-point control register is left changed",
    "all later floating-point code on that thread, in any goroutine, rounds or traps differently",
    "Save the register on entry, and put it back before each RET and each call to Go.",
)
WORD_COMMENT = Code(
    "word-comment",
    Level.ERROR,
    "A WORD is another instruction than the one in its comment",
    "the CPU runs the word, and readers trust the comment",
    "Write the word that the message gives, or correct the comment.",
)
