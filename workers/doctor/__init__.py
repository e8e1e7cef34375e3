"""`agnus doctor`."""
