"""The routes of reviews and fix loops."""
