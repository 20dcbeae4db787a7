"""Analyses over one function's graph that several checks share. Each is computed once, by `AsmFunction.fact`."""
