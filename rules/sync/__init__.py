"""Between rule files and stored rules."""
