"""What makes a stray access visible: unmapped pages beside buffers, and canaries.

For a call from Python:

    buffers   the memory that the arguments point to, as the caller holds it
    heap      the guest's copies of those buffers, between guards
    kept      the copies that the guest still points to after their call
    slack     the readable bytes beside the package's data
    junk      what fills unset registers and the stack

For a call that guest code makes, as in a batch, in compiled Go and in `gotool test`:

    guard.go  the guard itself, which runs in the guest, with `copying.go`
    gate      its machine code, and the way into it and out again
    plans     what it must know of each function
    guest     loads it, hands it the plans, and reads what it has found
"""
