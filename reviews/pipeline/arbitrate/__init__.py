"""Stage 5: which findings are said, and where."""
