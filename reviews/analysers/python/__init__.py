"""Python, by ruff."""
