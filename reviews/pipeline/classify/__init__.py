"""Stage 2: what the model has to read, and which model."""
