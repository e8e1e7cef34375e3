"""What workers run for reviews."""
