"""LoongArch's 64-bit instruction set, with its LSX and LASX vector extensions."""
