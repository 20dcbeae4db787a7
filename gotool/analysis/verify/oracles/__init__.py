"""What says whether the outcome of a call is right."""
