"""The guards on the calls that a running Go program makes into assembly.

Each such call is redirected to a *door*, a word at which the CPU stops. `supervisor` then has `calls` copy the buffers
to where each ends at unmapped memory, enters the function through code that fills the unset registers with junk, and
copies the changes back when it returns. The door of a function that is called often leads instead to a `shortcut`:
guest code that does the same for the common case, a hundred times as fast, and leaves every other to Python.
"""
