"""Running machine code: linking, guest memory, Go's calling conventions, and a CPU for each target."""
