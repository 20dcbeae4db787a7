"""Where the guards lie in a test program's address space."""

STATE, STATE_BYTES = 0x8_0000, 0x8_0000  #: the data of the shortcuts
CODE = 0x10_0000  #: doors, junk and shortcuts, up to the program
TEXT_START = 0x31_1000  #: where Go's linker is asked to put the program's first function
CODE_END = 0x31_0000

#: The copies of buffers are above all that the program can map. The spacing keeps them apart in the TLB too.
SLOTS, SLOT_SPACING = 0x9000_0000_0000, (1 << 32) + (37 << 12)
