"""A CPU for each target, and its memory. Nothing here knows of Go."""
