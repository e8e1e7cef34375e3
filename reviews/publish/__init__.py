"""Writing a review to the forge, once."""
