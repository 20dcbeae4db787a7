"""Running a call again, one instruction at a time, to learn why it went as it did."""
