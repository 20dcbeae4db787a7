"""The back end for ppc64 and ppc64le."""
