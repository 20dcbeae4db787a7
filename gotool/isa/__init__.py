"""Instruction tables: one row a machine instruction, with one encoder and one decoder for all of them."""
