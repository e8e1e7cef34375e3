"""Patterns as queries for ast-grep, and their languages."""
