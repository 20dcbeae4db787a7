"""What `verify` tells its user."""
