"""Stage 3: what the model is told before it asks for anything."""
