"""Faults and traces, told in the program's own terms."""
