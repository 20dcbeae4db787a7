"""The targets that gotool assembles and runs."""

#: Each target, and the package that serves it.
TARGETS = {"arm64": "arm64", "ppc64": "ppc64", "ppc64le": "ppc64", "loong64": "loong64"}
