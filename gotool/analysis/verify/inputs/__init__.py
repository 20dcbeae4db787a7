"""What a function is called with: hints, the inputs that meet them, and the ways to vary and shrink those."""
