"""Many calls of one function at once. The guest loops over a table with one row for each, under its own guard."""
