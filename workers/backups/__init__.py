"""Backup and restore: the database, and what the home holds that is no cache."""
