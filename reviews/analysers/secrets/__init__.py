"""Findings for the secrets that a change adds. Only what is sure blocks."""
