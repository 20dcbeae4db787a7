"""The arm64 CPU, and the arm64 engine that loong64's translation runs on too."""
