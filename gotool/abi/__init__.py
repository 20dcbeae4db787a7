"""Where Go puts values: the layout of each type in memory, and the two calling conventions. Nothing here runs code."""
