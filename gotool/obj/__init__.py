"""What the assembler builds: Progs and their operands, symbols and relocations, and their layout."""
