"""Module zips: which files Go packs, its rules for them, their hash, and how two copies differ."""
