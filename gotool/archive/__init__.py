"""Reads zip archives, and knows the rules and the hash of Go's module zips."""
