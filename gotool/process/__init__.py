"""Runs a static Linux program on an emulated CPU, by standing in for the kernel.

process, snapshot     the way in, which gives threads their turns; and a state to go back to
machine, startup      the CPU with the executable on it, and the stack that it starts with
kernel                finds the method for a system call, and has those that belong to none of the next five
address_space         memory
threads               threads, and the calls that make them wait
signals               signals and timers
descriptors           the calls on an open file, which is one of the `streams`
files                 the calls on paths
clock, numbers        time and random bytes; Linux's numbers for system calls, errors and signals

A system call is a method named `sys_` and the call's name, and its number is in `numbers`. It takes the call's
arguments as unsigned numbers, and returns its result or raises `Errno`.
"""
