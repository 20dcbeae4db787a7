"""Static checks of assembly. `checks/__init__.py` lists them, and `driver` runs them on each build.

A check looks at the functions that `package` gives, with their Go side in `symbols` and `signature`. It may ask
`dataflow/` what a register holds, `moves` whether a call can move the stack, and `readings` what a WORD's comment says.
"""
