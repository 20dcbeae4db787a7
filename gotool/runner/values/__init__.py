"""Go values in guest memory, and the Python values and text that stand for them."""
