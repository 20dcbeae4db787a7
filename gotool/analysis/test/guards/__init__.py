"""The guards on the calls that a running Go program makes into assembly.

Each such call is redirected to a *door*, a word at which the CPU stops. `supervisor` then has `calls` copy the buffers
to where each ends at unmapped memory, enters the function with junk in the unset registers, and copies the changes back
when it returns. The door of a function that is called often leads instead to one of the `shortcuts`: a guard in
guest code, which takes the common calls and leaves the others to Python. The busiest get a `specialised` one.
"""
