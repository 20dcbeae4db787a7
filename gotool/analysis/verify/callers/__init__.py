"""The Go code around the assembly: who calls it, how to enter that code, and what it passes."""
