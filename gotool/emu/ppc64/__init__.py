"""The ppc64 and ppc64le CPUs."""
