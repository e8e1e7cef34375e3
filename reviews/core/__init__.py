"""The values that all parts of a review share. Free of Django."""
