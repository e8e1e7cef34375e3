"""Connecting, identifying and erasing repositories, and the keys to them."""
