"""Go's syntax: the scanner, the grammar, the tree that they build, and its printer."""
