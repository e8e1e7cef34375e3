"""Calibrations in the database: making them each week, governing them, and using them."""
