"""Limits that hold across all processes, because their counts are in PostgreSQL."""
