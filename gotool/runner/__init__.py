"""Calls a package's functions on an emulated CPU, as Go would call them, and explains what goes wrong."""
