"""What makes a stray access visible: unmapped pages beside buffers, and canaries."""
