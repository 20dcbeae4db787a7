"""`gotool test --mutate`: changes one statement at a time, and sees whether the tests notice.

`changes` says what a statement may become, and `mutants` makes the code for it. Nothing is built again: `bench` runs
the test program up to a function's entry, takes a snapshot, and goes on from there once for each mutant. Since the
statement has not run before that point, the outcome is that of a program built with the change.
"""
