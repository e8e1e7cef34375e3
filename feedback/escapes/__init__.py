"""Bugs that got past a review, found when their fix is merged."""
