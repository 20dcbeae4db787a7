"""arm64's instruction rows. `gotool.isa.row` describes a row, and `gotool.arch.arm64.fields` its operands.

Where several rows describe the same bits, the more particular comes first, so MOVD is decoded before ORR.
A name has a suffix, as in `ldr.b`, where neither a Go mnemonic nor the operands would tell its rows apart.
"""
