"""Stage 4: the model reviews the change, with tools to look into the repository."""
