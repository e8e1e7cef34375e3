"""What a proposal would have done to past reviews."""
