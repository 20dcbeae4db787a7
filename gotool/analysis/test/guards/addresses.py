"""Where the guards lie in a test program's address space."""

CODE = 0x10_0000  #: The doors start here, below the program. So does a mutant's code.
SPECIALISED = 0x18_0000
SHORTCUTS = 0x20_0000
FORKS, FORKS_END = 0x24_0000, 0x31_0000  #: See `directions`.
CODE_END = FORKS_END
TEXT_START = 0x31_1000  #: Go's linker is asked to put the program's first function here.

#: The copies of buffers are above all that the program can map. The spacing keeps them apart in the TLB too.
SLOTS, SLOT_SPACING = 0x9000_0000_0000, (1 << 32) + (37 << 12)
SHAPES, SHORTCUT_DATA = 0xA000_0024_9000, 0xA001_0035_3000
