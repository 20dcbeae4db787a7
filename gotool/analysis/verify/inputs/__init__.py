"""The arguments that a function is called with, and the hints that limit them."""
