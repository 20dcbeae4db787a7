"""Runs a static Linux program on an emulated CPU, by standing in for the kernel.

`process` is the way in. A system call is a method named `sys_` and the call's name, on one of the parts of `kernel`;
its number is in `numbers`. It takes the call's arguments as unsigned numbers, and returns its result or raises `Errno`.
"""
