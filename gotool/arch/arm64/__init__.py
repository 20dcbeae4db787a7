"""The arm64 back end."""
