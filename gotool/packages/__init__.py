"""From paths to checked packages: file selection, modules, imports, export data and their cache."""
