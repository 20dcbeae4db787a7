"""What the `go` command, the compiler and the linker refuse in a package that go/types accepts.

A rule takes a `Subject` and yields its problems. Where it cannot tell what Go would do, it yields none.
"""
