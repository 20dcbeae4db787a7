"""Finds bugs in assembly: `vet` by reading its machine code, `verify` by running it under guards."""
