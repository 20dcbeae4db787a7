"""Reads the CPU's own syntax, with no table but our rows: `search` finds an instruction, and `source` a whole text."""
