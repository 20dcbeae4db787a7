"""Follows values through a running call: where a secret goes, and where an unset value comes from."""
