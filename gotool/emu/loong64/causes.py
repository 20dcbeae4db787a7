"""Why host code calls on Python. Each cause is the number of an SVC."""

from gotool.emu.loong64.registers import INTEGER_TEMPORARIES

INTERPRET, JUMP, LINK, STOP, SYSTEM_CALL, MISALIGNED, OUT_OF_BOUNDS, RESERVED = range(8)

JUMP_TARGET = INTEGER_TEMPORARIES[0]  #: the host register that holds the guest address at a JUMP trap
