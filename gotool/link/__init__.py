"""Places symbols at addresses, and completes their code and data with those addresses."""
