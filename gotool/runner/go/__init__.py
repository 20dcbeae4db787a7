"""Runs a package's Go code in the same process as its assembly.

service         what the process and the package ask of; it loads the rest only when Go code is needed
initialisation  gives variables their values, by running only the initialisers that they need
linker          compiles routines when they are first called, and places all that they refer to
heap            the memory that compiled code allocates
guards          guards the calls that compiled code makes into assembly
statics         sets a variable whose value needs no code
traps           panics, `printing`, and the other requests of compiled code
"""
