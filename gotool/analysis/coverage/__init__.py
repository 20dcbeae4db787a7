"""Which assembly lines and branch directions ran, and the reports of that."""
