"""Stage 1: which files are reviewed, and the checks that need no model."""
