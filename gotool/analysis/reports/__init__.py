"""The forms in which a result is shown or stored."""
